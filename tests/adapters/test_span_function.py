import re
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lit_exseqreg import InputError, Region, Sentence, SpanFunction, compare, evaluate, explain
from lit_exseqreg.methods import METHODS
from lit_exseqreg.text.tokenizer import typed_sentence

RULES = {
    "PHONE": r"\(\d{3}\) \d{3}-\d{4}",
    "ORG": r"University of [A-Z]\w+|(?<=ex-)Google",
    "LOC": r"(?<=\b(?:in|of) )[A-Z][a-z]+|(?<=在)北京",
}
TEXT = "Call (212) 555-0100, or the ex-Google man in Porto."
BLACK_BOX_METHODS = [name for name, method in METHODS.items() if not method.needs_gradients]


def rules(text):
    found = ((label, match) for label, rule in RULES.items() for match in re.finditer(rule, text))
    return [{"start": one.start(), "end": one.end(), "label": label} for label, one in found]


def repeatable(predict, **options):
    """It is not asked about its first texts twice, so that its queries can be counted."""
    model = SpanFunction(predict, **options)
    model.is_repeatable = True
    return model


def decisive(explanation):
    return [feature.name for feature, _, effect in explanation.rows() if effect > 0.5]


def test_the_function_gets_the_written_text_and_keeps_its_offsets():
    texts = []
    found = explain(repeatable(lambda text: texts.append(text) or rules(text)), TEXT)
    assert texts[0] == TEXT and len(texts) == len(set(texts))
    assert [TEXT[one.start : one.end] for one in found] == ["(212) 555-0100", "Google", "Porto"]
    assert list(map(decisive, found[1:])) == [["ex-", "Google"], ["in", "Porto"]]


def test_text_without_spaces():
    [one] = explain(SpanFunction(rules), "我住在北京。")
    assert (one.start, one.end, decisive(one)) == (3, 5, ["在", "北", "京"])


def test_nested_spans_and_two_labels_on_one_span_are_each_explained():
    def twice(text):
        return [*rules(text), *({**one, "label": "ANY"} for one in rules(text)[:1])]

    found = explain(SpanFunction(twice), "The University of Porto")
    assert [(one.text, one.label, one.probability) for one in found] == [
        ("University of Porto", "ANY", 1),
        ("University of Porto", "ORG", 1),
        ("Porto", "LOC", 1),
    ]
    assert decisive(found[2]) == ["of", "Porto"]


@given(st.text("ab é\u0301-北.\n", min_size=1, max_size=12), st.data())
def test_any_span_of_letters_is_reported_where_the_function_put_it(text, data):
    places = [at for at, character in enumerate(text) if character in "ab北"] or [None]
    first, last = sorted(data.draw(st.tuples(*[st.sampled_from(places)] * 2)), key=places.index)
    if first is not None:
        model = SpanFunction(lambda asked: [(first, last + 1, "X", 0.7)] * (asked == text))
        [one] = explain(model, text)
        assert (one.start, one.end, one.probability) == (first, last + 1, 0.7)


def test_scores_are_probabilities():
    def scored(text):
        return [{**one, "score": 0.9 if "lives" in text else 0.6} for one in rules(text)]

    [one] = explain(SpanFunction(scored), "She lives in Porto")
    assert (one.probability, *one.effects) == pytest.approx([0.9, 0, 0.3, 0.9, 0.9])


@pytest.mark.parametrize("method", BLACK_BOX_METHODS)
def test_labels_without_scores_give_weights_of_an_ordinary_size(method):
    [one] = explain(SpanFunction(rules), "She lives in Porto now", method=method)
    assert set(np.argsort(-one.weights)[:2]) == {2, 3} and 0.1 < np.abs(one.weights).max() < 10


def test_a_label_that_was_never_returned_can_be_asked_about_unless_all_are_listed():
    options = {"span": "porto", "label": "LOC", "features": "casing"}
    [one] = explain(SpanFunction(rules), "She lives in porto", **options)
    assert one.probability == 0 and one.effects.min() == -1
    with pytest.raises(InputError, match="no label 'LOC'"):
        explain(SpanFunction(rules, labels=["PHONE"]), "She lives in porto", **options)


