from dataclasses import replace

import pytest

import lit_exseqreg as lx
from lit_exseqreg.diagnosis.cue_kinds import Neighbours
from lit_exseqreg.diagnosis.tagged import tag_corpus
from lit_exseqreg.diagnosis.training import TrainingData
from lit_exseqreg.matching import TypeMatch
from lit_exseqreg.text.names import Mention
from tests.toys import labelled, lookup, mentions

SOUND = mentions("we met {} today", "PERSON", 40) + mentions("it is in {} now", "GPE", 40)


def test_the_sentence_behind_an_error_has_the_wrong_label_and_not_the_most_shared_words():
    wrong = labelled("so it is in Bergen then", Bergen="PERSON")
    similar = labelled("the long road goes north past Oslo", Oslo="GPE")
    test = labelled("the long road goes north past Bergen Ann", Bergen="LOC", Ann="PER")
    tagged = tag_corpus(lookup(Bergen="PERSON", Ann="PERSON", Oslo="GPE"), [test, similar])
    [first, *_] = TrainingData([*SOUND, similar, wrong], tagged.types).behind(
        test, tagged.errors[0]
    )
    assert (first.sentence.text, first.text, first.region.label) == (wrong.text, "Bergen", "PER")


def test_one_name_does_not_crowd_out_another_likeness():
    same_name = [labelled(f"{word} Bergen", Bergen="PERSON") for word in "abcdefgh"]
    same_place = labelled("go past Oslo soon", Oslo="PERSON")
    sound = mentions("go past {} soon", "GPE", 8)
    test = labelled("go past Bergen soon Ann", Bergen="LOC", Ann="PER")
    tagged = tag_corpus(
        lookup(Bergen="PERSON", Ann="PERSON", Oslo="GPE"), [test, labelled("Oslo", Oslo="LOC")]
    )
    training = TrainingData([*SOUND, *sound, *same_name, same_place], tagged.types)
    found = training.behind(test, tagged.errors[0])
    assert {"Bergen", "Oslo"} <= {one.text for one in found}
    assert len({one.sentence.text for one in found}) == 5


def test_the_sentences_behind_a_cue_have_it_with_its_label():
    taught = mentions("we met near {} today", "ORG", 3)
    training = TrainingData(SOUND + taught + mentions("go near {}", "GPE", 3), TypeMatch({}))
    found = training.behind_cue(Neighbours(("near",), (-1,)), "ORG")
    assert {one.sentence.text for one in found} == {one.text for one in taught}


def test_names_labels_and_texts_are_looked_up():
    sentences = [
        labelled("Apple fell", Apple="ORG"),
        labelled("an Apple fell"),
        lx.Sentence(("Apple",)),
    ]
    training = TrainingData(sentences, TypeMatch({}))
    assert training.inside_names("Apple") == (1, 2)
    assert training.is_seen(Mention(lx.Sentence(("APPLE",)), lx.Region((0,))))
    assert training.has_text(labelled("Apple fell")) and not training.has_text(labelled("fell"))
    with pytest.raises(lx.InputError, match="no gold"):
        TrainingData(sentences[2:], TypeMatch({}))


def test_a_word_that_nobody_labelled_is_not_taken_for_no_entity():
    plain = labelled("Ann went to Bergen today", Ann="PERSON")
    partial = replace(labelled("Ann left for Bergen", Ann="PERSON"), unannotated=frozenset({2, 3}))
    test = labelled("Ann is off for Bergen", Ann="PER", Bergen="LOC")
    tagged = tag_corpus(
        lookup(Ann="PERSON", Oslo="GPE"), [test, labelled("Oslo", Oslo="LOC")], progress=False
    )
    training = TrainingData([partial, *SOUND, plain], tagged.types)
    assert training.inside_names("Bergen") == (0, 1)
    found = training.behind(test, tagged.errors[0])
    assert [one.sentence.text for one in found if one.text == "Bergen"] == [plain.text]
    assert training.behind_cue(Neighbours(("for",), (-1,)), "O") == []
    assert [one.text for one in training.behind_cue(Neighbours(("to",), (-1,)), "O")] == ["Bergen"]
