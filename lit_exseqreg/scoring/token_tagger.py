"""The base of models that score tags token by token."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.scoring.black_box import BlackBox, Reading
from lit_exseqreg.scoring.gradients import LOGIT, GradientQuery
from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.scoring.tag_chain import Messages, TagChain, joined_ranges
from lit_exseqreg.scoring.tagset import Tagset
from lit_exseqreg.text.edits import Edited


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

    def token_runs(self, sentence: Sentence, region: Region) -> list[tuple[int, ...]]:
        """The runs of tokens that hold a region's words and no others.

        There are several where a token at the edge is blank, or is a lone mark of a word's start.
        """
        tokens = self.tokens_of(sentence, region)
        if self.offsets is None or region.has_gaps or not tokens:
            return [tokens] if tokens else []
        starts, ends = self.offsets.T
        first, last, words = region.positions[0], region.positions[-1], sentence.offsets
        before = words[first - 1][1] if first else 0
        after = words[last + 1][0] if last + 1 < len(words) else len(sentence.text)
        # A tokenizer may drop characters, such as an accent, from either end.
        start, end = max(words[first][0], starts[tokens[0]]), min(words[last][1], ends[tokens[-1]])
        openers = np.flatnonzero((before <= starts) & (starts <= start))
        closers = np.flatnonzero((end <= ends) & (ends <= after))
        return [tuple(range(a, b + 1)) for a in openers for b in closers if a <= b]

    def characters(self, tokens: Sequence[int]) -> tuple[int, int]:
        """Where the first of some tokens starts, and where the last ends. It needs `offsets`."""
        offsets = np.asarray(self.offsets)
        return int(offsets[tokens[0], 0]), int(offsets[tokens[-1], 1])

    def mismatch(self, sentence: Sentence, region: Region) -> str:
        """Why a region has no `token_runs`."""
        text, tokens = sentence.text_at(region.positions), self.tokens_of(sentence, region)
        if not tokens:
            return f"the model's tokenizer drops {text!r}"
        whole = sentence.text[slice(*self.characters(tokens))].strip()
        return f"the model does not cut its words there: it can label {whole!r}, but never {text!r}"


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

    A region that starts or ends inside a token can never be an entity, and has probability zero.
    Tokens with gaps between them are no span. They, and every region under `as_published`, get the
    paper's probability: a softmax over each label's one path, which ignores the tokens around it.
    """

    def __init__(self, tagset: Tagset, transitions: np.ndarray | None = None) -> None:
        self.tagset, self.labels, self._transitions = tagset, tagset.labels, transitions
        self._is_published = self._is_strict = False
        self._tagged: dict[Sentence, tuple[TokenScores, list[int]]] = {}

    @property
    def transitions(self) -> np.ndarray | None:
        """A CRF's scores [from, to]. One more row and column stand for the sentence's ends."""
        return self._transitions

    @property
    def chain(self) -> TagChain:
        return TagChain(self.tagset, self.transitions)

    def as_published(self) -> Model:
        """The same tagger, which answers with the paper's probability."""
        view = copy.copy(self)
        view._is_published = True
        return view

    def strict(self) -> Model:
        """The same tagger, which finds no entity where its tags break their scheme."""
        view = copy.copy(self)
        view._is_strict = True
        return view

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        self._tagged = {}
        return super().prepare(sentences)

    def decode(self, sentence: Sentence, output: TokenScores) -> tuple[Region, ...]:
        regions = self.tagset.regions(self._best_tags(output), self._is_strict)
        if output.offsets is None:
            return regions
        spans = ((output.characters(tokens), label) for tokens, label in regions)
        located = (Region(sentence.positions_between(*span), label) for span, label in spans)
        return tuple(region for region in located if region.positions)

    def boundaries(self, output: TokenScores) -> Iterable[int]:
        regions = () if output.offsets is None else self.tagset.regions(self._best_tags(output))
        return [offset for tokens, _ in regions for offset in output.characters(tokens)]

    def obstacle(self, sentence: Sentence, region: Region) -> str | None:
        if not self.reads_text:
            return None
        [output] = self.run([Edited(sentence)])
        return None if output.token_runs(sentence, region) else output.mismatch(sentence, region)

    def read(self, outputs: Sequence[TokenScores], readings: Sequence[Reading]) -> np.ndarray:
        return self.likeliest_token_runs(outputs, readings)[1]

    def likeliest_token_runs(
        self, outputs: Sequence[TokenScores], readings: Sequence[Reading]
    ) -> tuple[list[tuple[int, ...]], np.ndarray]:
        """For each reading, the tokens that make up its region and their label probabilities."""
        scores = np.concatenate([output.scores for output in outputs])
        lengths = np.array([len(output.scores) for output in outputs])
        starts = np.cumsum(lengths) - lengths
        stretches: list[Stretch] = []
        choices = []
        for at, sentence, region, query in readings:
            runs = outputs[at].token_runs(sentence, region)
            if not runs and OUTSIDE not in self.labels:
                raise InputError(outputs[at].mismatch(sentence, region))
            choices.append(range(len(stretches), len(stretches) + max(len(runs), 1)))
            for tokens in runs or [()]:
                stretches.append(Stretch(query, at, tokens, starts[at] + np.array([tokens], int)))
        rows = self.stretch_probabilities(stretches, scores, scores, lengths)
        best = [min(choice, key=rows[:, -1].item) for choice in choices]
        return [stretches[at].tokens for at in best], rows[best]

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
            begins = np.repeat(begins, counts[indices])
            answers[joined_ranges(firsts[indices], counts[indices])] = tag_chain.span_probabilities(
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
        if sentence not in self._tagged:
            [output] = self.run([Edited(sentence)])
            self._tagged[sentence] = output, self._best_tags(output)
        output, tags = self._tagged[sentence]
        [first, *_] = output.tokens_of(sentence, region) or (0,)
        return self.tagset.paths(length, opening=tags[first])

    def _best_tags(self, output: TokenScores) -> list[int]:
        if self.transitions is None:
            return output.scores.argmax(axis=1).tolist()
        return self.chain.best_paths(output.scores, np.array([len(output.scores)])).tolist()


def _path_scores(scores: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """[versions, labels], from scores [versions, tokens, tags] and paths [tokens, labels]."""
    return scores[:, np.arange(len(paths))[:, None], paths].sum(axis=1, dtype=np.float64)
