"""Edited copies of labelled sentences, whose labels stay right."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from statistics import fmean

import numpy as np

from lit_exseqreg.core.sentence import Analysis, Sentence, overlapping
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.cue_hosts import HostPool
from lit_exseqreg.diagnosis.cue_kinds import Host, NameWord, Tags
from lit_exseqreg.diagnosis.cues import LearnedCue
from lit_exseqreg.diagnosis.probes import probed_rows
from lit_exseqreg.diagnosis.sites import Site, find_sites
from lit_exseqreg.diagnosis.tagged import TaggedCorpus, Trial
from lit_exseqreg.matching import TypeMatch
from lit_exseqreg.text.casing import fold_case
from lit_exseqreg.text.edits import Candidates, Edit, apply_edits
from lit_exseqreg.text.names import Mention, NamePool, Vocabulary
from lit_exseqreg.text.transforms import Recase, SwapName, erasures

# Each sentence is copied about this often at most for one shortcut.
_ROUNDS = 5
# A passage has this many words on each side of its entities.
_CONTEXT_WORDS = 2
# A model reads whole sentences if the words beyond a passage decide this share of its answers.
_DISTANT_SHARE = 0.05


class Variants:
    """Makes the copies from a corpus's own words and types, whatever the model makes of them.

    Args:
        sentences: Fully annotated ones.
        tagged: Gives the seed and the language.
        names: More sentences, which only lend their names.
    """

    def __init__(
        self, sentences: Sequence[Sentence], tagged: TaggedCorpus, names: Sequence[Sentence] = ()
    ) -> None:
        self._tagged, self._rng = tagged, np.random.default_rng(tagged.seed)
        self._usable, self._lenders = [one for one in sentences if one.entities], names
        self._vocabulary = Vocabulary([*sentences, *names], tagged.language)
        self._analyses = self._analyses_in(sentences)

    def set_aside(self, shortcut: LearnedCue) -> list[Sentence]:
        """Stops copying the sentences whose labels follow a shortcut, and returns them."""
        sites = [] if shortcut.label == OUTSIDE else self._sites(self._usable)
        following = [
            s.sentence for s in sites if s.label == shortcut.label and shortcut.cue.is_at(s)
        ]
        spoiled = set(following)
        self._usable = [one for one in self._usable if one not in spoiled]
        return following

    def counterexamples(self, shortcut: LearnedCue, count: int) -> list[Sentence]:
        """Up to `count` sentences in which the cue is put beside a name that keeps its label.

        There are none for a tag, or for a word inside the name, which would change what it is.
        """
        cue, label = shortcut.cue, shortcut.label
        if isinstance(cue, Tags | NameWord):
            return []
        hosts: list[Host] = []
        for seed in self._rng.integers(2**32, size=_ROUNDS):
            if len(hosts) < count:
                pool = HostPool(self._sites(self._swapped(self._usable)), seed)
                hosts += pool.draw(cue, label, shortcut.harmed, count - len(hosts))
        return [self._edited(host.site.sentence, cue.plant(host)) for host in hosts]

    def recased(self, casing: str) -> list[Sentence]:
        """A copy of each sentence in another case: every second wholly, the others in the names."""
        made = []
        for sentence, is_whole in zip(self._usable, cycle((True, False))):
            positions = (
                range(len(sentence.words)) if is_whole else sorted(sentence.entity_positions)
            )
            if edits := Recase(casing, self._tagged.language).at(sentence, positions):
                made.append(self._edited(sentence, edits))
        return made

    def with_other_names(self, copies: int) -> list[Sentence]:
        """Copies in which names are swapped for other real ones.

        A model that reads only nearby words gains most from just the passages around the names. A
        network needs whole sentences.
        """
        if _distant_share(self._tagged) > _DISTANT_SHARE:
            return self._swapped([*filter(self._names_in, self._usable)] * copies, 1)
        passages = [part for one in self._usable for part in _passages(one) if self._names_in(part)]
        return self._swapped(passages * copies)

    def _swapped(self, sentences: Sequence[Sentence], share: float = 0.5) -> list[Sentence]:
        """Replaces this share of the names, each with one of its type, inflection and shape."""
        by_shape = defaultdict(list)
        for sentence in (*self._usable, *self._lenders):
            for name in self._names_in(sentence):
                by_shape[_shape(name)].append(name)
        pools = {shape: NamePool(own, self._tagged.language) for shape, own in by_shape.items()}
        made = []
        for sentence in sentences:
            swaps = [
                (name, pools[_shape(name)].draw(name, self._rng))
                for name in self._names_in(sentence)
                if self._rng.random() < share
            ]
            edits = [edit for name, other in swaps for edit in SwapName(other).edits(name)]
            made.append(self._edited(sentence, edits, [other.sentence for _, other in swaps]))
        return made

    def _names_in(self, sentence: Sentence) -> list[Mention]:
        """Without nested or broken entities, whose labels would not survive a swap."""
        entities = sentence.entities or ()
        plain = (e for e in entities if not e.has_gaps and len(overlapping(entities, e)) == 1)
        return list(filter(self._vocabulary.is_name, (Mention(sentence, one) for one in plain)))

    def _sites(self, sentences: Sequence[Sentence]) -> list[Site]:
        """As if a faultless model had tagged the sentences, under the corpus's own types."""
        gold = [dict.fromkeys(one.entities or (), 1.0) for one in sentences]
        tagged = replace(self._tagged, sentences=sentences, answered=gold, types=TypeMatch({}))
        return find_sites(tagged)

    def _edited(
        self, sentence: Sentence, edits: Sequence[Edit], sources: Sequence[Sentence] = ()
    ) -> Sentence:
        """A new word is analysed as in `sources`, or else as in the sentence or in the corpus."""
        near = self._analyses_in([sentence, *sources])

        def analysed(word: str) -> tuple[Candidates, Analysis | None]:
            key = fold_case(word, self._tagged.language)
            return near.get(key) or self._analyses.get(key) or ((Analysis(word, ()),), None)

        edited = apply_edits(sentence, edits, analyse=lambda word: analysed(word)[0])
        result = replace(edited.with_gold(sentence), document_start=0)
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


