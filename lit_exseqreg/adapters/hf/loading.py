"""Choosing the adapter for a model on the hub, in a folder or in a pipeline."""

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from lit_exseqreg.adapters.hf import hub
from lit_exseqreg.adapters.hf.classifier import HuggingFaceClassifier
from lit_exseqreg.adapters.hf.tagger import HuggingFaceTagger
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.scoring.model import Model


def load_hugging_face(
    name: str, *, labels: Sequence[str] | None = None, device: str | None = None
) -> Model:
    """Loads a token or sequence classifier from a folder, `NAME` or `NAME@REVISION`."""
    place = _usable_device(device or _best_device())
    network, tokenizer = hub.load_classifier(name)
    is_tagger = "ForTokenClassification" in type(network).__name__
    adapter = HuggingFaceTagger if is_tagger else HuggingFaceClassifier
    return adapter(network.to(place).eval(), tokenizer, labels=labels)


def from_pipeline(pipeline: Any, *, labels: Sequence[str] | None = None) -> Model:
    """Adapts a token-classification or text-classification pipeline, on its own device."""
    if isinstance(pipeline, transformers.TokenClassificationPipeline):
        settings = pipeline._postprocess_params
        strategy = settings.get("aggregation_strategy")
        # Without a strategy, a pipeline lists tagged pieces and has no entities of its own.
        name = "first" if strategy is None or strategy.value == "none" else strategy.value
        return HuggingFaceTagger(
            pipeline.model,
            pipeline.tokenizer,
            labels=labels,
            aggregation_strategy=name,
            ignore_labels=settings.get("ignore_labels", ()),
        )
    if isinstance(pipeline, transformers.TextClassificationPipeline):
        return HuggingFaceClassifier(pipeline.model, pipeline.tokenizer, labels=labels)
    raise InputError(
        f"a {type(pipeline).__name__} cannot be explained: give a token-classification or "
        "text-classification pipeline"
    )


def _best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _usable_device(name: str) -> torch.device:
    """Tried before the model is downloaded. Torch's error depends on the kind of device."""
    try:
        device = torch.device(f"cuda:{name}" if str(name).isdigit() else name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0].partition(". ")[0]
        raise InputError(f"cannot use the device {name!r}: {reason}") from error
    return device
