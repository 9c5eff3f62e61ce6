import contextlib
import json
import threading
from dataclasses import replace
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest

from lit_exseqreg import load_corpus
from lit_exseqreg.explain.methods import METHODS
from lit_exseqreg.lit import page_options
from lit_exseqreg.lit.server import create_server
from tests.toys import rule_tagger

IN_PANEL = [name for name, method in METHODS.items() if method.in_panel]


class Site:
    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"

    def post(self, path, /, body=None, headers=None, **query):
        query = urlencode({"model": "turkish", "dataset_name": "samples", **query})
        headers = {"Content-Type": "application/json", **(headers or {})}
        request = Request(f"{self.url}/{path}?{query}", json.dumps(body).encode(), headers)
        with urlopen(request, timeout=120) as response:
            return json.load(response)

    def add(self, data):
        return self.post(
            "annotate_new_data", {"inputs": [{"id": "", "data": {**data, "_id": ""}}]}
        )[0]

    def rows(self, datapoint, method="EXSEQREG", model="turkish", **config):
        body = {"inputs": [datapoint], "config": config or None}
        [rows] = self.post("get_interpretations", body, interpreter=method, model=model)
        return {title: row for title, row in rows.items() if title}


@contextlib.contextmanager
def serving(options):
    server = create_server(options, port=0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield Site(server.port)
    server.shutdown()


@pytest.fixture(scope="session")
def analysed(samples):
    """Samples as a corpus with morphology has them; the last candidates stand in for gold."""
    return [
        replace(one, gold_analyses=tuple(word[-1] for word in one.candidates))
        for one in samples[:8]
    ]


@pytest.fixture(scope="session")
def site(turkish, analysed):
    datasets = {"samples": load_corpus("samples:turkish"), "analysed": analysed + analysed[:1]}
    with serving(page_options({"turkish": turkish, "rules": rule_tagger()}, datasets)) as site:
        yield site
