"""Loading from the Hugging Face hub or a folder, without running code from the repository."""

import contextlib
import importlib.util
import os
import pickle
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import safetensors
import torch
import transformers
from huggingface_hub import errors

from lit_exseqreg.adapters.hf.classifier import HuggingFaceClassifier
from lit_exseqreg.adapters.hf.tagger import HuggingFaceTagger
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import MODEL, record_input
from lit_exseqreg.scoring.model import Model

# Without this, loading pytorch_model.bin asks a web service to convert the repository.
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"
# The first class that matches a cause gives the message.
_CAUSES: dict[Any, str] = {
    errors.GatedRepoError: "it is gated: accept its terms on the hub, then run `hf auth login`",
    errors.RepositoryNotFoundError: (
        "it is neither a folder nor a model on the hub; for a private one, run `hf auth login`"
    ),
    errors.RevisionNotFoundError: "it has no such branch, tag or commit",
    errors.HFValidationError: "there is no such folder",
    (errors.LocalEntryNotFoundError, errors.HfHubHTTPError): (
        "it is not a folder or in the cache, and the hub cannot be reached or does not serve it"
    ),
    pickle.UnpicklingError: "its weights file is damaged, or holds more than weights",
}
_DAMAGED = (pickle.UnpicklingError, safetensors.SafetensorError)
_WEIGHTS = {"weights_only": True, "dtype": torch.float32}
_NETWORKS = {"TOKEN_CLS": "ForTokenClassification", "SEQ_CLS": "ForSequenceClassification"}
# The weights that a classifier's checkpoint may keep from pretraining, and never uses.
_LEFTOVERS = re.compile(
    r"pooler|^cls\.|lm_head|_predictions|^vocab_|sequence_summary|(position|type)_ids|inv_freq"
    r"|position_embeddings|attn\.(masked_)?bias"
)
_OWN_CLASS = (
    "load it with its own class, and pass its pipeline, or a function that runs it in "
    "lx.SpanFunction or lx.FunctionTagger (--model py:MODULE:OBJECT)"
)


def load_hugging_face(
    name: str, *, labels: Sequence[str] | None = None, device: str | None = None
) -> Model:
    """Loads a token or sequence classifier from a folder, `NAME` or `NAME@REVISION`."""
    place = _usable_device(device)
    network, tokenizer = _load_classifier(name)
    is_tagger = "ForTokenClassification" in type(network).__name__
    adapter = HuggingFaceTagger if is_tagger else HuggingFaceClassifier
    model = adapter(network.to(place).eval(), tokenizer, labels=labels)
    model.named_with = f"labels={labels}"
    return model


def _usable_device(name: str | None) -> torch.device:
    """Tried before the model is downloaded. Torch's error depends on the kind of device."""
    if not name and torch.cuda.is_available():
        name = "cuda"
    name = name or ("mps" if torch.backends.mps.is_available() else "cpu")
    try:
        device = torch.device(f"cuda:{name}" if str(name).isdigit() else name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0].partition(". ")[0]
        raise InputError(f"cannot use the device {name!r}: {reason}") from error
    return device


def _parse(name: str) -> tuple[str, str | None]:
    """The folder or repository in `FOLDER`, `NAME` or `NAME@REVISION`, and the revision if any."""
    if not name:
        raise InputError("hf: needs a model's name or folder, as in hf:dslim/bert-base-NER")
    folder = Path(name).expanduser()
    if folder.is_dir():
        return str(folder), None
    repository, _, revision = name.partition("@")
    if Path(repository).expanduser().is_dir():
        raise InputError(f"cannot load {name}: a folder has no revisions")
    if name.startswith((".", "~")) or folder.is_absolute() or folder.exists():
        raise InputError(f"cannot load {name}: there is no such folder")
    return repository, revision or None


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
def _loading(name: str) -> Iterator[None]:
    """Turns the many errors of loading into one line that says what to do."""
    was_set = _NO_CONVERSION in os.environ
    os.environ.setdefault(_NO_CONVERSION, "1")
    try:
        with quietly():
            yield
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError, ImportError, *_DAMAGED) as error:
        raise InputError(f"cannot load {name}: {_reason(error)}") from error
    finally:
        if not was_set:
            os.environ.pop(_NO_CONVERSION, None)


def _reason(error: BaseException) -> str:
    causes = [error]
    while causes[-1].__cause__:
        causes.append(causes[-1].__cause__)
    for kind, reason in _CAUSES.items():
        if any(isinstance(cause, kind) for cause in causes):
            return reason
    if "trust_remote_code" in str(error):
        return "it needs code from its repository; load it yourself and pass the pipeline"
    return str(error).strip().partition("\n")[0]


