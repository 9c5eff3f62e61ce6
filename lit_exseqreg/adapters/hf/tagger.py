"""A Hugging Face token classifier."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
import torch

from lit_exseqreg.adapters.hf.encoder import Encoder, GradientJob
from lit_exseqreg.adapters.hf.pieces import Pieces
from lit_exseqreg.adapters.text_tagger import TextTagger, token_runs
from lit_exseqreg.core.errors import check_choice
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.black_box import Reading
from lit_exseqreg.scoring.gradients import GradientQuery, Gradients
from lit_exseqreg.scoring.model import Query
from lit_exseqreg.scoring.tagset import Tagset
from lit_exseqreg.scoring.token_tagger import TokenScores
from lit_exseqreg.text.edits import Edit, Edited

FIRST, SIMPLE, AVERAGE, MAX = STRATEGIES = ("first", "simple", "average", "max")
# Explaining costs the square of the length, so a text too long to read whole gets short windows.
_WINDOW_PIECES = 128


class HuggingFaceTagger(TextTagger):
    """A token classifier, whose entities in written text are those of transformers' pipeline.

    Args:
        network: Such as an `AutoModelForTokenClassification`. It is not changed.
        tokenizer: Its fast tokenizer.
        labels: The tags of its outputs, in place of those in its configuration.
        aggregation_strategy: As in the pipeline: a word has the scores of its `first` piece, their
            `average` or those of its surest piece (`max`). With `simple` each piece is tagged.
        ignore_labels: As in the pipeline: the types whose entities are left out.
    """

    def __init__(
        self,
        network: Any,
        tokenizer: Any,
        *,
        labels: Sequence[str] | None = None,
        aggregation_strategy: str = FIRST,
        ignore_labels: Collection[str] = (),
    ) -> None:
        check_choice("aggregation_strategy", aggregation_strategy, STRATEGIES)
        self._strategy, self._ignored = aggregation_strategy, ignore_labels
        self.encoder = Encoder(network, tokenizer, joins_pieces=aggregation_strategy != SIMPLE)
        self._window_pieces = min(_WINDOW_PIECES, self.encoder.budget)
        super().__init__(Tagset(self.encoder.label_names(labels)))

    @property
    def has_gradients(self) -> bool:
        return self.encoder.runner.has_gradients

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """A corpus's own words are never cut, so they need not be tagged yet."""
        cut = iter(super().prepare([one for one in sentences if one.written is not None]))
        return [one if one.written is None else next(cut) for one in sentences]

    def edit(self, sentence: Sentence, edits: Iterable[Edit]) -> Edited:
        return self.encoder.edit(sentence, edits)

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        """The whole sentence if the model can read it, and otherwise a window around the region."""
        pieces = self._pieces(Edited(sentence))
        window = self._window_of(pieces, sentence, region)
        if window == pieces.tokens:
            return range(len(sentence.words))
        offsets = pieces.token_offsets(window)
        return sentence.positions_between(offsets[0, 0], offsets[-1, 1])

    def run(self, sentences: Sequence[Edited]) -> list[TokenScores]:
        all_pieces = list(map(self._pieces, sentences))
        blocks = list(map(self._blocks, all_pieces))
        windows = [
            (pieces, self._window(pieces, block))
            for pieces, of_sentence in zip(all_pieces, blocks, strict=True)
            for block in of_sentence
        ]
        scored = zip(windows, self._score(windows, list(chain(*blocks))), strict=True)
        outputs = []
        for pieces, of_sentence in zip(all_pieces, blocks, strict=True):
            rows = [
                output.scores[block.start - window.start : block.stop - window.start]
                for block, ((_, window), output) in zip(
                    of_sentence, islice(scored, len(of_sentence)), strict=True
                )
            ]
            outputs.append(TokenScores(np.concatenate(rows), pieces.token_offsets(pieces.tokens)))
        return outputs

    def decode(
        self, sentences: Sequence[Sentence], outputs: Sequence[TokenScores]
    ) -> list[tuple[Region, ...]]:
        found = super().decode(sentences, outputs)
        return [
            tuple(one for one in regions if one.label not in self._ignored) for regions in found
        ]

    def run_and_read(self, sentences: Sequence[Edited], readings: Sequence[Reading]) -> np.ndarray:
        return self.read(*self._scores_for(sentences, readings))

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        sentences = [Edited(query.sentence) for query in queries]
        readings = [
            Reading(at, query.sentence, query.region, Query.after(query.sentence, query.region))
            for at, query in enumerate(queries)
        ]
        jobs = []
        chosen, _ = self.likeliest_token_runs(*self._scores_for(sentences, readings))
        for query, pieces, tokens in zip(
            queries, map(self._pieces, sentences), chosen, strict=True
        ):
            window = self._window_of(pieces, query.sentence, query.region)
            to_scores = partial(self._token_scores, pieces, window)
            slopes = partial(self.score_gradient, query, tokens) if tokens else np.zeros_like
            jobs.append(GradientJob(query, pieces, pieces.of_tokens(window), to_scores, slopes))
        return self.encoder.gradients(jobs)

    def _scores_for(
        self, sentences: Sequence[Edited], readings: Sequence[Reading]
    ) -> tuple[list[TokenScores], list[Reading]]:
        """Scores the windows that hold the regions, and points the readings at those.

        A span's probability needs only its tokens and their two neighbours.
        """
        all_pieces = list(map(self._pieces, sentences))
        places: dict[tuple[int, range], int] = {}
        needed: dict[int, set[int]] = defaultdict(set)
        moved = []
        for reading in readings:
            pieces, sentence, region = all_pieces[reading.output], reading.sentence, reading.region
            window = self._window_of(pieces, sentence, region)
            place = places.setdefault((reading.output, window), len(places))
            unscored = TokenScores(np.empty(0), pieces.token_offsets(window))
            for tokens in token_runs(unscored, sentence, region):
                needed[place].update(window[max(tokens[0] - 1, 0) : tokens[-1] + 2])
            moved.append(reading._replace(output=place))
        windows = [(all_pieces[at], window) for at, window in places]
        return self._score(windows, [needed[place] for place in places.values()]), moved

    def _pieces(self, edited: Edited) -> Pieces:
        pieces = self.encoder.pieces(edited.sentence)
        if len(pieces.ids) > self.encoder.budget:
            pieces = pieces.shortened(max(self._window_pieces // 4, 1))
        return self.encoder.masked(pieces, edited)

    def _blocks(self, pieces: Pieces) -> list[range]:
        """Runs of tokens that cover a text, each of which is tagged in a window of its own."""
        if len(pieces.ids) <= self.encoder.budget:
            return [pieces.tokens]
        size = self._window_pieces // 2
        return list(dict.fromkeys(pieces.block(token, size) for token in pieces.tokens))

    def _window(self, pieces: Pieces, tokens: range) -> range:
        if len(pieces.ids) <= self.encoder.budget:
            return pieces.tokens
        return pieces.around(tokens, self._window_pieces, self.encoder.budget)

    def _window_of(self, pieces: Pieces, sentence: Sentence, region: Region) -> range:
        """The regions of a block share its window, and with it their perturbations."""
        if len(pieces.ids) <= self.encoder.budget:
            return pieces.tokens
        start, end = sentence.character_span(region.positions)
        block = pieces.block(pieces.token_at(start), self._window_pieces // 2)
        stop = max(block.stop, pieces.token_at(end - 1) + 1)
        return self._window(pieces, range(block.start, stop))

    def _score(
        self, windows: Sequence[tuple[Pieces, range]], needed: Sequence[Iterable[int]]
    ) -> list[TokenScores]:
        """The scores of each window's tokens. Only those of its `needed` tokens are right."""
        inputs = [self.encoder.input_ids(pieces, pieces.of_tokens(at)) for pieces, at in windows]
        needs: dict[tuple[int, ...], set[int]] = {ids: set() for ids in inputs}
        for (pieces, window), ids, tokens in zip(windows, inputs, needed, strict=True):
            shift = len(self.encoder.pieces.opening) - pieces.starts[window.start]
            for at in tokens:
                needs[ids].update(range(pieces.starts[at] + shift, pieces.starts[at + 1] + shift))
        logits = self.encoder.runner.logits(needs)
        return [
            TokenScores(
                self._token_scores(pieces, at, logits[ids]).numpy(), pieces.token_offsets(at)
            )
            for (pieces, at), ids in zip(windows, inputs, strict=True)
        ]

    def _token_scores(self, pieces: Pieces, window: range, logits: torch.Tensor) -> torch.Tensor:
        """[..., tokens, tags], from the logits [..., pieces, tags] of a window's input."""
        shift = len(self.encoder.pieces.opening) - pieces.starts[window.start]
        starts = [start + shift for start in pieces.starts[window.start : window.stop + 1]]
        if self._strategy in (FIRST, SIMPLE) or not window:
            return logits[..., starts[:-1], :]
        log_probabilities = logits.log_softmax(dim=-1)
        rows = []
        for start, stop in pairwise(starts):
            of_pieces = log_probabilities[..., start:stop, :]
            if self._strategy == AVERAGE:
                rows.append(of_pieces.logsumexp(dim=-2, keepdim=True))
            else:
                surest = of_pieces.amax(dim=-1, keepdim=True).argmax(dim=-2, keepdim=True)
                rows.append(of_pieces.take_along_dim(surest, dim=-2))
        return torch.cat(rows, dim=-2)
