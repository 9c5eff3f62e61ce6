"""A model's fingerprint stays the same from one load to the next, and changes with the model."""

import pytest

from lit_exseqreg import FunctionClassifier, FunctionTagger, SpanFunction, load_model
from tests.adapters.test_hugging_face_loading import save


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [(SpanFunction, ()), (FunctionTagger, (["O", "B-X"],)), (FunctionClassifier, ("ab",))],
)
def test_a_function_has_one_only_with_a_version(kind, arguments):
    def of(function=list, **options):
        return kind(function, *arguments, **options).fingerprint

    assert of() is None and of(version="1") == of(version="1")
    others = [of(version="2"), of(sorted, version="1"), of(version="1", removed_word="x")]
    assert of(version="1") not in others


def test_hugging_face_weights_and_labels(tiny, tmp_path):
    network, tokenizer = tiny()
    name = save(tmp_path, network, tokenizer)
    first = load_model(name).fingerprint
    assert first and load_model(name).fingerprint == first
    assert load_model(name, labels=["O", "I-PER", "B-PER", "B-LOC", "I-LOC"]).fingerprint != first
    network.classifier.bias.data[0] += 1
    assert load_model(save(tmp_path, network)).fingerprint != first


def test_spacys_files_but_not_results_beside_them(tmp_path):
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("entity_ruler")
    found = []
    for pattern in ("Oslo", "Rio"):
        ruler.add_patterns([{"label": "LOC", "pattern": pattern}])
        nlp.to_disk(tmp_path)
        found.append(load_model(f"spacy:{tmp_path}").fingerprint)
        (tmp_path / f"{pattern}.jsonl").write_text("{}")
        assert load_model(f"spacy:{tmp_path}").fingerprint == found[-1]
    assert found[0] != found[1] and load_model(nlp).fingerprint is None


def test_our_taggers_file_unless_the_analyzer_is_the_users():
    assert load_model("turkish").fingerprint not in (None, load_model("finnish").fingerprint)
    assert load_model("turkish", analyzer=lambda word: []).fingerprint is None
