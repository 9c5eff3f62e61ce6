"""In a browser: switching models and languages, links, Salience Maps, and messages."""

import re

from playwright.sync_api import expect

from lit_exseqreg import explain, load_corpus

FINNISH = "Sauli Niinistö vieraili eilen Turussa ja tapasi kaupungin johtajan."


def assert_titles(row, explanations):
    titles = [re.compile(re.escape(one.title[:-2])) for one in explanations]
    expected = titles or ["No predicted entity in this sentence.", ""]
    expect(row.locator(".tokens-group-title")).to_have_text(expected)


def test_replacing_the_model_replaces_every_result(user, site, turkish, finnish, samples):
    page = user.open(site.url).page
    user.tab("Salience Maps")
    assert_titles(user.salience("EXSEQREG"), explain(turkish, samples[2]))
    for method in ("LIME", "Grad x Input"):
        assert_titles(user.salience(method), explain(turkish, samples[2]))
    user.assert_in_view(page.locator(".method-row"))
    expect(page.locator(".meanings")).to_contain_text("Pnon no possessor")
    user.tick("finnish")
    user.tick("turkish")
    sentence = load_corpus("samples:turkish")[2]
    expect(page.locator("salience-map-module")).to_have_count(1)
    assert_titles(user.salience("EXSEQREG"), explain(finnish, sentence))

    user.tab("Compare")
    expect(page.locator(".pane")).to_have_attribute("data-model", "finnish")
    user.wait().page.locator(".word", has_text="Galatasaray").click(modifiers=["Shift"])
    expect(page.locator(".chosen.word")).to_have_text(["Galatasaray'ı"])
    user.wait().page.get_by_label("Label", exact=True).select_option("ORG")
    user.wait().page.get_by_label("Rather than").select_option("LOC")
    question = {"span": "Galatasaray'ı", "label": "ORG", "contrast": "LOC", "features": "words"}
    user.wait().assert_shows(explain(finnish, sentence, **question)[0])
    expect(page.locator(".pane .problem")).to_contain_text("does not look like Finnish")
    expected = [one.label for one in explain(finnish, sentence)]
    expect(page.locator(".sentences li[aria-selected=true] .label")).to_have_text(expected)
    user.tab("Metrics")
    expect(page.locator(".metrics h2").first).to_contain_text("finnish")


def test_finnish_text_gets_the_finnish_tagger(user, site, finnish):
    page = user.open(site.url).page
    user.type(FINNISH)
    expect(page.locator(".pane")).to_have_attribute("data-model", "finnish")
    expected = [one.label for one in explain(finnish, FINNISH)]
    expect(page.locator(".sentence .label")).to_have_text(expected)
    assert "models=turkish&" in page.url, "the dataset keeps its model"
    # Too short to tell: the language of the sentence before must not be claimed for it.
    user.type("Anna meni Tampereelle.")
    expect(page.locator(".pane .problem")).to_contain_text("not clear, so it goes to turkish")
    user.press("Use finnish")
    expect(page.locator(".pane")).to_have_attribute("data-model", "finnish")
    page.locator("textarea").fill("Mehmet İstanbul'a gitti.")
    expect(page.locator(".editor .language")).to_contain_text("not clear")
    expect(page.get_by_label("Model", exact=True).locator(":checked")).to_have_text("turkish")
    user.choose("Taraftarlar")
    expect(page.locator(".pane")).to_have_attribute("data-model", "turkish")

    page.locator("lit-app-toolbar button", has_text="samples").click()
    page.locator("lit-global-settings .config-line", has_text="suomi").locator("input").check()
    user.press("Submit")
    expect(page.locator(".pane")).to_have_attribute("data-model", "finnish")
    page.get_by_label("Dataset", exact=True).select_option("samples")
    expect(page.locator(".pane")).to_have_attribute("data-model", "turkish")
    expect(page.get_by_label("Task")).to_have_value("entities")
    user.open(f"{site.url}/?dataset=suomi")
    expect(page.locator(".pane")).to_have_attribute("data-model", "finnish")


