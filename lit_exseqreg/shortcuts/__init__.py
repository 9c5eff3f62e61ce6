"""The shortcut benchmark of Bastings et al. (2022), for taggers and for classifiers."""

from lit_exseqreg.shortcuts.benchmark import run_shortcuts
from lit_exseqreg.shortcuts.injection import Planted, Shortcut
from lit_exseqreg.shortcuts.learners import Learner
from lit_exseqreg.shortcuts.results import MethodScores, Results
from lit_exseqreg.shortcuts.store import Run, open_run

__all__ = [
    "Learner",
    "MethodScores",
    "Planted",
    "Results",
    "Run",
    "Shortcut",
    "open_run",
    "run_shortcuts",
]
