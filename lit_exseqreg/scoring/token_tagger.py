"""The base of models that score tags token by token."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.scoring.black_box import BlackBox, Reading
from lit_exseqreg.scoring.gradients import LOGIT, GradientQuery
from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.scoring.tag_chain import Messages, TagChain, joined_ranges
from lit_exseqreg.scoring.tagset import Tagset


class TokenScores(NamedTuple):
    """A tagger's output for one sentence.

    Attributes:
        scores: Logits or log-probabilities [tokens, tags].
        offsets: For a model that cuts the text by itself, where each token starts and ends in the
            sentence's text: [tokens, 2]. With `None` the tokens are the sentence's words.
    """

    scores: np.ndarray
    offsets: np.ndarray | None = None

    def tokens_of(self, sentence: Sentence, region: Region) -> tuple[int, ...]:
        """The tokens that overlap a region's words."""
        if self.offsets is None:
            return region.positions
        pieces = [(at,) for at in region.positions] if region.has_gaps else [region.positions]
        starts, ends = np.transpose([sentence.character_span(piece) for piece in pieces])
        overlaps = (self.offsets[:, :1] < ends) & (self.offsets[:, 1:] > starts)
        return tuple(np.flatnonzero(overlaps.any(axis=1)).tolist())


class Stretch(NamedTuple):
    """Tokens whose label probabilities are asked for, in one or more versions of their scores.

    Attributes:
        sentence: Which of a batch's sentences they are in.
        versions: Rows [versions, tokens] of a table of scores that stand in for the tokens' own.
    """

    query: Query
    sentence: int
    tokens: tuple[int, ...]
    versions: np.ndarray


