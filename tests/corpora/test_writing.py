"""Copies of a corpus with added sentences, in its own format or another."""

import json

import pytest

from lit_exseqreg import InputError, Region, Sentence
from lit_exseqreg.corpora import CorpusReader, as_documents, load_corpus, tokenize

TEXT = "😀 Bank of Oslo won"
FLAT = Sentence(tokenize(TEXT), written=TEXT).with_spans([(2, 14, "ORG")])
NESTED = FLAT.with_spans([(2, 14, "ORG"), (10, 14, "LOC")])


@pytest.fixture
def write(tmp_path):
    """Adds sentences to a file with some content, and gives the path of the result."""

    def write(content, added, name="like.txt", out=None, **options):
        like, out = tmp_path / name, tmp_path / (out or f"out-{name}")
        like.write_bytes(content.encode(options.get("encoding", "utf-8")))
        out.write_bytes(CorpusReader(**options).render(added, like, out, keep_original=True)[out])
        return out

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_line_ends_and_encoding_are_kept_and_no_part_of_speech_is_made_up(write, encoding):
    content = "Oslo NNP B-LOC\r\nMira NNP B-PER"
    new = Sentence(("Go",), entities=())
    written = write(content, [new], encoding=encoding).read_bytes()
    assert written == f"{content}\r\n\r\nGo _ O\r\n\r\n".encode(encoding)


def test_added_offsets_count_as_the_files_own_do(write):
    content = '{"text": "😀😀 Oslo won", "label": [[5, 9, "LOC"]]}\n'
    out = write(content, [FLAT], "like.jsonl")
    assert json.loads(out.read_text().splitlines()[1])["label"] == [[3, 15, "ORG"]]
    assert load_corpus(out)[1] == FLAT


@pytest.mark.parametrize(
    "content",
    [
        "Bank\tB-ORG\tO\nOslo\tI-ORG\tB-LOC\n",
        "Bank\tB-ORG\nOslo\tI-ORG|B-LOC\n",
        '<ENAMEX TYPE="ORG">Bank <ENAMEX TYPE="LOC">Oslo</ENAMEX></ENAMEX>',
        "# global.columns = ID FORM NE\n1\tBank\t1:ORG\n2\tOslo\t1;2:LOC\n",
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.Names|kind\n\n\n#Text=Bank Oslo\n"
        "1-1\t0-4\tBank\tORG[1]\n1-2\t5-9\tOslo\tORG[1]|LOC[2]\n",
    ],
)
def test_nested_entities_are_read_and_written(write, content):
    own, new = load_corpus(write(content, [NESTED]))
    assert own.entities == (Region((0, 1), "ORG"), Region((1,), "LOC"))
    assert (new.words, new.entities) == (NESTED.words, NESTED.entities)


def task(**value):
    return {"data": {"text": "Oslo"}, "annotations": [{"result": [{"value": value}]}]}


def test_added_records_imitate_one_that_has_a_span(write):
    tasks = [task(choices=["news"]), task(start=0, end=4, labels=["LOC"])]
    assert load_corpus(write(json.dumps(tasks), [FLAT], "like.json"))[2] == FLAT
    with pytest.raises(InputError, match="no place for entities"):
        write(json.dumps(tasks[:1]), [FLAT], "like.json")


def test_a_single_record_becomes_a_valid_list(write):
    own = task(start=0, end=4, labels=["LOC"])
    first, _ = json.loads(write(json.dumps(own, indent=1), [FLAT], "like.json").read_bytes())
    assert first == own


def test_argillas_feedback_records_have_one_answer_or_none(write):
    answer = {"user_id": "u", "value": {"start": [0], "end": [4], "label": ["LOC"]}}
    records = [{"text": "Oslo", "q": given, "q-suggestion": None} for given in ([answer], [])]
    out = write(json.dumps(records), [NESTED], "like.json")
    assert [one.entities for one in load_corpus(out)[1:]] == [None, NESTED.entities]
    assert len(json.loads(out.read_bytes())[2]["q"]) == 1


def test_what_a_format_cannot_show_is_refused(write):
    with pytest.raises(InputError, match="overlap"):
        write("Oslo\tB-LOC\n", [NESTED])
    with pytest.raises(InputError, match="not fully annotated"):
        write("Oslo\tB-LOC\n", [Sentence(("a",))])
    with pytest.raises(InputError, match=r"ends in one of .*\.jsonl"):
        write("Oslo\tB-LOC\n", [FLAT], out="out.xlsx")


@pytest.mark.parametrize("new", [FLAT, NESTED])
@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".parquet", ".spacy"])
def test_the_extension_chooses_the_format(write, caplog, suffix, new):
    own, added = load_corpus(write("Oslo\tNNP\tB-LOC\n", [new], out=f"out{suffix}"))
    assert (own.words, own.entities, added) == (("Oslo",), (Region((0,), "LOC"),), new)
    assert "other annotation" in caplog.text


def test_records_become_columns_with_their_documents(write):
    content = '{"text": "Mira left. Oslo won.", "label": [[11, 15, "LOC"]]}'
    out = write(content, [FLAT], "like.jsonl", "out.conll")
    assert [len(one.texts) for one in as_documents(out)] == [2, 1]
    assert [one.entities for one in load_corpus(out)] == [(), (Region((0,), "LOC"),), FLAT.entities]


def test_a_folder_of_brat_files_is_copied(tmp_path):
    like, out = tmp_path / "like", tmp_path / "out"
    like.mkdir()
    own = {"a.txt": b"Mira", "a.ann": b"T1\tPER 0 4\tMira\nA1\tSure T1\n", "annotation.conf": b""}
    own["not-annotated.txt"] = b"Oslo"
    for name, content in own.items():
        (like / name).write_bytes(content)
    files = CorpusReader().render([FLAT], like, out, keep_original=True)
    assert {path.relative_to(out).name: content for path, content in files.items()} == own | {
        "added-1.txt": f"{TEXT}\n".encode(),
        "added-1.ann": b"T1\tORG 2 14\tBank of Oslo\n",
    }


def test_every_docbin_is_recognised_and_missing_tags_stay_missing(tmp_path):
    import spacy

    nlp, path = spacy.blank("en"), tmp_path / "data"
    for number in range(150):
        document = nlp(f"Oslo won {number * 7919} times")
        document.set_ents([document.char_span(0, 4, "LOC")], missing=[document[2:]])
        path.write_bytes(spacy.tokens.DocBin(docs=[document]).to_bytes())
        [one] = load_corpus(path)
        assert (one.entities, one.unannotated) == ((Region((0,), "LOC"),), {2, 3})
