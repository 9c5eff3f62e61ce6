import pytest

from lit_exseqreg.core.sentence import Region, Sentence

TAGGED = Sentence(("Ayşe", "geldi"), entities=(Region((0,), "PER"),))
NAMES = '{"ner_tag_names": ["O", "B-PER"]}\n'


def test_tags_are_optional_and_escapes_are_normalised(read):
    content = '{"tokens": ["Ays\\u0327e", "geldi"], "ner_tags": ["B-PER", "O"]}\n\n{"tokens":["a"]}'
    assert read(content) == [TAGGED, Sentence(("a",))]


def test_numbered_tags_need_their_names(read, refusal):
    record = '{"id": 7, "tokens": ["Ayşe", "geldi"], "ner_tags": [1, 0]}'
    assert "ner_tag_names" in refusal(record)
    assert read(NAMES + record) == [TAGGED]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ('{"tokens": ["a"], "ner_tags": [-1]}', "tag -1 is not among the 2"),
        ('{"tokens": ["a"], "ner_tags": [true]}', '"ner_tags" must be a list of strings'),
        ('{"tokens": ["a"], "ner_tags": []}', "1 tokens came with 0 ner_tags"),
        ('{"tokens": ["a"], "labels": ["O"]}', 'rename or remove "labels"'),
        ('{"tokens": "a b"}', '"tokens" must be a list of strings'),
        ('{"tokens": [""]}', "the word is empty"),
        ('{"tokens": ["\\ud800"]}', "stands for no character"),
        ('{"tokens": ["a"', "is not one whole JSON object"),
        ('[{"tokens": ["a"]}]', "expected one JSON object on each line"),
        pytest.param("[" * 100_000, "is not one whole JSON object", id="deep"),
    ],
)
def test_a_broken_record_is_refused_by_line(refusal, record, cause):
    message = refusal(NAMES + record)
    assert "line 2:" in message
    assert cause in message
