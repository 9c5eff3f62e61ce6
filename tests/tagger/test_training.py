from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from lit_exseqreg import (
    Analysis,
    InputError,
    Region,
    Sentence,
    evaluate,
    explain,
    load_model,
    train,
)
from lit_exseqreg.tagger import training
from lit_exseqreg.tagger.augment import Augmenter
from lit_exseqreg.tagger.examples import gather_examples
from lit_exseqreg.tagger.settings import Settings
from lit_exseqreg.tagger.trainer import Trainer
from lit_exseqreg.tagger.vectors import read_vectors

SMALL = {"size": 12, "batch_size": 8, "learning_rate": 0.02, "progress": False, "epochs": 4}


def corpus(seed, count):
    """Random names, whose type shows only in a tag of their analysis."""
    rng = np.random.default_rng(seed)
    sentences = []
    for _ in range(count):
        name = "".join(rng.choice(list("abcdefgh"), 5))
        label, tag = (("PER", "Human"), ("LOC", "Place"))[rng.integers(2)]
        gold = (Analysis("o", ("Pron",)), Analysis(name, ("Noun", tag)), Analysis("gör", ("Verb",)))
        candidates = (gold[:1], gold[1:2], (Analysis("gör", ("Adj",)), gold[2]))
        words = ("o", name.title(), "gördü")
        sentences.append(Sentence(words, candidates, gold, (Region((1,), label),)))
    return sentences


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    out = tmp_path_factory.mktemp("tagger")
    return train(corpus(0, 200), out=out, **SMALL), out


def test_both_tasks_are_learned_and_the_deciding_tag_ranks_first(trained):
    tagger, _ = trained
    scores = evaluate(tagger, corpus(1, 50))
    assert scores.entities.f1 == scores.disambiguation_accuracy == 1
    assert evaluate(tagger, corpus(1, 50), without_tags=True).entities.f1 < 0.8
    mean_effects = explain(tagger, corpus(1, 50)).to_frame().groupby("feature").effect.mean()
    assert mean_effects.idxmax() in ("Human", "Place")


def test_the_saved_tagger_gives_the_same_numbers_and_analyses_typed_text(trained):
    tagger, out = trained
    assert [path.name for path in out.iterdir()] == ["tagger.npz"]
    texts = [*corpus(2, 3), "o Yeni gördü"]
    frames = [explain(one, texts, positions=[1]).to_frame() for one in (tagger, load_model(out))]
    assert frames[0].sentence.nunique() == 4 and frames[0].equals(frames[1])


def test_an_interrupted_run_resumes_to_the_same_weights(trained, tmp_path, stop_after_second_epoch):
    with pytest.raises(KeyboardInterrupt):
        train(corpus(0, 200), out=tmp_path, **SMALL)
    with pytest.raises(InputError, match="holds no tagger"):
        load_model(tmp_path)
    with pytest.raises(InputError, match="other data or settings"):
        train(corpus(0, 200), out=tmp_path, seed=1, **SMALL)
    resumed = train(corpus(0, 200), out=tmp_path, **SMALL)
    assert next(stop_after_second_epoch) == SMALL["epochs"] + 1
    for ours, theirs in zip(resumed.network.weights, trained[0].network.weights, strict=True):
        np.testing.assert_allclose(ours.numpy(), theirs.numpy(), atol=2e-3)


def test_changed_vectors_are_not_resumed_and_a_second_run_is_locked_out(tmp_path, monkeypatch):
    vectors, out, save = tmp_path / "vectors.txt", tmp_path / "out", training.Progress.save

    def save_and_stop(*arguments):
        save(*arguments)
        with pytest.raises(InputError, match="another run is writing"):
            train(corpus(0, 20), out=out, overwrite=True, **SMALL)
        raise KeyboardInterrupt

    monkeypatch.setattr(training.Progress, "save", save_and_stop)
    vectors.write_text("o 1 0\nx 0 1\n")
    with pytest.raises(KeyboardInterrupt):
        train(corpus(0, 20), out=out, vectors=vectors, **SMALL)
    vectors.write_text("o 0 1\nx 1 0\n")
    with pytest.raises(InputError, match="other data or settings"):
        train(corpus(0, 20), out=out, vectors=vectors, **SMALL)


@pytest.mark.parametrize("rate", [30, 1e6])
def test_training_that_diverges_saves_nothing(tmp_path, rate):
    with pytest.raises(InputError, match=r"diverged in epoch \d.*--learning-rate below"):
        train(corpus(0, 40), out=tmp_path / "out", **SMALL | {"learning_rate": rate})
    assert list(tmp_path.iterdir()) == []


def test_a_folder_named_like_a_shipped_tagger_is_never_taken_for_it(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "turkish").symlink_to(trained[1])
    with pytest.raises(InputError, match=r"\./turkish for yours, or shipped:turkish"):
        load_model("turkish")
    assert load_model("./turkish").labels == trained[0].labels
    assert "ORG" in load_model("shipped:turkish").labels


def test_an_earlier_tagger_is_not_replaced_unasked(trained):
    with pytest.raises(InputError, match="already holds a tagger"):
        train(corpus(0, 200), out=trained[1], **SMALL)


