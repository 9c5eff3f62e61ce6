"""The explanation methods, each a class whose fields are its options."""

from lit_exseqreg.methods.base import Attribution, Method, Target
from lit_exseqreg.methods.exseqreg import Exseqreg, Occlusion
from lit_exseqreg.methods.exseqreg_plus import ExseqregPlus
from lit_exseqreg.methods.gradients import (
    GradientL1,
    GradientL2,
    GradientMean,
    GradientTimesInput,
    IntegratedGradients,
)
from lit_exseqreg.methods.kernel_shap import KernelShap
from lit_exseqreg.methods.lime import Lime

METHODS: dict[str, type[Method]] = {
    method.name: method
    for method in (
        Exseqreg,
        ExseqregPlus,
        Occlusion,
        Lime,
        KernelShap,
        GradientL2,
        GradientL1,
        GradientMean,
        GradientTimesInput,
        IntegratedGradients,
    )
}

__all__ = ["METHODS", "Attribution", "Method", "Target"]
