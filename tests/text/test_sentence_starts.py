import pytest

from lit_exseqreg.text.sentences import find_sentence_starts
from lit_exseqreg.text.tokenizer import typed_sentence


def test_only_a_long_typed_text_has_sentences():
    assert typed_sentence("Mira left Oslo. " * 25).sentence_starts == ()
    assert typed_sentence("Mira left Oslo. " * 26).sentence_starts == tuple(range(4, 104, 4))


def test_a_text_without_full_stops_is_cut_outside_names():
    text = typed_sentence("so " * 99 + "Mira Voss " + "went on " * 60)
    assert text.sentence_starts == (102, 200)


@pytest.mark.parametrize("text", ["We use Yahoo! Mail.", "At Kestrel\nBank today.", "Ask Gov. Li."])
def test_what_may_be_a_name_is_not_cut(text):
    assert find_sentence_starts(typed_sentence(text)) == ()