def test_labels_that_appear_late_are_evaluated_and_compared():
    places = [typed_sentence(f"{n} " * 300 + "in Porto") for n in range(4)]
    corpus = [one.with_spans([(603, 608, "LOC")]) for one in places]
    corpus.append(typed_sentence("an ex-Google man").with_spans([(6, 12, "ORG")]))
    assert evaluate(SpanFunction(rules), corpus).entities.f1 == 1
    for seed in range(3):
        options = {"context": 2, "seed": seed, "output": "logit"}
        table = compare(SpanFunction(rules), corpus, ["kernel-shap"], **options)
        assert table.comprehensiveness.iloc[0] == 1


@pytest.mark.parametrize(
    "span",
    [
        (3, 8, "LOC"),
        [np.int64(2), 8, "LOC", np.float32(1)],
        {"start": 3, "end": 8, "entity_group": "LOC", "score": None},
        SimpleNamespace(start=3, end=8, entity_type="LOC", score=1),
        SimpleNamespace(start=1, end=2, start_char=3, end_char=8, label=385, label_="LOC"),
    ],
)
def test_spans_may_be_written_as_libraries_write_them(span):
    [one] = explain(SpanFunction(lambda text: [span] * (text == "in Porto")), "in Porto")
    assert (one.text, one.label, one.probability) == ("Porto", "LOC", 1)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "list of spans"),
        ({"error": "busy"}, "list of spans"),
        (["Porto"], "needs a start and an end"),
        ([{"start": 3, "end": 8}], "needs a start and an end"),
        ([(3, 9, "LOC")], "has 8 characters"),
        ([(3, 8, "LOC", 97)], "not from 0 to 1"),
        ([(3, 8, "LOC", float("nan"))], "not from 0 to 1"),
    ],
)
def test_a_wrong_answer_is_explained(answer, message):
    with pytest.raises(InputError, match=message):
        explain(SpanFunction(lambda text: answer), "in Porto")


def test_a_batched_function_gives_the_same_explanations():
    sizes = []
    batched = SpanFunction(lambda ts: sizes.append(len(ts)) or map(rules, ts), batch_size=4)
    assert repr(explain(batched, TEXT)) == repr(explain(SpanFunction(rules), TEXT))
    assert max(sizes) == 4 and sum(sizes) == batched.queries


@pytest.mark.parametrize("method", BLACK_BOX_METHODS)
def test_the_cost_is_stated_first_and_the_cap_holds(capsys, method):
    model = repeatable(rules, max_queries=10_000)
    explain(model, TEXT, method=method)
    [stated] = re.findall(r"up to ([\d,]+) queries", capsys.readouterr().err)
    assert 10 < model.queries - 1 <= int(stated.replace(",", ""))
    capped = repeatable(rules, max_queries=10)
    with pytest.raises(InputError, match=f"up to {stated} queries, and only 9 of"):
        explain(capped, TEXT, method=method)
    assert capped.queries == 1
    with pytest.raises(InputError, match="takes 20 queries"):
        evaluate(capped, [Sentence((str(n),), entities=()) for n in range(20)])


def test_a_changed_function_is_asked_again():
    cue = ["in"]
    model = SpanFunction(lambda text: [(len(text) - 3, len(text), "X")] * (cue[0] in text))
    assert decisive(explain(model, "up in Rio")[0]) == ["in"]
    cue[0] = "up"
    assert decisive(explain(model, "up in Rio")[0]) == ["up"]


def finds_ann(text):
    return [(text.index("Ann"), text.index("Ann") + 3, "PER")] if "Ann" in text else []


def test_a_gold_type_is_matched_though_the_model_shows_its_own_name_for_it_late():
    model = SpanFunction(finds_ann)
    missed, found = (
        Sentence((name, "left"), entities=(Region((0,), "PERSON"),)) for name in ("Bo", "Ann")
    )
    assert explain(model, missed, regions="gold")[0].probability == 0
    [one] = explain(model, found, regions="gold")
    assert (one.label, one.probability) == ("PER", 1)
    assert evaluate(model, [missed, found]).entities.recall == 0.5


def test_a_mistyped_label_is_not_explained_in_silence(caplog):
    with pytest.raises(InputError, match="calls that PER"):
        explain(SpanFunction(finds_ann), "Ann left", label="person")
    explain(SpanFunction(finds_ann), "Ann left", contrast="PRE")
    assert "not given the label PRE so far, only PER, O" in caplog.text


def test_a_document_stands_for_its_entities():
    span = SimpleNamespace(start_char=3, end_char=8, type="LOC")
    model = SpanFunction(lambda text: SimpleNamespace(ents=[span] * ("Porto" in text)))
    assert [(one.text, one.label) for one in explain(model, "In Porto.")] == [("Porto", "LOC")]
