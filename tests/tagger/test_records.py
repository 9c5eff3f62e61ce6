"""A record of several sentences gives what its sentences give by themselves."""

from dataclasses import replace
from itertools import accumulate

import numpy as np
import pytest

from lit_exseqreg import InputError, Region, Sentence, explain
from lit_exseqreg.scoring.model import Query
from lit_exseqreg.text.edits import MaskWord, ReplaceTag, ReplaceWords


@pytest.fixture(scope="module")
def parts(turkish, samples):
    return turkish.prepare([Sentence(one.words) for one in samples[:4]])


@pytest.fixture(scope="module")
def record(turkish, parts):
    starts = tuple(accumulate(len(one.words) for one in parts[:-1]))
    words = [word for one in parts for word in one.words]
    [prepared] = turkish.prepare([Sentence(words, sentence_starts=starts)])
    return prepared


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"features": "words", "stand_in": "erase"},
        {"features": "both"},
        {"features": "words", "method": "grad-l2"},
        {"task": "disambiguation"},
    ],
    ids=str,
)
def test_explanations_are_those_of_the_sentences(turkish, parts, record, options):
    whole, apart = explain(turkish, [record], **options), explain(turkish, parts, **options)
    starts = (0, *record.sentence_starts)
    assert len({one.index for one in apart}) > 1
    for ours, expected in zip(whole, apart, strict=True):
        assert ours.region == expected.region.shifted(starts[expected.index])
        assert ours.names == expected.names
        np.testing.assert_allclose(ours.weights, expected.weights, atol=1e-5)


def test_a_record_that_fills_several_batches_is_tagged_as_its_sentences(
    turkish, parts, record, monkeypatch
):
    monkeypatch.setattr("lit_exseqreg.tagger.model._TEXT_WORDS", 30)
    apart = zip((0, *record.sentence_starts), turkish.predict_scored(parts), strict=True)
    expected = {one.shifted(start): p for start, scored in apart for one, p in scored.items()}
    assert turkish.predict_scored([Sentence(()), record]) == [{}, pytest.approx(expected)]
    [tagging] = turkish.tag([record])
    assert tagging.entities == tuple(expected)
    assert tagging.analyses == sum((one.analyses for one in turkish.tag(parts)), ())
    rows = turkish.answer([Query.after(record, one) for one in expected])
    assert [row.max() for row in rows] == pytest.approx(list(expected.values()), abs=1e-5)


def test_an_endless_sentence_is_refused(turkish):
    with pytest.raises(InputError, match="5,001 words in a single sentence"):
        turkish.predict([Sentence(["a"] * 5_001)])


def test_only_the_edits_of_a_regions_own_sentence_count(turkish, parts, record):
    start, stop = record.sentence_bounds[1]
    region = Region.span(2, 4)
    pairs = [
        ([MaskWord(0), ReplaceWords(stop, stop, ("Sayın",))], []),
        ([ReplaceWords(start, start, ("Sayın",))], [ReplaceWords(0, 0, ("Sayın",))]),
        ([ReplaceWords(start - 2, start + 1, ("Sayın",))], [ReplaceWords(0, 1)]),
        ([ReplaceTag("Noun", (0, start + 2))], [ReplaceTag("Noun", (2,))]),
    ]
    ours = turkish.answer([Query.after(record, region.shifted(start), one) for one, _ in pairs])
    expected = turkish.answer([Query.after(parts[1], region, one) for _, one in pairs])
    np.testing.assert_allclose(ours, expected, rtol=1e-3)


@pytest.mark.parametrize("method", ["exseqreg", "grad-l2"])
def test_a_region_across_two_sentences_is_never_an_entity(turkish, record, method):
    start = record.sentence_starts[0]
    gold = replace(record, entities=(Region.span(start - 1, start + 1, "PER"),))
    [found] = explain(turkish, [gold], regions="gold", method=method)
    assert found.probability == 0 and not found.weights.any()
    assert "one sentence at a time" in found.obstacle
