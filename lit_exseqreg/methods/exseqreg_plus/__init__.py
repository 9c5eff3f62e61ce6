"""EXSEQREG+: weights in log-odds, the smallest sets that matter, and statements that were tested.

Each search is a generator that yields what it wants to ask the model and is sent the answer, so
that `method.py` can put the questions of many regions into one model call.
"""

from lit_exseqreg.methods.exseqreg_plus.findings import (
    Counterfactual,
    Entity,
    Findings,
    Interaction,
)
from lit_exseqreg.methods.exseqreg_plus.method import ExseqregPlus

__all__ = ["Counterfactual", "Entity", "ExseqregPlus", "Findings", "Interaction"]
