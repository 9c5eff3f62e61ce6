import pytest

from lit_exseqreg import iter_corpus, load_corpus
from lit_exseqreg.api import several_corpora
from lit_exseqreg.corpora import as_sentences

NAME = "samples:english"


@pytest.mark.parametrize(
    "read", [str, load_corpus, iter_corpus, lambda name: load_corpus(name).documents]
)
def test_one_corpus_in_any_form_is_not_taken_for_several(read):
    expected = load_corpus(NAME)
    assert list(map(as_sentences, several_corpora(read(NAME)))) == [expected]
    assert list(map(as_sentences, several_corpora([read(NAME), read(NAME)]))) == [expected] * 2
