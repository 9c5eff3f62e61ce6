from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.corpora import align, map_types

NOUN, VERB = Analysis("yaz", ("Noun",)), Analysis("yaz", ("Verb",))


def analysed(word, gold):
    return Sentence((word,), ((NOUN, VERB),), (gold,))


def test_matches_gain_analyses_and_the_rest_are_left():
    entities = (Region((0,), "PER"),)
    lone, spare = Sentence(("kış",), entities=()), analysed("güz", NOUN)
    aligned, left = align(
        [lone, Sentence(("Yaz",), entities=entities)], [spare, analysed("Yaz", VERB)]
    )
    assert aligned == [lone, Sentence(("Yaz",), ((NOUN, VERB),), (VERB,), entities)]
    assert left == [spare]


def test_repeated_sentences_pair_off_in_order():
    aligned, left = align([Sentence(("yaz",))] * 3, [analysed("yaz", VERB), analysed("yaz", NOUN)])
    assert [sentence.gold_analyses for sentence in aligned] == [(VERB,), (NOUN,), (NOUN,)]
    assert left == []


def test_a_sentence_keeps_its_own_analyses():
    own = analysed("yaz", NOUN)
    assert align([own], [analysed("yaz", VERB)]) == ([own], [])


def test_a_word_over_two_analysed_ones_keeps_its_gold_among_its_candidates():
    suffix = Analysis("da", ("Conj",))
    source = Sentence(("yaz", "da"), ((NOUN, VERB), (suffix,)), (VERB, suffix))
    [aligned], _ = align([Sentence(("yazda",))], [source])
    assert aligned.gold_analyses == (Analysis("yaz", ("Verb", "Conj")),)
    assert list(map(str, aligned.candidates[0])) == ["yaz+Noun+Conj", "yaz+Verb+Conj"]


def test_types_are_renamed_kept_or_dropped():
    entities = tuple(Region((at,), label) for at, label in enumerate(["GPE", "ORG", "DATE"]))
    sentences = [Sentence(("a", "b", "c"), entities=entities), Sentence(("d",))]

    tagged, untagged = map_types(sentences, {"GPE": "LOC", "DATE": "O"})
    assert tagged.entities == (Region((0,), "LOC"), Region((1,), "ORG"))
    assert untagged.entities is None
    assert map_types(sentences, {"ORG": "ORG", "*": "O"})[0].entities == (Region((1,), "ORG"),)


def test_two_types_of_one_span_that_get_one_name_are_one_entity():
    both = Sentence(("Oslo",), entities=(Region((0,), "GPE"), Region((0,), "LOC")))
    assert map_types([both], {"GPE": "LOC"})[0].entities == (Region((0,), "LOC"),)
