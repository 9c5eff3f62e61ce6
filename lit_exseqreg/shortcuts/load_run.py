"""A finished run, with its models and test sets."""

from pathlib import Path
from typing import NamedTuple

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import MODEL, record_input
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.shortcuts import store
from lit_exseqreg.shortcuts.injection import Planted
from lit_exseqreg.shortcuts.learners import Learner
from lit_exseqreg.shortcuts.learners.choice import choose_learner, is_built_in
from lit_exseqreg.shortcuts.results import FILE_NAME, Results


class Run(NamedTuple):
    results: Results
    mixed: Model
    twin: Model
    synthetic: list[Planted]
    ordinary: list[Sentence]


def open_run(out: str | Path, learner: Learner | str | None = None) -> Run:
    """`learner` is needed for your own, since a name in the run's files is never imported."""
    out = Path(out).expanduser()
    results = Results.load(out)
    folders = [results.run[role] for role in ("mixed", "twin")]
    if None in folders:
        raise InputError(f"the learner of {out} saved no models: give it `save` and `load`")
    if missing := [folder for folder in folders if not (out / folder).is_dir()]:
        raise InputError(f"the model {out / missing[0]} is gone: repeat the run to train it again")
    if learner is None and not is_built_in(results.run["learner"]):
        raise InputError(f"{out} was run with your own learner: name it with --learner")
    for name in (FILE_NAME, store.TEST_SETS, *folders):
        record_input(out / name, MODEL)
    if not isinstance(learner, Learner):
        learner = choose_learner(learner or results.run["learner"], results.shortcut.task)
    mixed, twin = (learner.load(out / folder) for folder in folders)
    return Run(results, mixed, twin, *store.load_test_sets(out))
