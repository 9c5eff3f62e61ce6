import numpy as np
import pytest

from lit_exseqreg import (
    FunctionClassifier,
    FunctionTagger,
    InputError,
    Region,
    Sentence,
    SpanFunction,
    compare,
    explain,
    iter_explanations,
)
from tests.toys import IOB2, random_tagger, rule_scores, rule_tagger

TEXT = "we met Ada in Bern and Ada left"


def test_the_deciding_context_word_ranks_first():
    _, bern, _ = explain(rule_tagger(), TEXT, method="occlusion")
    effects = {feature.name: effect for feature, _, effect in bern.rows() if effect}
    assert (bern.text, bern.label, set(effects)) == ("Bern", "LOC", {"in", "Bern"})
    assert effects["in"] == pytest.approx(0.90 * 0.98)


def test_one_perturbed_sentence_serves_all_its_entities():
    calls = []
    tagger = FunctionTagger(lambda words: calls.append(words) or rule_scores(words), IOB2)
    tagger.is_repeatable = True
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


def test_a_sample_keeps_the_region_and_its_neighbours_and_draws_the_rest_evenly():
    def sampled(seed):
        [one] = explain(rule_tagger(), TEXT, span="Bern", max_features=6, seed=seed)
        return [feature.positions[0] for feature in one.features]

    assert sampled(3) == sampled(3)
    counts = np.bincount([position for seed in range(150) for position in sampled(seed)])
    assert counts[2:7].tolist() == [150] * 5
    assert counts[[0, 1, 7]].min() > 30


def test_every_output_says_that_a_long_text_was_sampled():
    [one] = explain(rule_tagger(), "word " * 2_000 + "in Bern", max_features=20)
    assert {f.name for f, _, effect in one.rows() if effect > 0.5} == {"in", "Bern"}
    assert one.to_dict()["sampled"] and one.to_frame()["sampled"].all()
    for shown in (repr(one), one._repr_html_()):
        assert "of its 2002 features; removing the others in blocks changed nothing" in shown


def test_nothing_is_said_of_features_that_were_not_measured():
    constant = FunctionTagger(lambda words: [[0.1, 0.6, 0.1, 0.1, 0.1]] * len(words), IOB2)
    [one] = explain(constant, TEXT, positions=[0], max_features=4)
    assert "nothing matters" not in one.remark and "the others may matter" in one.remark


@pytest.mark.parametrize("as_published", [False, True])
def test_a_changed_model_is_asked_afresh_about_a_span(as_published):
    row = {"B-PER": 0.9, "O": 0.1}
    tagger = FunctionTagger(lambda words: [row], IOB2)
    assert explain(tagger, "Ada", span="Ada", as_published=as_published)[0].label == "PER"
    row["I-LOC"] = row.pop("B-PER")
    assert explain(tagger, "Ada", span="Ada", as_published=as_published)[0].label == "LOC"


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
        ({"method": "lime", "samples": 10**6}, "past the limit"),
        ({"samples": 10}, "exseqreg has no option samples: it is for lime"),
        ({"method": "lime", "steps": 3}, "no option steps"),
        ({"method": "occlusion", "output": "logit"}, "no option output"),
        ({"span": "Ada", "regions": "gold"}, "not both"),
        ({"features": "swap", "context": 1}, "has no effect"),
        ({"features": "casing", "stand_in": "erase"}, "take no stand-in"),
        ({"contrast": "ORG"}, "the contrast must be"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=message):
        explain(rule_tagger(), TEXT, **options)


def test_texts_without_gold_labels_are_passed_over_however_many_come_together():
    seen = set()
    model = SpanFunction(lambda text: seen.add(text) or [(0, 3, "PER")])
    model.is_repeatable = True
    unlabelled = [Sentence((f"w{n}",) * 600) for n in range(4)]
    corpus = [*unlabelled, Sentence(("Ada", "left"), entities=(Region((0,), "PER"),)), *unlabelled]
    assert [(one.index, one.text) for one in explain(model, corpus, regions="gold")] == [(4, "Ada")]
    assert compare(model, corpus, ["occlusion"], regions="gold").examples.tolist() == [1]
    assert max(map(len, seen)) < 10


