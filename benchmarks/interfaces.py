"""Every method on the Turkish tagger through the panel's HTTP calls, and the commands' start-up.

Usage: python benchmarks/interfaces.py
"""

import contextlib
import json
import subprocess
import sys
import time
from functools import partial
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import numpy as np
from timing import print_table, timed

from lit_exseqreg.explain.methods import METHODS

CORPUS = "tr-gungor:test"
COMMAND = [sys.executable, "-m", "lit_exseqreg"]
CLICKS = 11


def post(url: str, path: str, body: Any = None, **query: str) -> Any:
    query = {"model": "turkish", "dataset_name": CORPUS, **query}
    headers = {"Content-Type": "application/json"}
    request = Request(f"{url}{path}?{urlencode(query)}", json.dumps(body).encode(), headers)
    with urlopen(request) as response:
        return json.load(response)


def click_times(url: str, ids: list[str], title: str, features: str | None) -> str:
    """Each sentence is new to the method, as when someone clicks through a corpus."""
    milliseconds = []
    for one in ids:
        body = {"inputs": [one], "config": features and {"Features": features}}
        seconds, _ = timed(partial(post, url, "get_interpretations", body, interpreter=title))
        milliseconds.append(1000 * seconds)
    return f"{np.median(milliseconds):.0f} ({max(milliseconds):.0f})"


@contextlib.contextmanager
def demo():
    """The server's process and its address."""
    start = time.perf_counter()
    arguments = ["demo", "--model", "turkish", "--data", CORPUS, "--port", "0"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[4]
            print(f"demo on {CORPUS}: ready in {time.perf_counter() - start:.1f} s\n")
            yield server, url
        finally:
            server.terminate()


def time_panel() -> None:
    with demo() as (_, url):
        everything = post(url, "get_dataset")
        named = [one for one in everything if one["data"]["gold"]]
        groups = {}
        for words in (15, 40):
            named.sort(key=lambda one, words=words: abs(len(one["data"]["text"].split()) - words))
            groups[words] = [one["id"] for one in named[:CLICKS]]
        # What the page does as it loads, while the server builds its graphs.
        post(url, "get_metrics", {"inputs": [one["id"] for one in everything]})
        time.sleep(8)
        columns = [(40, None), (15, None), (40, "words"), (15, "words")]
        print_table(
            [
                "Median (slowest) ms",
                *(f"{words} words, by {by or 'default'}" for words, by in columns),
            ],
            [
                [title, *(click_times(url, groups[words], title, by) for words, by in columns)]
                for title in (method.title for method in METHODS.values() if method.in_panel)
            ],
        )


def time_commands() -> None:
    explain = ["explain", "--model", "turkish"]
    typed = [*explain, "--text", "Deniz Van'a gitti."]
    lines = [["--help"], typed, [*explain, "--data", CORPUS]]
    run = partial(subprocess.run, capture_output=True, check=True)
    print_table(
        ["Command", "Seconds"],
        [[" ".join(line), f"{timed(partial(run, [*COMMAND, *line]), 3)[0]:.1f}"] for line in lines],
    )
    others = [name for name, method in METHODS.items() if method.in_panel][1:]
    print_table(
        ["explain --text --method", "Seconds"],
        [
            [name, f"{timed(partial(run, [*COMMAND, *typed, '--method', name]))[0]:.1f}"]
            for name in others
        ],
    )


if __name__ == "__main__":
    time_panel()
    time_commands()
