import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from lit_exseqreg import explain
from lit_exseqreg.explain.methods import METHODS
from tests.conftest import skip_outside_ci
from tests.toys import rule_tagger

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if found is None:
        skip_outside_ci("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def page(browser, site):
    page = browser.new_page(viewport={"width": 1600, "height": 1000})
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda r: r.url.startswith(site.url) or problems.append(r.url))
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
    titles = [re.compile(re.escape(one.title)) for one in explanations]
    expect(row.locator(".tokens-group-title")).to_have_text(titles)
    expect(row.locator("lit-spinner")).to_have_count(0)
    for index, one in enumerate(explanations):
        chips = row.locator("lit-token-chips").nth(index)
        expect(chips.locator(".salient-token")).to_have_count(len(one.features))
        shown = chips.evaluate("chips => chips.tokensWithWeights.map(t => [t.token, t.weight])")
        weights = one.weights if one.is_flat else one.weights / np.abs(one.weights).sum()
        assert [token for token, _ in shown] == [feature.name for feature in one.features]
        assert [weight for _, weight in shown] == pytest.approx(weights.tolist(), abs=1e-4)


def test_select_a_sentence_open_every_method_and_type_a_new_one(page, site, turkish, samples):
    select(page, site.url, 0)
    for method in METHODS:
        # With a model beside ours that may be slow, only the first two start open.
        if method not in ("exseqreg", "occlusion"):
            method_row(page, method).locator(".expansion-header").click()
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
    for method in METHODS:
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
