import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lit_exseqreg import FunctionClassifier, FunctionTagger, Sentence, SpanFunction, explain


def text_with(length, placed):
    return Sentence(tuple(placed.get(at, "word") for at in range(length)))


def after_a_cue(text):
    start = text.find("Bern")
    return [(start, start + 4, "LOC")] if start >= 0 and "cue" in text else []


@settings(max_examples=15)
@given(st.lists(st.integers(0, 1_999), min_size=2, max_size=2, unique=True))
def test_a_distant_cue_is_found_in_few_queries(places):
    model = SpanFunction(after_a_cue)
    model.is_repeatable = True
    [one] = explain(model, text_with(2_000, dict(zip(places, ["Bern", "cue"], strict=True))))
    assert {f.positions[0] for f, _, effect in one.rows() if effect} == set(places)
    assert one.is_sampled and one.is_screened and one.feature_count == 2_000
    assert model.queries < 50


@pytest.mark.parametrize("method", ["exseqreg", "exseqreg-plus", "lime"])
def test_blocks_keep_every_word_that_matters_alone(method):
    strengths = {"for": 2.0, "against": -1.0, "weak": 0.05}

    def scores(words):
        return [[0, sum(strengths.get(word, 0) for word in words)]] * len(words)

    tagger = FunctionTagger(scores, ["a", "b"], logits=True)
    text = text_with(300, {10: "for", 150: "against", 290: "weak"})
    [everything] = explain(tagger, text, positions=[100], method="occlusion")
    [some] = explain(tagger, text, positions=[100], method=method, max_features=50)
    effects = np.zeros(300)
    effects[[feature.positions[0] for feature in some.features]] = some.effects
    assert np.count_nonzero(effects) == 3 and effects == pytest.approx(everything.effects)


def test_when_too_many_words_matter_the_strongest_are_kept_and_the_rest_are_not_cleared():
    def scores(texts):
        return [[0, text.count("word") / 500 + 2 * text.count("cue")] for text in texts]

    classifier = FunctionClassifier(scores, ["a", "b"], logits=True)
    [one] = explain(classifier, text_with(600, {555: "cue"}), max_features=20)
    assert len(one.features) <= 20 and one.features[one.effects.argmax()].name == "cue"
    assert not one.is_screened and "a sample of" in one.remark


@settings(max_examples=15)
@given(st.lists(st.integers(0, 999), min_size=3, max_size=3, unique=True))
@example([0, 1, 4])
@example([500, 501, 20])
def test_distant_cues_that_stand_in_for_each_other_are_both_found(places):
    model = SpanFunction(after_a_cue)
    text = text_with(1_000, dict(zip(places, ["Bern", "cue", "cue"], strict=True)))
    [one] = explain(model, text, method="exseqreg-plus")
    assert {f.positions[0] for f, weight, _ in one.rows() if weight > 1} == set(places)
    assert model.queries < 150
