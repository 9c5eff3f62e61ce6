"""Writing files safely, and finding the ones that ship with the package."""

import contextlib
import importlib.util
import os
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path that takes the place of `path` only if the block ends normally."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def shipped_folder(package: str) -> Path:
    """Locates `lit_exseqreg_models` or `lit_exseqreg_datasets`.

    `importlib.resources` fails on these namespace packages in an editable install.
    """
    spec = importlib.util.find_spec(package)
    if spec is None or not spec.submodule_search_locations:
        raise ModuleNotFoundError(f"{package} is missing: install lit-exseqreg with pip")
    return Path(next(iter(spec.submodule_search_locations)))
