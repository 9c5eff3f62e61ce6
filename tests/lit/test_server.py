import re
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import pytest

from lit_exseqreg import (
    FunctionTagger,
    InputError,
    Sentence,
    evaluate,
    explain,
    load_corpus,
)
from lit_exseqreg.lit import CorpusDataset, LitModel, RegionSalience
from lit_exseqreg.lit.languages import detect_language
from lit_exseqreg.lit.questions import corresponding_span
from lit_exseqreg.lit.server import create_server
from lit_exseqreg.methods import METHODS
from lit_exseqreg.text.tokenizer import typed_sentence
from tests.toys import IOB2, rule_tagger


@pytest.fixture(scope="module")
def first(site):
    return site.post("get_dataset", dataset_name="analysed")[0]


@pytest.mark.parametrize("method", [name for name, method in METHODS.items() if method.in_panel])
@pytest.mark.parametrize("features", ["tags", "words"])
def test_raw_rows_are_the_python_apis(site, first, turkish, analysed, method, features):
    settings = {"Features": features, "Regions": "gold", "Label": "ORG", "Scale": "raw"}
    rows = site.rows(first, METHODS[method].title, **settings)
    expected = explain(
        turkish, analysed[0], method=method, features=features, regions="gold", label="ORG"
    )
    rows = {title: row for title, row in rows.items() if row["tokens"]}
    for (title, row), one in zip(rows.items(), expected, strict=True):
        assert title.startswith(one.title)
        assert row["tokens"] == [feature.name for feature in one.features]
        assert row["salience"] == pytest.approx(
            one.weights.tolist(), abs=1e-2 if one.findings else 1e-6
        )


def test_edited_text_keeps_no_analyses_or_gold(site, first, turkish):
    words = first["data"]["text"].split()
    text = " ".join(["Zeynep", *words[1:]])
    edited = site.add({**first["data"], "text": text})
    assert first["data"]["gold"] and edited["data"]["gold"] == []
    # Even where no annotator ran, as in someone's own server.
    stale = {"id": "x", "data": {**first["data"], "text": text, "_id": "x"}}
    for datapoint in (edited, stale):
        assert "no gold labels" in next(iter(site.rows(datapoint, Regions="gold")))
        tokens = [row["tokens"] for row in site.rows(datapoint).values()]
        assert tokens == [[f.name for f in one.features] for one in explain(turkish, text)]
        assert site.post("get_metrics", {"inputs": [datapoint]}) == {"entities": []}


@pytest.mark.parametrize(
    ("text", "config", "message"),
    [
        ("", {}, "The text is empty"),
        ("bugün hava çok güzel", {}, "No predicted entity"),
        ("a" * 2_000, {}, "past the limit"),
        ("Ali eve gitti. " * 200, {}, "only a passage: Ali eve gitti."),
        ("ev", {"Span": "Van"}, "“Van” is not in this sentence"),
        ("ev", {"Label": "NONE"}, "Label must be one of"),
        ("ev", {"Samples": "1e9"}, "whole number"),
    ],
    ids=range(7),
)
def test_whatever_cannot_be_explained_gets_a_row_that_says_why(site, text, config, message):
    datapoint = site.add({"text": text})
    title, *_ = site.rows(datapoint, "LIME", **config)
    assert message in title
    assert "predicted" in site.post("get_preds", {"inputs": [datapoint]})[0]


def test_a_failing_or_constant_model_gets_a_row_that_says_so():
    def rows(function):
        model = LitModel(FunctionTagger(function, IOB2))
        return RegionSalience("lime", [model]).run([{"text": "Ada"}], model)[0]

    assert "Failed with ZeroDivisionError" in next(iter(rows(lambda words: 1 / 0)))
    (title, row), _ = rows(lambda words: [[0, 1, 0, 0, 0]]).items()
    assert "nothing matters" in title and row.salience == [0]


def test_a_long_sentence_that_cannot_be_cut_into_passages_is_refused():
    model, [datapoint] = LitModel(rule_tagger()), CorpusDataset([Sentence(("a",) * 151)]).examples
    [rows] = RegionSalience("lime", [model]).run([datapoint], model)
    assert "has 151 words, and the page explains up to 150" in next(iter(rows))


def test_highlights_count_as_a_browser_does(site):
    datapoint = site.add({"text": "🙂 u\u0308 <b> in Bern"})
    [output] = site.post("get_preds", {"inputs": [datapoint]}, model="rules")
    [span] = output["predicted"][0]["spans"]
    units = datapoint["data"]["text"].encode("utf-16-le")
    assert units[2 * span["start"] : 2 * span["end"]].decode("utf-16-le") == "Bern"


