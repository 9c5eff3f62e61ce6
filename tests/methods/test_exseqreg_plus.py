import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lit_exseqreg import (
    FunctionClassifier,
    FunctionTagger,
    InputError,
    Sentence,
    SpanFunction,
    explain,
)
from tests.toys import IOB2, random_tagger

PLUS = {"method": "exseqreg-plus"}


def explained(log_odds, count, **options):
    """`log_odds` takes the set of the numbers, from 0 up to `count`, that are kept."""
    asked = []

    def logits(texts):
        asked.extend(texts)
        return [[0, log_odds(set(map(int, text.split())))] for text in texts]

    model = FunctionClassifier(logits, ["no", "yes"], logits=True)
    model.is_repeatable = True  # Or else it is asked about a few texts twice, outside the budget.
    sentence = Sentence(tuple(map(str, range(count))))
    [one] = explain(model, sentence, positions=range(count), label="yes", **PLUS, **options)
    assert len(asked) - 1 <= one.findings.queries <= len(asked)
    return one


def kinds(one):
    return {(pair.first, pair.second): pair.kind for pair in one.findings.interactions}


@st.composite
def places(draw, count):
    """A number of features, and some of them."""
    total = draw(st.integers(count + 1, 24))
    return total, draw(st.permutations(range(total)))[:count]


@given(places(3), st.sampled_from([2, 3]), st.sampled_from([all, any]))
def test_and_and_or_are_recovered_among_inert_features(place, size, gate):
    total, chosen = place[0], sorted(place[1][:size])
    one = explained(lambda kept: 8 * gate(at in kept for at in chosen) - 4, total)
    assert np.flatnonzero(one.weights).tolist() == chosen
    assert one.weights[chosen] == pytest.approx([8 if gate is all else 8 / size] * size)
    pairs = [(a, b) for a in chosen for b in chosen if a < b and (gate is all or size == 2)]
    assert kinds(one) == dict.fromkeys(pairs, "together" if gate is all else "stand-in")
    removal, enough = one.findings.counterfactual, one.findings.sufficient
    assert removal.label == "no" and {*removal.features, *enough} <= {*chosen}
    assert (len(removal.features), len(enough)) == ((1, size) if gate is all else (size, 1))


@given(places(5))
def test_an_and_an_or_and_an_opposing_feature_at_once(place):
    total, (a, b, c, d, e) = place

    def log_odds(kept):
        return 4 * ({a, b} <= kept) + 3 * bool({c, d} & kept) - 2 * (e in kept) - 2.5

    one = explained(log_odds, total)
    expected = np.zeros(total)
    expected[[a, b, c, d, e]] = 4, 4, 1.5, 1.5, -2
    assert one.weights == pytest.approx(expected)
    assert kinds(one) == {tuple(sorted([a, b])): "together", tuple(sorted([c, d])): "stand-in"}


@given(places(2), st.integers(0, 99))
def test_stand_ins_lead_although_other_features_do_more_alone(place, seed):
    total, pair = place[0], sorted(place[1])
    small = np.random.default_rng(seed).normal(0, 0.2, min(total, 18))
    one = explained(
        lambda kept: 12 * any(at % len(small) in kept for at in pair) + small[list(kept)].sum() - 6,
        len(small),
    )
    assert all(one.weights[at % len(small)] > 4 for at in pair)
    assert np.count_nonzero(np.abs(one.weights) > 1) <= 2


def test_an_additive_model_gets_its_coefficients_however_sure_it_is():
    coefficients = np.random.default_rng(0).normal(size=15).round(1)
    one = explained(lambda kept: 30 + coefficients[list(kept)].sum(), 15)
    assert np.abs(one.effects).max() < 1e-9
    assert one.weights == pytest.approx(coefficients)
    assert (one.findings.interactions, one.findings.counterfactual) == ((), None)
    assert one.notes == ["With all 15 words removed, it is still yes (1.00)."]
    assert one.findings.queries <= 15 + 8 and not one.is_flat


def test_no_interaction_is_claimed_where_the_answer_does_not_move():
    one = explained(lambda kept: 20 + 8 * bool({1, 4} & kept), 6)
    assert one.weights.tolist() == pytest.approx([0, 4, 0, 0, 4, 0])
    assert not one.findings.interactions


def test_a_rule_outranks_the_evidence_that_it_overrules():
    one = explained(lambda kept: 8 if {2, 9} <= kept else 6 * (5 in kept) - 1, 12)
    assert set(np.argsort(-one.weights)[:2]) == {2, 9}


