"""Loading from the hub or a folder, with no pickles and no code from the repository."""

from typing import Any

import torch
import transformers

from lit_exseqreg.core.errors import InputError


def load(auto_class: Any, name: str, **options: Any) -> Any:
    try:
        return auto_class.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load {name}: {str(error).splitlines()[0]}") from error


def load_network(auto_class: Any, name: str) -> Any:
    # Its report lists harmless unused weights; missing ones are checked below.
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        network, report = load(
            auto_class, name, use_safetensors=True, dtype=torch.float32, output_loading_info=True
        )
    finally:
        transformers.logging.set_verbosity(verbosity)
    if report["missing_keys"]:
        raise InputError(f"{name} has no trained weights for {min(report['missing_keys'])}")
    return network
