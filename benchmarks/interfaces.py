"""Every method on the Turkish tagger through the panel's HTTP calls, and the commands' start-up.

Usage: python benchmarks/interfaces.py
"""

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
CLICKS = 15


def post(url: str, path: str, body: Any = None, **query: str) -> Any:
    query = {"model": "turkish", "dataset_name": CORPUS, **query}
    headers = {"Content-Type": "application/json"}
    request = Request(f"{url}{path}?{urlencode(query)}", json.dumps(body).encode(), headers)
    with urlopen(request) as response:
        return json.load(response)


def click_times(url: str, ids: list[str], title: str, features: str) -> str:
    """Each sentence is new to the method, as when someone clicks through a corpus."""
    milliseconds = []
    for one in ids:
        body = {"inputs": [one], "config": {"Features": features}}
        seconds, _ = timed(partial(post, url, "get_interpretations", body, interpreter=title))
        milliseconds.append(1000 * seconds)
    return f"{np.median(milliseconds):.0f} ({max(milliseconds):.0f})"


def time_panel() -> None:
    start = time.perf_counter()
    arguments = ["demo", "--model", "turkish", "--data", CORPUS, "--port", "0"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[4]
            print(f"demo on {CORPUS}: ready in {time.perf_counter() - start:.1f} s\n")
            named = [one for one in post(url, "get_dataset") if one["data"]["gold"]]
            groups = {}
            for words in (15, 40):
                named.sort(
                    key=lambda one, words=words: abs(len(one["data"]["text"].split()) - words)
                )
                groups[words] = [one["id"] for one in named[:CLICKS]]
            time.sleep(15)  # The server builds its graphs in the background.
            columns = [(words, features) for words in groups for features in ("tags", "words")]
            print_table(
                ["Median (slowest) ms", *(f"{words} words, by {by}" for words, by in columns)],
                [
                    [title, *(click_times(url, groups[words], title, by) for words, by in columns)]
                    for title in (method.title for method in METHODS.values())
                ],
            )
        finally:
            server.terminate()


def time_commands() -> None:
    explain = ["explain", "--model", "turkish"]
    lines = [["--help"], [*explain, "--text", "Deniz Van'a gitti."], [*explain, "--data", CORPUS]]
    run = partial(subprocess.run, capture_output=True, check=True)
    print_table(
        ["Command", "Seconds"],
        [[" ".join(line), f"{timed(partial(run, [*COMMAND, *line]), 3)[0]:.1f}"] for line in lines],
    )


if __name__ == "__main__":
    time_panel()
    time_commands()
