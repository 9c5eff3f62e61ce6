"""The kinds of feature that come with the package: words, tags, letter case and swap."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.features.kind import ERASE, MASK, UNKNOWN, FeatureKind
from lit_exseqreg.scoring.model import TAGS, WORDS, Feature, Model
from lit_exseqreg.text.casing import lower_case, upper_case
from lit_exseqreg.text.edits import BLANK, UNKNOWN_SYMBOL, ReplaceTag, ReplaceWords
from lit_exseqreg.text.names import Mention
from lit_exseqreg.text.transforms import Isolate, SwapName

_UNKNOWN_WORD = (UNKNOWN_SYMBOL,)
_UNKNOWN_CANDIDATES = ((Analysis(UNKNOWN_SYMBOL, ()),),)
_REPLACEMENTS = {ERASE: (), MASK: (BLANK,), UNKNOWN: (UNKNOWN_SYMBOL,)}
# As in Ankara'da and EU:n.
_INFLECTION = re.compile(r"(?<=\w)['’:][^\W\dA-Z]+$")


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


class Casing(FeatureKind):
    """A word's case is a feature, named as in `Paris→paris`.

    Removing it lower-cases a word that has capitals, and capitalises a word of the region that
    has none.
    """

    name = "casing"

    def find(
        self, model: Model, sentence: Sentence, region: Region, nearby: Sequence[int]
    ) -> Iterator[Feature]:
        for at in nearby:
            word = sentence.words[at]
            other = lower_case(word, model.language)
            if other == word and at in region.positions:
                other = upper_case(word[:1], model.language) + word[1:]
            if other != word:
                edit = ReplaceWords(at, at + 1, (other,))
                yield Feature(self.name, f"{word}→{other}", (at,), (edit,))


@dataclass(frozen=True)
class Swap(FeatureKind):
    """Asks whether a label rests on the name or on its context, by replacing each in turn.

    Attributes:
        other_name: What replaces the name; by default one that no model has seen. An ending after
            an apostrophe or a colon stays.
        before, after: What replaces the context on each side; by default nothing.
    """

    name = "swap"
    other_name: str = "Varnel"
    before: str = ""
    after: str = ""

    @property
    def uses_context(self) -> bool:
        return False

    def fits(self, model: Model) -> bool:
        """Only an entity has a name and a context."""
        has_entities = bool(model.labels) or model.reads_text
        return has_entities and model.marks_spans

    def find(
        self, model: Model, sentence: Sentence, region: Region, nearby: Sequence[int]
    ) -> Iterator[Feature]:
        if region.has_gaps:
            raise InputError("only words without gaps between them can be swapped as a name")
        mention, last = Mention(sentence, region), sentence.words[region.positions[-1]]
        other = SwapName(self.other_name + "".join(_INFLECTION.findall(last)))
        yield Feature(self.name, "the name", region.positions, tuple(other.edits(mention)))
        if outside := tuple(at for at in range(len(sentence.words)) if at not in region.positions):
            alone = Isolate(self.before, self.after).edits(mention)
            yield Feature(self.name, "its context", outside, tuple(alone))
