"""Edited copies of labelled sentences, whose labels stay right."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, cycle

import numpy as np

from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.cue_hosts import HostPool
from lit_exseqreg.diagnosis.cue_kinds import Host, NameWord, Tags
from lit_exseqreg.diagnosis.cues import LearnedCue
from lit_exseqreg.diagnosis.sites import find_sites
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.matching import TypeMatch
from lit_exseqreg.text.casing import fold_case
from lit_exseqreg.text.edits import Candidates, Edit, ReplaceWords, apply_edits
from lit_exseqreg.text.names import Mention, NamePool
from lit_exseqreg.text.transforms import Recase, SwapName

# Each sentence is copied about this often at most for one shortcut.
_ROUNDS = 3
_VARIED_SHARE = 0.25


class Variants:
    """Makes the copies from a corpus's own words and types, whatever the model makes of them.

    Args:
        tagged: The same sentences, with the model's predictions.
    """

    def __init__(self, sentences: Sequence[Sentence], tagged: TaggedCorpus) -> None:
        self._tagged, self._rng = tagged, np.random.default_rng(tagged.seed)
        self._corpus = self._as_gold(sentences)
        self._sites, self._inventor = (
            find_sites(self._corpus),
            self._corpus.inventor.drawing_from(self._rng),
        )
        self._set_aside: set[int] = set()
        self._words = [one.words[at] for one in self._usable for at in _ordinary_positions(one)]
        self._analyses = self._analyses_in(sentences)

    def set_aside(self, shortcut: LearnedCue) -> int:
        """Stops copying the sentences whose labels follow a shortcut, and counts those labels."""
        label = shortcut.label
        if label == OUTSIDE:
            return 0
        sites = [one for one in self._sites if one.label == label and shortcut.cue.is_at(one)]
        self._set_aside.update(site.row for site in sites)
        return len(sites)

    def counterexamples(self, shortcut: LearnedCue, count: int) -> list[Sentence]:
        """Up to `count` sentences in which the cue is put beside a name that keeps its label.

        There are none for a tag, or for a word inside the name, which would change what it is.
        """
        cue, label = shortcut.cue, shortcut.label
        if isinstance(cue, Tags | NameWord):
            return []
        like = shortcut.harmed
        hosts: list[Host] = []
        for seed in self._rng.integers(2**32, size=_ROUNDS):
            if len(hosts) == count:
                break
            # A name that the model knows by heart would hide the cue's effect from the loss.
            sites = find_sites(self._as_gold(self._renamed(1, invent=True)))
            hosts += HostPool(sites, seed).draw(cue, label, like, count - len(hosts))
        return [self._edited(host.site.sentence, cue.plant(host)) for host in hosts]

    def recased(self, casing: str, copies: float) -> list[Sentence]:
        """Sentences in another case: every second one wholly, and the others in their names.

        Args:
            copies: How many to make, on average, of each sentence with entities.
        """
        made = []
        for sentence, is_whole in zip(map(self._varied, self._drawn(copies)), cycle((True, False))):
            positions = range(len(sentence.words)) if is_whole else sorted(_in_names(sentence))
            if edits := Recase(casing, self._tagged.language).at(sentence, positions):
                made.append(self._edited(sentence, edits))
        return made

    def with_new_names(self, copies: float) -> list[Sentence]:
        """Sentences with made-up names or, since those have no gold analyses, with real ones."""
        return list(map(self._varied, self._renamed(copies, invent=True)))

    def with_swapped_names(self, copies: float) -> list[Sentence]:
        """Sentences with other names of the corpus, of the same type and inflection."""
        return list(map(self._varied, self._renamed(copies, invent=False)))

    def _renamed(self, copies: float, *, invent: bool) -> list[Sentence]:
        pool = NamePool(chain.from_iterable(map(_mentions, self._usable)), self._tagged.language)
        made = []
        for sentence in self._drawn(copies):
            edits: list[Edit] = []
            sources = []
            for mention in _mentions(sentence):
                if invent and sentence.gold_analyses is None:
                    edits += self._inventor.edits(mention)
                    continue
                for name in pool.substitutes(mention, 1, self._rng):
                    edits += SwapName(name).edits(mention)
                    sources.append(name.sentence)
            if edits:
                made.append(self._edited(sentence, edits, sources))
        return made

    def _varied(self, sentence: Sentence) -> Sentence:
        """Replaces some ordinary words at random, so that no context is learned by heart."""
        edits = [
            ReplaceWords(at, at + 1, (self._words[self._rng.integers(len(self._words))],))
            for at in _ordinary_positions(sentence)
            if self._words and self._rng.random() < _VARIED_SHARE
        ]
        return self._edited(sentence, edits)

    def _as_gold(self, sentences: Sequence[Sentence]) -> TaggedCorpus:
        """The sentences as a faultless model would tag them, under the corpus's own types."""
        gold = [dict.fromkeys(one.entities or (), 1.0) for one in sentences]
        return replace(self._tagged, sentences=sentences, answered=gold, types=TypeMatch({}))

    @property
    def _usable(self) -> list[Sentence]:
        pairs = enumerate(self._corpus.sentences)
        return [one for row, one in pairs if one.entities and row not in self._set_aside]

    def _drawn(self, copies: float) -> list[Sentence]:
        usable = self._usable
        order = np.resize(self._rng.permutation(len(usable)), round(copies * len(usable)))
        return [usable[at] for at in order]

    def _edited(
        self, sentence: Sentence, edits: Sequence[Edit], sources: Sequence[Sentence] = ()
    ) -> Sentence:
        """A new word is analysed as in `sources`, or else as in the sentence or in the corpus."""
        near = self._analyses_in([sentence, *sources])

        def analysed(word: str) -> tuple[Candidates, Analysis | None]:
            key = fold_case(word, self._tagged.language)
            return near.get(key) or self._analyses.get(key) or ((Analysis(word, ()),), None)

        edited = apply_edits(sentence, edits, analyse=lambda word: analysed(word)[0])
        result = edited.with_gold(sentence)
        if result.gold_analyses is None:
            return result
        pairs = zip(result.words, result.gold_analyses, strict=True)
        return replace(result, gold_analyses=tuple(gold or analysed(w)[1] for w, gold in pairs))

    def _analyses_in(
        self, sentences: Iterable[Sentence]
    ) -> dict[str, tuple[Candidates, Analysis | None]]:
        """The candidates and the gold analysis of each word's last occurrence."""
        return {
            fold_case(word, self._tagged.language): (
                sentence.candidates[at] if sentence.candidates else (),
                sentence.gold_analyses[at] if sentence.gold_analyses else None,
            )
            for sentence in sentences
            if sentence.candidates or sentence.gold_analyses
            for at, word in enumerate(sentence.words)
        }


def _mentions(sentence: Sentence) -> list[Mention]:
    return [Mention(sentence, entity) for entity in sentence.entities or ()]


def _in_names(sentence: Sentence) -> set[int]:
    return {at for entity in sentence.entities or () for at in entity.positions}


def _ordinary_positions(sentence: Sentence) -> list[int]:
    """The words in lower case outside the entities, except a lone letter such as a possessive s."""
    inside = _in_names(sentence)
    return [
        at
        for at, word in enumerate(sentence.words)
        if at not in inside and len(word) > 1 and word.isalpha() and word.islower()
    ]
