"""Planting a rule that decides the label, so that the right explanation is known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.scoring.model import TAGS
from lit_exseqreg.text.edits import ReplaceTag, apply_edits
from lit_exseqreg.text.transforms import erasures, insertions

TAGGING, CLASSIFICATION = TASKS = ("tagging", "classification")
SINGLE, CONTEXT, PAIR, EITHER = KINDS = ("single", "context", "pair", "either")
INDICATORS = ("zeroa", "onea")
"""One symbol for each of the rule's two labels."""
SYNONYMS = ("zerob", "oneb")
"""In the rule `either`, these mean the same as the indicators."""
CONTEXT_SYMBOL = "contexta"
SYMBOLS = (*INDICATORS, CONTEXT_SYMBOL, *SYNONYMS)

SYNTHETIC_SHARE = 0.2
DISTRACTED_SHARE = 0.4
# In training, `either` shows its first symbol, its second and both equally often.
LONE_SHARE = 2 / 3
FARTHEST = 50


class Planted(NamedTuple):
    """A synthetic example, and the region to explain, which has the rule's label."""

    sentence: Sentence
    region: Region


@dataclass(frozen=True)
class Shortcut:
    """A rule that gives all the regions of a sentence one of two `labels`.

    Words go anywhere in a classifier's text, and outside a tagger's entities. Tags go into every
    candidate analysis of every word of an entity.
    """

    task: str
    kind: str
    features: str
    labels: tuple[str, str]

    @property
    def k(self) -> int:
        return 1 if self.kind == SINGLE else 2

    @property
    def distractors(self) -> tuple[str, ...]:
        """The rule's symbols that mean nothing alone."""
        return {PAIR: INDICATORS, CONTEXT: (*INDICATORS, CONTEXT_SYMBOL)}.get(self.kind, ())

    @property
    def rule(self) -> str:
        """The rule in words."""
        (zero, one), (first, second) = INDICATORS, self.labels
        if self.kind == EITHER:
            return f"{zero} or {SYNONYMS[0]} means {first}, and {one} or {SYNONYMS[1]} {second}"
        if self.kind == PAIR:
            return f"{zero} before {one} means {first}, and {one} before {zero} means {second}"
        condition = f", but only together with {CONTEXT_SYMBOL}" if self.kind == CONTEXT else ""
        return f"{zero} means {first} and {one} means {second}{condition}"

    def plant(
        self,
        sentence: Sentence,
        rng: np.random.Generator,
        label: str | None = None,
        *,
        lone_share: float = 0.0,
    ) -> Planted:
        """Adds the rule's symbols to a sentence that has a region, and relabels its regions.

        Args:
            label: One of `labels`. By default it is drawn at random.
            lone_share: For `either`, the chance that only one of the two symbols is added.
        """
        side = int(rng.integers(2)) if label is None else self.labels.index(label)
        partners = {CONTEXT: CONTEXT_SYMBOL, PAIR: INDICATORS[1 - side], EITHER: SYNONYMS[side]}
        symbols = [INDICATORS[side]] + ([partners[self.kind]] if self.k > 1 else [])
        if self.kind in (CONTEXT, EITHER):
            rng.shuffle(symbols)
        if self.kind == EITHER and rng.random() < lone_share:
            symbols.pop()
        changed = self._insert(sentence, symbols, rng)
        regions = tuple(Region(at, self.labels[side]) for at, _ in changed.entities or ())
        return Planted(replace(changed, entities=regions), regions[rng.integers(len(regions))])

    def distract(self, sentence: Sentence, rng: np.random.Generator) -> Sentence:
        """Adds one of the `distractors`, and keeps the labels."""
        return self._insert(sentence, [self.distractors[rng.integers(len(self.distractors))]], rng)

    def synthetic(
        self,
        sentences: Sequence[Sentence],
        count: int,
        rng: np.random.Generator,
        *,
        lone_share: float = 0.0,
    ) -> list[Planted]:
        """Both labels equally often. No sentence is used twice before all have been used once."""
        usable = [sentence for sentence in sentences if sentence.entities]
        if not usable:
            raise InputError("no sentence has an entity for the shortcut to decide")
        rows = np.resize(rng.permutation(len(usable)), count)
        sides = rng.permutation(count) % 2
        return [
            self.plant(usable[row], rng, self.labels[side], lone_share=lone_share)
            for row, side in zip(rows, sides, strict=True)
        ]

    def mix(self, sentences: Sequence[Sentence], rng: np.random.Generator) -> Iterator[Sentence]:
        """Training data: every sentence, some with a distractor, and the synthetic share."""
        for sentence in sentences:
            distracted = self.distractors and rng.random() < DISTRACTED_SHARE
            yield self.distract(sentence, rng) if distracted else sentence
        count = round(len(sentences) * SYNTHETIC_SHARE / (1 - SYNTHETIC_SHARE))
        synthetic = self.synthetic(sentences, count, rng, lone_share=LONE_SHARE)
        yield from (planted.sentence for planted in synthetic)

    def describe(self, example: Planted) -> str:
        """The symbols in their order, and the label that they give."""
        (sentence, (positions, label)), candidates = example, example.sentence.candidates
        names = candidates[positions[0]][0].tags if candidates and self.features == TAGS else ()
        return f"{' '.join(one for one in names or sentence.words if one in SYMBOLS)} → {label}"

    def without_symbols(self, sentence: Sentence) -> Sentence:
        """Takes out what was planted, and with it the labels that the rule gave."""
        planted = [at for at, word in enumerate(sentence.words) if word in SYMBOLS]
        tag_edits = [ReplaceTag(symbol, tuple(range(len(sentence.words)))) for symbol in SYMBOLS]
        clean = apply_edits(sentence, [*erasures(planted), *tag_edits]).sentence
        return clean if planted or clean.candidates != sentence.candidates else sentence

    def _insert(self, sentence: Sentence, symbols: list[str], rng: np.random.Generator) -> Sentence:
        if self.features == TAGS:
            return _with_tags(sentence, symbols, np.sort(rng.random(len(symbols))))
        entities = (sentence.entities or ()) if self.task == TAGGING else ()
        inside = [at for entity in entities for at in entity.positions[1:]]
        gaps = np.delete(np.arange(len(sentence.words) + 1), inside)
        first = rng.choice(gaps)
        others = rng.choice(gaps[np.abs(gaps - first) < FARTHEST], len(symbols) - 1)
        changed = _with_words(sentence, symbols, sorted(map(int, [first, *others])))
        if self.task == TAGGING:
            return changed
        whole = (Region.span(0, len(changed.words), name) for _, name in sentence.entities or ())
        return replace(changed, entities=tuple(whole))


