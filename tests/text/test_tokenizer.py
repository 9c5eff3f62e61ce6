import time
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import locate_words
from lit_exseqreg.corpora import load_corpus, tokenize


@pytest.mark.parametrize(
    "marked",
    [
        "Ali|,| |Ankara'dan| |İzmir’e| |(|trenle|)| |gitti|.",
        "'|Geldim|'| |dedi|...| |“|Neden|?!|”",
        "Prof.| |Dr.| |A.| |Kaya|,| |Gıda| |A.Ş.'nin| |12.| |yılında| |%2,5'lik| |pay| |aldı|.",
        "II.| |Mehmet| |saat| |08.30'da| |1.250| |adım| |attı|;| |yıl| |1453|.",
        "EU:n| |sosiaali-| |ja| |terveysala|:| |esim.| |Etelä-Suomi|,| |Lappi| |jne|.",
        "Angry| |Birds| |-peli| |ilmestyi| |11.12.2009| |tai| |11.| |joulukuuta| |:)",
        "I|'m| |sure| |AT&T| |did|n't| |buy| |O'Brien|'s| |U.S.| |shop| |for| |$|5|.",
        "(|https://example.org/a?b=1|)|,| |ali@example.org|,| |@ali| |#tatil|.",
        "李|明|在|IBM|工|作|。|東|京|へ",
        "iyi|👨‍👩‍👧|🇹🇷|👍🏽|1️⃣| |हिन्दी| |q\u0307r",
    ],
)
def test_text_is_cut_at_the_bars(marked):
    assert tokenize(marked.replace("|", "")) == tuple(marked.replace("|", " ").split())


def test_offsets_count_characters_of_the_text_as_given():
    text = " Ays\u0327e,  Ayşe"
    assert locate_words(text, tokenize(text)) == ((1, 6), (6, 7), (9, 13))
    with pytest.raises(InputError, match="'Can'"):
        locate_words(text, ["Can"])


@given(st.text() | st.text("aAnst1.,:'-@/ \u0307\u200d"))
def test_no_letter_or_digit_is_lost(text):
    words = tokenize(text)
    composed = unicodedata.normalize("NFC", text)
    assert (
        tuple(unicodedata.normalize("NFC", text[a:b]) for a, b in locate_words(text, words))
        == words
    )
    assert list(filter(str.isalnum, "".join(words))) == list(filter(str.isalnum, composed))


@pytest.mark.parametrize("unit", ["a", "a.", "A.", "1.", "+", "a@", "www.", "a-", " ", "\u0307"])
def test_long_runs_take_little_time(unit):
    start = time.process_time()
    tokenize(unit * 20_000)
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    ("treebank", "corpus"),
    [
        ("fi-ud-tdt/fi_tdt-ud-dev.conllu", "fi-turku-ner/dev.tsv"),
        ("hr-ud/hr_set-ud-dev.conllu", "hr-uner/hr_set-ud-dev.iob2"),
    ],
)
def test_most_sentences_are_cut_as_in_the_corpora(corpora_folder, treebank, corpus):
    lines = (corpora_folder / treebank).read_text(encoding="utf-8").split("\n")
    texts = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    pairs = zip(texts, load_corpus(corpora_folder / corpus), strict=True)
    assert sum(tokenize(text) == sentence.words for text, sentence in pairs) > 0.97 * len(texts)