def test_metrics_are_those_of_evaluate(site, turkish, analysed):
    ids = [one["id"] for one in site.post("get_dataset", dataset_name="analysed")]
    assert len(set(ids)) == len(analysed) + 1
    rows = site.post("get_metrics", {"inputs": ids}, dataset_name="analysed")["entities"]
    expected = evaluate(turkish, analysed + analysed[:1]).to_dict()
    assert rows[0]["metrics"] == {name: expected[name] for name in ("precision", "recall", "f1")}
    assert rows[-1]["metrics"]["disambiguation_accuracy"] == expected["disambiguation_accuracy"]


def test_a_page_cannot_read_or_write_paths(site, first, tmp_path):
    assert site.post("save_datapoints", {"inputs": [first]}, path=tmp_path / "x") is None
    assert site.post("load_datapoints", path=tmp_path) is None
    assert not list(tmp_path.iterdir())
    for path in ("create_dataset", "create_model"):
        with pytest.raises(HTTPError):
            site.post(path, {"config": {"new_name": "x", "corpus": "x"}}, model_name="turkish")


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://other.test"}, {"Host": "other.test"}, {"Sec-Fetch-Site": "cross-site"}],
)
def test_other_sites_are_refused(site, headers):
    with pytest.raises(HTTPError, match="403"):
        site.post("get_info", headers=headers)


def test_concurrent_clients_get_their_own_answers_past_an_idle_one(site):
    ids = [one["id"] for one in site.post("get_dataset")[:20]]
    with socket.create_connection(("127.0.0.1", site.port)), ThreadPoolExecutor(20) as pool:
        assert list(pool.map(site.rows, ids)) == list(map(site.rows, ids))


def test_a_busy_port_is_named(site):
    with pytest.raises(InputError, match=f"cannot use port {site.port}"):
        create_server({}, site.port)


def test_every_generated_note_is_what_the_model_then_says(site):
    originals = site.post("get_dataset")[:12]
    generated = site.post("get_generated", {"inputs": originals}, generator="Counterfactuals")
    made = [one for of_original in generated for one in of_original]
    assert len(made) >= len(originals)
    for one, output in zip(made, site.post("get_preds", {"inputs": made}), strict=True):
        said = re.findall(
            r"“([^”]+)” as (\w+)", one["data"]["note"].partition("the model finds")[2]
        )
        found = [entity["label"] for entity in output["predicted"]]
        assert said or "no entity there" in one["data"]["note"]
        assert all(f"{words} [{label}]" in found for words, label in said)


def test_every_entity_of_the_samples_gets_an_answer_in_words(site):
    for datapoint in site.post("get_dataset")[:8]:
        for entity in site.call("tag", [datapoint])["rows"][0]["predicted"]:
            question = site.call("ask", [datapoint], question={"span": entity["span"]})["question"]
            options = {"question": question, "kind": "words", "method": "exseqreg-plus"}
            statements = site.call("weights", [datapoint], **options)["statements"]
            assert {one["topic"] for one in statements if one["found"]} == {"enough", "change"}


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("Then Ada King met us in Bern.", "Ada King"),
        ("Ada met us in Bern.", "Ada"),
        ("Mary Jane Smith met us in Bern.", "Mary Jane Smith"),
        ("Nobody has ever seen Ada King there", "Ada King"),
        ("It rains on Monday", None),
    ],
)
def test_a_question_follows_its_words_into_another_sentence(other, expected):
    span = corresponding_span("Ada King met us in Bern.", (0, 8), typed_sentence(other))
    assert (span and other[slice(*span)]) == expected


@pytest.mark.parametrize(
    ("corpus", "language"),
    [("tr-gungor:test", "tr"), ("fi-turku-ner:test", "fi"), ("en-uner-ewt:test", "en")],
)
def test_the_language_of_a_sentence_is_seldom_mistaken(corpora_folder, corpus, language):
    sentences = load_corpus(corpus)
    texts = [one.text for one in sentences if len(one.words) >= 5][:300]
    found = list(map(detect_language, texts))
    assert found.count(language) >= 0.95 * len(texts)
    assert found.count(language) + found.count(None) >= 0.99 * len(texts)
    # Of a short one, the page would rather say that it cannot tell.
    short = [detect_language(one.text) for one in sentences if 3 <= len(one.words) <= 5][:200]
    assert short.count(language) + short.count(None) >= 0.98 * len(short) > 100
