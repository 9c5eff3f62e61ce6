import pytest

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.morphology import LexiconAnalyzer, analyse, analyse_held_out

NOUN, VERB = Analysis("yaz", ("Noun",)), Analysis("yaz", ("Verb",))


def test_fills_only_missing_candidates_sorted_and_without_repeats():
    analysed = Sentence(("yaz",), ((VERB,),))
    plain = Sentence(("yaz", "Qwx"), entities=(Region((1,), "PER"),))
    answers = {"yaz": [VERB, ("yaz", ["Noun"]), VERB], "Qwx": []}
    kept, filled = analyse([analysed, plain], answers.__getitem__)
    assert kept is analysed
    assert filled.candidates == ((NOUN, VERB), (Analysis("Qwx", ()),))
    assert filled.entities == plain.entities


@pytest.mark.parametrize(
    "answer",
    [
        None,
        "yaz+Noun",
        NOUN,
        ["yaz+Noun"],
        [Analysis("yaz", "Noun")],
        [Analysis(None, ())],
        [Analysis("yaz", (1,))],
        [Analysis("yaz", ("Noun",) * 41)],
        [Analysis(str(number), ()) for number in range(257)],
    ],
)
def test_names_the_word_that_got_a_malformed_answer(answer):
    with pytest.raises(InputError, match="'yaz'"):
        analyse([Sentence(("yaz",))], lambda word: answer)


def test_no_copy_of_a_sentence_is_analysed_from_memory(toy_corpus):
    secret = Analysis("gizli", ("Secret",))
    rare = Sentence(("gizli",), ((secret,),), (secret,))
    corpus = [rare, *toy_corpus, rare]
    sentences = [*corpus, Sentence(("gizli",)), Sentence(("gizli", "."))]

    *held_out, other = analyse_held_out(sentences, learn_from=corpus)

    assert not any(secret in sentence.candidates[0] for sentence in held_out)
    assert other.candidates == tuple(map(LexiconAnalyzer.learn(corpus), other.words))
    assert secret in other.candidates[0]
    assert [s.gold_analyses for s in held_out] == [s.gold_analyses for s in sentences[:-1]]


def test_held_out_candidates_still_generalise(toy_corpus):
    analysed = analyse_held_out(toy_corpus, learn_from=toy_corpus)
    hits = [s.gold_analyses[0].tags in {a.tags for a in s.candidates[0]} for s in analysed]
    assert len(hits) / 2 < sum(hits) < len(hits)


def test_a_wrapping_analyzer_is_given_the_held_out_lexicon(toy_corpus):
    def wrap(lexicon):
        return lambda word: [Analysis(word, ("Known" if lexicon.knows(word) else "New",))]

    sentences = [Sentence(("duvar",)), Sentence(("duvar", "."))]
    analysed = analyse_held_out(sentences, learn_from=toy_corpus, wrap=wrap)
    assert [sentence.candidates[0][0].tags for sentence in analysed] == [("New",), ("Known",)]


def test_held_out_analysis_needs_no_morphology():
    (sentence,) = analyse_held_out([Sentence(("a",))], learn_from=[])
    assert sentence.candidates == ((Analysis("a", ()),),)
