"""EXSEQREG+: weights in log-odds, the smallest sets that matter, and statements that were tested.

Each search is a generator: it yields a query for the model, and is sent the answer. That lets
`method.py` put the queries of many regions into one model call.
"""

from lit_exseqreg.methods.exseqreg_plus.findings import (
    Counterfactual,
    Entity,
    Findings,
    Interaction,
)
from lit_exseqreg.methods.exseqreg_plus.method import ExseqregPlus

__all__ = ["Counterfactual", "Entity", "ExseqregPlus", "Findings", "Interaction"]
