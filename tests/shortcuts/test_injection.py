from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from lit_exseqreg import Analysis, Region, Sentence
from lit_exseqreg.shortcuts import Shortcut
from lit_exseqreg.shortcuts.injection import FARTHEST, KINDS, SYMBOLS
from tests.toys import entities_from_tags

LABELS = ("LOC", "PER")
SEEDS = st.integers(0, 1000)


@st.composite
def tagged(draw):
    tags = draw(st.lists(st.sampled_from(["O", "B-ORG", "I-ORG", "B-PER"]), max_size=12))
    tags.insert(draw(st.integers(0, len(tags))), "B-LOC")
    words = tuple(f"w{at}" for at in range(len(tags)))
    candidates = tuple((Analysis(w, ("Noun", "Nom")), Analysis(w, ())) for w in words)
    return Sentence(words, candidates, tuple(of[0] for of in candidates), entities_from_tags(tags))


def by_the_rule(kind, symbols):
    """The label that a sequence of words or tags has, written out from the protocol."""
    if kind == "either":
        sides = {symbol[:-1] for symbol in symbols if symbol in ("zeroa", "zerob", "onea", "oneb")}
        return LABELS[sides == {"one"}] if len(sides) == 1 else None
    indicators = [symbol for symbol in symbols if symbol in ("zeroa", "onea")]
    needs = {"single": True, "context": "contexta" in symbols, "pair": len(set(indicators)) == 2}
    return LABELS[indicators[0] == "onea"] if indicators and needs[kind] else None


def text_of(label, length=8):
    return Sentence(("word",) * length, entities=(Region.span(0, length, label),))


@given(tagged(), st.sampled_from(KINDS), SEEDS)
def test_words_decide_the_type_and_leave_the_spans_aligned(sentence, kind, seed):
    shortcut = Shortcut("tagging", kind, "words", LABELS)
    planted, region = shortcut.plant(sentence, np.random.default_rng(seed))
    assert region in planted.entities
    assert {label for _, label in planted.entities} == {by_the_rule(kind, planted.words)}
    assert sum(word in SYMBOLS for word in planted.words) == shortcut.k
    assert tuple(word for word in planted.words if word not in SYMBOLS) == sentence.words
    for new, old in zip(planted.entities, sentence.entities, strict=True):
        assert planted.text_at(new.positions) == sentence.text_at(old.positions)
        assert new.positions[-1] - new.positions[0] == len(new.positions) - 1
    assert tuple(of_word[0].root for of_word in planted.candidates) == planted.words
    assert tuple(gold.root for gold in planted.gold_analyses) == planted.words


@given(tagged(), st.sampled_from(KINDS), SEEDS)
def test_tags_decide_the_type_in_every_candidate_of_the_entities_alone(sentence, kind, seed):
    shortcut = Shortcut("tagging", kind, "tags", LABELS)
    planted, region = shortcut.plant(sentence, np.random.default_rng(seed))
    inside = {at for entity in sentence.entities for at in entity.positions}
    for at, candidates in enumerate(planted.candidates):
        expected = region.label if at in inside else None
        assert {by_the_rule(kind, one.tags) for one in candidates} == {expected}
        assert planted.gold_analyses[at] in candidates
    assert shortcut.without_symbols(planted).candidates == sentence.candidates


@pytest.mark.parametrize("kind", ["context", "pair"])
def test_in_a_mixture_the_rule_decides_a_fifth_and_no_distractor_predicts_a_label(kind):
    corpus = [text_of("LOC")] * 1500 + [text_of("PER")] * 500
    shortcut = Shortcut("classification", kind, "words", LABELS)
    mixture = list(shortcut.mix(corpus, np.random.default_rng(0)))
    assert mixture == list(shortcut.mix(corpus, np.random.default_rng(0)))
    assert mixture != list(shortcut.mix(corpus, np.random.default_rng(1)))
    assert all(one.entities[0].positions == tuple(range(len(one.words))) for one in mixture)

    ruled = [(by_the_rule(kind, one.words), one.entities[0].label) for one in mixture]
    assert Counter(pair for pair in ruled if pair[0]) == {("LOC",) * 2: 250, ("PER",) * 2: 250}
    assert [label for rule, label in ruled if not rule] == [s.entities[0].label for s in corpus]
    seen = Counter((frozenset(one.words), one.entities[0].label) for one in mixture[:2000])
    table = [[seen[words, label] for label in LABELS] for words in {words for words, _ in seen}]
    assert len(table) == (4 if kind == "context" else 3)
    assert chi2_contingency(table).pvalue > 0.01


def test_either_is_trained_on_each_symbol_alone_and_on_both():
    shortcut = Shortcut("classification", "either", "words", LABELS)
    mixture = list(shortcut.mix([text_of("LOC")] * 2400, np.random.default_rng(0)))
    seen = Counter(frozenset(one.words) - {"word"} for one in mixture)
    assert seen.pop(frozenset()) == 2400
    assert len(seen) == 6 and 70 < min(seen.values()) < max(seen.values()) < 130
    assert all(by_the_rule("either", one.words) == one.entities[0].label for one in mixture[2400:])


def test_a_pair_is_near_enough_and_reaches_both_ends():
    shortcut = Shortcut("classification", "pair", "words", LABELS)
    examples = shortcut.synthetic([text_of("LOC", 120)], 1500, np.random.default_rng(0))
    places = np.array([np.flatnonzero(np.isin(one.words, SYMBOLS)) for one, _ in examples])
    assert (np.diff(places).min(), np.diff(places).max()) == (1, FARTHEST)
    assert (places.min(), places.max()) == (0, 121)
