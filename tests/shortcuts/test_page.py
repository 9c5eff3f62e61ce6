import re

import numpy as np
import pytest

from lit_exseqreg import Region, Sentence
from lit_exseqreg.display.weights import SUPPORTING, UNSIGNED
from lit_exseqreg.methods import Target
from lit_exseqreg.scoring.model import Feature
from lit_exseqreg.shortcuts import MethodScores, Results, Shortcut
from lit_exseqreg.shortcuts.page import render_page
from lit_exseqreg.shortcuts.scoring import BenchmarkCase, MethodRun, chance_scores
from lit_exseqreg.shortcuts.verification import ModelScores


def page(hits, *, count=100, words=10, decisive=None, problems=(), unsigned=()):
    """`hits` has the examples on which each method puts the planted word first, not last.

    Each method makes fewer queries than the one before. With `decisive`, the run has only labels.
    """
    sentence = Sentence(("zeroa", *["word"] * (words - 1)))
    features = tuple(Feature.word(sentence, at) for at in range(words))
    target = Target(sentence, Region.span(0, words, "bad"), features, None)
    planted = np.arange(words) == 0
    cases = [
        BenchmarkCase(row, target, np.ones(words, bool), planted, not decisive or row in decisive)
        for row in range(count)
    ]
    runs = {
        name: MethodRun([planted == (row in rows) for row in range(count)], 9 - at, 0)
        for at, (name, rows) in enumerate(hits.items())
    }
    runs = {
        name: one._replace(weights=np.float64(one.weights).tolist(), is_signed=name not in unsigned)
        for name, one in runs.items()
    }
    sizes = dict.fromkeys(["training_texts", "synthetic_test_texts", "ordinary_test_texts"], 1)
    run = {"model": "ours", "seed": 0, "labels_only": bool(decisive), **sizes}
    results = Results(
        Shortcut("classification", "single", "words", ("bad", "good")),
        list(problems),
        *[ModelScores(1, 0.5, 0.9, None)] * 2,
        chance_scores(cases),
        {name: MethodScores.of(one, cases) for name, one in runs.items()},
        list(range(count)),
        run | {"decisive_examples": sum(case.decisive for case in cases)},
    )
    return render_page(results, cases, runs)


def advice(html):
    [text] = re.findall(r'id="advice".*?>(.*?)</p>', html, re.DOTALL)
    return " ".join(re.sub("</?b>", "", text).split())


def test_a_clear_winner_is_named_with_its_precision():
    assert advice(page({"weak": range(60), "strong": range(95)})) == (
        "Trust strong for this model: it puts 95% of the planted words first, where chance gives "
        "10%, and every other method is clearly behind."
    )


@pytest.mark.parametrize(
    "hits, options, parts",
    [
        ({"dear": range(100), "cheap": range(100)}, {}, ["Trust cheap", "dear does about as well"]),
        ({"a": range(90), "b": range(3, 92)}, {}, ["Trust a", "b does about as well"]),
        (dict.fromkeys("abcd", range(100)), {}, ["Trust d", "3 other methods do about as well"]),
        ({"a": range(100), "random": range(100)}, {}, ["Trust a", "no other method was run"]),
        ({"a": range(60), "b": range(9)}, {}, ["No method in this run", "the best, a, puts 60%"]),
        ({"a": range(16)}, {"count": 20, "words": 1}, ["No method in this run"]),
        ({"a": range(5), "b": ()}, {"count": 5}, ["cannot say", "too few examples"]),
        ({"a": range(100)}, {"decisive": range(5)}, ["cannot say", "too few decisive examples"]),
        ({"random": range(100)}, {}, ["cannot say", "too few methods"]),
        ({}, {"count": 0, "problems": ["it failed"]}, ["cannot say", "not verified"]),
    ],
)
def test_the_advice_claims_no_more_than_the_run_shows(hits, options, parts):
    text = advice(page(hits, **options))
    assert [part for part in parts if part not in text] == [], text


def test_without_scores_the_decisive_examples_decide():
    html = page({"overall": range(20, 100), "decisive": range(40)}, decisive=range(40))
    assert advice(html).startswith("Trust decisive for this model, where the planted rule changes")
    assert re.findall(r'"name">(\w+)</td><td class="number"><b>(.*?)<', html) == [
        ("decisive", "1.000"),
        ("overall", "0.500"),
    ]


def test_weights_without_a_sign_are_not_painted_as_support():
    html = page({"sizes": range(100), "signed": range(99)}, unsigned=["sizes"])
    rows = dict(re.findall(r"<tr><th>(\w+)</th>(.*?)</tr>", html, re.DOTALL))
    assert UNSIGNED in rows["sizes"] and SUPPORTING not in rows["sizes"]
    assert SUPPORTING in rows["signed"] and UNSIGNED not in rows["signed"]
    assert 'title="+1"' in rows["signed"] and 'title="+' not in rows["sizes"]
