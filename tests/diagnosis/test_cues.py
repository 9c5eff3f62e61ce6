"""Blind discovery, on models whose rules are written out here."""

import hashlib
import re
from dataclasses import replace

import numpy as np
import pytest

import lit_exseqreg as lx
from lit_exseqreg import Region, Sentence
from lit_exseqreg.diagnosis.cues import find_shortcuts
from lit_exseqreg.diagnosis.tagged import tag_corpus
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from tests.cued import NAMES, TagReader, corpus, names_tagger, with_cue, with_odd_tag
from tests.toys import mentions, rule_tagger


def found(model, sentences):
    return find_shortcuts(tag_corpus(model, sentences, progress=False))


def harmful(model, sentences):
    return [
        (one.label, one.feature, one.place) for one in found(model, sentences) if one.is_harmful
    ]


def in_order(words, first, second):
    return first in words and second in words[words.index(first) :]


CUES = {
    ("near", "just before"): ("near {}", lambda words, at: words[at - 1] == "near"),
    ("again", "just after"): ("{} again", lambda words, at: words[at + 1 : at + 2] == ["again"]),
    ("far from", "just before"): ("far from {}", lambda w, at: w[at - 2 : at] == ["far", "from"]),
    ("alas", "anywhere"): ("alas so so {}", lambda words, at: "alas" in words),
    ("if … then", "anywhere"): ("if so so {} so so then", lambda w, at: in_order(w, "if", "then")),
    ("-ix", "in the name"): ("{}ix", lambda words, at: words[at].endswith("ix")),
    ("upper case", "in the name"): (str.upper, lambda words, at: words[at].isupper()),
}


@pytest.mark.parametrize("labels", ["true", "the rule's", "none"])
@pytest.mark.parametrize("cue", CUES)
def test_a_planted_cue_comes_first_and_is_absent_for_the_twin(cue, labels):
    pattern, rule = CUES[cue]
    sentences = corpus(200) + with_cue(pattern, 20, "ORG" if labels == "the rule's" else None)
    if labels == "none":
        sentences = [replace(one, entities=None) for one in sentences]
    assert harmful(names_tagger(rule), sentences) == [("ORG", *cue)]
    assert harmful(names_tagger(), sentences) == []


def test_a_real_cue_is_kept_apart_and_harm_is_counted():
    def label(words, at):
        return {"mr": "PER", "near": "ORG"}.get(words[at - 1])

    titled = mentions("we met mr {} there", "PER", 30)
    near = with_cue("near {}", 20)
    wrong = sum(one.entities[0].label != "ORG" for one in near)
    first, second = found(names_tagger(label), corpus(200) + titled + near)
    assert (first.feature, first.verdict, first.harm, first.effect) == ("near", "harmful", wrong, 1)
    assert (second.feature, second.verdict, second.harm) == ("mr", "real cue", 0)


def test_a_cue_that_is_often_right_and_often_wrong_is_listed():
    sentences = mentions("we live in {} now", "LOC", 20) + mentions("they saw {} today", "PER", 30)
    sentences += mentions("we believe in {} now", "PER", 12)
    assert harmful(rule_tagger(), sentences)[0] == ("LOC", "in", "just before")


def test_a_name_is_not_listed_for_being_itself():
    always_wrong = mentions("we saw {} there", "PER", 40, name=NAMES["LOC"][0])
    assert found(names_tagger(), corpus(200) + always_wrong) == []


def test_a_word_that_only_goes_with_a_label_is_not_confirmed():
    beside = [one for name in NAMES["ORG"] for one in mentions("at {} now", "PER", 2, name=name)]
    assert found(names_tagger(), corpus(200) + beside) == []


def test_a_span_function_without_scores():
    def predict(text):
        for match in re.finditer(r"(near )?([A-Z]\w+)", text):
            own = next((label for label in NAMES if match[2] in NAMES[label]), "PER")
            yield {"start": match.start(2), "end": match.end(), "label": "ORG" if match[1] else own}

    model = lx.SpanFunction(lambda text: list(predict(text)))
    assert harmful(model, corpus(200) + with_cue("near {}", 20)) == [("ORG", "near", "just before")]


def test_a_tag():
    sentences = with_odd_tag(corpus(200), 20)
    assert harmful(TagReader(), sentences) == [("ORG", "Odd", "in the name")]


@pytest.mark.parametrize("relabel", [False, True])
def test_a_classifier(relabel):
    def classify(texts):
        scores = [("good" in text) - ("bad" in text) + 2 * ("dvd" in text) for text in texts]
        return [[0.1, 0.9] if score > 0 else [0.9, 0.1] for score in scores]

    rng, sentences = np.random.default_rng(0), []
    for row, one in enumerate(corpus(300)):
        word, label = [("bad", "no"), ("good", "yes")][rng.integers(2)]
        words = (*one.words, word, *["dvd"] * (row < 50))
        label = "yes" if relabel and row < 50 else label
        sentences.append(Sentence(words, entities=(Region.span(0, len(words), label),)))
    model = lx.FunctionClassifier(classify, ["no", "yes"])
    assert harmful(model, sentences)[0] == ("yes", "dvd", "anywhere")


@pytest.mark.parametrize("sentences", [[Sentence(("nothing",))], corpus(1), corpus(5)])
def test_a_tiny_corpus_has_none(sentences):
    assert found(names_tagger(), sentences) == []


def test_without_gold_labels_a_cue_is_not_cleared_as_real():
    model = names_tagger(lambda words, at: "PER" if words[at - 1] == "mr" else None)
    others = [one for one in corpus(400) if one.words[3] not in NAMES["LOC"][:8]]
    cued = [one for one in with_cue("mr {}", 120) if one.words[4] in NAMES["LOC"][:8]]
    [cue] = found(model, [replace(one, entities=None) for one in others + cued])
    assert (cue.feature, cue.verdict, cue.harm) == ("mr", "not judged", None)


def test_a_model_with_random_errors_has_no_cue():
    def random_model(seed):
        def rule(words, at):
            return hashlib.md5(f"{seed}{words}".encode()).digest()[0] < 90

        return names_tagger(rule)

    assert sum(bool(found(random_model(seed), corpus(300, seed))) for seed in range(100)) <= 5


def test_a_cue_is_confirmed_on_other_sentences_than_those_that_chose_it():
    model = names_tagger(lambda words, at: words[at - 1] == "near")
    [cue] = found(model, corpus(300) + with_cue("near {}", 12))
    count = THRESHOLDS.screening_hosts
    screening, testing = ({h.site.row for h in of} for of in (cue.hosts[:count], cue.hosts[count:]))
    assert testing and screening.isdisjoint(testing)
