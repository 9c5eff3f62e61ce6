import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lit_exseqreg import Analysis, InputError, Region, Sentence, explain, load_corpus
from lit_exseqreg.features import Tags
from lit_exseqreg.scoring.black_box import BlackBox
from lit_exseqreg.scoring.model import Feature, Query

TAGS = st.lists(st.sampled_from(["Noun", "Prop", "A3sg", "Loc", "Verb", "never seen"]), max_size=5)
ANALYSES = st.builds(Analysis, st.sampled_from(["", "ev", "ankara"]), TAGS.map(tuple))
WORDS = st.lists(st.lists(ANALYSES, min_size=1, max_size=3).map(tuple), min_size=1, max_size=4)


@given(st.lists(WORDS, min_size=1, max_size=3), st.integers(0, 2**30), st.booleans())
@settings(max_examples=25)
def test_any_removals_give_what_plain_prediction_gives(turkish, sentences, seed, by_words):
    rng = np.random.default_rng(seed)
    queries = []
    for candidates in sentences:
        words = tuple(rng.choice(["Ali", "evde", "Van'da"], len(candidates)).tolist())
        sentence = Sentence(words, tuple(candidates))
        for _ in range(rng.integers(1, 3)):
            region = Region(tuple(sorted(set(rng.integers(len(words), size=2).tolist()))))
            features = tuple(Tags().at(sentence, region.positions))
            if by_words and rng.random() < 0.5:
                features += (Feature.word(sentence, rng.integers(len(words))),)
            queries.append(Query(sentence, region, features, rng.random((6, len(features))) < 0.5))
    plain = BlackBox.probabilities(turkish, queries)
    for fast, expected in zip(turkish.probabilities(queries), plain, strict=True):
        np.testing.assert_allclose(fast, expected, atol=1e-5)


def test_a_real_corpus_gives_what_plain_prediction_gives(turkish, corpora_folder, monkeypatch):
    sentences = load_corpus(corpora_folder / "tr-gungor/gungor.ner.test.14.only_consistent")[:60]
    fast = np.concatenate([one.effects for one in explain(turkish, sentences, regions="gold")])
    monkeypatch.setattr(type(turkish), "probabilities", BlackBox.probabilities)
    plain = np.concatenate([one.effects for one in explain(turkish, sentences, regions="gold")])
    assert np.abs(plain).max() > 0.05
    np.testing.assert_allclose(fast, plain, atol=1e-5)


@pytest.mark.parametrize("features", ["tags", "words"])
def test_results_do_not_depend_on_batches_or_order(turkish, samples, monkeypatch, features):
    def weights(sentences):
        found = explain(turkish, sentences, method="lime", features=features, samples=20)
        return {(one.sentence.words, one.region): one.weights for one in found}

    together = weights(samples[:10])
    monkeypatch.setattr(turkish, "batch_words", 5)
    apart = weights(samples[9::-1])
    assert together and together.keys() == apart.keys()
    for key, expected in together.items():
        np.testing.assert_allclose(apart[key], expected, atol=1e-5)


def test_more_tags_than_a_mask_holds_are_refused(turkish):
    sentence = Sentence(("a",), ((Analysis("a", tuple(map(str, range(41)))),),))
    with pytest.raises(InputError, match="41 tags in an analysis"):
        explain(turkish, sentence, positions=[0])
