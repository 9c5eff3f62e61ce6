"""Loading from the hub or a folder, with no pickles and no code from the repository."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
import transformers

from lit_exseqreg.core.errors import InputError


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Hides the report of unused weights, which are harmless. `load_network` checks the missing."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)


def load(auto_class: Any, name: str, **options: Any) -> Any:
    try:
        with quietly():
            return auto_class.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load {name}: {str(error).splitlines()[0]}") from error


def load_network(auto_class: Any, name: str) -> Any:
    network, report = load(
        auto_class, name, use_safetensors=True, dtype=torch.float32, output_loading_info=True
    )
    if report["missing_keys"]:
        raise InputError(f"{name} has no trained weights for {min(report['missing_keys'])}")
    return network
