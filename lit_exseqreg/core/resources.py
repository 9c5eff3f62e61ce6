"""Finding the files that ship with the package."""

import importlib.util
from pathlib import Path


def shipped_folder(package: str) -> Path:
    """Locates `lit_exseqreg_models` or `lit_exseqreg_datasets`.

    `importlib.resources` fails on these namespace packages in an editable install.
    """
    spec = importlib.util.find_spec(package)
    if spec is None or not spec.submodule_search_locations:
        raise ModuleNotFoundError(f"{package} is missing: install lit-exseqreg with pip")
    return Path(next(iter(spec.submodule_search_locations)))
