"""Corrections to a tagger's answers: the kinds of rule, their file, and a model that uses them."""

from lit_exseqreg.rules.file import Gain, Rules
from lit_exseqreg.rules.model import CorrectedModel
from lit_exseqreg.rules.rule import Rule

__all__ = ["CorrectedModel", "Gain", "Rule", "Rules"]
