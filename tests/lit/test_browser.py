import re

import numpy as np
import pytest
from playwright.sync_api import expect

from lit_exseqreg import explain
from lit_exseqreg.explain.methods import METHODS
from lit_exseqreg.lit.benchmark import run_options
from lit_exseqreg.shortcuts import open_run
from tests.lit.conftest import IN_PANEL, serving
from tests.toys import rule_tagger

expect.set_options(timeout=60_000)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1600, "height": 1000})
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or problems.append(r.url))
    yield page
    page.close()
    assert not problems


def select(page, url, row):
    page.goto(url)
    page.locator("data-table-module tbody tr").nth(row).locator("td").nth(1).click()


def method_row(page, method, module=0):
    panel = page.locator("salience-map-module").nth(module)
    return panel.locator(f'.method-row[id="{METHODS[method].title.lower()}"]')


def apply(row, **settings):
    row.locator(".controls-toggle").click()
    for name, value in settings.items():
        holder = row.locator(".control-holder").filter(has_text=re.compile(rf"^\s*{name}\b"))
        if name == "Span":
            holder.locator("input").fill(value)
        else:
            holder.locator("select").select_option(label=value)
    row.get_by_role("button", name="Apply").click()
    row.locator(".controls-toggle").click()


def assert_shows(row, explanations):
    assert explanations
    titles = [
        re.compile(re.escape(t[:25])) for one in explanations for t in [one.title, *one.notes]
    ]
    expect(row.locator(".tokens-group-title")).to_have_text(titles)
    expect(row.locator("lit-spinner")).to_have_count(0)
    for index, one in enumerate(explanations):
        chips = row.locator("lit-token-chips", has=row.page.locator(".salient-token")).nth(index)
        expect(chips.locator(".salient-token")).to_have_count(int(one.worth_showing.sum()))
        shown = chips.evaluate("chips => chips.tokensWithWeights.map(t => [t.token, t.weight])")
        weights = one.weights if one.is_flat else one.weights / np.abs(one.weights).sum()
        assert [token for token, _ in shown] == np.array(one.names)[one.worth_showing].tolist()
        expected = weights[one.worth_showing].tolist()
        assert [weight for _, weight in shown] == pytest.approx(expected, abs=1e-3)


def test_select_a_sentence_open_every_method_and_type_a_new_one(page, site, turkish, samples):
    select(page, site.url, 0)
    for method in IN_PANEL:
        # With a model beside ours that may be slow, only the first three start open.
        if method not in IN_PANEL[:3]:
            # A pointer left on the row above would cover this heading with a tooltip.
            method_row(page, method).locator(".expansion-header").dispatch_event("click")
        assert_shows(method_row(page, method), explain(turkish, samples[0], method=method))
    [tagging] = turkish.tag(samples[:1])
    for module, entities in (("", tagging.entities), ("gold-", samples[0].entities)):
        marked = page.locator(
            f"annotated-text-{module}module .span-active", has_text=re.compile(".")
        )
        expect(marked).to_have_text([samples[0].text_at(one.positions) for one in entities])
    expect(page.locator("annotated-text-module")).to_contain_text(str(tagging.analyses[0]))

    text = "Yarın sabah Bursa'ya gideceğiz."
    editor = page.locator("datapoint-editor-module")
    editor.locator("textarea").first.fill(text)
    editor.locator("#make").click()
    for method in IN_PANEL:
        assert_shows(method_row(page, method), explain(turkish, text, method=method))
    expect(page.locator("annotated-text-gold-module .span-active")).to_have_count(0)


def test_controls_choose_features_regions_label_span_and_task(page, site, turkish, samples):
    select(page, site.url, 1)
    row, sentence = method_row(page, "exseqreg"), samples[1]
    apply(row, Features="words", Regions="gold", Label="O")
    assert_shows(row, explain(turkish, sentence, features="words", regions="gold", label="O"))
    apply(row, Span=sentence.words[-2])
    assert_shows(
        row, explain(turkish, sentence, features="words", span=sentence.words[-2], label="O")
    )
    row = method_row(page, "occlusion")
    apply(row, Task="disambiguation")
    assert_shows(row, explain(turkish, sentence, method="occlusion", task="disambiguation"))


def test_two_models_are_compared_on_one_sentence_and_in_the_metrics(page, site, turkish, samples):
    select(page, f"{site.url}/?models=turkish,rules", 0)
    for module, model in enumerate([turkish, rule_tagger()]):
        assert_shows(method_row(page, "exseqreg", module), explain(model, samples[0]))
    page.locator(".tab", has_text="Metrics").click()
    metrics = page.locator("metrics-module")
    expect(metrics).to_contain_text("f1")
    expect(metrics.locator("tbody tr", has_text="dataset")).to_have_count(2)


def generate(page, name):
    page.locator(".tab", has_text="New sentences").click()
    panel = page.locator("generator-module lit-interpreter-controls", has_text=name)
    panel.locator(".expansion-header").click()
    panel.get_by_role("button", name="Apply").click()
    page.locator("generator-module").get_by_role("button", name="Add all").click()


def test_a_counterfactual_becomes_a_datapoint(page, site):
    select(page, site.url, 3)
    generate(page, "Counterfactuals")
    expect(page.locator("datapoint-editor-module textarea").first).to_have_value(
        re.compile("\ufffd")
    )


def test_the_report_tab_is_searched_sorted_and_leads_to_sentences(page, site, samples):
    page.goto(site.url)
    page.locator(".tab", has_text="Corpus report").click()
    report = page.frame_locator("corpus-report-module iframe")
    expect(report.locator("h1")).to_contain_text("turkish on samples")
    table = report.locator("#ranks ~ .scroll table").first
    table.locator("th", has_text="LOC").click()
    expect(table.locator('tbody td[data-label="LOC"]').first).to_have_attribute("data-value", "1")
    report.locator("#search").fill("prop")
    expect(table.locator("tbody tr:visible")).to_have_count(1)
    table.locator('tbody tr:visible td[data-label="LOC"]').click()
    shown = report.locator("dialog li").first.inner_text()
    assert any(shown.startswith(sentence.text) for sentence in samples)


def test_a_benchmark_run_shows_its_metrics_and_plants_its_shortcut(page, tagging_run):
    with serving(run_options(open_run(tagging_run))) as site:
        select(page, site.url, 0)
        expect(method_row(page, "exseqreg")).to_contain_text("zeroa")
        page.locator(".tab", has_text="Metrics").click()
        expect(page.locator("metrics-module")).to_contain_text("precision@2")
        expect(page.locator("metrics-module")).to_contain_text("exseqreg-plus")
        select(page, f"{site.url}/?dataset=ordinary", 0)
        expect(method_row(page, "exseqreg")).not_to_contain_text("zeroa")
        generate(page, "Plant the shortcut")
        expect(method_row(page, "exseqreg")).to_contain_text("zeroa")
