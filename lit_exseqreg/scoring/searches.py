"""Searches that choose each query by the answers so far, and share the model's batches."""

from collections.abc import Generator, Sequence
from typing import Any, TypeVar

from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.text.edits import Edited

Result = TypeVar("Result")
Search = Generator[Query | Edited, Any, Result]
"""Yields a `Query` for its label probabilities, or an `Edited` for the entities found in it."""


def run_together(model: Model, searches: Sequence[Search[Result]]) -> list[Result]:
    """Advances all the searches a step at a time, so that each step is one batch for the model."""
    results: dict[int, Result] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(searches)))
    to_predict: dict[int, Edited] = {}
    while answers:
        queries: dict[int, Query] = {}
        for index, answer in answers.items():
            try:
                request = searches[index].send(answer)
            except StopIteration as end:
                results[index] = end.value
                continue
            if isinstance(request, Query):
                queries[index] = request
            else:
                to_predict[index] = request
        # Predictions wait until no search has a query, which makes for fewer and fuller calls.
        if queries:
            answers = dict(zip(queries, model.answer([*queries.values()]), strict=True))
        else:
            found = model.predict_edited([*to_predict.values()]) if to_predict else []
            answers, to_predict = dict(zip(to_predict, found, strict=True)), {}
    return [results[index] for index in range(len(searches))]