def test_a_label_that_is_not_given_gets_the_removal_that_would_give_it():
    one = explained(lambda kept: 2 - 3 * (1 in kept) - 3 * (4 in kept), 6)
    assert (one.findings.sufficient, one.findings.counterfactual.features) == (None, (1, 4))
    assert one.notes[0] == "With “1” and “4” deleted, yes rises to 0.88 and the model says yes."


@pytest.mark.parametrize("count", [1, 2, 7])
def test_a_constant_model_gets_zeros(count):
    one = explained(lambda kept: 3, count)
    assert (one.weights.tolist(), one.findings.sufficient) == ([0] * count, ())


def test_a_budget_below_the_number_of_features_screens_by_groups():
    one = explained(lambda kept: 5 * (17 in kept) + 3 * (260 in kept) - 6, 300, budget=80)
    assert one.findings.queries <= 80
    assert np.flatnonzero(one.weights).tolist() == [17, 260]
    assert one.weights[[17, 260]] == pytest.approx([5, 3])
    stored = json.loads(json.dumps(one.to_dict(), allow_nan=False))
    assert stored["sampled"] and stored["features"][100]["effect"] is None


@given(st.integers(1, 40), st.integers(12, 60), st.integers(0, 99))
def test_the_budget_holds_and_nothing_unmeasured_is_said_not_to_matter(count, budget, seed):
    rng = np.random.default_rng(seed)
    scale, pairs = rng.choice([0, 1]), rng.normal(size=(count, count))
    one = explained(lambda k: 1 + scale * pairs[np.ix_([*k], [*k])].sum(), count, budget=budget)
    assert one.findings.queries <= budget
    assert ("nothing matters" in one.remark) == (one.is_flat and budget > count)
    clear = np.abs(one.effects) >= 0.01
    assert (np.sign(one.weights[clear]) == np.sign(one.effects[clear])).all()


def test_a_small_budget_still_removes_each_word_of_a_name_alone(turkish):
    one, _ = explain(turkish, "Ayşe Demir dün İzmir'e gitti.", budget=12, **PLUS)
    assert (one.effects[:2] > 0.1).all()
    assert one.findings.queries <= 12 and "sample" in one.remark


def test_a_tie_that_keeps_the_answer_is_no_counterfactual():
    model = FunctionClassifier(lambda ts: [[3 * ("a" in t), 0] for t in ts], "xy", logits=True)
    [one] = explain(model, "a b c", **PLUS)
    assert (one.label, one.findings.counterfactual) == ("x", None)


def test_hard_answers_get_ordinary_weights_and_repeated_words_are_told_apart():
    def places_after_to(text):
        found = re.finditer(r"(?<=to )Jordan", text)
        return [{"start": one.start(), "end": one.end(), "label": "LOC"} for one in found]

    [one] = explain(SpanFunction(places_after_to), "Jordan wants to go to Jordan.", **PLUS)
    assert one.weights.round(1).tolist() == [0, 0, 0, 0, 9.2, 9.2, 0]
    assert one.notes[0] == (
        "With “to” (word 5) and “Jordan” (word 6) kept and the other 5 words removed, "
        "it is still LOC (1.00)."
    )
    rewrite = one.to_dict()["rewrite"]
    assert (rewrite["text"], rewrite["entities"]) == ("Jordan wants to go to jordan.", [])


def test_a_new_type_is_preferred_to_a_shorter_name_and_is_reported_as_found():
    def scores(words):
        first, last = words[0] == "Mary", words[1] == "Jordan"
        tags = ["B-PER" if first else "O", ("I-PER" if first else "B-LOC") if last else "O", "O"]
        return [[9 * (tag == name) for name in IOB2] for tag in tags]

    [one] = explain(FunctionTagger(scores, IOB2, logits=True), "Mary Jordan left", **PLUS)
    found = one.to_dict()["counterfactual"]
    assert found["features"] == [0]
    assert found["entities"] == [{"text": "Jordan", "label": "LOC", "start": 5, "end": 11}]
    assert "Without “Mary”, PER falls to 0.00 and the model finds “Jordan” as LOC." in one.notes


def test_contrasts_part_the_type_from_being_an_entity():
    def scores(words):
        entity, place = 4.0 * (words[-2] == "Jordan"), 3.0 * (words[0] == "in")
        rival = np.log(2) - np.logaddexp(0, place)
        rows = [[9, -9, -9, -9, -9] for _ in words]
        rows[-2] = [0, entity + rival, -99, entity + rival + place, -99]
        return rows

    def weights(contrast):
        model = FunctionTagger(scores, IOB2, logits=True)
        [one] = explain(model, "in Jordan today", contrast=contrast, **PLUS)
        leading = max(one.split, key=one.split.get)
        return one.findings.question, one.weights.round(2).tolist(), leading

    assert weights("type") == ("LOC rather than another type", [3, 0, 0], "context")
    assert weights("PER") == ("LOC rather than PER", [3, 0, 0], "context")
    assert weights("entity") == ("an entity rather than none", [0, 4, 0], "name")


