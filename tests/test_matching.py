"""Matching types and pairing spans, which every command's counts come from."""

import re
import sys
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nervaluate import Evaluator

import lit_exseqreg as lx
from lit_exseqreg import Region, Sentence
from lit_exseqreg.core.documents import Corpus, Document
from lit_exseqreg.diagnosis.tagged import tag_corpus
from lit_exseqreg.fixing import diff
from lit_exseqreg.matching import match_types
from lit_exseqreg.matching.errors import find_errors
from lit_exseqreg.report import build_report
from tests.toys import IOB2, entities_from_tags, labelled, lookup

TAGS = st.lists(st.sampled_from(IOB2), min_size=9, max_size=9)
ONTONOTES = [
    "PERSON",
    "NORP",
    "FAC",
    "ORG",
    "GPE",
    "LOC",
    "PRODUCT",
    "EVENT",
    "WORK_OF_ART",
    "DATE",
    "TIME",
    "MONEY",
]


@pytest.mark.skipif(sys.version_info < (3, 11), reason="nervaluate 1 needs Python 3.11")
@given(TAGS, TAGS)
def test_the_kinds_are_nervaluates_except_that_a_piece_is_not_spurious(gold_tags, predicted_tags):
    gold, predicted = map(entities_from_tags, (gold_tags, predicted_tags))
    # The entity that both sides share keeps either from being empty, which nervaluate refuses.
    spans = (
        [[{"label": label, "start": at[0], "end": at[-1]} for at, label in (*side, ((20,), "PER"))]]
        for side in (gold, predicted)
    )
    counts = Evaluator(*spans, tags=["PER", "LOC"], loader="dict").evaluate()["overall"]
    strict, any_type, errors = counts["strict"], counts["exact"], find_errors(gold, predicted)
    assert Counter(error.kind for error in errors) == Counter(
        missed=strict.missed,
        spurious=strict.spurious - sum(len(error.pieces) for error in errors),
        boundary=any_type.incorrect,
        type=strict.incorrect - any_type.incorrect,
    )
    spurious = (error.predicted for error in errors if error.kind == "spurious")
    assert not any(one.overlaps(truth) for one in spurious for truth in gold)


@pytest.mark.parametrize(
    ("gold", "predicted", "kind", "labels"),
    [
        ([Region((1,), "PER")], [], "missed", ("O", "PER")),
        ([], [Region((1,), "LOC")], "spurious", ("LOC", "O")),
        ([Region((1,), "PER")], [Region((1,), "LOC")], "type", ("LOC", "PER")),
        ([Region((1, 2), "PER")], [Region((1,), "PER")], "boundary", ("PER", "O")),
        (
            [Region((1, 2), "PER")],
            [Region((1,), "PER"), Region((2,), "LOC")],
            "boundary",
            ("PER", "O"),
        ),
    ],
)
def test_an_error_names_the_label_that_won_and_the_right_one(gold, predicted, kind, labels):
    [error] = find_errors(gold, predicted)
    assert (error.kind, error.labels, error.region_to_explain.positions) == (kind, labels, (1,))


@pytest.mark.parametrize(
    ("ours", "theirs", "renamed"),
    [
        (
            ONTONOTES,
            ["PER", "LOC", "ORG"],
            {"PERSON": "PER", "FAC": "LOC", "GPE": "LOC"},
        ),
        (["NORP", "DATE", "ORG"], ["MISC", "ORG"], {"NORP": "MISC"}),
        (["PER", "LOC"], ["PERSON", "GPE", "DATE"], {"PER": "PERSON", "LOC": "GPE"}),
        (["GPE", "LOC"], ["GPE", "LOC"], {}),
        (["LOC"], ["GPE", "LOC"], {}),
        (
            ["ORG", "WORK_OF_ART"],
            ["corporation", "creative-work"],
            {"ORG": "corporation", "WORK_OF_ART": "creative-work"},
        ),
        (["NRP", "LOCATION", "EMAIL_ADDRESS"], ["NORP", "LOC"], {"NRP": "NORP", "LOCATION": "LOC"}),
    ],
)
def test_known_schemes_are_matched_many_to_one(ours, theirs, renamed):
    assert match_types(ours, theirs).renamed == renamed


def test_other_types_are_matched_by_distinct_names_and_not_by_mentions():
    model = lookup(Borrower="Z", Rome="Z", Bern="Z", Oslo="Z")
    corpus = [labelled("the Borrower", Borrower="PER")] * 50
    corpus += [labelled(f"in {name}", **{name: "PLACE"}) for name in ("Rome", "Bern", "Oslo")]
    assert lx.evaluate(model, corpus).types.renamed == {"Z": "PLACE"}


def test_a_type_is_not_moved_to_excuse_a_mistake():
    corpus = [labelled("Ann and Bob at Acme", Ann="PER", Bob="PER", Acme="ORG")]
    for wrong in ("ORG", "MISC", "DATE"):
        types = lx.evaluate(lookup(Ann=wrong, Bob=wrong, Acme="ORG"), corpus).types
        assert not types.renamed


