"""Texts with character offsets: sentences, ways of counting, and what is set aside."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lit_exseqreg import InputError
from lit_exseqreg.core.inputs import recorded_inputs
from lit_exseqreg.corpora import load_corpus
from lit_exseqreg.evaluation import Evaluation
from lit_exseqreg.matching.tagging import match_predictions


def found(sentences):
    """Each entity's offsets into its document, and its label."""
    return [
        (*(one.document_start + offset for offset in one.character_span(positions)), label)
        for one in sentences
        for positions, label in one.entities
    ]


def names(sentences):
    return [one.text_at(entity.positions) for one in sentences for entity in one.entities]


def record(text, spans, **more):
    return json.dumps({"text": text, "spans": spans, **more}) + "\n"


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Voss met Gov. Li in the U.S. today.", '"Why?" she asked.', "See Fig. 2 there."],
        [
            "They took vitamin D.",
            "The dose was 25.",
            "The rest had none.",
            "p53 fell, as Dr. Low had the low dose.",
        ],
        ["we met mira.", "she left"],
        ['He said "Go."', "Then he left!"],
        ["米拉去了奥斯陆。", "银行关门了。"],
    ],
)
def test_documents_are_split_into_sentences(read, sentences):
    text = ("" if "。" in sentences[0] else " ").join(sentences)
    assert [one.written for one in read(record(text, []))] == sentences


def test_headings_end_a_sentence_and_wrapped_lines_do_not(read):
    sentences = read(record("Bank Closes\nIt was run by\nMira Voss\n\nthe end", []))
    assert [one.text for one in sentences] == ["Bank Closes", "It was run by\nMira Voss", "the end"]


def test_no_entity_is_cut(read):
    first, second = read(record("We use Yahoo! Mail daily. It works.", [[7, 18, "PRO"]]))
    assert names([first]) == ["Yahoo! Mail"]
    assert (second.document_start, second.entities) == (26, ())


def test_predictions_are_scored_whatever_their_entities_cover(read):
    text = "We saw ex-Google staff.\nYahoo! Mail is in Oslo."
    gold = read(record(text, [[10, 16, "ORG"], [24, 35, "ORG"], [42, 46, "LOC"]]) * 2)
    guess = read(record(text, [[7, 16, "ORG"], [24, 29, "ORG"], [42, 46, "LOC"]]) * 2)
    assert (len(gold), len(guess)) == (4, 4)
    scores = Evaluation.of(match_predictions(gold.documents, guess.documents))
    assert (scores.per_label["LOC"].f1, scores.per_label["ORG"].f1) == (1, 0)


def test_text_without_full_stops_stays_within_the_limits(read):
    sentences = read(record("word " * 6000, [[490, 1004, "X"]]))
    assert sum(len(one.words) for one in sentences) == 6000
    assert max(len(one.words) for one in sentences) == 100
    assert found(sentences.documents[0].texts) == [(490, 1004, "X")]


PIECES = ["Mira", "left.", "Sa\u0303o", "😀", "ex-Google", "北京", "(x)", "\u200b", "Go!"]


@given(
    st.lists(
        st.tuples(
            st.sampled_from(PIECES), st.sampled_from([" ", "\n", "\r\n", "  "]), st.booleans()
        )
    )
)
def test_offsets_are_true_to_the_document(read, pieces):
    text, spans = " Start ", []
    for piece, gap, is_entity in pieces:
        if is_entity and piece != "\u200b":
            spans.append((len(text), len(text) + len(piece), "X"))
        text += piece + gap
    sentences = read(record(text, spans))
    assert found(sentences) == spans
    assert all(text.startswith(one.written, one.document_start) for one in sentences)


def test_part_of_a_word_may_be_an_entity(read, caplog):
    assert names(
        read(record("Ankara'da ex-Google 서울에", [[0, 6, "A"], [13, 19, "B"], [20, 22, "C"]]))
    ) == ["Ankara", "Google", "서울"]
    assert not caplog.messages
    assert names(read(record("Mira Voss left", [[1, 10, "PER"]]))) == ["ira Voss"]
    assert "1 span with an end in the middle of a word" in caplog.text


@pytest.mark.parametrize("quote", [{}, {"text": "Oslo"}])
@pytest.mark.parametrize(
    ("text", "start"), [("😀😀 in Oslo", 6), ("😀😀 in Oslo", 8), ("a\r\nb\r\nin Oslo", 7)]
)
def test_utf_16_and_line_ends_are_recounted(read, quote, text, start):
    span = {"start": start, "end": start + 4, "labels": ["LOC"]} | quote
    assert found(read(record(text + " now", [span]))) == [(len(text) - 4, len(text), "LOC")]


