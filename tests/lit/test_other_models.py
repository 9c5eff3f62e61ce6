"""In a browser: models that are not our tagger, a benchmark run, and LIT's notebook widget."""

import json
import random
import re
import statistics
import threading
import time
from contextlib import suppress
from urllib.request import urlopen

import pytest
from lit_nlp.api import layout, types
from lit_nlp.api import model as lit_model
from playwright.sync_api import expect

from lit_exseqreg import FunctionClassifier, FunctionTagger, Region, Sentence, SpanFunction, explain
from lit_exseqreg.features import FeatureKind
from lit_exseqreg.lit import page_options
from lit_exseqreg.lit.benchmark import run_options
from lit_exseqreg.scoring.model import Feature
from lit_exseqreg.shortcuts import open_run
from lit_exseqreg.text.edits import ReplaceWords
from tests.lit.conftest import User, serving
from tests.toys import IOB2, rule_scores, rule_tagger

TEXT = "🙂 Ada left the Bank of England for an ex-Google <b>job</b> in Bern."
STAY = Sentence(
    ("we", "met", "Ada", "in", "Bern"), entities=(Region((2,), "PERSON"), Region((4,), "PERSON"))
)


def find_spans(text):
    patterns = {"ORG": r"Bank of \w+|(?<=ex-)\w+", "LOC": r"(?<=of )[A-Z]\w+|(?<=in )[A-Z]\w+"}
    return [
        {"start": found.start(), "end": found.end(), "label": label, "score": 0.9}
        for label, pattern in patterns.items()
        for found in re.finditer(pattern, text)
    ]


def mood(texts):
    return [[0.9, 0.1] if "fine" in text else [0.2, 0.8] for text in texts]


class TheirTagger(lit_model.Model):
    """Written as LIT's own taggers are. It notes whether two calls ever overlapped."""

    overlapped = False

    def __init__(self):
        self._busy = threading.Lock()

    def input_spec(self):
        return {"text": types.TextSegment()}

    def output_spec(self):
        return {"tokens": types.Tokens(), "tags": types.SequenceTags(align="tokens")}

    def predict(self, inputs):
        self.overlapped |= self._busy.locked()
        with self._busy:
            time.sleep(0.01)
            texts = [example["text"].split() for example in inputs]
            best = [[max(row, key=row.get) for row in rule_scores(words)] for words in texts]
            return [{"tokens": w, "tags": tags} for w, tags in zip(texts, best, strict=True)]


class Prepositions(FeatureKind):
    """Each "in" is a feature, which becomes "with"."""

    name = "prepositions"

    def fits(self, model):
        return getattr(model, "has_prepositions", False)

    def find(self, model, sentence, region, nearby):
        for at in nearby:
            if sentence.words[at] == "in":
                yield Feature(self.name, "in→with", (at,), (ReplaceWords(at, at + 1, ("with",)),))


@pytest.fixture(scope="module")
def models():
    rules = rule_tagger()
    rules.has_prepositions = True
    return {
        "rules": rules,
        "spans": SpanFunction(find_spans),
        "mood": FunctionClassifier(mood, ["good", "bad"]),
        "theirs": TheirTagger(),
    }


@pytest.fixture(scope="module")
def others(models):
    review = Sentence(("a", "fine", "mess"), entities=(Region((0, 1, 2), "BAD"),))
    with serving(
        page_options(models, {"stay": [STAY], "text": [TEXT], "reviews": [review]})
    ) as site:
        yield site


def test_a_users_kind_of_feature_gets_its_table_and_types_are_matched(user, others, models):
    page = user.open(others.url).page
    expect(page.locator(".sentence .label")).to_have_text(["PER ✓", "✗ LOC, should be PERSON"])
    expect(page.locator(".sentences .types")).to_contain_text("PER as PERSON")
    question = {"features": "prepositions", "span": "Bern", "contrast": "PER"}
    user.assert_shows(explain(models["rules"], STAY, **question)[0], "prepositions")
    page.locator("[data-kind=prepositions] th").get_by_role("button").click()
    expect(page.locator(".removal")).to_contain_text("finds “Bern” as PER")
    expect(page.get_by_label("Task")).to_have_count(0)
    user.tab("Salience Maps")
    user.apply(user.salience("EXSEQREG"), Features="prepositions")
    expect(user.salience("EXSEQREG")).to_contain_text("in→with")


