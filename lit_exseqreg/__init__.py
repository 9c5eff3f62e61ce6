"""Explains why a tagger gave a span its label.

Start with `explain`, `evaluate` and `load_model`. Importing this loads no TensorFlow or torch.
"""

from lit_exseqreg.adapters.functions import FunctionClassifier, FunctionTagger
from lit_exseqreg.adapters.span_function import SpanFunction
from lit_exseqreg.api import evaluate, explain, iter_explanations, train
from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.corpora import iter_corpus, load_corpus, load_labelled, map_types
from lit_exseqreg.explaining.explanation import Explanation, Explanations
from lit_exseqreg.explaining.files import save
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.faithfulness import compare
from lit_exseqreg.features import FeatureKind
from lit_exseqreg.model_loading import load_model
from lit_exseqreg.rules import Rules
from lit_exseqreg.scoring.model import Feature, Model, Query
from lit_exseqreg.text.edits import MaskWord, ReplaceTag, ReplaceWords

__all__ = [
    "Analysis",
    "Document",
    "Explanation",
    "Explanations",
    "Feature",
    "FeatureKind",
    "FunctionClassifier",
    "FunctionTagger",
    "InputError",
    "MaskWord",
    "Model",
    "Query",
    "Region",
    "ReplaceTag",
    "ReplaceWords",
    "Request",
    "Rules",
    "Sentence",
    "SpanFunction",
    "compare",
    "evaluate",
    "explain",
    "iter_corpus",
    "iter_explanations",
    "load_corpus",
    "load_labelled",
    "load_model",
    "map_types",
    "save",
    "train",
]