def test_misc_does_not_take_a_type_whose_names_the_corpus_leaves_unmarked():
    laws = {f"Act{number}": "LAW" for number in range(12)}
    corpus = [labelled(" ".join([*laws, "Finnish"]), Finnish="MISC")]
    found = lx.evaluate(lookup(**laws, Finnish="NORP"), corpus)
    assert (found.types.renamed, found.entities.f1) == ({"NORP": "MISC"}, 1)


def test_a_user_changes_the_matching_or_turns_it_off():
    model = lookup(Ann="PER", Rome="GPE", Pier="FAC")
    corpus = [labelled("Ann in Rome on the Pier", Ann="PER", Rome="LOC")]
    assert lx.evaluate(model, corpus).entities.precision == 2 / 3
    assert lx.evaluate(model, corpus, match={"FAC": "O"}).entities.f1 == 1
    off = lx.evaluate(model, corpus, match=False)
    assert (off.types.shared, off.all_types.recall) == (("PER",), 0.5)
    for wrong in ({"CITY": "LOC"}, {"GPE": "CITY"}):
        with pytest.raises(lx.InputError, match="no type CITY"):
            lx.evaluate(model, corpus, match=wrong)


def test_evaluate_report_and_diff_count_alike_and_show_the_real_answer():
    model = lookup(Ann="PERSON", Rome="GPE", Acme="GPE", Ibm="ORG", May="DATE", Now="DATE")
    types = {
        "Ann": "PER",
        "Rome": "LOC",
        "Acme": "ORG",
        "Ibm": "ORG",
        "May": "PER",
        "Zinc": "METAL",
    }
    corpus = [labelled("Now Ann and May left Acme for Ibm in Rome with Zinc", **types)] * 3
    found, report = lx.evaluate(model, corpus), build_report(model, corpus, progress=False)
    assert found.entities.f1 == pytest.approx(2 * 3 / (5 + 4))
    assert found.all_types.f1 == pytest.approx(2 * 3 / (6 + 4))
    assert set(found.per_label) == {"PER", "LOC", "ORG"}
    compared = diff(model, lookup(Ann="PER"), corpus, progress=False)
    assert compared.checks[0].old == pytest.approx(found.entities.f1)
    assert {one.old for one in compared.broken} == {"GPE", "ORG"}
    errors = report.errors[["gold", "predicted", "answered"]].drop_duplicates().values.tolist()
    assert errors == [["PER", "DATE", "DATE"], ["ORG", "LOC", "GPE"]]
    for output in (str(found), repr(compared), report.to_html()):
        assert "GPE as LOC" in output


def test_nested_and_multi_label_gold_is_scored_as_such():
    entities = (Region((0, 1, 2), "ORG"), Region((2,), "LOC"), Region((2,), "ORG"))
    corpus = [Sentence(("Bank", "of", "Norway"), entities=entities)] * 40
    spans = [(0, 14, "ORG"), (8, 14, "LOC"), (8, 14, "ORG")]
    flat, nested = (lx.SpanFunction(lambda t, n=n: spans[:n] * (len(t) == 14)) for n in (1, 3))
    assert lx.evaluate(nested, corpus).entities.f1 == 1
    assert lx.evaluate(flat, corpus).all_types.recall == 1 / 3
    assert diff(flat, nested, corpus, progress=False).passed


def test_what_is_not_annotated_is_not_counted():
    model = lookup(Ann="PER", Bob="PER", Rome="PER")
    partly = replace(labelled("Ann met Bob in Rome", Ann="PER"), unannotated=frozenset({1, 2}))
    tagged = tag_corpus(model, [partly, Sentence(("Bob",))])
    assert tagged.counts().tolist() == [[1, 1, 2], [0, 0, 0]]
    assert [error.predicted for error in tagged.errors] == [Region((4,), "PER")]


def record(*sentences):
    words = " ".join(sentences).split()
    starts = [at + 1 for at, word in enumerate(words[:-1]) if word == "."]
    return Sentence(
        tuple(words), entities=(), written=" ".join(words), sentence_starts=tuple(starts)
    )


def test_a_record_is_sent_whole_even_from_a_list_of_its_sentences():
    sent = []
    whole = record("Ann left .", "Bob came .", "It rained .")
    corpus = Corpus([Document("7", (whole,), {"source": "x"})])
    tagged = tag_corpus(lx.SpanFunction(lambda text: sent.append(text) or []), corpus)
    assert len(corpus) == len(tagged.sentences) == 3 and whole.text in sent
    assert not {"Bob came .", "It rained ."} & set(sent)
    assert [(d.id, d.texts[0].text) for d in corpus[1:].documents] == [
        ("7", "Bob came . It rained .")
    ]


def test_an_entity_that_crosses_a_sentence_start_is_scored_whole():
    text = record("in St .", "Louis now .").with_spans([(3, 13, "LOC")])
    model = lx.SpanFunction(lambda t: [(*m.span(), "LOC") for m in re.finditer("St . Louis", t)])
    assert lx.evaluate(model, [text]).entities.f1 == 1


@pytest.mark.parametrize(("documents", "units"), [(40, 40), (2, 30)])
def test_the_bootstrap_draws_documents_or_else_passages(documents, units):
    texts = (labelled("Ann left", Ann="PER"),) * (600 // documents)
    corpus = [Document(str(number), texts) for number in range(documents)]
    assert len(set(tag_corpus(lookup(Ann="PER"), corpus).units)) == units
