import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nervaluate import Evaluator
from seqeval.metrics import classification_report
from sklearn.metrics import f1_score

from lit_exseqreg import (
    Analysis,
    FunctionClassifier,
    InputError,
    Sentence,
    SpanFunction,
    evaluate,
    explain,
    map_types,
)
from lit_exseqreg.core.documents import single_documents
from lit_exseqreg.evaluation import Evaluation, score
from lit_exseqreg.matching import same_type
from lit_exseqreg.matching.tagging import match_predictions
from lit_exseqreg.scoring.model import Tagging
from tests.toys import IOB2, entities_from_tags, labelled, rule_tagger

TAG = st.sampled_from(IOB2)
PAIRS = st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=8), max_size=6)


def scored(pairs):
    """Each sentence's gold and predicted tags, and our scores for them."""
    pairs = [[("B-PER", "B-PER"), ("B-LOC", "B-LOC")], *pairs]
    gold, predicted = ([[pair[side] for pair in row] for row in pairs] for side in (0, 1))
    ours = score(
        [Sentence(tuple(tags), entities=entities_from_tags(tags)) for tags in gold],
        [Tagging(entities_from_tags(tags), None) for tags in predicted],
    )
    return gold, predicted, ours


@pytest.mark.skipif(sys.version_info < (3, 11), reason="nervaluate 1 needs Python 3.11")
@given(PAIRS)
def test_looser_scores_equal_nervaluates_and_scikit_learns(pairs):
    gold, predicted, ours = scored(pairs)
    spans = (
        [
            [
                {"label": label, "start": at[0], "end": at[-1]}
                for at, label in entities_from_tags(tags)
            ]
            for tags in side
        ]
        for side in (gold, predicted)
    )
    theirs = Evaluator(*spans, tags=["PER", "LOC"], loader="dict").evaluate()["overall"]
    assert ours.partial.f1 == pytest.approx(theirs["partial"].f1)
    types = ([tag[2:] for tags in side for tag in tags] for side in (gold, predicted))
    assert ours.per_word.f1 == pytest.approx(
        f1_score(*types, labels=["PER", "LOC"], average="micro")
    )


@given(PAIRS)
def test_entity_scores_equal_seqevals(pairs):
    gold, predicted, ours = scored(pairs)
    theirs = classification_report(gold, predicted, output_dict=True, zero_division=0)
    for label, scores in {**ours.per_label, "micro avg": ours.entities}.items():
        expected = [theirs[label][key] for key in ("precision", "recall", "f1-score", "support")]
        assert [scores.precision, scores.recall, scores.f1, scores.gold_entities] == (
            pytest.approx(expected)
        )


def test_disambiguation_needs_the_root_and_skips_words_without_gold():
    noun, verb, other = Analysis("yaz", ("N",)), Analysis("yaz", ("V",)), Analysis("ya", ("N",))
    sentence = Sentence(("a",) * 5, gold_analyses=(noun, noun, noun, noun, None))
    selected = (noun, Analysis("Y#az", ("N",)), other, verb, verb)
    assert score([sentence], [Tagging((), selected)]).to_dict() == {
        "per_label": {},
        "disambiguation_accuracy": 0.5,
        "tag_accuracy": 0.75,
    }


def test_data_without_gold_is_refused():
    with pytest.raises(InputError, match="no gold"):
        evaluate(rule_tagger(), [Sentence(("Ada",))])
    with pytest.raises(InputError, match="no entities"):
        evaluate(rule_tagger(), [Sentence(("Ada",), gold_analyses=(Analysis("Ada", ("N",)),))])


def test_the_headline_leaves_out_the_types_of_one_side_and_says_so():
    corpus = [labelled("Ann lives in Rome since may", Ann="Person", Rome="LOCATION", may="DATE")]
    found = evaluate(rule_tagger(), corpus)
    assert (found.entities.f1, found.all_types.f1) == (1, 0.8) and found.shared == found.entities
    assert list(found.per_label) == ["LOCATION", "Person"]
    assert found.to_dict()["types"] == {
        "renamed": {"LOC": "LOCATION", "PER": "Person"},
        "shared": ["Person", "LOCATION"],
        "corpus_only": ["DATE"],
        "model_only": [],
    }
    line = "Read the model's PER as Person; LOC as LOCATION. Left out DATE, which the model lacks."
    assert line in str(found).splitlines()


