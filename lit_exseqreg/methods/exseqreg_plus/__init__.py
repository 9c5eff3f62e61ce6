"""EXSEQREG+: weights in log-odds, the smallest sets that matter, and statements that were tested.

Start at `ExseqregPlus._explain` in `method.py`. A "removal" is a set of features that are removed
together, and its "loss" is how far the label's log-odds then fall. Removals are "measured" by
asking the model, and their answers are kept in a `QueryLog`.

Each search is a generator: it yields a query for the model, and is sent the answer. That lets
`method.py` put the queries of many regions into one model call.
"""

from lit_exseqreg.methods.exseqreg_plus.method import ExseqregPlus

__all__ = ["ExseqregPlus"]
