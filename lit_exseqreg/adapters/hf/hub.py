"""Loading from the Hugging Face hub or a folder, without running code from the repository."""

import contextlib
import importlib.util
import os
import pickle
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import safetensors
import torch
import transformers
from huggingface_hub import errors

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import MODEL, record_input

# Without this, loading pytorch_model.bin asks a web service to convert the repository.
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"
# The first class that matches a cause gives the message.
_CAUSES = (
    (
        errors.GatedRepoError,
        "it is gated: accept its terms on its page on the hub, then run `hf auth login`",
    ),
    (
        errors.RepositoryNotFoundError,
        "it is neither a folder nor a model on the hub; for a private one, run `hf auth login`",
    ),
    (errors.RevisionNotFoundError, "it has no such branch, tag or commit"),
    (errors.HFValidationError, "there is no such folder"),
    (
        (errors.LocalEntryNotFoundError, errors.HfHubHTTPError),
        "it is not a folder or in the cache, and the hub cannot be reached or does not serve it",
    ),
    (pickle.UnpicklingError, "its weights file is damaged, or holds more than weights"),
)
_NETWORKS = {
    "TOKEN_CLS": "ForTokenClassification",
    "SEQ_CLS": "ForSequenceClassification",
}
# The weights that a classifier's checkpoint may keep from pretraining, and never uses.
_LEFTOVERS = re.compile(
    r"pooler|^cls\.|lm_head|_predictions|^vocab_|sequence_summary|(position|type)_ids|inv_freq"
    r"|position_embeddings|attn\.(masked_)?bias"
)
_OWN_CLASS = (
    "load it with its own class, and pass its pipeline, or a function that runs it in "
    "lx.SpanFunction or lx.FunctionTagger (--model py:MODULE:OBJECT)"
)


class Source(NamedTuple):
    """A folder, or a repository on the hub and optionally one of its branches, tags or commits."""

    name: str
    revision: str | None = None

    @classmethod
    def parse(cls, written: str) -> "Source":
        """Reads `FOLDER`, `NAME` or `NAME@REVISION`."""
        if not written:
            raise InputError("hf: needs a model's name or folder, as in hf:dslim/bert-base-NER")
        folder = Path(written).expanduser()
        if folder.is_dir():
            return cls(str(folder))
        name, _, revision = written.partition("@")
        if Path(name).expanduser().is_dir():
            raise InputError(f"cannot load {written}: a folder has no revisions")
        if written.startswith((".", "~")) or folder.is_absolute() or folder.exists():
            raise InputError(f"cannot load {written}: there is no such folder")
        return cls(name, revision or None)

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}" if self.revision else self.name


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Hides the report of missing and unused weights, which `load_network` checks itself."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)


@contextlib.contextmanager
def _loading(source: Source) -> Iterator[None]:
    """Turns the many errors of loading into one line that says what to do."""
    was_set = _NO_CONVERSION in os.environ
    os.environ.setdefault(_NO_CONVERSION, "1")
    try:
        with quietly():
            yield
    except InputError:
        raise
    except (
        OSError,
        ValueError,
        RuntimeError,
        ImportError,
        pickle.UnpicklingError,
        safetensors.SafetensorError,
    ) as error:
        raise InputError(f"cannot load {source}: {_reason(error)}") from error
    finally:
        if not was_set:
            os.environ.pop(_NO_CONVERSION, None)


def _reason(error: BaseException) -> str:
    causes = [error]
    while causes[-1].__cause__:
        causes.append(causes[-1].__cause__)
    for kind, reason in _CAUSES:
        if any(isinstance(cause, kind) for cause in causes):
            return reason
    if "trust_remote_code" in str(error):
        return "it needs code from its repository; load it yourself and pass the pipeline"
    return str(error).strip().partition("\n")[0]


def load(auto_class: Any, name: str, **options: Any) -> Any:
    """Calls `from_pretrained` with `options`, for a folder, `NAME` or `NAME@REVISION`."""
    source = Source.parse(name)
    # scripts/install.py keeps a user's transformers 4, which has another name for this option.
    if "dtype" in options and transformers.__version__.startswith("4."):
        options["torch_dtype"] = options.pop("dtype")
    with _loading(source):
        return auto_class.from_pretrained(
            source.name, revision=source.revision, trust_remote_code=False, **options
        )


