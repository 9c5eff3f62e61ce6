"""The kinds of cue: how each is recognised at a site, put into a sentence and taken out."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import NamedTuple

from lit_exseqreg.core.sentence import Analysis
from lit_exseqreg.diagnosis.sites import Site
from lit_exseqreg.text.casing import LOWER, TITLE, UPPER
from lit_exseqreg.text.edits import Edit, ReplaceTag, ReplaceWords, without_tags
from lit_exseqreg.text.transforms import Recase, erasures, insertions

ENDING_LENGTHS = (2, 3, 4, 5)
_SHORTEST_STEM = 2


class Host(NamedTuple):
    """A site to put a cue into, with the random choices that all cues share there.

    Attributes:
        gaps: Two places between words and outside every entity, in either order.
        filler: A word drawn from the corpus, which a control puts in place of the cue's.
    """

    site: Site
    gaps: tuple[int, int]
    filler: str


class Cue(ABC):
    """Something about a site that may decide its label.

    A kind with few cues at any one site lists their arguments in `found_at(site)`.
    """

    @property
    @abstractmethod
    def columns(self) -> tuple[str, str, str]:
        """Its feature, kind and place, as the report lists them."""

    @abstractmethod
    def is_at(self, site: Site) -> bool: ...

    @abstractmethod
    def plant(self, host: Host) -> list[Edit]:
        """Edits that give the cue to a site which lacks it."""

    @abstractmethod
    def remove(self, site: Site) -> list[Edit]:
        """Edits that take the cue from a site which has it."""

    def controls(self) -> list["Cue"]:
        """Like edits without the cue, or with a part of it. It must do more than each of them.

        The first holds nothing of the cue. By default it is any word put anywhere, since an edit
        of any kind changes some of an unsure model's answers.
        """
        return [ContextWords(("",))]

    def parts(self) -> list["Cue"]:
        """The simpler cues that it is made of."""
        return []

    def fits(self, site: Site) -> bool:
        """Whether it can be planted there."""
        return not self.is_at(site)

    def name_without(self, site: Site) -> str:
        """The `name` that the site would have without the cue."""
        return site.name


_NEIGHBOUR_PLACES = {
    (-1,): "just before",
    (-2,): "two words before",
    (1,): "just after",
    (2,): "two words after",
    (-2, -1): "just before",
    (1, 2): "just after",
    (-1, 1): "on either side",
}


@dataclass(frozen=True)
class Neighbours(Cue):
    """Words at fixed `offsets`: -1 is the word before the site. An empty word is a filler."""

    words: tuple[str, ...]
    offsets: tuple[int, ...]

    @staticmethod
    def found_at(site: Site) -> Iterator[tuple[tuple[str, ...], tuple[int, ...]]]:
        near = {offset: _neighbour(site, offset) for offset in (-2, -1, 1, 2)}
        for offsets in _NEIGHBOUR_PLACES:
            if all(words := tuple(near[offset] for offset in offsets)):
                yield words, offsets

    @property
    def columns(self) -> tuple[str, str, str]:
        feature = (" … " if self.offsets == (-1, 1) else " ").join(self.words)
        return feature, "pair" if self.parts() else "word", _NEIGHBOUR_PLACES[self.offsets]

    def is_at(self, site: Site) -> bool:
        return self.words == tuple(_neighbour(site, offset) for offset in self.offsets)

    def fits(self, site: Site) -> bool:
        return not self.is_at(site) and all(gap in free_gaps(site) for gap in self._gaps(site))

    def plant(self, host: Host) -> list[Edit]:
        return insertions(self._gaps(host.site), [word or host.filler for word in self.words])

    def remove(self, site: Site) -> list[Edit]:
        return erasures([_position(site, offset) for offset in self.offsets])

    def controls(self) -> list[Cue]:
        return [replace(self, words=words) for words in _with_blanks(self.words)]

    def parts(self) -> list[Cue]:
        pairs = zip(self.words, self.offsets, strict=True)
        return [Neighbours((word,), (at,)) for word, at in pairs] if len(self.words) > 1 else []

    def _gaps(self, site: Site) -> list[int]:
        """A word two places away leaves room for the site's own neighbour."""
        room = int(self.offsets in ((-2,), (2,)))
        return [site.start - room if at < 0 else site.end + room for at in self.offsets]


