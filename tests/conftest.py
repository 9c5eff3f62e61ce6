import functools
import importlib.util
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from lit_exseqreg import InputError, load_corpus, load_model
from lit_exseqreg.core.inputs import forget_inputs
from lit_exseqreg.corpora import catalogue
from lit_exseqreg.shortcuts import run_shortcuts

# As in `import_tensorflow`, for the tests that import TensorFlow themselves.
if importlib.util.find_spec("triton"):
    importlib.import_module("triton")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def skip_outside_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def no_earlier_inputs():
    forget_inputs()


@pytest.fixture(autouse=True)
def user_cache(tmp_path_factory, monkeypatch):
    """Keeps the answers of a test's unfinished commands out of the real cache folder."""
    folder = tmp_path_factory.getbasetemp() / "user-cache"
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: folder)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def corpora_folder():
    """The public corpora, laid out as `LIT_EXSEQREG_DATA` expects."""
    folder = os.environ.get("LIT_EXSEQREG_DATA")
    if folder and Path(folder).is_dir():
        return Path(folder)
    if not os.environ.get("CI"):
        pytest.skip("set LIT_EXSEQREG_DATA to a folder that holds the public corpora")
    downloaded = [catalogue.locate(name) for name in catalogue.entries()]
    return downloaded[0].parent.parent


@pytest.fixture(scope="session")
def turkish():
    return load_model("turkish")


@pytest.fixture(scope="session")
def samples(turkish):
    """The Turkish sample sentences, with candidates."""
    return turkish.prepare(load_corpus("samples:turkish"))


@pytest.fixture(scope="session")
def tagging_run(tmp_path_factory, samples):
    """The folder of a small run of the benchmark, with an ordered pair of tags."""
    out, methods = (
        tmp_path_factory.mktemp("run"),
        ["exseqreg", "exseqreg-plus", "grad-l2", "random"],
    )
    run_shortcuts(samples[:-12], out, test=samples[-12:], methods=methods, examples=20)
    return out


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if found is None:
        skip_outside_ci("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture(scope="session")
def spacy_english():
    """The name of spaCy's small English pipeline, for `spacy.load` or after `spacy:`."""
    if not importlib.util.find_spec("en_core_web_sm"):
        skip_outside_ci("run: python -m spacy download en_core_web_sm")
    return "en_core_web_sm"


@pytest.fixture(scope="session")
def needs_hugging_face():
    if not importlib.util.find_spec("transformers"):
        skip_outside_ci("install the hf extra")


@pytest.fixture(scope="session")
def hugging_face(needs_hugging_face):
    """Loads a model from the hub, once."""

    @functools.cache
    def load(name):
        try:
            return load_model(f"hf:{name}")
        except InputError as error:
            skip_outside_ci(str(error))

    return load
