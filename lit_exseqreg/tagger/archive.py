"""NumPy archives with a JSON manifest, the container of saved taggers and of checkpoints."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lit_exseqreg.core.errors import InputError

_MANIFEST = "manifest"
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError)
_FOREIGN = (KeyError, TypeError, ValueError, AttributeError)


def archive_bytes(
    manifest: Mapping[str, Any], arrays: Mapping[str, np.ndarray], *, compress: bool
) -> bytes:
    text = json.dumps(manifest, ensure_ascii=False, separators=(",", ":")).encode()
    save = np.savez_compressed if compress else np.savez
    stream = io.BytesIO()
    save(stream, **{_MANIFEST: np.frombuffer(text, np.uint8)}, **arrays)
    return stream.getvalue()


def read_archive(path: Path, kind: str, version: int) -> tuple[Any, dict[str, np.ndarray]]:
    """The manifest and arrays of an archive whose manifest names `kind`, up to `version`."""
    try:
        with np.load(path, allow_pickle=False) as archive:
            arrays = dict(archive)
        manifest = json.loads(arrays.pop(_MANIFEST).tobytes())
        if manifest["format"] != kind:
            raise ValueError
        found = int(manifest["version"])
    except _DAMAGED + _FOREIGN as error:
        raise InputError(f"{path} is not a {kind}, or is damaged") from error
    if found > version:
        raise InputError(
            f"{path} has format version {found}, and this release reads up to {version}: "
            "upgrade lit-exseqreg"
        )
    return manifest, arrays
