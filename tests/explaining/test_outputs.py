import csv
import io
import json
from dataclasses import replace

import matplotlib
import pytest

from lit_exseqreg import InputError, Sentence, explain, save
from lit_exseqreg.display.weights import SUPPORTING
from tests.toys import rule_tagger

matplotlib.use("agg")

WORDS = ("=cmd()", "<script>", "$\\x$", "in", "Zü<b>rich")


@pytest.fixture(scope="module")
def found():
    return explain(rule_tagger(), Sentence(WORDS))


def test_json_lines_hold_the_documented_keys(found, tmp_path):
    save(found, tmp_path / "out.jsonl")
    [line] = map(json.loads, (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines())
    features = line.pop("features")
    assert line == {
        "sentence": 0,
        "positions": [4],
        "start": 24,
        "end": 33,
        "text": "Zü<b>rich",
        "label": "LOC",
        "probability": pytest.approx(0.92 + 0.02 * 0.96),
        "method": "exseqreg",
        "feature_count": 5,
        "version": 2,
    }
    weight, effect = found[0].weights[3], found[0].effects[3]
    assert features[3] == {
        "name": "in",
        "positions": [3],
        "start": 21,
        "end": 23,
        "weight": weight,
        "effect": effect,
    }


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(found, tmp_path):
    save(found, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["feature"] for row in rows] == ["'=cmd()", *WORDS[1:]]
    assert [float(row["weight"]) for row in rows] == found[0].weights.tolist()


def test_html_keeps_markup_as_text(found, tmp_path):
    save(found, tmp_path / "out.html")
    for page in ((tmp_path / "out.html").read_text(encoding="utf-8"), found._repr_html_()):
        assert "<script>" not in page and "Zü<b>" not in page
        assert "&lt;script&gt;" in page and "<mark>Zü&lt;b&gt;rich</mark>" in page


def test_a_frame_has_a_row_per_feature(found):
    frame = found.to_frame()
    assert frame.feature.tolist() == list(WORDS)
    assert frame.effect.tolist() == found[0].effects.tolist()
    assert frame.equals(found[0].to_frame())


def test_a_plot_has_a_bar_per_weight_and_draws_dollar_signs(found):
    [axes] = found.plot()
    axes.figure.savefig(io.BytesIO(), format="png")
    assert [bar.get_width() for bar in axes.patches] == pytest.approx(sorted(found[0].weights))
    assert len(found[0].plot(top=2).patches) == 2


def test_an_unknown_ending_is_refused(found, tmp_path):
    with pytest.raises(InputError, match=r"\.jsonl, \.csv, \.html"):
        save(found, tmp_path / "out.txt")


def test_only_explanations_are_saved(tmp_path):
    with pytest.raises(InputError, match="save writes explanations"):
        save({"f1": 0.9}, tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())


def test_a_slice_is_still_a_list_of_explanations(found):
    assert found[:1].to_frame().equals(found.to_frame())


def test_a_table_names_the_contrast_that_its_probability_answers():
    frame = explain(rule_tagger(), "in Bern", contrast="PER").to_frame()
    assert set(frame.question) == {"LOC rather than PER"}


def test_weights_without_a_sign_are_not_shown_as_support(found):
    sizes = replace(found[0], is_signed=False)
    assert SUPPORTING in found[0]._repr_html_() and SUPPORTING not in sizes._repr_html_()
    assert "+" not in repr(sizes) and "sizes only" in sizes.plot().get_xlabel()


@pytest.mark.parametrize(
    "options", [{"method": "exseqreg-plus"}, {"method": "kernel-shap", "output": "logit"}]
)
def test_log_odds_are_not_plotted_beside_effects(options):
    [axes] = explain(rule_tagger(), "in Bern", **options).plot()
    assert "in log-odds" in axes.get_xlabel() and axes.get_legend() is None
