import hashlib
import json
import os
import subprocess
import sys
import threading

import pytest
from werkzeug import Request, Response
from werkzeug.serving import make_server

from lit_exseqreg import InputError, explain, load_corpus, load_model

TEXT = "We met Ada Byron in Porto."
TAGS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]


def effects(model):
    [one] = explain(model, TEXT, span="Ada", label="PER", method="occlusion")
    assert one.effects.any()
    return one.effects.round(4).tolist()


def in_memory(network, tokenizer):
    from lit_exseqreg.adapters.hf import HuggingFaceTagger

    return HuggingFaceTagger(network, tokenizer)


def save(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return f"hf:{folder}"


def save_as_bin(folder, network, tokenizer):
    import torch

    name = save(folder, network, tokenizer)
    (folder / "model.safetensors").unlink()
    torch.save(network.state_dict(), folder / "pytorch_model.bin")
    return name


def test_a_bin_file_loads_if_it_holds_only_weights(tiny, tmp_path):
    import fractions

    import torch

    name = save_as_bin(tmp_path, *tiny())
    assert effects(name) == effects(in_memory(*tiny()))
    torch.save({"classifier.bias": fractions.Fraction(1, 2)}, tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="more than weights"):
        load_model(name)


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta", "deberta-v2", "xlnet"])
def test_a_folder_without_tokenizer_files_is_refused(tiny, tmp_path, model_type):
    with pytest.raises(InputError, match="no tokenizer files"):
        load_model(save(tmp_path, tiny(model_type)[0]))


def test_a_sentencepiece_file_is_enough_of_a_tokenizer(tiny, tmp_path):
    import sentencepiece

    with open(tmp_path / "spm.model", "wb") as file:
        texts = (sentence.text for sentence in load_corpus("samples:english"))
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=texts, model_writer=file, vocab_size=150, minloglevel=2
        )
    model = load_model(save(tmp_path, tiny("deberta-v2")[0]))
    reference = sentencepiece.SentencePieceProcessor(str(tmp_path / "spm.model"))
    assert model.tokenizer("We met Ada").input_ids[1:-1] == reference.encode("We met Ada")
    effects(model)


@pytest.mark.parametrize(
    ("architecture", "extra", "message"),
    [
        ("BertCrfForTokenClassification", "crf.transitions", "BertCrfFor.* its own class"),
        ("BertForTokenClassification", "lstm.weight_ih_l0", "lstm.weight_ih_l0.* its own class"),
        ("BertForTokenClassification", "bert.pooler.dense.bias", None),
    ],
)
def test_a_network_of_another_class_is_not_loaded_as_a_plain_one(
    tiny, tmp_path, architecture, extra, message
):
    import torch

    network, tokenizer = tiny()
    name = save_as_bin(tmp_path, network, tokenizer)
    torch.save(network.state_dict() | {extra: torch.ones(16)}, tmp_path / "pytorch_model.bin")
    network.config.architectures = [architecture]
    network.config.save_pretrained(tmp_path)
    if message is None:
        assert effects(name) == effects(in_memory(network, tokenizer))
    else:
        with pytest.raises(InputError, match=message):
            load_model(name)


def test_labels_name_the_outputs(tiny, tmp_path):
    name = save(tmp_path, *tiny(labels=[f"LABEL_{at}" for at in range(5)]))
    with pytest.raises(InputError, match="--labels"):
        load_model(name)
    with pytest.raises(InputError, match="5 outputs, but 3 labels"):
        load_model(name, labels=TAGS[:3])
    assert effects(load_model(name, labels=TAGS)) == effects(in_memory(*tiny()))


