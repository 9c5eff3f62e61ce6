"""Hugging Face models. They need the `hf` extra."""

import importlib.util

from lit_exseqreg.core.errors import InputError

if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
    raise InputError('Hugging Face models need the hf extra: run pip install ".[hf]" in the clone')

from lit_exseqreg.adapters.hf.models import (
    HuggingFaceClassifier,
    HuggingFaceTagger,
    load_hugging_face,
)
from lit_exseqreg.adapters.hf.translation import Translation

__all__ = ["HuggingFaceClassifier", "HuggingFaceTagger", "Translation", "load_hugging_face"]
