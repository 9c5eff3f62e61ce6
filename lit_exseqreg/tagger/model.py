"""The trained tagger, as a model that can be explained."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.morphology import Analyzer, LexiconAnalyzer, analyse
from lit_exseqreg.scoring.gradients import GradientQuery, Gradients
from lit_exseqreg.scoring.model import TAGS, WORDS, Model, Query, Tagging
from lit_exseqreg.scoring.noise import Scored
from lit_exseqreg.scoring.token_tagger import Stretch, TokenScores, TokenTagger
from lit_exseqreg.tagger import network as nn
from lit_exseqreg.tagger.disambiguation import Disambiguation
from lit_exseqreg.tagger.encoding import (
    Analyses,
    Choices,
    Text,
    Words,
    candidates_of,
    encode_candidates,
    encode_text,
)
from lit_exseqreg.tagger.forest import Forests, shared_chains
from lit_exseqreg.tagger.gradients import Case, PathGradients
from lit_exseqreg.tagger.graphs import compiled
from lit_exseqreg.tagger.records import (
    Narrower,
    crosses_sentences,
    narrowed_queries,
    sentence_range,
)
from lit_exseqreg.tagger.tag_removal import deletes_only_own_tags, encode_removals
from lit_exseqreg.tagger.vocabulary import Vocabulary
from lit_exseqreg.text.edits import BLANK, Candidates, Edit, Edited, apply_edits

# Real text repeats its words, so a long batch has less to encode per token.
_TEXT_WORDS = 40_000
_LONG_TEXT_WORDS, _LONG_TEXT_DISCOUNT = 250, 5
# Bounds the memory of the shortcut for tags, in perturbed candidates.
_BATCH_OPTIONS = 200_000


class _Pass(NamedTuple):
    """One run of the network over some sentences, whose tokens lie end to end."""

    sentences: Sequence[Sentence]  # kept, so that no other object takes the id of one
    starts: dict[int, int]  # by a sentence's id, where its tokens begin
    context: nn.Context
    decisions: nn.Decisions

    @property
    def lengths(self) -> np.ndarray:
        """Of each sentence that was read by itself."""
        return np.array([stop - start for s in self.sentences for start, stop in s.sentence_bounds])

    def tokens_of(self, sentence: Sentence) -> slice:
        start = self.starts[id(sentence)]
        return slice(start, start + len(sentence.words))

    def selected(self) -> list[Analysis]:
        """Each token's selected analysis."""
        options = [one for s in self.sentences for of_word in candidates_of(s) for one in of_word]
        return [options[index] for index in self.decisions.chosen.numpy().tolist()]


