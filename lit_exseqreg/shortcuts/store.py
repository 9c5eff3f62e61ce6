"""A run's folder: what lets a run resume, reuse its models, and be opened afterwards."""

import json
import logging
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.explaining.trial import MethodConfig, Trial
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.shortcuts.injection import Planted
from lit_exseqreg.shortcuts.learners import Learner
from lit_exseqreg.storage import Checkpoint, fingerprint, hash_file

_logger = logging.getLogger(__name__)

TEST_SETS = "test-sets.json"


def trained(
    learner: Learner, sentences: Sequence[Sentence], seed: int, models: Path, role: str
) -> tuple[Model, Path | None]:
    """Returns the model, trained unless `models` has it, and its folder if the learner saves.

    Only a name tells learners apart. One without a name is always trained, and its model's folder
    is named after the saved files.
    """
    folder = models / fingerprint((type(learner).__name__, learner.name, seed), sentences)
    if learner.name and folder.is_dir():
        _logger.info("Reusing the %s", role)
        return learner.load(folder), folder
    _logger.info("Training the %s on %s texts", role, f"{len(sentences):,}")
    models.mkdir(parents=True, exist_ok=True)
    model = learner.train(sentences, seed)
    with tempfile.TemporaryDirectory(".partial", ".", models) as parent:
        scratch = Path(parent) / "model"
        scratch.mkdir()
        learner.save(model, scratch)
        saved = sorted(path for path in scratch.rglob("*") if path.is_file())
        if not saved:
            return model, None
        if not learner.name:
            folder = models / fingerprint((folder.name, *map(hash_file, saved)))
        # A run beside this one may have saved the same twin meanwhile.
        if not folder.is_dir():
            scratch.rename(folder)
    # So that this run gives the numbers of a resumed one.
    return learner.load(folder), folder


def relative(path: Path | None, out: Path) -> str | None:
    return None if path is None else Path(os.path.relpath(path, out)).as_posix()


class Trials:
    """Each finished method's weights, by the method's name in the results."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint

    def load(self, name: str, method: MethodConfig | None = None) -> Trial | None:
        """Given the `method`, only its own weights are returned, and never a user's function's."""
        stored = self._checkpoint.load_json(f"{fingerprint(name)}.json")
        if stored is None or (method is not None and stored["method"] != repr(method)):
            return None
        return Trial(list(map(np.array, stored["weights"])), stored["queries"], stored["seconds"])

    def save(self, name: str, method: MethodConfig, trial: Trial) -> None:
        stored = trial._asdict() | {
            "weights": [weights.tolist() for weights in trial.weights],
            # A function's code may change under the same name.
            "method": repr(method) if isinstance(method, Request) else None,
        }
        self._checkpoint.save_json(f"{fingerprint(name)}.json", stored)


def test_sets_json(synthetic: Sequence[Planted], ordinary: Sequence[Sentence]) -> str:
    stored = {
        "synthetic": [[sentence.to_json(), region] for sentence, region in synthetic],
        "ordinary": [sentence.to_json() for sentence in ordinary],
    }
    return json.dumps(stored, ensure_ascii=False)


def load_test_sets(out: Path) -> tuple[list[Planted], list[Sentence]]:
    stored: dict[str, Any] = json.loads((out / TEST_SETS).read_bytes())
    synthetic = [
        Planted(Sentence.from_json(columns), Region(tuple(positions), label))
        for columns, (positions, label) in stored["synthetic"]
    ]
    return synthetic, list(map(Sentence.from_json, stored["ordinary"]))
