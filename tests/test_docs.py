"""Runs the Python and shell examples of the README and of every page under docs/.

A page's blocks run in order, in one namespace and one empty folder. Everything really runs, but
small: corpora are cut short, training is capped, and a server answers one request.
"""

import functools
import importlib
import re
import shlex
import sys
import threading
from itertools import islice
from pathlib import Path
from urllib.request import urlopen

import pytest
from werkzeug.serving import BaseWSGIServer

import lit_exseqreg as lx
from lit_exseqreg import report, shortcuts
from lit_exseqreg.cli.main import main
from lit_exseqreg.core.documents import Corpus
from lit_exseqreg.corpora import CorpusReader, catalogue
from lit_exseqreg.features import kind
from lit_exseqreg.tagger.settings import Settings

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^( *)```(python|sh|bash|shell)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if BLOCK.search(page.read_text(encoding="utf-8"))
]
# CI itself installs the package and runs these checks. Timings are never taken in tests.
NOT_RUN = (
    "make ",
    "pip ",
    "uv ",
    "git ",
    ".ci/",
    "python scripts/",
    "python benchmarks/",
    "bash benchmarks/",
)

SENTENCES, TEXTS = 150, 200
SMALL_TRAINING = {"epochs": 1, "size": 8}
SMALL_ABLATION = {"related": 1, "unrelated": 1, "seeds": 1}
SMALL_BENCHMARK = {"texts": 200, "examples": 2}
# What stands in for the reader's own files.
OWN_FILES = {
    r"[\w-]+\.conll\b": lambda: catalogue.locate("samples:turkish").read_bytes(),
    r"[\w-]+\.conllu\b": lambda: catalogue.locate("hr-ud:dev").read_bytes(),
    r"reviews\.csv": lambda: b"text,label\nA fine film.,positive\nA dull film.,negative\n",
    r"(?:finer|expected)\.[ct]sv": lambda: b"label,feature\nLOC,Case=Ine\n",
}


def first_documents(documents):
    return iter(Corpus(islice(documents, SENTENCES))[:SENTENCES].documents)


@pytest.fixture(scope="module")
def loaded():
    """Models by source, since loading one takes seconds."""
    return {}


@pytest.fixture
def shrunk(monkeypatch, loaded):
    def around(owner, name, wrapper):
        original = getattr(owner, name)
        replacement = functools.wraps(original)(lambda *a, **k: wrapper(original, *a, **k))
        monkeypatch.setattr(owner, name, replacement)

    def capped(check, settings):
        check(settings)
        for name, most in SMALL_TRAINING.items():
            object.__setattr__(settings, name, min(getattr(settings, name), most))

    def load_once(load, source, *arguments, **options):
        if Path.cwd() in Path(source).resolve().parents and Path(source).exists():
            return load(source, *arguments, **options)
        key = repr((source, arguments, options))
        return loaded.get(key) or loaded.setdefault(key, load(source, *arguments, **options))

    def answer_once(_, server):
        thread = threading.Thread(target=server.handle_request)
        thread.start()
        with urlopen(f"http://127.0.0.1:{server.port}/get_info", b"", timeout=60) as response:
            assert b"models" in response.read()
        thread.join()
        server.server_close()

    from lit_exseqreg.adapters import hf
    from lit_exseqreg.lit import server
    from lit_exseqreg.tagger import storage

    # Its settings are made on import, and would stay capped for every later test.
    importlib.import_module("lit_exseqreg.shortcuts.learners.tagger")
    around(CorpusReader, "documents", lambda read, *a: first_documents(read(*a)))
    around(CorpusReader, "labelled", lambda read, *a: read(*a)[:TEXTS])
    around(Settings, "__post_init__", capped)
    around(report, "ablate", lambda run, *a, **k: run(*a, **k | SMALL_ABLATION))
    for module in (shortcuts, shortcuts.benchmark):
        around(module, "run_shortcuts", lambda run, *a, **k: run(*a, **k | SMALL_BENCHMARK))
    around(storage, "load_tagger", load_once)
    around(hf, "load_hugging_face", load_once)
    around(server, "create_server", lambda create, options, port: create(options, 0))
    around(BaseWSGIServer, "serve_forever", answer_once)


def supply_files(code):
    """Makes the files that a block reads and that no earlier one wrote."""
    outputs = re.findall(r"""\bout[ =]"?([\w.-]+)""", code)
    for name in outputs:
        # A page may show the same step as a command and in Python.
        if Path(name, "tagger.npz").exists():
            Path(name, "tagger.npz").unlink()
    for pattern, content in OWN_FILES.items():
        for name in re.findall(pattern, code):
            if name not in outputs and not Path(name).exists():
                Path(name).write_bytes(content())
    for name in re.findall(r"\b(?:my|old|new)-tagger\b", code):
        if name not in outputs and not Path(name).exists():
            Path(name).symlink_to(ROOT / "models" / "turkish")


def run_shell(code, capsys):
    for line in code.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words and not line.lstrip().startswith(NOT_RUN):
            assert words[0] == "lit-exseqreg", f"cannot run: {line}"
            allowed = (0, 2, 3) if words[1] == "diff" else (0,)
            assert main(words[1:]) in allowed, f"{line}\n{capsys.readouterr().err}"


def run_python(code, name, namespace):
    # A block that starts with a file name is that file, for later examples to import.
    if module := re.match(r"# (\w+\.py)\b", code):
        Path(module[1]).write_text(code, encoding="utf-8")
    exec(compile(code, name, "exec"), namespace)


@pytest.mark.usefixtures("corpora_folder", "needs_hugging_face", "shrunk")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys, request):
    if page.name == "tour-english.md":
        request.getfixturevalue("spacy_english")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    monkeypatch.setattr(kind, "_BY_NAME", dict(kind._BY_NAME))  # An example may add a kind.
    text, namespace = page.read_text(encoding="utf-8"), {"lx": lx, "__name__": "example"}
    for block in BLOCK.finditer(text):
        code = re.sub(f"(?m)^{block[1]}", "", block[3])
        supply_files(code)
        if block[2] == "python":
            line = text.count("\n", 0, block.start()) + 1
            run_python(code, f"{page.name}, the block at line {line}", namespace)
        else:
            run_shell(code, capsys)
