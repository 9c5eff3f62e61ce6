"""Which regions a request is about."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.explaining.request import PREDICTED, Request
from lit_exseqreg.scoring.model import Model


def find_regions(
    model: Model, sentences: Sequence[Sentence], request: Request
) -> Sequence[Sequence[Region]]:
    """A sentence that lacks the chosen span or positions has no region."""
    if request.span is not None:
        return [list(_occurrences(sentence, request.span)) for sentence in sentences]
    if request.positions is not None:
        region = Region(tuple(sorted(set(map(int, request.positions)))))
        return [[region] * (region.positions[-1] < len(sentence.words)) for sentence in sentences]
    if request.regions == PREDICTED:
        return model.predict(sentences)
    gold = [model.gold_regions(sentence) for sentence in sentences]
    if None in gold:
        raise InputError("this text has no gold labels: explain the predicted regions")
    return [regions or () for regions in gold]


def _occurrences(sentence: Sentence, span: str) -> Iterator[Region]:
    """Spacing is ignored, and `Ankara` finds the word `Ankara'da`, but not `Ankaralı`."""
    characters = "".join(unicodedata.normalize("NFC", span).split())
    pattern = rf"(?<!\w){' ?'.join(map(re.escape, characters))}(?!\w)"
    ends = list(accumulate(len(word) + 1 for word in sentence.words))
    spans = (
        (bisect_right(ends, match.start()), bisect_right(ends, match.end() - 1) + 1)
        for match in re.finditer(pattern, " ".join(sentence.words))
    )
    return (Region.span(start, end) for start, end in dict.fromkeys(spans))