def load(auto_class: Any, name: str, **options: Any) -> Any:
    """Calls `from_pretrained` with `options`, for a folder, `NAME` or `NAME@REVISION`."""
    path, revision = _parse(name)
    # scripts/install.py keeps a user's transformers 4, which has another name for this option.
    if "dtype" in options and transformers.__version__.startswith("4."):
        options["torch_dtype"] = options.pop("dtype")
    with _loading(name):
        return auto_class.from_pretrained(
            path, revision=revision, trust_remote_code=False, **options
        )


def _record_files(name: str, file: str = "config.json") -> None:
    """Records the folder, or the cache's copy of the repository, that holds a loaded `file`."""
    path, revision = _parse(name)
    if held := transformers.utils.cached_file(path, file, revision=revision, local_files_only=True):
        # A trainer's folder also holds its checkpoints, which are large and are not read.
        record_input(Path(held).parent, MODEL, subfolders=False)


def load_tokenizer(name: str) -> Any:
    tokenizer = load(transformers.AutoTokenizer, name)
    # Given no files, transformers builds a tokenizer of special tokens and a space mark.
    if len(tokenizer) - len(tokenizer.get_added_vocab()) <= 2:
        raise InputError(
            f"{name} has no tokenizer files: add them with tokenizer.save_pretrained(folder)"
        )
    return tokenizer


def load_network(auto_class: Any, name: str) -> Any:
    network, report = load(auto_class, name, output_loading_info=True, **_WEIGHTS)
    if report["missing_keys"]:
        raise InputError(f"{name} has no trained weights for {min(report['missing_keys'])}")
    if unused := sorted(key for key in report["unexpected_keys"] if not _LEFTOVERS.search(key)):
        raise InputError(
            f"{name} has weights, such as {unused[0]}, that a {type(network).__name__} would not "
            f"use: {_OWN_CLASS}"
        )
    _record_files(name)
    return network


def _load_classifier(name: str) -> tuple[Any, Any]:
    """The network and tokenizer of a token or sequence classifier, or of a PEFT adapter for one."""
    path, revision = _parse(name)
    with _loading(name):
        if transformers.utils.find_adapter_config_file(path, revision=revision):
            return _load_adapter(name)
    if Path(path).is_dir() and not Path(path, "config.json").exists():
        raise InputError(f"{name} has no config.json: give the folder that save_pretrained wrote")
    architecture = "".join(load(transformers.AutoConfig, name).architectures or ())
    ending = next((one for one in _NETWORKS.values() if one in architecture), None)
    if ending is None:
        kind = architecture or "model of unknown type"
        raise InputError(f"{name} is a {kind}, not a token or sequence classifier")
    if not hasattr(transformers, re.sub("^(TF|Flax)", "", architecture)):
        raise InputError(f"{name} is a {architecture}, which transformers lacks: {_OWN_CLASS}")
    tokenizer = load_tokenizer(name)
    return load_network(getattr(transformers, f"AutoModel{ending}"), name), tokenizer


def _load_adapter(name: str) -> tuple[Any, Any]:
    """The base model with the adapter merged into it, and with the adapter's head."""
    if not importlib.util.find_spec("peft"):
        raise InputError(f"{name} is a PEFT adapter: run pip install peft")
    import peft

    path, revision = _parse(name)

    def has(file: str) -> bool:
        return transformers.utils.has_file(path, file, revision=revision)

    adapter = peft.PeftConfig.from_pretrained(path, revision=revision)
    if adapter.task_type not in _NETWORKS or adapter.is_prompt_learning:
        raise InputError(
            f"{name} is not an adapter of a token or sequence classifier's weights, such as LoRA "
            "with task_type TOKEN_CLS or SEQ_CLS"
        )
    base = "@".join(filter(None, (adapter.base_model_name_or_path, adapter.revision)))
    config = load(transformers.AutoConfig, name if has("config.json") else base)
    # An adapter does not store its labels, and its base may have none, or others.
    weights = peft.load_peft_weights(path, device="cpu", revision=revision)
    for key, weight in weights.items():
        if key.endswith((".classifier.weight", ".classifier.out_proj.weight", ".score.weight")):
            config.num_labels = len(weight)
    auto_class = getattr(transformers, f"AutoModel{_NETWORKS[adapter.task_type]}")
    network = load(auto_class, base, config=config, ignore_mismatched_sizes=True, **_WEIGHTS)
    adapted = peft.PeftModel.from_pretrained(network, path, revision=revision, torch_device="cpu")
    tokenizer = load_tokenizer(name if has("tokenizer_config.json") else base)
    _record_files(name, "adapter_config.json")
    _record_files(base)
    return adapted.merge_and_unload(), tokenizer
