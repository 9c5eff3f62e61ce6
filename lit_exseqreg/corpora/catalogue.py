"""The public corpora that can be named instead of a file, and the sample sentences."""

import difflib
import hashlib
import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.resources import shipped_folder

DATA_VARIABLE = "LIT_EXSEQREG_DATA"

SAMPLES_BY_LANGUAGE = {"tr": "samples:turkish", "fi": "samples:finnish", "en": "samples:english"}
_DATASETS = "lit_exseqreg_datasets"
_UNSPLIT = "all"  # The one file of a corpus without splits. This name may be left out.
_TIMEOUT_SECONDS = 30


class Entry(NamedTuple):
    """One public file. `path` is its place in the data folder."""

    path: str
    url: str
    sha256: str


def entries() -> dict[str, Entry]:
    """Every downloadable file, by a name such as `tr-gungor:test`."""
    corpora = json.loads((shipped_folder(_DATASETS) / "catalogue.json").read_bytes())
    return {
        f"{name}:{split}": Entry(f"{name}/{Path(one['url']).name}", one["url"], one["sha256"])
        for name, corpus in corpora.items()
        for split, one in corpus["files"].items()
    }


def has_file(path: Path) -> bool:
    """Whether a file is an unchanged copy of an entry, wherever it lies."""
    sums = [entry.sha256 for entry in entries().values() if Path(entry.path).name == path.name]
    return bool(sums) and path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() in sums


def samples() -> dict[str, Path]:
    """The sample sentences that ship with the package, by a name such as `samples:turkish`."""
    files = sorted((shipped_folder(_DATASETS) / "samples").glob("*.conll"))
    return {f"samples:{path.stem}": path for path in files}


def names_a_corpus(text: str) -> bool:
    """Whether a string is a catalogue name or a file's name, and so no sentence to explain."""
    if re.fullmatch(r"[\w-]+:[\w-]+", text):
        return text.partition(":")[0] in {n.partition(":")[0] for n in (*samples(), *entries())}
    if re.fullmatch(r"\S+\.(conllu?|iob2?|jsonl|[ct]sv|parquet|json|ann|spacy|txt)", text):
        return True
    is_file = bool(re.search(r"\.\w+$", text)) and os.path.isfile(os.path.expanduser(text))
    return is_file or f"{text}:{_UNSPLIT}" in entries()


def locate(name: str) -> Path:
    """The file behind a catalogue name, downloaded if need be."""
    shipped, public = samples(), entries()
    if name in shipped:
        return shipped[name]
    if entry := public.get(name) or public.get(f"{name}:{_UNSPLIT}"):
        return _fetch(name, entry)
    names = [*shipped, *public]
    similar = [known for known in names if known.partition(":")[0] == name.partition(":")[0]]
    if not similar and not re.fullmatch(r"[\w-]{2,}:[\w-]+", name):
        raise InputError(f"{name}: no such file")
    similar = similar or difflib.get_close_matches(name, names) or names
    raise InputError(f"{name} is neither a file nor in the catalogue; try {', '.join(similar)}")


def _fetch(name: str, entry: Entry) -> Path:
    folder = os.environ.get(DATA_VARIABLE)
    if folder and (local := Path(folder).expanduser() / entry.path).is_file():
        return local

    import pooch  # Imported late, since it brings `requests` and few runs download anything.

    cached = pooch.os_cache("lit-exseqreg") / entry.path
    try:
        pooch.retrieve(
            entry.url,
            known_hash=f"sha256:{entry.sha256}",
            fname=cached.name,
            path=cached.parent,
            downloader=pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS),
        )
    except ValueError:
        cause = "what arrived does not have the catalogue's checksum"
    except OSError as error:
        cause = error.strerror or type(error).__name__
    else:
        return cached
    raise InputError(
        f"could not download {name} ({cause}). Save {entry.url} as {cached}, "
        f"or as {entry.path} in the folder that {DATA_VARIABLE} names"
    )
