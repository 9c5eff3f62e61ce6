import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lit_exseqreg import FunctionClassifier, FunctionTagger, InputError, Sentence, explain
from lit_exseqreg.core.features import remove
from lit_exseqreg.core.marginals import with_true_probabilities
from lit_exseqreg.scoring.model import Query
from tests.toys import IOB2, random_tagger

PLUS = {"method": "exseqreg-plus"}


def explained(log_odds, count, **options):
    """`log_odds` takes the set of the numbers, from 0 up to `count`, that are kept."""
    asked = []

    def logits(texts):
        asked.extend(texts)
        return [[0, log_odds(set(map(int, text.split())))] for text in texts]

    model = FunctionClassifier(logits, ["no", "yes"], logits=True)
    sentence = Sentence(tuple(map(str, range(count))))
    [one] = explain(model, sentence, positions=range(count), label="yes", **PLUS, **options)
    assert len(asked) == one.findings.queries
    return one


def kinds(one):
    return {(first, second): kind for first, second, kind, _ in one.findings.interactions}


@st.composite
def places(draw, count):
    """A number of features, some of them chosen, and a seed."""
    total = draw(st.integers(count + 1, 24))
    return total, draw(st.permutations(range(total)))[:count], draw(st.integers(0, 99))


@given(places(3), st.sampled_from([2, 3]), st.sampled_from([all, any]))
def test_and_and_or_are_recovered_among_inert_features(place, size, gate):
    total, chosen, seed = place
    chosen = sorted(chosen[:size])
    one = explained(lambda kept: 8 * gate(at in kept for at in chosen) - 4, total, seed=seed)
    assert np.flatnonzero(one.weights).tolist() == chosen
    # In an OR, a feature matters in one of the versions that have it.
    effect = 8 / 2 ** (size - 1)
    weight = 0.9 * 8 + 0.1 * effect if gate is all else 0.5 * effect
    assert one.weights[chosen] == pytest.approx([weight] * size, 0.05)
    kind = "together" if gate is all else "stand-in"
    assert kinds(one) == {(a, b): kind for a in chosen for b in chosen if a < b}
    removal = one.findings.counterfactual
    assert (removal.label, len(removal.features)) == ("no", 1 if gate is all else size)
    assert one.findings.fit > 0.98


@given(places(5))
def test_an_and_an_or_and_an_opposing_feature_at_once(place):
    total, (a, b, c, d, e), seed = place

    def log_odds(kept):
        return 4 * ({a, b} <= kept) + 3 * bool({c, d} & kept) - 2 * (e in kept) - 1.5

    one = explained(log_odds, total, seed=seed)
    assert set(np.flatnonzero(one.weights > 0)) == {a, b, c, d}
    assert set(np.flatnonzero(one.weights < 0)) == {e}
    assert one.weights[e] == pytest.approx(-2, abs=0.1)
    assert kinds(one) == {tuple(sorted([a, b])): "together", tuple(sorted([c, d])): "stand-in"}


def test_an_additive_model_gets_its_coefficients_however_sure_it_is():
    coefficients = np.random.default_rng(0).normal(size=15).round(1)
    one = explained(lambda kept: 30 + coefficients[list(kept)].sum(), 15)
    assert np.abs(one.effects).max() < 1e-9
    assert one.weights == pytest.approx(coefficients, abs=0.06)
    assert (one.findings.interactions, one.findings.counterfactual) == ((), None)
    assert one.findings.fit > 0.99
    assert not one.is_flat


def test_a_rule_outranks_the_evidence_that_it_overrules():
    one = explained(lambda kept: 8 if {2, 9} <= kept else 6 * (5 in kept) - 1, 12)
    assert set(np.argsort(-one.weights)[:2]) == {2, 9}
    assert np.flatnonzero(one.weights).tolist() == [2, 5, 9]


def test_the_fit_owns_up_to_a_model_that_it_cannot_learn():
    one = explained(lambda kept: 4 * (len(kept) % 2) - 2, 20)
    assert one.findings.fit < 0.3


@pytest.mark.parametrize("count", [1, 2, 7])
def test_a_constant_model_gets_zeros(count):
    one = explained(lambda kept: 3, count)
    assert (one.weights.tolist(), one.findings.fit) == ([0] * count, 1)


def test_a_budget_below_the_number_of_features_screens_by_groups():
    one = explained(lambda kept: 5 * (17 in kept) + 3 * (260 in kept) - 6, 300, budget=80)
    assert one.findings.queries <= 80
    assert np.flatnonzero(one.weights).tolist() == [17, 260]
    assert one.weights[[17, 260]] == pytest.approx([5, 3], abs=0.1)
    effects = [
        f["effect"] for f in json.loads(json.dumps(one.to_dict(), allow_nan=False))["features"]
    ]
    assert effects[0] is None and effects[17] > 0.8


def test_contrasts_part_the_type_from_being_an_entity():
    def scores(words):
        entity, place = 4.0 * (words[1] == "Jordan"), 3.0 * (words[0] == "in")
        rival = np.log(2) - np.logaddexp(0, place)
        return [
            [9, 0, 0, 0, 0],
            [0, entity + rival, -9, entity + rival + place, -9],
            [9, 0, 0, 0, 0],
        ]

    def weights(contrast):
        model = FunctionTagger(scores, IOB2, logits=True)
        [one] = explain(model, "in Jordan today", contrast=contrast, **PLUS)
        return (
            one.findings.question,
            one.weights.round(2).tolist(),
            max(one.split, key=one.split.get),
        )

    assert weights("type") == ("LOC rather than another type", [3, 0, 0], "context")
    assert weights("PER") == ("LOC rather than PER", [3, 0, 0], "context")
    assert weights("entity") == ("an entity rather than none", [0, 4, 0], "name")


@pytest.mark.parametrize(
    "options, message",
    [
        ({**PLUS, "contrast": "ORG"}, "the contrast must be"),
        ({"contrast": "entity"}, "only exseqreg-plus"),
        ({**PLUS, "budget": 5}, "at least 12"),
        ({**PLUS, "budget": 10**6}, "past the limit"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=message):
        explain(random_tagger(), "a b c", positions=[1], **options)


def test_the_taggers_counterfactuals_hold_and_context_tags_take_part(turkish, samples):
    found = explain(turkish, samples[:4], **PLUS)
    places = {
        (f.kind, side) for one in found for f, side in zip(one.features, one.sides, strict=True)
    }
    assert len(places) == 6
    assert np.median([one.findings.fit for one in found]) > 0.9
    model, checked = with_true_probabilities(turkish), 0
    for one in found:
        assert sum(one.split.values()) == pytest.approx(1)
        if removal := one.findings.counterfactual:
            changed = remove(one.sentence, [one.features[index] for index in removal.features])
            [[row]] = model.probabilities([Query(changed, one.region, (), np.zeros((1, 0), bool))])
            assert model.labels[row.argmax()] == removal.label != one.label
            checked += 1
    assert checked


def test_results_do_not_depend_on_what_else_is_explained(turkish, samples):
    together = explain(turkish, samples[:4], **PLUS)
    apart = [one for sentence in samples[:4] for one in explain(turkish, sentence, **PLUS)]
    for one, other in zip(together, apart, strict=True):
        assert one.weights == pytest.approx(other.weights, abs=0.01)