def test_a_link_keeps_typed_sentences_the_pin_and_the_settings(user, site, turkish):
    texts = ["Deniz yarın Van'a, oradan da köye gidecek.", "Bugün Deniz yine Van'a gidecek."]
    page = user.open(site.url).page
    user.type(texts[0])
    user.type(texts[1], "Add and compare")
    page.locator(".word", has_text="Van").first.click()
    user.wait().page.get_by_label("Label", exact=True).select_option("PER")
    user.wait().page.get_by_label("As published").check()
    user.tab("Salience Maps")
    user.apply(user.salience("EXSEQREG"), Features="words", Label="ORG")
    page.get_by_role("button", name="Copy Link").click()
    link = page.evaluate("navigator.clipboard.readText()")

    page.goto("about:blank")
    page.goto(link)
    for pane, text in enumerate(texts):
        expected = explain(turkish, text, features="words", label="ORG")
        assert_titles(user.salience("EXSEQREG", pane), expected)
    chosen = user.salience("EXSEQREG", 1).locator("select option:checked")
    expect(chosen).to_contain_text(["words", "ORG"])
    user.tab("Compare")
    expect(page.locator(".pane")).to_have_count(2)
    question = {"span": "Van'a", "label": "PER", "features": "words", "as_published": True}
    for pane, text in enumerate(texts):
        user.wait().assert_shows(explain(turkish, text, **question)[0], pane=pane)


def test_a_model_without_tags_beside_one_with_them(user, site):
    page = user.open(f"{site.url}/?models=turkish,rules").page
    user.tab("Salience Maps")
    row = user.salience("EXSEQREG", 1)
    with page.expect_response(lambda one: "model=rules&interpreter=EXSEQREG&" in one.url) as sent:
        user.apply(row, Scale="raw")
    assert sent.value.ok
    expect(row.locator(".tokens-group-title").first).to_have_text(
        re.compile(r"^Ali \[PER.*word 1$")
    )
    user.assert_in_view(page.locator("salience-map-module color-legend"))
    user.tab("New sentences")
    user.wait(".generated")
    expect(page.locator(".generated h2")).to_contain_text(["for turkish", "for rules"])
    expect(page.locator(".generated [data-model=rules] li").first).to_contain_text("PER falls")


def test_search_and_span_ignore_case_and_a_span_stays_with_its_sentence(
    user, site, turkish, samples
):
    page = user.open(site.url).page
    page.get_by_label("Search").fill("IZMIR’DEKI büro")
    expect(page.locator(".sentences li")).to_have_count(1)
    user.choose("bürosunda")
    user.tab("Salience Maps")
    row = user.salience("EXSEQREG")
    expect(user.salience("Occlusion").locator(".method-results")).to_be_hidden()
    user.apply(row, Span="izmir’deki", **{"As published": True})
    assert_titles(row, explain(turkish, samples[0], span="İzmir'deki", as_published=True))

    page.get_by_label("Search").fill("")
    page.locator(".sentences li").nth(3).click()
    assert_titles(row, explain(turkish, samples[3], as_published=True))
    expect(row.locator("input[type=text]")).to_have_value("")


def test_what_cannot_be_done_gets_a_reason_that_can_be_acted_on(user, site):
    page = user.open(site.url).page
    user.type("bugün hava çok güzel")
    expect(page.locator(".headline")).to_have_text("The model finds no entity in this sentence.")
    user.tab("New sentences")
    expect(page.locator(".generated")).to_contain_text("finds no entity here")
    user.tab("Metrics")
    expect(page.locator(".metrics section").last).to_contain_text("No score")

    user.tab("Salience Maps")
    row = user.salience("EXSEQREG")
    user.apply(row, Task="disambiguation", Label="PER")
    expect(row).to_contain_text("set Label to “the region's own”")
    user.apply(row, Label="the region's own")
    expect(row).to_contain_text("+Noun")

    user.tab("Compare")
    user.tab("Type your own")
    page.locator("textarea").fill("ev " * 301)
    user.press("Add")
    expect(page.locator(".passage")).to_contain_text("A passage of a long record")
    page.route("**/annotate_new_data*", lambda route: route.abort(), times=1)
    page.locator("textarea").fill("Van")
    user.press("Add")
    expect(page.locator(".editor .problem")).to_contain_text("Is it still running?")