class TokenTagger(BlackBox[TokenScores]):
    """Answers with the probability that exactly a region's tokens are one entity of each type.

    Tokens with gaps between them are no span. They, and every region under `as_published`, get the
    paper's probability: a softmax over each label's one path, which ignores the tokens around it.
    """

    def __init__(self, tagset: Tagset) -> None:
        self.tagset = tagset
        self.labels = tagset.labels
        self._is_published = self._is_strict = False
        self._best_tags: dict[Sentence, tuple[TokenScores, np.ndarray]] = {}

    @property
    def transitions(self) -> np.ndarray | None:
        """A CRF's scores [from, to]. One more row and column stand for the sentence's ends."""
        return None

    @property
    def chain(self) -> TagChain:
        return TagChain(self.tagset, self.transitions)

    def as_published(self) -> Model:
        view = copy.copy(self)
        view._is_published = True
        return view

    def strict(self) -> Model:
        """The same tagger, which finds no entity where its tags break their scheme."""
        view = copy.copy(self)
        view._is_strict = True
        return view

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        self._best_tags = {}
        return super().prepare(sentences)

    def decode(
        self, sentences: Sequence[Sentence], outputs: Sequence[TokenScores]
    ) -> list[tuple[Region, ...]]:
        found = []
        for sentence, output, tags in zip(sentences, outputs, self._decode(outputs), strict=True):
            regions = self.tagset.regions(tags.tolist(), self._is_strict)
            if output.offsets is not None:
                spans = _character_spans(regions, output.offsets)
                located = (Region(sentence.positions_between(a, b), name) for a, b, name in spans)
                regions = tuple(region for region in located if region.positions)
            found.append(regions)
        return found

    def boundaries(self, output: TokenScores) -> Iterable[int]:
        if output.offsets is None:
            return ()
        regions = self.tagset.regions(self._decode([output])[0].tolist())
        return [at for a, b, _ in _character_spans(regions, output.offsets) for at in (a, b)]

    def read(self, outputs: Sequence[TokenScores], readings: Sequence[Reading]) -> np.ndarray:
        scores = np.concatenate([output.scores for output in outputs])
        lengths = np.array([len(output.scores) for output in outputs])
        starts = np.cumsum(lengths) - lengths
        stretches = []
        for at, sentence, region, query in readings:
            tokens = outputs[at].tokens_of(sentence, region)
            stretches.append(Stretch(query, at, tokens, starts[at] + np.array([tokens], int)))
        return self.stretch_probabilities(stretches, scores, scores, lengths)

    def stretch_probabilities(
        self,
        stretches: Sequence[Stretch],
        table: np.ndarray,
        scores: np.ndarray,
        lengths: np.ndarray,
    ) -> np.ndarray:
        """The label probabilities of every version of every stretch, in order: [rows, labels].

        Args:
            table: The scores that the stretches' `versions` refer to.
            scores, lengths: Those of the whole sentences, end to end, for the tokens around.
        """
        counts = np.array([len(stretch.versions) for stretch in stretches])
        firsts, starts = np.cumsum(counts) - counts, np.cumsum(lengths) - lengths
        answers = np.zeros((counts.sum(), len(self.labels)))
        of_length: dict[int, list[int]] = defaultdict(list)
        for index, (query, _, tokens, versions) in enumerate(stretches):
            if tokens and self._is_span(tokens):
                of_length[len(tokens)].append(index)
                continue
            rows = answers[firsts[index] : firsts[index] + counts[index]]
            if tokens:
                paths = self._paths(query.sentence, query.region, len(tokens))
                rows[:] = scipy.special.softmax(_path_scores(table[versions], paths), axis=1)
            else:
                rows[:, -1] = 1
        if not of_length:
            return answers

        tag_chain = self.chain
        before, after = tag_chain.messages(scores, lengths[lengths > 0])
        for length, indices in of_length.items():
            group = [stretches[index] for index in indices]
            begins = starts[[one.sentence for one in group]] + [one.tokens[0] for one in group]
            begins, places = (
                np.repeat(begins, counts[indices]),
                joined_ranges(firsts[indices], counts[indices]),
            )
            answers[places] = tag_chain.span_probabilities(
                table[np.concatenate([stretch.versions for stretch in group])],
                Messages(before[begins], after[begins + length - 1]),
            )
        return answers

    def score_gradient(
        self, query: GradientQuery, tokens: tuple[int, ...], scores: np.ndarray
    ) -> np.ndarray:
        """The gradient of the query's output at a sentence's scores [steps, tokens, tags].

        Args:
            tokens: The region's.
        """
        if not self._is_span(tokens):
            paths = self._paths(query.sentence, query.region, len(tokens))
            slopes = query.logit_gradient(_path_scores(scores[:, tokens], paths))
            gradient = np.zeros(scores.shape)
            on_paths = np.eye(scores.shape[2])[paths]
            gradient[:, tokens] = np.einsum("sl,wlt->swt", slopes, on_paths)
            return gradient

        answers, of_labels = self.chain.span_gradients(scores, range(tokens[0], tokens[-1] + 1))
        slopes = query.question.slopes(answers, of_log_odds=query.output == LOGIT)
        return np.einsum("sl,lswt->swt", slopes, of_labels)

    def _is_span(self, tokens: tuple[int, ...]) -> bool:
        """Classes without `O`, such as parts of speech, label one token at a time."""
        is_entity = OUTSIDE in self.labels and tokens[-1] - tokens[0] < len(tokens)
        return not self._is_published and (is_entity or len(tokens) == 1)

    def _paths(self, sentence: Sentence, region: Region, length: int) -> np.ndarray:
        """Each label's path [length, labels]. It opens with `I-` where an IOB model does so."""
        if not self.tagset.may_open_with_inside:
            return self.tagset.paths(length)
        if sentence not in self._best_tags:
            output = self._run_unedited([sentence])[sentence]
            self._best_tags[sentence] = output, self._decode([output])[0]
        output, tags = self._best_tags[sentence]
        first = output.tokens_of(sentence, region)[:1] or (0,)
        return self.tagset.paths_given(tags[list(first * length)])

    def _decode(self, outputs: Sequence[TokenScores]) -> list[np.ndarray]:
        scores = np.concatenate([output.scores for output in outputs])
        lengths = np.array([len(output.scores) for output in outputs])
        if self.transitions is None or not len(scores):
            tags = scores.argmax(axis=1)
        else:
            tags = self.chain.best_paths(scores, lengths[lengths > 0])
        return np.split(tags, np.cumsum(lengths)[:-1])


def _path_scores(scores: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """[versions, labels], from scores [versions, tokens, tags] and paths [tokens, labels]."""
    return scores[:, np.arange(len(paths))[:, None], paths].sum(axis=1, dtype=np.float64)


def _character_spans(
    regions: Iterable[Region], offsets: np.ndarray
) -> Iterator[tuple[int, int, str | None]]:
    for tokens, label in regions:
        yield int(offsets[tokens[0], 0]), int(offsets[tokens[-1], 1]), label
