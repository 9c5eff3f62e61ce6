"""Kinds of file from annotation tools and public corpora, each of which was once misread."""

import json
from pathlib import Path

import pytest

from lit_exseqreg import InputError, Region, Sentence
from lit_exseqreg.corpora import CorpusReader, as_documents, load_corpus, tokenize

CASES = Path(__file__).parent / "field_cases"
MIRA = [("Mira Voss", "PER"), ("Oslo", "LOC")]
ENTITIES = {
    "one-layer-bare.jsonl": [("write tests", "ENTITY")],
    "argilla2.jsonl": MIRA,
    "argilla2-nested.json": MIRA,
    "entity-strings.jsonl": [("林小雨", "PER"), ("杭州", "LOC")],
    "lighttag.json": MIRA,
    "llm-strings.jsonl": MIRA,
    "llm-dict.jsonl": MIRA,
    "gliner2.jsonl": [("Mira Voss", "person"), ("Oslo", "location")],
    "cluener.jsonl": [("林小雨", "name"), ("杭州", "address")],
    "nested-columns.txt": [("Bank of Norway", "ORG"), ("Norway", "GPE"), ("Ida", "PERS")],
    "stray-tag.csv": [("Mira Voss", "PERSON"), ("Oslo", "LOCATION")],
    "hipe-many-comments.tsv": [("Mira Voss", "pers"), ("Oslo", "loc")],
    "enamex.txt": [("Mira Voss", "PERSON"), ("Oslo", "LOCATION")],
    "webanno.tsv": MIRA,
    "whole-document.jsonl": [("Morgan", "PERSON")],
    "half-annotated.json": MIRA,
}


def entities(sentences):
    return [(one.text_at(at), label) for one in sentences for at, label in one.entities or ()]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def span(start, end, label, **more):
    return {"start": start, "end": end, "label": label, **more}


@pytest.mark.parametrize("name", ENTITIES)
def test_each_case_has_its_right_value_before_and_after_sentences_are_added(name, tmp_path):
    assert entities(load_corpus(CASES / name)) == ENTITIES[name]
    label, text, out = ENTITIES[name][0][1], "Ask Ana Li & co", tmp_path / name
    new = Sentence(tokenize(text), written=text).with_spans([(4, 10, label)])
    assert CorpusReader().render([], CASES / name, out, keep_original=True) == {
        out: (CASES / name).read_bytes()
    }
    out.write_bytes(CorpusReader().render([new, new], CASES / name, out, keep_original=True)[out])
    assert entities(load_corpus(out)) == [*ENTITIES[name], *[("Ana Li", label)] * 2]


@pytest.mark.parametrize(
    ("name", "field", "found"),
    [
        ("two-layers.jsonl", "tags_knowledge", [("Rust", "ENTITY")]),
        ("two-layers-typed.jsonl", "place_tags", [("Oslo", "LOC")] * 2),
    ],
)
def test_two_fields_of_tags_need_a_choice(name, field, found):
    with pytest.raises(InputError, match=f"{field}.*--label-column"):
        load_corpus(CASES / name)
    assert entities(load_corpus(CASES / name, label_column=field)) == found


def test_a_record_is_one_text_and_its_sentences_do_not_depend_on_its_entities(read, caplog):
    [document] = as_documents(CASES / "whole-document.jsonl")
    [text] = document.texts
    assert (text.written, text.sentence_starts) == (
        "She called twice. Morgan did not answer.",
        (4,),
    )
    corpus = read(lines({"text": text.written, "label": [[11, 24, "X"]]}))
    assert corpus.documents[0].texts[0].sentence_starts == (4,)
    assert entities(corpus.documents[0].texts) == [("twice. Morgan", "X")]
    assert entities(corpus) == [("twice.", "X"), ("Morgan", "X")]
    assert "cross the start of a sentence: 1" in caplog.text


def test_an_unfinished_task_stays_unfinished(tmp_path):
    like, out = CASES / "half-annotated.json", tmp_path / "more.json"
    done, open_task = as_documents(like)
    assert (done.id, done.metadata, open_task.id) == ("41", {"source": "wire"}, "42")
    assert open_task.texts[0].entities is None
    *own, new = json.loads(
        CorpusReader().render(done.sentences[:1], like, out, keep_original=True)[out]
    )
    assert own == json.loads(like.read_text())
    assert (new["id"], new["data"]) == (43, {"text": "Mira Voss left Oslo."})
    assert new["annotations"] == own[0]["annotations"]
    with pytest.raises(InputError, match="not fully annotated"):
        CorpusReader().render([], like, tmp_path / "more.conll", keep_original=True)


