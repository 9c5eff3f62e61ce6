"""What rules that are learned on each pair's first part gain on its second, in F1 points.

Usage: python benchmarks/rule_gains.py FOLDER

FOLDER keeps the models' answers. The baseline is the model with its types matched as on the first
part. Each gain is followed by the one that was stated, with its interval.
"""

import sys
from dataclasses import replace

import numpy as np
from field import PAIRS

import lit_exseqreg as lx
from lit_exseqreg.diagnosis.rule_learning import learn_rules
from lit_exseqreg.matching.tagging import Run, match_run
from lit_exseqreg.rules.model import spans_of


def measure(first, first_run, second, second_run):
    """What was learned, and F1 with the types alone, with the general rules and with everything."""
    learned = learn_rules(match_run(first, first_run))
    answers = {one.sentence.text: list(spans_of(*one)) for one in second_run.answers}
    model = lx.SpanFunction(answers.get, labels=second_run.labels[:-1])
    general = replace(learned.rules, names={})
    return learned, [
        100 * lx.evaluate(lx.load_model(model, rules=rules), second, match=False).entities.f1
        for rules in (replace(general, general=()), general, learned.rules)
    ]


def tagged_parts(pair, folder):
    runner = pair.runner(folder)
    for part in (pair.first, pair.second):
        yield from (part.documents, Run.of(runner, part.documents))


def main(folder):
    print("| Pair | F1 | Rules | General rules (stated) | With name lists (stated) |")
    print("|---|--:|--:|--:|--:|")
    gains, held = [], []
    for pair in PAIRS:
        learned, (plain, *scores) = measure(*tagged_parts(pair, folder))
        gains.append([score - plain for score in scores])
        both = list(zip(gains[-1], (learned.general, learned.total), strict=True))
        held.append([stated.low <= gain <= stated.high for gain, stated in both])
        cells = (f"{gain:.1f} ({s.points:.1f} ± {s.high - s.points:.1f})" for gain, s in both)
        count = len(learned.rules.general)
        print(f"| {pair} | {plain:.1f} | {count} | {' | '.join(cells)} |", flush=True)
    for name, values in (("Mean", np.mean(gains, 0)), ("Worst", np.min(gains, 0))):
        print("| {} | | | {:.1f} | {:.1f} |".format(name, *values))
    print("| Within the interval | | | {} | {} |".format(*np.sum(held, 0)))


if __name__ == "__main__":
    main(*sys.argv[1:])
