import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import pytest

from lit_exseqreg import FunctionTagger, InputError, evaluate, explain
from lit_exseqreg.explain.methods import METHODS
from lit_exseqreg.lit import LitModel, RegionSalience
from lit_exseqreg.lit.cache import BoundedCache
from lit_exseqreg.lit.server import create_server
from tests.lit.conftest import IN_PANEL
from tests.toys import IOB2


@pytest.fixture(scope="module")
def first(site):
    return site.post("get_dataset", dataset_name="analysed")[0]


@pytest.mark.parametrize("method", IN_PANEL)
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
        ("", {}, "the text is empty"),
        ("bugün hava çok güzel", {}, "No predicted entity"),
        ("a" * 2_000, {}, "past the limit"),
        ("ev " * 6_000, {}, "past the limit"),
        ("ev " * 301, {"Features": "words"}, "up to 300 words"),
        ("ev", {"Span": "Van"}, "does not contain 'Van'"),
        ("ev", {"Label": "NONE"}, "label must be one of"),
        ("ev", {"Samples": "1e9"}, "whole number"),
    ],
    ids=range(8),
)
def test_whatever_cannot_be_explained_gets_a_row_that_says_why(site, text, config, message):
    datapoint = site.add({"text": text})
    [title] = site.rows(datapoint, "LIME", **config)
    assert message in title
    assert "predicted" in site.post("get_preds", {"inputs": [datapoint]})[0]


def test_a_failing_or_constant_model_gets_a_row_that_says_so():
    def rows(function):
        model = LitModel(FunctionTagger(function, IOB2))
        return RegionSalience("lime", [model]).run([{"text": "Ada"}], model)[0]

    assert "Failed with ZeroDivisionError" in next(iter(rows(lambda words: 1 / 0)))
    (title, row), _ = rows(lambda words: [[0, 1, 0, 0, 0]]).items()
    assert "nothing matters" in title and row.salience == [0]


def test_highlights_count_as_a_browser_does(site):
    datapoint = site.add({"text": "🙂 u\u0308 <b> in Bern"})
    [output] = site.post("get_preds", {"inputs": [datapoint]}, model="rules")
    [span] = output["predicted"][0]["spans"]
    units = datapoint["data"]["text"].encode("utf-16-le")
    assert units[2 * span["start"] : 2 * span["end"]].decode("utf-16-le") == "Bern"


def test_metrics_are_those_of_evaluate(site, turkish, analysed):
    ids = [one["id"] for one in site.post("get_dataset", dataset_name="analysed")]
    assert len(set(ids)) == len(analysed) + 1
    [row] = site.post("get_metrics", {"inputs": ids}, dataset_name="analysed")["entities"]
    expected = evaluate(turkish, analysed + analysed[:1]).to_dict()
    names = ["precision", "recall", "f1", "disambiguation_accuracy"]
    assert row["metrics"] == {name: expected[name] for name in names}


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


def test_the_cache_keeps_the_dataset_and_few_new_sentences():
    cache = BoundedCache("model", {"loaded"})
    for key in ["loaded", *range(1_000)]:
        cache.put({}, ("model", key))
    assert [cache.get(("model", key)) for key in ("loaded", 0, 999)] == [{}, None, {}]
    assert int(cache.info()) < 300


def test_counterfactuals_lose_the_label_when_they_are_tagged_anew(site):
    datapoint = site.add({"text": "we stayed in Bern"})
    for stand_in in ("unknown", "erase"):
        body = {"inputs": [datapoint], "config": {"Removed features": stand_in}}
        [[made]] = site.post("get_generated", body, generator="Counterfactuals", model="rules")
        [output] = site.post("get_preds", {"inputs": [made]}, model="rules")
        assert made["data"]["note"].startswith("no longer LOC without")
        assert "Bern [LOC]" not in [entity["label"] for entity in output["predicted"]]
