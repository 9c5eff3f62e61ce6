"""Opens LIT, where the methods explain each entity side by side."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from lit_exseqreg.cli import shared
from lit_exseqreg.cli.parsing import Flags, Parser
from lit_exseqreg.core.documents import texts_of
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.model_loading import SHIPPED_MODELS
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.tagger import tune_for_single_sentences

_SAMPLES = {"tr": "samples:turkish", "fi": "samples:finnish"}


def define(parser: Parser) -> None:
    parser.values("model", f"{shared.MODEL_HELP} By default both shipped taggers.", "MODEL")
    parser.values("data", f"{shared.DATA_HELP} By default sample sentences.", "CORPUS")
    shared.define_run(parser, "A folder of `shortcuts`, in place of --model and --data.")
    text = "The port on 127.0.0.1, by default 5432. 0 takes any free one."
    parser.value("port", text, type=int, metavar="N")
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
    shared.refuse_unused(flags, "without --run")
    from lit_exseqreg.lit import serve

    serve(
        dict(zip(_short_names(models), models.values(), strict=True)),
        dict(zip(_short_names(corpora), corpora.values(), strict=True)),
        **port,
    )


def _models_and_corpora(flags: Flags) -> tuple[dict[str, Model], dict[str, list[Sentence]]]:
    if flags.model:
        models = dict(zip(flags.model, shared.load_models(flags, flags.model), strict=True))
        first = models[flags.model[0]]
        corpora = {name: texts_of(shared.read_for(first, flags, name)) for name in flags.data or ()}
    else:
        corpora = {name: list(shared.read_corpus(flags, name)) for name in flags.data or ()}
        names = list(SHIPPED_MODELS)
        shipped = shared.load_models(flags, [f"shipped:{name}" for name in names])
        models = dict(zip(names, shipped, strict=True))
    if not corpora:
        samples = (_SAMPLES.get(one.language or "", "samples:english") for one in models.values())
        corpora = {name: list(shared.read_corpus(flags, name)) for name in samples}
    return models, corpora


def _short_names(sources: Iterable[str]) -> Sequence[str]:
    """File names, where they differ. LIT splits lists of names at commas."""
    whole = [source.replace(",", " ") for source in sources]
    short = [Path(source).name or source for source in whole]
    return short if len(set(short)) == len(short) else whole
