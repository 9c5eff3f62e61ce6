"""From a model's name, or another library's model, to a `Model`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from types import BuiltinFunctionType
from typing import Any

from lit_exseqreg.adapters.spacy_models import SpacyModel, load_spacy
from lit_exseqreg.adapters.span_function import SpanFunction
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import MODEL, record_input
from lit_exseqreg.core.plugins import import_object
from lit_exseqreg.core.resources import shipped_folder
from lit_exseqreg.morphology import EXTRAS, Analyzer
from lit_exseqreg.rules import CorrectedModel, Rules
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.storage import hash_file, key_of
from lit_exseqreg.tagger import import_tensorflow

SHIPPED_MODELS = ("turkish", "finnish")
HUGGING_FACE, SPACY, PYTHON = "hf:", "spacy:", "py:"
MODEL_NAMES = "turkish, finnish, a saved tagger's path, hf:NAME, spacy:NAME or py:MODULE:OBJECT"

ModelLike = Any
"""A `Model`, or anything that `load_model` takes. Other libraries' types are not imported."""

_OPTION_USERS = {
    "analyzer": "our own taggers",
    "labels": "Hugging Face models",
    "device": "models named hf:NAME",
}


def as_model(model: ModelLike) -> Model:
    """The `Model` for whatever a user passes as one. Every entry point calls this."""
    return model if isinstance(model, Model) else load_model(model)


def load_model(
    source: ModelLike,
    *,
    analyzer: Analyzer | str | None = None,
    labels: Sequence[str] | None = None,
    device: str | None = None,
    rules: str | Path | Rules | None = None,
) -> Model:
    """Loads a model by name, or adapts another library's.

    Args:
        source: `turkish`, `finnish` or a saved tagger's path; `hf:NAME` or `hf:NAME@REVISION` for
            a Hugging Face model on the hub or in a folder; `spacy:NAME` for a spaCy package or
            folder; `py:MODULE:OBJECT` for a model that your code defines; or a transformers
            pipeline, a spaCy `Language`, a LIT model or a function from text to spans.
        analyzer: For our tagger, what analyses typed text in place of the built-in analyzer:
            a function, `starlang`, `omorfi` or `module:function`.
        labels: For a Hugging Face model, the names of its outputs in order, in place of those in
            its configuration, such as `LABEL_0`.
        device: Where `hf:NAME` runs, such as `cpu`, `cuda:1` or `mps`. By default a GPU if any.
        rules: A report's `rules.json`, whose corrections are then made to every answer.

    Returns:
        A model for `explain`, `evaluate`, `compare`, the report and the LIT page.

    Raises:
        InputError: If there is no such model, or an option does not apply to it.
    """
    options: dict[str, Any] = {"analyzer": analyzer, "labels": labels, "device": device}
    if rules is not None:
        rules = rules if isinstance(rules, Rules) else Rules.load(rules)
        return CorrectedModel(load_model(source, **options), rules)

    def allow_only(*allowed: str) -> None:
        for name, value in options.items():
            if value is not None and name not in allowed:
                raise InputError(f"{name} applies only to {_OPTION_USERS[name]}")

    if _has_prefix(source, PYTHON):
        source = import_object(source.removeprefix(PYTHON), "model")
    if _has_prefix(source, HUGGING_FACE):
        allow_only("labels", "device")
        from lit_exseqreg.adapters.hf import load_hugging_face

        return load_hugging_face(source.removeprefix(HUGGING_FACE), labels=labels, device=device)
    if _is_instance(source, "transformers.pipelines.base", "Pipeline"):
        allow_only("labels")
        from lit_exseqreg.adapters.hf import from_pipeline

        return from_pipeline(source, labels=labels)
    if isinstance(source, str | Path) and not _has_prefix(source, SPACY):
        allow_only("analyzer")
        path = _tagger_path(source)
        record_input(file := path / "tagger.npz" if path.is_dir() else path, MODEL)
        import_tensorflow()
        from lit_exseqreg.tagger.storage import load_tagger

        tagger = load_tagger(path, analyzer)
        # Changes to an analyzer of the user's own cannot be seen.
        if analyzer is None or analyzer in tuple(EXTRAS):
            tagger.fingerprint = key_of(hash_file(file), analyzer).hex()
        return tagger
    allow_only()
    return _adapt(source)


def _adapt(source: ModelLike) -> Model:
    if isinstance(source, Model):
        return source
    if _has_prefix(source, SPACY):
        return load_spacy(source.removeprefix(SPACY))
    if _is_instance(source, "spacy.language", "Language"):
        return SpacyModel(source)
    if _is_instance(source, "lit_nlp.api.model", "Model"):
        from lit_exseqreg.adapters.lit_models import from_lit

        # Our own wrapper for LIT holds the model that it was made from.
        inner = getattr(source, "model", None)
        return inner if isinstance(inner, Model) else from_lit(source)
    advice = ""
    if _is_instance(source, "transformers.modeling_utils", "PreTrainedModel"):
        advice = ". Put this network and its tokenizer in a transformers pipeline"
    elif callable(source) and not isinstance(source, type | BuiltinFunctionType):
        return SpanFunction(source)
    raise InputError(
        f"an object of type {type(source).__name__} is not a model: give an lx.Model, a "
        f"transformers pipeline, a spaCy pipeline, a LIT model, a function from text to spans, "
        f"or a name ({MODEL_NAMES}){advice}"
    )


def _tagger_path(source: str | Path) -> Path:
    path = Path(source).expanduser()
    if source in SHIPPED_MODELS and (path / "tagger.npz").exists():
        raise InputError(
            f"{source!r} is both a shipped tagger and your folder: "
            f"give ./{source} for yours, or shipped:{source}"
        )
    if isinstance(source, str) and source.removeprefix("shipped:") in SHIPPED_MODELS:
        return shipped_folder("lit_exseqreg_models") / source.removeprefix("shipped:")
    if not path.exists():
        raise InputError(f"there is no model {str(source)!r}: give {MODEL_NAMES}")
    for file, prefix in (("config.cfg", SPACY), ("*config.json", HUGGING_FACE)):
        if any(path.glob(file)) and not (path / "tagger.npz").exists():
            raise InputError(f"{source} holds another library's model: write {prefix}{source}")
    return path


def _has_prefix(source: ModelLike, prefix: str) -> bool:
    return isinstance(source, str) and source.startswith(prefix)


def _is_instance(source: ModelLike, module: str, class_name: str) -> bool:
    """Imports nothing: if the module is not loaded, no object of its classes exists."""
    return module in sys.modules and isinstance(source, getattr(sys.modules[module], class_name))
