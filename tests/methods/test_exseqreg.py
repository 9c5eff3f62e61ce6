import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.linear_model import Ridge

from lit_exseqreg import Analysis, Sentence, explain
from lit_exseqreg.methods.exseqreg import ridge_weights
from lit_exseqreg.text.edits import Edited


def papers_ridge(changes, absent=0):
    """Equation 2, on the explicit matrices. `absent` features of the model get columns of 0."""
    n = len(changes)
    design = np.hstack([np.vstack([1 - 2 * np.eye(n), np.ones(n)]), np.zeros((n + 1, absent))])
    return Ridge(alpha=1, fit_intercept=False).fit(design, [*changes, 0]).coef_


def test_the_papers_worked_example():
    assert ridge_weights(-np.array([0.3, -0.1]), with_offset=True) == pytest.approx([-0.08, 0.08])


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=40), st.integers(0, 5))
def test_weights_equal_scikit_learns_ridge(changes, absent):
    expected = papers_ridge(changes, absent)
    weights = ridge_weights(-np.array(changes), with_offset=True)
    assert [*weights, *[0] * absent] == pytest.approx(expected, abs=1e-9)


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=40))
def test_weights_are_measured_from_that_of_a_feature_with_no_effect(changes):
    *fitted, inert = papers_ridge([*changes, 0])
    weights = ridge_weights(-np.array([*changes, 0]), with_offset=False)
    assert weights == pytest.approx([*(np.array(fitted) - inert), 0], abs=1e-9)


def label_probabilities(tagger, sentence, positions):
    """One forward pass, and the paper's softmax over the labels' paths."""
    [(scores, _)] = tagger.run([Edited(sentence)])
    letters = "S" if len(positions) == 1 else "B" + "I" * (len(positions) - 2) + "E"
    totals = [
        sum(
            float(
                scores[position, tagger.tagset.index["O" if label == "O" else f"{letter}-{label}"]]
            )
            for position, letter in zip(positions, letters, strict=True)
        )
        for label in tagger.labels
    ]
    return softmax(totals)


def without_each_tag(sentence, positions):
    tags = {tag for at in positions for one in sentence.candidates[at] for tag in one.tags}
    for tag in tags:
        candidates = list(sentence.candidates)
        for at in positions:
            candidates[at] = tuple(
                Analysis(one.root, tuple(t for t in one.tags if t != tag)) for one in candidates[at]
            )
        yield tag, Sentence(sentence.words, tuple(candidates))


def without_each_word(sentence, positions):
    for at in range(len(sentence.words)):
        words, candidates = list(sentence.words), list(sentence.candidates)
        words[at], candidates[at] = "", (Analysis("", ()),)
        yield at, Sentence(tuple(words), tuple(candidates))


@pytest.mark.parametrize(
    ("features", "perturb", "regions"),
    [
        ("tags", without_each_tag, "gold"),
        ("tags", without_each_tag, "predicted"),
        ("words", without_each_word, "gold"),
    ],
)
def test_the_tagger_is_explained_as_by_algorithm_1(turkish, samples, features, perturb, regions):
    options = {"features": features, "regions": regions, "label": "all", "as_published": True}
    found = explain(turkish, samples[:6], **options)
    assert max(np.abs(one.effects).max() for one in found) > 0.01
    labels = len(turkish.labels)
    for first in range(0, len(found), labels):
        sentence, positions = found[first].sentence, found[first].region.positions
        original = label_probabilities(turkish, sentence, positions)
        changes = {
            key: label_probabilities(turkish, perturbed, positions) - original
            for key, perturbed in perturb(sentence, positions)
        }
        for label, one in enumerate(found[first : first + labels]):
            keys = [f.name if features == "tags" else f.positions[0] for f in one.features]
            assert sorted(keys) == sorted(changes)
            of_label = np.array([changes[key][label] for key in keys])
            assert one.label == turkish.labels[label]
            assert one.probability == pytest.approx(original[label], abs=1e-5)
            assert one.effects == pytest.approx(-of_label, abs=1e-5)
            assert one.weights == pytest.approx(papers_ridge(of_label), abs=1e-5)


def test_a_region_without_tags_has_a_probability_and_says_so(turkish):
    sentence = Sentence(("Ankara",), ((Analysis("ankara", ()),),))
    [one] = explain(turkish, sentence, positions=[0])
    assert one.features == () and 0 < one.probability < 1
    assert "no such features" in one.remark
