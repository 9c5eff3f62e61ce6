"""Finding the regions that a selection names."""

import unicodedata
from collections.abc import Sequence

import regex

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.explaining.request import GOLD, Selection
from lit_exseqreg.scoring.black_box import BlackBox
from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.text.tokenizer import SPACED_LETTER

Located = tuple[Sentence, Sequence[Region]]

# Characters that people type for one another.
_ALIKE = {c: f"[{group}]" for group in ("'’‘ʼ", "iIıİ") for c in group}


def find_regions(
    model: Model, sentences: Sequence[Sentence], selection: Selection
) -> list[Located]:
    """Each prepared sentence with its regions. Those chosen by span or positions have no label.

    A sentence is returned with a word cut in two if a chosen span ends inside it and the model
    reads text.
    """
    if selection.span is not None:
        return [_occurrences(one, selection.span, model.reads_text) for one in sentences]
    if selection.positions is not None:
        region = Region(tuple(sorted(set(map(int, selection.positions)))))
        return [(one, [region] * (region.positions[-1] < len(one.words))) for one in sentences]
    if selection.regions == GOLD:
        return [(one, model.gold_regions(one) or ()) for one in sentences]
    return list(zip(sentences, model.predict(sentences), strict=True))


def _occurrences(sentence: Sentence, span: str, may_cut: bool) -> Located:
    """`Ankara` finds the start of `Ankara'da`, but not that of `Ankaralı`.

    Spacing is ignored. Letter case and the kind of apostrophe are too, if nothing matches exactly.
    """
    letters = regex.findall(r"\X", "".join(span.split()))
    for is_loose in (False, True):
        pattern = r"\s*".join(_spellings(letter, is_loose) for letter in letters)
        if regex.match(SPACED_LETTER, letters[0]):
            pattern = f"(?<!{SPACED_LETTER}){pattern}"
        if regex.match(SPACED_LETTER, letters[-1]):
            pattern = f"{pattern}(?!{SPACED_LETTER})"
        matches = regex.finditer(pattern, sentence.text, regex.IGNORECASE if is_loose else 0)
        if spans := [match.span() for match in matches]:
            break
    if may_cut:
        sentence = sentence.split_at(offset for bounds in spans for offset in bounds)
    found = dict.fromkeys(sentence.positions_between(start, end) for start, end in spans)
    return sentence, [Region(positions) for positions in found if positions]


def _spellings(letter: str, is_loose: bool) -> str:
    composed, decomposed = (unicodedata.normalize(form, letter) for form in ("NFC", "NFD"))
    forms = [regex.escape(decomposed), regex.escape(composed)]
    if is_loose and composed in _ALIKE:
        forms.append(_ALIKE[composed])
    return f"(?:{'|'.join(forms)})"


def with_labels(model: Model, found: Sequence[Located], *, by_prediction: bool) -> list[Located]:
    """Gives each chosen region its most probable label.

    Args:
        by_prediction: Gives it the label that an entity tagger predicts for exactly those words,
            or else `O`. A prediction says nothing about words with gaps between them.
    """
    chosen = [(sentence, regions) for sentence, regions in found if regions]
    is_tagger = isinstance(model, BlackBox) and not model.is_classifier and OUTSIDE in model.labels
    labels: dict[tuple[int, tuple[int, ...]], str | None] = {}
    if is_tagger and by_prediction:
        predictions = model.predict([sentence for sentence, _ in chosen])
        for (sentence, regions), predicted in zip(chosen, predictions, strict=True):
            labels |= {(id(sentence), r.positions): OUTSIDE for r in regions if not r.has_gaps}
            labels |= {(id(sentence), positions): label for positions, label in predicted}

    asked = (Query.after(sentence, region) for sentence, regions in chosen for region in regions)
    queries = [one for one in asked if (id(one.sentence), one.region.positions) not in labels]
    for (sentence, region, *_), [row] in zip(queries, model.answer(queries), strict=True):
        labels[id(sentence), region.positions] = model.labels_of(sentence, region)[row.argmax()]
    return [
        (sentence, [Region(at, labels[id(sentence), at]) for at, _ in regions])
        for sentence, regions in found
    ]
