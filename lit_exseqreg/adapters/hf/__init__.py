"""Hugging Face models to explain, and encoders' embeddings for training. Needs the `hf` extra."""

import importlib.util

from lit_exseqreg.core.errors import missing_extra

if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
    raise missing_extra("Hugging Face models need", "hf")

from lit_exseqreg.adapters.hf.classifier import HuggingFaceClassifier
from lit_exseqreg.adapters.hf.hub import load_hugging_face
from lit_exseqreg.adapters.hf.pipelines import from_pipeline
from lit_exseqreg.adapters.hf.tagger import HuggingFaceTagger
from lit_exseqreg.adapters.hf.translation import Translation

__all__ = [
    "HuggingFaceClassifier",
    "HuggingFaceTagger",
    "Translation",
    "from_pipeline",
    "load_hugging_face",
]
