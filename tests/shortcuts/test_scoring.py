from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import bootstrap

from lit_exseqreg.core.statistics import mean_interval
from lit_exseqreg.shortcuts.scoring import find_planted


@given(st.lists(st.integers(-1, 2), min_size=3, max_size=6), st.integers(1, 2), st.randoms())
def test_ties_score_the_mean_over_every_way_to_break_them(weights, k, random):
    planted = np.zeros(len(weights), bool)
    planted[random.sample(range(len(weights)), k)] = True
    scores = []
    for order in permutations(range(len(weights))):
        ranked = planted[sorted(order, key=lambda index: -weights[index])]
        scores.append((ranked[:k].mean(), np.flatnonzero(ranked)[-1] + 1))
    assert find_planted(np.array(weights), planted) == pytest.approx(np.mean(scores, axis=0))


def test_the_interval_is_scipys():
    values = np.random.default_rng(1).random(200)
    theirs = bootstrap([values], np.mean, method="percentile", random_state=0).confidence_interval
    assert mean_interval(values) == pytest.approx(tuple(theirs), abs=0.005)
