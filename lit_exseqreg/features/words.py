"""The words of the sentence as features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.features.kind import ERASE, MASK, UNKNOWN, FeatureKind
from lit_exseqreg.scoring.model import WORDS, Feature, Model
from lit_exseqreg.text.edits import UNKNOWN_SYMBOL, ReplaceWords

_UNKNOWN_WORD = (UNKNOWN_SYMBOL,)
_UNKNOWN_CANDIDATES = ((Analysis(UNKNOWN_SYMBOL, ()),),)


@dataclass(frozen=True)
class Words(FeatureKind):
    """Each word is a feature, and a repeated word is a separate one at each position.

    A tagger's region must keep its place, so its own words are masked where others are erased.
    """

    name = WORDS
    stand_in: str = MASK

    @property
    def has_gradients(self) -> bool:
        return True

    def with_stand_in(self, stand_in: str) -> FeatureKind:
        return replace(self, stand_in=stand_in)

    def find(
        self, model: Model, sentence: Sentence, region: Region, nearby: Sequence[int]
    ) -> Iterator[Feature]:
        keeps_place = model.marks_spans
        for at in nearby:
            word = Feature.word(sentence, at)
            if self.stand_in == UNKNOWN:
                unknown = ReplaceWords(at, at + 1, _UNKNOWN_WORD, _UNKNOWN_CANDIDATES)
                yield replace(word, edits=(unknown,))
            elif self.stand_in == ERASE and not (keeps_place and at in region.positions):
                yield replace(word, edits=(ReplaceWords(at, at + 1),))
            else:
                yield word
