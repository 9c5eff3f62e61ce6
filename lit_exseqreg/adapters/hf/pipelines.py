"""A user's transformers pipeline as a model, which is checked against the pipeline's answers."""

import copy
import logging
import sys
import warnings
from abc import abstractmethod
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy
import torch
import transformers

from lit_exseqreg.adapters.hf.classifier import HuggingFaceClassifier
from lit_exseqreg.adapters.hf.encoder import Encoder
from lit_exseqreg.adapters.hf.pieces import SURROGATE, Pieces
from lit_exseqreg.adapters.hf.runner import modules_of, without_dropout
from lit_exseqreg.adapters.hf.tagger import FIRST, HuggingFaceTagger
from lit_exseqreg.core import spans
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.black_box import Reading
from lit_exseqreg.scoring.gradients import LOGIT, GradientQuery
from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.scoring.token_tagger import TokenScores
from lit_exseqreg.text.edits import Edited

Answer = dict[tuple[Any, ...], float]
"""A text's scores: by start, end and label for a tagger, and by label for a classifier."""

# How many texts are checked. One without entities shows little, and counts as a quarter.
_CHECKED_TEXTS = 3
_UNREAD = "the pipeline has no stride=, and so drops the end of a text of over {} word pieces"


def from_pipeline(pipeline: Any, *, labels: Sequence[str] | None = None) -> Model:
    """Adapts a token-classification or text-classification pipeline, on its own device."""
    if isinstance(pipeline, transformers.TokenClassificationPipeline):
        return _PipelineTagger(pipeline, labels)
    if isinstance(pipeline, transformers.TextClassificationPipeline):
        return _PipelineClassifier(pipeline, labels)
    raise InputError(
        f"a {type(pipeline).__name__} cannot be explained: give a token-classification or "
        "text-classification pipeline"
    )


class _Checked(Encoder):
    """Raises unless we answer as the pipeline does, on the first texts and the first long one."""

    _differing: Sentence | None = None
    _keeps_words = False

    def _adopt(self, pipeline: Any, longest: int) -> None:
        """Stores the pipeline, and takes over its limit of `longest` pieces in an input.

        If that is more than the network has positions for, the pipeline fails on long texts.
        `_takes_long` is then false, and we read them in windows, as for `hf:NAME`.
        """
        # A call leaves its settings in the tokenizer, so use a copy.
        self._pipeline = copy.copy(pipeline)
        self._pipeline.tokenizer = copy.deepcopy(pipeline.tokenizer)
        self._unchecked, self._has_checked_long = float(_CHECKED_TEXTS), False
        pieces = longest - len(self.pieces.opening) - len(self.pieces.closing)
        positions = getattr(self.network.config, "max_position_embeddings", None) or -1
        tables = (one for one in modules_of(self.network) if isinstance(one, torch.nn.Embedding))
        has_limit = any(0 <= table.num_embeddings - positions <= 2 for table in tables)
        self._takes_long = pieces <= self.budget or not has_limit
        self.budget = pieces if self._takes_long else self.budget

    @abstractmethod
    def _answers(self, sentence: Sentence) -> tuple[Answer, Answer]:
        """The pipeline's answer for a sentence, and then ours."""

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        # One text that differs shows that our answers cannot be trusted for any.
        if self._differing:
            self._check(self._differing)
        # A pipeline cuts a text by its own rules, even where a corpus has already cut it.
        if not self._keeps_words:
            sentences = [replace(s, written=s.text) if s.written is None else s for s in sentences]
        for one in sentences:
            may_be_long = len(one.text) > self.budget and not self._has_checked_long
            if one.words and (self._unchecked > 0 or may_be_long):
                self._check(Sentence(one.words, written=one.text))
        return super().prepare(sentences)

    def _check(self, sentence: Sentence) -> None:
        is_long = len(self.pieces(sentence).ids) > self.budget
        is_due = self._takes_long and not self._has_checked_long if is_long else self._unchecked > 0
        if not is_due or SURROGATE.search(sentence.text):
            return
        advice = "Wrap it in lx.SpanFunction or lx.FunctionClassifier, to explain its own answers"
        try:
            with without_dropout(self.network), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                theirs, ours = self._answers(sentence)
        except (KeyError, TypeError, IndexError) as error:
            raise InputError(f"this pipeline's answers are of its own kind. {advice}") from error
        tolerance = 1e-3 if self.network.dtype == torch.float32 else 0.05
        for key in sorted(theirs | ours):
            if abs(theirs.get(key, -1) - ours.get(key, -1)) > tolerance:
                self._differing = sentence
                scores = [f"{of[key]:.3f}" if key in of else "nothing" for of in (theirs, ours)]
                raise InputError(
                    f"for {key} in {sentence.text!r:.60}, the pipeline gives {scores[0]} and its "
                    f"network gives {scores[1]}, so it has a step that we do not know. {advice}"
                )
        self._unchecked -= 1 if theirs else 0.25
        self._has_checked_long |= is_long