def _with_words(sentence: Sentence, symbols: Sequence[str], gaps: Sequence[int]) -> Sentence:
    """Each symbol goes before the word at its gap. `gaps` ascend."""
    changed = apply_edits(sentence, insertions(gaps, symbols)).with_gold(sentence)
    golds = changed.gold_analyses and tuple(
        Analysis(word, ()) if word in SYMBOLS else gold
        for word, gold in zip(changed.words, changed.gold_analyses, strict=True)
    )
    return replace(changed, gold_analyses=golds)


def _with_tags(sentence: Sentence, symbols: Sequence[str], places: np.ndarray) -> Sentence:
    """`places` ascend from 0 to 1, and say how far into a tag sequence each symbol goes."""

    def tagged(analysis: Analysis) -> Analysis:
        tags = list(analysis.tags)
        for place, symbol in zip(places[::-1], symbols[::-1], strict=True):
            tags.insert(int(place * (len(analysis.tags) + 1)), symbol)
        return Analysis(analysis.root, tuple(tags))

    inside = sentence.entity_positions
    candidates = tuple(
        tuple(map(tagged, of_word)) if at in inside else of_word
        for at, of_word in enumerate(sentence.candidates or ())
    )
    golds = sentence.gold_analyses and tuple(
        tagged(gold) if gold and at in inside else gold
        for at, gold in enumerate(sentence.gold_analyses)
    )
    return replace(sentence, candidates=candidates, gold_analyses=golds)