@dataclass(frozen=True)
class ContextWords(Cue):
    """One or two words anywhere outside the entities. An empty word is a filler."""

    words: tuple[str, ...]
    ordered: bool = False

    @property
    def columns(self) -> tuple[str, str, str]:
        return _pair_name(self.words, self.ordered), "pair" if self.parts() else "word", "anywhere"

    def is_at(self, site: Site) -> bool:
        found = [site.context[word][0] for word in self.words if word in site.context]
        return len(found) == len(self.words) and (not self.ordered or found == sorted(found))

    def plant(self, host: Host) -> list[Edit]:
        # The host may have one of a pair, or both in the other order.
        words = [word or host.filler for word in self.words]
        gaps = sorted(host.gaps) if self.ordered else host.gaps[: len(words)]
        return [*insertions(gaps, words), *self.remove(host.site)]

    def remove(self, site: Site) -> list[Edit]:
        return erasures([at for word in self.words for at in site.context.get(word, ())])

    def controls(self) -> list[Cue]:
        turned = [self.words[::-1]] if self.ordered else []
        return [
            _ContextControl(words, self.ordered, self)
            for words in (*_with_blanks(self.words), *turned)
        ]

    def parts(self) -> list[Cue]:
        return [ContextWords((word,)) for word in self.words] if len(self.words) > 1 else []


@dataclass(frozen=True)
class _ContextControl(ContextWords):
    """Clears a host of the same words as the `cue` that it is a control for."""

    cue: ContextWords = ContextWords(())

    def remove(self, site: Site) -> list[Edit]:
        return self.cue.remove(site)


@dataclass(frozen=True)
class NameWord(Cue):
    """A word, as written, that begins or ends longer names: the `Bank` of `Deutsche Bank`."""

    word: str
    is_last: bool

    @staticmethod
    def found_at(site: Site) -> list[tuple[str, bool]]:
        words = site.words
        return [(words[0], False), (words[-1], True)] if len(words) > 1 else []

    @property
    def columns(self) -> tuple[str, str, str]:
        return self.word, "word", "last in the name" if self.is_last else "first in the name"

    def is_at(self, site: Site) -> bool:
        return (self.word, self.is_last) in self.found_at(site)

    def plant(self, host: Host) -> list[Edit]:
        site, word = host.site, self.word or host.filler.title()
        at = site.end - 1 if self.is_last else site.start
        own = site.sentence.words[at]
        return [ReplaceWords(at, at + 1, (own, word) if self.is_last else (word, own))]

    def remove(self, site: Site) -> list[Edit]:
        return erasures([site.end - 1 if self.is_last else site.start])

    def controls(self) -> list[Cue]:
        return [replace(self, word="")]


@dataclass(frozen=True)
class Ending(Cue):
    """The last letters of a name. A control has as many letters of its filler, backwards."""

    letters: str
    is_control: bool = False

    @staticmethod
    def found_at(site: Site) -> list[tuple[str]]:
        word = site.folded[site.end - 1]
        return [(word[-n:],) for n in ENDING_LENGTHS if len(word) >= n + _SHORTEST_STEM]

    @property
    def columns(self) -> tuple[str, str, str]:
        return f"-{self.letters}", "ending", "in the name"

    def is_at(self, site: Site) -> bool:
        return site.folded[site.end - 1].endswith(self.letters)

    def plant(self, host: Host) -> list[Edit]:
        site, count = host.site, len(self.letters)
        letters = (host.filler * count)[:count][::-1] if self.is_control else self.letters
        return [ReplaceWords(site.end - 1, site.end, (site.words[-1] + letters,))]

    def remove(self, site: Site) -> list[Edit]:
        return [ReplaceWords(site.end - 1, site.end, (site.words[-1][: -len(self.letters)],))]

    def controls(self) -> list[Cue]:
        return [Ending("-" * len(self.letters), is_control=True)]

    def name_without(self, site: Site) -> str:
        return site.name.removesuffix(self.letters)


