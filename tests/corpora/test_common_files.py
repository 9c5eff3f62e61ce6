"""One small file of each kind that public corpora and annotation tools have."""

import json
import re
import shutil
from pathlib import Path

import pytest

from lit_exseqreg import InputError, Region, Sentence
from lit_exseqreg.corpora import CorpusReader, load_corpus, tokenize

CASES = Path(__file__).parent / "cases"
TEXTS = ["Mira Voss left Oslo today.", "The Kestrel Bank has closed."]
WORDS = list(map(tokenize, TEXTS))
ENTITIES = [(Region((0, 1), "PER"), Region((3,), "LOC")), (Region((1, 2), "ORG"),)]
TAGS = [["B-PER", "I-PER", "O", "B-LOC", "O", "O"], ["O", "B-ORG", "I-ORG", "O", "O", "O"]]
SPANS = [[(0, 9, "PER"), (15, 19, "LOC")], [(4, 16, "ORG")]]
NAMES = ["O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC"]


def columns(row, before="", after="\n", top=""):
    """The two sentences, with `row` as the template of each word's line."""
    text = top
    for s, (words, tags) in enumerate(zip(WORDS, TAGS, strict=True), 1):
        text += before.format(s=s, text=TEXTS[s - 1])
        for i, (w, t) in enumerate(zip(words, tags, strict=True), 1):
            first = f"Sentence: {s}" if i == 1 else ""
            text += row.format(s=s, i=i, w=w, t=t, n=NAMES.index(t), bare=t[-3:], first=first)
        text += after
    return text


def records(make, span=None):
    return [
        make(text, list(words), tags, [span(*one, text[one[0] : one[1]]) for one in spans if span])
        for text, words, tags, spans in zip(TEXTS, WORDS, TAGS, SPANS, strict=True)
    ]


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def offsets(make, span):
    return records(lambda text, words, tags, spans: make(text, spans), span)


def tagged(make):
    return records(lambda text, words, tags, spans: make(words, tags))


def table(header, rows):
    quoted = (",".join('"' + str(cell).replace('"', '""') + '"' for cell in row) for row in rows)
    return "\n".join([header, *quoted]) + "\n"


def triple(start, end, label, quote):
    return [start, end, label]


def studio(start, end, label, quote):
    return {"start": start, "end": end, "text": quote, "labels": [label]}


