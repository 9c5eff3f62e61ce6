import pytest
from hypothesis import given
from hypothesis import strategies as st

from lit_exseqreg import InputError, Region, Sentence, evaluate
from lit_exseqreg.text.tokenizer import typed_sentence
from tests.toys import rule_tagger


@pytest.mark.parametrize("words", [("a",) * 300_001, ("a" * 1_001,)])
def test_sentences_past_a_limit_are_refused(words):
    with pytest.raises(InputError, match="past the limit"):
        Sentence(words)


def test_the_text_is_the_written_one_or_else_the_words():
    typed = typed_sentence(" Call (212)  555-0100!")
    assert typed.text == " Call (212)  555-0100!"
    assert typed.text_at([1, 2, 3, 4]) == "(212)  555-0100"
    assert Sentence(("do", "n't")).offsets == ((0, 2), (3, 6))


def test_a_gold_entity_may_be_part_of_a_word():
    sentence = typed_sentence("ex-Google staff in Ankara'da")
    cut = sentence.with_spans([(19, 25, "LOC"), (3, 9, "ORG")])
    assert cut.words == ("ex-", "Google", "staff", "in", "Ankara", "'da")
    assert cut.entities == (Region((1,), "ORG"), Region((4,), "LOC"))
    assert cut.text == sentence.text


@given(st.text("ab u\u0308,李", min_size=1), st.lists(st.integers(0, 12)))
def test_cutting_words_keeps_the_text_and_the_entities_characters(text, cuts):
    sentence = typed_sentence(f"x {text}")
    whole = sentence.with_spans([(0, len(sentence.text), "X")])
    cut = whole.split_at(cuts)
    assert cut.text == whole.text
    assert cut.text_at(cut.entities[0].positions) == whole.text_at(whole.entities[0].positions)


def test_a_sentence_may_be_built_from_lists():
    listed = Sentence(["in", "Rome"], entities=[Region([1], "LOC")])
    assert listed == Sentence(("in", "Rome"), entities=(Region((1,), "LOC"),))
    assert evaluate(rule_tagger(), [listed]).entities.f1 == 1


@pytest.mark.parametrize(
    ("words", "entities", "message"),
    [
        ("in Rome", None, "a list of words"),
        (["in", "Rome"], [(1, 2, "LOC")], "must be Regions"),
        (["in", "Rome"], [Region.span(3, 7, "LOC")], "outside its sentence of 2 words"),
    ],
)
def test_a_malformed_sentence_is_refused(words, entities, message):
    with pytest.raises(InputError, match=message):
        evaluate(rule_tagger(), [Sentence(words, entities=entities)])