def test_a_record_is_not_tagged_to_match_types_that_are_known_to_differ(monkeypatch):
    model, sentence = rule_tagger(), Sentence(("in", "Bern"), entities=(Region((1,), "LOC"),))
    monkeypatch.setattr(model, "predict", None)
    assert [one.label for one in explain(model, sentence, regions="gold")] == ["LOC"]


def test_a_gold_type_that_the_model_lacks_is_named():
    sentence = Sentence(("tea",), entities=(Region((0,), "DRINK"),))
    with pytest.raises(InputError, match="--match PER=DRINK"):
        explain(rule_tagger(), sentence, regions="gold")


@pytest.mark.parametrize(
    "options",
    [
        {"positions": 2},
        {"positions": "2"},
        {"features": ["words"]},
        {"span": (2, 4)},
        {"context": "1"},
        {"max_features": 2.5},
        {"as_published": "false"},
    ],
)
def test_an_option_of_the_wrong_type_is_named(options):
    with pytest.raises(InputError, match=f"{next(iter(options))} must be"):
        explain(rule_tagger(), TEXT, **options)


def test_the_smallest_sample_still_has_the_region_and_its_neighbours():
    [one] = explain(rule_tagger(), "in Bern now", max_features=1)
    assert [feature.name for feature in one.features] == ["in", "Bern", "now"]


@pytest.mark.parametrize(
    ("options", "opening"),
    [
        ({}, "nothing matters alone"),
        ({"context": 1}, "among these 2 words, nothing matters alone"),
        ({"features": "casing"}, "among these 4 features, nothing matters alone"),
    ],
)
def test_nothing_matters_is_said_only_of_the_features_that_were_chosen(options, opening):
    constant = FunctionTagger(lambda words: [[0.1, 0.6, 0.1, 0.1, 0.1]] * len(words), IOB2)
    [one] = explain(constant, TEXT, positions=[0], **options)
    assert one.remark.startswith(opening)


def test_context_is_refused_for_a_classifier():
    classifier = FunctionClassifier(lambda texts: [[0.2, 0.8]] * len(texts), ["a", "b"])
    with pytest.raises(InputError, match="no effect on a classifier"):
        explain(classifier, TEXT, context=1)


def test_a_contrast_between_two_labels_that_are_never_given_is_called_undefined():
    model = SpanFunction(lambda text: [], labels=["PER", "LOC"])
    [one] = explain(model, TEXT, span="Bern", label="PER", contrast="LOC")
    assert "neither side" in one.remark


def test_a_gold_region_is_explained_under_the_type_that_the_model_gives_it(caplog):
    model = SpanFunction(lambda text: [(3, 7, "GPE")] if text.endswith("in Bern") else [])
    sentence = Sentence(("in", "Bern"), entities=(Region((1,), "LOC"),))
    [one] = explain(model, sentence, regions="gold")
    assert (one.label, one.probability) == ("GPE", 1) and "GPE as LOC" in caplog.text


def test_the_users_matching_names_gold_regions_in_every_batch():
    tea, bern = (Sentence(("tea",) * 900, entities=(Region((0,), t),)) for t in ("DRINK", "CITY"))
    options = {"regions": "gold", "context": 0, "match": {"PER": "DRINK", "LOC": "CITY"}}
    found = explain(rule_tagger(), [tea, tea, bern], **options)
    assert [one.label for one in found] == ["PER", "PER", "LOC"]
    assert compare(rule_tagger(), [tea, bern], ["lime"], **options).examples.tolist() == [2]
    with pytest.raises(InputError, match="no type CITY"):
        explain(rule_tagger(), tea, **options)
    with pytest.raises(InputError, match="needs gold regions"):
        explain(rule_tagger(), tea, match=False)


def test_a_comparison_leaves_out_a_text_on_which_the_model_fails(caplog):
    model = SpanFunction(lambda text: [(0, 3, "PER", 1 / ("boom" not in text))])
    assert compare(model, ["Ada left", "Ada boom", "Bob left"], ["lime"]).examples.tolist() == [2]
    assert "failed on 'Ada boom'" in caplog.text
