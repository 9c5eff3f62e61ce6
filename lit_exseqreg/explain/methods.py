"""Every method, under the name that the command line and Python use."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.model import Model
from lit_exseqreg.explain import exseqreg, gradients, lime
from lit_exseqreg.explain.request import Request
from lit_exseqreg.explain.target import Target


class Method(NamedTuple):
    """`weigh` returns one array [labels, features] per target; every target has features."""

    title: str
    summary: str
    weigh: Callable[[Model, Sequence[Target], Request], list[np.ndarray]]
    options: tuple[str, ...] = ()
    needs_gradients: bool = False
    signed: bool = True


METHODS = {
    "exseqreg": Method(
        "EXSEQREG",
        "Removes each feature and fits a ridge model, as published. The fit shifts all weights "
        "by a constant: read their order here, and their signs in Occlusion.",
        exseqreg.exseqreg,
    ),
    "occlusion": Method(
        "Occlusion",
        "How much probability the label loses when the feature alone is removed.",
        exseqreg.occlusion,
    ),
    "lime": Method(
        "LIME",
        "Removes random sets of features and fits a weighted linear model.",
        lime.lime,
        options=("samples", "seed"),
    ),
    "grad-l2": Method(
        "Grad L2 Norm",
        "The length of the probability's gradient at the feature's vectors. It has no sign.",
        gradients.grad_l2,
        needs_gradients=True,
        signed=False,
    ),
    "grad-x-input": Method(
        "Grad x Input",
        "The probability's gradient times the feature's vectors.",
        gradients.grad_x_input,
        needs_gradients=True,
    ),
    "integrated-gradients": Method(
        "Integrated Gradients",
        "Grad x Input, averaged along the line from all-zero vectors to the input.",
        gradients.integrated_gradients,
        options=("steps",),
        needs_gradients=True,
    ),
}
