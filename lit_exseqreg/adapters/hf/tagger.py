"""A Hugging Face token classifier."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import Any

import numpy as np
import torch

from lit_exseqreg.adapters.hf.encoder import Encoder
from lit_exseqreg.adapters.hf.pieces import Pieces
from lit_exseqreg.adapters.text_tagger import TextTagger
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
        return self.encoder.has_gradients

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
        scored = zip(windows, self._score(windows), strict=True)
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
        """Of a long text, runs only the windows that hold the regions."""
        pieces = list(map(self._pieces, sentences))
        places: dict[tuple[int, range], int] = {}
        moved = []
        for reading in readings:
            window = self._window_of(pieces[reading.output], reading.sentence, reading.region)
            place = places.setdefault((reading.output, window), len(places))
            moved.append(reading._replace(output=place))
        return self.read(self._score([(pieces[at], window) for at, window in places]), moved)

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        return list(map(self._gradients, queries))

    def _gradients(self, query: GradientQuery) -> Gradients:
        sentence, region = query.sentence, query.region
        pieces = self._pieces(Edited(sentence))
        window = self._window_of(pieces, sentence, region)
        reading = Reading(0, sentence, region, Query.after(sentence, region))
        [tokens], _ = self.best_spellings(self._score([(pieces, window)]), [reading])
        return self.encoder.gradients(
            query,
            pieces,
            pieces.of_tokens(window),
            partial(self._token_scores, pieces, window),
            partial(self.score_gradient, query, tokens) if tokens else np.zeros_like,
        )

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

    def _score(self, windows: Sequence[tuple[Pieces, range]]) -> list[TokenScores]:
        inputs = [self.encoder.input_ids(pieces, pieces.of_tokens(at)) for pieces, at in windows]
        return [
            TokenScores(self._token_scores(pieces, at, logits).numpy(), pieces.token_offsets(at))
            for (pieces, at), logits in zip(windows, self.encoder.logits(inputs), strict=True)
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