def test_a_stray_tag_is_listed_and_its_word_is_not_annotated(refusal, caplog):
    reader = CorpusReader(list_set_aside=True)
    *others, last = reader.sentences(CASES / "stray-tag.csv")
    assert (len(others), last.words, last.unannotated) == (4, ("See", "Notes"), {1})
    [listed] = reader.set_aside
    assert (listed.place, listed.annotation) == ("line 18", "'P'")
    assert str(listed) in caplog.messages
    assert "line 3: 'P' is not an entity tag" in refusal("a B-X\nb O\nc P\nd O\ne O\n" * 10)


def test_a_models_suggestions_are_read_only_when_named(read, caplog):
    record = {"text": "Oslo", "entities.responses": None, "entities.suggestion": [span(0, 4, "X")]}
    assert read(lines(record))[0].entities is None
    assert "suggestion or draft" in caplog.text
    assert entities(read(lines(record), label_column="entities.suggestion")) == [("Oslo", "X")]
    draft = {"entities.responses": [[span(0, 4, "X")]], "entities.responses.status": ["draft"]}
    assert read(lines(record | draft))[0].entities is None


def test_a_column_of_predictions_is_not_taken_for_nested_entities(read, caplog):
    rows = "Bank B-ORG {}\nof I-ORG {}\nOslo I-ORG {}\nsaid O O\nso O O\n"
    assert entities(read(rows.format("B-ORG", "I-ORG", "B-LOC"))) == [("Bank of Oslo", "ORG")]
    assert "2 spans of further tag columns" in caplog.text
    assert entities(read(rows.format("O", "O", "B-LOC")))[1:] == [("Oslo", "LOC")]


def test_entities_that_start_late_in_the_file_are_found(read):
    content = lines(*[{"text": "a", "mine": []}] * 600, {"text": "b", "mine": [span(0, 1, "X")]})
    corpus = read(content)
    assert (corpus[0].entities, entities(corpus)) == ((), [("b", "X")])


@pytest.mark.parametrize("spans", [[[40, 44, "X"]], [{"start": 0, "end": 4}], {"X": ["Bergen"]}])
def test_a_file_whose_entities_are_all_set_aside_is_refused(refusal, spans):
    assert "None of the file's entities" in refusal(lines({"text": "Oslo", "entities": spans}))


@pytest.mark.parametrize(
    "entity",
    [
        {"text": "five", "type": "number"},
        {"start_offset": 0, "end_offset": 4, "type": "number"},
        {"start": 0, "end": 4, "value": "5", "entity": "number"},
        {"start": 0, "end": 4, "value": {"value": 5}, "entity": "number"},
    ],
)
def test_a_spans_type_or_value_is_not_taken_for_a_tools_own_field(read, entity):
    assert entities(read(lines({"text": "five cats", "entities": [entity]}))) == [
        ("five", "number")
    ]


def test_a_table_of_short_texts_is_known_by_its_spans(read):
    corpus = read('text,label\n去杭州,"[[1, 3, ""LOC""]]"\n你好,[]\n', "short.csv")
    assert entities(corpus) == [("杭州", "LOC")]


def test_a_span_that_parts_a_letter_from_its_accent_is_reported(read, caplog):
    read(lines({"text": "Mira met Jose\u0301", "label": [[0, 4, "PER"], [9, 13, "PER"]]}))
    assert "check offsets" in caplog.text


def test_included_ends_are_decided_for_the_file(read):
    content = lines(
        {"text": "Mira Voss left Oslo now", "label": [[0, 8, "PER"], [15, 18, "LOC"]]},
        {"text": "去杭州了", "label": [[1, 2, "LOC"]]},
    )
    assert entities(read(content)) == [*MIRA, ("杭州", "LOC")]


@pytest.mark.parametrize(
    ("strings", "starts"),
    [
        ({"LOC": ["Oslo"]}, [(0, "LOC"), (6, "LOC")]),
        ({"LOC": ["Oslo"], "ORG": ["Bank of Oslo"]}, [(0, "LOC"), (4, "ORG")]),
        ([["Oslo", "LOC"], ["Oslo", "ORG"]], [(0, "LOC"), (6, "ORG")]),
        ({"Osloite": "PER"}, [(2, "PER")]),
    ],
)
def test_strings_stand_for_their_whole_word_occurrences(read, strings, starts):
    [one] = read(lines({"text": "Oslo, Osloite, Bank of Oslo", "entities": strings}))
    assert [(at[0], label) for at, label in one.entities] == starts


