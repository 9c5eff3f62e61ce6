import runpy
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from lit_nlp.api.dataset import Dataset
from lit_nlp.lib.validation import validate_model
from nbclient import NotebookClient

from lit_exseqreg import explain
from lit_exseqreg.lit import interpreters

DEMOS = Path(__file__).parents[2] / "demos"


def first_feature(line):
    return line.rpartition("]: ")[2].split()[0]


def run(name, capsys):
    runpy.run_path(str(DEMOS / f"{name}.py"))
    return capsys.readouterr().out.splitlines()


@pytest.mark.parametrize(
    ("name", "title", "first"),
    [
        ("crfsuite", "Porto [LOC", "title"),
        ("sentence_classifier", "[good", "funny"),
        ("word_sense", "bank [shore", "river"),
    ],
)
def test_demos_of_plain_functions(capsys, name, title, first):
    line = run(name, capsys)[-1]
    assert title in line and first_feature(line) == first


def test_span_function_demos(capsys):
    [line] = run("presidio_pii", capsys)
    assert "(212) 555-0100 [PHONE_NUMBER" in line and "mobile +0.350" in line
    outer, inner, cost = run("web_service", capsys)
    assert "University of Porto [ORG" in outer and "Porto [LOC" in inner
    # The sentence and its seven edits, and up to four texts twice to see if the answers vary.
    assert 8 <= int(cost.removesuffix(" texts were sent.")) <= 16


def test_the_existing_app_is_valid_and_tags_no_punctuation():
    tagger = runpy.run_path(str(DEMOS / "existing_lit_app.py"))["WindowTagger"]()
    text = "We flew from Paris, to Lisbon, with Mary Collins."
    validate_model(tagger, Dataset(tagger.input_spec(), [{"text": text}]), report_all=False)
    assert [one.text for one in explain(tagger, text)] == ["Paris", "Lisbon", "Mary Collins"]


def test_disambiguation(capsys):
    by_tags, by_words = run("disambiguation", capsys)
    assert "kitabı [kitap+Noun" in by_tags and "Çocuğun +" in by_words


def test_hugging_face_demos(capsys, hugging_face):
    hugging_face("dslim/bert-base-NER")
    lines = run("hugging_face", capsys)
    assert [line.split("[")[1][:3] for line in lines] == ["PER", "LOC", "LOC", "LOC"]
    [line] = run("translation", capsys)
    assert "[war" in line and first_feature(line) == "was"


def test_the_existing_apps_tagger_is_explained():
    tagger = runpy.run_path(str(DEMOS / "existing_lit_app.py"))["WindowTagger"]()
    [rows] = interpreters({"mine": tagger})["Occlusion"].run(
        [{"text": "We stayed in Porto ."}], tagger
    )
    [row] = [row for title, row in rows.items() if title.startswith("Porto [LOC")]
    assert dict(zip(row.tokens, row.salience, strict=True))["in"] > 0.1


def test_the_taggers_demo_serves_its_two_datasets(monkeypatch):
    from lit_exseqreg.lit import page_options

    pages = []
    monkeypatch.setattr(
        "lit_exseqreg.lit.serve", lambda **named: pages.append(page_options(**named))
    )
    runpy.run_path(str(DEMOS / "our_tagger.py"))
    assert [len(data) for data in pages[0]["datasets"].values()] == [60, 1]


def test_the_tutorial_runs_and_its_widget_answers(tmp_path, monkeypatch):
    # A kernel of this interpreter, whatever kernels the machine has.
    install = ["-m", "ipykernel", "install", "--name", "here", "--prefix", tmp_path]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "share" / "jupyter"))
    notebook = nbformat.read(DEMOS / "tutorial.ipynb", as_version=4)
    ask = (
        "import json, urllib.request\n"
        "url = f'http://localhost:{widget._server.port}/get_info'\n"
        "print(json.load(urllib.request.urlopen(url, b''))['models']['turkish']['interpreters'])"
    )
    notebook.cells.append(nbformat.v4.new_code_cell(ask))
    NotebookClient(notebook, kernel_name="here", shutdown_kernel="immediate").execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output.get("data", {}) for output in outputs]
    assert any("<mark>Ayşe Demir</mark>" in one.get("text/html", "") for one in shown)
    assert any("image/png" in one for one in shown)
    assert any("<iframe" in one.get("text/html", "") for one in shown)
    assert "EXSEQREG" in notebook.cells[-1].outputs[0].text
