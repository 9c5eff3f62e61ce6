"""Opens LIT, where the methods explain each entity side by side."""

from pathlib import Path
from typing import Any

from lit_exseqreg.cli import options
from lit_exseqreg.cli.command import Command
from lit_exseqreg.cli.parsing import Flag, Several
from lit_exseqreg.core.documents import Corpus
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.corpora.catalogue import SAMPLES_BY_LANGUAGE
from lit_exseqreg.matching import gold_types, match_types
from lit_exseqreg.model_loading import SHIPPED_MODELS
from lit_exseqreg.rules import CorrectedModel
from lit_exseqreg.scoring.runner import Runner
from lit_exseqreg.tagger import tune_for_single_sentences

FLAGS = {
    "model": Several(f"{options.MODEL_HELP} By default both shipped taggers.", "MODEL"),
    "data": Several(f"{options.DATA_HELP} By default sample sentences.", "CORPUS"),
    **options.RUN,
    "port": Flag("The port on 127.0.0.1, by default 5432. 0 takes any free one.", "N", int),
    "train": Flag("The models' training data, to show the sentences behind a mistake.", "CORPUS"),
    **options.RUNNING,
    **options.READING_ANY,
}


def run(command: Command) -> None:
    chosen = command.given("port")
    if not 0 <= chosen.get("port", 0) < 2**16:
        raise InputError("--port must be from 0 to 65535")
    # A user's own module may hold a large TensorFlow model, which needs all its threads.
    if not any(source.startswith("py:") for source in command.values.get("model", ())):
        tune_for_single_sentences()
    if "run" in command:
        folder, learner = command.run, command.learner
        command.refuse_unused("with --run, which brings its own models and data")
        from lit_exseqreg.lit import serve_run

        return serve_run(folder, learner=learner, **chosen)
    models, corpora = _models_and_corpora(command)
    for name, model in list(models.items()):
        if isinstance(model, CorrectedModel):
            models[f"without rules: {Path(name).name}"] = model.uncorrected
    if command.train:
        chosen["train"] = Corpus(command.read_for(next(iter(models.values())), [command.train]))
    match = command.given("match")
    if all(model.lists_all_labels for model in models.values()):
        # Refuses a pair of types that applies to no model or to no corpus.
        labels = (label for model in models.values() for label in model.labels)
        match_types(labels, set().union(*map(gold_types, corpora.values())), **match)
    if command.cache:
        models = {name: Runner(m, command.cached_answers(m, name)) for name, m in models.items()}
    command.refuse_unused("without --run")
    from lit_exseqreg.lit import serve

    serve(_by_short_name(models), _by_short_name(corpora), **chosen, **match)


def _models_and_corpora(command: Command) -> tuple[dict[str, Any], dict[str, Corpus]]:
    # The shipped taggers are loaded last, so that a bad file is refused before TensorFlow starts.
    loaded = command.load_models(command.model or ())
    first = next(iter(loaded), None)
    corpora = {name: Corpus(command.read_for(first, [name])) for name in command.data or ()}
    loaded = loaded or command.load_models([f"shipped:{name}" for name in SHIPPED_MODELS])
    if not corpora:
        english = SAMPLES_BY_LANGUAGE["en"]
        samples = (SAMPLES_BY_LANGUAGE.get(one.language or "", english) for one in loaded)
        corpora = {name: command.read_corpus(name) for name in samples}
    return dict(zip(command.model or SHIPPED_MODELS, loaded, strict=True)), corpora


def _by_short_name(by_source: dict[str, Any]) -> dict[str, Any]:
    """Uses file names, where they differ. LIT splits lists of names at commas."""
    whole = [source.replace(",", " ") for source in by_source]
    short = [Path(source).name or source for source in whole]
    names = short if len(set(short)) == len(short) else whole
    return dict(zip(names, by_source.values(), strict=True))
