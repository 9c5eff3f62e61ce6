"""Every method explains the same probability, with true signs unless asked for the paper's."""

import json
from pathlib import Path

import numpy as np
import pytest

from lit_exseqreg import explain, load_corpus
from lit_exseqreg.methods import METHODS

TEXT = "Ayşe Demir dün İzmir'e gitti."
RELEASED = json.loads((Path(__file__).parent / "saved" / "release-0.2.0.json").read_bytes())


@pytest.mark.parametrize("case", RELEASED, ids=lambda case: str(case["options"]))
def test_as_published_gives_what_release_0_2_0_gave(turkish, case):
    found = explain(turkish, TEXT, as_published=True, **case["options"])
    for one, (text, label, probability, weights) in zip(found, case["found"], strict=True):
        assert (one.text, one.label) == (text, label)
        assert [one.probability, *one.weights] == pytest.approx([probability, *weights], abs=1e-5)


@pytest.mark.parametrize("features", ["tags", "words"])
def test_a_weight_has_the_sign_of_its_effect_and_the_papers_order(turkish, samples, features):
    found = explain(turkish, samples[:12], features=features)
    weights, effects = (
        np.concatenate([getattr(e, n) for e in found]) for n in ("weights", "effects")
    )
    assert {-1, 1} <= set(np.sign(effects))
    assert np.array_equal(np.sign(weights), np.sign(effects))
    assert np.array_equal(np.argsort(weights), np.argsort(effects))


def test_a_surname_supports_its_person(turkish):
    person, _ = explain(turkish, TEXT, features="words")
    assert person.features[1].name == "Demir" and person.weights[1] > 0.1


@pytest.mark.parametrize("contrast", [None, "type", "entity", "ORG"])
def test_every_method_states_one_probability(turkish, contrast):
    text = "Mühendis Kemal Öztürk'ten haber geldi."
    stated = [explain(turkish, text, method=name, contrast=contrast)[0] for name in METHODS]
    assert np.ptp([one.probability for one in stated]) < 1e-5


def test_a_missed_name_is_never_explained_as_if_it_were_tagged(turkish, corpora_folder):
    sentences = turkish.prepare(load_corpus("tr-gungor:test")[:600])
    missed = [
        (sentence, entity.positions)
        for sentence, found in zip(sentences, turkish.predict(sentences), strict=True)
        for entity in sentence.entities
        if not any(set(one.positions) & set(entity.positions) for one in found)
    ]
    assert len(missed) > 10
    assert {explain(turkish, s, positions=at)[0].label for s, at in missed} == {"O"}
