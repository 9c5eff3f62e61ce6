"""Opens LIT, where the methods explain each entity side by side."""

from pathlib import Path
from typing import TypeVar

from lit_exseqreg.cli import running, shared
from lit_exseqreg.cli.parsing import Flags, Parser
from lit_exseqreg.core.documents import Corpus
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.matching import gold_types, match_types
from lit_exseqreg.model_loading import SHIPPED_MODELS
from lit_exseqreg.rules import CorrectedModel
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.scoring.runner import Runner
from lit_exseqreg.tagger import tune_for_single_sentences

Named = TypeVar("Named")

_SAMPLES = {"tr": "samples:turkish", "fi": "samples:finnish"}


def define(parser: Parser) -> None:
    parser.values("model", f"{shared.MODEL_HELP} By default both shipped taggers.", "MODEL")
    parser.values("data", f"{shared.DATA_HELP} By default sample sentences.", "CORPUS")
    shared.define_run(parser, "A folder of `shortcuts`, in place of --model and --data.")
    text = "The port on 127.0.0.1, by default 5432. 0 takes any free one."
    parser.value("port", text, type=int, metavar="N")
    text = "The models' training data. A mistake then shows the sentences behind it."
    parser.value("train", text, metavar="CORPUS")
    running.define_match(parser)
    running.define_cache(parser)
    shared.define_loading(parser)
    shared.define_reading(parser)


def run(flags: Flags) -> None:
    port = flags.given(["port"])
    if not 0 <= port.get("port", 0) < 2**16:
        raise InputError("--port must be from 0 to 65535")
    # A user's own module may hold a large TensorFlow model, which needs all its threads.
    if not any(source.startswith("py:") for source in flags.peek().get("model", ())):
        tune_for_single_sentences()
    if "run" in flags:
        folder, learner = flags.run, flags.learner
        shared.refuse_unused(flags, "with --run, which brings its own models and data")
        from lit_exseqreg.lit import serve_run

        return serve_run(folder, learner=learner, **port)
    models, corpora = _models_and_corpora(flags)
    for source, model in list(models.items()):
        if isinstance(model, CorrectedModel):
            models[f"without rules: {Path(source).name}"] = model.uncorrected
    train = flags.train and Corpus(shared.read_for(next(iter(models.values())), flags, flags.train))
    match = running.match_option(flags)
    if all(model.lists_all_labels for model in models.values()):
        # Refuses a pair of types that applies to no model or to no corpus.
        labels = (label for model in models.values() for label in model.labels)
        match_types(labels, set().union(*map(gold_types, corpora.values())), match=match)
    if cache := flags.cache:
        models = {
            source: Runner(model, running.cached_answers(cache, model, source))  # type: ignore[misc]
            for source, model in models.items()
        }
    shared.refuse_unused(flags, "without --run")
    from lit_exseqreg.lit import serve

    serve(_by_short_name(models), _by_short_name(corpora), match=match, train=train, **port)


def _models_and_corpora(flags: Flags) -> tuple[dict[str, Model], dict[str, Corpus]]:
    if flags.model:
        models = dict(zip(flags.model, shared.load_models(flags, flags.model), strict=True))
        first = models[flags.model[0]]
        corpora = {name: Corpus(shared.read_for(first, flags, name)) for name in flags.data or ()}
    else:
        corpora = {name: shared.read_corpus(flags, name) for name in flags.data or ()}
        names = list(SHIPPED_MODELS)
        shipped = shared.load_models(flags, [f"shipped:{name}" for name in names])
        models = dict(zip(names, shipped, strict=True))
    if not corpora:
        samples = (_SAMPLES.get(one.language or "", "samples:english") for one in models.values())
        corpora = {name: shared.read_corpus(flags, name) for name in samples}
    return models, corpora


def _by_short_name(by_source: dict[str, Named]) -> dict[str, Named]:
    """Uses file names, where they differ. LIT splits lists of names at commas."""
    whole = [source.replace(",", " ") for source in by_source]
    short = [Path(source).name or source for source in whole]
    names = short if len(set(short)) == len(short) else whole
    return dict(zip(names, by_source.values(), strict=True))
