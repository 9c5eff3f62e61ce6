"""How long the commands take, start-up included.

Usage: python benchmarks/interfaces.py
"""

import subprocess
import sys
import time
from functools import partial

from timing import print_table, timed

from lit_exseqreg.methods import METHODS

CORPUS = "tr-gungor:test"
COMMAND = [sys.executable, "-m", "lit_exseqreg"]


def time_demo() -> None:
    start = time.perf_counter()
    arguments = ["demo", "--model", "turkish", "--data", CORPUS, "--port", "0"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as server:
        server.stdout.readline()
        print(f"demo on {CORPUS}: ready in {time.perf_counter() - start:.1f} s\n")
        server.terminate()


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
    time_demo()
    time_commands()
