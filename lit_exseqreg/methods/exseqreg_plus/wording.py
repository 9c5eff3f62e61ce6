"""The findings as sentences. Each names an edit, and quotes what the model answered to it."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.features.casing import Casing
from lit_exseqreg.methods.base import Target
from lit_exseqreg.methods.exseqreg_plus.findings import TOGETHER, Entity, Interaction
from lit_exseqreg.scoring.model import TAGS, WORDS

_NO_ENTITY = "“no entity with these boundaries”"


class Wording:
    """Puts one target's findings into words.

    Args:
        labels: The names of the region's labels.
        is_in_input: Whether the region lies in the text that the model reads.
    """

    def __init__(self, target: Target, labels: Sequence[str], is_in_input: bool) -> None:
        self._target, question = target, target.question
        subject = question.wording if question.contrast else labels[question.label]
        self._subject = _spelled_out(subject)
        kinds = {feature.kind for feature in target.features}
        self._noun = kinds.pop()[:-1] if kinds in ({WORDS}, {TAGS}) else "feature"
        # With `context`, or in a long text, the other words may be what keeps the label.
        words = sum(feature.kind == WORDS for feature in target.features)
        self._leaves_words = is_in_input and 0 < words < len(target.sentence.words)

    def sufficient(self, kept: Collection[int], probability: float) -> str:
        others = len(self._target.features) - len(kept)
        noun = f"tested {self._noun}" if self._leaves_words else self._noun
        counted = f"{others} {noun}s" if others > 1 else noun
        if kept:
            change = f"With {self.features(kept)} kept and the other {counted} removed"
        else:
            change = f"With {'all' if others > 2 else 'the'} {counted} removed"
        if self._leaves_words:
            change += ", but the rest of the text left in place"
        return f"{change}, it is still {self._subject} ({_number(probability)})."

    def outcome(
        self, before: np.ndarray, after: np.ndarray, label: str, entities: Sequence[Entity] | None
    ) -> str:
        """How the question's probability moves between two rows, and what the model then says."""
        question = self._target.question
        old, new = question.probability(np.array([before, after]))
        verb = "falls" if new < old else "rises"
        moved = f"{self._subject} {verb} to {_number(new)} and " * question.is_defined(after)
        if entities is None:
            return f"{moved}the model says {_spelled_out(label)}"
        found = _listed(f"“{one.text}” as {one.label}" for one in entities) or "no entity there"
        return f"{moved}the model finds {found}"

    def interaction(self, pair: Interaction) -> str:
        relation = "act together" if pair.kind == TOGETHER else "stand in for each other"
        _, first, second, both = map(_number, pair.probabilities)
        names = self.features([pair.first, pair.second])
        return (
            f"{names[0].upper()}{names[1:]} {relation}: {self._subject} is {first} without the "
            f"first, {second} without the second and {both} without both."
        )

    def features(self, indices: Iterable[int]) -> str:
        return _listed(map(self._name, sorted(indices)))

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


def _spelled_out(labels: str) -> str:
    """`O` also stands for an entity that starts or ends elsewhere."""
    return " ".join(_NO_ENTITY if word == OUTSIDE else word for word in labels.split(" "))


def _listed(items: Iterable[str]) -> str:
    *others, last = [*items] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def _number(probability: float) -> str:
    return f"{probability:.2f}"
