import enum
import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lit_exseqreg import InputError, SpanFunction, explain
from lit_exseqreg.adapters.returned_spans import read_spans

COUNTS = {
    "UTF-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "UTF-8": lambda text: len(text.encode()),
    "Flair": lambda text: len(re.sub("[\ufe0f\u200b]", "", text)),
}


def found(text, answer):
    spans = read_spans(text, answer)
    return sorted((text[one.start : one.end], one.start, one.label, one.score) for one in spans)


@pytest.mark.parametrize("count", COUNTS.values(), ids=COUNTS)
@given(st.lists(st.sampled_from(["❤️", "🙂", "é\u200b", "in", "Oslo", "New  York"]), max_size=12))
def test_offsets_in_other_units_are_moved_to_the_spans_text(count, words):
    text = " ".join(words)
    names = list(re.finditer("Oslo|New  York", text))
    answer = [
        {"start": count(text[: m.start()]), "end": count(text[: m.end()])}
        | {"text": " ".join(m[0].split()), "label": "LOC"}
        for m in names
    ]
    assert found(text, answer) == sorted((m[0], m.start(), "LOC", 1) for m in names)


def flair(text):
    """What Flair's `Sentence` offers. It drops variation selectors before it counts."""
    kept = text.replace("\ufe0f", "")
    spans = (
        SimpleNamespace(start_position=m.start(), end_position=m.end(), text=m[0])
        for m in re.finditer("Oslo", kept)
    )
    labels = [SimpleNamespace(data_point=span, value="LOC", score=0.9) for span in spans]
    return SimpleNamespace(get_labels=lambda: labels)


@pytest.mark.parametrize("function", [flair, lambda text: flair(text).get_labels()])
def test_flairs_sentence_and_labels(function):
    [one] = explain(function, "We ❤️ Oslo today.")
    assert (one.text, one.label, one.probability) == ("Oslo", "LOC", 0.9)
    assert one.effects.tolist() == [0, 0, 0.9, 0, 0]


@pytest.mark.parametrize(
    "span",
    [
        {"start": 3, "end": 8, "word": "paris", "entity_group": "LOC"},
        {"start": 3, "end": 8, "text": "Paris, France", "label": "LOC"},
        {"start": 3, "end": 8, "text": "In Paris, the Paris.", "label": "LOC"},
        {"start": 3, "end": 8, "name": "the Paris", "label": "LOC"},
        {"start": 3, "end": 7, "text": "Paris", "label": "LOC"},
        {"start": 1, "end": 30, "text": "PARIS", "label": "LOC"},
    ],
)
def test_a_span_moves_only_to_where_its_own_text_stands(span):
    assert found("In Paris, the Paris.", [span]) == [("Paris", 3, "LOC", 1)]


@pytest.mark.parametrize(
    "answer",
    [
        [{"text": "Oslo", "label": "LOC"}],
        [{"entity": "oslo", "type": "LOC"}],
        [{"name": "Oslo", "type": "LOC"}],
        [("Oslo", "LOC")],
        {"LOC": ["Oslo"], "PER": []},
        {"entities": {"LOC": [{"text": "Oslo"}]}},
        {"entities": [{"text": "Oslo", "label": "LOC"}]},
    ],
)
def test_a_string_without_offsets_stands_for_each_whole_occurrence(answer):
    assert found("Oslo, Oslofjord, Oslo", answer) == [("Oslo", 0, "LOC", 1), ("Oslo", 17, "LOC", 1)]


@pytest.mark.parametrize("offsets", [{}, {"start": 3, "end": 7}])
def test_confidence_is_a_score(offsets):
    answer = [{"text": "Oslo", "label": "LOC", "confidence": 0.7} | offsets]
    assert found("In Oslo", answer) == [("Oslo", 3, "LOC", 0.7)]


def test_a_string_that_the_text_lacks_is_left_out_and_said_once(caplog):
    [one] = explain(SpanFunction(lambda text: [("Oslo", "LOC")]), "We like Oslo")
    assert one.effects.tolist() == [0, 0, 1] and caplog.text.count("not in their text") == 1


@pytest.mark.parametrize("span", [{"entity": "Oslo"}, {"label": "LOC"}, {"text": "Oslo"}])
def test_a_string_needs_a_label(span):
    with pytest.raises(InputError, match="a span needs"):
        read_spans("Oslo", [span])


class Kind(str, enum.Enum):
    CITY = "LOC"


@pytest.mark.parametrize(
    "answer",
    [
        {"results": [{"text": "Bogotá", "type": "LOC", "score": 0.4}]},
        {"text": "Bogotá now", "spans": [{"start": 0, "end": 6, "label": "LOC", "score": 0.4}]},
        SimpleNamespace(entities=[SimpleNamespace(text="Bogotá", label=Kind.CITY, score=0.4)]),
        [("bogota", "LOC", 0.4)],
    ],
)
def test_a_wrapper_or_another_spelling_keeps_the_label_and_the_score(answer):
    assert found("Bogotá now", answer) == [("Bogotá", 0, "LOC", 0.4)]


def test_a_tuples_offsets_are_not_taken_for_a_score():
    assert found("Mia, Mia", [("Mia", "PER", 0, 3)]) == [("Mia", 0, "PER", 1)]


def test_a_string_listed_for_each_occurrence_has_a_score_for_each():
    answer = [("Lima", "LOC", 0.9), ("Lima", "LOC", 0.4)]
    assert [one[3] for one in found("Lima or Lima", answer)] == [0.9, 0.4]
    assert [one[3] for one in found("Lima, Lima or Lima", answer)] == [0.9] * 3


@pytest.mark.parametrize("offsets", [{}, {"start": 6, "end": 10}, {"start": 40, "end": 44}])
def test_a_made_up_entity_is_left_out(offsets):
    absent, answer = [], [{"text": "Quito", "label": "city"} | offsets]
    assert read_spans("The city of Lima", answer, absent.append) == [] and absent == ["Quito"]


def test_a_word_piece_stays_at_its_offsets():
    answer = [{"start": 3, "end": 5, "word": "##ez", "entity_group": "PER"}]
    assert found("Lopez", answer) == [("ez", 3, "PER", 1)]


@pytest.mark.parametrize(
    "answer", [{"LOC": ["Oslo"], "PER": None}, [{"name": "Oslo", "category": "LOC"}]]
)
def test_a_language_model_may_write_null_for_none_and_category_for_label(answer):
    assert found("in Oslo", answer) == [("Oslo", 3, "LOC", 1)]
