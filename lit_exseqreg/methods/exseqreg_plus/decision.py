"""What is enough for the model's answer, and what changes it.

The searches go by probabilities. For a tagger, what they find is then checked by tagging the
edited sentence, as a probability cannot tell a lost entity from one with other boundaries.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter

import numpy as np

from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.features import Casing, Swap
from lit_exseqreg.methods.exseqreg_plus.findings import Counterfactual, Entity
from lit_exseqreg.methods.exseqreg_plus.query_log import QueryLog, Removal, Search
from lit_exseqreg.methods.exseqreg_plus.screening import nearest_first
from lit_exseqreg.methods.exseqreg_plus.smallest_sets import by_weight, prefixes, shrink
from lit_exseqreg.methods.exseqreg_plus.wording import Wording
from lit_exseqreg.scoring.model import WORDS, Model
from lit_exseqreg.text.edits import Edit, Edited, ReplaceWords

DELETED = "deleted"

# A span with this probability is in the tagger's best path, and need not be checked.
_SURE = 0.99
_MOST_CHECKED = 3
# Where probabilities and tagging disagree about the sentence, the log-odds that make a change.
_LEAST_CHANGE = 0.5


class Decision:
    """The searches about one target's answer. `start` comes first.

    Attributes:
        is_given: Whether the model gives the label. If not, a counterfactual is what makes it.
        name: The features that are an entity's own words.
    """

    def __init__(self, model: Model, log: QueryLog, weights: np.ndarray) -> None:
        self._model, self._log, self._target = model, log, log.target
        self._weights = weights
        sentence, region, _, question = log.target
        self._labels = model.labels_of(sentence, region)
        self._label = self._labels[question.label]
        self._has_entities = (
            OUTSIDE in self._labels and model.regions_are_in_input and not region.has_gaps
        )
        # Only then does tagging answer the very question that is asked.
        self._is_checked = self._has_entities and not question.contrast and self._label != OUTSIDE
        self.name = frozenset(self._words_at(region.positions) if self._has_entities else ())
        self.wording = Wording(log.target, self._labels, model.regions_are_in_input)
        self.is_given = self._wins(log.row())

    def start(self) -> Search[None]:
        """An unsure tagger may find an entity that is not the likeliest answer for its span."""
        if self._is_checked and 1 - _SURE < self._probability(self._log.row()) < _SURE:
            edited = self._model.edit(self._target.sentence, ())
            if (entities := (yield from self._entities(edited))) is not None:
                self.is_given = self._has_label(edited, entities)

    def sufficient(self) -> Search[Removal]:
        """The fewest features found that keep the label when the others are removed."""
        log = self._log
        with log.spending(0.8):
            yield from shrink(log, self._ranking(), self._keeps_answer, keep=True)
        kept = sorted(filter(self._keeps_answer, log.removals), key=self._size_and_loss)
        for removed in kept[::-1][:_MOST_CHECKED]:
            if not self._is_checked or self._probability(log.row(removed)) >= _SURE:
                return log.everything - removed
            edited = self._model.edit(self._target.sentence, self._edits(removed))
            entities = yield from self._entities(edited)
            if entities is None or self._has_label(edited, entities):
                return log.everything - removed
        return log.everything

    def counterfactual(self) -> Search[Counterfactual | None]:
        """The smallest removal found that changes the answer, if it can by more than a boundary."""
        log, ranking = self._log, self._ranking()
        with log.spending(0.7):
            for prefix in prefixes(ranking):
                if not self._changes():
                    yield from log.measure([prefix])
            if changes := self._changes():
                members = [index for index in ranking if index in changes[0]]
                yield from shrink(log, members, lambda removed: not self._keeps_answer(removed))
        name, moved_boundary = self.name, None
        with log.spending(1):
            for removed in dict.fromkeys([*self._changes()[:_MOST_CHECKED], name]):
                if removed == name and not moved_boundary and name not in log:
                    break
                yield from log.measure([removed])
                if self._keeps_answer(removed):
                    continue
                change = f"Without {self.wording.features(removed)}"
                edits, row = self._edits(removed), log.row(removed)
                found = yield from self._checked(sorted(removed), edits, row, change)
                if found and not self._only_moves_boundary(found):
                    return found
                moved_boundary = moved_boundary or found
        return moved_boundary

    def rewrite(self, removal: Counterfactual | None) -> Search[Counterfactual | None]:
        """The first of a few edits that read as text to change the answer."""
        moved_boundary = None
        with self._log.spending(1):
            for positions, edits, change in self._rewrites(removal):
                row = yield from self._log.measure_edits(edits)
                if self._wins(row) == self.is_given or not self._moves_against_answer(row):
                    continue
                found = yield from self._checked(self._words_at(positions), edits, row, change)
                if found and not self._only_moves_boundary(found):
                    return found
                moved_boundary = moved_boundary or found
        return moved_boundary if not removal or self._only_moves_boundary(removal) else None

    def _rewrites(
        self, removal: Counterfactual | None
    ) -> Iterator[tuple[Sequence[int], tuple[Edit, ...], str]]:
        """The positions, edits and wording of each, with the smallest changes first."""
        model, (sentence, region, features, _) = self._model, self._target
        own = region.positions
        if not model.regions_are_in_input or all(feature.is_tag for feature in features):
            return
        if self._has_entities:
            casings = list(Casing().find(model, sentence, region, own))
            capitals = [f for f in casings if not sentence.words[f.positions[0]].islower()]
            if edits := tuple(chain.from_iterable(f.edits for f in capitals or casings)):
                at = [feature.positions[0] for feature in capitals or casings]
                yield at, edits, self._replacing(edits)
        removed = [features[index] for index in removal.features] if removal else []
        if removal and all(feature.kind == WORDS for feature in removed):
            at = [feature.positions[0] for feature in removed]
            is_whole_text = not self._has_entities and len(at) < len(own) == len(sentence.words)
            if is_whole_text or set(at).isdisjoint(own):
                edits = tuple(ReplaceWords(position, position + 1) for position in at)
                yield at, edits, f"With {self.wording.features(removal.features)} {DELETED}"
        if self._has_entities:
            other_name, *_ = Swap().find(model, sentence, region, own)
            yield own, other_name.edits, self._replacing(other_name.edits)

    def _replacing(self, edits: Sequence[Edit]) -> str:
        edited, region = self._model.edit(self._target.sentence, edits), self._target.region
        new = edited.sentence.text_at(edited.locate(region).positions)
        return f"With “{new}” for {self.wording.words(region.positions)}"

    def _checked(
        self, features: Sequence[int], edits: tuple[Edit, ...], row: np.ndarray, change: str
    ) -> Search[Counterfactual | None]:
        """The counterfactual, unless tagging the edited sentence gives the old answer."""
        edited = self._model.edit(self._target.sentence, edits)
        entities = (yield from self._entities(edited)) if self._has_entities else None
        has_label = None if entities is None else self._has_label(edited, entities)
        if self._is_checked and has_label == self.is_given:
            return None
        region = edited.locate(self._target.region)
        label, probability = self._labels[row.argmax()], float(row.max())
        exact = {one.label for one in entities or () if one.positions == region.positions}
        if self._model.scores_only_answers and exact and label not in exact:
            # The new label may have a low score, or be one that the row has no column for.
            scores = self._model.span_scores(edited.sentence, region).items()
            label, probability = max(scores, key=itemgetter(1), default=(label, probability))
        return Counterfactual(
            features=tuple(features),
            edits=edits,
            sentence=edited.sentence,
            region=region,
            label=label,
            probability=probability,
            entities=entities,
            change=change,
            outcome=self.wording.outcome(self._log.row(), row, label, entities),
        )

    def _entities(self, edited: Edited) -> Search[tuple[Entity, ...] | None]:
        """What the model finds over the region's words, if it can tag this sentence."""
        tagged = yield from self._log.predict(edited)
        if tagged is None:
            return None
        original, sentence = self._target.sentence, edited.sentence
        own, found = set(edited.locate(self._target.region).positions), []
        for positions, label in tagged.entities or ():
            text = tagged.text_at(positions)
            if len(tagged.words) > len(sentence.words):
                positions = sentence.positions_between(*tagged.character_span(positions))
            if own.isdisjoint(positions):
                continue
            if not edited.masked.isdisjoint(positions):
                shown = ("_" if at in edited.masked else sentence.words[at] for at in positions)
                text = " ".join(shown)
            sources = [at for at, now in enumerate(edited.moves or ()) if {*now} & {*positions}]
            start, end = original.character_span(sources or positions)
            shift = original.document_start
            found.append(Entity(positions, str(label), text, shift + start, shift + end))
        return tuple(found)

    def _has_label(self, edited: Edited, entities: Sequence[Entity]) -> bool:
        positions = edited.locate(self._target.region).positions
        return any((one.positions, one.label) == (positions, self._label) for one in entities)

    def _only_moves_boundary(self, found: Counterfactual) -> bool:
        labels = {entity.label for entity in found.entities or ()}
        return self._is_checked and self.is_given and self._label in labels

    def _changes(self) -> list[Removal]:
        """The measured removals that change the answer: the smallest first, and then new types."""

        def order(removed: Removal) -> tuple[int, bool, float]:
            is_untyped = self._labels[self._log.row(removed).argmax()] == OUTSIDE
            return len(removed), is_untyped, -abs(self._log.loss(removed))

        return sorted((one for one in self._log.removals if not self._keeps_answer(one)), key=order)

    def _size_and_loss(self, removed: Removal) -> tuple[int, float]:
        return len(removed), -self._log.loss(removed)

    def _keeps_answer(self, removed: Removal) -> bool:
        if self._wins(self._log.row(removed)) == self.is_given:
            return True
        loss = self._log.loss(removed) * (1 if self.is_given else -1)
        return self._wins(self._log.row()) != self.is_given and loss < _LEAST_CHANGE

    def _moves_against_answer(self, row: np.ndarray) -> bool:
        return (self._probability(row) < self._probability(self._log.row())) == self.is_given

    def _wins(self, row: np.ndarray) -> bool:
        chances, question = row.tolist(), self._target.question
        if self._is_checked and self._model.scores_only_answers:
            return chances[question.label] > 0
        if not question.contrast:
            return chances.index(max(chances)) == question.label and any(chances)
        favoured = sum(chances[label] for label in question.favoured)
        return favoured > max((chances[label] for label in question.against), default=0)

    def _probability(self, row: np.ndarray) -> float:
        return float(self._target.question.probability(row[None])[0])

    def _ranking(self) -> list[int]:
        """The features that do most for the model's answer come first."""
        weights = self._weights if self.is_given else -self._weights
        return by_weight(weights, nearest_first(self._target))

    def _edits(self, removed: Removal) -> tuple[Edit, ...]:
        return tuple(e for index in sorted(removed) for e in self._target.features[index].edits)

    def _words_at(self, positions: Sequence[int]) -> list[int]:
        features = enumerate(self._target.features)
        return [i for i, one in features if one.kind == WORDS and one.positions[0] in positions]
