"""What a training run can be told. Light enough for the command line's help to import."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from lit_exseqreg.core.errors import InputError


@dataclass(frozen=True)
class Preset:
    """How training departs from the paper's recipe. The defaults are the paper's: it does not."""

    # A word seen n times is read as unknown with probability word_dropout / (word_dropout + n).
    word_dropout: float = 0.0
    character_dropout: float = 0.0
    state_dropout: float = 0.0
    analysis_dropout: float = 0.0
    # The share of sentences with one word blanked, as explanations will blank them.
    masked_sentences: float = 0.0
    # The weight of the loss that has each word prefer its own analyses to other words'.
    contrastive_weight: float = 0.0
    weight_decay: float = 0.0
    # The decay, per step, of the running mean of the weights that becomes the tagger.
    average_decay: float = 0.0
    # The learning rate falls linearly to this share of its first value.
    final_rate: float = 1.0
    adam_beta2: float = 0.999
    # Whether a corpus with candidates is learned a second time, with the analyzer's.
    reanalyse: bool = False


PRESETS = {
    # The corpora are small, and without this noise the network learns their names by heart.
    "default": Preset(
        word_dropout=3.0,
        character_dropout=0.04,
        state_dropout=0.25,
        analysis_dropout=0.2,
        masked_sentences=0.15,
        contrastive_weight=0.3,
        weight_decay=3e-4,
        average_decay=0.998,
        final_rate=0.2,
        adam_beta2=0.99,
        reanalyse=True,
    ),
    "paper": Preset(),
}


def _setting(default: Any, help_text: str, least: float = 0, below: float = float("inf")) -> Any:
    return field(default=default, metadata={"help": help_text, "range": (least, below)})


@dataclass(frozen=True)
class Settings:
    preset: str = _setting(
        "default",
        "`paper` trains with the original loss and dropout only, without our added loss term, "
        "noise, weight decay and averaging.",
    )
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
        if self.preset not in PRESETS:
            raise InputError(f"preset must be one of {', '.join(PRESETS)}, not {self.preset!r}")
        for name in ("memory", "stems", "swap_names"):
            if getattr(self, name):
                self.refuse_in_paper_preset(name)
        for name, setting in self.__dataclass_fields__.items():
            if isinstance(setting.default, str):
                continue
            least, below = setting.metadata["range"]
            value = getattr(self, name)
            numbers = value if isinstance(value, Sequence) else [value]
            if not all(least <= number < below for number in numbers):
                bound = "" if below == float("inf") else f" and below {below:.0f}"
                raise InputError(f"{name} must be at least {least}{bound}")

    def refuse_in_paper_preset(self, addition: str) -> None:
        if self.preset == "paper":
            raise InputError(f"{addition} is not part of the paper's recipe: drop it or the preset")
