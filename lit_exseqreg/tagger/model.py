"""The trained tagger, as a model that can be explained."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, groupby
from typing import NamedTuple

import numpy as np
import tensorflow as tf
from scipy.special import softmax

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.features import TAGS, WORDS, remove
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.core.spans import iobes_prefixes
from lit_exseqreg.core.viterbi import best_paths
from lit_exseqreg.morphology import Analyzer, LexiconAnalyzer, analyse
from lit_exseqreg.scoring.black_box import Perturbation
from lit_exseqreg.scoring.model import GradientQuery, Gradients, Model, Query, Tagging
from lit_exseqreg.scoring.token_tagger import TokenTagger
from lit_exseqreg.tagger import network as nn
from lit_exseqreg.tagger.disambiguation import Disambiguation
from lit_exseqreg.tagger.encoding import (
    candidates_of,
    encode_candidates,
    encode_text,
    shortcuts_for,
)
from lit_exseqreg.tagger.gradients import PathGradients
from lit_exseqreg.tagger.tag_removal import encode_removals
from lit_exseqreg.tagger.vocabulary import Vocabulary
from lit_exseqreg.tagger.word_removal import distinct_variants, encode_variants

# Real text repeats its words, so a long batch has less to encode per token.
_TEXT_WORDS = 40_000
# Bounds the memory of the fast path, in perturbed candidates.
_BATCH_OPTIONS = 200_000

_Place = tuple[tuple[str, ...], Sequence[int]]


class _Tagged(NamedTuple):
    """The contexts of all the tokens of some texts, and where each text's tokens begin."""

    starts: dict[tuple[str, ...], int]
    context: nn.Context


