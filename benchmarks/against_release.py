"""Our tagger's speed beside an earlier release's, on the same machine and in alternating runs.

Usage: python benchmarks/against_release.py [COMMIT]
"""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import print_table, timed

ROOT = Path(__file__).parents[1]
RELEASE_0_2_0 = "c92f414"
# Each job's options, and the step between the sentences that it takes.
JOBS = {
    # First, because after tagging these sentences release 0.2.0 would reuse that pass.
    "By tags, gold entities": ({"regions": "gold"}, 1),
    "By tags, predicted entities": ({}, 1),
    "By words": ({"features": "words"}, 15),
    "Integrated Gradients by words": ({"features": "words", "method": "integrated-gradients"}, 40),
}


def measure():
    import lit_exseqreg as lx

    tagger = lx.load_model("turkish")
    sentences = tagger.prepare(lx.load_corpus("tr-gungor:test"))
    rates = []
    for options, step in JOBS.values():
        work = partial(lx.explain, tagger, sentences[::step], **options)
        work()
        seconds, found = timed(work, 3)
        rates.append(len(found) / seconds)
    print(json.dumps(rates))


def main(commit=RELEASE_0_2_0):
    def rates_of(folder):
        environment = os.environ | {"PYTHONPATH": str(folder)}
        command = [sys.executable, __file__, "--measure"]
        return json.loads(subprocess.check_output(command, env=environment))

    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", commit, "lit_exseqreg"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        runs = [rates_of(folder) for folder in (earlier, ROOT, earlier, ROOT)]
    pairs = zip(JOBS, map(max, *runs[::2]), map(max, *runs[1::2]), strict=True)
    print_table(
        ["Regions a second", commit, "Now", "Ratio"],
        [[job, f"{old:,.0f}", f"{new:,.0f}", f"{new / old:.2f}"] for job, old, new in pairs],
    )


if __name__ == "__main__":
    measure() if "--measure" in sys.argv else main(*sys.argv[1:])
