import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.morphology import LexiconAnalyzer

WORDS = st.text() | st.text("adnıbIİ':’1.", max_size=8)


@pytest.mark.parametrize(
    ("word", "best"),
    [
        ("okulda", "okul+Noun+Loc"),
        ("OKULDA", "okul+Noun+Loc"),
        ("duvardan", "duvar+Noun+Abl"),
        ("sandalda", "sandal+Noun+Loc"),
        ("çorabı", "çorap+Noun+Acc"),
        ("Isparta’dan", "ısparta+Noun+Prop+Abl"),
        ("?", "?+Punc"),
    ],
)
def test_best_reading_of_known_and_unseen_words(toy_analyzer, word, best):
    assert str(next(iter(toy_analyzer.scores(word, 0)))) == best


def test_only_a_capital_adds_a_proper_reading_to_a_common_word(toy_analyzer):
    common, proper = Analysis("orman", ("Noun", "Nom")), Analysis("orman", ("Noun", "Prop", "Nom"))
    assert {common, proper} <= set(toy_analyzer("Orman"))
    assert common in toy_analyzer("orman")
    assert proper not in toy_analyzer("orman")


def test_keeps_the_candidates_that_the_corpus_never_chose():
    chosen, rejected = Analysis("de", ("Conj",)), Analysis("de", ("Verb", "Imp"))
    corpus = [Sentence(("de",), ((chosen, rejected),), (chosen,))] * 500
    assert LexiconAnalyzer.learn(corpus)("de") == (chosen, rejected)


def test_learns_from_candidates_alone():
    reading = Analysis("ev", ("Noun", "Loc"))
    assert LexiconAnalyzer.learn([Sentence(("evde",), ((reading,),))])("evde") == (reading,)


def test_drops_compound_boundaries_from_roots():
    corpus = [Sentence(("jääkaapin",), gold_analyses=(Analysis("jää#kaappi", ("NOUN",)),))]
    assert LexiconAnalyzer.learn(corpus)("jääkaapin") == (Analysis("jääkaappi", ("NOUN",)),)


def test_does_not_guess_another_analyzers_failure(toy_corpus):
    failure = Analysis("", ("*UNKNOWN*",))
    analyzer = LexiconAnalyzer.learn([*toy_corpus, Sentence(("qwxz",), gold_analyses=(failure,))])
    assert failure in analyzer("qwxz")
    assert failure not in analyzer("aqwxz")


def test_gives_blank_analyses_after_a_corpus_without_morphology():
    assert LexiconAnalyzer.learn([Sentence(("Hi",))])("Hi") == (Analysis("hi", ()),)


@given(word=WORDS)
@example(word="")
@example(word="😀")
@example(word="a" * 1000)
def test_any_string_gets_sorted_distinct_candidates(toy_analyzer, word):
    candidates = toy_analyzer(word)
    assert candidates
    assert candidates == tuple(sorted(set(candidates)))


@given(words=st.lists(WORDS, max_size=5))
def test_a_saved_analyzer_answers_alike_in_any_order(toy_analyzer, words):
    restored = LexiconAnalyzer.from_json(json.loads(json.dumps(toy_analyzer.to_json())))
    assert [restored(word) for word in reversed(words)][::-1] == list(map(toy_analyzer, words))


def test_the_released_format_still_loads():
    saved = {
        "format": 1,
        "language": "tr",
        "threshold": 0.1,
        "tag_sequences": [["Noun", "Loc"]],
        "words": ["ırmakta"],
        "shapes": [0],
        "roots": ["ırmak"],
        "tags": [0],
        "uses": [2],
    }
    analyzer = LexiconAnalyzer.from_json(saved)
    assert analyzer("Irmakta") == (Analysis("ırmak", ("Noun", "Loc")),)
    assert analyzer.to_json() == saved


@pytest.mark.parametrize(
    "damage", [{"format": 2}, {"words": []}, {"tag_sequences": []}, {"uses": None}, {"roots": [1]}]
)
def test_refuses_a_damaged_save(toy_analyzer, damage):
    with pytest.raises(InputError, match="saved analyzer"):
        LexiconAnalyzer.from_json(toy_analyzer.to_json() | damage)
