"""Finding the few features of a long text that matter to a region, by removing them in blocks.

A block whose removal changes nothing is set aside, and any other is halved and tested again. Blocks
lie on one grid for the whole text, so the regions of a text share most of their queries.

Cues that stand in for each other all get set aside that way. So if the answer changes without all
that was set aside, the search is repeated on it, by putting blocks back.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, compress, groupby
from typing import NamedTuple

import numpy as np

from lit_exseqreg.display.weights import NEGLIGIBLE
from lit_exseqreg.methods.base import Target, single_removals
from lit_exseqreg.scoring.model import Feature, Model, Query

# Halving a block of this many words would cost more queries than it saves.
_SMALLEST_WORDS = 4
# Masking most of a text moves any model a little. Cues that decide the label move it this much.
_DECISIVE_CHANGE = 0.25


class Screened(NamedTuple):
    """The features that were kept, and whether every other was in a block without effect."""

    features: tuple[Feature, ...]
    is_complete: bool


class _Block(NamedTuple):
    """The features that begin in one stretch of the grid, which is `words` long."""

    words: int
    features: tuple[Feature, ...]

    def halves(self) -> Iterator["_Block"]:
        words = self.words // 2
        for _, features in groupby(self.features, lambda one: one.positions[0] // words):
            yield _Block(words, tuple(features))

    def as_feature(self) -> Feature:
        return _joined(self.features)


def _joined(features: Sequence[Feature]) -> Feature:
    edits = tuple(chain.from_iterable(one.edits for one in features))
    return Feature("", "", features[0].positions, edits)


def screen(model: Model, targets: Sequence[Target], near: int, most: int) -> list[Screened]:
    """For each target, its features near the region and those in blocks that change its answer.

    Args:
        near: How many words on each side of a region are kept without a test.
        most: The most features to keep. If more matter, the blocks that matter most are followed.
    """
    searches = [_Search(target, near, most) for target in targets]
    _run(model, searches)
    if checked := [search for search in searches if search.set_aside]:
        answers = model.answer([search.joint_query() for search in checked])
        for search, rows in zip(checked, answers, strict=True):
            search.restore_if_changed(rows)
        _run(model, checked)
    return [search.result() for search in searches]


def _run(model: Model, searches: Sequence["_Search"]) -> None:
    while active := [search for search in searches if search.pending]:
        answers = model.answer([search.query() for search in active])
        for search, rows in zip(active, answers, strict=True):
            search.narrow(rows)


class _Search:
    """One target's blocks that are still to be tested, and the features that are kept so far."""

    def __init__(self, target: Target, near: int, most: int) -> None:
        self._target, self._most, self._is_complete = target, most, True
        positions, length = target.region.positions, len(target.sentence.words)
        # A classifier's region is the whole text, in which no word is nearer than another.
        is_whole = len(positions) > most
        self._near = range(0) if is_whole else range(positions[0] - near, positions[-1] + near + 1)
        # And a sure classifier hardly moves for any block, so every change is followed.
        self._least_change = np.finfo(float).tiny if is_whole else NEGLIGIBLE
        self._kept: list[Feature] = []
        self.pending: list[_Block] = []
        self.set_aside: list[_Block] = []
        # In the second search: the features that are gone unless their block is put back.
        self._removed: list[Feature] = []
        ordered = sorted(target.features, key=lambda one: one.positions[0])
        self._split(_Block(2 ** length.bit_length(), tuple(ordered)))

    def query(self) -> Query:
        blocks = tuple(block.as_feature() for block in self.pending)
        masks = single_removals(len(blocks))
        if self._removed:
            tested = {id(one) for block in self.pending for one in block.features}
            if others := [one for one in self._removed if id(one) not in tested]:
                blocks, masks = (*blocks, _joined(others)), np.pad(masks, ((0, 0), (0, 1)))
            masks = ~masks
        return self._target._replace(features=blocks).query(masks)

    def joint_query(self) -> Query:
        """Removes all the blocks that were set aside, with and without the context that is kept."""
        groups = [_joined([block.as_feature() for block in self.set_aside])]
        if context := self._kept_context():
            groups.append(_joined(context))
        masks = np.array([[0, 0], [1, 0], [0, 1], [1, 1]], bool)[: 2 * len(groups), : len(groups)]
        return self._target._replace(features=tuple(groups)).query(masks)

    def restore_if_changed(self, rows: np.ndarray) -> None:
        """Takes the answer to `joint_query`, and starts the second search if it is needed."""
        changes = np.ptp(self._target.question.probability(rows).reshape(-1, 2), axis=1)
        # A distant cue may also stand in for a near one, and then shows only without that.
        for change, background in zip(changes, ([], self._kept_context()), strict=False):
            if change >= _DECISIVE_CHANGE:
                self._removed = [one for block in self.set_aside for one in block.features]
                self._removed += background
                self.pending, self.set_aside, self._least_change = self.set_aside, [], change / 2
                return

    def _kept_context(self) -> list[Feature]:
        own = set(self._target.region.positions)
        return [one for one in self._kept if own.isdisjoint(one.positions)]

    def narrow(self, rows: np.ndarray) -> None:
        """Takes the answer to `query`, and halves the blocks that changed it."""
        probabilities = self._target.question.probability(rows)
        changes = np.abs(probabilities[1:] - probabilities[0])
        tested, self.pending = self.pending, []
        self.set_aside += compress(tested, changes < self._least_change)
        room = self._most - len(self._kept)
        mattering = np.count_nonzero(changes >= self._least_change)
        for at in np.argsort(-changes, kind="stable")[:mattering]:
            block = tested[at]
            room -= min(len(block.features), _SMALLEST_WORDS)
            if room < 0:
                self._is_complete = False
            elif block.words <= _SMALLEST_WORDS:
                self._kept += block.features
            else:
                self._split(block)

    def result(self) -> Screened:
        kept = set(map(id, self._kept))
        features = tuple(one for one in self._target.features if id(one) in kept)
        return Screened(features, self._is_complete)

    def _split(self, block: _Block) -> None:
        """Queues a block's halves. One that holds a word near the region is not worth a test."""
        for half in block.halves():
            first, last = half.features[0].positions[0], half.features[-1].positions[0]
            if not self._near or last < self._near.start or first >= self._near.stop:
                self.pending.append(half)
            elif half.words <= _SMALLEST_WORDS:
                self._kept += half.features
            else:
                self._split(half)