def test_nothing_is_dropped_silently(read, caplog):
    text = "The Bank of Oslo closed."
    wrong = {"start": 17, "end": 23, "label": "X", "text": "opened"}
    spans = [[12, 16, "LOC"], [4, 17, "ORG"], [4, 16, "ORG"], [0, 8, "X"], [30, 34, "X"], wrong]
    content = record("Fine.", []) + record(text, spans) + record(text, [], answer="reject")
    assert found(read(content)) == [(0, 8, "X"), (4, 16, "ORG"), (12, 16, "LOC")]
    assert {(one.name, one.levelname) for one in caplog.records} == {("lit_exseqreg", "WARNING")}
    assert (
        "set aside 2 misaligned spans, whose offsets do not fit the text (first at line 2)"
        in caplog.text
    )
    assert "set aside 1 example with the answer reject" in caplog.text


def test_no_spans_and_no_annotation_differ(read):
    content = '{"text": "a", "answer": "accept"}\n{"text": "b"}\n{"text": "c", "label": "good"}'
    assert [one.entities for one in read(content)] == [(), None, None]


def test_label_studio_takes_one_finished_annotation(read, caplog):
    def done(label, **flags):
        span = {"value": {"start": 0, "end": 4, "labels": [label]}}
        remark = {"type": "textarea", "value": {"start": 0, "end": 4, "text": ["sure"]}}
        return {
            "result": [
                span,
                remark,
                {"type": "relation", "from_id": "a"},
                {"value": {"choices": ["a"]}},
            ],
            **flags,
        }

    tasks = [
        {"annotations": [done("A", was_cancelled=True), done("B"), done("C", ground_truth=True)]},
        {"annotations": [], "predictions": [done("D")]},
    ]
    first, second = read(json.dumps([{"data": {"body": "Mira left"}} | one for one in tasks]))
    assert (found([first]), second.entities) == ([(0, 4, "C")], None)
    assert "1 span of further annotators" in caplog.text
    assert len(caplog.messages) == 2


def test_an_export_may_be_one_long_line(read):
    assert len(read(json.dumps([{"text": "Hi", "meta": "x" * 600_000}] * 2))) == 2


BRAT = (
    "T1\tPER 0 9\tMira Voss\nR1\tAt Arg1:T1 Arg2:T2\nA1\tNegated T1\n#1\tAnnotatorNotes T1\tok\n"
    "T2\tORG {}\tKestrel Bank\nT3\tX 0 4;10 14\tMira left\nN1\tReference T1 db:1\tx\n"
    "*\tEquiv T1 T2\n"
)


@pytest.mark.parametrize(
    ("start", "line_end", "ranges"),
    [("", "\n", "16 23;24 28"), ("", "\r\n", "17 24;26 30"), ("\ufeff", "\r\n", "16 23;24 28")],
)
def test_brat(tmp_path, caplog, start, line_end, ranges):
    text = start + "Mira Voss left.\nKestrel\nBank closed.\n".replace("\n", line_end)
    (tmp_path / "a.txt").write_bytes(text.encode())
    (tmp_path / "a.ann").write_bytes(BRAT.format(ranges).replace("\n", line_end).encode())
    spans = found(load_corpus(tmp_path / "a.ann"))
    assert [text[start:end] for start, end, _ in spans] == ["Mira Voss", f"Kestrel{line_end}Bank"]
    assert "set aside 1 discontinuous span" in caplog.text


def test_a_folder_of_brat_files(tmp_path):
    (tmp_path / "more").mkdir()
    files = {
        "a.ann": "T1\tPER 0 4\tMira\n",
        "a.txt": "Mira left",
        "more/b.ann": "",
        "more/b.txt": "No",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert [len(one.entities) for one in load_corpus(tmp_path)] == [1, 0]
    assert {tmp_path / name for name in files} <= recorded_inputs().keys()
    (tmp_path / "more/b.ann").write_text("\nT1\tPER zero 2\tNo\n")
    with pytest.raises(InputError, match=r"b\.ann, line 2: expected an annotation"):
        load_corpus(tmp_path)
    (tmp_path / "a.txt").unlink()
    with pytest.raises(InputError, match=r"a\.txt is missing"):
        load_corpus(tmp_path)


def test_pubtator_with_relations(read, caplog):
    content = (
        "7|t|Lithium and tremor\n7|a|it causes tremor.\n7\t0\t7\tLithium\tChemical\tD1\n"
        "7\t29\t35\ttremor\tDisease\t-1\tx|y\n7\tCID\tD1\tD2\n\n8|t|None\n8|a|\n"
    )
    sentences = read(content)
    assert [one.text for one in sentences] == ["Lithium and tremor", "it causes tremor.", "None"]
    assert found(sentences) == [(0, 7, "Chemical"), (29, 35, "Disease")]
    assert not caplog.messages


def test_a_repeated_pubtator_document_keeps_its_entities(read):
    document = "7|t|Lithium\n7|a|It works.\n7\t0\t7\tLithium\tChemical\tD1\n\n"
    assert found(read(document * 2)) == [(0, 7, "Chemical")] * 2
