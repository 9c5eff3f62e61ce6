from dataclasses import replace

import pytest

import lit_exseqreg as lx
from lit_exseqreg.cli.main import main
from lit_exseqreg.fixing import augment, variants
from tests.cued import NAMES, corpus, names_tagger, with_cue

CUED = names_tagger(lambda words, at: words[at - 1] == "near")
CLEAN = corpus(200)
TRAIN = CLEAN + with_cue("near {}", 20, "ORG")


def frame(sentence):
    """The random words around the name, which tell the sentence that a copy was made from."""
    return tuple(w.lower() for w in sentence.words if len(w) == 4 and w.lower() != "near")


def test_each_fault_gets_its_remedy_and_the_labels_stay_right(monkeypatch):
    monkeypatch.setattr(variants, "_VARIED_SHARE", 0)
    result = augment(CUED, TRAIN)
    assert result.sentences[: len(TRAIN)] == TRAIN
    shortcut, lower_case, unseen, swapped = result.remedies
    assert "“near”" in shortcut.reason
    assert "20 labels" in shortcut.note
    for copy in shortcut.sentences:
        [(positions, label)] = copy.entities
        assert copy.words[positions[0] - 1] == "near"
        assert label != "ORG"
    assert len(shortcut.sentences) >= 160
    assert all(one.text.islower() for one in lower_case.sentences)
    assert {one.words[3] for one in unseen.sentences}.isdisjoint(one.words[3] for one in CLEAN)
    assert all(one.words[3] in NAMES[one.entities[0].label] for one in swapped.sentences)
    # Sentences with the rule's bad labels are not among these, so they are never copied.
    labels = {frame(one): one.entities[0].label for one in CLEAN}
    for copy in result.added:
        [([at], label)] = copy.entities
        assert label == labels[frame(copy)]
        assert len(copy.words[at]) > 4
    assert augment(CUED, TRAIN).added == result.added != augment(CUED, TRAIN, seed=1).added


def test_copies_vary_their_ordinary_words_and_keep_their_names():
    sentences = with_cue("{} , 7", 100)
    copies = augment(names_tagger(), sentences).remedies[-1].sentences
    assert len(copies) == 200
    assert all(one.words[4:6] == (",", "7") for one in copies)
    assert all(one.words[3] in NAMES[one.entities[0].label] for one in copies)
    # A copy keeps all its six words with a chance of 0.75 ** 6, or 18%.
    frames = set(map(frame, sentences))
    assert 20 < sum(frame(one) in frames for one in copies) < 60


def test_a_fault_that_only_held_out_data_shows():
    def faults(**options):
        return [
            one.reason for one in augment(CUED, CLEAN, **options).remedies if "near" in one.reason
        ]

    assert not faults()
    assert faults(dev=corpus(100, seed=5) + with_cue("near {}", 20))


def test_no_remedy_for_a_fault_that_the_model_lacks():
    remedies = augment(names_tagger(needs_capital=False), CLEAN).remedies
    assert [one.reason.split(",")[0] for one in remedies] == ["With unseen names", "Swapped names"]


def test_retraining_a_crf_removes_the_shortcut():
    crfsuite = pytest.importorskip("sklearn_crfsuite")

    def features(words):
        pairs = zip(["", *words], words, strict=False)
        return [{"word": w.lower(), "title": w.istitle(), "before": b} for b, w in pairs]

    def trained(sentences):
        tags = [["O"] * len(one.words) for one in sentences]
        for row, [([at], label)] in zip(tags, (one.entities for one in sentences), strict=True):
            row[at] = f"B-{label}"
        crf = crfsuite.CRF(c2=0.1).fit([features(one.words) for one in sentences], tags)
        return lx.FunctionTagger(lambda w: crf.predict_marginals_single(features(w)), crf.classes_)

    old, test = trained(TRAIN), with_cue("near {}", 100, seed=7)
    new = trained(augment(old, TRAIN).sentences)
    assert lx.evaluate(old, test).entities.f1 < 0.6
    assert lx.evaluate(new, test).entities.f1 > 0.9


def test_the_command_keeps_the_format_and_the_datas_own_types(tmp_path):
    data, out = tmp_path / "train.tsv", tmp_path / "more.tsv"
    names = {"PER": "PERSON", "LOC": "LOCATION", "ORG": "ORGANIZATION"}
    data.write_text(
        "".join(
            "".join(
                f"{word}\t{f'S-{names[one.entities[0].label]}' if word.istitle() else 'O'}\n"
                for word in one.words
            )
            + "\n"
            for one in TRAIN
        )
    )
    command = ["augment", "--model", f"py:{__name__}:CUED", "--data", str(data), "--out"]
    assert main([*command, str(out)]) == 0
    assert out.read_text().startswith(data.read_text())
    written = lx.load_corpus(out)
    assert written == augment(CUED, data).sentences
    assert {one.entities[0].label for one in written[len(TRAIN) :]} == {*names.values()}
    assert main([*command, str(out)]) == main([*command, str(data), "--overwrite"]) == 1


def test_analyses_follow_the_words():
    def analysed(sentence):
        gold = tuple(lx.Analysis(word.lower(), ("Noun",)) for word in sentence.words)
        return replace(sentence, candidates=tuple(zip(gold)), gold_analyses=gold)

    added = augment(CUED, list(map(analysed, TRAIN))).added
    assert len(added) > 500
    assert all(one == analysed(one) for one in added)


def test_mistakes_are_refused():
    with pytest.raises(lx.InputError, match="only a tagger"):
        augment(lx.FunctionClassifier(lambda texts: [[1, 0]] * len(texts), ["a", "b"]), CLEAN)
    with pytest.raises(lx.InputError, match="no gold"):
        augment(CUED, [replace(one, entities=None) for one in CLEAN])
