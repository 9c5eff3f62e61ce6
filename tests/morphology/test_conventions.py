from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.morphology import harmonise


def corpus(words, *tags):
    return [Sentence((word,), gold_analyses=(Analysis(word, tags),)) for word in words.split()] * 3


FIRST = corpus("myös vain jo", "ADV") + corpus("punainen sininen iloinen", "ADJ", "Degree=Pos")


def test_later_corpora_take_the_conventions_of_the_first():
    second = corpus("myös vain jo", "PART") + corpus("sininen keltainen", "ADJ")
    translated = corpus("myös vain jo", "ADV") + corpus("sininen keltainen", "ADJ", "Degree=Pos")
    assert harmonise([FIRST, second]) == FIRST + translated


def test_a_corpus_that_agrees_keeps_even_surprising_readings():
    second = corpus("punainen", "ADV")
    assert harmonise([FIRST, second]) == FIRST + second


def test_sentences_with_candidates_or_without_analyses_are_left_alone():
    particle = Analysis("jo", ("PART",))
    untouched = [Sentence(("jo",), ((particle,),), (particle,)), Sentence(("jo",))]
    assert harmonise([FIRST, corpus("myös jo", "PART") + untouched])[-2:] == untouched
