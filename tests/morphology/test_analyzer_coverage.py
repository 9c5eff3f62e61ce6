from statistics import mean

import pytest

from lit_exseqreg.corpora import load_corpus
from lit_exseqreg.morphology import LexiconAnalyzer, harmonise


@pytest.mark.usefixtures("corpora_folder")
@pytest.mark.parametrize(
    ("training", "test"),
    [
        ("tr-gungor:dev tr-trmor:test", "tr-gungor:test"),
        ("fi-ud-tdt:dev fi-ud-pud:test fi-ud-ftb:dev fi-ud-ftb:test", "fi-ud-tdt:test"),
        ("hr-ud:dev", "hr-ud:test"),
    ],
)
def test_three_candidates_hold_the_gold_tags_of_94_percent(training, test):
    analyzer = LexiconAnalyzer.learn(harmonise(map(load_corpus, training.split())))
    tokens = [
        (gold, analyzer(word))
        for sentence in load_corpus(test)
        for word, gold in zip(sentence.words, sentence.gold_analyses, strict=True)
        if gold is not None
    ]
    assert mean(len(candidates) for _, candidates in tokens) <= 3
    assert mean(gold.tags in {a.tags for a in candidates} for gold, candidates in tokens) >= 0.94
