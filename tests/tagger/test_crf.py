import itertools
import re

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax

from lit_exseqreg.scoring.tag_chain import TagChain
from lit_exseqreg.scoring.tagset import Tagset
from lit_exseqreg.tagger.crf import Crf

TAGS = Tagset.iobes(["X", "Y"]).names
VALID = re.compile(r"(O|S-.|B-(.)(I-\2)*E-\2)*")
CASES = given(st.integers(0, 2**30), st.lists(st.integers(1, 4), min_size=1, max_size=3))


def random_case(seed, lengths):
    rng = np.random.default_rng(seed)
    crf = Crf(TAGS)
    crf.transitions.assign(rng.normal(0, 2, crf.transitions.shape))
    return crf, [rng.normal(0, 3, (length, len(TAGS))).astype(np.float32) for length in lengths]


def brute_force(crf, scores):
    """Every valid path, with its score."""
    moves, edge = crf.transitions.numpy(), len(TAGS)
    return {
        path: scores[range(len(path)), path].sum() + moves[(edge, *path), (*path, edge)].sum()
        for path in itertools.product(range(len(TAGS)), repeat=len(scores))
        if VALID.fullmatch("".join(TAGS[tag] for tag in path))
    }


@CASES
def test_decoding_finds_the_best_valid_path(seed, lengths):
    crf, sentences = random_case(seed, lengths)
    expected = [max(paths, key=paths.get) for paths in (brute_force(crf, s) for s in sentences)]
    chain = TagChain(Tagset(TAGS), crf.matrix())
    assert tuple(chain.best_paths(np.concatenate(sentences), np.array(lengths))) == sum(
        expected, ()
    )


@CASES
@settings(max_examples=12)
def test_the_loss_and_its_gradient_are_those_over_valid_paths(seed, lengths):
    crf, sentences = random_case(seed, lengths)
    padded = np.ones((len(lengths), max(lengths), len(TAGS)), np.float32)
    possible, gradient, losses = np.ones(padded.shape, bool), np.zeros(padded.shape), []
    for row, scores in enumerate(sentences):
        paths = brute_force(crf, scores)
        gold = list(paths)[seed % len(paths)]
        annotated = [at for at in range(len(gold)) if (seed >> 2 * at + row) % 4]
        padded[row, : len(gold)] = scores
        possible[row, annotated] = np.eye(len(TAGS))[[gold[at] for at in annotated]]
        allowed = {p: paths[p] for p in paths if all(p[at] == gold[at] for at in annotated)}
        losses.append(logsumexp(list(paths.values())) - logsumexp(list(allowed.values())))
        for sign, some in ((1, paths), (-1, allowed)):
            for path, share in zip(some, softmax(list(some.values())), strict=True):
                gradient[row, range(len(path)), path] += sign * share

    variable = tf.Variable(padded)
    with tf.GradientTape() as tape:
        ours = crf.loss(variable, tf.constant(possible), tf.constant(lengths))
    assert ours.numpy() == pytest.approx(losses, abs=1e-4)
    np.testing.assert_allclose(tape.gradient(ours, variable), gradient, atol=1e-4)
