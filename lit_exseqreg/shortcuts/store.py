"""A run's folder: its models and test sets, and opening it afterwards."""

import json
import logging
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import MODEL, record_input
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.shortcuts.injection import Planted
from lit_exseqreg.shortcuts.learners import Learner, choose_learner, is_built_in
from lit_exseqreg.shortcuts.results import FILE_NAME, Results
from lit_exseqreg.storage import fingerprint, hash_file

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


def test_sets_json(synthetic: Sequence[Planted], ordinary: Sequence[Sentence]) -> str:
    stored = {
        "synthetic": [[sentence.to_json(), region] for sentence, region in synthetic],
        "ordinary": [sentence.to_json() for sentence in ordinary],
    }
    return json.dumps(stored, ensure_ascii=False)


class Run(NamedTuple):
    results: Results
    mixed: Model
    twin: Model
    synthetic: list[Planted]
    ordinary: list[Sentence]


def open_run(out: str | Path, learner: Learner | str | None = None) -> Run:
    """Loads a finished run. Name your own `learner`, as a name in its files is never imported."""
    out = Path(out).expanduser()
    results = Results.load(out)
    folders = [results.run[role] for role in ("mixed", "twin")]
    if None in folders:
        raise InputError(f"the learner of {out} saved no models: give it `save` and `load`")
    if missing := [folder for folder in folders if not (out / folder).is_dir()]:
        raise InputError(f"the model {out / missing[0]} is gone: repeat the run to train it again")
    if learner is None and not is_built_in(results.run["learner"]):
        raise InputError(f"{out} was run with your own learner: name it with --learner")
    for name in (FILE_NAME, TEST_SETS, *folders):
        record_input(out / name, MODEL)
    learner = choose_learner(learner or results.run["learner"], results.shortcut.task)
    mixed, twin = (learner.load(out / folder) for folder in folders)
    stored = json.loads((out / TEST_SETS).read_bytes())
    synthetic = [
        Planted(Sentence.from_json(columns), Region(tuple(positions), label))
        for columns, (positions, label) in stored["synthetic"]
    ]
    return Run(results, mixed, twin, synthetic, list(map(Sentence.from_json, stored["ordinary"])))
