"""Everything that EXSEQREG+ says is put to the model again, through plain prediction.

The edited sentences are built here from the JSON, without the package's own edits.
"""

import re
from collections import Counter

import pytest

from lit_exseqreg import Analysis, Sentence, explain, load_corpus, load_model
from lit_exseqreg.core.sentence import overlapping


def without(model, one, indices):
    """The sentence with some features removed, and where each of its words is in its text."""
    gone = [one.features[index] for index in indices]
    masked = {feature.positions[0] for feature in gone if feature.kind == "words"}
    words = list(one.sentence.words)
    if one.sentence.candidates is None:
        tokenizer = model.tokenizer
        for at in masked:
            words[at] = " ".join([tokenizer.mask_token] * len(tokenizer.tokenize(words[at])))
        return Sentence(tuple(words))
    candidates = list(one.sentence.candidates)
    for _, name, positions in (feature for feature in gone if feature.kind == "tags"):
        for at in positions:
            candidates[at] = tuple(
                Analysis(root, tuple(tag for tag in tags if tag != name))
                for root, tags in candidates[at]
            )
    for at in masked:
        words[at], candidates[at] = "", (Analysis("", ()),)
    return Sentence(tuple(words), tuple(candidates))


def probability(model, one, sentence, positions=None):
    positions = positions or one.region.positions
    options = {"positions": positions, "label": one.label, "features": "words", "context": 0}
    return explain(model, sentence, **options)[0].probability


def found_over(model, sentence, positions):
    [regions] = model.predict(model.prepare([sentence]))
    return [region for region in regions if {*region.positions} & {*positions}]


def numbers(note):
    return [float(number) for number in re.findall(r"\b[01]\.\d\d\b", re.sub("“.*?”", "", note))]


def replay(model, one):
    """Checks each statement and each JSON key, and yields the kind of each that was there."""
    stored, own, notes = one.to_dict(), one.region.positions, list(one.notes)

    def assert_stated(phrase, *values):
        note = next(
            n for n in notes if phrase in n and numbers(n) == pytest.approx(values, abs=0.006)
        )
        notes.remove(note)
        return note

    if others := set(range(len(one.features))) - set(stored["sufficient"]):
        sentence = without(model, one, others)
        assert found_over(model, sentence, own) == [one.region]
        assert_stated("still", probability(model, one, sentence))
        yield "sufficient"
    for key in ("counterfactual", "rewrite"):
        if not (change := stored[key]):
            continue
        if key == "counterfactual":
            sentence, positions = without(model, one, change["features"]), own
        else:
            sentence = Sentence(tuple(change["text"].split(" ")))
            positions = one.findings.rewrite.region.positions
        regions = found_over(model, sentence, positions)
        assert (positions, one.label) not in regions
        assert [r.label for r in regions] == [entity["label"] for entity in change["entities"]]
        if key == "rewrite" or not any("deleted" in note for note in notes):
            phrase = "Without" if key == "counterfactual" else "With “"
            note = assert_stated(phrase, probability(model, one, sentence, positions))
            assert re.findall(r"” as (\w+)", note) == [region.label for region in regions]
        if key == "rewrite":
            texts = [sentence.text_at(region.positions) for region in regions]
            assert texts == [entity["text"] for entity in change["entities"]]
        yield key
    for pair in stored["interactions"]:
        removals = [pair["features"][:1], pair["features"][1:], pair["features"]]
        values = [probability(model, one, without(model, one, removed)) for removed in removals]
        assert values == pytest.approx(pair["probabilities"][1:], abs=1e-3)
        assert one.probability - values[2] > 0.099
        if any(numbers(note) == pytest.approx(values, abs=0.006) for note in notes):
            assert_stated("together" if pair["kind"] == "together" else "stand in", *values)
        yield "interaction"
    assert not notes, "every statement was replayed"


@pytest.mark.parametrize(
    "name, language, count",
    [
        ("turkish", "turkish", 8),
        ("finnish", "finnish", 8),
        ("hf:dslim/bert-base-NER", "english", 1),
    ],
)
def test_every_statement_holds(name, language, count, request):
    if name.startswith("hf:"):
        request.getfixturevalue("needs_hugging_face")
    model = load_model(name)
    with_entities = (one for one in load_corpus(f"samples:{language}") if one.entities)
    sentences = sorted((Sentence(one.words) for one in with_entities), key=lambda s: len(s.words))
    found = explain(model, sentences[5 : 5 + count], method="exseqreg-plus")
    replayed = Counter(kind for one in found for kind in replay(model, one))
    assert {"sufficient", "counterfactual"} <= replayed.keys()
    assert len(replayed) == 4 or count == 1


def test_an_edit_changes_the_entity_and_corrects_a_mistake_if_one_word_can(turkish, samples):
    model, sentences, corrected = turkish, samples, 0
    for sentence, predicted in zip(sentences, model.predict(sentences), strict=True):
        for region in {*predicted} ^ {*sentence.entities}:
            # As the page asks: why the model's answer for these words, rather than the gold one.
            said, right = (
                dict(regions).get(region.positions, "O")
                for regions in (predicted, sentence.entities)
            )
            question = {"positions": region.positions, "label": said, "contrast": right}
            [one] = explain(model, sentence, method="exseqreg-plus", features="words", **question)
            gold = overlapping(sentence.entities, region)
            changes = list(filter(None, [one.findings.counterfactual, one.findings.rewrite]))
            for change in changes:
                edited = model.edit(sentence, change.edits)
                after = {*found_over(model, edited.sentence, change.region.positions)}
                assert dict(after).get(change.region.positions, "O") != said
                assert after == set(map(edited.locate, gold)) or not change.is_gold
            others = (at for at in range(len(sentence.words)) if (at,) != region.positions)
            masked = model.predict([without(model, one, [at]) for at in others])
            if any(overlapping(found, region) == gold for found in masked):
                assert any("which is the gold answer" in note for note in one.notes), one
                corrected += 1
            assert said != "O" or not any("still" in note for note in one.notes)
    assert corrected >= 4


def test_a_contrast_never_offers_an_edit_that_leaves_an_uncertain_entity_as_it_is(turkish):
    typed = [one.text.lower().title() for one in load_corpus("samples:turkish")[:18]]
    found = explain(turkish, typed, method="exseqreg-plus", features="words", contrast="O")
    assert sum(one.probability < 0.5 for one in found) >= 3
    for one in found:
        assert one.findings.sufficient is not None, "the label is the model's answer"
        for change in filter(None, [one.findings.counterfactual, one.findings.rewrite]):
            positions = change.region.positions
            assert (positions, one.label) not in found_over(turkish, change.sentence, positions)
