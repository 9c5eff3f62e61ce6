"""The state of a training run between epochs, kept so that the run can be resumed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import keras
import numpy as np

from lit_exseqreg.storage import Checkpoint
from lit_exseqreg.tagger.archive import archive_bytes, read_archive

_FILE_NAME = "checkpoint.npz"
_KIND, _VERSION = "lit-exseqreg checkpoint", 2


@dataclass
class Progress:
    """The dev score of each finished epoch, and the weights after the best one."""

    scores: list[float] = field(default_factory=list)
    best_weights: list[np.ndarray] = field(default_factory=list)

    @property
    def epochs_since_best(self) -> int:
        """A tie counts for the later epoch, so that a run without dev data keeps its last."""
        return int(np.argmax(self.scores[::-1])) if self.scores else 0

    def save(self, checkpoint: Checkpoint, state: Sequence[keras.Variable]) -> None:
        manifest = {"format": _KIND, "version": _VERSION, "scores": self.scores}
        arrays = [*(variable.numpy() for variable in state), *self.best_weights]
        named = {str(index): array for index, array in enumerate(arrays)}
        checkpoint.save(_FILE_NAME, archive_bytes(manifest, named, compress=False))

    def resume(self, checkpoint: Checkpoint, state: Sequence[keras.Variable]) -> None:
        """Restores itself and the trainer's variables, if an epoch was saved."""
        if path := checkpoint.find(_FILE_NAME):
            manifest, named = read_archive(path, _KIND, _VERSION)
            arrays = list(named.values())
            for variable, array in zip(state, arrays, strict=False):
                variable.assign(array)
            self.scores, self.best_weights = manifest["scores"], arrays[len(state) :]