PLUS = "# global.columns = ID FORM UPOS RONEC:CLASS\n"
KINDS = {
    "conll2003.txt": columns("{w} NNP I-NP {t}\n", top="-DOCSTART- -X- -X- O\n\n"),
    "germeval.tsv": columns("{i}\t{w}\t{t}\tO\n", before="#\tsource\t[2010-03-25]\n"),
    "wnut.conll": columns("{w}\t{t}\n", after="\t\n"),
    "multiconer.conll": columns("{w} _ _ {t}\n", before="# id 0a-{s}\tdomain=en\n"),
    "uner.iob2": columns("{i}\t{w}\t{t}\t-\t-\n", before="# sent_id = {s}\n# text = {text}\n"),
    "kaggle.csv": columns("{first},{w},NN,{t}\n", after="", top="Sentence #,Word,POS,Tag\n"),
    "kaggle-no-header.csv": columns("{first},{w},NN,{t}\n", after=""),
    "pandas.csv": columns("{s}{i},{s},{w},{t}\n", after="", top=",sentence_id,words,labels\n"),
    "word-numbers.csv": columns("{i},{w},{t}\n", after="", top="id,token,ner\n"),
    "blank-rows.csv": columns("{s},{w},{t}\n", after="", top="sent,word,tag\n").replace(
        "B-PER\n", "B-PER\n,,\n\n"
    ),
    "documents.tsv": columns("d1\t{w}\t{t}\n", top="doc\tword\ttag\n"),
    "mixed-case.txt": columns("{w} {t}\n").replace("I-PER", "I-Per"),
    "trailing-spaces.pubtator": (CASES / "pubtator.txt").read_text().replace("\n", " \n"),
    "python-cells.csv": table(
        "text,annotation", offsets(lambda t, s: (t, {"entities": s}), triple)
    ),
    "named-sentences.tsv": columns("s{s}\t{w}\t{t}\n", after=""),
    "windows-csv.csv": columns("{w},{t}\r\r\n", after="\r\r\n"),
    "tag-is-pos.csv": columns("{w},NN,B-NP,{t}\n", top="word,tag,chunk,gold\n"),
    "mit.bio": columns("{t}\t{w}\n"),
    "mit-trailing-tab.bio": columns("{t}\t{w}\t\n"),
    "mit-spaces.bio": columns("{t} {w}\n"),
    "offsets.tsv": columns("{w}\t{i}0\t{i}5\t{t}\n"),
    "comments-alone.conll": columns("{w}\t{t}\n", before="# sent_id = {s}\n", after=""),
    "medline-alone.iob2": columns("{w}\t{t}\n", before="###MEDLINE:{s}\n", after=""),
    "tag-first.tsv": columns("{t}\t{i}0\t{i}5\t{w}\n"),
    "multinerd.tsv": columns("{i}\t{w}\t{t}\n").replace("B-LOC", "B-LOC\tbn:1n\tQ1\tA city."),
    "studio.conll": columns("{w} -X- _ {t}\n", top="-DOCSTART- -X- O\n"),
    "bare-spaces.txt": columns("{w} {bare}\n"),
    "ragged-spaces.txt": columns("{w} {w} {t}\n").replace("Oslo B", "Oslo a b 1 2 B"),
    "slashes.txt": columns("{w}/{t} "),
    "wikiner.txt": columns("{w}|NN|{t} ", top="\n"),
    "misc.conllu": columns("{i}\t{w}\t_\t_\t_\t_\t_\t_\t_\tname={t}\n", before="# text = {text}\n"),
    "numbered.conllup": columns("{i}\t{w}\tX\t{t}\n", top=PLUS)
    .replace("B-PER", "1:PER")
    .replace("I-PER", "1")
    .replace("B-LOC", "2:LOC")
    .replace("B-ORG", "1:ORG")
    .replace("I-ORG", "1")
    .replace("\tO\n", "\t*\n"),
    "hub.jsonl": lines(tagged(lambda w, t: {"tokens": w, "spans": ["PER: x"], "ner_tags": t})),
    "other-names.json": json.dumps(tagged(lambda w, t: {"Words": w, "BIO": t}), indent=1),
    "wrapped.json": json.dumps({"v": 1, "data": tagged(lambda w, t: {"words": w, "tags": t})}),
    "numbered.jsonl": lines([{"ner_tag_names": NAMES}])
    + lines(tagged(lambda w, t: {"id": "7", "tokens": w, "ner_tags": list(map(NAMES.index, t))})),
    "text-and-tags.jsonl": lines(
        records(lambda text, w, t, _: {"full_text": text, "tokens": w, "labels": t})
    ),
    "lists.csv": table("tokens,ner_tags", tagged(lambda w, t: (w, t))),
    "numpy.csv": table("tokens,tags", tagged(lambda w, t: (str(w).replace(",", ""), t))),
    "joined.csv": table("text,labels", tagged(lambda w, t: (" ".join(w), " ".join(t)))),
    "spaced.csv": table("Sentence,Tag", tagged(lambda w, t: (" ".join(w), t))),
    "to-json.jsonl": lines(
        {
            "text": text,
            "ents": [dict(zip(["start", "end", "label"], span, strict=True)) for span in spans],
            "tokens": [{"start": a, "end": b} for a, b in Sentence(words, written=text).offsets],
        }
        for text, words, spans in zip(TEXTS, WORDS, SPANS, strict=True)
    ),
    "gliner.json": json.dumps(
        [
            {"tokenized_text": w, "ner": [[at[0], at[-1], label] for at, label in entities]}
            for w, entities in zip(WORDS, ENTITIES, strict=True)
        ]
    ),
    "dygie.json": json.dumps(
        {"sentences": WORDS, "ner": [[[0, 1, "PER"], [3, 3, "LOC"]], [[7, 8, "ORG"]]]}
    ),
    "doccano-old.jsonl": lines(offsets(lambda text, s: {"data": text, "label": s}, triple)),
    "doccano-relations.jsonl": lines(
        offsets(
            lambda text, s: {"text": text, "entities": s, "relations": [], "Comments": []},
            lambda a, b, label, _: {"id": 1, "label": label, "start_offset": a, "end_offset": b},
        )
    ),
    "studio-min.json": json.dumps(
        offsets(lambda text, s: {"body": text, "mine": s, "annotation_id": 1, "id": 1}, studio)
    ),
    "studio.csv": table("id,text,label", offsets(lambda text, s: (1, text, json.dumps(s)), studio)),
    "annotator.json": json.dumps(
        {"classes": ["PER"], "annotations": offsets(lambda t, s: [t, {"entities": s}], triple)}
    ),
    "dataturks.json": lines(
        offsets(
            lambda text, s: {"content": text, "annotation": s},
            lambda a, b, c, q: {"label": [c], "points": [{"start": a, "end": b - 1, "text": q}]},
        )
    ),
    "ranges.json": json.dumps(
        offsets(
            lambda text, s: {"text": text, "entities": s},
            lambda a, b, label, quote: {"name": quote, "span": [a, b], "type": label},
        )
    ),
    "fields.jsonl": lines(
        {
            "text": text,
            "spans": dict(zip(["start", "end", "label"], zip(*s, strict=True), strict=True)),
        }
        for text, s in zip(TEXTS, SPANS, strict=True)
    ),
}
ODD_ONES = {"fewnerd.txt", "numbered-per-document.csv"}
FILES = [*sorted({path.name for path in CASES.iterdir()} - ODD_ONES), *KINDS]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(CASES, tmp_path_factory.mktemp("kinds") / "cases")
    for name, content in KINDS.items():
        (folder / name).write_bytes(content.encode())
    return folder


