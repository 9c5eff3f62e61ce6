import numpy as np
import pytest
from lit_nlp.components import gradient_maps

from lit_exseqreg import Analysis, Sentence, explain
from lit_exseqreg.core.batching import in_slices
from lit_exseqreg.scoring.gradients import GradientQuery
from lit_exseqreg.scoring.question import Question

NAME = Analysis("deniz", ("Noun", "Prop", "A3sg", "Pnon", "Nom"))
VERB = Analysis("gel", ("Verb", "Pos", "Past", "A3sg"))
SENTENCE = Sentence(("Deniz", "geldi"), ((NAME,), (VERB,)))
REGION = {"positions": [0], "label": "PER"}


def probability_with_scaled_rows(tagger, table, rows, scale):
    original = table.numpy()
    scaled = original.copy()
    scaled[rows] *= scale
    table.assign(scaled)
    try:
        return explain(tagger, SENTENCE, **REGION)[0].probability
    finally:
        table.assign(original)


def test_grad_x_input_is_the_slope_along_each_tags_vector(turkish):
    [one] = explain(turkish, SENTENCE, method="grad-x-input", **REGION)
    rows, _ = turkish.vocabulary.encode_tags([NAME.tags])
    slopes = [
        (
            probability_with_scaled_rows(turkish, turkish.network.tag_table, [row], 1.001)
            - probability_with_scaled_rows(turkish, turkish.network.tag_table, [row], 0.999)
        )
        / 0.002
        for row in rows
    ]
    assert np.abs(slopes).max() > 1e-4
    assert one.weights == pytest.approx(slopes, abs=0.03 * np.abs(slopes).max())


def test_integrated_gradients_of_tags_add_up_to_the_change_from_zero(turkish):
    [one] = explain(turkish, SENTENCE, method="integrated-gradients", steps=200, **REGION)
    rows, _ = turkish.vocabulary.encode_tags([NAME.tags])
    change = one.probability - probability_with_scaled_rows(
        turkish, turkish.network.tag_table, rows, 0
    )
    assert abs(change) > 1e-3
    assert one.weights.sum() == pytest.approx(change, rel=0.02)


def test_integrated_gradients_of_words_add_up_to_the_change_from_zero(turkish):
    # All-zero vectors are the same input whatever the words were.
    other = Sentence(("yağmur", "Ankara"), ((VERB,), (NAME,)))
    first, second = explain(
        turkish, [SENTENCE, other], method="integrated-gradients", features="words", **REGION
    )
    assert abs(first.probability - second.probability) > 0.3
    baselines = [one.probability - one.weights.sum() for one in (first, second)]
    assert baselines[0] == pytest.approx(baselines[1], abs=0.02)


@pytest.mark.parametrize(
    ("method", "component"),
    [("grad-l2", gradient_maps.GradientNorm), ("grad-x-input", gradient_maps.GradientDotInput)],
)
@pytest.mark.parametrize("features", ["tags", "words"])
def test_scores_equal_those_of_lits_components(turkish, method, component, features):
    [one] = explain(turkish, SENTENCE, method=method, features=features, **REGION)
    question = Question.of(turkish.labels, turkish.labels.index("PER"))
    [found] = turkish.gradients(
        [GradientQuery(SENTENCE, one.region, one.features, question, np.ones(1))]
    )
    expected = component()._interpret(found.gradients, found.inputs)
    assert one.weights / np.abs(one.weights).sum() == pytest.approx(expected, abs=1e-3)


def test_tags_of_candidates_that_were_not_selected_get_zero(turkish):
    ambiguous = Sentence(SENTENCE.words, ((NAME, VERB), (VERB,)))
    [one] = explain(turkish, ambiguous, method="grad-l2", **REGION)
    assert {feature.name for feature, weight, _ in one.rows() if weight} == set(NAME.tags)


@pytest.mark.parametrize("features", ["tags", "words"])
def test_another_request_between_two_batches_changes_nothing(turkish, features):
    def weights(label, **options):
        options |= {"features": features, "positions": [0], "label": label}
        return explain(turkish, SENTENCE, **options)[0].weights

    expected = weights("PER", method="integrated-gradients")
    with in_slices(40, pause=lambda: weights("LOC", method="grad-l2")):
        interrupted = weights("PER", method="integrated-gradients")
    assert np.abs(expected).max() > 1e-3
    assert interrupted == pytest.approx(expected, abs=1e-5)
