"""The optional analyzers, both GPL: Omorfi for Finnish, and Starlang for Turkish."""

import re
import warnings

from lit_exseqreg.core.sentence import Analysis
from lit_exseqreg.morphology.entries import marked_stem
from lit_exseqreg.text.casing import fold_case

_DERIVATION = "^DB"
_MIXED_CASE_TAGS = (
    *("AfterDoingSo", "AsIf", "AsLongAs", "ByDoingSo", "EverSince", "FeelLike", "FitFor"),
    *("FutPart", "InBetween", "JustLike", "NotAbleState", "NotState", "PastPart", "PresPart"),
    *("PCAbl", "PCAcc", "PCDat", "PCGen", "PCIns", "PCNom", "SinceDoingSo"),
    *("WithoutBeingAbleToHaveDoneSo", "WithoutHavingDoneSo"),
)
_TAG_NAMES = {tag.upper(): tag for tag in _MIXED_CASE_TAGS} | {
    "ADV": "Adverb",
    "INF": "Inf1",
    "DEMONSP": "Demons",
    "QUANTP": "Quant",
    "QUESP": "Ques",
    "REFLEXP": "Reflex",
}

# Starlang adds initials and words with an apostrophe to its dictionary, which changes its later
# answers, and it misreads a plus as the start of a tag.
_UNSAFE = re.compile(r"\w\.|.*['+].*", re.DOTALL)


class StarlangAnalyzer:
    """Gives analyses in the notation of Oflazer's transducer."""

    def __init__(self) -> None:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*pkg_resources")
            from Dictionary.TxtWord import TxtWord
            from MorphologicalAnalysis.FsmMorphologicalAnalyzer import FsmMorphologicalAnalyzer

        self._dictionary_word = TxtWord
        self._transducer = FsmMorphologicalAnalyzer(cacheSize=1)

    def __call__(self, word: str) -> list[Analysis]:
        folded = fold_case(word, "tr")
        if stem := marked_stem(word):
            # A root passed by hand is not remembered.
            is_number = stem.isdigit()
            root = self._dictionary_word(fold_case(stem, "tr"), "IS_SAYI" if is_number else "IS_OA")
            state = None if is_number else "ProperRoot"
            parses = self._transducer.morphologicalAnalysisRoot(folded, root, state)
        elif _UNSAFE.fullmatch(word):
            parses = []
        else:
            try:
                found = self._transducer.morphologicalAnalysis(word)
            except ValueError:  # Some roots in its dictionary lack a flag that it removes.
                return []
            parses = [found.getFsmParse(index) for index in range(found.size())]
        return [_in_corpus_notation(parse.transitionList()) for parse in parses]


def _in_corpus_notation(parse: str) -> Analysis:
    root, *tags = parse.split("+")
    return Analysis(fold_case(root, "tr"), tuple(map(_tag_name, tags)))


def _tag_name(tag: str) -> str:
    name, derivation, _ = tag.partition(_DERIVATION)
    return _TAG_NAMES.get(name, name.capitalize()) + derivation


class OmorfiAnalyzer:
    """Gives Universal Dependencies tags."""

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