def test_prodigys_binary_answers_give_one_partly_annotated_document(read):
    asked = [
        (span(0, 9, "PER"), "accept"),
        (span(10, 14, "X"), "reject"),
        (span(15, 19, "LOC"), "accept"),
    ]
    task = {"text": "Mira Voss left Oslo", "_view_id": "ner"}
    [one] = read(lines(*(task | {"spans": [s], "answer": answer} for s, answer in asked)))
    assert (entities([one]), one.unannotated) == (MIRA, {2})


def test_prodigys_unnamed_sessions_are_one_annotators(read):
    task = {"text": "Mira Voss left Oslo", "_view_id": "ner", "answer": "accept"}
    days = {"2024-05-06_09-00-00": span(0, 9, "PER"), "2024-05-07_10-30-00": span(15, 19, "LOC")}
    records = (task | {"spans": [one], "_annotator_id": day} for day, one in days.items())
    assert entities(read(lines(*records))) == MIRA


def test_a_later_answer_in_prodigy_adds_to_an_earlier_one_or_corrects_it(read):
    task = {"text": "Mira Voss left Oslo", "_view_id": "ner_manual", "answer": "accept"}
    answers = [[span(0, 4, "PER"), span(15, 19, "LOC")], [span(0, 9, "PER")]]
    [one] = read(lines(*(task | {"spans": spans} for spans in answers)))
    assert (entities([one]), one.unannotated) == (MIRA, frozenset())


def test_several_annotators_in_json_min_give_one_document(read, caplog):
    task = {"id": 7, "text": "Mira Voss left Oslo"}
    first = task | {"annotation_id": 1, "label": [span(0, 9, "PER")]}
    other = {"id": 8, "text": "No", "annotation_id": 2}
    second = task | {"annotation_id": 3, "label": [span(0, 9, "PER"), span(15, 19, "LOC")]}
    corpus = read(json.dumps([first, other, second]))
    assert ([one.id for one in corpus.documents], entities(corpus)) == (["7", "8"], MIRA[:1])
    assert "1 span of further annotators" in caplog.text


@pytest.mark.parametrize(
    "marks",
    [
        {"annotation_agent": "me", "status": "Discarded"},
        {"annotation_id": None, "lead_time": None},
        {"annotations": [{"skipped": True, "result": []}], "label": None},
        {"answer": "accept", "_view_id": "classification", "label": None},
    ],
)
def test_a_record_that_its_tool_calls_unfinished_is_not_annotated(read, marks):
    assert read(lines({"text": "Oslo", "label": [span(0, 4, "X")]} | marks))[0].entities is None


def test_imported_spans_in_json_min_are_not_taken_for_the_answers(refusal):
    task = {"text": "Oslo", "entities": [span(0, 4, "X")], "label": [span(0, 4, "LOC")]}
    assert "--label-column" in refusal(lines(task | {"annotation_id": 1}))


def test_spans_labelled_from_a_taxonomy_are_not_lost_silently(refusal):
    result = {"type": "taxonomy", "value": {"start": 0, "end": 4, "taxonomy": [["A", "B"]]}}
    task = {"data": {"text": "Oslo won"}, "annotations": [{"result": [result]}]}
    assert "without a label" in refusal(lines(task))


def test_annotators_in_older_exports_of_doccano_and_prodigy_are_kept_apart(read):
    text, spans = "Mira Voss left Oslo", [span(0, 9, "PER", user=1), span(0, 4, "PER", user=2)]
    sessions = [{"spans": [one], "answer": "accept", "_session_id": one["user"]} for one in spans]
    for records in ([{"annotations": spans}], sessions):
        assert entities(read(lines(*({"text": text} | one for one in records)))) == MIRA[:1]


def test_a_webanno_span_may_end_inside_a_word_of_a_sentence_on_two_lines(read):
    [one] = read(
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.NamedEntity|identifier|value\n\n\n"
        "#Text=😀 New\n#Text=York-based.\n1-1\t0-2\t😀\t_\t_\t\n1-2\t3-6\tNew\t*[1]\tLOC[1]\t\n"
        "1-3\t7-17\tYork-based\t_\t_\t\n1-3.1\t7-11\tYork\t*[1]\tLOC[1]\t\n1-4\t17-18\t.\t_\t_\t\n"
    )
    assert (one.written, entities([one])) == ("😀 New York-based.", [("New York", "LOC")])


