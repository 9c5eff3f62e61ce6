import json

import pytest

from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.corpora import align


def row(number, form, lemma="_", pos="_", features="_", misc="_"):
    return f"{number}\t{form}\t{lemma}\t{pos}\t_\t{features}\t_\t_\t_\t{misc}\n"


TREEBANK = (
    "# text = ellen saa 5 000 #\n"
    + row("1-2", "ellen")
    + row(1, "jos", "jos", "SCONJ")
    + row(2, "en", "ei", "AUX", "Person=1|Polarity=Neg")
    + row(3, "saa", "saada", "VERB")
    + row("3.1", "saa", "saada", "VERB")
    + row(4, "5 000", "5 000", "NUM")
    + row(5, "#", "#", "SYM", misc="SpaceAfter=No|NE=other")
)


def test_words_are_the_syntactic_ones(read):
    [sentence] = read(TREEBANK)
    assert sentence.words == ("jos", "en", "saa", "5 000", "#")
    assert sentence.gold_analyses[1] == Analysis("ei", ("AUX", "Person=1", "Polarity=Neg"))
    assert sentence.candidates is None
    assert sentence.entities is None


def test_alignment_follows_the_written_tokens(read):
    written = Sentence(("ellen", "saa", "5", "000", "#"), entities=())
    [aligned], left = align([written], read(TREEBANK))
    assert list(map(str, aligned.gold_analyses)) == [
        "jos+SCONJ+AUX+Person=1+Polarity=Neg",
        "saada+VERB",
        "5+NUM",
        "000+NUM",
        "#+SYM",
    ]
    assert left == []


@pytest.mark.parametrize("key", ["NER=", "ner=", "NER_TAG=", "NE=", "SpaceAfter=No|name=", ""])
def test_entity_tags_in_misc(read, key):
    [sentence] = read(row(1, "Aino", misc=f"{key}B-PER") + row(2, "tuli", misc=f"{key}O"))
    assert sentence == Sentence(("Aino", "tuli"), entities=(Region((0,), "PER"),))


def test_an_untagged_sentence_has_no_entities_only_where_o_is_never_written(read):
    untagged, name = row(1, "Hei") + "\n", row(1, "Aino", misc="NER=B-PER")
    assert read(untagged + name)[0].entities == ()
    assert read(untagged + name + row(2, "tuli", misc="NER=O"))[0].entities is None


@pytest.mark.parametrize(
    "spellings",
    [
        ["tuli+VERB+Tense=Past", "tuli+NOUN+Case=Nom"],
        ["tuli|~V~VERB|Tense=Past", "tuli|~N~NOUN|Case=Nom"],
    ],
)
def test_the_tagger_authors_json(read, spellings):
    misc = {"ALL_ANALYSES": spellings, "CORRECT_ANALYSIS": spellings[0], "NER_TAG": "B-PER"}
    bare = {"ALL_ANALYSES": [], "NER_TAG": "O"}
    [sentence] = read(row(0, "Tuli", misc=json.dumps(misc)) + row(1, "x", misc=json.dumps(bare)))
    verb, noun = Analysis("tuli", ("VERB", "Tense=Past")), Analysis("tuli", ("NOUN", "Case=Nom"))
    assert sentence.candidates == ((noun, verb), (Analysis("", ("*UNKNOWN*",)),))
    assert sentence.gold_analyses == (verb, None)
    assert sentence.entities == (Region((0,), "PER"),)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        (row(3, "c").replace("\t", " "), "line 3: expected the 10 columns"),
        (row("x", "c"), "line 3: expected a word number"),
        (row(3, "c", misc="NER=B-PER") + row(4, "d", misc="NER=PER"), "line 4: 'PER' is not an"),
        (row(3, "c", misc='{"NER_TAG":'), "expected one whole JSON object"),
        (row(3, "c", misc='{"NER_TAG":1}'), 'line 3: expected text in "NER_TAG"'),
        (row(1, "c"), "line 1: word 3 of this sentence is numbered 1"),
        (row("3-4", "cd"), "line 1: the sentence ends before its words do"),
    ],
)
def test_a_broken_row_is_refused(refusal, last, message):
    assert message in refusal(row(1, "a") + row(2, "b") + last)
