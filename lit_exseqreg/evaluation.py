"""Entity precision, recall and F1, and disambiguation accuracy."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from lit_exseqreg.core.documents import single_documents
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.corpora import map_types
from lit_exseqreg.matching import EntityScores, Matching, MatchOption, TypeMatch, gold_types
from lit_exseqreg.matching.errors import TYPE
from lit_exseqreg.matching.tagging import Run, match_run
from lit_exseqreg.matching.types import are_known_to_differ
from lit_exseqreg.morphology.entries import plain_root
from lit_exseqreg.scoring.model import Tagging
from lit_exseqreg.scoring.runner import Answer


@dataclass(frozen=True)
class Evaluation:
    """Scores from 0 to 1. Each is `None` when the data has no annotation for it.

    Printing it gives the table of the `evaluate` command.

    Attributes:
        entities: The headline: exact spans, over the types that the model and the corpus share.
        per_label: For each of the corpus's types, by the corpus's name for it.
        all_types: If the model lacks some of the corpus's types, the scores with those as missed.
        partial: Whatever the type: exact boundaries count fully, and an overlap half.
        per_word: Each word of an entity counts by itself.
        types: How the model's types were matched with the corpus's.
        notes: That matching in words, and any texts on which the model failed.
        accuracy: For a classifier, the share of texts that get their gold label.
        disambiguation_accuracy: The share of words whose selected root and tags are the gold ones.
        tag_accuracy: The same, whatever the root.
        suggested_types: For a type that the model lacks, such as GPE, the corpus's other type
            that the model gives most of those entities.
        suggested: The scores with those types merged.
    """

    entities: EntityScores | None
    per_label: dict[str, EntityScores]
    all_types: EntityScores | None = None
    partial: EntityScores | None = None
    per_word: EntityScores | None = None
    types: TypeMatch | None = None
    notes: Sequence[str] = ()
    failed_texts: int = 0
    accuracy: float | None = None
    disambiguation_accuracy: float | None = None
    tag_accuracy: float | None = None
    suggested_types: dict[str, str] = field(default_factory=dict)
    suggested: "Evaluation | None" = None

    @classmethod
    def of(cls, matching: Matching, *, suggests: bool = True) -> "Evaluation":
        if not matching.has_gold:
            return cls(None, {})
        types, scores = matching.types, matching.scores()
        found = (one.label for regions in matching.judged_predictions for one in regions)
        labels = sorted({*types.shared, *types.corpus_only, *map(str, found)})
        per_label = {label: matching.scores(label) for label in labels}
        evaluation = cls(
            entities=scores,
            per_label={label: one for label, one in per_label.items() if one.f1 is not None},
            types=types,
            notes=matching.notes,
            failed_texts=len(matching.failures),
        )
        if matching.is_classifier:
            return replace(evaluation, accuracy=scores.recall)
        all_types = matching.scores_over_all_types()
        merges = _likely_merges(matching) if suggests else {}
        return replace(
            evaluation,
            all_types=None if all_types == scores else all_types,
            partial=None if scores.f1 is None else _partial_scores(matching),
            per_word=None if scores.f1 is None else _word_scores(matching),
            suggested_types=merges,
            suggested=cls.of(_merged(matching, merges), suggests=False) if merges else None,
        )

    @property
    def shared(self) -> EntityScores | None:
        """The headline scores, if either side has types that they leave out."""
        has_others = self.types and (self.types.corpus_only or self.types.model_only)
        return self.entities if has_others else None

    def to_dict(self) -> dict[str, Any]:
        """Returns the scores that exist, as `evaluate --json` prints them."""
        fields: dict[str, Any] = asdict(self)
        fields |= {"shared": self.shared and asdict(self.shared), "types": None}
        fields["suggested"] = self.suggested and self.suggested.to_dict()
        if self.types and str(self.types):
            lists = ("shared", "corpus_only", "model_only")
            fields["types"] = {"renamed": self.types.renamed}
            fields["types"] |= {name: list(getattr(self.types, name)) for name in lists}
        for name in ("notes", "failed_texts", "suggested_types"):
            fields[name] = fields[name] or None
        flat = {**(fields.pop("entities") or {}), **fields}
        return {name: value for name, value in flat.items() if value is not None}

    def __str__(self) -> str:
        lines = self._entity_lines(self.entities) if self.entities else []
        if self.accuracy is not None:
            lines.append(f"accuracy {self.accuracy:.4f}")
        if self.disambiguation_accuracy is not None:
            lines.append(
                f"disambiguation accuracy {self.disambiguation_accuracy:.4f} "
                f"({self.tag_accuracy:.4f} whatever the root)"
            )
        return "\n".join(lines)

    def _entity_lines(self, overall: EntityScores) -> list[str]:
        if overall.f1 is None:
            nothing = "No score: there are no gold entities to find, and none was predicted."
            return [nothing, *self.notes]
        rows = [*self.per_label.items(), ("shared types" if self.shared else "all", overall)]
        rows += [("all the corpus's types", self.all_types)] if self.all_types else []
        if self.partial and self.per_word:
            rows += [("partial match", self.partial), ("per word", self.per_word)]
        width = max(len(name) for name, _ in rows)
        lines = [f"{'':{width}}  precision  recall      F1     gold"] + [
            f"{name:{width}}  {s.precision:9.4f}  {s.recall:6.4f}  {s.f1:6.4f}{s.gold_entities:9,}"
            for name, s in rows
        ]
        if self.partial:
            lines.insert(-2, "")
        lines += self.notes
        if self.suggested and self.suggested.entities:
            merges = self.suggested_types.items()
            flag = shlex.quote(",".join(map("=".join, merges)))
            lines += [f"The model calls most {old} entities {new}." for old, new in merges]
            lines.append(
                f"To count those as right, add --types {flag}. F1 is then "
                f"{self.suggested.entities.f1:.4f}."
            )
        return lines


def score(
    sentences: Sequence[Sentence],
    taggings: Iterable[Tagging],
    labels: Sequence[str] = (),
    match: MatchOption = False,
) -> Evaluation:
    """Compares `taggings` with whatever gold annotation each sentence has.

    Args:
        sentences: Those that were tagged, after `model.prepare`, which may cut words.
        labels: The model's types. By default it is taken to have all the corpus's.
    """
    taggings = list(taggings)
    answers = [
        Answer(sentence, dict.fromkeys(tagging.entities, 1.0))
        for sentence, tagging in zip(sentences, taggings, strict=True)
    ]
    run = Run(answers, labels or sorted(gold_types(sentences)))
    evaluation = Evaluation.of(match_run(single_documents(sentences), run, match))
    pairs = [
        (word, truth, selected)
        for one, tagging in zip(sentences, taggings, strict=True)
        if one.gold_analyses and tagging.analyses
        for word, truth, selected in zip(
            one.words, one.gold_analyses, tagging.analyses, strict=True
        )
        if truth is not None
    ]
    if not pairs:
        return evaluation
    same_tags = [(word, a.root, b.root) for word, a, b in pairs if a.tags == b.tags]
    right = sum(plain_root(a, word, None) == plain_root(b, word, None) for word, a, b in same_tags)
    accuracy, tag_accuracy = right / len(pairs), len(same_tags) / len(pairs)
    return replace(evaluation, disambiguation_accuracy=accuracy, tag_accuracy=tag_accuracy)


def _partial_scores(matching: Matching) -> EntityScores:
    right, gold, predicted = matching.counts().sum(axis=0).tolist()
    for _, kind, truth, guess, _ in matching.errors:
        if truth and guess and matching.is_judged(truth.label) and matching.is_judged(guess.label):
            right += 1 if kind == TYPE else 0.5
    return EntityScores.from_counts(right, gold, predicted)


def _word_scores(matching: Matching) -> EntityScores:
    def words(rows: Iterable[Iterable[Region]]) -> set[tuple[int, int, str | None]]:
        return {(n, at, r.label) for n, row in enumerate(rows) for r in row for at in r.positions}

    gold, found = words(matching.judged_gold), words(matching.judged_predictions)
    return EntityScores.from_counts(len(gold & found), len(gold), len(found))


def _likely_merges(matching: Matching) -> dict[str, str]:
    """A corpus may split what is one type for the model, as OntoNotes splits GPE from LOC."""
    totals = Counter(one.label for gold in matching.gold for one in gold or ())
    confusions = Counter(
        (str(truth.label), str(guess.label))
        for gold, found in zip(matching.gold, matching.predictions, strict=True)
        for truth in gold or ()
        for guess in (() if matching.is_judged(truth.label) else found)
        if truth.positions == guess.positions and matching.is_judged(guess.label)
    )
    return {
        theirs: ours
        for (theirs, ours), count in sorted(confusions.items())
        if 2 * count > totals[theirs] and not are_known_to_differ(theirs, ours)
    }


def _merged(matching: Matching, merges: dict[str, str]) -> Matching:
    rest = tuple(name for name in matching.types.corpus_only if name not in merges)
    types = replace(matching.types, corpus_only=rest)
    return replace(matching, sentences=map_types(matching.sentences, merges), types=types)