def annotations(sentences):
    return [(sentence.words, sentence.entities) for sentence in sentences]


@pytest.mark.parametrize("name", FILES)
def test_every_kind_gives_the_same_sentences(folder, name, caplog):
    sentences = load_corpus(folder / name)
    assert annotations(sentences) == list(zip(WORDS, ENTITIES, strict=True))
    assert not caplog.messages


@pytest.mark.parametrize(
    "name", ["uner.iob2", "misc.conllu", "doccano.jsonl", "prodigy.jsonl", "text-and-tags.jsonl"]
)
def test_written_text_is_kept(folder, name):
    assert [sentence.written for sentence in load_corpus(folder / name)] == TEXTS


def test_types_with_hyphens_and_sentences_numbered_within_documents():
    first, _ = load_corpus(CASES / "fewnerd.txt")
    assert first.entities == (Region((0, 1), "person-actor"), Region((3,), "location-GPE"))
    assert first.written is None
    assert annotations(load_corpus(CASES / "numbered-per-document.csv")) == [
        (("Ayşe", "geldi"), (Region((0,), "PER"),)),
        (("Ali", "gitti"), (Region((0,), "PER"),)),
    ]


@pytest.mark.parametrize("top", ["", "word\ttag\n"])
def test_numbered_tags_in_columns_need_their_names(read, refusal, top):
    content = columns("{w}\t{n}\n", top=top)
    assert "--tag-names" in refusal(content)
    assert [one.entities for one in read(content, tag_names=NAMES)] == ENTITIES


