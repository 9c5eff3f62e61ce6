"""Learners by name. Each imports its framework only when it is chosen."""

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.plugins import import_callable
from lit_exseqreg.model_loading import HUGGING_FACE
from lit_exseqreg.morphology import LexiconAnalyzer
from lit_exseqreg.shortcuts.injection import CLASSIFICATION, TAGGING
from lit_exseqreg.shortcuts.learners import Learner
from lit_exseqreg.tagger import import_tensorflow

TAGGER, BILSTM = "tagger", "bilstm"
DEFAULTS = {TAGGING: TAGGER, CLASSIFICATION: BILSTM}


def is_built_in(name: str) -> bool:
    return name in DEFAULTS.values() or name.startswith(HUGGING_FACE)


def choose_learner(
    name: str, task: str, *, quick: bool = False, lexicon: LexiconAnalyzer | None = None
) -> Learner:
    if not is_built_in(name):
        return _own_learner(name)
    if name.startswith(HUGGING_FACE):
        from lit_exseqreg.shortcuts.learners.transformer import TransformerLearner

        return TransformerLearner(name.removeprefix(HUGGING_FACE), task, quick)
    if name != DEFAULTS[task]:
        raise InputError(f"the learner {name!r} does not do {task}")
    import_tensorflow()
    from lit_exseqreg.shortcuts.learners.bilstm import BiLstmLearner
    from lit_exseqreg.shortcuts.learners.tagger import TaggerLearner

    return TaggerLearner(quick, lexicon) if name == TAGGER else BiLstmLearner()


def _own_learner(name: str) -> Learner:
    if ":" not in name:
        raise InputError(
            f"there is no learner {name!r}: give {TAGGER}, {BILSTM}, {HUGGING_FACE}NAME or "
            "module:Class"
        )
    learner = import_callable(name, "learner")()
    if not isinstance(learner, Learner):
        raise InputError(f"{name} must be a subclass of lit_exseqreg.shortcuts.Learner")
    return learner
