"""Parquet, Hugging Face datasets and DocBin, as their own libraries write and read them."""

import gzip
import io
import pickle
import random
import zipfile

import pytest

import datasets
from lit_exseqreg import InputError, Region, Sentence
from lit_exseqreg.corpora import CorpusReader, as_sentences, load_corpus, load_labelled

NAMES = ["O", "B-PER", "I-PER"]
EXPECTED = [Sentence(("Mira", "Voss", "left"), entities=(Region((0, 1), "PER"),))]


@pytest.fixture(scope="module")
def dataset():
    columns = {
        "tokens": [["Mira", "Voss", "left"]],
        "pos_tags": [[2, 2, 1]],
        "ner_tags": [[1, 2, 0]],
    }
    plain = datasets.Dataset.from_dict(columns)
    return plain.cast_column("ner_tags", datasets.Sequence(datasets.ClassLabel(names=NAMES)))


def test_a_dataset_names_its_tags(dataset):
    assert load_corpus(dataset) == as_sentences(dataset.with_format("numpy")) == EXPECTED
    assert load_corpus(dataset.to_iterable_dataset()) == EXPECTED
    with pytest.raises(InputError, match=r"splits \['train'\]"):
        as_sentences({"train": dataset})


@pytest.mark.parametrize("export", ["to_csv", "to_json"])
def test_its_text_exports_need_the_names(dataset, tmp_path, export):
    getattr(dataset, export)(tmp_path / "data")
    assert load_corpus(tmp_path / "data", tag_names=NAMES) == EXPECTED
    with pytest.raises(InputError, match="--tag-names"):
        load_corpus(tmp_path / "data")


def test_parquet_keeps_the_names_both_ways(dataset, tmp_path):
    like, out = tmp_path / "data.parquet", tmp_path / "out.parquet"
    dataset.to_parquet(like)
    assert load_corpus(like) == EXPECTED
    for source in (dataset, like):
        out.write_bytes(CorpusReader().render(EXPECTED, source, out, keep_original=True)[out])
        assert load_corpus(out) == EXPECTED * 2
    again = type(dataset).from_parquet(str(out), cache_dir=tmp_path)
    assert again.features["ner_tags"].feature.names == NAMES
    assert again.to_list() == [dataset[0], dataset[0] | {"pos_tags": None}]
    out.write_bytes(like.read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged"):
        load_corpus(out)


def test_a_dataset_of_labelled_texts(dataset):
    texts = type(dataset).from_dict({"text": ["Fine!", "Dull"], "label": ["good", "bad"]})
    sentences = load_labelled(texts.class_encode_column("label"))
    hidden = type(dataset).from_dict({"text": ["Fine!"], "label": [-1]})
    assert load_labelled(hidden, tag_names=["bad", "good"])[0].entities is None
    assert [(one.text, one.entities[0].label) for one in sentences] == [
        ("Fine!", "good"),
        ("Dull", "bad"),
    ]


@pytest.mark.parametrize("group", [None, "sc"])
def test_docbin(tmp_path, group):
    spacy = pytest.importorskip("spacy")  # An extra, which CI installs.
    document = spacy.blank("en")("Mira Voss left.  She won't see Oslo.")
    spans = [document.char_span(0, 9, "PER"), document.char_span(31, 35, "LOC")]
    if group:
        document.spans[group] = spans
    else:
        document.ents = spans
    like, out = tmp_path / "train.spacy", tmp_path / "out.spacy"
    spacy.tokens.DocBin(docs=[document]).to_disk(like)
    sentences = load_corpus(like)
    assert [one.document_start for one in sentences] == [0, 17]
    assert sentences[1].words == ("She", "wo", "n't", "see", "Oslo", ".")
    assert [one.entities for one in sentences] == [(Region((0, 1), "PER"),), (Region((4,), "LOC"),)]
    written = spacy.tokens.DocBin().from_bytes(
        CorpusReader().render(sentences, like, out, keep_original=True)[out]
    )
    own, *again = written.get_docs(spacy.blank("en").vocab)
    assert own.to_json() == document.to_json()
    assert [one.text for one in again] == [one.text for one in sentences]
    assert [(one.spans[group] if group else one.ents)[0].text for one in again] == [
        "Mira Voss",
        "Oslo",
    ]


def workbook():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    return stream.getvalue()


UNREAD = {
    "Excel": workbook(),
    "gzip": gzip.compress(b"Ali\tB-PER\n"),
    "pickle": pickle.dumps(["Ali"]),
    "PDF": b"%PDF-1.7\n",
    "binary file": random.Random(0).randbytes(3000),
    "XML": b'<?xml version="1.0"?>\n<doc>Mira left.</doc>',
    "WebAnno TSV": b"#FORMAT=WebAnno TSV 2\n\n#Text=Mira\n1-1\t0-4\tMira\tPER\n",
    "CoNLL-2012": b"#begin document (a); part 000\na 0 0 Mira NNP * - - - - (PERSON) -\n",
    "OpenNLP": b"<START:person> Mira Voss <END> left .\n",
    "Git LFS": b"version https://git-lfs.example/spec/v1\noid sha256:00\nsize 1\n",
    "Python": b"TRAIN_DATA = [('Mira left', {'entities': [(0, 4, 'PER')]})]",
    "BioC": b'{"documents": [{"id": "1", "passages": [{"text": "Mira left"}]}]}',
    "spacy convert": b'[{"id": 0, "paragraphs": [{"sentences": []}]}]',
}


@pytest.mark.parametrize("name", UNREAD)
def test_other_formats_are_refused_by_name(refusal, name):
    message = refusal(UNREAD[name])
    assert name in message
    assert "encoding" not in message
