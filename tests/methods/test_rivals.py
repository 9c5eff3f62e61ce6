"""KernelSHAP, the other stand-ins, and the comparison of methods."""

import numpy as np
import pytest
import shap

from lit_exseqreg import FunctionClassifier, InputError, Sentence, compare, explain
from lit_exseqreg.explaining.request import Request
from tests.toys import random_tagger

WORDS = tuple("abcdefg")


def probability(kept):
    return 1 / (1 + np.exp(kept @ np.arange(-3, 4) / 3 - 2 * kept[..., 0] * kept[..., 5]))


def classifier():
    def predict(texts):
        yes = probability(np.array([np.isin(WORDS, text.split()) for text in texts]))
        return np.c_[1 - yes, yes]

    return FunctionClassifier(predict, ["no", "yes"])


@pytest.mark.parametrize("budget, tolerance", [(128, 1e-9), (70, 0.02)])
def test_kernel_shap_gives_the_shap_packages_values(budget, tolerance):
    explainer = shap.KernelExplainer(probability, np.zeros((1, 7)))
    theirs = explainer.shap_values(np.ones(7), l1_reg=False, silent=True)
    [one] = explain(classifier(), Sentence(WORDS), method="kernel-shap", label="yes", budget=budget)
    assert np.abs(theirs).max() > 0.1
    assert one.weights == pytest.approx(theirs, abs=tolerance)
    assert one.weights.sum() == pytest.approx(theirs.sum())


@pytest.mark.parametrize(
    "stand_in, without_first",
    [("mask", ["<unk>", "b", "c"]), ("unknown", ["\ufffd", "b", "c"]), ("erase", ["b", "c"])],
)
def test_a_stand_in_rewrites_the_sentence_and_the_region_follows(stand_in, without_first):
    options = {"method": "occlusion", "label": "PER"}
    [one] = explain(random_tagger(), "a b c", span="b", stand_in=stand_in, **options)
    [other] = explain(random_tagger(), Sentence(tuple(without_first)), span="b", **options)
    assert one.effects[0] == pytest.approx(one.probability - other.probability)
    assert abs(one.effects[0]) > 1e-3


def test_the_tagger_takes_every_stand_in_for_tags(turkish, samples):
    effects = {
        kind: np.concatenate([one.effects for one in explain(turkish, samples[:5], stand_in=kind)])
        for kind in (None, "erase", "mask", "unknown")
    }
    assert effects["erase"] == pytest.approx(effects[None], abs=1e-6)
    assert np.abs(effects["mask"] - effects["erase"]).max() > 1e-3
    assert np.abs(effects["mask"] - effects["unknown"]).max() > 1e-4


def test_the_type_contrast_is_a_types_share_of_all_the_types():
    person, place, _ = explain(random_tagger(), "a b c", span="b", label="all")
    [one] = explain(random_tagger(), "a b c", span="b", label="LOC", contrast="type")
    without = [e.probability - np.r_[0, e.effects] for e in (person, place)]
    shares = without[1] / sum(without)
    assert np.abs(one.effects).max() > 0.01
    assert [one.probability, *one.effects] == pytest.approx([shares[0], *(shares[0] - shares[1:])])
    assert one.title.startswith("b [LOC rather than another type")


def test_compare_takes_the_task_and_refuses_an_option_of_no_method(turkish, samples):
    options = {"task": "disambiguation", "examples": 3}
    assert "grad-l2" not in compare(turkish, samples[:3], **options).index
    with pytest.raises(InputError, match="takes the option steps"):
        compare(turkish, samples, ["lime"], samples=9, steps=3)


def test_comprehensiveness_and_sufficiency_by_their_definitions():
    methods = {"falling": lambda model, subject: range(7, 0, -1), "lime": Request("lime")}
    table = compare(classifier(), [Sentence(WORDS)], methods, label="yes")
    tops = np.arange(7) < np.array([1, 1, 1, 2, 4])[:, None]
    whole = probability(np.ones(7))
    expected = [np.mean(whole - probability(kept)) for kept in (~tops, tops)]
    assert list(table.loc["falling", ["comprehensiveness", "sufficiency"]]) == pytest.approx(
        expected
    )
    assert table.loc["lime", "queries"] > 50


def test_real_methods_beat_a_random_one_on_the_tagger(turkish, samples):
    table = compare(turkish, samples, ["exseqreg-plus", "random"], features="words", examples=10)
    best, random = table.loc["exseqreg-plus"], table.loc["random"]
    assert best["comprehensiveness_low"] > random["comprehensiveness_high"]
    assert best["sufficiency"] < random["sufficiency"]
