"""Morphological analyzers: from a word to the analyses that it might have."""

from lit_exseqreg.morphology.analyzer import Analyzer, analyse
from lit_exseqreg.morphology.conventions import harmonise
from lit_exseqreg.morphology.held_out import analyse_held_out
from lit_exseqreg.morphology.lexicon import LexiconAnalyzer
from lit_exseqreg.morphology.loading import EXTRAS, load_analyzer
from lit_exseqreg.text.casing import fold_case, guess_language

__all__ = [
    "EXTRAS",
    "Analyzer",
    "LexiconAnalyzer",
    "analyse",
    "analyse_held_out",
    "fold_case",
    "guess_language",
    "harmonise",
    "load_analyzer",
]
