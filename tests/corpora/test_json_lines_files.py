import json

import pytest

from lit_exseqreg.core.sentence import Region, Sentence

TAGGED = Sentence(("Ayşe", "geldi"), entities=(Region((0,), "PER"),))
NAMES = '{"ner_tag_names": ["O", "B-PER"]}\n'


def test_tags_are_optional_and_escapes_are_normalised(read):
    content = '{"tokens": ["Ays\\u0327e", "geldi"], "ner_tags": ["B-PER", "O"]}\n\n{"tokens":["a"]}'
    assert read(content) == [TAGGED, Sentence(("a",))]


@pytest.mark.parametrize(
    "fields",
    [
        {"spans": "[{'start': 0, 'end': 4, 'label': 'PER'}]"},
        {"pii_spans": '[{"start": 0, "end": 4, "label": "PER"}]'},
        {"spans": [[0, 4, "PER"], [4, 10, "O"]]},
        {"tokens": [{"text": "Ayşe", "ner": "B-PER"}, {"text": "geldi", "ner": "O"}]},
    ],
)
def test_entities_are_found_in_strings_and_in_tokens(read, fields):
    [sentence] = read(json.dumps({"text": "Ayşe geldi"} | fields))
    assert (sentence.words, sentence.entities) == (TAGGED.words, TAGGED.entities)


def test_spans_that_are_not_read_are_named(read, refusal, caplog):
    unknown = {"text": "Ayşe geldi", "mentions": [{"from": 0, "to": 4, "kind": "PER"}]}
    result = [{"value": {"start": 0, "end": 4, "labels": ["PER"]}}]
    predicted = {"data": {"text": "Ayşe geldi"}, "predictions": [{"result": result}]}
    assert "'mentions'" in refusal(json.dumps(unknown))
    assert read(json.dumps(predicted))[0].entities is None
    assert "1 suggestion or draft in the field 'predictions'" in caplog.text


def test_numbered_tags_need_their_names(read, refusal):
    record = '{"id": 7, "tokens": ["Ayşe", "geldi"], "ner_tags": [1, 0]}'
    assert "--tag-names" in refusal(record)
    assert read(record, tag_names=["O", "B-PER"]) == [TAGGED]
    assert read(NAMES + record) == [TAGGED]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ('{"tokens": ["a"], "ner_tags": [2]}', "tag 2 is not among the 2"),
        ('{"tokens": ["a"], "ner_tags": [true]}', 'text in "tag", not True'),
        ('{"tokens": ["a"], "ner_tags": []}', "1 tokens came with 0 ner_tags"),
        ('{"text": "a", "entities": ["a"]}', 'expected spans in "entities"'),
        ('{"text": "a", "spans": [{"from": 0}]}', "expected a span with a label"),
        ('{"text": "a", "spans": "[{start"}', 'valid JSON or Python in "spans"'),
        ('{"tokens": "a b"}', 'no list of "tokens"'),
        ('{"tokens": ["\\ud800"]}', "stands for no character"),
        ('{"tokens": ["a"', "is not valid JSON"),
        ('[{"tokens": ["a"]}]', "expected an object"),
        pytest.param("[" * 100_000, "is not valid JSON", id="deep"),
    ],
)
def test_a_broken_record_is_refused_by_line(refusal, record, cause):
    message = refusal(NAMES + record)
    assert "line 2:" in message
    assert cause in message


@pytest.mark.parametrize("spans", [[[[0, 2]], [[1, 3]]], [[[0, 5]], [[3, 11]]]])
def test_spans_beside_text_and_tokens_count_words_or_characters_throughout(read, spans):
    records = [
        {"text": text, "tokens": text.split(), "entities": [[*one, "X"] for one in offsets]}
        for text, offsets in zip(["Al Li left", "To New Hope"], spans, strict=True)
    ]
    sentences = read(json.dumps(records))
    assert [one.entities[0].positions for one in sentences] == [(0, 1), (1, 2)]


def test_fields_may_be_named(read):
    record = {"mots": ["Ayşe", "geldi"], "coarse": ["B-X", "O"], "fine": ["B-PER", "O"]}
    assert read(json.dumps(record), text_column="mots", label_column="fine") == [TAGGED]
