"""What a model's answers show by themselves, on a corpus without gold labels."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy import stats

from lit_exseqreg.core.statistics import mean_interval
from lit_exseqreg.diagnosis.examples import Example
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.findings.entities import CASE, NAME_SLICERS, SHAPES
from lit_exseqreg.findings.finding import Estimate, Finding, listed, quoted
from lit_exseqreg.matching import Matching
from lit_exseqreg.text.casing import UPPER


def find_capitals(matching: Matching) -> Iterator[Finding]:
    """The type that answers in capitals get unusually often, as shouted words may be among them."""
    answers = [
        (row, one, sentence.text_at(one.positions), NAME_SLICERS[CASE](sentence, one))
        for row, sentence in enumerate(matching.sentences)
        for one in matching.predictions[row]
    ]
    capitals = [one for one in answers if one[3] == SHAPES[UPPER]]
    # By distinct names, so that one frequent acronym decides nothing.
    every, own = ({text: one.label for _, one, text, _ in side} for side in (answers, capitals))
    label, count = max(Counter(own.values()).items(), key=lambda one: one[1], default=(None, 0))
    chance = stats.hypergeom.sf(count - 1, len(every), [*every.values()].count(label), len(own))
    if not chance * len({*every.values()}) < THRESHOLDS.finding_significance:
        return
    words = Counter(word for sentence in matching.sentences for word in sentence.words)
    tagged = [one for one in capitals if one[1].label == label]
    tagged.sort(key=lambda one: -words[one[2].lower()])
    others = sum(one.label == label for _, one, _, _ in answers) - len(tagged)
    has_label = np.array([one.label == label for _, one, _, _ in capitals])
    yield Finding(
        "capitals",
        f"The model calls {len(tagged):,} of its {len(capitals):,} answers in capitals {label}, "
        f"against {others / (len(answers) - len(capitals)):.0%} of its other answers.",
        f"They include {listed(map(quoted, dict.fromkeys(one[2] for one in tagged)), most=8)}. "
        "Without gold labels, it is not known how many are right.",
        "Read them. If many are ordinary words, train on text that has such words in capitals.",
        Example(*tagged[0][:2], f"Model: {label}."),
        Estimate(has_label.mean(), *mean_interval(has_label, (one[2] for one in capitals))),
        f"of the answers in capitals are {label}",
    )
