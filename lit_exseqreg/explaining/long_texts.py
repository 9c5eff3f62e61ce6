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
from lit_exseqreg.scoring.model import Feature
from lit_exseqreg.scoring.searches import Search

# Halving a block of this many words would cost more queries than it saves.
_SMALLEST_WORDS = 4
# Masking most of a text moves any model a little. Cues that decide the label move it this much.
_DECISIVE_CHANGE = 0.25


class _Block(NamedTuple):
    """The features that begin in one stretch of the grid, which is `words` long."""

    words: int
    features: list[Feature]


class Screening:
    """Keeps a target's features near its region, and those in blocks that change its answer.

    Args:
        near: How many words on each side of a region are kept without a test.
        most: The most features to keep. If more matter, the blocks that matter most are followed.
    """

    def __init__(self, target: Target, near: int, most: int) -> None:
        self._target, self._most, self._is_complete = target, most, True
        positions = target.region.positions
        # A classifier's region is the whole text, in which no word is nearer than another.
        is_whole = len(positions) > most
        self._near = range(0) if is_whole else range(positions[0] - near, positions[-1] + near + 1)
        # And a sure classifier hardly moves for any block, so every change is followed.
        self._least_change = float(np.finfo(float).tiny) if is_whole else NEGLIGIBLE
        self._kept: list[Feature] = []

    def run(self) -> Search[tuple[Target, bool]]:
        """The target with the kept features, and whether all others were in blocks of no effect."""
        sentence, region, features, _ = self._target
        ordered = sorted(features, key=lambda one: one.positions[0])
        blocks = list(self._halves(_Block(2 ** len(sentence.words).bit_length(), ordered)))
        set_aside = yield from self._narrow(blocks, self._least_change)
        if far := [one for block in set_aside for one in block.features]:
            own = set(region.positions)
            context = [one for one in self._kept if own.isdisjoint(one.positions)]
            # A distant cue may also stand in for a near one, and then shows only without that.
            masks = np.array([[0, 0], [1, 0], [0, 1], [1, 1]], bool)
            answers = yield from self._ask([far, context], masks)
            changes = np.ptp(answers.reshape(2, 2), axis=1)
            for change, removed in zip(changes, (far, far + context), strict=True):
                if change >= _DECISIVE_CHANGE:
                    yield from self._narrow(set_aside, change / 2, removed)
                    break
        kept = set(map(id, self._kept))
        features = tuple(one for one in features if id(one) in kept)
        return self._target._replace(features=features), self._is_complete

    def _narrow(
        self, blocks: list[_Block], least_change: float, removed: Sequence[Feature] = ()
    ) -> Search[list[_Block]]:
        """Halves the blocks that change the answer until they are small. Returns the others.

        Args:
            removed: If given, these features are gone, and a block is tested by putting it back.
        """
        set_aside: list[_Block] = []
        while blocks:
            tested, blocks = blocks, []
            in_blocks = {id(one) for block in tested for one in block.features}
            others = [one for one in removed if id(one) not in in_blocks]
            masks = np.pad(single_removals(len(tested)), ((0, 0), (0, 1)))
            groups = [*(block.features for block in tested), others]
            answers = yield from self._ask(groups, ~masks if removed else masks)
            changes = np.abs(answers[1:] - answers[0])
            set_aside += compress(tested, changes < least_change)
            room = self._most - len(self._kept)
            mattering = np.count_nonzero(changes >= least_change)
            for at in np.argsort(-changes, kind="stable")[:mattering]:
                room -= min(len(tested[at].features), _SMALLEST_WORDS)
                if room < 0:
                    self._is_complete = False
                else:
                    blocks += self._halves(tested[at])
        return set_aside

    def _halves(self, block: _Block) -> Iterator[_Block]:
        """The parts to test. A small block is kept, and one near the region is halved untested."""
        if block.words <= _SMALLEST_WORDS:
            self._kept += block.features
            return
        words = block.words // 2
        for _, features in groupby(block.features, lambda one: one.positions[0] // words):
            half = _Block(words, list(features))
            first, last = half.features[0].positions[0], half.features[-1].positions[0]
            is_far = not self._near or last < self._near.start or first >= self._near.stop
            yield from [half] if is_far else self._halves(half)

    def _ask(self, groups: Sequence[Sequence[Feature]], masks: np.ndarray) -> Search[np.ndarray]:
        """The answer without the groups of each row of `masks`: bool [removals, groups]."""
        features = tuple(
            Feature("", "", group[0].positions, tuple(chain(*(one.edits for one in group))))
            for group in filter(None, groups)
        )
        removed = masks[:, [bool(group) for group in groups]]
        rows = yield self._target._replace(features=features).query(removed)
        return self._target.question.probability(rows)
