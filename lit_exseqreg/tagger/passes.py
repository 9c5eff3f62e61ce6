"""Running the network over many sentences, in the background.

TensorFlow needs no interpreter lock, so the caller encodes the next input while a graph runs.
Only graphs run on other threads: the analyzer and all other Python code stay on the caller's.
"""

from collections.abc import Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial
from itertools import accumulate, chain

import numpy as np

from lit_exseqreg.core.limits import check_limit
from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.tagger import network as nn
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
from lit_exseqreg.tagger.graphs import compiled
from lit_exseqreg.tagger.vocabulary import Vocabulary

_LONGEST_SENTENCE = 5_000
# A task waits only for earlier ones, so any number of threads is safe.
_BACKGROUND = ThreadPoolExecutor(4, "tagger")


class Graphs:
    """The stages of a network, compiled."""

    def __init__(self, vocabulary: Vocabulary, network: nn.Network) -> None:
        self.vocabulary = vocabulary
        self.context = compiled(partial(_context, network))
        self.analysis_vectors = compiled(network.analysis_vectors)
        self.decide = compiled(network.decide)


class Pass:
    """One run of the network over non-empty records, whose tokens lie end to end.

    Attributes:
        lengths: Of the records' sentences, each of which is read by itself.
    """

    def __init__(self, graphs: Graphs, records: Sequence[Sentence]) -> None:
        self._graphs, self._records = graphs, records
        texts = [one.words[a:b] for one in records for a, b in one.sentence_bounds]
        self.lengths = np.array(list(map(len, texts)))
        check_limit(int(self.lengths.max()), _LONGEST_SENTENCE, "words in a single sentence")
        words, text = encode_text(graphs.vocabulary, texts)
        first_layer = shared_chains(text.words, self.lengths)
        self.context = _BACKGROUND.submit(graphs.context, words, text, first_layer)
        candidates = list(chain.from_iterable(map(candidates_of, records)))
        self.decisions = self.decide(*encode_candidates(graphs.vocabulary, candidates))

    def decide(self, analyses: Analyses, choices: Choices) -> Future[nn.Decisions]:
        """Starts to choose among other analyses of the same tokens."""

        def run() -> nn.Decisions:
            vectors = self._graphs.analysis_vectors(analyses)
            return self._graphs.decide(self.context.result(), vectors, choices)

        return _BACKGROUND.submit(run)

    @cached_property
    def scores(self) -> np.ndarray:
        """[tokens, IOBES tags]."""
        return self.decisions.result().scores.numpy()

    @cached_property
    def selected(self) -> list[Analysis]:
        """Each token's selected analysis."""
        options = [one for s in self._records for of_word in candidates_of(s) for one in of_word]
        return [options[index] for index in self.decisions.result().chosen.numpy().tolist()]

    def has_read(self, sentence: Sentence) -> bool:
        return _key(sentence) in self._starts

    def tokens_of(self, sentence: Sentence) -> slice:
        start = self._starts[_key(sentence)]
        return slice(start, start + len(sentence.words))

    @cached_property
    def _starts(self) -> dict[Hashable, int]:
        starts = accumulate((len(one.words) for one in self._records), initial=0)
        return dict(zip(map(_key, self._records), starts, strict=False))


def _key(sentence: Sentence) -> Hashable:
    """Equal for the parts that are cut from a record each time, and quicker to hash than they."""
    return sentence.words, *map(id, candidates_of(sentence))


def _context(network: nn.Network, words: Words, text: Text, shared: Forests) -> nn.Context:
    """Sentences that begin or end alike, as edits of one do, share steps of the first layer."""
    vectors = network.word_vectors(words)
    first = network.context_lstms[0].read(shared, False, (vectors, None))
    return network.upper_context((vectors, text.words), text.layout, first, training=False)
