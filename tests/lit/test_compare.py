"""Compare and the table of sentences in a browser, checked against the Python API."""

import re
from collections import Counter

from playwright.sync_api import expect

from lit_exseqreg import SpanFunction, explain
from lit_exseqreg.lit import page_options
from lit_exseqreg.matching.errors import find_errors
from tests.lit.conftest import serving
from tests.toys import rule_tagger

SHOWN = ["exseqreg", "exseqreg-plus", "lime", "grad-l2", "grad-x-input", "integrated-gradients"]
WRONG = "Ali Sami Yen"


def test_the_page_opens_on_a_mistake_with_every_method_in_view(user, site, turkish, samples):
    page = user.open(site.url).page
    expect(page.locator(".sentence .label").first).to_have_text("✗ LOC, should be PER")
    expect(page.locator(".headline")).to_contain_text(f"“{WRONG}” is LOC")
    expect(page.get_by_label("Rather than")).to_have_value("PER")
    question = {"span": WRONG, "label": "LOC", "contrast": "PER"}
    for kind in ("words", "tags"):
        for method in SHOWN:
            [expected] = explain(turkish, samples[2], method=method, features=kind, **question)
            user.assert_shows(expected, kind)
        user.assert_in_view(page.locator(f"[data-kind={kind}] tr"))
    user.assert_in_view(page.locator(".legend, .compare .controls > :not([popover], .spacer)"))

    [plus] = explain(turkish, samples[2], method="exseqreg-plus", features="words", **question)
    expect(page.locator("[data-topic=enough]")).to_have_text(plus.notes[0])
    expect(page.locator("[data-topic=change]")).to_contain_text(plus.notes[1])
    expect(page.locator("[data-topic=cause]")).to_contain_text("The name is the cause")
    expect(page.locator("[data-kind=words] .agreement")).to_contain_text("“Yen” first")
    expect(page.locator("[data-kind=tags] .agreement")).to_contain_text("as evidence against LOC")

    tags = page.locator("[data-kind=tags]")
    expect(tags.locator("th", has_text="Pnon")).to_contain_text("no possessor")
    selected = {tag for one in turkish.tag(samples[2:3])[0].analyses[:3] for tag in one.tags}
    assert {name for name, _ in user.weights("exseqreg", "tags")} == selected
    tags.get_by_role("button", name="from analyses that were not selected").click()
    [everything] = explain(turkish, samples[2], **question)
    expect(tags.locator("th.apart")).to_have_count(len(everything.features) - len(selected))


def test_the_controls_change_the_question_of_every_method(user, site, turkish, samples):
    page, sentence = user.open(site.url).page, samples[2]
    page.get_by_label("Label", exact=True).select_option("ORG")
    user.wait().page.get_by_label("Rather than").select_option("type")
    question = {"span": WRONG, "features": "words", "label": "ORG"}
    for method in ("exseqreg", "grad-x-input"):
        user.wait().assert_shows(
            explain(turkish, sentence, method=method, contrast="type", **question)[0]
        )
    page.get_by_label("As published").check()
    user.wait().assert_shows(explain(turkish, sentence, as_published=True, **question)[0])
    page.get_by_label("As published").uncheck()

    page.get_by_label("Task").select_option("disambiguation")
    user.wait().page.locator(".word", has_text="birlikte").click()
    user.wait().assert_shows(
        explain(turkish, sentence, task="disambiguation", span="birlikte")[0], "tags"
    )
    expect(page.locator("[data-method=grad-l2]")).to_have_count(0)
    page.locator(".word", has_text="okul").click()
    expect(page.locator(".headline")).to_contain_text("can only be okul")


def test_any_words_can_be_chosen_by_dragging_and_by_keyboard(user, site, turkish, samples):
    page = user.open(site.url).page
    words = page.locator(".word")
    words.nth(6).hover()
    page.mouse.down()
    words.nth(5).hover()
    page.mouse.up()
    expect(page.locator(".headline")).to_contain_text("“okul arkadaşlarıyla” is not an entity")
    user.wait().assert_shows(explain(turkish, samples[2], positions=[5, 6], features="words")[0])

    page.get_by_role("button", name="Help").focus()
    while not page.locator(".word:focus").count():
        page.keyboard.press("Tab")
    for key in ("ArrowRight", "ArrowRight", "Shift+ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".headline")).to_contain_text("“birlikte kurmuştu”")
    page.locator(".sentences li[aria-selected=true]").focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator(".sentence")).to_contain_text(samples[3].words[-2])
    page.get_by_role("tab", name="Metrics").press("Enter")
    expect(page.locator(".metrics")).to_contain_text("precision")