class _PipelineTagger(_Checked, HuggingFaceTagger):
    """Reads a long text as the pipeline does: in overlapping chunks, or else only its beginning."""

    def __init__(self, pipeline: Any, labels: Sequence[str] | None) -> None:
        settings = pipeline._postprocess_params
        strategy = getattr(settings.get("aggregation_strategy"), "value", "none")
        # Without a strategy, a pipeline lists tagged pieces and has no entities of its own.
        self._keeps_words = strategy == "none"
        self._options = {"aggregation_strategy": FIRST} if self._keeps_words else {}
        super().__init__(
            pipeline.model,
            pipeline.tokenizer,
            labels=labels,
            aggregation_strategy=FIRST if self._options else strategy,
            ignore_labels=settings.get("ignore_labels", [spans.OUTSIDE]),
        )
        self._adopt(pipeline, pipeline.tokenizer.model_max_length)
        self._takes_long &= spans.OUTSIDE in self.labels
        self._stride = pipeline._preprocess_params.get("tokenizer_params", {}).get("stride")

    def obstacle(self, sentence: Sentence, region: Region) -> str | None:
        [window, *_] = self._windows_of(self._pieces(Edited(sentence)), sentence, region)
        if self._stride is None and not window.tokens and self.pieces(sentence).tokens:
            return _UNREAD.format(self.budget)
        return super().obstacle(sentence, region)

    def _pieces(self, edited: Edited) -> Pieces:
        if not self._takes_long:
            return super()._pieces(edited)
        return self.masked(self.pieces(edited.sentence), edited)

    def _chunk_starts(self, pieces: Pieces) -> range:
        if self._stride is None:
            return range(1)
        return range(0, max(len(pieces.ids) - self._stride, 1), self.budget - self._stride)

    def _cover(self, pieces: Pieces) -> list[tuple[Pieces, list[int]]]:
        if not self._takes_long:
            return super()._cover(pieces)
        chunks = (pieces.part(at, at + self.budget) for at in self._chunk_starts(pieces))
        return [(chunk, list(chunk.tokens)) for chunk in chunks]

    def _windows_of(self, pieces: Pieces, sentence: Sentence, region: Region) -> list[Pieces]:
        """The chunks that hold the whole region. If there is none, an empty window."""
        size = self.budget
        if not self._takes_long or len(pieces.ids) <= size:
            return super()._windows_of(pieces, sentence, region)
        held = np.flatnonzero(pieces.overlapping([sentence.character_span(region.positions)]))
        starts = self._chunk_starts(pieces) if len(held) else ()
        chunks = [
            pieces.part(at, at + size) for at in starts if at <= held[0] <= held[-1] < at + size
        ]
        return chunks or [pieces.part(0, 0)]

    def _join(self, outputs: Sequence[TokenScores]) -> TokenScores:
        """Joins the chunks with an `O` between them. Entities that lose an overlap become `O`."""
        if not self._takes_long or len(outputs) == 1:
            return super()._join(outputs)
        outside = np.full(len(self.tagset.names), -1e4, np.float32)
        outside[self.tagset.paths(1)[0, -1]] = 0
        gap = TokenScores(outside[None], np.array([[-1, -1]]))
        joined = super()._join([part for output in outputs for part in (output, gap)])
        entities = _entities(joined, self.tagset.regions, self._ignored)
        kept = {one["tokens"] for one in _without_overlaps(entities)}
        for tokens in {one["tokens"] for one in entities} - kept:
            joined.scores[list(tokens)] = outside
        return joined

    def _answers(self, sentence: Sentence) -> tuple[Answer, Answer]:
        """Our tags are grouped as the pipeline groups them, which knows only `B-` and `I-`."""
        names = self.label_names(None)
        tags = [
            spans.Tag(n[0], n[2:]) if n[:2] in ("B-", "I-") else spans.Tag("I", n) for n in names
        ]

        def group(best: list[int]) -> Iterable[Region]:
            for tokens, _ in spans.decode(tags[at] for at in best):
                yield Region(tokens, names[best[tokens[0]]].split("-", 1)[-1])

        windows = self._cover(self._pieces(Edited(sentence)))
        ours = [one for out in self._score(windows) for one in _entities(out, group, self._ignored)]
        if len(windows) > 1:
            ours = _without_overlaps(ours)
        elif self._stride is None and len(self.pieces(sentence).ids) > self.budget:
            logging.getLogger(__name__).warning(_UNREAD.format(self.budget))
        theirs = self._pipeline(sentence.text, **self._options)
        return (
            {(e["start"], e["end"], e["entity_group"]): float(e["score"]) for e in theirs},
            {(e["start"], e["end"], e["label"]): e["score"] for e in ours},
        )


