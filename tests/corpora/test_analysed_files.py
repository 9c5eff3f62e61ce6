import pytest

from lit_exseqreg.core.sentence import Analysis, Region
from lit_exseqreg.corpora.analysed import parse_analysis

NOUN, VERB = Analysis("yaz", ("Noun", "Nom")), Analysis("yaz", ("Verb", "Imp"))
GUNGOR = (
    "Ece ece+Noun+Prop ece+Noun+Prop I-PER\n"
    "yaz yaz+Verb+Imp yaz+Verb+Imp yaz+Noun+Nom yaz+Noun+Nom O\n"
)


@pytest.mark.parametrize(
    ("text", "root", "tags"),
    [
        ("gel+Verb+Pos^DB+Adj", "gel", ("Verb", "Pos^DB", "Adj")),
        ("++Punc", "+", ("Punc",)),
        ("c+++Noun", "c++", ("Noun",)),
        ("3+1+Num", "3+1", ("Num",)),
        ("ev+Noun++Prop", "ev", ("Noun", "Prop")),
        ("*UNKNOWN*", "", ("*UNKNOWN*",)),
        ("+", "+", ()),
    ],
)
def test_analyses_split_into_root_and_tags(text, root, tags):
    assert parse_analysis(text) == Analysis(root, tags)


def test_gungor_rows(read):
    [sentence] = read(GUNGOR)
    assert sentence.words == ("Ece", "yaz")
    assert sentence.candidates[1] == (NOUN, VERB)
    assert sentence.gold_analyses[1] == VERB
    assert sentence.entities == (Region((0,), "PER"),)


def test_trmor_candidate_order_does_not_reveal_the_gold_analysis(read):
    first, second = read(
        "\ufeff<DOC> <DOC>+BDTag\r\n<S> <S>+BSTag\r\nyaz yaz+Verb+Imp yaz+Noun+Nom\r\n"
        "</S> </S>+ESTag\r\n<S> <S>+BSTag\r\nyaz yaz+Noun+Nom yaz+Verb+Imp\r\n</S> </S>+ESTag"
    )
    assert first.candidates == second.candidates == ((NOUN, VERB),)
    assert (first.gold_analyses, second.gold_analyses) == ((VERB,), (NOUN,))
    assert first.entities is None


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (
            "e-posta e-posta+Noun e-posta+Noun",
            "expected a word and its analyses, then an entity tag",
        ),
        (
            "New York york+Noun york+Noun I-LOC",
            "expected an analysis such as ev+Noun+A3sg, after a word",
        ),
        ("ev ev" + "+Noun" * 41 + " O", "41 tags in an analysis is past the limit"),
        ("ev " + " ".join(f"ev+T{n}" for n in range(257)) + " O", "257 candidate analyses"),
    ],
    ids=["no tag", "space", "tags", "candidates"],
)
def test_a_broken_row_is_refused_by_line(refusal, row, cause):
    assert f"line 3: {cause}" in refusal(GUNGOR + row)


def test_an_entity_tag_is_not_taken_for_an_analysis(refusal):
    assert "line 1: expected an analysis" in refusal(GUNGOR, format="trmor")
