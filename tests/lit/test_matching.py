"""The page on whole corpora: its counts against `evaluate`, failures and long records."""

import json
import random
import re

import pytest

from lit_exseqreg import Region, Sentence, SpanFunction, evaluate, load_corpus, load_model
from lit_exseqreg.diagnosis.tagged import tag_corpus
from lit_exseqreg.lit import page_options
from lit_exseqreg.scoring.noise import Noise
from tests.lit.conftest import serving
from tests.toys import rule_tagger

STAY = Sentence(
    ("Ada", "today", "in", "Bern"),
    entities=(Region((0,), "PERSON"), Region((1,), "DATE"), Region((3,), "location")),
)


def metrics(site, inputs):
    rows = site.post("get_metrics", {"inputs": inputs}, do_predict=0)["entities"]
    return {row["pred_key"]: row["metrics"] for row in rows}


def places(text):
    if "Atlantis" in text:
        raise TimeoutError("no reply")
    return [(*found.span(), "LOC") for found in re.finditer(r"(?<=in )[A-Z]\w+", text)]


@pytest.mark.parametrize("match", [True, {"GPE": "O", "NORP": "MISC"}])
def test_the_list_and_the_metrics_count_as_evaluate_does(match, spacy_english):
    model, corpus = load_model(f"spacy:{spacy_english}"), load_corpus("samples:english")
    expected = evaluate(model, corpus, match=match)
    errors = tag_corpus(model, corpus, match=match, progress=False).errors
    with serving(page_options({"spacy": model}, {"english": corpus}, match=match)) as site:
        ids = [one["id"] for one in site.post("get_dataset")]
        tagged, scores = site.call("tag", ids), metrics(site, ids)
    assert tagged["note"] == str(expected.types) and tagged["note"] in scores
    assert ("GPE" in tagged["note"].partition("Left out")[0]) == (match is True)
    assert [one["kind"] for row in tagged["rows"] for one in row["mistakes"]] == [
        error.kind for error in errors
    ]
    assert 0 < scores["predicted"]["f1"] == expected.entities.f1 < 1
    assert all(scores[label]["f1"] == one.f1 for label, one in expected.per_label.items())
    assert "GPE" in {one["label"] for row in tagged["rows"] for one in row["predicted"]}


def test_a_gold_type_that_the_model_lacks_is_shown_and_not_scored():
    with serving(page_options({"rules": rule_tagger()}, {"stay": [STAY]})) as site:
        inputs = site.post("get_dataset")
        view = site.call("ask", inputs, question={"span": [4, 9]})
        assert [mark["caption"] for mark in view["marks"]] == ["PER ✓", "gold DATE", "LOC ✓"]
        assert view["marks"][1]["help"] == "Not scored: the model has no type DATE."
        assert "“today” as DATE" in view["headline"] and view["causePriority"] is None
        scores = metrics(site, inputs)
        assert (scores["predicted"]["f1"], scores["all the corpus's types"]["f1"]) == (1, 0.8)


def test_no_edit_gives_the_gold_answer_where_the_model_lacks_the_gold_type():
    gold = (Region((3,), "DATE"), Region((5,), "LOC"))
    corpus = [Sentence(("we", "met", "in", "May", "in", "Bern"), entities=gold)]
    with serving(page_options({"places": SpanFunction(places)}, {"met": corpus})) as site:
        inputs = site.post("get_dataset")
        site.call("tag", inputs)
        question = site.call("ask", inputs, question={"span": [10, 13]})["question"]
        row = site.call("weights", inputs, question=question, kind="words", method="exseqreg-plus")
    changes = [one for one in row["statements"] if one["topic"] == "change"]
    assert changes and not any(one["gold"] for one in changes)


def test_chance_is_not_given_as_a_cause_or_as_an_edit_that_changes_the_answer():
    rng = random.Random(1)
    model = SpanFunction(lambda text: [one for one in places(text) if rng.random() < 0.8])
    model.noise = Noise(0.3, 1.0)
    texts = (("in", "Bern", "we", "saw", str(count), "old", "bears") for count in range(16))
    corpus = [Sentence(words, entities=(Region((1,), "LOC"),)) for words in texts]
    edits, causes = [], []
    with serving(page_options({"noisy": model}, {"bears": corpus})) as site:
        inputs = site.post("get_dataset")
        assert "answers vary" in site.call("tag", inputs)["note"]
        for one in inputs:
            view = site.call("ask", [one], question={"span": [3, 7]})
            assert "of 6 more tries" in view["headline"]
            causes += [view["causePriority"]] * ("gold label" in view["headline"])
            options = {"question": view["question"], "kind": "words", "method": "exseqreg-plus"}
            said = site.call("weights", [one], **options)["statements"]
            edits += [s["text"].partition(",")[0] for s in said if "gold" in s]
    assert causes and not any(causes)
    assert len(edits) > 8 and all("“in”" in edit or "“Bern”" in edit for edit in edits)


