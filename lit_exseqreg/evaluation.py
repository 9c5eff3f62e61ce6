"""Entity precision, recall and F1 over exact spans, and disambiguation accuracy."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.morphology.entries import plain_root
from lit_exseqreg.scoring.model import Tagging


@dataclass(frozen=True)
class EntityScores:
    precision: float
    recall: float
    f1: float
    gold_entities: int
    predicted_entities: int

    @classmethod
    def from_counts(cls, right: int, gold: int, predicted: int) -> "EntityScores":
        f1 = 2 * right / max(gold + predicted, 1)
        return cls(right / max(predicted, 1), right / max(gold, 1), f1, gold, predicted)


@dataclass(frozen=True)
class Evaluation:
    """Scores from 0 to 1. Each is `None` when the data has no annotation for it.

    Attributes:
        disambiguation_accuracy: The share of words whose selected root and tags are the gold ones.
        tag_accuracy: The same, whatever the root.
    """

    entities: EntityScores | None
    per_label: dict[str, EntityScores]
    disambiguation_accuracy: float | None
    tag_accuracy: float | None

    def to_dict(self) -> dict[str, Any]:
        """The scores that exist, as `evaluate --json` prints them."""
        fields = asdict(self)
        flat = {**(fields.pop("entities") or {}), **fields}
        return {name: value for name, value in flat.items() if value is not None}


def score(sentences: Sequence[Sentence], taggings: Iterable[Tagging]) -> Evaluation:
    """Compares `taggings` with whatever gold annotation each sentence has."""
    right: Counter[str] = Counter()
    gold: Counter[str] = Counter()
    predicted: Counter[str] = Counter()
    words = right_tags = right_analyses = 0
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

    labelled = any(sentence.entities is not None for sentence in sentences)
    overall = EntityScores.from_counts(right.total(), gold.total(), predicted.total())
    return Evaluation(
        entities=overall if labelled else None,
        per_label={
            label: EntityScores.from_counts(right[label], gold[label], predicted[label])
            for label in sorted(gold | predicted)
        },
        disambiguation_accuracy=right_analyses / words if words else None,
        tag_accuracy=right_tags / words if words else None,
    )