class Tagger(TokenTagger):
    """Finds entities and selects analyses. Get one from `load_model` or `train`.

    Attributes:
        lexicon: The built-in analyzer, or `None` for a tagger trained without one.
        analyzer: What proposes candidates for sentences that come with none.
        analyzer_name: The other analyzer that the tagger was trained with, if any.
    """

    is_fast = is_repeatable = True
    mask = BLANK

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
        # Explaining usually follows tagging the same sentences, and needs the same pass.
        self._last_tagged: _Pass | None = None
        self._candidates_of_word = lru_cache(maxsize=4_096)(self._analyse_word)
        self._path_gradients = PathGradients(vocabulary, network)
        self._read_context = compiled(
            partial(_read_context, network), nn.WORDS, nn.TEXT, nn.FORESTS
        )
        self._decide = compiled(partial(_decide, network), nn.CONTEXT, nn.ANALYSES, nn.CHOICES)

    @property
    def transitions(self) -> np.ndarray:
        return self.network.crf.matrix()

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        # The weights may have changed since the last call.
        self._last_tagged = None
        if TAGS not in self.feature_kinds or self.analyzer is None:
            return [replace(sentence, candidates=None) for sentence in sentences]
        return analyse(sentences, self.analyzer)

    def edit(self, sentence: Sentence, edits: Iterable[Edit]) -> Edited:
        return apply_edits(sentence, edits, mask=self.mask, analyse=self._candidates_of_word)

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Region, ...]]:
        return [tagging.entities for tagging in self.tag(sentences)]

    def predict_scored(self, sentences: Sequence[Sentence]) -> list[Scored]:
        in_batches = batches(sentences, lambda sentence: len(sentence.words), _TEXT_WORDS)
        return [one for batch in in_batches for one in Model.predict_scored(self, batch)]

    def tag(self, sentences: Sequence[Sentence]) -> list[Tagging]:
        """Entities and selected analyses, for prepared sentences."""
        worded = (sentence for sentence in sentences if sentence.words)
        in_batches = batches(worded, lambda sentence: len(sentence.words), _TEXT_WORDS)
        taggings = (tagging for batch in in_batches for tagging in self._tag_batch(batch))
        return [next(taggings) if sentence.words else Tagging((), None) for sentence in sentences]

    def predict_edited(self, sentences: Sequence[Edited]) -> list[Sentence | None]:
        plain = [edited.sentence for edited in sentences]
        return [replace(s, entities=r) for s, r in zip(plain, self.predict(plain), strict=True)]

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        return sentence_range(sentence, region)

    def obstacle(self, sentence: Sentence, region: Region) -> str | None:
        if crosses_sentences(sentence, region):
            return "the tagger reads one sentence at a time, and a sentence ends inside this region"
        return None

    def disambiguation(self) -> Model:
        return Disambiguation(self, lambda batch: self._forward(batch).decisions.matches.numpy())

    def size_in_batch(self, sentence: Sentence) -> int:
        # Each LSTM step has a fixed cost, which a long text must share with many of its copies.
        words = len(sentence.words)
        return max(min(words, _LONG_TEXT_WORDS), words // _LONG_TEXT_DISCOUNT)

    def run(self, sentences: Sequence[Edited]) -> list[TokenScores]:
        done = self._forward([edited.sentence for edited in sentences])
        scores = done.decisions.scores.numpy()
        return [TokenScores(scores[done.tokens_of(sentence)]) for sentence in done.sentences]

    def probabilities(self, queries: Sequence[Query]) -> list[np.ndarray]:
        answers: dict[int, np.ndarray] = {}
        quick, plain = {}, {}
        for at, query in enumerate(narrowed_queries(queries)):
            if query.sentence.sentence_starts:  # No entity crosses the end of a sentence.
                answers[at] = np.eye(len(self.labels))[[-1] * len(query.removed)]
            else:
                (quick if deletes_only_own_tags(query) else plain)[at] = query
        in_batches = batches(quick.values(), _option_count, _BATCH_OPTIONS)
        by_tags = chain.from_iterable(map(self._without_tags, in_batches))
        answers.update(zip(quick, by_tags, strict=True))
        answers.update(zip(plain, super().probabilities(list(plain.values())), strict=True))
        return [answers[at] for at in range(len(queries))]

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        narrow = Narrower()
        narrowed = {at: narrow(*query[:3]) for at, query in enumerate(queries)}
        asked = {
            at: GradientQuery(*one[:3], *queries[at][3:])
            for at, one in narrowed.items()
            if one.features and not one.sentence.sentence_starts
        }
        answers = [Gradients(np.empty(0, int), np.empty((0, 1)), np.empty((0, 1)))] * len(queries)
        for at, found in zip(asked, self._gradients(list(asked.values())), strict=True):
            answers[at] = found._replace(owners=np.array(narrowed[at].indices)[found.owners])
        return answers

    def _gradients(self, queries: Sequence[GradientQuery]) -> Iterator[Gradients]:
        if not queries:
            return
        done = self._pass_over(query.sentence for query in queries)
        entity, scores = done.context.entity.numpy(), done.decisions.scores.numpy()
        selected = done.selected()
        cases = []
        for query in queries:
            own = done.tokens_of(query.sentence)
            at_scores = partial(self.score_gradient, query, query.region.positions)
            cases.append(Case(query, entity[own], scores[own], selected[own], at_scores))
        yield from self._path_gradients.answer(cases)

    def _analyse_word(self, word: str) -> Candidates:
        if self.analyzer is None:
            return (Analysis(word, ()),)
        return candidates_of(analyse([Sentence((word,))], self.analyzer)[0])[0]

    def _forward(self, sentences: Sequence[Sentence]) -> _Pass:
        """One whole pass of the network over non-empty sentences."""
        texts = [s.words[start:stop] for s in sentences for start, stop in s.sentence_bounds]
        words, text = encode_text(self.vocabulary, texts)
        first_layer = shared_chains(text.words, np.array(list(map(len, texts))))
        context = self._read_context(words, text, first_layer)
        candidates = [of_word for sentence in sentences for of_word in candidates_of(sentence)]
        decisions = self._decide(context, *encode_candidates(self.vocabulary, candidates))
        firsts = accumulate((len(sentence.words) for sentence in sentences), initial=0)
        starts = zip(map(id, sentences), firsts, strict=False)
        return _Pass(sentences, dict(starts), context, decisions)

    def _pass_over(self, sentences: Iterable[Sentence]) -> _Pass:
        """A pass that covers these sentences: the last one that `tag` made, or a new one."""
        distinct, last = {id(sentence): sentence for sentence in sentences}, self._last_tagged
        if (
            last
            and distinct.keys() <= last.starts.keys()
            and len(last.lengths) == len(last.sentences)
        ):
            return last
        return self._forward(list(distinct.values()))

    def _tag_batch(self, sentences: Sequence[Sentence]) -> Iterator[Tagging]:
        done = self._last_tagged = self._forward(sentences)
        path = self.chain.best_paths(done.decisions.scores.numpy(), done.lengths).tolist()
        selected = done.selected()
        for sentence in sentences:
            own = done.tokens_of(sentence)
            analyses = tuple(selected[own]) if sentence.candidates else None
            yield Tagging(self.tagset.regions(path[own]), analyses)

    def _without_tags(self, queries: Sequence[Query]) -> list[np.ndarray]:
        """The shortcut for tags. They never reach the context layers, so only the regions' scores
        change, and what the rest of each sentence contributes is computed once."""
        done = self._pass_over(query.sentence for query in queries)
        rows = [done.starts[id(q.sentence)] + at for q in queries for at in q.region.positions]
        context = nn.Context(*(tf.gather(part, np.array(rows, np.int32)) for part in done.context))
        # A row of `table` is one word of one perturbation of one query.
        table = self._decide(context, *encode_removals(self.vocabulary, queries)).scores.numpy()
        numbers = {id(sentence): number for number, sentence in enumerate(done.sentences)}
        stretches, first, every_row = [], 0, np.arange(len(table))
        for query in queries:
            tokens = query.region.positions
            last = first + len(query.removed) * len(tokens)
            versions, first = every_row[first:last].reshape(-1, len(tokens)), last
            stretches.append(Stretch(query, numbers[id(query.sentence)], tokens, versions))
        scores = done.decisions.scores.numpy()
        answers = self.stretch_probabilities(stretches, table, scores, done.lengths)
        ends = list(accumulate(len(query.removed) for query in queries))
        return [answers[end - len(q.removed) : end] for q, end in zip(queries, ends, strict=True)]


def _read_context(network: nn.Network, words: Words, text: Text, shared: Forests) -> nn.Context:
    """Sentences that begin or end alike, as edits of one do, share steps of the first layer."""
    vectors = network.word_vectors(words)
    first = network.context_lstms[0].read(shared, False, (vectors, None))
    return network.upper_context((vectors, text.words), text.layout, first, training=False)


def _decide(
    network: nn.Network, context: nn.Context, analyses: Analyses, choices: Choices
) -> nn.Decisions:
    return network.decide(context, network.analysis_vectors(analyses), choices)


def _option_count(query: Query) -> int:
    candidates = candidates_of(query.sentence)
    return len(query.removed) * sum(len(candidates[at]) for at in query.region.positions)
