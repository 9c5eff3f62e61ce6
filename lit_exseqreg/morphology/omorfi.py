"""The Omorfi analyzer of Finnish (GPL), which gives Universal Dependencies tags."""

from lit_exseqreg.core.sentence import Analysis
from lit_exseqreg.text.casing import fold_case


class OmorfiAnalyzer:
    def __init__(self) -> None:
        from pyomorfi import load_omorfi

        self._omorfi = load_omorfi(load_segmenter=False, load_generator=False)

    def __call__(self, word: str) -> list[Analysis]:
        # Omorfi is case-sensitive, but a capital may only open a sentence or fill a headline.
        spellings = {word, word.lower(), word.capitalize() if word.isupper() else word}
        try:
            found = [parse for spelling in spellings for parse in self._omorfi.analyse(spelling)]
        except SystemExit:  # How Omorfi reports a tag of its own that it cannot convert.
            return []
        analyses = []
        for parse in found:
            if not parse.is_oov():
                root = fold_case("".join(parse.get_lemmas()), "fi")
                features = parse.printable_ud_feats().split("|")
                tags = (parse.get_upos(), *(feature for feature in features if "=" in feature))
                analyses.append(Analysis(root, tags))
        return analyses
