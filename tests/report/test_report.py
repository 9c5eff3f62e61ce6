import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import bootstrap, zscore
from sklearn.metrics import mutual_info_score

from lit_exseqreg import InputError, Region, Sentence, explain, load_corpus
from lit_exseqreg.cli.main import main
from lit_exseqreg.paper.expectations import expected_agreement, load_expected
from lit_exseqreg.report import build_report
from tests.toys import rule_tagger


@pytest.fixture(scope="module")
def report(turkish, samples):
    return build_report(turkish, samples, as_published=True)


@pytest.fixture(scope="module")
def default_report(turkish, samples):
    return build_report(turkish, samples)


@pytest.fixture(scope="module")
def dense(turkish, samples):
    """The weights and effects as the paper has them: a row per region, a column per feature."""
    found = explain(turkish, samples, regions="gold", as_published=True)
    weights, effects = (
        pd.DataFrame([{row[0].name: row[column] for row in one.rows()} for one in found])
        for column in (1, 2)
    )
    return weights, effects, np.array([one.label for one in found])


def standardised(values):
    values = values.fillna(0)
    return values[values.std(axis=1) > 0].apply(zscore, axis=1, result_type="broadcast")


@pytest.mark.parametrize("label", ["PER", "LOC", "ORG"])
def test_every_column_of_the_ranking_equals_a_dense_computation(report, dense, label):
    weights, effects, labels = dense
    own, table = labels == label, report.ranks.query("label == @label").set_index("feature")
    assert list(table["rank"]) == list(range(1, weights.shape[1] + 1))
    assert table["importance"].is_monotonic_decreasing
    table, scores = table.loc[weights.columns], standardised(weights[own])
    expected = {
        "importance": scores.mean(),
        "regions": weights[own].notna().sum(),
        "mean_effect": effects[own].fillna(0).mean(),
        "mutual_information": weights.notna().apply(lambda has: mutual_info_score(own, has)),
    }
    for column, values in expected.items():
        assert list(table[column]) == pytest.approx(list(values), abs=1e-4), column
    assert table["mean_effect"].idxmax() == table["effect_rank"].idxmin()
    unshifted = standardised(effects[own]).mean()[table["unshifted_rank"].sort_values().index]
    assert unshifted.round(6).is_monotonic_decreasing

    name = table["information_rank"].idxmin()
    interval = bootstrap([scores[name]], np.mean, method="percentile", random_state=0)
    low, high = interval.confidence_interval
    assert list(table.loc[name, ["low", "high"]]) == pytest.approx(
        [low, high], abs=(high - low) / 8
    )
    steps = [10 ** (i / 10) for i in range(-25, 14)]
    bins = report.histograms.query("label == @label and feature == @name")
    assert list(bins["regions"]) == list(
        np.histogram(scores[name], sorted({*steps, *-np.array(steps)}))[0]
    )


def test_the_tables_across_labels_follow_from_the_ranks(report, dense):
    ranks = report.ranks.pivot(index="feature", columns="label", values="rank")
    features = report.features.set_index("feature").loc[ranks.index]
    assert list(features["median"]) == list(np.median(ranks, axis=1))
    assert list(features["spread"]) == pytest.approx(np.std(ranks.to_numpy(), axis=1))
    assert (features["top"].sum(), features["bottom"].sum()) == (30, 30)
    for row in report.agreement.itertuples():
        table = report.ranks[report.ranks["label"] == row.label]
        informative = table.nsmallest(10, "information_rank")
        assert row.agreement == (informative["rank"] <= 10).mean()
        assert row.chance == 10 / len(ranks)
    counts = report.statistics.set_index("label")["regions"]
    assert counts.to_dict() == {**pd.Series(dense[2]).value_counts(), "total": len(dense[2])}


