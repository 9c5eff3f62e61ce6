"""Every method, under the name that the command line and Python use."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np

from lit_exseqreg.explain.plus import exseqreg_plus
from lit_exseqreg.explain.target import Subject, Target, Weighed, measure
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.methods import exseqreg, gradients, kernel_shap, lime
from lit_exseqreg.scoring.model import Model

Weigh = Callable[[Model, Sequence[Target], Request], list[np.ndarray]]
"""Returns one array [labels, features] per target; every target has features."""


class Method(NamedTuple):
    """A method weighs measured targets, or else `search`es, and measures for itself."""

    title: str
    summary: str
    weigh: Weigh | None = None
    search: Callable[[Model, Sequence[Subject], Request], list[Weighed]] | None = None
    options: tuple[str, ...] = ()
    needs_gradients: bool = False
    signed: bool = True
    uses_effects: bool = False
    in_panel: bool = True

    def run(self, model: Model, subjects: Sequence[Subject], request: Request) -> list[Weighed]:
        if self.search:
            return self.search(model, subjects, request)
        return self.weigh_measured(model, measure(model, subjects), request)

    def weigh_measured(
        self, model: Model, targets: Sequence[Target], request: Request
    ) -> list[Weighed]:
        with_features = [target for target in targets if target.features]
        weights = iter(cast(Weigh, self.weigh)(model, with_features, request))
        return [Weighed(t, next(weights) if t.features else t.effects) for t in targets]


METHODS = {
    "exseqreg": Method(
        "EXSEQREG",
        "Removes each feature and fits a ridge model, as published. The fit shifts all weights "
        "by a constant: read their order here, and their signs in Occlusion.",
        exseqreg.exseqreg,
        uses_effects=True,
    ),
    "exseqreg-plus": Method(
        "EXSEQREG+",
        "Removes sets of words and tags adaptively, and weighs them in log-odds. Finds features "
        "that act together or stand in for each other, and a removal that changes the label.",
        search=exseqreg_plus,
        options=("seed",),
    ),
    "occlusion": Method(
        "Occlusion",
        "How much probability the label loses when the feature alone is removed.",
        exseqreg.occlusion,
        uses_effects=True,
    ),
    "lime": Method(
        "LIME",
        "Removes random sets of features and fits a weighted linear model.",
        lime.lime,
        options=("samples", "seed"),
    ),
    "kernel-shap": Method(
        "KernelSHAP",
        "Estimates Shapley values from as many removals as EXSEQREG+ makes.",
        kernel_shap.kernel_shap,
        in_panel=False,
    ),
    "grad-l2": Method(
        "Grad L2 Norm",
        "The length of the probability's gradient at the feature's vectors. It has no sign.",
        gradients.grad_l2,
        needs_gradients=True,
        signed=False,
    ),
    "grad-l1": Method(
        "Grad L1 Norm",
        "The sum of the gradient's absolute values. It has no sign.",
        gradients.grad_l1,
        needs_gradients=True,
        signed=False,
        in_panel=False,
    ),
    "grad-mean": Method(
        "Grad Mean",
        "The mean of the gradient's values.",
        gradients.grad_mean,
        needs_gradients=True,
        in_panel=False,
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
