"""The kinds of feature that a region can be explained by, one in each module."""

from lit_exseqreg.features.casing import Casing
from lit_exseqreg.features.kind import STAND_INS, FeatureKind, feature_kinds
from lit_exseqreg.features.swap import Swap
from lit_exseqreg.features.tags import Tags
from lit_exseqreg.features.words import Words

__all__ = ["STAND_INS", "Casing", "FeatureKind", "Swap", "Tags", "Words", "feature_kinds"]
