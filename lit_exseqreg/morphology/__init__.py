"""Morphological analyzers: from a word to the analyses that it might have."""

from lit_exseqreg.morphology.analyzer import Analyzer, analyse
from lit_exseqreg.morphology.conventions import harmonise
from lit_exseqreg.morphology.lexicon import LexiconAnalyzer, analyse_held_out
from lit_exseqreg.morphology.loading import EXTRAS, load_analyzer

__all__ = [
    "EXTRAS",
    "Analyzer",
    "LexiconAnalyzer",
    "analyse",
    "analyse_held_out",
    "harmonise",
    "load_analyzer",
]
