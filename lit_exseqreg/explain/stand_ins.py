"""Other ways to remove a feature than the model's own, which LIME's results can hinge on."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, compress

import numpy as np

from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.features import (
    ERASE,
    MASK,
    STAND_IN_SYMBOLS,
    TAGS,
    UNKNOWN,
    Feature,
    removed_positions,
    word_features,
)
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.core.wrapper import Wrapper
from lit_exseqreg.scoring.classifier import Classifier
from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.scoring.token_tagger import TokenTagger

_BATCH_WORDS = 40_000


class WithStandIn(Wrapper):
    """Asks a model about rewritten sentences. A tagger's region keeps its place when erased."""

    def __init__(self, model: Model, stand_in: str) -> None:
        super().__init__(model)
        self._stand_in = stand_in
        if not isinstance(self.innermost, TokenTagger | Classifier):
            raise InputError("only taggers and classifiers take another stand-in")

    def probabilities(self, queries: Sequence[Query]) -> list[np.ndarray]:
        # Models mask words and erase tags of their own accord, and faster.
        kinds = {feature.kind for query in queries for feature in query.features}
        if all(self._stand_in == (ERASE if kind == TAGS else MASK) for kind in kinds):
            return self.model.probabilities(queries)
        rewritten = batches(self._rewrite(queries), lambda q: len(q.sentence.words), _BATCH_WORDS)
        rows = np.concatenate(
            [row for batch in rewritten for row in self.model.probabilities(batch)]
        )
        return np.split(rows, np.cumsum([len(query.removed) for query in queries])[:-1])

    def as_text(
        self, sentence: Sentence, region: Region, gone: Sequence[Feature]
    ) -> tuple[Sentence, Region]:
        """The rewritten sentence as one that could be typed, and where the region now is."""
        query = self._without(sentence, region, gone)
        masked = removed_positions(query.features)
        plain = WithStandIn(self.model, UNKNOWN)._without_words(*query[:2], masked).sentence
        return Sentence(plain.words, plain.candidates), query.region

    def _rewrite(self, queries: Sequence[Query]) -> Iterator[Query]:
        for sentence, region, features, removed in queries:
            for mask in removed.tolist():
                yield self._without(sentence, region, list(compress(features, mask)))

    def _without(self, sentence: Sentence, region: Region, gone: Sequence[Feature]) -> Query:
        untagged = self._without_tags(sentence, gone)
        return self._without_words(untagged, region, removed_positions(gone))

    def _without_tags(self, sentence: Sentence, gone: Sequence[Feature]) -> Sentence:
        tags = [feature for feature in gone if feature.kind == TAGS]
        if not tags:
            return sentence
        symbols = () if self._stand_in == ERASE else (STAND_IN_SYMBOLS[self._stand_in],)
        candidates = list(sentence.candidates or ())
        for _, name, positions in tags:
            for at in positions:
                candidates[at] = tuple(
                    Analysis(root, tuple(s for t in of for s in (symbols if t == name else (t,))))
                    for root, of in candidates[at]
                )
        return Sentence(sentence.words, tuple(candidates))

    def _without_words(self, sentence: Sentence, region: Region, gone: set[int]) -> Query:
        if self._stand_in == MASK or not gone:
            return _masking(sentence, region, gone)
        if self._stand_in == UNKNOWN:
            symbol = STAND_IN_SYMBOLS[UNKNOWN]
            words = tuple(symbol if at in gone else w for at, w in enumerate(sentence.words))
            candidates = sentence.candidates and tuple(
                (Analysis(symbol, ()),) if at in gone else of_word
                for at, of_word in enumerate(sentence.candidates)
            )
            return _masking(Sentence(words, candidates), region, set())

        anchors = set(region.positions)
        if isinstance(self.innermost, Classifier):
            anchors = anchors - gone or {region.positions[0]}
        kept = [at not in gone or at in anchors for at in range(len(sentence.words))]
        moved = list(accumulate(kept, initial=0))
        shorter = Sentence(
            tuple(compress(sentence.words, kept)),
            sentence.candidates and tuple(compress(sentence.candidates, kept)),
        )
        region = Region(tuple(moved[at] for at in sorted(anchors)), region.label)
        return _masking(shorter, region, {moved[at] for at in gone & anchors})


def _masking(sentence: Sentence, region: Region, positions: set[int]) -> Query:
    features = word_features(sentence, sorted(positions))
    return Query(sentence, region, features, np.ones((1, len(features)), bool))
