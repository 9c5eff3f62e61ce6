"""A Hugging Face token classifier."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
import torch

from lit_exseqreg.adapters.hf.encoder import Encoder
from lit_exseqreg.adapters.hf.pieces import Pieces
from lit_exseqreg.core.errors import check_choice
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.black_box import Reading
from lit_exseqreg.scoring.gradients import GradientQuery, Gradients
from lit_exseqreg.scoring.model import Query
from lit_exseqreg.scoring.tagset import Tagset
from lit_exseqreg.scoring.token_tagger import TokenScores, TokenTagger
from lit_exseqreg.text.edits import Edited

FIRST, SIMPLE, AVERAGE, MAX = STRATEGIES = ("first", "simple", "average", "max")
# Explaining costs the square of the length, so a text too long to read whole gets short windows.
_WINDOW_PIECES = 128


class HuggingFaceTagger(Encoder, TokenTagger):
    """A token classifier, whose entities in written text are those of transformers' pipeline.

    Args:
        network: Such as an `AutoModelForTokenClassification`. It is not changed.
        tokenizer: Its fast tokenizer.
        labels: The tags of its outputs, in place of those in its configuration.
        aggregation_strategy: As in the pipeline: a word has the scores of its `first` piece, their
            `average` or those of its surest piece (`max`). With `simple` each piece is tagged.
        ignore_labels: As in the pipeline: the types whose entities are left out.
    """

    reads_text = True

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
        Encoder.__init__(self, network, tokenizer, joins_pieces=aggregation_strategy != SIMPLE)
        self._window_pieces = min(_WINDOW_PIECES, self.budget)
        TokenTagger.__init__(self, Tagset(self.label_names(labels)))

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """A corpus's own words are never cut, so they need not be tagged yet."""
        cut = iter(super().prepare([one for one in sentences if one.written is not None]))
        return [one if one.written is None else next(cut) for one in sentences]

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        """The whole sentence if the model can read it, and otherwise a window around the region."""
        pieces = self._pieces(Edited(sentence))
        if len(pieces.ids) <= self.budget:
            return range(len(sentence.words))
        read = np.concatenate([one.offsets for one in self._windows_of(pieces, sentence, region)])
        return (
            sentence.positions_between(read[0, 0], read[-1, 1]) if len(read) else region.positions
        )

    def run(self, sentences: Sequence[Edited]) -> list[TokenScores]:
        covers = [self._cover(self._pieces(edited)) for edited in sentences]
        windows = list(chain(*covers))
        scored = (
            TokenScores(output.scores[kept], window.token_offsets[kept])
            for (window, kept), output in zip(windows, self._score(windows), strict=True)
        )
        return [self._join(list(islice(scored, len(cover)))) for cover in covers]

    def decode(self, sentence: Sentence, output: TokenScores) -> tuple[Region, ...]:
        kept = (one for one in super().decode(sentence, output) if one.label not in self._ignored)
        return tuple(sorted(kept, key=lambda one: one.positions[0]))

    def run_and_read(self, sentences: Sequence[Edited], readings: Sequence[Reading]) -> np.ndarray:
        return np.array([row for _, _, row in self._read_windows(sentences, readings)])

    def gradients(self, queries: Sequence[GradientQuery]) -> list[Gradients]:
        sentences = [Edited(query.sentence) for query in queries]
        readings = [
            Reading(at, query.sentence, query.region, Query.after(query.sentence, query.region))
            for at, query in enumerate(queries)
        ]
        paths = []
        found = self._read_windows(sentences, readings)
        for query, (window, tokens, _) in zip(queries, found, strict=True):
            slopes = partial(self.score_gradient, query, tokens) if tokens else np.zeros_like
            paths.append(self.path(query, window, partial(self._token_scores, window), slopes))
        return self.runner.gradients(paths)

    def _read_windows(
        self, sentences: Sequence[Edited], readings: Sequence[Reading]
    ) -> list[tuple[Pieces, tuple[int, ...], np.ndarray]]:
        """For each region: the window that scores it highest, its tokens and its probabilities.

        A span's probability needs only its tokens and their two neighbours.
        """
        all_pieces = list(map(self._pieces, sentences))
        windows: list[tuple[Pieces, list[int]]] = []
        moved, choices = [], []
        for reading in readings:
            sentence, region, first = reading.sentence, reading.region, len(windows)
            for window in self._windows_of(all_pieces[reading.output], sentence, region):
                runs = TokenScores(np.empty(0), window.token_offsets).token_runs(sentence, region)
                near = [
                    at for run in runs for at in window.tokens[max(run[0] - 1, 0) : run[-1] + 2]
                ]
                moved.append(reading._replace(output=len(windows)))
                windows.append((window, near))
            choices.append(range(first, len(windows)))
        tokens, rows = self.likeliest_token_runs(self._score(windows), moved)
        best = (max(choice, key=lambda at: rows[at, :-1].max()) for choice in choices)
        return [(windows[at][0], tokens[at], rows[at]) for at in best]

    def _pieces(self, edited: Edited) -> Pieces:
        pieces = self.pieces(edited.sentence)
        if len(pieces.ids) > self.budget:
            pieces = pieces.shortened(max(self._window_pieces // 4, 1))
        return self.masked(pieces, edited)

    def _cover(self, pieces: Pieces) -> list[tuple[Pieces, list[int]]]:
        """The windows in which a text is tagged, each with those of its tokens that are kept."""
        if len(pieces.ids) <= self.budget:
            return [(pieces, list(pieces.tokens))]
        size = self._window_pieces // 2
        blocks = dict.fromkeys(pieces.block(token, size) for token in pieces.tokens)
        return [pieces.around(block, self._window_pieces, self.budget) for block in blocks]

    def _join(self, outputs: Sequence[TokenScores]) -> TokenScores:
        """A text's scores, from those of the tokens that its windows keep."""
        return TokenScores(*map(np.concatenate, zip(*outputs, strict=True)))

    def _windows_of(self, pieces: Pieces, sentence: Sentence, region: Region) -> list[Pieces]:
        """The windows in which a region is scored. Nearby regions share one, and so its queries."""
        if len(pieces.ids) <= self.budget:
            return [pieces]
        start, end = sentence.character_span(region.positions)
        block = pieces.block(pieces.token_at(start), self._window_pieces // 2)
        tokens = range(block.start, max(block.stop, pieces.token_at(end - 1) + 1))
        return [pieces.around(tokens, self._window_pieces, self.budget)[0]]

    def _score(self, windows: Sequence[tuple[Pieces, Iterable[int]]]) -> list[TokenScores]:
        """The scores of each window's tokens, which are valid only for the tokens listed."""
        inputs = [self.input_ids(window) for window, _ in windows]
        needs: dict[tuple[int, ...], set[int]] = {ids: set() for ids in inputs}
        shift = len(self.pieces.opening)
        for (window, tokens), ids in zip(windows, inputs, strict=True):
            for at in tokens:
                needs[ids].update(range(window.starts[at] + shift, window.starts[at + 1] + shift))
        logits = self.runner.logits(needs)
        return [
            TokenScores(self._token_scores(window, logits[ids]).numpy(), window.token_offsets)
            for (window, _), ids in zip(windows, inputs, strict=True)
        ]

    def _token_scores(self, window: Pieces, logits: torch.Tensor) -> torch.Tensor:
        """[..., tokens, tags], from the logits [..., pieces, tags] of a window's input."""
        starts = [start + len(self.pieces.opening) for start in window.starts]
        if self._strategy in (FIRST, SIMPLE) or not window.tokens:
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
