"""The kinds of feature that a region can be explained by."""

from lit_exseqreg.features.built_in import Casing, Swap, Tags, Words
from lit_exseqreg.features.kind import STAND_INS, FeatureKind, feature_kinds

__all__ = ["STAND_INS", "Casing", "FeatureKind", "Swap", "Tags", "Words", "feature_kinds"]
