"""Names that can stand in for each other: those of one type, in one inflection."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.text.casing import fold_case

_TURKISH_CASES = frozenset(("Nom", "Acc", "Dat", "Loc", "Abl", "Gen", "Ins", "Equ"))
# A suffix after an apostrophe, as in Ankara'da or Google's, but not the rest of O'Brien.
_MARKED_SUFFIX = re.compile(r"(?<=\w[\w.])['’:][a-zçğıöşüäâîû]+$")
_FINNISH_SUFFIX = re.compile(r"(s[st][aä]|l[lt][aä]|lle|ksi|([aeiouyäö])\2n|(?<!ne)n)$")
# Vowel harmony and voicing change how a suffix is spelled, and not what it means.
_SPELLINGS = str.maketrans("eäıuüt", "aaiiid")
# A word is ordinary if it occurs outside the entities at least once for so many times inside them.
_INSIDE_PER_OUTSIDE = 5
# A role word has this many mentions, this share of its type's, and so many times the usual number.
_ROLE_MENTIONS, _ROLE_SHARE, _ROLE_LEAD = 20, 0.12, 5


class Mention(NamedTuple):
    """A region together with its sentence."""

    sentence: Sentence
    region: Region

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(self.sentence.words[position] for position in self.region.positions)

    @property
    def text(self) -> str:
        return self.sentence.text_at(self.region.positions)


class Vocabulary:
    """Tells names from other entities, such as "we", "Borrower" or "@", by a corpus's own usage."""

    def __init__(self, sentences: Iterable[Sentence], language: str | None = None) -> None:
        self._language = language
        self.inside: Counter[str] = Counter()
        self.outside: Counter[str] = Counter()
        by_type: dict[str | None, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            named = sentence.entity_positions
            self.inside.update(fold_case(sentence.words[at], language) for at in sorted(named))
            self.outside.update(word for at, word in enumerate(sentence.words) if at not in named)
            for positions, label in sentence.entities or ():
                by_type[label][fold_case(sentence.text_at(positions), language)] += 1
        self._roles: set[str] = set()
        for counts in by_type.values():
            least = max(_ROLE_SHARE * counts.total(), _ROLE_LEAD * median(counts.values()))
            self._roles.update(
                text for text, n in counts.items() if n >= max(least, _ROLE_MENTIONS)
            )

    def is_ordinary(self, word: str) -> bool:
        """Whether a word has no letters, or is also in use in lower case outside the entities."""
        folded = fold_case(word, self._language)
        is_used = self.outside[folded] * _INSIDE_PER_OUTSIDE >= max(self.inside[folded], 1)
        return is_used or not any(map(str.isalpha, word))

    def is_name(self, mention: Mention) -> bool:
        """A name has a word of its own, or is a capitalised phrase such as "White House"."""
        words, text = mention.words, fold_case(mention.text, self._language)
        is_title = len(words) > 1 and words[0][0].isupper() and words[-1][0].isupper()
        is_distinct = is_title or not all(map(self.is_ordinary, words))
        return is_distinct and len(text) > 1 and text not in self._roles


class NamePool:
    """Distinct names, grouped by type and inflection.

    Args:
        mentions: The names. Each spelling counts once, so that drawing favours the rare ones.
        language: With `fi`, names without analyses are grouped by their case endings.
    """

    def __init__(self, mentions: Iterable[Mention], language: str | None = None) -> None:
        self._language = language
        groups: dict[Hashable, dict[str, Mention]] = {}
        for mention in mentions:
            for key in self._keys(mention):
                groups.setdefault(key, {})[mention.text] = mention
        self._groups = {key: list(names.values()) for key, names in groups.items()}

    def closest(self, mention: Mention) -> Sequence[Mention]:
        """The names with exactly the inflection of `mention`, which may be among them."""
        return self._groups.get(self._keys(mention)[0], ())

    def draw(self, mention: Mention, rng: np.random.Generator) -> Mention:
        """A name of any length that fits in the place of `mention`. It may be the same name."""
        groups = (self._groups.get(key, ()) for key in self._keys(mention))
        group = next((one for one in groups if len(one) > 1), [mention])
        return group[rng.integers(len(group))]

    def substitutes(self, mention: Mention, count: int, rng: np.random.Generator) -> list[Mention]:
        """Draws up to `count` other names that fit in the place of `mention`.

        The closest inflection comes first, and within it the names with as many words.
        """
        found: dict[str, Mention] = {fold_case(mention.text, None): mention}
        length = len(mention.region.positions)
        for key in self._keys(mention):
            group = self._groups.get(key, [])
            drawn = rng.choice(len(group), min(len(group), 20 * count), replace=False)
            names = (group[index] for index in drawn)
            for name in sorted(names, key=lambda one: len(one.region.positions) != length):
                if len(found) > count:
                    break
                found.setdefault(fold_case(name.text, None), name)
        return list(found.values())[1:]

    def _keys(self, mention: Mention) -> list[Hashable]:
        """What a substitute must share with a name, from the strictest demand to the loosest."""
        sentence, (positions, label) = mention
        if not has_morphology(sentence):
            ending = suffix(sentence.words[positions[-1]], self._language)
            return [(label, _suffix_meaning(ending))]
        readings = frozenset(one.tags for one in (sentence.candidates or ())[positions[-1]])
        cases = {t for tags in readings for t in tags if t in _TURKISH_CASES or "Case=" in t}
        return [(label, "analyses", readings), (label, "cases", frozenset(cases))]


def has_morphology(sentence: Sentence) -> bool:
    """Whether the words have real analyses. A CRF's feature templates have no roots."""
    return any(of_word[0].root for of_word in sentence.candidates or ())


def suffix(word: str, language: str | None) -> str:
    """The inflection at the end of a name, as far as its spelling shows. It may be empty."""
    found = _MARKED_SUFFIX.search(word) or (language == "fi" and _FINNISH_SUFFIX.search(word))
    return found.group() if found else ""


def _suffix_meaning(ending: str) -> str:
    """The same string for all spellings of a suffix, such as 'da, 'te and 'nde."""
    letters = ending.lstrip("'’:").translate(_SPELLINGS)
    return re.sub(r"^[ny](?=.)", "", re.sub(r"^(.)\1n$", "Vn", letters))