def test_nested_spans_and_parts_of_words(user, others, models):
    page = user.open(f"{others.url}/?models=spans&dataset=text").page
    expect(page.locator(".sentence .label")).to_have_text(["ORG", "“England” LOC", "ORG", "LOC"])
    expect(page.locator(".sentences mark")).to_have_text(["Bank of England", "Google", "Bern"])
    expect(page.locator(".sentence")).to_contain_text("<b>job</b>")
    for index, one in enumerate(explain(models["spans"], TEXT)):
        page.locator(".sentence .label").nth(index).click()
        expect(page.locator(".headline")).to_contain_text(f"“{one.text}” is {one.label} (0.90)")
        user.wait().assert_shows(one)


def test_a_contrast_has_no_probability_where_the_model_gives_neither_label(user):
    names = SpanFunction(find_spans, labels=["LOC", "PERSON"])
    with serving(page_options({"names": names}, {"stay": [STAY]})) as site:
        page = user.open(site.url).page
        expect(page.get_by_label("Rather than")).to_have_value("PERSON")
        expect(page.locator(".measured td")).to_have_text(["1.00"] * 3 + ["neither"] * 2)
        page.locator("thead").get_by_role("button", name="in", exact=True).click()
        expect(page.locator(".removal")).to_contain_text("neither label has any probability")


def test_the_legend_says_when_labels_differ(user, others):
    page = user.open(f"{others.url}/?models=spans,mood").page
    expect(page.locator(".legend .supports")).to_have_text("+ supports LOC | bad")


def test_a_classifier_is_asked_why_it_beat_the_gold_label(user, others, models):
    page = user.open(f"{others.url}/?models=mood&dataset=reviews").page
    expect(page.locator(".sentence .label")).to_have_text("✗ good, should be BAD")
    user.assert_shows(explain(models["mood"], "a fine mess")[0])
    expect(page.locator("[data-topic=cause]")).to_contain_text("without “fine”")
    user.tab("Metrics")
    expect(page.locator(".scores").first).to_contain_text("accuracy")


def test_someones_lit_model_works_everywhere_and_gets_one_call_at_a_time(user, others, models):
    page = user.open(f"{others.url}/?models=theirs").page
    expect(page.locator(".sentence .label")).to_have_text(["PER ✓", "✗ LOC, should be PERSON"])
    assert dict(user.weights("exseqreg"))["in"] > 0
    for tab in ("Salience Maps", "New sentences"):
        user.tab(tab)
    expect(page.locator(".generated li").first).to_contain_text("falls to")
    expect(user.salience("EXSEQREG")).to_contain_text("Bern [LOC")
    user.tab("Metrics")
    expect(page.locator(".scores").first).to_contain_text("0.500")
    assert not models["theirs"].overlapped


def test_a_long_text_neither_blocks_another_client_nor_runs_on_unwatched(user, browser):
    calls, long_calls_may_run = [], threading.Semaphore(0)

    def slow_on_long_texts(words):
        calls.append(len(words))
        if len(words) > 100 and "<unk>" in words:
            long_calls_may_run.acquire(timeout=0.05)
        return rule_scores(words)

    long = "Ada " + "went on and " * 45 + "stopped in Bern"
    model = FunctionTagger(slow_on_long_texts, IOB2)
    with serving(page_options({"slow": model}, {"short": [STAY], "long": [long]})) as site:
        other = User(browser.new_page())
        other.page.goto(f"{site.url}/?dataset=long")
        expect(other.page.locator("[data-method=exseqreg] .waiting").first).to_be_visible()
        user.open(site.url)
        assert user.weights("lime")
        # The long text needs 139 calls for its first row alone, and hundreds more for the rest.
        expect(other.page.locator(".compare")).to_have_attribute("aria-busy", "true")
        long_calls_may_run.release(139)
        expect(other.page.locator("[data-method=exseqreg] [data-weight]").first).to_be_visible()
        expect(other.page.locator("[data-method=lime] .waiting").first).to_be_visible()

        other.page.close()
        time.sleep(0.5)
        before = len(calls)
        time.sleep(0.5)
        assert len(calls) == before


