"""Searches for what is enough for the model's answer, and for edits that change it.

The answer is what the model outputs, whatever the question's contrast. The searches are guided by
label probabilities. For a tagger, each result is then checked by tagging the edited sentence: a
probability can cross 0.5 while the tagger still finds the same entity.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter

import numpy as np

from lit_exseqreg.core.sentence import outermost, overlapping
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.features import Casing, Swap
from lit_exseqreg.methods.exseqreg_plus.query_log import QueryLog, Removal, Search
from lit_exseqreg.methods.exseqreg_plus.searches import by_weight, nearest_first, prefixes, shrink
from lit_exseqreg.methods.exseqreg_plus.wording import Wording
from lit_exseqreg.methods.findings import Counterfactual, Entity, entities_over
from lit_exseqreg.scoring.model import WORDS, Model, Query
from lit_exseqreg.scoring.question import ENTITY, Question
from lit_exseqreg.scoring.runner import Runner
from lit_exseqreg.text.edits import Edit, Edited, ReplaceWords

DELETED = "deleted"
REPEATS = 6
"""How many more times a model whose answers vary is asked about one sentence."""

# A span with this probability is in the tagger's best path, and need not be checked.
_SURE = 0.99
# How many removals are checked by tagging, and how many more in search of the gold answer.
_MOST_CHECKED, _MOST_CHECKED_FOR_GOLD = 3, 6
# An unsure tagger may change its answer once it loses this many log-odds, whatever label leads.
_LEAST_CHANGE = 0.5
# In how many of the repeats an edit must make the difference. By chance, under 2% of edits do.
_LEAST_REPEATED = 4
# What an edit does to the answer, in the order in which edits are preferred.
_TO_GOLD, _TO_OTHER, _BOUNDARY_ONLY, _NO_CHANGE = range(4)


class Decision:
    """The searches about one target's answer. Run `start` before the others.

    Attributes:
        is_given: Whether the model gives the label. If not, the searches look for edits after
            which it does.
        name: The features that are the entity's own words.
        is_noisy: Whether the model's answers to the same text vary.
    """

    def __init__(self, model: Model, log: QueryLog, weights: np.ndarray) -> None:
        self._model, self._log, self._target, self._weights = model, log, log.target, weights
        sentence, region, _, asked = log.target
        self._labels = model.labels_of(sentence, region)
        self._question = Question.of(
            self._labels, asked.label, ENTITY if asked.contrast == ENTITY else None
        )
        self._favoured = {self._labels[at] for at in self._question.favoured}
        self._has_entities = OUTSIDE in self._labels and model.marks_spans and not region.has_gaps
        gold = model.gold_regions(sentence)
        is_known = gold is not None and sentence.unannotated.isdisjoint(region.positions)
        self._gold = overlapping(gold or (), region) if is_known else None
        self.name = frozenset(self._words_at(region.positions) if self._has_entities else ())
        self._is_in_input = model.marks_spans or model.is_classifier
        self.wording = Wording(log.target, self._labels, self._is_in_input)
        self.is_given = self._wins(log.row())
        self.is_noisy = bool(model.noise)

    def start(self) -> Search[None]:
        """Sets `is_given` by tagging, as an unsure tagger need not output the likeliest label."""
        if self._has_entities and 1 - _SURE < self.probability(()) < _SURE:
            edited = self._model.edit(self._target.sentence, ())
            if (entities := (yield from self._entities(edited))) is not None:
                self.is_given = self._has_label(edited, entities)

    def probability(self, removed: Sequence[int] | Removal) -> float:
        """The label's probability among all labels, after a removal that has been measured."""
        return float(self._log.row(removed)[[*self._question.favoured]].sum())

    def sufficient(self) -> Search[Removal]:
        """Returns the fewest features found that keep the label when the others are removed."""
        log = self._log
        with log.spending(0.8):
            yield from shrink(log, self._ranking(), self._keeps_answer, keep=True)
        kept = filter(self._keeps_answer, log.removals)
        largest = sorted(kept, key=lambda removed: (len(removed), self.probability(removed)))[::-1]
        for removed in largest[:_MOST_CHECKED]:
            if not self._has_entities or self.probability(removed) >= _SURE:
                return log.everything - removed
            edited = self._model.edit(self._target.sentence, self._edits(removed))
            entities = yield from self._entities(edited)
            if entities is None or self._has_label(edited, entities):
                return log.everything - removed
        return log.everything

    def counterfactual(self) -> Search[Counterfactual | None]:
        """Returns the smallest removal found that changes the answer.

        One that corrects a mistake is preferred, and one that only moves a boundary comes last.
        """
        log, ranking, best = self._log, self._ranking(), None
        with log.spending(0.7):
            for prefix in prefixes(ranking):
                if not self._changes():
                    yield from log.measure([prefix])
            if changes := self._changes():
                members = [index for index in ranking if index in changes[0]]
                yield from shrink(log, members, lambda removed: not self._keeps_answer(removed))
        with log.spending(1):
            for removed in dict.fromkeys([*self._candidates(), self.name]):
                if removed not in log and self._kind_of(best) != _BOUNDARY_ONLY:
                    break
                yield from log.measure([removed])
                if removed and (self._has_entities or not self._keeps_answer(removed)):
                    change = f"Without {self.wording.features(removed)}"
                    edits, row = self._edits(removed), log.row(removed)
                    found = yield from self._checked(sorted(removed), edits, row, change)
                    best = min(best, found, key=self._kind_of)
                if self._is_best_possible(best):
                    break
        return best

    def rewrite(self, removal: Counterfactual | None) -> Search[Counterfactual | None]:
        """Returns an edit that changes the answer and leaves ordinary text, with no masks.

        One that only moves a boundary is dropped if `removal`, the counterfactual, does more.
        """
        best = None
        with self._log.spending(1):
            for positions, edits, change in self._rewrites(removal):
                row = yield from self._log.measure_edits(edits)
                if self._suggests_change(row):
                    found = yield from self._checked(self._words_at(positions), edits, row, change)
                    best = min(best, found, key=self._kind_of)
                if self._is_best_possible(best):
                    break
        is_weaker = self._kind_of(removal) < self._kind_of(best) == _BOUNDARY_ONLY
        return None if is_weaker else best

    def _rewrites(
        self, removal: Counterfactual | None
    ) -> Iterator[tuple[Sequence[int], tuple[Edit, ...], str]]:
        """Yields each rewrite's word positions, edits and wording, the smallest change first."""
        model, (sentence, region, features, _) = self._model, self._target
        own = region.positions
        if not self._is_in_input or all(feature.is_tag for feature in features):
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
            yield own, other_name.edits, self._replacing(other_name.edits, " (a made-up name)")

    def _replacing(self, edits: Sequence[Edit], remark: str = "") -> str:
        edited, region = self._model.edit(self._target.sentence, edits), self._target.region
        new = edited.sentence.text_at(edited.locate(region).positions)
        return f"With “{new}”{remark} for {self.wording.words(region.positions)}"

    def _checked(
        self, features: Sequence[int], edits: tuple[Edit, ...], row: np.ndarray, change: str
    ) -> Search[Counterfactual | None]:
        """Returns the edit as a counterfactual, or `None` if the model's answer stays the same."""
        edited = self._model.edit(self._target.sentence, edits)
        entities = (yield from self._entities(edited)) if self._has_entities else None
        has_label = self._wins(row) if entities is None else self._has_label(edited, entities)
        if has_label == self.is_given or (self.is_noisy and not self._is_repeatable(edits)):
            return None
        region = edited.locate(self._target.region)
        label, probability = self._labels[row.argmax()], float(row.max())
        exact = {one.label for one in entities or () if one.positions == region.positions}
        if self._model.scores_only_answers and exact and label not in exact:
            # The new label may have a low score, or be one that the row has no column for.
            scores = self._model.span_scores(edited.sentence, region).items()
            label, probability = max(scores, key=itemgetter(1), default=(label, probability))
        # Hiding every word of an entity corrects nothing.
        is_gold = self._is_gold(label, entities) and not edited.masked.issuperset(region.positions)
        return Counterfactual(
            features=tuple(features),
            edits=edits,
            sentence=edited.sentence,
            region=region,
            label=label,
            probability=probability,
            entities=entities,
            change=change,
            outcome=self.wording.outcome(self._log.row(), row, label, entities, is_gold=is_gold),
            is_gold=is_gold,
        )

    def _is_repeatable(self, edits: Sequence[Edit]) -> bool:
        """Asks again with and without the edits, since either answer may have been chance."""
        runner, (sentence, region) = Runner.of(self._model), self._target[:2]
        queries = [Query.after(sentence, region, some) for some in ((), edits)]
        answers = (runner.afresh(repeat + 1).answer(queries) for repeat in range(REPEATS))
        lost = sum(self._wins(before) - self._wins(after) for [before], [after] in answers)
        return (lost if self.is_given else -lost) >= _LEAST_REPEATED

    def _entities(self, edited: Edited) -> Search[tuple[Entity, ...] | None]:
        """Returns what the model finds over the region's words, if it can tag this sentence."""
        tagged = yield from self._log.predict(edited)
        sentence, region = self._target[:2]
        return None if tagged is None else entities_over(sentence, region, edited, tagged)

    def _has_label(self, edited: Edited, entities: Sequence[Entity]) -> bool:
        positions = edited.locate(self._target.region).positions
        exact = {one.label for one in entities if one.positions == positions}
        return not self._favoured.isdisjoint(exact or {OUTSIDE})

    def _gold_labels(self) -> set[str]:
        """The gold labels of exactly the region's words."""
        own = self._target.region.positions
        return {str(label) for at, label in self._gold or () if at == own} or {OUTSIDE}

    def _is_gold(self, label: str, entities: Sequence[Entity] | None) -> bool:
        if self._gold is None or entities is None:
            return bool(self._gold) and label != OUTSIDE and label in self._gold_labels()
        sentence = self._target.sentence
        shift = sentence.document_start
        found = {
            (sentence.positions_between(e.start - shift, e.end - shift), e.label) for e in entities
        }
        return {*outermost(self._gold)} <= found <= {*self._gold}

    def _is_mistake(self) -> bool:
        is_wrong = self._gold is not None and self._favoured.isdisjoint(self._gold_labels())
        return self.is_given and is_wrong

    def _kind_of(self, found: Counterfactual | None) -> int:
        """Ranks an edit by what it does to the answer. A lower rank is preferred."""
        if found is None or found.is_gold:
            return _TO_GOLD if found else _NO_CHANGE
        keeps_label = any(entity.label in self._favoured for entity in found.entities or ())
        return _BOUNDARY_ONLY if self.is_given and keeps_label else _TO_OTHER

    def _is_best_possible(self, found: Counterfactual | None) -> bool:
        return self._kind_of(found) <= (_TO_GOLD if self._is_mistake() else _TO_OTHER)

    def _candidates(self) -> list[Removal]:
        """The measured removals that are worth checking, the most promising first."""
        changes = self._changes()[:_MOST_CHECKED]
        if not self._is_mistake():
            return changes
        gold = [at for at, label in enumerate(self._labels) if label in self._gold_labels()]
        rows = {one: self._log.row(one) for one in self._log.removals if 0 < len(one) <= 2}
        helpful = [one for one, row in rows.items() if self._suggests_change(row)]
        helpful.sort(key=lambda one: (len(one), -rows[one][gold].sum()))
        return [*helpful[:_MOST_CHECKED_FOR_GOLD], *changes]

    def _changes(self) -> list[Removal]:
        """The measured removals that seem to change the answer, the smallest first.

        Among those of one size, a change to the contrast's side comes first, and then a new type.
        """

        def order(removed: Removal) -> tuple[int, bool, bool, float]:
            likeliest = self._log.row(removed).argmax()
            is_other = self.is_given and likeliest not in self._target.question.against
            is_untyped = self._labels[likeliest] == OUTSIDE
            return len(removed), is_other, is_untyped, -abs(self._log.loss(removed))

        return sorted((one for one in self._log.removals if not self._keeps_answer(one)), key=order)

    def _keeps_answer(self, removed: Removal) -> bool:
        """Judges from the probabilities alone whether the answer survives a measured removal."""
        row = self._log.row(removed)
        if self._wins(row) == self.is_given:
            return True
        return self._wins(self._log.row()) != self.is_given and self._loss(row) < _LEAST_CHANGE

    def _suggests_change(self, row: np.ndarray) -> bool:
        """Whether an edit works against the answer enough to be worth checking."""
        loss = self._loss(row)
        is_close = self._has_entities and 1 - _SURE < row[self._question.label] < _SURE
        return loss > 0 and (
            self._wins(row) != self.is_given or (is_close and loss > _LEAST_CHANGE)
        )

    def _loss(self, row: np.ndarray) -> float:
        """The log-odds that the model's answer has lost in this row of label probabilities."""
        before, after = self._question.log_odds(np.array([self._log.row(), row]))
        return before - after if self.is_given else after - before

    def _wins(self, row: np.ndarray) -> bool:
        """Whether a row of label probabilities suggests that the model gives the label."""
        chances, question = row.tolist(), self._question
        if self._has_entities and self._model.scores_only_answers:
            given = {label for label, one in zip(self._labels, chances, strict=True) if one > 0}
            return not self._favoured.isdisjoint(given - {OUTSIDE} or {OUTSIDE})
        if not question.contrast:
            return chances.index(max(chances)) == question.label and any(chances)
        favoured = sum(chances[label] for label in question.favoured)
        return favoured > max(chances[label] for label in question.against)

    def _ranking(self) -> list[int]:
        """The features that do most for the model's answer come first."""
        weights = self._weights if self.is_given else -self._weights
        return by_weight(weights, nearest_first(self._target))

    def _edits(self, removed: Removal) -> tuple[Edit, ...]:
        return tuple(e for index in sorted(removed) for e in self._target.features[index].edits)

    def _words_at(self, positions: Sequence[int]) -> list[int]:
        features = enumerate(self._target.features)
        return [i for i, one in features if one.kind == WORDS and one.positions[0] in positions]
