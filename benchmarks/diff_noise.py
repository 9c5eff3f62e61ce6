"""Does `diff` pass models that differ only by their training seed?

python benchmarks/diff_noise.py CORPUS MODEL MODEL ...
"""

import sys
from itertools import combinations

from timing import print_table

import lit_exseqreg as lx
from lit_exseqreg.fixing import diff


def main(source, *names):
    corpus, models = lx.load_corpus(source), list(map(lx.load_model, names))
    checks = [one for old, new in combinations(models, 2) for one in diff(old, new, corpus).checks]
    # A check is symmetric, so a sure gain beyond the allowance would fail with the models swapped.
    rows = {}
    for check in checks:
        largest, failures = rows.get(check.name, (0, 0))
        fails = check.result != "same" and abs(check.change) > check.allowed
        rows[check.name] = max(largest, abs(check.change)), failures + fails
    print_table(
        ["Measure", "Largest change", "Failures, in either direction"],
        ([name, f"{largest:.3f}", str(failures)] for name, (largest, failures) in rows.items()),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
