"""The findings as sentences. Each names an edit, and quotes what the model answered to it."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.features import Casing
from lit_exseqreg.methods.base import Target
from lit_exseqreg.methods.findings import TOGETHER, Entity, Interaction
from lit_exseqreg.scoring.model import TAGS, WORDS
from lit_exseqreg.scoring.question import TYPE


class Wording:
    """Puts one target's findings into words.

    Args:
        labels: The names of the region's labels.
        is_in_input: Whether the region lies in the text that the model reads.
    """

    def __init__(self, target: Target, labels: Sequence[str], is_in_input: bool) -> None:
        self._target, question = target, target.question
        self._label = "an entity" if len(question.favoured) > 1 else labels[question.label]
        self._is_outside = self._label == OUTSIDE
        # Interactions are stated in the question's own probability, which a contrast changes.
        rivals = [labels[at] for at in question.against]
        self._subject = f"the probability of {quoted_outside(self._label)}"
        if question.contrast in labels and len(labels) > 2:
            self._subject += f" against {quoted_outside(rivals[0])}"
        elif question.contrast == TYPE:
            self._subject += " among the entity types"
        kinds = {feature.kind for feature in target.features}
        self._noun = kinds.pop()[:-1] if kinds in ({WORDS}, {TAGS}) else "feature"
        # With `context`, or in a long text, the other words may be what keeps the label.
        words = sum(feature.kind == WORDS for feature in target.features)
        self._leaves_words = is_in_input and 0 < words < len(target.sentence.words)

    def sufficient(self, kept: Collection[int], probability: float) -> str | None:
        """Says that the kept features are enough. Nothing is said if the answer is "no entity"."""
        if self._is_outside:
            return None
        others = len(self._target.features) - len(kept)
        noun = f"tested {self._noun}" if self._leaves_words else self._noun
        counted = f"{others} {noun}s" if others > 1 else noun
        if kept:
            change = f"With {self.features(kept)} kept and the other {counted} removed"
        else:
            change = f"With {'all' if others > 2 else 'the'} {counted} removed"
        if self._leaves_words:
            change += ", but the rest of the text left in place"
        return f"{change}, it is still {self._label} ({probability:.2f})."

    def outcome(
        self,
        before: np.ndarray,
        after: np.ndarray,
        label: str,
        entities: Sequence[Entity] | None,
        *,
        is_gold: bool,
    ) -> str:
        """The model's answer after an edit. `before` and `after` are its label probabilities."""
        question = self._target.question
        answer = describe_answer(label, entities) + ", which is the gold answer" * is_gold
        if question.contrast or self._is_outside:
            return answer
        old, new = before[question.label], after[question.label]
        return f"{self._label} {'falls' if new < old else 'rises'} to {new:.2f} and {answer}"

    def interaction(self, pair: Interaction) -> str:
        relation = "act together" if pair.kind == TOGETHER else "stand in for each other"
        _, first, second, both = (f"{one:.2f}" for one in pair.probabilities)
        names = self.features([pair.first, pair.second])
        return (
            f"{names[0].upper()}{names[1:]} {relation}: {self._subject} is {first} without the "
            f"first, {second} without the second and {both} without both."
        )

    def features(self, indices: Iterable[int]) -> str:
        """Their names. Three or more words in a row are quoted as one phrase."""
        indices = sorted(indices)
        chosen = [self._target.features[index] for index in indices]
        at = [one.positions[0] for one in chosen if one.kind == WORDS]
        is_phrase = len(at) == len(chosen) > 2 and at == [*range(at[0], at[-1] + 1)]
        return self.words(at) if is_phrase else _listed(map(self._name, indices))

    def words(self, positions: Sequence[int]) -> str:
        """Some words in quotes, with their place if the sentence has them more than once."""
        sentence, first, count = self._target.sentence, positions[0], len(positions)
        own = sentence.words[first : first + count]
        copies = sum(sentence.words[at : at + count] == own for at in range(len(sentence.words)))
        place = f"word {first + 1}" if count == 1 else f"words {first + 1}–{positions[-1] + 1}"
        return f"“{sentence.text_at(positions)}”" + (f" ({place})" if copies > 1 else "")

    def _name(self, index: int) -> str:
        feature, region = self._target.features[index], self._target.region.positions
        first = feature.positions[0]
        if feature.kind == WORDS:
            return self.words(feature.positions)
        if feature.kind == Casing.name:
            return f"the letter case of {self.words(feature.positions)}"
        if feature.is_tag:
            side = "left" if first < region[0] else "right"
            return f"the tag {feature.name}" + ("" if first in region else f" to its {side}")
        is_repeated = sum(other.name == feature.name for other in self._target.features) > 1
        return f"“{feature.name}”" + (f" (word {first + 1})" if is_repeated else "")


def describe_answer(label: str, entities: Sequence[Entity] | None) -> str:
    """The entities that a tagger finds or, for `None`, the label that another model gives."""
    if entities is None:
        return f"the model says {quoted_outside(label)}"
    found = _listed(f"“{one.text}” as {one.label}" for one in entities)
    return f"the model finds {found or 'no entity there'}"


def quoted_outside(label: str) -> str:
    return "“not an entity”" if label == OUTSIDE else label


def _listed(items: Iterable[str]) -> str:
    *others, last = [*items] or [""]
    return f"{', '.join(others)} and {last}" if others else last
