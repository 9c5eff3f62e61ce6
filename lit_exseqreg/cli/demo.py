"""Opens LIT, where the methods explain each entity side by side."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from absl import flags

from lit_exseqreg.cli import shared
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.model_loading import SHIPPED_MODELS
from lit_exseqreg.morphology import guess_language
from lit_exseqreg.scoring.model import Model

_SAMPLES = {"tr": "samples:turkish", "fi": "samples:finnish"}


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_multi_string("model", [], f"{shared.MODEL_HELP} Repeatable.", values)
    flags.DEFINE_multi_string("data", [], f"{shared.DATA_HELP} Repeatable.", values)
    flags.DEFINE_string("run", None, "A folder of `shortcuts`, for its models and data.", values)
    flags.DEFINE_string("learner", None, "With --run: module:Class, if it was your own.", values)
    flags.DEFINE_integer("port", 5432, "The port on 127.0.0.1; 0 takes any.", 0, 65535, values)
    shared.define_reading(values)


def run(values: flags.FlagValues) -> None:
    if values.run:
        if values.model or values.data:
            raise InputError("--run brings its own models and data")
        from lit_exseqreg.lit import serve_run

        return serve_run(values.run, learner=values.learner, port=values.port)
    corpora = {name: list(shared.read_corpus(values, name)) for name in values.data}
    sources = values.model or list(SHIPPED_MODELS)
    if corpora and not values.model:
        # The page opens with the first model.
        words = (word for sentence in corpora[values.data[0]] for word in sentence.words)
        if guess_language(words) != "tr":
            sources.reverse()
    models = {source: shared.load_model(values, source) for source in sources}
    if not corpora:
        samples = map(_samples_for, models.values())
        corpora = {name: list(shared.read_corpus(values, name)) for name in samples}

    from lit_exseqreg.lit import serve

    serve(
        dict(zip(_short_names(models), models.values(), strict=True)),
        dict(zip(_short_names(corpora), corpora.values(), strict=True)),
        port=values.port,
    )


def _samples_for(model: Model) -> str:
    return _SAMPLES.get(model.language or "", "samples:english")


def _short_names(sources: Iterable[str]) -> Sequence[str]:
    """File names, where they differ. LIT splits lists of names at commas."""
    whole = [source.replace(",", " ") for source in sources]
    short = [Path(source).name or source for source in whole]
    return short if len(set(short)) == len(short) else whole