def test_a_benchmark_run_shows_its_own_precisions_and_plants_its_shortcut(user, tagging_run):
    run = open_run(tagging_run)
    # A sentence that occurs twice must count twice.
    first, second = run.results.explained[:2]
    run.synthetic[second] = run.synthetic[first]
    stored = json.loads((tagging_run / "results.json").read_text())["methods"]
    with serving(run_options(run)) as site:
        ids = [one["id"] for one in site.post("get_dataset")]
        rows = site.post("get_metrics", {"inputs": ids})["shortcut"][1:]
        assert {row["pred_key"] for row in rows} == set(stored)
        for row in rows:
            assert row["metrics"]["precision@2"] == pytest.approx(
                statistics.mean(stored[row["pred_key"]]["precisions"])
            )

        page = user.open(site.url).page
        expect(page.locator(".kind")).to_have_attribute("data-kind", "tags")
        user.tab("Metrics")
        table = page.locator(".scores", has_text="precision@2").first
        user.assert_in_view(table.locator("th, td:not(:empty)"))
        user.open(f"{site.url}/?dataset=ordinary").tab("New sentences")
        page.locator(".generated section", has_text="Plant").get_by_role("button").first.click()
        expect(user.pane(1).locator("thead")).to_contain_text(re.compile("zero|one"))


def test_a_layout_of_ones_own_shows_lits_modules_with_their_titles(user):
    own = {"layouts": {"own": layout.STANDARD_LAYOUT}, "default_layout": "own"}
    with serving(page_options({"rules": rule_tagger()}, {"stay": [STAY]}) | own) as site:
        user.page.goto(site.url)
        user.page.locator("data-table-module td", has_text=STAY.text).click()
        expect(user.page.get_by_text("Datapoint Editor")).to_be_visible()
        user.tab("Explanations")
        expect(user.salience("EXSEQREG")).to_contain_text("Bern [LOC")


@pytest.fixture
def widget():
    from lit_nlp.notebook import LitWidget

    widget = LitWidget(**page_options({"rules": rule_tagger()}, {"stay": [STAY]}))
    url = f"http://localhost:{widget._server.port}/"
    yield widget, url
    # The server notices that it should stop only when a request comes.
    stopping = threading.Thread(target=widget.stop)
    stopping.start()
    while stopping.is_alive():
        with suppress(OSError):
            urlopen(url, timeout=1).close()


def test_the_notebook_widget_shows_the_same_page_in_a_narrow_cell(user, widget, capfd):
    widget, url = widget
    user.page.set_viewport_size({"width": 800, "height": 720})
    user.open(url).assert_shows(explain(rule_tagger(), STAY, span="Bern", contrast="PER")[0])
    user.assert_in_view(user.page.locator(".answer, .weights, [role=tab]"))
    assert widget.ui_state.primary["data"]["text"] == STAY.text
    loaded = "async () => (await document.fonts.load('16px \"Material Icons\"')).length"
    assert user.page.evaluate(loaded) == 1
    assert "HTTP/1.1" not in capfd.readouterr().err, "a request log would fill the cell"


def test_lits_own_page_opens_if_one_of_its_private_parts_is_missing(browser, others):
    page = browser.new_page()

    def renamed(route):
        route.fulfill(body=route.fetch().text().replace("getBestURL", "bestAddress"))

    page.route("**/main.js", renamed)
    page.goto(others.url)
    expect(page.get_by_role("alert")).to_contain_text("lacks getBestURL")
    expect(page.locator("data-table-module td", has_text=STAY.text)).to_be_visible()
    page.close()


def test_a_failed_request_is_retried_and_many_added_sentences_fit_in_a_link(user, others):
    page = user.page

    def drop_lime(route):
        route.abort() if '"method":"lime"' in route.request.post_data else route.continue_()

    page.route("**/get_interp*", drop_lime)
    user.open(others.url)
    expect(page.locator("[data-kind=words] [data-method=lime]")).to_contain_text("failed")
    page.unroute("**/get_interp*")
    user.press("Try again")
    assert user.wait().weights("lime") and not page.locator(".problem").count()

    # Words that do not compress, so that the link cannot hold them all.
    texts = [f"Ada{at} " + random.Random(at).randbytes(450).hex() for at in range(16)]
    user.tab("Type your own")
    for text in texts:
        page.locator("textarea").fill(text)
        user.press("Add")
        expect(page.locator(".sentence")).to_contain_text(text[-20:])
    link = user.wait().page.url
    page.reload()
    expect(page.locator(".sentences li")).to_have_count(17)
    assert len(link) < 7_000
    expect(user.open(link).page.locator(".sentence")).to_contain_text(texts[-1][-20:])