def test_a_peft_adapter_brings_its_head_to_a_bare_encoder(tiny, tmp_path):
    import peft
    import transformers

    network, tokenizer = tiny()
    save(
        tmp_path / "base",
        transformers.AutoModel.from_config(
            type(network.config)(
                **network.config.to_diff_dict() | {"id2label": {0: "LABEL_0", 1: "LABEL_1"}}
            )
        ),
        tokenizer,
    )
    network = transformers.AutoModelForTokenClassification.from_pretrained(
        tmp_path / "base", id2label=dict(enumerate(TAGS))
    )
    lora = peft.LoraConfig(task_type="TOKEN_CLS", init_lora_weights=False)
    adapted = peft.get_peft_model(network, lora).eval()
    name = save(tmp_path / "adapter", adapted)
    expected = effects(in_memory(adapted, tokenizer))
    assert effects(load_model(name, labels=TAGS)) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("{}/absent", "no such folder"),
        ("runs/ner/best", "no such folder"),
        ("{}", "no config.json"),
        ("{}@v1", "a folder has no revisions"),
        ("", "needs a model's name"),
    ],
)
def test_a_wrong_folder_is_named(needs_hugging_face, tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        load_model("hf:" + name.format(tmp_path))


def test_a_folder_without_its_prefix_gets_the_hint(tiny, tmp_path):
    save(tmp_path, *tiny())
    with pytest.raises(InputError, match=f"write hf:{tmp_path}"):
        load_model(tmp_path)


def test_the_device_acts_or_is_refused(tiny, tmp_path):
    name = save(tmp_path, *tiny())
    assert load_model(name, device="cpu").network.device.type == "cpu"
    for device in ("cuda:99", "abacus"):
        with pytest.raises(InputError, match=f"cannot use the device '{device}'"):
            load_model(name, device=device)


def mock_hub(root):
    """Serves `root/REVISION` as `lab/tagger`, and refuses other repositories as the hub does."""
    folders = {folder.name: folder for folder in root.iterdir()}
    commits = {folder: hashlib.sha1(name.encode()).hexdigest() for name, folder in folders.items()}
    folders |= {commit: folder for folder, commit in commits.items()}

    def refusal(code, status=404):
        return Response(status=status, headers={"X-Error-Code": code})

    @Request.application
    def answer(request):
        parts = request.path.removeprefix("/api/models").strip("/").split("/")
        _, repository, action, revision, file = [*parts, "", "", "", ""][:5]
        if repository != "tagger":
            refusals = {"gated": refusal("GatedRepo", 403), "blocked": Response(status=403)}
            return refusals.get(repository, refusal("RepoNotFound"))
        if (folder := folders.get(revision or "main")) is None:
            return refusal("RevisionNotFound")
        if action != "resolve":
            about = {"id": "lab/tagger", "sha": commits[folder]}
            return Response(json.dumps([] if action == "tree" else about))
        if not (folder / file).is_file():
            return refusal("EntryNotFound")
        data = (folder / file).read_bytes()
        headers = {"X-Repo-Commit": commits[folder], "ETag": hashlib.sha1(data).hexdigest()}
        return Response(data, headers=headers)

    return make_server("127.0.0.1", 0, answer, threaded=True)


LOAD_EACH = """
import sys, transformers, lit_exseqreg as lx
transformers.modeling_utils.auto_conversion = lambda *_, **__: print("asked for a conversion")
for name in sys.argv[1:]:
    try:
        print(*lx.load_model("hf:lab/" + name).labels)
    except lx.InputError as error:
        print(error)
"""


def test_the_hubs_revisions_load_and_its_refusals_are_explained(tiny, tmp_path):
    save_as_bin(tmp_path / "hub" / "main", *tiny())
    save(tmp_path / "hub" / "v1", *tiny(labels=["O", "B-OLD", "I-OLD"]))
    expected = {
        "tagger": "PER LOC O",
        "tagger@v1": "OLD O",
        "tagger@v9": "no such branch, tag or commit",
        "gated": "it is gated: accept its terms",
        "absent": "neither a folder nor a model on the hub",
        "blocked": "the hub cannot be reached",
    }
    server = mock_hub(tmp_path / "hub")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # The hub's client reads its address once, on import.
    settings = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    settings |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.port}", "HF_HOME": str(tmp_path)}
    try:
        command = [sys.executable, "-c", LOAD_EACH, *expected]
        done = subprocess.run(command, env=settings, capture_output=True, text=True, check=True)
    finally:
        server.shutdown()
    for line, message in zip(done.stdout.splitlines(), expected.values(), strict=True):
        assert message in line