@pytest.mark.parametrize(
    "options, message",
    [
        ({"contrast": "ORG"}, "the contrast must be"),
        ({"budget": 5}, "at least 12"),
        ({"budget": 10**6}, "past the limit"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=message):
        explain(random_tagger(), "a b c", positions=[1], **PLUS, **options)


def test_results_do_not_depend_on_what_else_is_explained(turkish, samples):
    together = explain(turkish, samples[:4], **PLUS)
    apart = [one for sentence in samples[:4] for one in explain(turkish, sentence, **PLUS)]
    assert len({pair for one in together for pair in zip(one.names, one.sides, strict=True)}) > 40
    for one, other in zip(together, apart, strict=True):
        assert one.weights == pytest.approx(other.weights, abs=0.01)
        assert one.findings.sufficient == other.findings.sufficient


def spans_of_jordan(scores_in):
    """Gives `Jordan` the labels and scores that `scores_in` finds in a text."""

    def predict(text):
        start = text.find("Jordan")
        return [(start, start + 6, *one) for one in scores_in(text).items() if start >= 0]

    return SpanFunction(predict)


@pytest.mark.parametrize("score", [1, 0.3])
def test_a_counterfactual_has_the_label_that_only_the_edited_text_gets(score):
    model = spans_of_jordan(lambda text: {"PER": 1} if "Dr" in text else {"LOC": score})
    [one] = explain(model, "Dr Jordan left", **PLUS)
    found = one.to_dict()["counterfactual"]
    assert (found["features"], found["label"], found["probability"]) == ([0], "LOC", score)


@pytest.mark.parametrize("scores", [(1, 1), (1, 0.005), (0.4, 0.3)])
def test_each_label_that_a_span_is_given_counts_as_the_answer(scores):
    labels = list(zip(["PER", "LOC"], ["Dr", "in"], scores, strict=True))
    model = spans_of_jordan(lambda text: {name: p for name, cue, p in labels if cue in text})
    found = explain(model, "Dr left in Jordan", **PLUS)
    assert {one.label: one.findings.sufficient for one in found} == {"PER": (0, 3), "LOC": (2, 3)}
    assert not any("rises" in note for one in found for note in one.notes)


def test_a_contrast_has_no_number_where_the_model_gives_neither_side():
    model = spans_of_jordan(lambda text: {"PER" if "Dr" in text else "LOC": 1})
    [one] = explain(model, "Dr Jordan left", contrast="LOC", **PLUS)
    assert "With “jordan” for “Jordan”, the model finds no entity there." in one.notes
    assert not any("0.50" in note for note in one.notes)


def test_a_name_does_not_act_together_with_a_word_that_merely_helps():
    model = spans_of_jordan(lambda text: {"LOC": 0.95 if "to" in text else 0.7})
    [one] = explain(model, "We flew to Jordan", **PLUS)
    assert one.effects[2] == pytest.approx(0.25) and not one.findings.interactions


def test_what_is_enough_says_when_other_words_were_left_in_place():
    model = spans_of_jordan(lambda text: {"PER": 1} if "Dr" in text else {})
    [one] = explain(model, "Dr Ann and Jordan left", context=1, **PLUS)
    assert one.notes[0] == (
        "With “Jordan” kept and the other 2 tested words removed, but the rest of the text left in "
        "place, it is still PER (1.00)."
    )


def test_a_statement_about_casing_names_what_was_taken_away():
    def predict(text):
        return [{"start": 11, "end": 15, "label": "LOC"}] * text.endswith("Bern")

    model = SpanFunction(predict)
    [one] = explain(model, "we live in Bern", method="exseqreg-plus", features="casing")
    assert one.notes[0].startswith("Without the letter case of “Bern”, LOC falls to 0.00")


def test_words_that_each_keep_a_label_away_share_the_blame():
    def predict(text):
        found = re.finditer("Bern", "" if re.search("bank|shares", text) else text)
        return [{"start": one.start(), "end": one.end(), "label": "LOC"} for one in found]

    text = "the bank sold shares of Bern today"
    [one] = explain(SpanFunction(predict), text, span="Bern", label="LOC", **PLUS)
    against = {feature.name: weight for feature, weight, _ in one.rows() if weight < -1}
    assert against == pytest.approx({"bank": -4.6, "shares": -4.6}, abs=0.01)
