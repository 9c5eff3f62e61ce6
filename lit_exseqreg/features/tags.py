"""Morphological tags as features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.features.kind import ERASE, MASK, UNKNOWN, FeatureKind
from lit_exseqreg.scoring.model import TAGS, Feature, Model
from lit_exseqreg.text.edits import BLANK, UNKNOWN_SYMBOL, ReplaceTag

_REPLACEMENTS = {ERASE: (), MASK: (BLANK,), UNKNOWN: (UNKNOWN_SYMBOL,)}


@dataclass(frozen=True)
class Tags(FeatureKind):
    """Each tag of any candidate analysis in the region is one feature, for all its words.

    Attributes:
        window: The tags of this many words to the left are features too, as are those to the right.
    """

    name = TAGS
    stand_in: str = ERASE
    window: int = 0

    @property
    def uses_context(self) -> bool:
        return self.window > 0

    @property
    def has_gradients(self) -> bool:
        return self.window == 0

    def fits(self, model: Model) -> bool:
        return TAGS in model.feature_kinds

    def with_stand_in(self, stand_in: str) -> FeatureKind:
        return replace(self, stand_in=stand_in)

    def find(
        self, model: Model, sentence: Sentence, region: Region, nearby: Sequence[int]
    ) -> Iterator[Feature]:
        yield from self.at(sentence, region.positions)
        if self.window:
            first = region.positions[0]
            near = [at for at in nearby if 0 < region.distance_to(at) <= self.window]
            yield from self.at(sentence, [at for at in near if at < first])
            yield from self.at(sentence, [at for at in near if at > first])

    def at(self, sentence: Sentence, positions: Sequence[int]) -> list[Feature]:
        """A feature for each tag of the words at `positions`, in order of appearance."""
        places: dict[str, tuple[int, ...]] = {}
        for at in positions if sentence.candidates else ():
            candidates = (sentence.candidates or ())[at]
            for tag in {tag: None for candidate in candidates for tag in candidate.tags}:
                places[tag] = (*places.get(tag, ()), at)
        return [_feature(tag, where, self.stand_in) for tag, where in places.items()]


@lru_cache(maxsize=2**14)
def _feature(tag: str, positions: tuple[int, ...], stand_in: str) -> Feature:
    """Cached, as a corpus has the same few tags at the same few positions over and over."""
    return Feature(TAGS, tag, positions, (ReplaceTag(tag, positions, _REPLACEMENTS[stand_in]),))