@dataclass(frozen=True)
class Casing(Cue):
    """A name written wholly in `lower` or in `upper` case."""

    case: str

    @staticmethod
    def found_at(site: Site) -> list[tuple[str]]:
        text = "".join(site.words)
        cases = {LOWER: text.islower(), UPPER: text.isupper() and len(text) > 1}
        return [(case,) for case, holds in cases.items() if holds]

    @property
    def columns(self) -> tuple[str, str, str]:
        return f"{self.case} case", "casing", "in the name"

    def is_at(self, site: Site) -> bool:
        return (self.case,) in self.found_at(site)

    def fits(self, site: Site) -> bool:
        """A number has no case to change."""
        return not self.is_at(site) and bool(_recased(site, self.case))

    def plant(self, host: Host) -> list[Edit]:
        return _recased(host.site, self.case)

    def remove(self, site: Site) -> list[Edit]:
        return _recased(site, LOWER if site.is_whole_text and self.case == UPPER else TITLE)


@dataclass(frozen=True)
class Tags(Cue):
    """One or two morphological tags on a name. Planting first clears the host of `cleared`."""

    tags: tuple[str, ...]
    ordered: bool = False
    cleared: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, str, str]:
        return _pair_name(self.tags, self.ordered), "tags" if self.parts() else "tag", "in the name"

    def is_at(self, site: Site) -> bool:
        found = [site.tags.index(tag) for tag in self.tags if tag in site.tags]
        return len(found) == len(self.tags) and (not self.ordered or found == sorted(found))

    def plant(self, host: Host) -> list[Edit]:
        site, cleared = host.site, self.cleared or self.tags
        gaps = sorted(host.gaps) if self.ordered else host.gaps
        # The host's gaps say how far into each sequence of tags the new ones go.
        depths = [gap / (len(site.folded) + 1) for gap in gaps]

        def with_tags(analysis: Analysis) -> Analysis:
            own = without_tags(analysis, cleared).tags
            placed = [((at + 1) / (len(own) + 1), tag) for at, tag in enumerate(own)]
            placed += zip(depths, self.tags, strict=False)
            return Analysis(
                analysis.root, tuple(tag for _, tag in sorted(placed, key=itemgetter(0)))
            )

        candidates = (site.sentence.candidates or ())[site.start : site.end]
        return [
            ReplaceWords(at, at + 1, (site.sentence.words[at],), (tuple(map(with_tags, of_word)),))
            for at, of_word in enumerate(candidates, site.start)
        ]

    def remove(self, site: Site) -> list[Edit]:
        return [ReplaceTag(tag, site.region.positions) for tag in self.tags]

    def controls(self) -> list[Cue]:
        turned = [self.tags[::-1]] if self.ordered else []
        fewer = [tuple(filter(None, tags)) for tags in _with_blanks(self.tags)]
        return [Tags(tags, self.ordered, self.tags) for tags in (*fewer, *turned)]

    def parts(self) -> list[Cue]:
        return [Tags((tag,)) for tag in self.tags] if len(self.tags) > 1 else []


def free_gaps(site: Site) -> list[int]:
    """Where a word can be inserted without splitting an entity. Gap `n` is before word `n`."""
    inner = {at for entity in site.entities for at in entity.positions[1:]}
    return [gap for gap in range(len(site.folded) + 1) if gap not in inner]


def _position(site: Site, offset: int) -> int:
    return site.start + offset if offset < 0 else site.end - 1 + offset


def _neighbour(site: Site, offset: int) -> str:
    """The word at an offset, or nothing if that is outside the sentence or part of a name."""
    at = _position(site, offset)
    word = site.folded[at] if 0 <= at < len(site.folded) else ""
    return word if at in site.context.get(word, ()) else ""


def _recased(site: Site, casing: str) -> list[Edit]:
    return Recase(casing, site.language).edits(site.mention)


def _with_blanks(items: tuple[str, ...]) -> list[tuple[str, ...]]:
    """All the items blanked out, and then each of a pair alone."""
    return [("",)] if len(items) == 1 else [("", ""), (items[0], ""), ("", items[1])]


def _pair_name(items: Sequence[str], ordered: bool) -> str:
    return (" … " if ordered else " + ").join(items)
