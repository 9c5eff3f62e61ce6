"""The trained tagger, as a model that can be explained."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import accumulate, chain, pairwise
from typing import TypeVar

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.garbage import rare_collections
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.morphology import Analyzer, LexiconAnalyzer, analyse
from lit_exseqreg.scoring.black_box import Reading
from lit_exseqreg.scoring.gradients import GradientQuery, Gradients
from lit_exseqreg.scoring.model import TAGS, WORDS, Model, Query, Tagging
from lit_exseqreg.scoring.noise import Scored
from lit_exseqreg.scoring.tag_chain import joined_ranges
from lit_exseqreg.scoring.token_tagger import Stretch, TokenScores, TokenTagger
from lit_exseqreg.tagger import network as nn
from lit_exseqreg.tagger.disambiguation import Disambiguation
from lit_exseqreg.tagger.encoding import candidates_of, number
from lit_exseqreg.tagger.gradients import Case, PathGradients
from lit_exseqreg.tagger.passes import Graphs, Pass
from lit_exseqreg.tagger.records import narrowed, sentence_range
from lit_exseqreg.tagger.tag_removal import deletes_only_own_tags, encode_removals
from lit_exseqreg.tagger.vocabulary import Vocabulary
from lit_exseqreg.text.edits import BLANK, Candidates, Edit, Edited, apply_edits

Result = TypeVar("Result")

# Real text repeats its words, so a long batch has less to encode per token.
_TEXT_WORDS = 40_000
_LONG_SENTENCE = 750
# Bounds the memory of the shortcut for tags, in perturbed candidates, and what a word counts for.
_BATCH_OPTIONS, _OPTIONS_PER_WORD = 300_000, 3


class Tagger(TokenTagger):
    """Finds entities and selects analyses. Get one from `load_model` or `train`.

    Attributes:
        lexicon: The built-in analyzer, or `None` for a tagger trained without one.
        analyzer: What proposes candidates for sentences that come with none.
        analyzer_name: The other analyzer that the tagger was trained with, if any.
    """

    is_fast = is_repeatable = True
    mask = BLANK
    batch_words = 12_000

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
        self._last_tagged: Pass | None = None
        self._candidates_of_word = lru_cache(maxsize=4_096)(self._analyse_word)
        self._graphs = Graphs(vocabulary, network)
        self._path_gradients = PathGradients(self._graphs, network)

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
        return [
            {region.shifted(start): score for start, own in parts for region, score in own.items()}
            for parts in _by_sentence(sentences, partial(Model.predict_scored, self))
        ]

    @rare_collections()
    def tag(self, sentences: Sequence[Sentence]) -> list[Tagging]:
        """Entities and selected analyses, for prepared sentences."""
        return list(map(_joined, _by_sentence(sentences, self._tag_batch)))

    def predict_edited(self, sentences: Sequence[Edited]) -> list[Sentence | None]:
        plain = [edited.sentence for edited in sentences]
        return [replace(s, entities=r) for s, r in zip(plain, self.predict(plain), strict=True)]

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        return sentence_range(sentence, region)

    def obstacle(self, sentence: Sentence, region: Region) -> str | None:
        if region.positions[-1] not in sentence_range(sentence, Region(region.positions[:1])):
            return "the tagger reads one sentence at a time, and a sentence ends inside this region"
        return None

    def disambiguation(self) -> Model:
        return Disambiguation(self, partial(Pass, self._graphs))

    def size_in_batch(self, sentence: Sentence) -> int:
        # Each LSTM step has a fixed cost, which a long sentence must share with many of its copies.
        return min(len(sentence.words), _LONG_SENTENCE)

    def run(self, sentences: Sequence[Edited]) -> list[TokenScores]:
        return _outputs(Pass(self._graphs, [edited.sentence for edited in sentences]))

    def run_and_read(
        self, sentences: Sequence[Edited], readings: Sequence[Reading]
    ) -> Iterator[np.ndarray]:
        """Returns at once, and waits for the network only when the first row is taken."""
        started = [Pass(self._graphs, [edited.sentence for edited in sentences])]
        return chain.from_iterable(self.read(_outputs(one), readings) for one in started)

    def probabilities(self, queries: Sequence[Query]) -> list[np.ndarray]:
        answers: dict[int, np.ndarray] = {}
        quick: dict[int, Query] = {}
        plain: dict[int, Query] = {}
        for at, (query, _) in enumerate(narrowed(queries)):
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
        asked = list(narrowed(queries))
        answers = [Gradients(np.empty(0, int), np.empty((0, 1)), np.empty((0, 1)))] * len(asked)
        wanted = {
            at: q for at, (q, kept) in enumerate(asked) if kept and not q.sentence.sentence_starts
        }
        in_batches = batches(wanted.values(), lambda query: len(query.sentence.words), _TEXT_WORDS)
        found = self._path_gradients.answer(chain.from_iterable(map(self._cases, in_batches)))
        for at, one in zip(wanted, found, strict=True):
            answers[at] = one._replace(owners=np.array(asked[at][1])[one.owners])
        return answers

    def _cases(self, queries: Sequence[GradientQuery]) -> Iterator[Case]:
        done = self._pass_over(queries)
        entity = done.context.result().entity.numpy()
        for query in queries:
            own = done.tokens_of(query.sentence)
            at_scores = partial(self.score_gradient, query, query.region.positions)
            yield Case(query, entity[own], done.scores[own], done.selected[own], at_scores)

    def _analyse_word(self, word: str) -> Candidates:
        if self.analyzer is None:
            return (Analysis(word, ()),)
        return candidates_of(analyse([Sentence((word,))], self.analyzer)[0])[0]

    def _pass_over(self, queries: Sequence[Query | GradientQuery]) -> Pass:
        """A pass that covers the queries' sentences: the last one that `tag` made, or a new one."""
        sentences = list({id(query.sentence): query.sentence for query in queries}.values())
        last = self._last_tagged
        return (
            last if last and all(map(last.has_read, sentences)) else Pass(self._graphs, sentences)
        )

    def _tag_batch(self, sentences: Sequence[Sentence]) -> Iterator[Tagging]:
        done = self._last_tagged = Pass(self._graphs, sentences)
        path = self.chain.best_paths(done.scores, done.lengths).tolist()
        for sentence, (start, stop) in zip(sentences, _bounds(done.lengths), strict=True):
            analyses = tuple(done.selected[start:stop]) if sentence.candidates else None
            yield Tagging(self.tagset.regions(path[start:stop]), analyses)

    def _without_tags(self, queries: Sequence[Query]) -> list[np.ndarray]:
        """The shortcut for tags. They never reach the context layers, so only the regions' scores
        change, and what the rest of each sentence contributes is computed once."""
        done = self._pass_over(queries)
        starts = [done.tokens_of(query.sentence).start for query in queries]
        spans, numbers = number(zip(starts, (len(q.sentence.words) for q in queries), strict=True))
        # A row of the table is one word of one perturbation of one query.
        stretches, tokens = [], []
        bounds = _bounds(len(query.removed) * len(query.region.positions) for query in queries)
        for query, start, at, rows in zip(queries, starts, numbers.tolist(), bounds, strict=True):
            own = query.region.positions
            stretches.append(Stretch(query, at, own, np.arange(*rows).reshape(-1, len(own))))
            tokens.append([start + at for at in own])
        if any(query.features for query in queries):
            removals = encode_removals(self.vocabulary, queries, chain.from_iterable(tokens))
            table = done.decide(*removals).result().scores.numpy()
        else:
            repeated = (own * len(q.removed) for q, own in zip(queries, tokens, strict=True))
            table = done.scores[list(chain.from_iterable(repeated))]
        firsts, lengths = np.transpose(spans)
        scores = done.scores[joined_ranges(firsts, lengths)]
        answers = self.stretch_probabilities(stretches, table, scores, lengths)
        return [answers[start:stop] for start, stop in _bounds(len(q.removed) for q in queries)]


