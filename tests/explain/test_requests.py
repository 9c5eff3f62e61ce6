import numpy as np
import pytest

from lit_exseqreg import FunctionTagger, InputError, Region, Sentence, explain, iter_explanations
from tests.toys import IOB2, random_tagger, rule_scores, rule_tagger

TEXT = "we met Ada in Bern and Ada left"


def test_the_deciding_context_word_ranks_first():
    _, bern, _ = explain(rule_tagger(), TEXT, method="occlusion")
    effects = {feature.name: effect for feature, _, effect in bern.rows() if effect}
    assert (bern.text, bern.label, set(effects)) == ("Bern", "LOC", {"in", "Bern"})
    assert effects["in"] == pytest.approx(0.90 / 0.96)


def test_one_perturbed_sentence_serves_all_its_entities():
    calls = []
    tagger = FunctionTagger(lambda words: calls.append(words) or rule_scores(words), IOB2)
    assert len(explain(tagger, TEXT)) == 3
    assert len(calls) <= len(TEXT.split()) + 2


@pytest.mark.parametrize(
    ("text", "span", "positions"),
    [
        (TEXT, "Ada", [(2,), (6,)]),
        (TEXT, "in  Bern", [(3, 4)]),
        ("Ankaralı biri Ankara'da", "Ankara", [(2,)]),
        ("see a, b now", "a, b", [(1, 2, 3)]),
    ],
)
def test_a_span_is_explained_wherever_it_occurs(text, span, positions):
    assert [one.region.positions for one in explain(rule_tagger(), text, span=span)] == positions


def test_a_missed_name_is_explained_as_outside_or_for_the_label_asked():
    [missed] = explain(rule_tagger(), "we met ada", span="ada")
    [wanted] = explain(rule_tagger(), "we met ada", span="ada", label="PER")
    assert (missed.label, wanted.label) == ("O", "PER")
    assert missed.probability > 0.9 > wanted.probability


def test_a_region_may_have_gaps_and_keep_to_its_own_words():
    [one] = explain(random_tagger(), TEXT, positions=[4, 1], context=0)
    assert one.text == "met Bern"
    assert [feature.positions for feature in one.features] == [(1,), (4,)]


def test_all_labels_have_effects_that_cancel():
    found = explain(random_tagger(), TEXT, positions=[2, 3], label="all")
    assert [one.label for one in found] == ["PER", "LOC", "O"]
    assert sum(one.probability for one in found) == pytest.approx(1)
    assert np.abs(found[0].effects).max() > 0.01
    assert sum(one.effects for one in found) == pytest.approx(0, abs=1e-12)


def test_too_many_features_are_sampled_uniformly_with_the_seed():
    def sampled(seed):
        [one] = explain(rule_tagger(), TEXT, span="Bern", max_features=2, seed=seed)
        assert one.remark in (
            "a sample of 2 of its 8 features",
            "nothing matters alone: all below 0.001",
        )
        return [feature.positions[0] for feature in one.features]

    assert sampled(3) == sampled(3)
    counts = np.bincount([position for seed in range(200) for position in sampled(seed)])
    assert counts.min() > 30 and counts.max() < 70


def test_sentences_are_numbered_across_batches_and_read_lazily():
    texts = iter(["", *["nobody " * 30 + "Ada"] * 100])
    found = iter_explanations(rule_tagger(), texts, context=0)
    assert next(found).index == 1
    assert texts.__length_hint__() > 0
    assert [one.index for one in found] == list(range(2, 101))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "shap"}, "method must be one of exseqreg"),
        ({"features": "tags"}, "must be one of words"),
        ({"label": "ORG"}, "PER, LOC, O, all"),
        ({"regions": "gold"}, "no gold labels"),
        ({"method": "grad-l2"}, "no gradients"),
        ({"task": "disambiguation"}, "selects no analyses"),
        ({"span": "Zurich"}, "does not contain 'Zurich'"),
        ({"positions": [8]}, "no sentence has a word at position 8"),
        ({"positions": []}, "one or more"),
        ({"samples": 10**6}, "past the limit"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=message):
        explain(rule_tagger(), TEXT, **options)


def test_a_gold_type_that_the_model_lacks_is_named():
    sentence = Sentence(("Ada",), entities=(Region((0,), "PERSON"),))
    with pytest.raises(InputError, match="no label 'PERSON'"):
        explain(rule_tagger(), sentence, regions="gold")
