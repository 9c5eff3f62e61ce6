"""Strict decoding, against seqeval."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval import scheme

from lit_exseqreg import FunctionTagger, Region, Sentence


@pytest.mark.parametrize(
    "form", [(scheme.IOB2, "BI"), (scheme.IOBES, "BIES"), (scheme.BILOU, "BILU")]
)
@given(data=st.data())
def test_a_strict_tagger_finds_only_well_formed_entities(form, data):
    names = ["O", *(f"{letter}-{label}" for letter in form[1] for label in "XY")]
    tags = data.draw(st.lists(st.sampled_from(names), min_size=1, max_size=8))
    tagger = FunctionTagger(lambda words: np.eye(len(names))[list(map(names.index, words))], names)
    expected = [Region.span(e.start, e.end, e.tag) for e in scheme.Tokens(tags, form[0]).entities]
    assert list(tagger.strict().predict([Sentence(tags)])[0]) == expected
    assert set(tagger.predict([Sentence(tags)])[0]) >= set(expected)
