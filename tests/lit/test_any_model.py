"""Every request of the page, for models with unusual inputs and labels."""

import re
from pathlib import Path

import pytest
from lit_nlp.api import dataset, types
from lit_nlp.api import model as lit_model

import lit_exseqreg.lit
from lit_exseqreg import FunctionTagger, SpanFunction, explain
from lit_exseqreg.lit import page_options
from tests.lit.conftest import serving
from tests.toys import IOB2, rule_scores, rule_tagger


class Entailment(lit_model.Model):
    """Two texts agree if neither says "not"."""

    def input_spec(self):
        return {"premise": types.TextSegment(), "hypothesis": types.TextSegment()}

    def output_spec(self):
        return {"scores": types.MulticlassPreds(vocab=["agree", "differ"], parent="label")}

    def predict(self, inputs):
        denials = ("not" in f"{one['premise']} {one['hypothesis']}".split() for one in inputs)
        return [{"scores": [0.1, 0.9] if denies else [0.8, 0.2]} for denies in denials]


def word_classes(words):
    after_the = [before == "the" for before in ["", *words[:-1]]]
    return [[0.9, 0.1] if is_noun else [0.05, 0.95] for is_noun in after_the]


def places(text):
    return [(*found.span(), "LOC") for found in re.finditer(r"(?<=in )[A-Z]\w+", text)]


PAIRS = dataset.Dataset(
    Entailment().input_spec() | {"label": types.CategoryLabel()},
    [{"premise": "It rains", "hypothesis": "It is not dry", "label": "agree"}],
)


@pytest.mark.parametrize(
    ("model", "data", "headline", "strongest"),
    [
        (Entailment(), PAIRS, "says differ (0.90), but the gold label is agree (0.10)", "not"),
        (FunctionTagger(word_classes, ["NOUN", "X"]), ["see the cat"], "“cat” is NOUN", "the"),
        (SpanFunction(places, max_queries=200), ["we live in Bern"], "“Bern” is LOC", "in"),
    ],
    ids=["two texts", "word classes", "capped queries"],
)
def test_a_question_is_asked_answered_and_edited(model, data, headline, strongest):
    with serving(page_options({"model": model}, {"data": data})) as site:
        inputs = site.post("get_dataset")
        assert site.call("tag", inputs)["rows"][0]["predicted"]
        view = site.call("ask", inputs, question={})
        assert headline in view["headline"]
        question, names = view["question"], [one["name"] for one in view["tables"][0]["features"]]
        shown = [method["name"] for method in view["methods"] if method["on"]]
        assert ("lime" in shown) != isinstance(model, SpanFunction)
        for method in shown:
            row = site.call("weights", inputs, question=question, kind="words", method=method)
            assert row["weights"][names.index(strongest)] > 0.5 * max(row["weights"]) > 0
        removed = [["words", names.index(strongest)]]
        outcome = site.call("remove", inputs, question=question, removed=removed)["text"]
        before, after = map(float, re.findall(r"\d\.\d\d", outcome))
        assert before > 0.5 > after
        if view["causePriority"]:
            assert f"“{strongest}”" in site.call("cause", inputs, question=question)[0]["text"]


def test_another_label_is_explained_from_the_answers_that_are_known():
    text, seen = "we met Ada in Bern", []
    model = FunctionTagger(lambda words: seen.append(words) or rule_scores(words), IOB2)
    with serving(page_options({"model": model}, {"data": [text]})) as site:
        inputs = site.post("get_dataset")
        for label in ("LOC", "PER"):
            seen.clear()
            question = {"span": [14, 18], "label": label}
            row = site.call("weights", inputs, question=question, kind="words", method="lime")
            [expected] = explain(rule_tagger(), text, method="lime", span="Bern", label=label)
            assert any(row["weights"]) and row["weights"] == pytest.approx(expected.weights)
            assert any("<unk>" in words for words in seen) == (label == "LOC")


def test_one_script_holds_all_our_use_of_lits_private_parts():
    """The browser tests show that those parts still work."""
    private = re.compile(r"appState|\w+Service\b|customElements|_\$litType\$|addInitializer")
    scripts = (Path(lit_exseqreg.lit.__file__).parent / "client").glob("*.js")
    users = [script.name for script in scripts if private.search(script.read_text("utf-8"))]
    assert users == ["lit_internals.js"]
