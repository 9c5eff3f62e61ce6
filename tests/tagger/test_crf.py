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
    gold, gradient, losses = np.zeros(padded.shape[:2], np.int32), np.zeros(padded.shape), []
    for row, scores in enumerate(sentences):
        paths = brute_force(crf, scores)
        path = list(paths)[seed % len(paths)]
        padded[row, : len(path)], gold[row, : len(path)] = scores, path
        losses.append(logsumexp(list(paths.values())) - paths[path])
        for other, share in zip(paths, softmax(list(paths.values())), strict=True):
            gradient[row, range(len(path)), other] += share - (other == path)

    variable = tf.Variable(padded)
    with tf.GradientTape() as tape:
        ours = crf.loss(variable, tf.constant(gold), tf.constant(lengths))
    assert ours.numpy() == pytest.approx(losses, abs=1e-4)
    np.testing.assert_allclose(tape.gradient(ours, variable), gradient, atol=1e-4)
