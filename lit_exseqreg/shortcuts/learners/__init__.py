"""The kinds of model that the benchmark can train, and the base for users' own."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.scoring.model import Model


class Learner(ABC):
    """Trains a model twice: on data with the shortcut, and without.

    Attributes:
        texts: About how many ordinary texts `train` wants. The corpus is repeated to give that
            many, with the shortcut planted afresh in each copy. 0 takes it once.
        name: Names the model and all its settings. Saved models are reused under it, so it must
            change when the training does.
    """

    texts = 0
    name = ""

    @abstractmethod
    def train(self, sentences: Sequence[Sentence], seed: int) -> Model:
        """The labels are in `Sentence.entities`. A text to classify has one, which spans it."""

    def save(self, model: Model, folder: Path) -> None:  # noqa: B027
        """Optional, with `load`. A learner that writes nothing is trained anew in every run."""

    def load(self, folder: Path) -> Model:
        raise NotImplementedError