@pytest.mark.parametrize("label", ["PER", "LOC", "ORG"])
def test_by_default_a_label_has_its_own_features_ranked_by_effect(
    default_report, turkish, samples, label
):
    found = [one for one in explain(turkish, samples, regions="gold") if one.label == label]
    effects = pd.DataFrame([{row[0].name: row[2] for row in one.rows()} for one in found]).fillna(0)
    table = default_report.ranks.query("label == @label").set_index("feature")
    assert table["importance"].to_dict() == pytest.approx(effects.mean().to_dict(), abs=1e-6)
    assert table["importance"].is_monotonic_decreasing
    assert list(table["rank"]) == list(range(1, len(table) + 1))
    assert table.loc["Prop", "rank"] <= 5
    low, high = bootstrap(
        [effects["Prop"]], np.mean, method="percentile", random_state=0
    ).confidence_interval
    assert list(table.loc["Prop", ["low", "high"]]) == pytest.approx(
        [low, high], abs=(high - low) / 8
    )
    for name in ("histograms", "examples"):
        assert set(getattr(default_report, name).query("label == @label")["feature"]) <= {*effects}


def test_probes_alone_are_not_presented_as_the_cause_of_the_errors(default_report):
    assert set(default_report.findings["kind"]) == {"probe"} and len(default_report.errors)
    assert "No single fault stands out among the errors" in default_report.to_html()


def test_a_features_examples_do_not_repeat(turkish, samples):
    examples = build_report(turkish, samples[:15] * 2).examples
    assert len(examples) > 50
    assert not examples.duplicated(["label", "feature", "words"]).any()


def test_the_page_opens_with_findings_and_search_ignores_case(default_report, browser, tmp_path):
    default_report.save(tmp_path)
    page = browser.new_page(viewport={"width": 860, "height": 720})
    problems = []
    page.on("pageerror", problems.append)
    page.goto((tmp_path / "index.html").as_uri())
    assert page.locator(".findings li").count() == len(default_report.findings) > 0
    assert page.locator(".losses").bounding_box()["y"] < 250
    assert page.locator(".findings .example").first.bounding_box()["y"] < 600
    assert page.evaluate("document.documentElement.scrollWidth") <= 860

    page.locator("#search").press_sequentially("kizilay")
    assert page.locator("tr[data-search]:visible mark").first.inner_text() == "Kızılay"
    assert page.locator("tr[data-error]:visible").count() == 1
    page.fill("#search", "")
    page.select_option("[data-filter=kind]", "missed")
    missed = (default_report.errors["kind"] == "missed").sum()
    assert page.locator("tr[data-error]:visible").count() == missed > 0

    for link in page.locator("a[data-show]").all():
        if (count := link.inner_text().split()[0]).isdigit():
            link.dispatch_event("click")
            assert page.locator("#error-count").inner_text().startswith(f"{count} of ")
            assert page.locator("tr[data-error]:visible").count() == int(count)

    row = page.locator("tr[data-feature=Loc][data-label=LOC]")
    assert "locative case" in row.inner_text()
    row.click()
    example = page.locator("dialog .example").first
    at, start, end = (int(example.get_attribute(f"data-{x}")) for x in ("sentence", "start", "end"))
    marked = " ".join(example.locator("mark").all_inner_texts())
    assert default_report.diagnosis.tagged.sentences[at].text[start:end] == marked
    assert not problems


def place(name, filler="x", before="in", gold="LOC"):
    return Sentence(("we", filler, before, name), entities=(Region((3,), gold),))


def test_as_published_a_planted_cue_tops_the_shortcuts_and_leads_to_its_sentences():
    corpus = [place(f"Town{n}") for n in range(9)] + [place("Ann", before="met", gold="PER")]
    corpus += [place("Bob", gold="PER")]
    report = build_report(rule_tagger(), corpus, as_published=True)
    top = report.shortcuts.iloc[0]
    assert (top.feature, top.label, top.place, top.decided, top.rate) == (
        "in",
        "LOC",
        "context",
        9,
        1,
    )
    behind = report.examples.query("feature == 'in'").groupby(["label", "side"])["text"].agg(list)
    assert len(behind["LOC", "for"]) == 3
    assert behind["PER", "against"] == behind["PER", "error"] == ["Bob"]
    assert report.examples.query("side == 'error'")["other"].unique().tolist() == ["LOC"]
    assert report.statistics.set_index("label")["errors"].to_dict()["PER"] == 0.5


