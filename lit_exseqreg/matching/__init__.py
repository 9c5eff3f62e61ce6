"""The one comparison of a model's answers with gold labels, which every command and page reads."""

from lit_exseqreg.matching.answers import EntityScores, Matching, f1_of
from lit_exseqreg.matching.errors import Error
from lit_exseqreg.matching.types import MatchOption, TypeMatch, gold_types, match_types, same_type

__all__ = [
    "EntityScores",
    "Error",
    "MatchOption",
    "Matching",
    "TypeMatch",
    "f1_of",
    "gold_types",
    "match_types",
    "same_type",
]
