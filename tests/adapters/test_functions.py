import subprocess
import sys

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn_crfsuite import CRF

from lit_exseqreg import FunctionClassifier, FunctionTagger, InputError, explain
from tests.toys import IOB2


def templates(words):
    return [
        {"before": before, "title": word.istitle()}
        for before, word in zip(["^", *words], words, strict=False)
    ]


@pytest.fixture(scope="module")
def crf():
    sentences = [["we", verb, name] for verb in ("met", "visited") for name in ("Aa", "Bb")]
    tags = [["O", "O", "B-PER" if words[1] == "met" else "B-LOC"] for words in sentences]
    return CRF(c2=0.1).fit(list(map(templates, sentences)), tags)


def test_a_crfs_own_templates_are_the_features_removed(crf):
    tagger = FunctionTagger(crf.predict_marginals_single, crf.classes_, features=templates)
    [one] = explain(tagger, "we visited Oslo")
    rows = templates(["we", "visited", "Oslo"])
    original = crf.predict_marginals_single(rows)[2]["B-LOC"]
    del rows[2]["before"]
    effect = original - crf.predict_marginals_single(rows)[2]["B-LOC"]
    assert [feature.name for feature in one.features] == ["before", "title"]
    assert effect > 0.2 and one.effects[0] == pytest.approx(effect)


def test_removing_a_word_changes_its_neighbours_templates(crf):
    tagger = FunctionTagger(crf.predict_marginals_single, crf.classes_, features=templates)
    [one] = explain(tagger, "we visited Oslo", features="words")
    assert one.features[one.effects.argmax()].name == "visited"


def test_a_label_on_one_token():
    def senses(words):
        return [[0.9, 0.1] if "river" in words else [0.3, 0.7]] * len(words)

    tagger = FunctionTagger(senses, ["shore", "lender"])
    assert len(explain(tagger, "the river bank")) == 3
    [one] = explain(tagger, "the river bank", span="bank")
    assert one.label == "shore" and one.effects == pytest.approx([0, 0.6, 0])


def test_a_classifier_is_one_region_and_sees_the_text_as_typed():
    pipeline = make_pipeline(
        CountVectorizer(analyzer="char", ngram_range=(2, 2)), LogisticRegression()
    )
    pipeline.fit(["so good!", "so bad !"], ["yes", "no"])
    [one] = explain(FunctionClassifier(pipeline.predict_proba, pipeline.classes_), "so good!")
    expected = pipeline.predict_proba(["so good!", "good!", "so!", "so good"])[:, 1]
    assert (one.label, one.region.positions) == ("yes", (0, 1, 2))
    assert one.probability == pytest.approx(expected[0])
    assert one.effects == pytest.approx(expected[0] - expected[1:])


def test_a_retrained_model_is_asked_afresh():
    row = {"B-PER": 0.9, "O": 0.1}
    tagger = FunctionTagger(lambda words: [row], IOB2)
    assert [one.label for one in explain(tagger, "Ada")] == ["PER"]
    row["B-LOC"] = row.pop("B-PER")
    assert [one.label for one in explain(tagger, "Ada")] == ["LOC"]


def test_certain_probabilities_stay_finite():
    tagger = FunctionTagger(
        lambda words: [{"B-PER" if w == "Ada" else "O": 1} for w in words], IOB2
    )
    [one] = explain(tagger, "we met Ada")
    assert one.effects == pytest.approx([0, 0, 1])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([1, 2, 3, 4, 5], "logits=True"),
        ([0.5, 0.5], r"shape \(1, 2\)"),
        ([np.nan] * 5, "NaN"),
        ({"B-ORG": 1.0}, "name every label"),
        ("B-PER", "rows of numbers"),
    ],
)
def test_unusable_scores_are_refused(row, message):
    with pytest.raises(InputError, match=message):
        explain(FunctionTagger(lambda words: [row], IOB2), "Ada")


def test_explaining_a_function_loads_no_framework():
    program = (
        "import sys, lit_exseqreg as lx\n"
        "tagger = lx.FunctionTagger(lambda words: [[.2, .8]] * len(words), ['O', 'B-X'])\n"
        "assert lx.explain(tagger, 'a b', method='lime')\n"
        "print(sorted({'tensorflow', 'keras', 'torch', 'lit_nlp'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