@pytest.mark.parametrize("row", ["{} -X- _ {}\n", "{}\t{}\n"])
def test_a_type_may_hold_spaces(read, row):
    rows = [("Mira", "B-Full Name"), ("Voss", "I-Full Name"), ("left", "O")]
    content = "-DOCSTART- -X- O\n" + "".join(row.format(*cells) for cells in rows)
    assert annotations(read(content)) == [
        (("Mira", "Voss", "left"), (Region((0, 1), "Full Name"),))
    ]


def test_a_short_file_may_have_types_in_mixed_case(read):
    assert read("Mira _ _ B-Person\nleft _ _ O\n")[0].entities == (Region((0,), "Person"),)


def test_positions_after_characters_are_removed_and_written_back(tmp_path):
    like = tmp_path / "weibo.conll"
    like.write_text("米0\tB-PER\n拉1\tI-PER\n10\tO\n21\tO\n岁0\tO\n", encoding="utf-8")
    expected = [(tuple("米拉12岁"), (Region((0, 1), "PER"),))]
    assert annotations(load_corpus(like)) == expected
    new = Sentence(("米拉", "12", "岁"), entities=(Region((0,), "PER"),))
    assert annotations(round_trip(like, [new], tmp_path / "out")) == expected
    assert (tmp_path / "out").read_bytes().strip() == like.read_bytes().strip()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,start,end,label\nMira Voss left,0,9,PER\n", "a row for each span"),
        ("The/DT dog/NN ran/VBD ./.\n", "parts of speech"),
        ('[{"data": {"text": "/data/upload/1/a.txt"}, "annotations": []}]', "links to its text"),
        ("fly to Oslo\tO O B-city\n", "needs a header"),
        ('{"id": "1", "passages": [], "entities": [[0, 1, "X"]]}', "BioC"),
    ],
)
def test_annotations_in_an_unread_layout_do_not_pass_for_text(refusal, content, cause):
    assert cause in refusal(content)


def chat(reply):
    return [{"role": "user", "content": "Mira left."}, {"role": "assistant", "content": reply}]


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize(
    "record",
    [
        {"messages": chat('[{"text": "Mira", "label": "PER"}]')},
        {"messages": chat('{"PER": ["Mira"]}')},
        {"conversations": [{"from": "human", "value": "Mira"}, {"from": "gpt", "value": "[]"}]},
    ],
)
def test_a_chat_whose_reply_holds_the_entities_is_refused(refusal, record, copies):
    assert "is a chat" in refusal(f"{json.dumps(record)}\n" * copies)


def test_a_chat_beside_the_text_is_named(read, caplog):
    [sentence] = read(json.dumps({"text": "Mira left.", "messages": chat('{"PER": ["Mira"]}')}))
    assert sentence.entities is None
    assert "'messages', which was not read" in caplog.text


def test_the_turns_of_an_ordinary_chat_are_texts(read):
    sentences = read(json.dumps({"messages": chat("Oslo is far.")}))
    assert [one.text for one in sentences] == ["Mira left.", "Oslo is far."]


def test_coreference_mentions_are_counted(read, caplog):
    read("1\tMira\t_\tPROPN\t_\t_\t0\troot\t_\tEntity=(1-person)\n")
    assert "set aside 1 coreference mention" in caplog.text


def typed(text, *spans):
    return Sentence(tokenize(text), written=text).with_spans(spans)


NEW = [
    typed('#1, "Ana Li" met ex-Google staff in São Paulo', (5, 11, "PER"), (20, 26, "ORG")),
    typed("Nothing | here; 1,000 a/b"),
    typed("Bank of New Oslo", (0, 16, "ORG")),
]


def round_trip(like, sentences, out, keep_original=False):
    files = CorpusReader().render(sentences, like, out, keep_original=keep_original)
    for path, content in files.items():
        path.write_bytes(content)
    return load_corpus(out)


