import pytest
from hypothesis import given
from hypothesis import strategies as st

from lit_exseqreg.morphology.entries import Shape, shape_of
from lit_exseqreg.text.casing import fold_case, guess_language


@pytest.mark.parametrize(
    ("word", "language", "folded"),
    [
        ("IŞIK", "tr", "ışık"),
        ("IŞIQ", "az", "ışıq"),
        ("İzmir’in", "tr", "izmir'in"),
        ("I\u0307zmir", "tr", "izmir"),
        ("İzmir", None, "izmir"),
        ("Imatra", "fi", "imatra"),
        ("Z\u0307ubr", "pl", "żubr"),
    ],
)
def test_folds_by_language(word, language, folded):
    assert fold_case(word, language) == folded


@given(st.text("Iİıi\u0307’'aŞ") | st.text(), st.sampled_from(["tr", "fi", None]))
def test_folding_is_idempotent_and_leaves_no_combining_dot(word, language):
    folded = fold_case(word, language)
    assert "\u0307" not in folded
    assert fold_case(folded, language) == folded


def test_a_turkish_name_does_not_make_a_corpus_turkish():
    assert guess_language(["Kapıyı", "yavaşça", "açtı", "."]) == "tr"
    assert guess_language(["Yılmaz"] + ["sanoi"] * 100) is None
    assert guess_language([]) is None


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        (Shape.LOWER, ["ev", "東京", "e-mail"]),
        (Shape.CAPITALISED, ["Ankara", "O'Brien", "iPhone"]),
        (Shape.UPPER, ["NATO"]),
        (Shape.MARKED, ["Ankara’da", "EU:n", "ABD'NİN", "1923'te"]),
        (Shape.NUMBER, ["12:30", "3."]),
        (Shape.SYMBOL, ["", "'", "😀"]),
    ],
)
def test_shapes(shape, words):
    assert {shape_of(word) for word in words} == {shape}
