"""What a training run can be told. Light enough for the command line's help to import."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from lit_exseqreg.core.errors import InputError


def _setting(default: Any, help_text: str, least: float = 0, below: float = float("inf")) -> Any:
    return field(default=default, metadata={"help": help_text, "range": (least, below)})


@dataclass(frozen=True)
class Settings:
    epochs: int = _setting(30, "The most passes over the training data.", least=1)
    patience: int = _setting(5, "Stop after this many epochs without a better dev score.", least=1)
    seed: int = _setting(0, "Fixes the first weights, the order of batches and dropout.", below=2e6)
    holdout: float = _setting(
        0.1,
        "Without dev data, the share at the end of the first entity corpus that serves as such. "
        "0 trains on everything, for all the epochs.",
        below=1,
    )
    size: int = _setting(100, "The width of every embedding and LSTM direction.", least=1)
    batch_size: int = _setting(32, "Sentences per update.", least=1)
    learning_rate: float = _setting(0.003, "Adam's step size at the start.")
    dropout: float = _setting(0.5, "Dropout on the word vectors.", below=1)
    memory: int = _setting(
        0,
        "Starts the context layers' gates so that they remember up to this many words, which "
        "speeds the learning of distant cues. 0 is the usual start.",
    )
    stems: tuple[int, ...] = _setting(
        (),
        "Lengths, such as 4,6, of leading letters whose embeddings are added to a word's own, so "
        "that its inflected forms share what they learn.",
        least=1,
    )
    swap_names: float = _setting(
        0.0, "How often a training entity is replaced by another of its type.", below=1
    )

    def __post_init__(self) -> None:
        for name, setting in self.__dataclass_fields__.items():
            least, below = setting.metadata["range"]
            value = getattr(self, name)
            numbers = value if isinstance(value, Sequence) else [value]
            if not all(least <= number < below for number in numbers):
                bound = "" if below == float("inf") else f" and below {below:.0f}"
                raise InputError(f"{name} must be at least {least}{bound}")
