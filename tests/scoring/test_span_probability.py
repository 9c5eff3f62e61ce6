"""The one question, against the enumeration of every tag sequence."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from lit_exseqreg import FunctionTagger, Query, Region, Sentence, explain
from lit_exseqreg.scoring.gradients import GradientQuery
from lit_exseqreg.scoring.question import Question
from tests.toys import IOB2, entities_from_tags

IOBES = ["O", *(f"{prefix}-{name}" for name in ("PER", "LOC") for prefix in "BIES")]
SCHEMES = st.sampled_from([IOB2, IOBES, ["I-PER", "O", "I-LOC"]])
KINDS = st.sampled_from(["independent", "crf", "constrained crf"])


def random_case(tags, kind, length, seed):
    rng = np.random.default_rng(seed)
    emissions = rng.normal(0, 2, (length, len(tags)))
    transitions = None if kind == "independent" else rng.normal(size=[len(tags) + 1] * 2)
    for (a, before), (b, after) in product(enumerate([*tags, "O"]), repeat=2):
        continues = before[0] in "BI" and after[0] in "IE" and before[2:] == after[2:]
        must = "B-PER" in tags and (after[0] in "IE" or (tags is IOBES and before[0] in "BI"))
        if kind == "constrained crf" and must and not continues:
            transitions[a, b] = -np.inf
    region = Region.span(*sorted(rng.choice(length + 1, 2, replace=False).tolist()))
    return emissions, transitions, region


def tagger_of(tags, emissions, transitions):
    return FunctionTagger(lambda words: emissions, tags, logits=True, transitions=transitions)


def probabilities(tagger, length, region):
    return tagger.answer([Query.after(Sentence(("w",) * length), region)])[0]


@given(SCHEMES, KINDS, st.integers(1, 4), st.integers(0, 999))
def test_span_probabilities_and_predictions_equal_brute_force(tags, kind, length, seed):
    emissions, transitions, region = random_case(tags, kind, length, seed)
    paths = np.array(list(product(range(len(tags)), repeat=length)))
    scores = emissions[range(length), paths].sum(1)
    if transitions is not None:
        edged = np.pad(paths, [(0, 0), (1, 1)], constant_values=-1)
        scores += transitions[edged[:, :-1], edged[:, 1:]].sum(1)
    valid = np.isfinite(scores)
    chances = softmax(scores[valid])
    entities = [entities_from_tags(tags[tag] for tag in path) for path in paths[valid]]

    tagger = tagger_of(tags, emissions, transitions)
    assert tagger.predict([Sentence(("w",) * length)]) == [entities[chances.argmax()]]
    types = [chances @ [(region.positions, t) in of for of in entities] for t in ("PER", "LOC")]
    assert probabilities(tagger, length, region)[0] == pytest.approx([*types, 1 - sum(types)])


@given(
    SCHEMES,
    KINDS,
    st.integers(0, 999),
    st.sampled_from([None, "type", "entity", "O"]),
    st.sampled_from(["probability", "logit"]),
)
def test_the_gradient_at_the_scores_equals_finite_differences(tags, kind, seed, contrast, output):
    emissions, transitions, region = random_case(tags, kind, 4, seed)
    tagger = tagger_of(tags, emissions, transitions)
    question = Question.of(tagger.labels, seed % 3, contrast)
    direction = np.random.default_rng(seed).normal(size=emissions.shape)

    def answer(step):
        rows = probabilities(tagger_of(tags, emissions + step * direction, transitions), 4, region)
        return (question.log_odds if output == "logit" else question.probability)(rows)[0]

    query = GradientQuery(Sentence(("w",) * 4), region, (), question, np.ones(1), output=output)
    [gradient] = tagger.score_gradient(query, region.positions, emissions[None])
    slope = (answer(1e-5) - answer(-1e-5)) / 2e-5
    assert np.sum(gradient * direction) == pytest.approx(slope, rel=1e-4, abs=1e-9)


def test_part_of_a_name_is_no_entity():
    tags = {"Bank": "B-ORG", "of": "I-ORG", "America": "I-ORG"}
    tagger = FunctionTagger(
        lambda words: [{"O": 0.001, tags.get(w, "O"): 0.999} for w in words],
        ["O", "B-ORG", "I-ORG"],
    )
    text = "He joined Bank of America"
    [part], [whole] = (explain(tagger, text, span=s, label="ORG") for s in ("Bank of", text[10:]))
    assert part.probability < 0.002 and whole.probability > 0.99
    assert explain(tagger, text, span="Bank of")[0].label == "O"
    assert explain(tagger, text, span="Bank of", as_published=True)[0].probability > 0.99


def test_a_sure_models_doubt_keeps_its_digits():
    tagger = tagger_of(IOB2, np.array([[0, 50.0, -99, -99, -99]]), None)
    assert probabilities(tagger, 1, Region((0,)))[0, -1] == pytest.approx(np.exp(-50), rel=1e-9)


def test_hard_answers_get_log_odds_of_an_ordinary_size():
    odds = Question.of(("PER", "O"), 0).log_odds(np.array([[1.0, 0], [0, 1]]))
    assert odds == pytest.approx([np.log(100), -np.log(100)])
