import contextlib
import json
import re
import threading
from dataclasses import replace
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from lit_exseqreg import load_corpus, load_model
from lit_exseqreg.features.kind import _BY_NAME as KINDS
from lit_exseqreg.lit import page_options
from lit_exseqreg.lit.server import create_server
from tests.toys import Endings, rule_tagger

expect.set_options(timeout=60_000)


@pytest.fixture(autouse=True)
def no_endings(monkeypatch):
    """Importing the toys defines this kind of feature, which would add a table to every page."""
    monkeypatch.delitem(KINDS, Endings.name)


class Site:
    """A running server, asked as its page would."""

    def __init__(self, port, model="turkish", dataset="samples"):
        self.port, self.url = port, f"http://127.0.0.1:{port}"
        self._defaults = {"model": model, "dataset_name": dataset}

    def post(self, path, /, body=None, headers=None, **query):
        query = urlencode(self._defaults | query)
        headers = {"Content-Type": "application/json", **(headers or {})}
        request = Request(f"{self.url}/{path}?{query}", json.dumps(body).encode(), headers)
        with urlopen(request, timeout=120) as response:
            return json.load(response)

    def add(self, data):
        body = {"inputs": [{"id": "", "data": {**data, "_id": ""}}]}
        return self.post("annotate_new_data", body)[0]

    def rows(self, datapoint, method="EXSEQREG", query=None, **config):
        """A method's rows in Salience Maps, by title."""
        body = {"inputs": [datapoint], "config": config or None}
        [rows] = self.post("get_interpretations", body, interpreter=method, **query or {})
        return {title: row for title, row in rows.items() if title}

    def call(self, action, inputs, query=None, **options):
        body = {"inputs": inputs, "config": {"action": action, **options}}
        query = {"interpreter": "compare", "do_predict": 0, **(query or {})}
        answer = self.post("get_interpretations", body, **query)
        assert "error" not in answer, answer
        return answer["result"]


@contextlib.contextmanager
def serving(options):
    server = create_server(options, port=0)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    yield Site(server.port, next(iter(options["models"])), next(iter(options["datasets"])))
    server.shutdown()


class User:
    """Someone at the page, in a window of 1280 by 720."""

    def __init__(self, page):
        self.page = page

    def open(self, url):
        self.page.goto("about:blank")
        self.page.goto(url)
        self.page.locator(".pane").first.wait_for(state="attached")
        return self.wait()

    def wait(self, module=".compare"):
        """Until a module has all its answers."""
        self.page.evaluate("() => new Promise(requestAnimationFrame)")
        self.page.locator(f"{module}[aria-busy=false]").wait_for(state="attached")
        return self

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def tick(self, model):
        self.page.locator("lit-app-toolbar button", has_text=re.compile(rf"\s{model}\s")).click()

    def choose(self, text):
        self.tab("Sentences")
        self.page.locator(".sentences li", has_text=text).first.click()
        self.wait()

    def type(self, text, button="Add"):
        self.tab("Type your own")
        self.page.locator("textarea").fill(text)
        self.press(button)
        expect(self.page.locator(".sentences li[aria-selected=true]")).to_contain_text("added")
        self.page.locator(".sentence", has_text=text.split()[0]).last.wait_for(state="attached")
        self.wait()

    def pane(self, index=0):
        return self.page.locator(".pane").nth(index)

    def weights(self, method, kind="words", pane=0):
        """The feature and the weight of each cell in view."""
        table = self.pane(pane).locator(f"[data-kind={kind}]")
        names = table.locator("thead b").all_text_contents()
        cells = table.locator(f'[data-method="{method}"] [data-weight]')
        values = cells.evaluate_all("cells => cells.map(cell => Number(cell.dataset.weight))")
        return list(zip(names, values, strict=True))

    def assert_shows(self, explanation, kind="words", pane=0):
        shown = self.weights(explanation.method, kind, pane)
        assert shown and any(weight for _, weight in shown)
        scale = abs(explanation.weights).max()
        known = list(zip(explanation.names, explanation.weights, strict=True))
        for name, weight in shown:
            assert any(n == name and abs(weight - w) < 0.01 * scale for n, w in known), name

    def salience(self, title, pane=0):
        module = self.page.locator("salience-map-module").nth(pane)
        return module.locator(f'.method-row[id="{title.lower()}"]')

    def apply(self, row, **settings):
        """Sets some controls in a gear of Salience Maps."""
        row.locator(".controls-toggle").click()
        for name, value in settings.items():
            holder = row.locator(".control-holder").filter(has_text=re.compile(rf"^\s*{name}\b"))
            if name == "Span":
                holder.locator("input").fill(value)
            elif value is True:
                holder.locator("input").check()
            else:
                holder.locator("select").select_option(label=value)
        row.get_by_role("button", name="Apply").click()
        row.locator(".controls-toggle").click()

    def assert_in_view(self, locator):
        """Every match is wholly visible: inside the window, and cut by no scrolling parent."""
        locator.first.wait_for(state="attached")
        for element in locator.all():
            expect(element).to_be_in_viewport(ratio=0.99, timeout=5_000)


@pytest.fixture(scope="module")
def shared_page(browser):
    permissions = ["clipboard-read", "clipboard-write"]
    context = browser.new_context(permissions=permissions)
    context.set_default_timeout(60_000)
    page, problems = context.new_page(), []
    is_local = re.compile(r"(blob:)?http://(127\.0\.0\.1|localhost):").match
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda sent: is_local(sent.url) or problems.append(sent.url))
    page.on("response", lambda answer: answer.status < 400 or problems.append(answer.url))
    yield page, problems
    context.close()


@pytest.fixture
def user(shared_page):
    """Fails the test if the page throws an error, misses a file or needs the internet."""
    page, problems = shared_page
    problems.clear()
    page.set_viewport_size({"width": 1280, "height": 720})
    yield User(page)
    assert not problems
    page.goto("about:blank")


@pytest.fixture(scope="session")
def analysed(samples):
    """Samples as a corpus with morphology has them; the last candidates stand in for gold."""
    return [
        replace(one, gold_analyses=tuple(word[-1] for word in one.candidates))
        for one in samples[:8]
    ]


@pytest.fixture(scope="session")
def finnish():
    return load_model("finnish")


@pytest.fixture(scope="session")
def site(turkish, finnish, analysed):
    models = {"turkish": turkish, "finnish": finnish, "rules": rule_tagger()}
    datasets = {
        "samples": load_corpus("samples:turkish"),
        "analysed": analysed + analysed[:1],
        "suomi": load_corpus("samples:finnish")[:5],
    }
    with serving(page_options(models, datasets)) as site:
        yield site
