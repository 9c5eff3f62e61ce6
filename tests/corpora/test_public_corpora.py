import hashlib

import pytest

from lit_exseqreg.corpora import align, catalogue, load_corpus, load_labelled

# Sentences, words and entities.
COUNTS = {
    "tr-gungor:dev": (2_954, 39_187, 3_020),
    "tr-gungor:test": (2_915, 37_301, 2_765),
    "tr-wikiner:train": (17_967, 303_443, 51_764),
    "tr-wikiner:dev": (1_000, 16_658, 2_969),
    "tr-wikiner:test": (1_000, 17_275, 3_016),
    "tr-trmor:test": (1_286, 19_262, 0),
    "fi-finer:train": (13_497, 180_178, 17_646),
    "fi-finer:dev": (986, 13_564, 1_223),
    "fi-finer:test": (3_512, 46_363, 4_124),
    "fi-finer:wikipedia": (3_360, 49_752, 5_831),
    "fi-finer:finer-test": (3_512, 46_363, 3_808),
    "fi-finer:finer-wikipedia": (3_360, 49_752, 4_962),
    "fi-finer:gungor-nn-test": (3_512, 46_363, 4_226),
    "fi-finer:gungor-nn-wikipedia": (3_360, 49_752, 5_221),
    "fi-turku-ner:train": (12_217, 162_742, 9_380),
    "fi-turku-ner:dev": (1_364, 18_308, 1_063),
    "fi-turku-ner:test": (1_555, 21_064, 1_005),
    "fi-ud-tdt:dev": (1_364, 18_308, 0),
    "fi-ud-tdt:test": (1_555, 21_070, 0),
    "fi-ud-ftb:dev": (1_875, 15_726, 0),
    "fi-ud-ftb:test": (1_867, 16_286, 0),
    "fi-ud-pud:test": (1_000, 15_813, 0),
    "en-uner-ewt:dev": (2_001, 25_149, 966),
    "en-uner-ewt:test": (2_077, 25_097, 1_088),
    "hr-uner:train": (6_914, 152_857, 9_264),
    "hr-uner:dev": (960, 22_292, 1_373),
    "hr-uner:test": (1_136, 24_260, 1_536),
    "hr-ud:dev": (960, 22_292, 0),
    "hr-ud:test": (1_136, 24_260, 0),
    "en-wikigold:all": (1_696, 39_007, 3_558),
    "en-sec-filings:train": (1_164, 41_010, 1_168),
    "en-sec-filings:test": (303, 13_246, 318),
    "en-re3d:train": (765, 20_030, 2_718),
    "en-re3d:test": (200, 5_258, 676),
    "en-btc:a": (1_000, 16_612, 521),
    "en-btc:b": (2_000, 30_825, 1_610),
    "en-btc:h": (2_000, 29_476, 3_368),
}


@pytest.fixture
def load(corpora_folder):
    """Reads an entry from the data folder, so that a missing file is never downloaded."""
    return lambda name: load_corpus(corpora_folder / catalogue.entries()[name].path)


# Texts, and how many of them are positive.
LABELLED = {
    "sst2:train": (6_920, 3_610),
    "sst2-glue:train": (67_349, 37_569),
    "sst2:dev": (872, 444),
    "sst2:test": (1_821, 909),
    "toxicity-jigsaw-a:train": (2_367, 239),
    "toxicity-jigsaw-b:train": (1_000, 92),
    "toxicity-jigsaw-b:dev": (1_000, 77),
}


@pytest.mark.parametrize("name", LABELLED)
def test_labelled_checksums_and_counts(corpora_folder, name):
    entry = catalogue.entries()[name]
    assert hashlib.sha256((corpora_folder / entry.path).read_bytes()).hexdigest() == entry.sha256
    labels = [one.entities[0].label for one in load_labelled(corpora_folder / entry.path)]
    assert (len(labels), labels.count("1")) == LABELLED[name]


@pytest.mark.parametrize("name", [name for name in catalogue.entries() if name not in LABELLED])
def test_checksums_and_counts(corpora_folder, load, name):
    entry = catalogue.entries()[name]
    assert hashlib.sha256((corpora_folder / entry.path).read_bytes()).hexdigest() == entry.sha256
    sentences = load(name)
    words = sum(len(sentence.words) for sentence in sentences)
    entities = sum(len(sentence.entities or ()) for sentence in sentences)
    assert (len(sentences), words, entities) == COUNTS[name]
    assert {sentence.entities is not None for sentence in sentences} == {entities > 0}
    samples = {one.words for sample in catalogue.samples() for one in load_corpus(sample)}
    assert samples.isdisjoint(sentence.words for sentence in sentences)


@pytest.mark.parametrize("split", ["dev", "test"])
@pytest.mark.parametrize(("ner", "treebank"), [("fi-turku-ner", "fi-ud-tdt"), ("hr-uner", "hr-ud")])
def test_every_sentence_aligns(load, ner, treebank, split):
    aligned, left = align(load(f"{ner}:{split}"), load(f"{treebank}:{split}"))
    assert all(sentence.gold_analyses and all(sentence.gold_analyses) for sentence in aligned)
    assert left == []