def test_a_feature_that_is_everywhere_and_does_nothing_is_flagged_as_sunk():
    corpus = [place(f"Town{n}", f"filler{n}") for n in range(30)]
    ranks = build_report(rule_tagger(), corpus, as_published=True).ranks
    row = ranks.set_index("feature").loc["we"]
    assert (row["mean_effect"], row["share"], row["rank"], row["shift"]) == (0, 1, 62, "sunk")


def test_memory_does_not_grow_with_regions_times_vocabulary():
    corpus = [place(f"Town{n}", f"filler{n}") for n in range(3_000)]
    tracemalloc.start()
    report = build_report(rule_tagger(), corpus, budget=5)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(corpus) * len(report.features) * 8 / 2


def test_expected_features_are_counted_as_in_the_paper(tmp_path):
    names = [f"f{number}" for number in range(30)]
    orders = {"LOC": names, "PER": names[5:] + names[:5]}
    rows = [(label, f, at) for label, order in orders.items() for at, f in enumerate(order, 1)]
    path = tmp_path / "expected.csv"
    path.write_text(
        "Feature;Label\r\nF0;location\r\nf1;LOC\r\nf12;LOC\r\nf29;LOC\r\nf0;PER\r\nf1;DATE\r\n"
    )
    table = expected_agreement(
        pd.DataFrame(rows, columns=["label", "feature", "rank"]).eval("effect_rank = 31 - rank"),
        load_expected(path),
    )
    assert table.iloc[:, :5].to_numpy().tolist() == [
        ["LOC", 2, 4, 8, 1],
        ["PER", 0, 4, 10, 1],
        ["total", 2, 8, 18, 2],
    ]
    assert (table["precision"][0], table["recall"][0], table["missed"][0]) == (0.2, 2 / 3, ("f12",))
    assert list(table["precision_by_effect"]) == [0.1, 0.1, 0.1]


def test_saved_text_stays_text_and_an_earlier_report_stays(tmp_path):
    corpus = [place("=CMD()", "</script><img>"), place("Town", "$\\frac$")]
    report = build_report(rule_tagger(), corpus * 5)
    report.save(tmp_path)
    assert "<img>" not in (tmp_path / "index.html").read_text()
    ranks = pd.read_csv(tmp_path / "ranks.csv")
    assert list(ranks.columns[:3]) == ["label", "feature", "rank"]
    assert "'=CMD()" in set(ranks["feature"])
    assert "$\\frac$" in (tmp_path / "figures" / "1-LOC.svg").read_text()
    with pytest.raises(InputError, match="already holds"):
        report.save(tmp_path)


def test_the_page_gives_the_score_over_all_types_if_the_model_lacks_one():
    corpus = [place("Oslo"), place("Ann", before="met", gold="PER"), place("gun", gold="WEAPON")]
    assert "F1 0.800 over all the corpus's types" in build_report(rule_tagger(), corpus).to_html()


def test_a_corpus_without_gold_is_reported_as_predicted():
    corpus = [replace(place("Town"), entities=None)]
    assert build_report(rule_tagger(), corpus).about["regions"] == "predicted"
    with pytest.raises(InputError, match="no predicted region"):
        build_report(rule_tagger(), [Sentence(("no", "names"))])


def test_the_command_with_the_new_method(tmp_path):
    flags = "report --model turkish --data samples:turkish --limit 6 --method exseqreg-plus --out"
    assert main([*flags.split(), str(tmp_path)]) == 0
    assert set(pd.read_csv(tmp_path / "ranks.csv")["kind"]) == {"words", "tags"}


def test_a_hugging_face_tagger_is_reported_by_words(hugging_face):
    report = build_report(hugging_face("dslim/bert-base-NER"), load_corpus("samples:english")[:4])
    assert report.about["kind"] == "words"
    assert report.probes.query("probe == 'lower case'")["change"].iloc[0] < -0.3
