import hashlib
import http.server
import json
import re
import threading
from pathlib import Path

import pooch
import pytest

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.corpora import catalogue, load_corpus

CONTENT = b"Ali\tB-PER\n"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A local server that holds the only entry of the catalogue, `tiny:test`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write(server.content)

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.status, server.content = 0, 200, CONTENT
    server.url = f"http://127.0.0.1:{server.server_port}/test.tsv"
    entry = catalogue.Entry("tiny/test.tsv", server.url, hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setattr(catalogue, "entries", lambda: {"tiny:test": entry})
    monkeypatch.setattr(pooch, "os_cache", lambda project: tmp_path / "cache")
    monkeypatch.setenv("LIT_EXSEQREG_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_an_entry_is_downloaded_once(server):
    assert load_corpus("tiny:test")[0].words == ("Ali",)
    assert load_corpus("tiny:test")[0].words == ("Ali",)
    assert server.requests == 1


def test_the_data_folder_comes_first(server, tmp_path):
    (tmp_path / "data/tiny").mkdir(parents=True)
    (tmp_path / "data/tiny/test.tsv").write_text("Can\tB-PER\n")
    assert load_corpus("tiny:test")[0].words == ("Can",)
    assert server.requests == 0


def test_a_wrong_download_is_not_kept(server, tmp_path):
    server.content = b"Can\tB-PER\n"
    with pytest.raises(InputError, match="checksum"):
        load_corpus("tiny:test")
    assert list((tmp_path / "cache/tiny").iterdir()) == []


def test_a_failed_download_says_which_file_to_put_where(server, tmp_path):
    server.status = 503
    with pytest.raises(InputError) as raised:
        load_corpus("tiny:test")
    cached = tmp_path / "cache/tiny/test.tsv"
    assert f"Save {server.url} as {cached}, or as tiny/test.tsv in the" in str(raised.value)

    cached.write_bytes(CONTENT)
    assert load_corpus("tiny:test")[0].words == ("Ali",)


@pytest.mark.parametrize("name", ["tr-gungor:train", "tr-gungor", "tr-gungr:test"])
def test_a_wrong_name_gets_suggestions(name):
    with pytest.raises(InputError, match=r"try .*tr-gungor:test"):
        load_corpus(name)


def test_every_entry_is_pinned_and_credited():
    for entry in catalogue.entries().values():
        assert re.match(r"https://raw\.githubusercontent\.com/[^/]+/[^/]+/[0-9a-f]{40}/", entry.url)
        assert re.fullmatch("[0-9a-f]{64}", entry.sha256)
    described = json.loads((Path(__file__).parents[2] / "datasets/catalogue.json").read_bytes())
    assert all(corpus["licence"] and corpus["credit"] for corpus in described.values())


@pytest.mark.parametrize(
    ("name", "size", "types"),
    [
        ("samples:turkish", 60, "PER LOC ORG"),
        ("samples:finnish", 60, "PER LOC ORG PRO EVENT DATE"),
        ("samples:english", 40, "PER LOC ORG MISC"),
    ],
)
def test_samples_cover_their_types(name, size, types):
    sentences = load_corpus(name)
    assert len(set(sentences)) == size
    assert {entity.label for one in sentences for entity in one.entities} == set(types.split())
    assert [entity.label for entity in sentences[0].entities] == ["PER", "ORG", "LOC"]