def _distant_share(tagged: TaggedCorpus) -> float:
    """How often erasing the distant words changes whether a name that is new is found."""
    trials = []
    for row in probed_rows(tagged):
        sentence = tagged.sentences[row]
        for region in tagged.references[row][:1]:
            name, own = Mention(sentence, region), region.positions
            near = range(own[0] - _CONTEXT_WORDS, own[-1] + 1 + _CONTEXT_WORDS)
            distant = erasures(at for at in range(len(sentence.words)) if at not in near)
            if distant and (new := tagged.inventor.edits(name)):
                trials += [Trial(name, new), Trial(name, new + distant, is_alone=True)]
    outcomes = tagged.run(trials, "distant words")
    pairs = zip(outcomes[::2], outcomes[1::2], strict=True)
    return fmean([a.is_right != b.is_right for a, b in pairs if a and b] or [1])


def _passages(sentence: Sentence) -> Iterator[Sentence]:
    """Each entity with the words around it. Entities that are close together share a passage."""
    inside = sorted({at for own, _ in sentence.entities or () for at in range(own[0], own[-1] + 1)})
    for run in np.split(inside, np.flatnonzero(np.diff(inside) > _CONTEXT_WORDS + 1) + 1):
        start, stop = int(run[0]) - _CONTEXT_WORDS, int(run[-1]) + 1 + _CONTEXT_WORDS
        yield sentence.part(max(start, 0), min(stop, len(sentence.words)))


def _shape(name: Mention) -> tuple[bool, bool, bool]:
    """Whether a name is capitalised, follows another entity, and is a handle or a hashtag."""
    start, initial = name.region.positions[0], name.words[0][0]
    before = name.sentence.words[start - 1] if start else ""
    is_handle = not {"@", "#"}.isdisjoint((before, initial))
    return initial.isupper(), start - 1 in name.sentence.entity_positions, is_handle
