"""The kinds of model that the benchmark can train, and the base for users' own."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.plugins import import_callable
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.model_loading import HUGGING_FACE
from lit_exseqreg.morphology import LexiconAnalyzer
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.shortcuts.injection import CLASSIFICATION, TAGGING
from lit_exseqreg.tagger import import_tensorflow

TAGGER, BILSTM = "tagger", "bilstm"
DEFAULTS = {TAGGING: TAGGER, CLASSIFICATION: BILSTM}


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


def is_built_in(name: str) -> bool:
    return name in DEFAULTS.values() or name.startswith(HUGGING_FACE)


def choose_learner(
    name: Learner | str, task: str, *, quick: bool = False, lexicon: LexiconAnalyzer | None = None
) -> Learner:
    """Returns the learner of this name. Its framework is imported only now."""
    if isinstance(name, Learner):
        return name
    if name.startswith(HUGGING_FACE):
        from lit_exseqreg.shortcuts.learners.transformer import TransformerLearner

        return TransformerLearner(name.removeprefix(HUGGING_FACE), task, quick)
    if ":" in name:
        if not isinstance(learner := import_callable(name, "learner")(), Learner):
            raise InputError(f"{name} must be a subclass of lit_exseqreg.shortcuts.Learner")
        return learner
    if name != DEFAULTS[task]:
        choices = f"{DEFAULTS[task]}, {HUGGING_FACE}NAME or module:Class"
        raise InputError(f"there is no learner {name!r} for {task}: give {choices}")
    import_tensorflow()
    from lit_exseqreg.shortcuts.learners.bilstm import BiLstmLearner
    from lit_exseqreg.shortcuts.learners.tagger import TaggerLearner

    return TaggerLearner(quick, lexicon) if name == TAGGER else BiLstmLearner()
