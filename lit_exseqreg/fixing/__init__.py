"""Acting on a diagnosis: training data aimed at a model's faults, and a check of the new model."""

from lit_exseqreg.fixing.augmentation import Augmentation, augment
from lit_exseqreg.fixing.model_diff import Diff, diff

__all__ = ["Augmentation", "Diff", "augment", "diff"]
