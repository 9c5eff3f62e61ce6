"""A run's folder: what lets a run resume, reuse its models, and be opened afterwards."""

import json
import logging
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.explain.trial import Trial
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.shortcuts.injection import Planted
from lit_exseqreg.shortcuts.learners import Learner
from lit_exseqreg.storage.files import fingerprint, write_text

_logger = logging.getLogger(__name__)

_TEST_SETS = "test-sets.json"


def trained(
    learner: Learner, sentences: Sequence[Sentence], seed: int, models: Path, role: str
) -> tuple[Model, Path | None]:
    """The model, trained unless `models` has it, and its folder if the learner saves."""
    folder = models / fingerprint((type(learner).__name__, learner.name, seed), sentences)
    if folder.is_dir():
        _logger.info("Reusing the %s", role)
        return learner.load(folder), folder
    _logger.info("Training the %s on %s texts", role, f"{len(sentences):,}")
    models.mkdir(parents=True, exist_ok=True)
    model = learner.train(sentences, seed)
    scratch = models / f".{folder.name}.{os.getpid()}.partial"
    scratch.mkdir(exist_ok=True)
    try:
        learner.save(model, scratch)
        if not any(scratch.iterdir()):
            return model, None
        # A run beside this one may have saved the same twin meanwhile.
        if not folder.is_dir():
            scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    # So that this run gives the numbers of a resumed one.
    return learner.load(folder), folder


def relative(path: Path | None, out: Path) -> str | None:
    return None if path is None else Path(os.path.relpath(path, out)).as_posix()


class Trials:
    """Each method's weights, kept under a key that stands for everything they depend on."""

    def __init__(self, out: Path, run: str) -> None:
        from importlib import metadata

        self._folder = out / "weights"
        self._run = run, metadata.version("lit-exseqreg")

    def load(self, request: Request) -> Trial | None:
        path = self._path(request)
        if not path.exists():
            return None
        weights, queries, seconds = json.loads(path.read_bytes())
        return Trial(list(map(np.array, weights)), queries, seconds)

    def save(self, request: Request, trial: Trial) -> None:
        rows = [weights.tolist() for weights in trial.weights]
        write_text(self._path(request), json.dumps([rows, trial.queries, trial.seconds]))

    def _path(self, request: Request) -> Path:
        settings = {k: v for k, v in vars(request).items() if v != getattr(Request, k)}
        return self._folder / f"{request.method}-{fingerprint((self._run, settings), ())}.json"


def save_test_sets(out: Path, synthetic: Sequence[Planted], ordinary: Sequence[Sentence]) -> None:
    stored = {
        "synthetic": [[sentence.to_json(), region] for sentence, region in synthetic],
        "ordinary": [sentence.to_json() for sentence in ordinary],
    }
    write_text(out / _TEST_SETS, json.dumps(stored, ensure_ascii=False))


def load_test_sets(out: Path) -> tuple[list[Planted], list[Sentence]]:
    stored: dict[str, Any] = json.loads((out / _TEST_SETS).read_bytes())
    synthetic = [
        Planted(Sentence.from_json(columns), Region(tuple(positions), label))
        for columns, (positions, label) in stored["synthetic"]
    ]
    return synthetic, list(map(Sentence.from_json, stored["ordinary"]))
