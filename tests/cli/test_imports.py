"""A command imports only the large libraries that it and its model need."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HEAVY = {
    *("tensorflow", "keras", "torch", "transformers", "spacy", "lit_nlp", "IPython"),
    *("pandas", "matplotlib", "sklearn", "scipy.stats", "pyarrow"),
}
MODEL = """
from lit_exseqreg import SpanFunction
model = SpanFunction(lambda text: [(0, len(text.split()[0]), "PER")])
"""
RUN = """
import sys
from lit_exseqreg.cli.main import main
assert main() == 0
print(*sys.modules)
"""
EXPLAIN = ["explain", "--text", "Ali Demir lives in Ankara.", "--model"]
EVALUATE = ["evaluate", "--data", "samples:english", "--model"]


@pytest.fixture
def heavy_imports(tmp_path):
    (tmp_path / "mine.py").write_text(MODEL)
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}

    def run(*arguments):
        command = [sys.executable, "-c", RUN, *arguments]
        printed = subprocess.check_output(command, cwd=tmp_path, env=environment, encoding="utf-8")
        return HEAVY & set(printed.splitlines()[-1].split())

    return run


@pytest.mark.parametrize(
    "arguments", [["--help"], [*EXPLAIN, "py:mine:model"], [*EVALUATE, "py:mine:model"]]
)
def test_help_and_a_function_need_none(heavy_imports, arguments):
    assert heavy_imports(*arguments) == set()


def test_our_tagger_needs_only_tensorflow(heavy_imports):
    # Keras imports pandas, and pandas pyarrow.
    assert heavy_imports(*EXPLAIN, "turkish") - {"pandas", "pyarrow"} == {"tensorflow", "keras"}


@pytest.mark.skipif(
    sys.version_info < (3, 11), reason="the transformers of Python 3.10 imports more"
)
def test_a_hugging_face_model_needs_only_its_own_libraries(heavy_imports, needs_hugging_face):
    assert heavy_imports(*EXPLAIN, "hf:dslim/bert-base-NER") == {"torch", "transformers"}