def _by_sentence(
    records: Sequence[Sentence], run: Callable[[list[Sentence]], Iterable[Result]]
) -> Iterator[list[tuple[int, Result]]]:
    """Runs sentences in batches, and gives each record the start and result of each of its own."""
    sentences = (one for record in records if record.words for one in record.sentences())
    results = chain.from_iterable(
        map(run, batches(sentences, lambda one: len(one.words), _TEXT_WORDS))
    )
    for record in records:
        yield [(start, next(results)) for start in (0, *record.sentence_starts) if record.words]


def _joined(parts: Sequence[tuple[int, Tagging]]) -> Tagging:
    entities = tuple(one.shifted(start) for start, own in parts for one in own.entities)
    return Tagging(entities, tuple(chain(*(own.analyses or () for _, own in parts))) or None)


def _outputs(done: Pass) -> list[TokenScores]:
    return [TokenScores(done.scores[start:stop]) for start, stop in _bounds(done.lengths)]


def _bounds(lengths: Iterable[int]) -> Iterator[tuple[int, int]]:
    return pairwise(accumulate(map(int, lengths), initial=0))


def _option_count(query: Query) -> int:
    candidates = candidates_of(query.sentence)
    options = len(query.removed) * sum(len(candidates[at]) for at in query.region.positions)
    return options + _OPTIONS_PER_WORD * len(candidates)