@pytest.mark.parametrize("between", ["", "\n", "#Text=Oslo\n", "\n#Text=Oslo\n"])
def test_a_webanno_sentence_ends_where_the_next_begins(read, between, caplog):
    content = (
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.NamedEntity|value\n\n\n#Text=Mira Voss\n"
        f"1-1\t0-4\tMira\tPER[1]\n\n1-2\t5-9\tVoss\tPER[1]\n{between}2-1\t10-14\tOslo\tLOC\n"
    )
    assert [entities([one]) for one in read(content)] == [MIRA[:1], MIRA[1:]]
    assert not caplog.text
    read(content.replace("LOC", "PER[1]"))
    assert "cut 1 span in two" in caplog.text


@pytest.mark.parametrize("header", ["word,pred,gold", "token,predicted_label,true_label"])
def test_a_column_of_predictions_is_not_taken_for_gold(read, header):
    assert entities(read(f"{header}\nMira,O,B-PER\nVoss,B-LOC,I-PER\n")) == MIRA[:1]


def test_a_conversion_is_announced_once_for_each_output(caplog):
    reader = CorpusReader()
    for _ in range(2):
        reader.render([], CASES / "webanno.tsv", Path("out.jsonl"), keep_original=True)
    assert caplog.text.count("in a new format") == 1


def test_a_class_label_of_minus_one_is_not_annotated(read):
    content = lines(*({"tokens": ["a", "b"], "ner_tags": tags} for tags in ([1, -1], [-1, -1])))
    part, none = read(content, tag_names=["O", "B-X"])
    assert (part.entities, part.unannotated, none.entities) == ((Region((0,), "X"),), {1}, None)


def test_brat_keeps_parts_apart_and_reads_no_triggers(tmp_path):
    (tmp_path / "a.txt").write_text("BRCA1 causes breast/ovarian cancer")
    (tmp_path / "a.ann").write_text(
        "T1\tGene 0 5\tBRCA1\nT2\tCause 6 12\tcauses\nE1\tCause:T2 Agent:T1\n"
        "T3\tDisease 13 19;20 34\tbreast ovarian cancer\n"
    )
    reader = CorpusReader()
    [one] = reader.sentences(tmp_path)
    assert (entities([one]), one.unannotated) == ([("BRCA1", "Gene")], {2, 3})
    assert [each.reason for each in reader.set_aside] == ["event trigger", "discontinuous span"]


@pytest.mark.parametrize(
    ("content", "names", "sizes"),
    [
        ("a O\n\nb B-X\n\nc O\n", "123", [1, 1, 1]),
        ("-DOCSTART- O\n\na O\n\nb B-X\n\nc O\n", "123", [1, 1, 1]),
        ("-DOCSTART- O\n\na O\n\nb B-X\n\n-DOCSTART- O\n\nc O\n", "12", [2, 1]),
        ("a O\n\nb B-X\n\n-DOCSTART- O\n\nc O\n\n-DOCSTART- O\n", "12", [2, 1]),
        ("# newdoc id = p\na O\n\nb B-X\n\n# newdoc id = q\nc O\n", "pq", [2, 1]),
        ("doc,sent,word,tag\np,1,a,O\np,2,b,B-X\nq,1,c,O\n", "pq", [2, 1]),
    ],
)
def test_documents_of_a_column_file(tmp_path, content, names, sizes):
    (like := tmp_path / "a").write_text(content)
    documents = as_documents(like)
    assert [(one.id, len(one.texts)) for one in documents] == list(zip(names, sizes, strict=True))
    like.write_bytes(
        CorpusReader().render(documents[0].texts[:1], like, like, keep_original=True)[like]
    )
    assert [len(one.texts) for one in as_documents(like)] == [*sizes, 1]


def test_metadata(read):
    [columns] = read("# sent_id = s1\n# genre = news\n# text = a\na B-PER\n").documents
    assert (columns.id, columns.metadata) == ("s1", {"genre": "news"})
    [record] = read(lines({"text": "a", "year": 2020, "meta": {"site": "x"}, "n": [1]})).documents
    assert record.metadata == {"year": 2020, "site": "x"}


def test_a_field_of_names_for_each_type_is_named_and_not_passed_over(tmp_path, caplog):
    path = tmp_path / "names.jsonl"
    path.write_text(json.dumps({"text": "Ann left Oslo.", "PER": ["Ann"], "topics": ["travel"]}))
    assert load_corpus(path)[0].entities is None
    assert "'PER'" in caplog.text and "topics" not in caplog.text
