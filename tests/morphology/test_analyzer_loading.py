import importlib.util
import sys

import pytest

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis
from lit_exseqreg.morphology import load_analyzer, loading
from tests.conftest import skip_outside_ci

MODULES = {"starlang": "MorphologicalAnalysis", "omorfi": "pyomorfi"}


def extra(name, **options):
    if importlib.util.find_spec(MODULES[name]) is None:
        skip_outside_ci(f"run: python scripts/install.py {name}")
    return load_analyzer(name, **options)


def test_a_function_in_the_current_folder_is_backed_by_the_fallback(
    tmp_path, monkeypatch, toy_analyzer
):
    source = "def analyse(word):\n    return [(word, ['Mine'])] if word == 'okul' else []\n"
    (tmp_path / "own_analyzer.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    analyzer = load_analyzer("own_analyzer:analyse", fallback=toy_analyzer)
    assert analyzer("okul") == (Analysis("okul", ("Mine",)),)
    assert analyzer("okulda") == toy_analyzer("okulda")


@pytest.mark.parametrize("name", ["zemberek", "no_such_module:f", "math:nothing", "math:pi", ":"])
def test_a_wrong_name_is_the_users_mistake(name):
    with pytest.raises(InputError, match=name):
        load_analyzer(name)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyomorfi", None)
    monkeypatch.setattr(loading, "_load_extra", loading._load_extra.__wrapped__)
    with pytest.raises(InputError, match=r"install\.py omorfi"):
        load_analyzer("omorfi")


@pytest.mark.parametrize(
    ("name", "word", "reading"),
    [
        ("starlang", "kitabımızda", "kitap+Noun+A3sg+P1pl+Loc"),
        ("starlang", "okumak", "oku+Verb+Pos^DB+Noun+Inf1+A3sg+Pnon+Nom"),
        ("starlang", "Isparta’dan", "ısparta+Noun+Prop+A3sg+Pnon+Abl"),
        ("starlang", "1923'te", "1923+Num+Card^DB+Noun+Zero+A3sg+Pnon+Loc"),
        ("omorfi", "Jääkaapissa", "jääkaappi+NOUN+Case=Ine+Number=Sing"),
        ("omorfi", "HELSINGISSÄ", "helsinki+PROPN+Case=Ine+Number=Sing"),
    ],
)
def test_extras_write_the_notation_of_the_corpora(name, word, reading):
    assert reading in map(str, extra(name)(word))


def test_starlang_does_not_remember_words():
    before = extra("starlang")("Parti")
    assert extra("starlang")("Parti'nin")
    assert before and extra("starlang")("Parti") == before


def test_confident_built_in_readings_join_those_of_an_extra(toy_analyzer):
    alone = set(extra("starlang")("okulda"))
    combined = set(extra("starlang", fallback=toy_analyzer)("okulda"))
    assert alone and alone | {Analysis("okul", ("Noun", "Loc"))} <= combined


@pytest.mark.parametrize("name", MODULES)
def test_extras_take_odd_words_quietly(name, toy_analyzer, capsys):
    analyzer = extra(name, fallback=toy_analyzer)
    assert all(map(analyzer, ["", " ", "+", "'", "a=b", "[x]", "😀", "A.", "a\n", "maa" * 300]))
    assert not capsys.readouterr().out


def test_a_word_that_crashes_starlang_goes_to_the_fallback(toy_analyzer):
    assert extra("starlang", fallback=toy_analyzer)("taklit") == toy_analyzer("taklit")
