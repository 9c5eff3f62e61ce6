import pytest
from hypothesis import given
from hypothesis import strategies as st
from lit_exseqreg.scoring.type_matching import match_types
from seqeval.metrics import classification_report

from lit_exseqreg import (
    Analysis,
    FunctionClassifier,
    InputError,
    Region,
    Sentence,
    SpanFunction,
    evaluate,
    explain,
    map_types,
)
from lit_exseqreg.evaluation import score, score_predictions
from lit_exseqreg.scoring.model import Tagging
from tests.toys import IOB2, entities_from_tags, rule_tagger

TAG = st.sampled_from(IOB2)
PAIRS = st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=8), max_size=6)


@given(PAIRS)
def test_entity_scores_equal_seqevals(pairs):
    pairs = [[("B-PER", "B-PER")], *pairs]
    gold, predicted = ([[pair[side] for pair in row] for row in pairs] for side in (0, 1))
    ours = score(
        [Sentence(tuple(tags), entities=entities_from_tags(tags)) for tags in gold],
        [Tagging(entities_from_tags(tags), None) for tags in predicted],
    )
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


def tagged(text, **types):
    """A sentence in which the words named by `types` are entities."""
    words = tuple(text.split())
    found = (Region((at,), types[word]) for at, word in enumerate(words) if word in types)
    return Sentence(words, entities=tuple(found))


def test_obvious_types_are_matched_and_the_others_shown_apart():
    corpus = [tagged("Ann lives in Rome since May", Ann="Person", Rome="LOCATION", May="DATE")]
    found = evaluate(rule_tagger(), corpus)
    by_hand = map_types(corpus, {"Person": "PER", "LOCATION": "LOC", "DATE": "O"})
    assert found.shared == evaluate(rule_tagger(), by_hand).entities
    assert (found.shared.f1, found.entities.f1) == pytest.approx((4 / 5, 4 / 6))
    assert found.to_dict()["types"] == {
        "renamed": {"LOCATION": "LOC", "Person": "PER"},
        "shared": ["PER", "LOC"],
        "corpus_only": ["DATE"],
        "model_only": [],
    }
    assert "LOCATION as LOC, Person as PER" in str(found) and "has DATE (1)" in str(found)
    assert "With --types DATE=PER" in str(found)


def test_the_scores_under_a_suggested_renaming_are_those_that_it_gives():
    corpus = [tagged("Ann in Rome in Alps today", Ann="PER", Rome="GPE", Alps="LOC", today="DATE")]
    found = evaluate(rule_tagger(), corpus)
    renamed = evaluate(rule_tagger(), map_types(corpus, found.suggested_types))
    assert (found.suggested_types, found.shared.f1, renamed.shared.f1) == ({"GPE": "LOC"}, 0.8, 1)
    assert found.to_dict()["suggested"] == renamed.to_dict()
    assert str(found).splitlines()[-2].split()[2:5] == ["1.0000"] * 3


def test_a_plain_mistake_is_not_suggested_as_a_renaming():
    assert not evaluate(rule_tagger(), [tagged("Ann at Acme", Ann="PER", Acme="ORG")]).suggested


def test_a_type_that_only_the_model_has_is_suggested_too():
    spans = [(0, 4, "GPE"), (5, 9, "GPE"), (10, 14, "LOC")]
    corpus = [tagged("Rome Bern Alps", Rome="Location", Bern="Location", Alps="Location")]
    assert evaluate(SpanFunction(lambda _: spans), corpus).suggested_types == {"Location": "GPE"}


def test_a_score_does_not_depend_on_what_the_model_was_asked_before():
    model = SpanFunction(lambda text: [(0, 4, "GPE")] if text.startswith("Rome") else [])
    corpus = [tagged("Rome met Ann", Rome="LOC", Ann="PER")]
    explain(model, corpus, regions="gold")
    with pytest.raises(InputError, match=r"--types LOC=GPE,PER=O$"):
        evaluate(model, corpus)


def test_an_ambiguous_name_is_not_matched_and_an_exact_one_wins():
    assert match_types(["PER", "PERSON"], ["PERS", "person", "PER"]).renamed == {"person": "PERSON"}


def test_with_no_type_in_common_the_suggestion_follows_the_models_answers():
    with pytest.raises(InputError, match=r"--types kisi=PER,yer=LOC$"):
        evaluate(rule_tagger(), [tagged("Ann lives in Rome", Ann="kisi", Rome="yer")])


def test_gold_regions_are_explained_under_the_models_types(caplog):
    corpus = [tagged("since May", May="DATE"), tagged("Ann left", Ann="person")]
    found = explain(rule_tagger(), corpus, regions="gold")
    assert [(one.index, one.label) for one in found] == [(1, "PER")]
    assert "person as PER" in caplog.text and "no such type: DATE" in caplog.text
    with pytest.raises(InputError, match="--types DATE="):
        explain(rule_tagger(), corpus[:1], regions="gold")


def test_nothing_to_find_and_nothing_found_has_no_score():
    found = evaluate(rule_tagger(), [tagged("it rains")])
    assert found.entities.f1 is None and "f1" not in found.to_dict() and "No score" in str(found)
    assert evaluate(rule_tagger(), [tagged("It rains")]).entities.f1 == 0


def test_predictions_need_the_same_words_or_the_same_written_text():
    with pytest.raises(InputError, match="'Bob' where the data has 'Ann'"):
        score_predictions([tagged("Ann left", Ann="PER")], [tagged("Bob left", Bob="PER")])
    text = Sentence(("ex-Google", "Ann"), written="ex-Google Ann")
    gold, guess = (text.with_spans([(start, 9, "ORG"), (10, 13, "PER")]) for start in (3, 0))
    assert score_predictions([gold], [guess]).entities.f1 == 0.5


def test_a_model_that_cuts_words_is_scored_on_its_own_words(monkeypatch):
    model = rule_tagger()
    monkeypatch.setattr(model, "prepare", lambda batch: [one.split_at([1]) for one in batch])
    assert evaluate(model, [tagged("we met Ann", Ann="PER")]).entities.f1 == 1


def test_a_classifier_is_scored_on_its_labelled_file(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("text,label\na fine film,Good\na dull film,Bad\nnot fine at all,Bad\n")

    def predict(texts):
        return [[0.1, 0.9] if "fine" in text else [0.9, 0.1] for text in texts]

    assert evaluate(FunctionClassifier(predict, ["bad", "good"]), path).accuracy == 2 / 3