def test_the_scores_under_a_suggested_merge_are_those_that_it_gives():
    corpus = [
        labelled("Ann in Rome in Alps today", Ann="PER", Rome="GPE", Alps="LOC", today="DATE")
    ]
    found = evaluate(rule_tagger(), corpus)
    renamed = evaluate(rule_tagger(), map_types(corpus, found.suggested_types))
    assert (found.suggested_types, found.shared.f1, renamed.shared.f1) == ({"GPE": "LOC"}, 1, 1)
    # The model's LOC on a GPE is no mistake, and counts against it only among all the types.
    assert (found.per_label["LOC"].precision, found.all_types.precision) == (1, 2 / 3)
    assert found.to_dict()["suggested"] == renamed.to_dict()
    assert "--types GPE=LOC. F1 is then 1.0000" in str(found)


def test_a_plain_mistake_is_not_suggested_as_a_merge():
    assert not evaluate(rule_tagger(), [labelled("Ann at Acme", Ann="PER", Acme="ORG")]).suggested


def test_a_score_does_not_depend_on_what_the_model_was_asked_before():
    model = SpanFunction(lambda text: [(0, 4, "GPE")] if text.startswith("Rome") else [])
    corpus = [labelled("Rome met Ann", Rome="LOC", Ann="PER")]
    before = evaluate(model, corpus)
    explain(model, corpus, regions="gold")
    assert evaluate(model, corpus) == before


def test_an_ambiguous_name_is_not_matched_and_an_exact_one_wins():
    names = ["PERS", "person", "PER"]
    assert [same_type(name, ["PER", "PERSON"]) for name in names] == [None, "PERSON", "PER"]


def test_with_no_type_in_common_the_refusal_shows_how_to_match_them():
    with pytest.raises(InputError, match=r"--match PER=drink$"):
        evaluate(rule_tagger(), [labelled("Ann likes tea", tea="drink")])


def test_a_model_that_finds_nothing_scores_zero():
    found = evaluate(SpanFunction(lambda text: []), [labelled("Ann left", Ann="PER")])
    assert (found.entities.f1, found.per_label["PER"].recall) == (0, 0)


def test_gold_regions_are_explained_under_the_models_types(caplog):
    corpus = [labelled("since May", May="DATE"), labelled("Ann left", Ann="person")]
    found = explain(rule_tagger(), corpus, regions="gold")
    assert [(one.index, one.label) for one in found] == [(1, "PER")]
    assert "PER as person" in caplog.text and "DATE, which the model lacks" in caplog.text
    with pytest.raises(InputError, match="--match PER=DATE"):
        explain(rule_tagger(), corpus[:1], regions="gold")


def score_predictions(gold, predicted):
    return Evaluation.of(match_predictions(single_documents(gold), single_documents(predicted)))


def test_nothing_to_find_and_nothing_found_has_no_score():
    found = evaluate(rule_tagger(), [labelled("it rains")])
    assert found.entities.f1 is None and "f1" not in found.to_dict() and "No score" in str(found)
    assert evaluate(rule_tagger(), [labelled("It rains")]).entities.f1 == 0


def test_predictions_need_the_same_words_or_the_same_written_text():
    with pytest.raises(InputError, match="'Bob' where the data has 'Ann'"):
        score_predictions([labelled("Ann left", Ann="PER")], [labelled("Bob left", Bob="PER")])
    text = Sentence(("ex-Google", "Ann"), written="ex-Google Ann")
    gold, guess = (text.with_spans([(start, 9, "ORG"), (10, 13, "PER")]) for start in (3, 0))
    assert score_predictions([gold], [guess]).entities.f1 == 0.5


def test_a_model_that_cuts_words_is_scored_on_its_own_words(monkeypatch):
    model = rule_tagger()
    monkeypatch.setattr(model, "prepare", lambda batch: [one.split_at([1]) for one in batch])
    assert evaluate(model, [labelled("we met Ann", Ann="PER")]).entities.f1 == 1


def test_a_classifier_is_scored_on_its_labelled_file(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("text,label\na fine film,Good\na dull film,Bad\nnot fine at all,Bad\n")

    def predict(texts):
        return [[0.1, 0.9] if "fine" in text else [0.9, 0.1] for text in texts]

    assert evaluate(FunctionClassifier(predict, ["bad", "good"]), path).accuracy == 2 / 3
