"""The edits that experiments make to a name: another name, a made-up one, case and tags."""

from collections.abc import Iterable, Sequence

import numpy as np

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.diagnosis.errors import overlapping
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.features import Tags
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.text.casing import LOWER, TITLE, UPPER, lower_case, recase
from lit_exseqreg.text.edits import Edit, ReplaceWords
from lit_exseqreg.text.names import Mention, suffix

# A suffix follows the sound of these last letters of a stem.
_KEPT_LETTERS = 2
_ATTEMPTS = 20


def edit_mention(model: Model, mention: Mention, edits: Iterable[Edit]) -> Mention:
    """The mention after some edits to its sentence, ready for the model."""
    edited = model.edit(mention.sentence, edits)
    return Mention(edited.sentence, edited.locate(mention.region))


def is_right(region: Region, predicted: Sequence[Region]) -> bool:
    """Whether exactly this region was predicted or, if it has no label, nothing on its words."""
    return region in predicted if region.label else not overlapping(predicted, region)


def name_edit(region: Region, name: Mention) -> ReplaceWords:
    """Puts `name`, with its analyses, in the place of `region`."""
    candidates = name.sentence.candidates
    analyses = candidates and tuple(candidates[at] for at in name.region.positions)
    start, stop = region.positions[0], region.positions[-1] + 1
    return ReplaceWords(start, stop, name.words, analyses, name.text)


def context_edits(mention: Mention) -> list[Edit]:
    """Erases everything around a region."""
    positions, length = mention.region.positions, len(mention.sentence.words)
    sides = ((0, positions[0]), (positions[-1] + 1, length))
    return [ReplaceWords(start, stop) for start, stop in sides if start < stop]


def tag_edits(sentence: Sentence, positions: Sequence[int]) -> list[Edit]:
    """Deletes every morphological tag of some words."""
    return [edit for feature in Tags().at(sentence, positions) for edit in feature.edits]


def case_edits(
    sentence: Sentence, positions: Iterable[int], casing: str, language: str | None
) -> list[Edit]:
    """Writes some words in `lower`, `upper` or `title` case. Those already so get no edit."""
    recased = ((at, recase(sentence.words[at], casing, language)) for at in positions)
    return [ReplaceWords(at, at + 1, (word,)) for at, word in recased if word != sentence.words[at]]


def casing_of(word: str) -> str | None:
    """`None` for a word that has no case, such as a number."""
    stem = word.removesuffix(suffix(word, None))
    if not stem[:1].isalpha():
        return None
    if stem.isupper() and len(stem) > 1:
        return UPPER
    return TITLE if stem[:1].isupper() else LOWER if stem.islower() else None


class NameInventor:
    """Makes up names, from pieces of the corpus's own, that no model is likely to have seen.

    A name keeps its case, its inflection, and ordinary words such as "University of".
    """

    def __init__(self, tagged: TaggedCorpus) -> None:
        self._language = tagged.language
        in_names: dict[str, None] = {}
        self._ordinary: set[str] = set()
        for sentence, regions in zip(tagged.sentences, tagged.references, strict=True):
            inside = {at for region in regions for at in region.positions}
            for at, word in enumerate(sentence.words):
                if at in inside:
                    in_names[lower_case(self._stem(word), self._language)] = None
                else:
                    self._ordinary.add(word)
        self._known = {*in_names, *(lower_case(word, self._language) for word in self._ordinary)}
        self._pieces = [stem for stem in in_names if stem.isalpha()] or ["varnel", "dorimak"]

    def edits(self, mention: Mention, rng: np.random.Generator) -> list[Edit]:
        """Replaces the words that make `mention` the name that it is."""
        words = zip(mention.region.positions, mention.words, strict=True)
        lettered = {at: word for at, word in words if any(map(str.isalpha, word))}
        distinctive = {
            at: word
            for at, word in lettered.items()
            if lower_case(word, self._language) not in self._ordinary
        }
        return [
            ReplaceWords(at, at + 1, (self._invent(word, rng),))
            for at, word in (distinctive or lettered).items()
        ]

    def _invent(self, word: str, rng: np.random.Generator) -> str:
        stem = self._stem(word)
        tail = lower_case(stem[-_KEPT_LETTERS:], self._language)
        for _ in range(_ATTEMPTS):
            first, second = (self._pieces[at] for at in rng.integers(len(self._pieces), size=2))
            invented = (first[:3] + second[1:4])[: max(len(stem) - _KEPT_LETTERS, 2)] + tail
            if invented not in self._known:
                break
        return recase(invented, casing_of(word) or LOWER, self._language) + word[len(stem) :]

    def _stem(self, word: str) -> str:
        return word.removesuffix(suffix(word, self._language))
