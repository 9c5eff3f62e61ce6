from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nervaluate import Evaluator

from lit_exseqreg import Region
from lit_exseqreg.matching.errors import find_errors
from tests.toys import IOB2, entities_from_tags

TAGS = st.lists(st.sampled_from(IOB2), min_size=9, max_size=9)


@given(TAGS, TAGS)
def test_the_kinds_are_counted_as_nervaluate_counts_them(gold_tags, predicted_tags):
    gold, predicted = map(entities_from_tags, (gold_tags, predicted_tags))
    # The entity that both sides share keeps either from being empty, which nervaluate refuses.
    spans = (
        [[{"label": label, "start": at[0], "end": at[-1]} for at, label in (*side, ((20,), "PER"))]]
        for side in (gold, predicted)
    )
    counts = Evaluator(*spans, tags=["PER", "LOC"], loader="dict").evaluate()["overall"]
    strict, any_type = counts["strict"], counts["exact"]
    assert Counter(error.kind for error in find_errors(gold, predicted)) == Counter(
        missed=strict.missed,
        spurious=strict.spurious,
        boundary=any_type.incorrect,
        type=strict.incorrect - any_type.incorrect,
    )


@pytest.mark.parametrize(
    ("gold", "predicted", "kind", "labels"),
    [
        ([Region((1,), "PER")], [], "missed", ("O", "PER")),
        ([], [Region((1,), "LOC")], "spurious", ("LOC", "O")),
        ([Region((1,), "PER")], [Region((1,), "LOC")], "type", ("LOC", "PER")),
        ([Region((1, 2), "PER")], [Region((1,), "PER")], "boundary", ("PER", "O")),
    ],
)
def test_an_error_names_the_label_that_won_and_the_right_one(gold, predicted, kind, labels):
    [error] = find_errors(gold, predicted)
    assert (error.kind, error.labels, error.region_to_explain.positions) == (kind, labels, (1,))