class Tagger(TokenTagger):
    """Finds entities and selects analyses. Get one from `load_model` or `train`.

    Attributes:
        lexicon: The built-in analyzer, or `None` for a tagger trained without one.
        analyzer: What proposes candidates for sentences that come with none.
        analyzer_name: The other analyzer that the tagger was trained with, if any.
    """

    is_fast = True

    def __init__(
        self,
        vocabulary: Vocabulary,
        network: nn.Network,
        lexicon: LexiconAnalyzer | None = None,
        analyzer: Analyzer | None = None,
        analyzer_name: str | None = None,
    ) -> None:
        super().__init__(network.tagset)
        self.vocabulary = vocabulary
        self.language = vocabulary.language
        self.network = network
        self.lexicon = lexicon
        self.analyzer = analyzer or lexicon
        self.analyzer_name = analyzer_name
        self.feature_kinds = (TAGS, WORDS) if vocabulary.tags else (WORDS,)
        # Explaining tags usually follows tagging the same sentences, and needs the same contexts.
        self._last_tagged: _Tagged | None = None
        self._read_context = tf.function(
            lambda words, *text: network.quick_context(network.word_vectors(words), *text),
            input_signature=[nn.WORDS, nn.TEXT, nn.SHORTCUTS],
            autograph=False,
        )
        self._decide = tf.function(
            lambda context, analyses, choices: network.decide(
                context, network.analysis_vectors(analyses), choices
            ),
            input_signature=[nn.CONTEXT, nn.ANALYSES, nn.CHOICES],
            autograph=False,
        )

    @property
    def transitions(self) -> np.ndarray:
        return self.network.crf.matrix()

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        if TAGS not in self.feature_kinds or self.analyzer is None:
            return [replace(sentence, candidates=None) for sentence in sentences]
        return analyse(sentences, self.analyzer)

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Region, ...]]:
        return [tagging.entities for tagging in self.tag(sentences)]

    def tag(self, sentences: Sequence[Sentence]) -> list[Tagging]:
        """Entities and selected analyses, for prepared sentences."""
        found: list[Tagging] = []
        worded = (sentence for sentence in sentences if sentence.words)
        for batch in batches(worded, lambda sentence: len(sentence.words), _TEXT_WORDS):
            found += self._tag_batch(batch)
        taggings = iter(found)
        return [next(taggings) if sentence.words else Tagging((), None) for sentence in sentences]

    def disambiguation(self) -> Model:
        return Disambiguation(self)

    def run(self, perturbations: Sequence[Perturbation]) -> list[np.ndarray]:
        """Each sentence's scores [words, IOBES tags], before the CRF."""
        sentences = [remove(*perturbation) for perturbation in perturbations]
        _, decisions = self.forward(sentences)
        return np.split(decisions.scores.numpy(), _ends(s.words for s in sentences)[:-1])

    def region_paths(self, places: Sequence[tuple[Sentence, Region]]) -> list[np.ndarray]:
        """IOBES has one way to write an entity, so there is nothing to ask the network."""
        return [self.tagset.paths(len(region.positions)) for _, region in places]

    def probabilities(self, queries: Sequence[Query]) -> list[np.ndarray]:
        kinds = {feature.kind for query in queries for feature in query.features}
        if kinds == {WORDS}:
            return self._remove_words(queries)
        if WORDS in kinds:
            return super().probabilities(queries)
        return [
            answer
            for batch in batches(queries, _option_count, _BATCH_OPTIONS)
            for answer in self._remove_tags(batch)
        ]

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        if not queries:
            return []
        places = [(query.sentence, at) for query in queries for at in query.region.positions]
        candidates = [candidates_of(sentence)[at] for sentence, at in places]
        context = self._contexts(_regions_of(queries))
        decisions = self._decide(context, *encode_candidates(self.vocabulary, candidates))
        selected = _selected(candidates, decisions)
        return self._path_gradients.answer(queries, context.entity.numpy(), selected)

    def forget_contexts(self) -> None:
        """Drops what `tag` kept, which a change to the weights has made stale."""
        self._last_tagged = None

    @cached_property
    def _path_gradients(self) -> PathGradients:
        return PathGradients(self.vocabulary, self.network)

    def forward(self, sentences: Sequence[Sentence]) -> tuple[nn.Context, nn.Decisions]:
        """One whole pass of the network over non-empty sentences."""
        context = self._contexts([(s.words, range(len(s.words))) for s in sentences])
        encoded = encode_candidates(self.vocabulary, _token_candidates(sentences))
        return context, self._decide(context, *encoded)

    def _tag_batch(self, sentences: Sequence[Sentence]) -> Iterable[Tagging]:
        # The weights may have changed since.
        self.forget_contexts()
        context, decisions = self.forward(sentences)
        texts = [sentence.words for sentence in sentences]
        self._last_tagged = _Tagged(_starts(texts), context)
        lengths = np.array(list(map(len, texts)))
        path = best_paths(decisions.scores.numpy(), lengths, self.transitions)
        selected = _selected(_token_candidates(sentences), decisions)
        for sentence, end in zip(sentences, _ends(texts), strict=True):
            tokens = slice(end - len(sentence.words), end)
            analyses = tuple(selected[tokens]) if sentence.candidates else None
            yield Tagging(self.tagset.regions(path[tokens].tolist()), analyses)

    def _contexts(self, places: Sequence[_Place]) -> nn.Context:
        """The rows of some positions of some texts, end to end. Each is read once."""

        def rows(starts: dict[tuple[str, ...], int]) -> np.ndarray:
            firsts = np.repeat(
                [starts[words] for words, _ in places], [len(at) for _, at in places]
            )
            positions = np.fromiter(chain.from_iterable(at for _, at in places), np.int32)
            return firsts.astype(np.int32) + positions

        texts = list(dict.fromkeys(words for words, _ in places))
        tagged = self._last_tagged
        if tagged and all(words in tagged.starts for words in texts):
            wanted = rows(tagged.starts)
            return nn.Context(*(tf.gather(part, wanted) for part in tagged.context))
        words, text = encode_text(self.vocabulary, texts)
        text = text._replace(wanted=rows(_starts(texts)))
        shortcuts = shortcuts_for(text, np.array([*map(len, texts)]))
        return self._read_context(words, text, shortcuts)

    def _remove_words(self, queries: Sequence[Query]) -> list[np.ndarray]:
        """A sentence's regions share its perturbations."""
        groups = [list(same) for _, same in groupby(queries, lambda query: id(query.sentence))]
        variants, places = zip(*map(distinct_variants, groups), strict=True)
        pieces = (piece for one in variants for piece in one.pieces(self.batch_words))
        scores = []
        for batch in batches(pieces, lambda piece: piece.removed.size, self.batch_words):
            words, text, shortcuts, *choices = encode_variants(self.vocabulary, batch)
            scores.append(self._decide(self._read_context(words, text, shortcuts), *choices).scores)
        sizes = [len(one.removed) * len(one.wanted) for one in variants]
        by_sentence = np.split(np.concatenate(scores), np.cumsum(sizes)[:-1])
        answers = []
        for group, one, rows, table in zip(groups, variants, places, by_sentence, strict=True):
            table = table.reshape(len(one.removed), len(one.wanted), -1)
            for query, own_rows in zip(group, rows, strict=True):
                at = np.searchsorted(one.wanted, query.region.positions)[:, None]
                on_paths = table[own_rows[:, None, None], at, self.tagset.paths(len(at))]
                answers.append(softmax(on_paths.sum(axis=1, dtype=np.float64), axis=1))
        return answers

    def _remove_tags(self, queries: Sequence[Query]) -> list[np.ndarray]:
        """The fast path. Tags never reach the context layers, so those need not run again."""
        encoded = encode_removals(self.vocabulary, queries)
        scores = self._decide(self._contexts(_regions_of(queries)), *encoded).scores.numpy()
        # A row of `scores` is one word of one perturbation of one query.
        lengths = [len(query.region.positions) for query in queries]
        counts = [len(query.removed) for query in queries]
        letters = "".join(
            iobes_prefixes(n) * count for n, count in zip(lengths, counts, strict=True)
        )
        on_paths = np.take_along_axis(scores, self.tagset.columns(letters), axis=1)
        sizes = np.repeat(lengths, counts)
        totals = np.add.reduceat(on_paths, np.cumsum(sizes) - sizes, dtype=np.float64)
        return np.split(softmax(totals, axis=1), np.cumsum(counts)[:-1])


def _regions_of(queries: Sequence[Query | GradientQuery]) -> list[_Place]:
    return [(query.sentence.words, query.region.positions) for query in queries]


def _ends(texts: Iterable[Sequence[str]]) -> list[int]:
    return np.cumsum([len(words) for words in texts]).tolist()


def _token_candidates(sentences: Sequence[Sentence]) -> list[tuple[Analysis, ...]]:
    return [candidates for sentence in sentences for candidates in candidates_of(sentence)]


def _selected(candidates: Sequence[Sequence[Analysis]], decisions: nn.Decisions) -> list[Analysis]:
    options = [analysis for of_token in candidates for analysis in of_token]
    return [options[index] for index in decisions.chosen.numpy().tolist()]


def _starts(texts: Sequence[tuple[str, ...]]) -> dict[tuple[str, ...], int]:
    return dict(zip(texts, accumulate(map(len, texts), initial=0), strict=False))


def _option_count(query: Query) -> int:
    candidates = candidates_of(query.sentence)
    return len(query.removed) * sum(len(candidates[p]) for p in query.region.positions)
