"""How long each command takes on a small and a large input, start-up included.

Usage: python benchmarks/interfaces.py
"""

import contextlib
import json
import shlex
import subprocess
import sys
import tempfile
from functools import partial
from typing import Any
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from timing import print_table, timed

SMALL, CORPUS = "samples:turkish", "tr-gungor:test"
COMMAND = [sys.executable, "-m", "lit_exseqreg"]
TYPED = '--text "Deniz dün Van\'a gitti."'
ALONE = [
    "--help",
    f"explain --model turkish {TYPED}",
    f"explain --model turkish --method exseqreg-plus {TYPED}",
    'explain --model hf:dslim/bert-base-NER --text "Mary flew to Lisbon."',
]
ON_A_CORPUS = [
    "evaluate --model turkish",
    "explain --model turkish",
    "explain --model turkish --features words",
    "compare --model turkish",
    "report --model turkish --out report",
    "augment --model turkish --out augmented.txt",
    "diff --old turkish --new turkish",
]


def post(url: str, path: str, body: Any = None, **query: str) -> Any:
    query = {"model": "turkish", "dataset_name": CORPUS, **query}
    headers = {"Content-Type": "application/json"}
    request = Request(f"{url}{path}?{urlencode(query)}", json.dumps(body).encode(), headers)
    with urlopen(request) as response:
        return json.load(response)


@contextlib.contextmanager
def demo(corpus: str = CORPUS):
    """The process and address of a server that is ready."""
    arguments = ["demo", "--model", "turkish", "--data", corpus, "--port", "0"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, server.stdout.readline().split()[4]
        finally:
            server.terminate()


def demo_seconds(corpus: str) -> str:
    with contextlib.ExitStack() as stack:
        return f"{timed(partial(stack.enter_context, demo(corpus)))[0]:.1f}"


def seconds(line: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        command = [*COMMAND, *shlex.split(line)]
        run = partial(subprocess.run, command, cwd=folder, capture_output=True, check=True)
        return f"{timed(run)[0]:.1f}"


if __name__ == "__main__":
    print_table(["Command", "Seconds"], [[line, seconds(line)] for line in ALONE])
    rows = [
        [line, *(seconds(f"{line} --data {c}") for c in (SMALL, CORPUS))] for line in ON_A_CORPUS
    ]
    rows.append(["demo, until it is ready", demo_seconds(SMALL), demo_seconds(CORPUS)])
    print_table(["Seconds", SMALL, CORPUS], rows)
