import numpy as np
import pytest
from lime.lime_text import LimeTextExplainer
from lit_nlp.components.citrus import lime as lit_lime
from scipy.special import softmax

from lit_exseqreg import FunctionTagger, explain
from tests.toys import IOB2, random_scores, random_tagger

TEXT = "we met Ada near Bern today"
TYPES = [(1, 2), (3, 4)]


def region_classifier(texts):
    """The probabilities that the word at position 2, and no more, is PER, LOC or neither."""
    rows = []
    for text in texts:
        before, own, after = softmax(random_scores(text.split())[1:4], axis=1)
        types = [(own[b] + own[i] * (1 - before[b] - before[i])) * (1 - after[i]) for b, i in TYPES]
        rows.append([*types, 1 - sum(types)])
    return np.array(rows)


@pytest.mark.parametrize("seed", [0, 7])
def test_weights_equal_those_of_lits_lime(seed):
    expected = lit_lime.explain(TEXT, region_classifier, 1, num_samples=256, seed=seed)
    [ours] = explain(random_tagger(), TEXT, method="lime", positions=[2], label="LOC", seed=seed)
    assert np.abs(ours.weights).max() > 0.02
    assert ours.weights == pytest.approx(expected.feature_importance, abs=1e-9)


def test_weights_are_close_to_the_lime_packages():
    explainer = LimeTextExplainer(
        bow=False, mask_string="<unk>", feature_selection="none", random_state=0
    )
    theirs = explainer.explain_instance(TEXT, region_classifier, labels=[1], num_samples=3_000)
    [ours] = explain(
        random_tagger(), TEXT, method="lime", positions=[2], label="LOC", samples=3_000
    )
    assert ours.weights == pytest.approx([w for _, w in sorted(theirs.local_exp[1])], abs=0.02)


def test_a_constant_model_gets_exactly_zero():
    constant = FunctionTagger(lambda words: [[0.1, 0.6, 0.1, 0.1, 0.1]] * len(words), IOB2)
    [one] = explain(constant, TEXT, method="lime", positions=[2])
    assert not one.weights.any() and one.is_flat


def test_results_depend_on_the_seed_and_not_on_the_other_sentences():
    def weights(texts, seed):
        return explain(random_tagger(), texts, method="lime", positions=[2], seed=seed)[-1].weights

    assert weights(["a b c d", TEXT], 1).tolist() == weights([TEXT], 1).tolist()
    assert weights([TEXT], 1).tolist() != weights([TEXT], 2).tolist()