def _entities(
    output: TokenScores, group: Callable[[list[int]], Iterable[Region]], ignored: Container[str]
) -> list[dict[str, Any]]:
    """A chunk's entities in the pipeline's form, each with its tags' mean probability."""
    best = scipy.special.softmax(output.scores, axis=1).max(axis=1)
    starts, ends = np.asarray(output.offsets).T.tolist()
    return [
        {"start": starts[at[0]], "end": ends[at[-1]], "score": best[list(at)].mean()}
        | {"label": label, "tokens": at}
        for at, label in group(output.scores.argmax(axis=1).tolist())
        if label not in ignored
    ]


def _without_overlaps(entities: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of two that overlap, the pipeline keeps the longer, or else the one with the higher score."""
    pipeline: Any = transformers.TokenClassificationPipeline
    return pipeline.aggregate_overlapping_entities(None, entities)


class _PipelineClassifier(_Checked, HuggingFaceClassifier):
    """With `function_to_apply="sigmoid"`, each label's probability ignores the other labels."""

    def __init__(self, pipeline: Any, labels: Sequence[str] | None) -> None:
        super().__init__(pipeline.model, pipeline.tokenizer, labels=labels)
        function = pipeline._postprocess_params.get("function_to_apply")
        if getattr(function, "value", None) == "none":
            raise InputError(
                'with function_to_apply="none" the pipeline gives no probabilities: leave that '
                'out, and pass output="logit" to explain the log-odds'
            )
        self._is_sigmoid = getattr(function, "value", None) == "sigmoid"
        cuts = pipeline._preprocess_params
        stated = pipeline.tokenizer.model_max_length if cuts.get("truncation") else sys.maxsize
        self._adopt(pipeline, cuts.get("max_length") or stated)

    def read(self, outputs: Sequence[np.ndarray], readings: Sequence[Reading]) -> np.ndarray:
        if not self._is_sigmoid:
            return super().read(outputs, readings)
        return scipy.special.expit(np.array([outputs[one.output] for one in readings], np.float64))

    def score_gradient(self, query: GradientQuery, logits: np.ndarray) -> np.ndarray:
        if not self._is_sigmoid:
            return super().score_gradient(query, logits)
        rows, question = scipy.special.expit(logits.astype(np.float64)), query.question
        if question.contrast is not None:
            return question.slopes(rows, of_log_odds=query.output == LOGIT) * (1 - rows)
        slopes = np.ones(rows.shape) if query.output == LOGIT else rows * (1 - rows)
        return slopes * np.eye(rows.shape[1])[question.label]

    def _answers(self, sentence: Sentence) -> tuple[Answer, Answer]:
        [[ours]] = self.probabilities([Query.after(sentence, Region.span(0, len(sentence.words)))])
        theirs = self._pipeline(sentence.text, top_k=None)
        return (
            {(one["label"],): one["score"] for one in theirs},
            dict(zip(zip(self.label_names(None)), ours, strict=True)),
        )