def _record_files(source: Source, file: str = "config.json") -> None:
    """Records the folder, or the cache's copy of the repository, that holds a loaded `file`."""
    if path := transformers.utils.cached_file(
        source.name, file, revision=source.revision, local_files_only=True
    ):
        # A trainer's folder also holds its checkpoints, which are large and are not read.
        record_input(Path(path).parent, MODEL, subfolders=False)


def load_tokenizer(name: str) -> Any:
    tokenizer = load(transformers.AutoTokenizer, name)
    # Given no files, transformers builds a tokenizer of special tokens and a space mark.
    if len(tokenizer) - len(tokenizer.get_added_vocab()) <= 2:
        raise InputError(
            f"{name} has no tokenizer files: add them with tokenizer.save_pretrained(folder)"
        )
    return tokenizer


def load_network(auto_class: Any, name: str) -> Any:
    network, report = load(
        auto_class, name, weights_only=True, dtype=torch.float32, output_loading_info=True
    )
    if report["missing_keys"]:
        raise InputError(f"{name} has no trained weights for {min(report['missing_keys'])}")
    if unused := sorted(key for key in report["unexpected_keys"] if not _LEFTOVERS.search(key)):
        raise InputError(
            f"{name} has weights, such as {unused[0]}, that a {type(network).__name__} would not "
            f"use: {_OWN_CLASS}"
        )
    _record_files(Source.parse(name))
    return network


def load_classifier(name: str) -> tuple[Any, Any]:
    """The network and tokenizer of a token or sequence classifier, or of a PEFT adapter for one."""
    source = Source.parse(name)
    with _loading(source):
        if transformers.utils.find_adapter_config_file(source.name, revision=source.revision):
            return _load_adapter(source)
    if Path(source.name).is_dir() and not Path(source.name, "config.json").exists():
        raise InputError(f"{name} has no config.json: give the folder that save_pretrained wrote")
    architecture = "".join(load(transformers.AutoConfig, name).architectures or ())
    for ending in _NETWORKS.values():
        if ending in architecture:
            if not hasattr(transformers, re.sub("^(TF|Flax)", "", architecture)):
                raise InputError(
                    f"{name} is a {architecture}, which transformers lacks: {_OWN_CLASS}"
                )
            tokenizer = load_tokenizer(name)
            return load_network(getattr(transformers, f"AutoModel{ending}"), name), tokenizer
    raise InputError(
        f"{name} is a {architecture or 'model of unknown type'}, not a token or sequence classifier"
    )


def _load_adapter(source: Source) -> tuple[Any, Any]:
    """The base model with the adapter merged into it, and with the adapter's head."""
    if not importlib.util.find_spec("peft"):
        raise InputError(f"{source} is a PEFT adapter: run pip install peft")
    import peft

    def has(file: str) -> bool:
        return transformers.utils.has_file(source.name, file, revision=source.revision)

    adapter = peft.PeftConfig.from_pretrained(source.name, revision=source.revision)
    if adapter.task_type not in _NETWORKS or adapter.is_prompt_learning:
        raise InputError(
            f"{source} is not an adapter of a token or sequence classifier's weights, such as LoRA "
            "with task_type TOKEN_CLS or SEQ_CLS"
        )
    base = str(Source(adapter.base_model_name_or_path or "", adapter.revision))
    config = load(transformers.AutoConfig, str(source) if has("config.json") else base)
    # An adapter does not store its labels, and its base may have none, or others.
    weights = peft.load_peft_weights(source.name, device="cpu", revision=source.revision)
    for key, weight in weights.items():
        if key.endswith((".classifier.weight", ".classifier.out_proj.weight", ".score.weight")):
            config.num_labels = len(weight)
    network = load(
        getattr(transformers, f"AutoModel{_NETWORKS[adapter.task_type]}"),
        base,
        config=config,
        weights_only=True,
        dtype=torch.float32,
        ignore_mismatched_sizes=True,
    )
    adapted = peft.PeftModel.from_pretrained(
        network, source.name, revision=source.revision, torch_device="cpu"
    )
    tokenizer = load_tokenizer(str(source) if has("tokenizer_config.json") else base)
    _record_files(source, "adapter_config.json")
    _record_files(Source.parse(base))
    return adapted.merge_and_unload(), tokenizer