@pytest.mark.parametrize("name", FILES)
def test_a_file_keeps_its_bytes_and_gains_sentences(folder, name, tmp_path):
    like, out = folder / name, tmp_path / name
    assert CorpusReader().render([], like, out, keep_original=True)[out] == like.read_bytes()
    again = round_trip(like, NEW, out, keep_original=True)
    assert annotations(again) == annotations([*load_corpus(like), *NEW])
    assert out.read_bytes().find(like.read_bytes().rstrip(b"]} \r\n")) == (name == "dygie.json")
    names = [document.id for document in again.documents]
    assert len(set(names)) - len({one.id for one in load_corpus(like).documents}) == len(
        names
    ) - len(load_corpus(like).documents)


@pytest.mark.parametrize("name", FILES)
def test_an_excerpt_has_the_records_of_the_chosen_sentences(folder, name, tmp_path):
    own, out = load_corpus(folder / name), tmp_path / name
    for path, content in CorpusReader().excerpt(own[1:], folder / name, out).items():
        path.write_bytes(content)
    is_one_record = len(own.documents[0].texts[0].sentence_starts) == 1
    assert annotations(load_corpus(out)) == annotations(own if is_one_record else own[1:])


@pytest.mark.parametrize("name", FILES)
def test_sentences_written_like_a_file_are_read_back(folder, name, tmp_path):
    again = round_trip(folder / name, NEW, tmp_path / name)
    assert annotations(again) == annotations(NEW)
    assert again[0].text in (NEW[0].written, " ".join(NEW[0].words))


@pytest.mark.parametrize(
    "name",
    [
        *["bare-types-zero.txt", "header-id.csv", "pipes.iob", "suffix-tags.tsv", "wikiann.txt"],
        *["doccano.jsonl", "tokens-entities.jsonl", "uner.iob2", "mit.bio", "kaggle.csv"],
    ],
)
def test_added_sentences_differ_from_the_files_own_only_in_ids_and_unknown_columns(
    folder, name, tmp_path
):
    round_trip(folder / name, load_corpus(folder / name), tmp_path / name)
    texts = [re.sub(r"added-|\d+", "", (home / name).read_text()) for home in (tmp_path, folder)]
    assert texts[0].strip() == texts[1].strip().replace(",NN,", ",_,")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("B-PER I-PER O", "B-LOC B-LOC I-LOC I-LOC O"),
        ("I-PER I-PER O", "I-LOC B-LOC I-LOC I-LOC O"),
        ("B-PER E-PER O", "S-LOC B-LOC I-LOC E-LOC O"),
        ("U-PER O O", "U-LOC B-LOC I-LOC L-LOC O"),
        ("B-PER M-PER E-PER O", "S-LOC B-LOC M-LOC E-LOC O"),
        ("PER_B PER_I -", "LOC_B LOC_B LOC_I LOC_I -"),
        ("b-per i-per o", "b-loc b-loc i-loc i-loc o"),
    ],
)
def test_the_tag_scheme_is_kept(tmp_path, source, expected):
    like, out = tmp_path / "like.tsv", tmp_path / "out.tsv"
    like.write_text("".join(f"word\t{tag}\n" for tag in source.split()))
    new = Sentence(tuple("vwxyz"), entities=(Region((0,), "LOC"), Region((1, 2, 3), "LOC")))
    assert round_trip(like, [new], out) == [new]
    assert out.read_text().split()[1::2] == expected.split()


@pytest.mark.parametrize("name", ["tr-gungor:test", "fi-finer:dev", "en-uner-ewt:dev"])
def test_catalogue_corpora_survive_a_round_trip(corpora_folder, tmp_path, name):
    sentences = load_corpus(name)[:300]
    assert round_trip(name, sentences, tmp_path / "out") == sentences


def test_sentences_in_memory_are_written_as_json_lines(tmp_path):
    assert round_trip(NEW[:1], NEW[1:], tmp_path / "out.jsonl", keep_original=True) == NEW


def test_a_format_without_entities_cannot_be_written(tmp_path):
    (tmp_path / "prose.txt").write_text("Just a sentence of prose.\n")
    with pytest.raises(InputError, match="no place for entities"):
        round_trip(tmp_path / "prose.txt", NEW, tmp_path / "out")
