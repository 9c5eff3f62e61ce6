"""Entity precision, recall and F1 over exact spans, and disambiguation accuracy."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, zip_longest
from typing import Any

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.combining import join_alike
from lit_exseqreg.morphology.entries import plain_root
from lit_exseqreg.scoring.model import Model, Tagging, tag
from lit_exseqreg.scoring.type_matching import (
    TypeMatch,
    are_known_to_differ,
    gold_types,
    match_types,
    types_flag,
)


@dataclass(frozen=True)
class EntityScores:
    """With no gold and no predicted entities there is nothing to score, and the three are None."""

    precision: float | None
    recall: float | None
    f1: float | None
    gold_entities: int
    predicted_entities: int

    @classmethod
    def from_counts(cls, right: int, gold: int, predicted: int) -> "EntityScores":
        if not gold and not predicted:
            return cls(None, None, None, 0, 0)
        f1 = 2 * right / (gold + predicted)
        return cls(right / max(predicted, 1), right / max(gold, 1), f1, gold, predicted)


@dataclass(frozen=True)
class Evaluation:
    """Scores from 0 to 1. Each is `None` when the data has no annotation for it.

    Printing it gives the table of the `evaluate` command.

    Attributes:
        entities: Over every type.
        per_label: For each type that is in the gold or the predictions, by the model's name for it.
        disambiguation_accuracy: The share of words whose selected root and tags are the gold ones.
        tag_accuracy: The same, whatever the root.
        shared: Over the types that both the model and the corpus have, if either has others too.
        types: How the corpus's types were matched with the model's.
        accuracy: For a classifier, the share of texts that get their gold label.
        suggested_types: For a corpus type such as GPE, the other name that the model gives most
            of its entities. One of the two names is a type that only one side has.
        suggested: The scores with those types renamed.
    """

    entities: EntityScores | None
    per_label: dict[str, EntityScores]
    disambiguation_accuracy: float | None
    tag_accuracy: float | None
    shared: EntityScores | None = None
    types: TypeMatch | None = None
    accuracy: float | None = None
    suggested_types: dict[str, str] = field(default_factory=dict)
    suggested: "Evaluation | None" = None

    def to_dict(self) -> dict[str, Any]:
        """Returns the scores that exist, as `evaluate --json` prints them."""
        fields = asdict(self)
        types = fields.pop("types")
        fields["suggested_types"] = self.suggested_types or None
        fields["suggested"] = self.suggested and self.suggested.to_dict()
        flat = {**(fields.pop("entities") or {}), **fields}
        if self.types and self.types.notes():
            flat["types"] = {k: one if k == "renamed" else list(one) for k, one in types.items()}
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
            return ["No score: there are no gold entities, and none was predicted."]
        lines = [*self._table(overall), *self._type_notes(overall)]
        if self.suggested and self.suggested.entities:
            lines += [
                "",
                *(
                    f"The model calls most of the corpus's {theirs} entities {ours}."
                    for theirs, ours in self.suggested_types.items()
                ),
                "The table above counts those as errors. If they are right, rename them.",
                f"With {types_flag(self.suggested_types)} the scores are:",
                *self.suggested._table(self.suggested.entities),
            ]
        return lines

    def _table(self, overall: EntityScores) -> list[str]:
        shared = self.types.shared if self.types and self.shared else self.per_label
        rows = [row for row in self.per_label.items() if row[0] in shared]
        if self.shared:
            rows.append(("shared types", self.shared))
        rows.append(("all", overall))
        width = max(len(name) for name, _ in rows)
        return [f"{'':{width}}  precision  recall      F1     gold"] + [
            f"{name:{width}}  {s.precision:9.4f}  {s.recall:6.4f}  {s.f1:6.4f}{s.gold_entities:9,}"
            for name, s in rows
        ]

    def _type_notes(self, overall: EntityScores) -> list[str]:
        if self.types is None:
            return []
        counts = {
            name: f"{name} ({scores.gold_entities or scores.predicted_entities:,})"
            for name, scores in self.per_label.items()
        }
        notes = replace(
            self.types,
            corpus_only=tuple(counts[name] for name in self.types.corpus_only if name in counts),
            model_only=tuple(counts.get(name, f"{name} (0)") for name in self.types.model_only),
        ).notes()
        if self.shared and self.shared != overall:
            notes.append('Those count as errors in "all", and are left out of "shared types".')
        return notes


def score_model(model: Model, sentences: Sequence[Sentence]) -> Evaluation:
    """Tags sentences that `model.prepare` returned, and scores them with matched types.

    Raises:
        InputError: If the model and the corpus have no type in common.
    """
    # The labels of a model that lists none depend on what it was asked before.
    labels = model.labels if model.lists_all_labels else ()
    evaluation = _score_matched(sentences, tag(model, sentences), labels)
    if model.is_classifier and evaluation.entities:
        return replace(evaluation, accuracy=evaluation.entities.recall)
    return evaluation


def score_predictions(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Evaluation:
    """Scores another system's entities for the same sentences.

    Raises:
        InputError: If the two differ in any word, or have no type in common.
    """
    gold, predicted = join_alike(gold, predicted)
    if len(gold) != len(predicted):
        raise InputError(f"the data has {len(gold)} sentences and the predictions {len(predicted)}")
    truths, taggings = [], []
    for number, (truth, guess) in enumerate(zip(gold, predicted, strict=True), 1):
        if truth.entities is None or guess.entities is None:
            raise InputError(f"sentence {number} has no entity tags in one of the two files")
        if truth.words != guess.words and truth.written and truth.written == guess.written:
            # Spans given as offsets may have cut the same text's words in different places.
            cuts = list(chain(*truth.offsets, *guess.offsets))
            truth, guess = truth.split_at(cuts), guess.split_at(cuts)
        for word, other in zip_longest(truth.words, guess.words, fillvalue=""):
            if word != other:
                raise InputError(
                    f"sentence {number} has other words in the predictions: "
                    f"{other!r} where the data has {word!r}"
                )
        truths.append(truth)
        taggings.append(Tagging(guess.entities or (), None))
    return _score_matched(truths, taggings, ())


def score(
    sentences: Sequence[Sentence], taggings: Iterable[Tagging], types: TypeMatch | None = None
) -> Evaluation:
    """Compares `taggings` with whatever gold annotation each sentence has.

    Args:
        sentences: Those that were tagged, after `model.prepare`, which may cut words.
        taggings: One for each sentence.
        types: From `match_types`, for the whole corpus. Without it, types must be spelled alike.
    """
    right: Counter[str] = Counter()
    gold: Counter[str] = Counter()
    predicted: Counter[str] = Counter()
    words = right_tags = right_analyses = 0
    sentences = types.rename(sentences) if types else sentences
    for sentence, tagging in zip(sentences, taggings, strict=True):
        if sentence.entities is not None:
            gold.update(str(entity.label) for entity in sentence.entities)
            predicted.update(str(entity.label) for entity in tagging.entities)
            right.update(str(entity.label) for entity in {*tagging.entities} & {*sentence.entities})
        if sentence.gold_analyses and tagging.analyses:
            for word, truth, selected in zip(
                sentence.words, sentence.gold_analyses, tagging.analyses, strict=True
            ):
                words += truth is not None
                if truth is not None and truth.tags == selected.tags:
                    right_tags += 1
                    roots = {plain_root(one.root, word, None) for one in (truth, selected)}
                    right_analyses += len(roots) == 1

    def over(labels: Sequence[str]) -> EntityScores:
        return EntityScores.from_counts(
            right=sum(right[label] for label in labels),
            gold=sum(gold[label] for label in labels),
            predicted=sum(predicted[label] for label in labels),
        )

    labels = sorted(gold | predicted)
    is_labelled = any(sentence.entities is not None for sentence in sentences)
    has_others = types and types.shared and (types.corpus_only or types.model_only)
    return Evaluation(
        entities=over(labels) if is_labelled else None,
        per_label={label: over([label]) for label in labels},
        disambiguation_accuracy=right_analyses / words if words else None,
        tag_accuracy=right_tags / words if words else None,
        shared=over(types.shared) if types and has_others else None,
        types=types,
    )


def _score_matched(
    sentences: Sequence[Sentence], taggings: Sequence[Tagging], model_types: Sequence[str]
) -> Evaluation:
    """Scores with the obvious types matched, and again with those that the predictions suggest.

    Args:
        model_types: Any that the model has beyond those in `taggings`.
    """
    found = sorted({str(entity.label) for tagging in taggings for entity in tagging.entities})
    model_types, corpus_types = [*model_types, *found], gold_types(sentences)
    types = match_types(model_types, corpus_types)
    sentences = types.rename(sentences)
    # For gold entities that were found under another type, if one of the two types is unmatched.
    confusions = Counter(
        (str(truth.label), str(guess.label))
        for sentence, tagging in zip(sentences, taggings, strict=True)
        for truth in sentence.entities or ()
        for guess in tagging.entities
        if truth.positions == guess.positions
        and (truth.label in types.corpus_only or guess.label in types.model_only)
    )
    types.check(dict(pair for pair, _ in reversed(confusions.most_common())))
    evaluation = score(sentences, taggings, types if types.shared else None)
    renaming = {
        theirs: ours
        for (theirs, ours), count in sorted(confusions.items())
        if 2 * count > evaluation.per_label[theirs].gold_entities
        and not are_known_to_differ(theirs, ours)
    }
    if not renaming:
        return evaluation
    renamed = replace(types, renamed=renaming).rename(sentences)
    in_corpus = {name: types.renamed.get(name, name) for name in sorted(corpus_types)}
    return replace(
        evaluation,
        suggested_types={name: renaming[one] for name, one in in_corpus.items() if one in renaming},
        suggested=score(renamed, taggings, match_types(model_types, gold_types(renamed))),
    )
