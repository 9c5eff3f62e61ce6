"""Choosing the adapter and the device for a model on the hub or in a folder."""

from collections.abc import Sequence

import torch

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
    model = adapter(network.to(place).eval(), tokenizer, labels=labels)
    model.named_with = f"labels={labels}"
    return model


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
