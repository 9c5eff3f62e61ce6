from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from lit_exseqreg import FunctionTagger, Region, Sentence
from lit_exseqreg.core.marginals import with_true_probabilities
from lit_exseqreg.core.spans import entities_from_tags
from lit_exseqreg.scoring.model import Query
from tests.toys import IOB2

IOBES = ["O", *(f"{prefix}-{name}" for name in ("PER", "LOC") for prefix in "BIES")]


def forbid_invalid(tags, transitions):
    for (a, before), (b, after) in product(enumerate([*tags, "O"]), repeat=2):
        continues = before[0] in "BI" and after[0] in "IE" and before[2:] == after[2:]
        must = after[0] in "IE" or (tags is IOBES and before[0] in "BI")
        transitions[a, b] -= np.inf if must and not continues else 0


@given(st.sampled_from([IOB2, IOBES]), st.integers(1, 4), st.integers(0, 999))
def test_span_probabilities_and_predictions_equal_brute_force(tags, length, seed):
    rng = np.random.default_rng(seed)
    emissions, transitions = (
        rng.normal(0, 2, (length, len(tags))),
        rng.normal(size=[len(tags) + 1] * 2),
    )
    forbid_invalid(tags, transitions)
    paths = np.array(list(product(range(len(tags)), repeat=length)))
    edged = np.pad(paths, [(0, 0), (1, 1)], constant_values=-1)
    scores = emissions[range(length), paths].sum(1) + transitions[edged[:, :-1], edged[:, 1:]].sum(
        1
    )
    valid = np.isfinite(scores)
    chances = softmax(scores[valid])
    entities = [entities_from_tags(tags[tag] for tag in path) for path in paths[valid]]

    tagger = FunctionTagger(lambda words: emissions, tags, logits=True, transitions=transitions)
    sentence = Sentence(("w",) * length)
    assert tagger.predict([sentence]) == [entities[chances.argmax()]]
    span = sorted(rng.choice(length + 1, 2, replace=False).tolist())
    query = Query(sentence, Region.span(*span), (), np.zeros((1, 0), bool))
    [[found]] = with_true_probabilities(tagger).probabilities([query])
    types = [
        chances @ [Region.span(*span, name) in of for of in entities] for name in ("PER", "LOC")
    ]
    assert found == pytest.approx([*types, 1 - sum(types)])
