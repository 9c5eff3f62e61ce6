"""The shortcut benchmark of Bastings et al. (2022), for taggers and for classifiers."""

from lit_exseqreg.shortcuts.benchmark import run_shortcuts
from lit_exseqreg.shortcuts.injection import Planted, Shortcut
from lit_exseqreg.shortcuts.learners import Learner
from lit_exseqreg.shortcuts.load_run import Run, open_run
from lit_exseqreg.shortcuts.results import MethodScores, Results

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
