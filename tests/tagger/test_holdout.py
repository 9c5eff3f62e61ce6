"""The dev data that `train` sets aside, above all from a corpus that `augment` has added to."""

import logging
import re

import numpy as np
import pytest

from lit_exseqreg import Region, Sentence, evaluate, load_corpus, train
from lit_exseqreg.core.spans import iobes_tags
from lit_exseqreg.tagger.holdout import hold_out

WORDS = [f"{first}{second}a" for first in "bcdfghklmnprstvz" for second in "aeiou"]


def originals(seed, count):
    """Half of the labels follow from the word before the name, and half must be memorised."""
    rng = np.random.default_rng(seed)
    sentences = []
    for _ in range(count):
        label, words = ("PER", "LOC")[rng.integers(2)], rng.choice(WORDS, 9).tolist()
        words[4] = "".join(rng.choice(list("abcdefgh"), 6)).title()
        if rng.random() < 0.5:
            words[3] = {"PER": "dear", "LOC": "in"}[label]
        sentences.append(Sentence(words, entities=(Region((4,), label),)))
    return sentences


def copies(sentences, rounds):
    """Pairs of an original and a copy with other case, another name or a planted word."""
    rng = np.random.default_rng(0)
    for row in np.resize(rng.permutation(len(sentences)), rounds * len(sentences)):
        original, kind = sentences[row], rng.integers(4)
        [entity] = original.entities
        words = [
            rng.choice(WORDS) if w in WORDS and rng.random() < 0.25 else w for w in original.words
        ]
        if kind == 0:
            words.insert(4, "mister")
            entity = entity.shifted(1)
        elif kind == 1:
            alike = [one for one in sentences if one.entities == original.entities]
            words[4] = alike[rng.integers(len(alike))].words[4]
        else:
            words = map(str.lower if kind == 2 else str.upper, words)
        yield original, Sentence(tuple(map(str, words)), entities=(entity,))


@pytest.mark.parametrize("rounds", [1, 6])
@pytest.mark.parametrize("in_own_file", [False, True])
def test_dev_is_original_and_training_has_no_copy_of_it(rounds, in_own_file):
    own = originals(0, 300)
    pairs = list(copies(own, rounds))
    added = [copy for _, copy in pairs]
    training, dev = hold_out([own, added] if in_own_file else [own + added], 0.1, None)
    assert len(dev) == 30 and set(dev) <= set(own[260:])
    # A rare copy has another name and most of its words replaced, and so repeats next to nothing.
    of_dev = {copy for original, copy in pairs if original in dev}
    assert len(of_dev.intersection(training)) <= 0.02 * len(of_dev)
    names = {one.words[4].lower() for one in dev}
    assert not any(word.lower() in names for one in training for word in one.words)
    assert len(training) > 0.82 * len(own + added)


def test_a_few_copies_are_found_too():
    own = originals(0, 300)
    _, dev = hold_out([own + [copy for _, copy in copies(own, 1)][:10]], 0.1, None)
    assert set(dev) <= set(own)


@pytest.mark.parametrize("templates", [1, 40, 10_000])
def test_a_corpus_without_added_copies_gives_its_end(templates):
    frames, rng = originals(0, min(templates, 300)), np.random.default_rng(0)
    sentences = []
    for at, named in enumerate(originals(1, 300)):
        words = frames[rng.integers(templates) if templates < 300 else at].words
        sentences.append(
            Sentence((*words[:4], named.words[4], *words[5:]), entities=named.entities)
        )
    assert hold_out([sentences], 0.1, None) == (sentences[:270], sentences[270:])


@pytest.mark.parametrize("name", ["samples:turkish", "samples:finnish"])
def test_real_text_gives_its_end(name):
    sentences = list(load_corpus(name))
    training, dev = hold_out([sentences], 0.1, None)
    assert training + dev == sentences and len(dev) == round(len(sentences) / 10)


def test_the_printed_dev_f1_is_that_of_new_text(tmp_path, caplog):
    own, path = originals(0, 200), tmp_path / "augmented.conll"
    with path.open("w") as file:
        for one in own + [copy for _, copy in copies(own, 4)]:
            for row in zip(one.words, iobes_tags(one.entities, len(one.words)), strict=True):
                print(*row, file=file)
            print(file=file)
    with caplog.at_level(logging.INFO, "lit_exseqreg"):
        tagger = train(path, holdout=0.3, size=24, epochs=5, learning_rate=0.03, preset="paper")
    printed = max(map(float, re.findall(r"dev f1 ([\d.]+)", caplog.text)))
    assert printed == pytest.approx(evaluate(tagger, originals(1, 300)).entities.f1, abs=0.12)


def test_passages_cut_from_long_sentences_are_not_held_out():
    sentences = [
        Sentence(one.words + other.words[:4] * 4, entities=one.entities)
        for one, other in zip(originals(0, 200), originals(1, 200), strict=True)
    ]
    passages = [one.part(2, 7) for one in sentences]
    training, dev = hold_out([sentences + passages * 4], 0.1, None)
    assert len(dev) == 20
    assert set(dev) < set(sentences)
    assert {one.part(2, 7) for one in dev}.isdisjoint(training)