def test_a_removed_feature_gives_a_sentence_that_keeps_its_note(user, site, turkish, samples):
    page = user.open(site.url).page
    page.locator("[data-kind=words] th", has_text="Yen").get_by_role("button").click()
    [before] = explain(turkish, samples[2], span=WRONG, features="words", contrast="PER")
    after = before.probability - before.effects[2]
    expect(page.locator(".removal")).to_contain_text(f"{before.probability:.2f} to {after:.2f}")
    page.reload()
    user.press("Methods ▾")
    page.get_by_label("LIME").uncheck()
    page.keyboard.press("Escape")
    expect(user.wait().page.locator(".removal")).to_contain_text(f"to {after:.2f}")
    page.locator(".removal").get_by_role("button", name="add that sentence").click()

    [shorter, _] = explain(turkish, samples[2].text.replace(" Yen", ""))
    note = f"With “Yen” deleted, the model finds “{shorter.text}” as {shorter.label}."
    expect(user.pane(1).locator(".note")).to_have_text(note)
    expect(user.pane(1).locator(".chosen.word")).to_have_text(["Ali", "Sami"])
    expect(user.pane(1).locator(".headline")).to_contain_text("is about “Ali Sami” as LOC")
    page.reload()
    expect(user.pane(1).locator(".note")).to_have_text(note)

    user.choose("Ali Sami YenLOC")
    user.type(samples[2].text.replace("Galatasaray", "Fenerbahçe"), "Add and compare")
    expect(page.locator(".chosen.word")).to_have_text(["Galatasaray'ı", "Fenerbahçe'ı"])


def test_a_long_sentence_shows_its_strongest_words_and_all_on_request(user, site, turkish, samples):
    text = " ".join([word for one in samples for word in one.words if word != "."][:60])
    page = user.open(site.url).page
    user.type(text)
    chosen = " ".join(page.locator(".chosen.word").all_text_contents())
    found = explain(turkish, text, features="words")
    shown = [name for name, _ in user.weights("exseqreg")]
    assert any(one.names[abs(one.weights).argmax()] in shown for one in found if one.text == chosen)
    assert 5 < len(shown) < 20
    user.assert_in_view(page.locator("[data-kind=words] tr, .word"))
    page.locator("[data-kind=words]").get_by_role("button", name="Show").click()
    expect(page.locator("[data-kind=words] thead b")).to_have_text(text.split())
    assert page.locator(".panes").evaluate("panes => panes.scrollWidth <= panes.clientWidth")


def test_two_models_answer_one_question_side_by_side(user, site, turkish, samples):
    user.open(f"{site.url}/?models=turkish,rules")
    question = {"span": WRONG, "label": "LOC", "contrast": "PER", "features": "words"}
    user.assert_shows(explain(turkish, samples[2], **question)[0])
    user.page.locator(".pane[data-model=rules] .word", has_text="Galatasaray").click()
    question = {"span": "Galatasaray'ı", "label": "PER", "features": "words"}
    for pane, model in enumerate([turkish, rule_tagger()]):
        user.wait().assert_shows(explain(model, samples[2], **question)[0], pane=pane)
    expect(user.pane(1).locator("[data-kind=tags], [data-method=grad-l2]")).to_have_count(0)


def test_two_panes_fit_the_window_with_one_table_open(user, site):
    page = user.open(site.url).page
    user.press("Pin")
    user.choose("Taraftarlar")
    for kind in ("words", "tags"):
        expect(page.locator(f"[data-kind={kind}] table")).to_have_count(2)
        user.assert_in_view(page.locator(".answer, .kind"))
        user.press("Show this table")