def test_a_corpus_with_none_of_the_models_types_is_listed_without_its_gold():
    foreign = [Sentence(("quickly",), entities=(Region((0,), "MANNER"),))]
    with serving(page_options({"rules": rule_tagger()}, {"foreign": foreign})) as site:
        tagged = site.call("tag", site.post("get_dataset"))
    assert "--match PER=MANNER" in tagged["note"] and not tagged["rows"][0]["hasGold"]


def test_a_text_that_fails_is_named_and_the_others_are_listed_and_scored():
    gold = (Region((3,), "LOC"),)
    corpus = [
        Sentence(("we", "live", "in", n), entities=gold) for n in ("Atlantis", "Bern", "Oslo")
    ]
    with serving(page_options({"places": SpanFunction(places)}, {"homes": corpus})) as site:
        inputs = site.post("get_dataset")
        failed, *others = site.call("tag", inputs)["rows"]
        scores = metrics(site, inputs)
    assert "no reply" in failed["failure"] and all(row["predicted"] for row in others)
    assert scores["predicted"]["recall"] == 1 and any("1 of the texts" in row for row in scores)


def test_the_reports_examples_keep_their_rows_after_a_text_that_fails():
    gold = (Region((3,), "LOC"),)
    names = ("Rome", "Atlantis", "Bern", "Oslo")
    corpus = [Sentence(("we", "live", "in", name), entities=gold) for name in names]
    with serving(page_options({"places": SpanFunction(places)}, {"homes": corpus})) as site:
        report = site.call("report", [], title="homes")
    assert report["places"] == [[row, 0] for row in range(4)]


def test_a_long_record_is_listed_whole_and_explained_on_a_passage(tmp_path):
    text = "It rained all day. " * 50 + "We met in Bern. " + "It rained all day. " * 50
    start, path = text.index("Bern"), tmp_path / "records.jsonl"
    path.write_text(json.dumps({"text": text.strip(), "label": [[start, start + 4, "LOC"]]}))
    with serving(page_options({"places": SpanFunction(places)}, {"records": path})) as site:
        inputs = site.post("get_dataset")
        [row] = site.call("tag", inputs)["rows"]
        view = site.call("ask", inputs, question={"span": row["predicted"][0]["span"]})
        assert (view["text"], view["marks"][0]["caption"]) == ("We met in Bern.", "LOC ✓")
        assert not view["passage"]["differs"]
        options = {"question": view["question"], "kind": "words", "method": "occlusion"}
        assert site.call("weights", inputs, **options)["weights"] == [0, 0, 1, 1, 0]
        later = site.call("ask", inputs, question={"at": view["passage"]["next"]})
        assert later["text"] == "It rained all day."


def test_a_pane_does_not_put_one_entitys_question_to_another():
    texts = ["we met Ada in Bern today", "we met Ada today", "Ada likes her tea"]
    with serving(page_options({"rules": rule_tagger()}, {"texts": texts})) as site:
        _, deleted, unrelated = site.post("get_dataset")
        asked = {"question": {"label": "LOC", "contrast": "O"}}
        asked["like"] = {"text": texts[0], "span": [14, 18]}
        view = site.call("ask", [deleted], **asked)
        assert (view["headline"], view["tables"]) == ("“Bern” is not in this sentence.", [])
        question = site.call("ask", [unrelated], **asked)["question"]
        assert (question["label"], question["contrast"]) == ("PER", "")


def test_a_mistake_shows_the_training_sentences_that_taught_it():
    def sentence(text, label):
        return Sentence(tuple(text.split()), entities=(Region((3,), label),))

    train = [sentence("they stay in Paris", "LOC"), sentence("we have met Ada", "PER")]
    data = {"test": [sentence("we trust in Paris", "PER"), sentence("we live in Bern", "LOC")]}
    with serving(page_options({"rules": rule_tagger()}, data, train=train)) as site:
        _, training = site.call("cause", site.post("get_dataset")[:1], question={})
    assert training["examples"][0] == {"text": train[0].text, "span": [13, 18], "label": "LOC"}
