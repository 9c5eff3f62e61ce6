import copy
import os
import subprocess
import sys

import pandas
import pytest

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora import (
    CorpusReader,
    as_sentences,
    iter_corpus,
    load_corpus,
    load_labelled,
    tokenize,
)


@pytest.mark.parametrize(
    "text",
    [
        "Ali geldi. Sonra gitti.\n\n# Hava güzel.",
        "So do I",
        "Bugün o geldi",
        "O geldi",
        "Send an e-mail\nRead my e-book",
        "The word has a tag",
        "1 kişi geldi , 2 kişi gitti ve 3 kişi kaldı",
        "Ankara\nİzmir",
        "  Ays\u0327e geldi. \nIt is 1/2 and/or 3/4",
        "Text, as we know, is hard\nWell, it may be, I think",
        "Eu vi o gato\nEla tem um cão\nNós temos uma casa\nEle come o pão\nTu és meu amigo",
    ],
)
def test_prose_is_one_sentence_a_line(read, text):
    assert read(text) == [Sentence(tokenize(one), written=one) for one in text.splitlines() if one]


@pytest.mark.parametrize(
    "content",
    [
        "Ali\tPER\ngeldi\tNONE\n",
        "Ali PER\nKaya PER\ndün X\ngeldi X\n",
        "Ali 1\nKaya 2\ndün 0\ngeldi 0\n",
        "Ali,NOUN\nKaya,NOUN\n\ndün,ADV\ngeldi,VERB\n",
        "Ali B-PER\n" + "geldi\n" * 30 + "\nbitti\n",
        "Ali/B-PER geldi dün\n",
        "B-PER\nO\n\nO\nB-LOC\n",
        "Ali NNP B-NP\ngeldi VBD B-VP\nve CC O\ngitti VBD B-VP\nsonra RB B-ADVP\n" * 2,
    ],
)
def test_broken_columns_never_pass_for_prose(read, refusal, content):
    message = refusal(content)
    assert "line " in message
    assert "--format text" in message
    assert read(content, format="text")[0].entities is None


def test_a_table_suffix_rules_out_prose(refusal):
    assert "no column holds entity tags" in refusal("Ali dün eve geldi\n", "corpus.csv")


@pytest.mark.parametrize("encoding", ["cp1254", "utf-16"])
def test_other_encodings_are_read_only_when_named(read, refusal, encoding):
    content = "Ali\tB-PER\nışık\tO\n".encode(encoding)
    assert "--encoding" in refusal(content)
    assert read(content, encoding=encoding)[0].words == ("Ali", "ışık")


def test_undecodable_bytes_are_refused_by_line(refusal):
    assert "line 1001: this is not utf-8" in refusal(b"a\tO\n" * 1000 + b"\xfe\tO\n")


@pytest.mark.parametrize("content", ["", "\n \n", "-DOCSTART-\tO\n\n", "word,tag\n"])
def test_a_corpus_without_sentences_is_refused(refusal, content):
    assert "holds no sentences" in refusal(content)


def test_limits_are_named(refusal):
    assert "line 2: 300,001 words in a sentence" in refusal("Bir iki üç.\n" + "a " * 300_001)
    assert "line 1: the line is past the limit" in refusal("söz " * 1_300_000)


def test_bad_arguments_are_refused(read, tmp_path):
    with pytest.raises(InputError, match="no such file"):
        iter_corpus(tmp_path / "missing.conll")
    with pytest.raises(InputError, match="is a folder"):
        load_corpus(tmp_path)
    with pytest.raises(InputError, match="one of conll"):
        read("a", format="xml")
    with pytest.raises(InputError, match="unknown encoding"):
        read("a", encoding="turkish")


def test_sentences_stream_before_the_file_is_read_to_its_end(tmp_path):
    path = tmp_path / "long.conll"
    path.write_bytes(b"Ali\tB-PER\n\n" * 1000 + b"\xff")
    sentences = iter_corpus(path)
    assert next(sentences).words == ("Ali",)
    with pytest.raises(InputError, match="line 2001"):
        list(sentences)


def test_importing_stays_light():
    heavy = {"tensorflow", "lit_nlp", "pooch", "pandas", "pyarrow", "spacy"}
    code = f"import sys, lit_exseqreg.corpora; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "option",
    [{"format": "text"}, {"encoding": "cp1254"}, {"tag_names": ["O", "B-PER"]}],
)
def test_an_option_that_cannot_act_is_refused(option):
    with pytest.raises(InputError, match=f"--{next(iter(option))} has no effect".replace("_", "-")):
        load_corpus("samples:turkish", **option)


def test_an_option_need_act_on_only_one_of_several_corpora(tmp_path):
    (path := tmp_path / "own.txt").write_bytes("Işık geldi\n".encode("cp1254"))
    reader = CorpusReader(format="text", encoding="cp1254")
    assert next(reader.sentences("samples:turkish")).entities
    assert next(reader.sentences(path)).words == ("Işık", "geldi")
    reader.refuse_unused_options()
    with pytest.raises(InputError, match="--label-column has no effect"):
        load_corpus(path, format="text", encoding="cp1254", label_column="tag")


@pytest.mark.parametrize(
    "corpus", [None, 3, b"a", {"a": 1}, [["a"]], pandas.DataFrame({"a": ["b"]})]
)
def test_other_objects_are_refused_with_what_is_accepted(corpus):
    for load in (as_sentences, load_corpus, load_labelled):
        with pytest.raises(InputError, match="a corpus is a path, a catalogue name"):
            load(corpus)


def test_texts_and_sentences_are_a_corpus():
    known = Sentence(("a",))
    assert as_sentences(iter([" b c", known])) == [Sentence(("b", "c"), written=" b c"), known]


def test_a_copy_of_a_corpus_keeps_its_documents(read):
    corpus = read('{"id": "a", "text": "Mira left. Oslo won.", "label": [[11, 15, "LOC"]]}')
    [document] = copy.deepcopy(corpus).documents
    assert (document.id, document.texts) == ("a", corpus.documents[0].texts)


def test_a_brat_file_in_another_encoding_is_named(tmp_path):
    (tmp_path / "a.txt").write_text("Oslo")
    (tmp_path / "a.ann").write_bytes("T1\tİL 0 4\tOslo\n".encode("cp1254"))
    with pytest.raises(InputError, match=r"a\.ann: this is not utf-8"):
        load_corpus(tmp_path)


def test_a_pipe_is_read():
    reading, writing = os.pipe()
    os.write(writing, b"Ali\tB-PER\n")
    os.close(writing)
    assert load_corpus(f"/dev/fd/{reading}")[0].words == ("Ali",)
    os.close(reading)