def test_a_corpus_without_morphology_stops_early_and_is_explained_by_words(tmp_path, monkeypatch):
    scores = iter([0.1, 0.5, 0.4, 0.3, 0.9])
    monkeypatch.setattr("lit_exseqreg.tagger.training._dev_scores", lambda *_: {"f1": next(scores)})
    (tmp_path / "vectors.txt").write_text("o 1 0 0\ngördü 0 1 0\nunseen 0 0 1\n", encoding="utf-8")
    plain = [Sentence(one.words, entities=one.entities) for one in corpus(0, 100)]
    settings = {**SMALL, "stems": (2,), "epochs": 9, "patience": 2}
    tagger = train(plain, vectors=tmp_path / "vectors.txt", **settings)
    assert list(scores) == [0.9]
    assert {"unseen", "gö"} <= set(tagger.vocabulary.words)
    [one] = explain(tagger, corpus(1, 1))
    assert [feature.name for feature in one.features] == list(one.sentence.words)


def test_a_tagger_trained_with_a_users_analyzer_asks_for_it_again(tmp_path):
    def analyzer(word):
        return [Analysis(word, ("Upper" if word.istitle() else "Lower",))]

    plain = [Sentence(one.words, entities=one.entities) for one in corpus(0, 30)]
    train(plain, out=tmp_path, analyzer=analyzer, **{**SMALL, "epochs": 1})
    with pytest.raises(InputError, match="trained with the analyzer"):
        load_model(tmp_path)
    [one] = explain(load_model(tmp_path, analyzer=analyzer), "o Ab gördü", positions=[1])
    assert [feature.name for feature in one.features] == ["Upper"]


def test_held_out_sentences_are_not_learned_from_even_when_repeated():
    sentences = corpus(0, 40)
    examples = gather_examples([sentences] * 2, [], None, Settings(holdout=0.25))
    assert examples.dev == sentences[30:]
    assert {one.words for one in examples.training} == {one.words for one in sentences[:30]}


def test_separate_corpora_are_aligned_and_give_only_their_own_labels():
    sentences = corpus(0, 30)
    entities = [Sentence(one.words, entities=one.entities) for one in sentences[:20]]
    treebank = [replace(one, candidates=None) for one in sentences[10:]]
    examples = gather_examples([entities], [treebank], None, Settings(holdout=0))
    kinds = [(bool(one.entities), bool(one.gold_analyses)) for one in examples.training]
    assert kinds == [(True, False)] * 10 + [(True, True)] * 10 + [(False, True)] * 10


def test_spare_names_are_analysed_and_only_those_that_could_occur_are_kept():
    names = [("Abba", "PER"), ("Abba'da", "LOC"), ("Şeda", "PER"), ("Cafe", "ORG")]
    others = [Sentence(("x", name), entities=(Region((1,), label),)) for name, label in names]
    examples = gather_examples([corpus(0, 30)], [], None, Settings(holdout=0), names=[others])
    [name] = examples.names
    assert (name.words, name.entities) == (("Abba",), (Region((0,), "PER"),))
    assert name.candidates and name not in examples.training


def test_unannotated_words_are_not_learned_as_no_entity_and_inner_entities_are_left_out():
    def partly(at, one):
        if at % 4:
            return replace(one, entities=(), unannotated=frozenset({1, 2}))
        outer = Region((1, 2), one.entities[0].label)
        return replace(one, entities=(Region((1,), "INNER"), outer))

    sentences = [partly(*pair) for pair in enumerate(corpus(0, 200))]
    tagger = train(sentences, holdout=0, swap_names=0.3, **SMALL)
    assert tagger.labels == ("LOC", "PER", "O")
    assert {one.positions for [one] in tagger.predict(corpus(1, 20))} == {(1, 2)}


def test_swapped_names_keep_spans_and_analyses_aligned(samples):
    names = {(s.text_at(at), label) for s in samples for at, label in s.entities}
    augmenter, rng = Augmenter(samples, swap_names=0.9, masked=0.15), np.random.default_rng(0)
    varied = [one for s in samples if "" not in (one := augmenter.vary(s, rng)).words]
    assert {one.words for one in varied} - {one.words for one in samples}
    analyses = {pair for s in samples for pair in zip(s.words, s.candidates, strict=True)}
    for one in varied:
        assert {(one.text_at(at), label) for at, label in one.entities} <= names
        assert set(zip(one.words, one.candidates, strict=True)) <= analyses


def test_vectors_keep_their_geometry_and_a_bad_line_is_named(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_bytes("\ufeff3 3\r\nKedi 1 0 0 \r\n\r\nköpek 0.9 0.1 0\r\ntaş 0 0 1".encode())
    cat, dog, stone = read_vectors(path, None, (), size=2).values()
    assert np.linalg.norm(cat - dog) < np.linalg.norm(cat - stone) / 5
    path.write_text("a 1 2\nb 1\n")
    with pytest.raises(InputError, match="line 2: expected a word and 2 numbers"):
        read_vectors(path, None, (), size=2)


def test_the_paper_preset_learns_from_each_sentence_once_and_unchanged(monkeypatch):
    seen, step = [], Trainer.step

    def recording_step(trainer, sentences, *arguments):
        assert trainer.average is trainer.network
        seen.extend(sentences)
        return step(trainer, sentences, *arguments)

    monkeypatch.setattr(Trainer, "step", recording_step)
    sentences = corpus(0, 200)
    tagger = train(sentences, preset="paper", holdout=0, **SMALL)
    assert Counter(seen) == Counter(sentences * SMALL["epochs"])
    assert evaluate(tagger, corpus(1, 50)).entities.f1 == 1


@pytest.mark.parametrize("addition", [{"stems": (4,)}, {"swap_names": 0.5}, {"memory": 9}])
def test_the_paper_preset_refuses_our_additions(addition):
    with pytest.raises(InputError, match="not part of the paper's recipe"):
        train(corpus(0, 9), preset="paper", **addition)
