"""Users' own models and kinds of feature."""

import numpy as np
import pytest

import lit_exseqreg as lx
from lit_exseqreg import Query
from lit_exseqreg.features import Swap, kind
from lit_exseqreg.methods import METHODS
from tests.toys import Endings, rule_tagger

BLACK_BOX_METHODS = [name for name, method in METHODS.items() if not method.needs_gradients]


class WrittenForRelease020(lx.Model):
    """Follows the docs of release 0.2.0. A capitalised word after "in" is a place."""

    labels = ("LOC", "O")

    def predict(self, sentences):
        return [
            tuple(lx.Region((at,), "LOC") for at in range(len(s.words)) if self._at(s.words, at))
            for s in sentences
        ]

    def probabilities(self, queries):
        answers = []
        for sentence, region, features, removed in queries:
            rows = []
            for mask in removed:
                words = list(sentence.words)
                for (_, _, positions), is_removed in zip(features, mask, strict=True):
                    words[positions[0]] = "" if is_removed else words[positions[0]]
                rows.append([0.9, 0.1] if self._at(words, region.positions[0]) else [0.2, 0.8])
            answers.append(np.array(rows))
        return answers

    def _at(self, words, at):
        return at > 0 and words[at - 1] == "in" and words[at].istitle()


def acting(explanation):
    return {feature.name for feature, weight, _ in explanation.rows() if weight > 0.1}


@pytest.mark.parametrize("method", BLACK_BOX_METHODS)
def test_a_model_written_for_release_0_2_0_is_explained(method):
    [one] = lx.explain(WrittenForRelease020(), "We stayed in Bern today", method=method)
    assert (one.text, one.probability, acting(one)) == ("Bern", 0.9, {"in", "Bern"})


@pytest.mark.parametrize("model", [WrittenForRelease020(), rule_tagger()])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"features": "casing"}, {"Bern→bern"}),
        ({"features": "swap"}, {"its context"}),
        ({"features": Swap("x", before="Born in")}, {"the name"}),
        ({"features": "words,casing"}, {"in", "Bern", "Bern→bern"}),
        ({"stand_in": "erase"}, {"in", "Bern"}),
    ],
)
def test_every_kind_of_edit_reaches_any_model(model, options, expected):
    [one] = lx.explain(model, "We stayed in Bern today", span="Bern", **options)
    assert acting(one) == expected


def test_our_tagger_analyses_a_recased_word_as_if_it_were_typed(turkish):
    [one] = lx.explain(turkish, "Dün Işıl geldi.", span="Işıl", label="PER", features="casing")
    [typed] = lx.explain(turkish, "Dün ışıl geldi.", span="ışıl", label="PER")
    assert one.features[1].name == "Işıl→ışıl" and one.effects[1] > 0.3
    assert one.probability - one.effects[1] == pytest.approx(typed.probability, abs=1e-5)


@pytest.mark.parametrize("method", BLACK_BOX_METHODS)
def test_a_new_kind_of_feature_works_with_every_black_box_method(method):
    def scores(words):
        return [[0.1, 0.9] if word.endswith("burg") else [0.9, 0.1] for word in words]

    model = lx.FunctionTagger(scores, ["O", "B-LOC"])
    [one] = lx.explain(model, "they reached Hamburg", method=method, features=Endings.name)
    assert [feature.name for feature in one.features] == ["-ed", "-rg"]
    assert acting(one) == {"-rg"}


def test_a_kind_that_needs_arguments_is_passed_as_an_instance(monkeypatch):
    monkeypatch.setattr(kind, "_BY_NAME", dict(kind._BY_NAME))

    class Listed(lx.FeatureKind):
        name = "listed"

        def __init__(self, words):
            self.words = words

        def find(self, model, sentence, region, nearby):
            return [
                lx.Feature.word(sentence, at) for at in nearby if sentence.words[at] in self.words
            ]

    assert acting(*lx.explain(rule_tagger(), "in Bern", features=Listed({"in"}))) == {"in"}
    assert acting(*lx.explain(rule_tagger(), "in Bern")) == {"in", "Bern"}
    with pytest.raises(lx.InputError, match="built in"):
        type("Mine", (lx.FeatureKind,), {"name": "words", "__module__": __name__})


@pytest.mark.parametrize(
    "edits", [(), lx.MaskWord(0), [lx.MaskWord(0)], (lx.ReplaceWords(0, 1, "Van"),)]
)
def test_malformed_edits_are_refused(edits):
    with pytest.raises(lx.InputError, match="a tuple of"):
        lx.Feature("mine", "x", (0,), edits)


def asks_the_model(model, subject):
    removed = np.eye(len(subject.features), dtype=bool)
    [rows] = model.probabilities([Query(*subject[:3], removed)])
    return -rows[:, subject.labels[0]]


def calls_explain(model, subject):
    return lx.explain(model, subject.sentence, positions=subject.region.positions)[0].weights


@pytest.mark.parametrize("model", [WrittenForRelease020(), rule_tagger()])
@pytest.mark.parametrize("method", [asks_the_model, calls_explain])
def test_a_users_method_can_question_the_model(model, method):
    methods = {"own": method, "occlusion": lx.Request("occlusion")}
    table = lx.compare(model, ["We stayed in Bern today"], methods)
    assert table.comprehensiveness["own"] == table.comprehensiveness["occlusion"] > 0.5
    assert table.queries["own"] >= 5


def test_a_users_method_gets_a_model_that_behaves_like_the_real_one():
    classifier = lx.FunctionClassifier(
        lambda texts: [[len(text) / 99, 1 - len(text) / 99] for text in texts], ["long", "short"]
    )
    options = {"stand_in": "erase", "as_published": True}
    [expected] = lx.explain(classifier, "a dull film", **options)

    def method(model, target):
        with pytest.raises(lx.InputError, match="no gradients"):
            lx.explain(model, target.sentence, method="grad-l2")
        [found] = lx.explain(model, target.sentence, **options)
        assert found.features == expected.features and target.features[1][1:] == ("dull", (1,))
        return found.weights

    assert lx.compare(classifier, ["a dull film"], [method]).queries["method"] == 4


def test_methods_to_compare_may_be_given_in_any_form():
    listed = ["lime", lx.Request("occlusion"), asks_the_model]
    table = lx.compare(rule_tagger(), ["in Bern"], listed, samples=2)
    assert (
        set(table.index) == {"lime", "occlusion", "asks_the_model"} and table.queries["lime"] <= 3
    )
    assert lx.compare(rule_tagger(), ["in Bern"], {"mine": "lime"}).index.tolist() == ["mine"]
    with pytest.raises(lx.InputError, match="two methods are called lime"):
        lx.compare(rule_tagger(), ["in Bern"], ["lime", lx.Request("lime", samples=9)])
