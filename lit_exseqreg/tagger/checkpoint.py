"""The state of a training run between epochs, kept so that the run can be resumed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import keras
import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.tagger.archive import read_archive, write_archive

FILE_NAME = "checkpoint.npz"
_KIND, _VERSION = "lit-exseqreg checkpoint", 1


@dataclass
class Progress:
    """`fingerprint` stands for the run's data and settings; `scores` has one entry per epoch."""

    fingerprint: str
    scores: list[float] = field(default_factory=list)
    best_weights: list[np.ndarray] = field(default_factory=list)

    @property
    def epochs_since_best(self) -> int:
        """A tie counts for the later epoch, so that a run without dev data keeps its last."""
        return int(np.argmax(self.scores[::-1])) if self.scores else 0

    def save(self, path: Path, state: Sequence[keras.Variable]) -> None:
        manifest = {
            "format": _KIND,
            "version": _VERSION,
            "fingerprint": self.fingerprint,
            "scores": self.scores,
        }
        arrays = [*(variable.numpy() for variable in state), *self.best_weights]
        named = {str(index): array for index, array in enumerate(arrays)}
        write_archive(path, manifest, named, compress=False)

    def resume(self, path: Path, state: Sequence[keras.Variable]) -> None:
        manifest, named = read_archive(path, _KIND, _VERSION)
        if manifest["fingerprint"] != self.fingerprint:
            raise InputError(
                f"{path} is from an unfinished run with other data or settings: "
                "repeat that run's command to finish it, or start afresh with --overwrite"
            )
        arrays = list(named.values())
        for variable, array in zip(state, arrays, strict=False):
            variable.assign(array)
        self.scores, self.best_weights = manifest["scores"], arrays[len(state) :]