def test_the_table_filters_by_kind_of_mistake(user, site, turkish, samples):
    page = user.open(site.url).wait(".sentences").page
    errors = list(map(find_errors, (one.entities for one in samples), turkish.predict(samples)))
    counts = Counter(kind for found in errors for kind in {error.kind for error in found})
    titles = {"type": "Wrong type", "missed": "Missed", "spurious": "Spurious"}
    page.locator(".chip", has_text="With mistakes").click()
    expect(page.locator(".sentences li")).to_have_count(sum(map(bool, errors)))
    for kind, title in titles.items():
        page.locator(".chip", has_text=f"{title} {counts[kind]}").click()
        expect(page.locator(".sentences li")).to_have_count(counts[kind])

    page.locator(".chip", has_text="Missed").click()
    page.locator(".sentences li").first.click()
    row, missed = next((r, e) for r, es in enumerate(errors) for e in es if e.kind == "missed")
    question = {"positions": missed.gold.positions, "label": "O", "contrast": missed.gold.label}
    user.wait().assert_shows(explain(turkish, samples[row], features="words", **question)[0])


def test_the_reports_tables_fit_and_its_examples_open_in_compare(user, site, samples):
    page = user.open(site.url).page
    user.tab("Corpus report")
    report = page.frame_locator("corpus-report-module iframe")
    expect(report.locator("h1")).to_contain_text("turkish on samples")
    assert report.locator("html").evaluate("page => page.scrollWidth <= page.clientWidth")
    too_wide = "all => all.filter(one => one.getBoundingClientRect().right > innerWidth).length"
    assert report.locator("table").count() and not report.locator("table").evaluate_all(too_wide)

    example = report.locator("[data-sentence]:not([data-sentence='2'])").first
    row, start, end = (
        int(example.get_attribute(f"data-{n}")) for n in ("sentence", "start", "end")
    )
    example.get_by_role("button", name="Open in Compare").click()
    expect(page.locator(".headline")).to_be_visible()
    expect(page.locator(".headline")).to_contain_text(f"“{samples[row].text[start:end]}”")

    for error in report.locator("tr[data-error]").all()[:3]:
        page.go_back()
        expect(error).to_be_visible()
        cause = error.locator("td").last.evaluate("cell => cell.firstChild.textContent.trim()")
        error.get_by_role("button", name="Open in Compare").click()
        expect(page.locator("[data-topic=cause]")).to_contain_text(cause)
    assert cause

    finding = site.call("report", [], title="turkish on samples")["findings"][0]
    page.get_by_label("Finding").select_option(finding["title"])
    rows = sorted(map(int, finding["spans"]))
    expect(page.locator(".sentences li")).to_contain_text([samples[at].words[-2] for at in rows])
    expect(page.locator(".sentences li")).to_have_count(len(rows))
    assert len(rows) < len(samples) and finding["title"] in report.locator("body").text_content()


def test_features_that_tie_for_first_place_are_all_named(user):
    def predict(text):
        found = re.finditer(r"(?<=in )[A-Z]\w+", text)
        return [{"start": one.start(), "end": one.end(), "label": "LOC"} for one in found]

    options = page_options({"rule": SpanFunction(predict)}, {"mine": ["we live in Porto now"]})
    with serving(options) as site:
        page = user.open(site.url).page
        # LIME's sampling breaks the tie.
        user.press("Methods ▾")
        page.get_by_label("LIME").uncheck()
        expect(page.locator(".agreement")).to_contain_text("put “in” and “Porto” first")
        expect(page.locator(".measured td")).to_have_text(["1.00", "1.00", "0.00", "0.00", "1.00"])


def test_a_generated_sentence_is_compared_with_its_original(user, site):
    page = user.open(site.url).page
    user.tab("New sentences")
    first = user.wait(".generated").page.locator(".generated li").first
    note = first.locator(".hint").text_content()
    user.assert_in_view(first.get_by_role("button"))
    first.get_by_role("button").click()
    expect(user.pane(1).locator(".note")).to_have_text(note)
    words, label = re.search(r"finds “(.+?)” as (\w+)", note).groups()
    expect(user.pane(1).locator(".headline")).to_contain_text(f"“{words}” is {label}")
    expect(page.locator(".pane h2")).to_contain_text(["pinned", "selected"])
