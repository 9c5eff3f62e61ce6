from dataclasses import replace

import numpy as np
import pytest

import lit_exseqreg as lx
from lit_exseqreg.diagnosis.causes import find_cause, find_causes
from lit_exseqreg.diagnosis.doubts import find_doubts, with_margins
from lit_exseqreg.diagnosis.margins import margins
from lit_exseqreg.diagnosis.probes import run_probes
from lit_exseqreg.diagnosis.tagged import tag_corpus
from lit_exseqreg.findings.experiments import names_or_context
from lit_exseqreg.text.names import Mention
from tests.toys import mentions, rule_tagger

PEOPLE = mentions("we met {} today", "PER", 12)
KNOWN = {sentence.words[2] for sentence in PEOPLE}


def tagger(is_person):
    def scores(words):
        pairs = zip(["", *words], words, strict=False)
        return [[0.1, 0.9] if is_person(before, word) else [0.9, 0.1] for before, word in pairs]

    return lx.FunctionTagger(scores, ["O", "B-PER"])


def plain(text):
    return lx.Sentence(tuple(text.split()), entities=())


def person(pattern, name):
    return mentions(pattern, "PER", 1, name)[0]


@pytest.mark.parametrize(
    ("is_person", "sentence", "cause"),
    [
        (lambda _, word: word in KNOWN, person("we met {} today", "Zed"), "name"),
        (lambda _, word: word in {*KNOWN, "May"}, plain("it is May now"), "name"),
        (lambda before, _: before == "met", person("we saw {} today", "Zed"), "context"),
        (lambda before, _: before == "met", plain("we met resistance today"), "context"),
        (lambda _, word: word.istitle(), person("we met {} today", "zed"), "casing"),
        (lambda _, word: word.istitle(), person("we met {} today", "ZED"), "casing"),
        (lambda _, word: word.istitle(), plain("it is Great now"), "casing"),
        (
            lambda before, word: before == "met" or word in KNOWN,
            person("we saw {} today", "Zed"),
            "combination",
        ),
        (
            lambda before, word: before == "met" and word in KNOWN,
            person("we saw {} today", "Zed"),
            "no cause found",
        ),
    ],
)
def test_the_cause_is_the_planted_fault_and_its_repair_works(is_person, sentence, cause):
    model = tagger(is_person)
    tagged = tag_corpus(model, [*PEOPLE, sentence])
    [(error, found)] = find_causes(tagged).items()
    assert found.name == cause
    assert find_cause(tagged, sentence, error) == found
    if cause == "no cause found":
        assert found.repair is None
    else:
        [predicted] = model.predict([found.repair.sentence])
        assert (found.repair.region in predicted) if error.gold else not predicted


def test_single_letters_are_not_recased_or_used_as_controls():
    words = ("we", "met", "Zed", "s", "today")
    possessive = lx.Sentence(words, entities=(lx.Region((2, 3), "PER"),))
    model = lx.FunctionTagger(
        lambda words: [{"I-PER" if w.istitle() and w != "I" else "O": 1} for w in words],
        ["O", "B-PER", "I-PER"],
    )
    corpus = [possessive, plain("we like Tea"), *PEOPLE, *[plain("so I think")] * 9]
    found = list(find_causes(tag_corpus(model, corpus)).values())
    assert [cause.name for cause in found] == ["name", "casing"]


def test_a_morphological_cause_is_repaired_by_deleting_tags(turkish, samples):
    tagged = tag_corpus(turkish, samples)
    found = [(e, c) for e, c in find_causes(tagged).items() if c.name == "morphology"]
    assert found
    for error, cause in found:
        sentence, region = cause.repair
        assert sentence.words == samples[error.row].words
        assert not any(one.tags for at in region.positions for one in sentence.candidates[at])


@pytest.mark.parametrize(
    ("is_person", "unseen", "alone", "verdict"),
    [
        (lambda _, word: word in KNOWN, -1, 0, "remembers names more"),
        (lambda before, _: before == "met", 0, -1, "reads the context more"),
    ],
)
def test_probes_tell_names_from_context(is_person, unseen, alone, verdict):
    probes = run_probes(tag_corpus(tagger(is_person), PEOPLE))
    changes = {probe.name: probe.change for probe in probes if probe.label == "PER"}
    assert (changes["unseen names"], changes["neutral context"]) == (unseen, alone)
    assert verdict in names_or_context(probes)


def test_the_lower_case_probe_equals_evaluating_on_lower_cased_names(turkish, samples):
    def lowered(sentence):
        names = {at for entity in sentence.entities for at in entity.positions}
        words = (
            word.replace("I", "ı").replace("İ", "i").lower() if at in names else word
            for at, word in enumerate(sentence.words)
        )
        return lx.Sentence(tuple(words), entities=sentence.entities)

    probe = run_probes(tag_corpus(turkish, samples))[0]
    assert probe.before.mean() == lx.evaluate(turkish, samples).entities.recall
    assert probe.after.mean() == lx.evaluate(turkish, [*map(lowered, samples)]).entities.recall
    assert probe.interval[0] < probe.change < probe.interval[1] < 0


def test_a_made_up_name_keeps_its_case_and_its_suffix(turkish, samples):
    inventor = tag_corpus(turkish, samples).inventor
    name = Mention(lx.Sentence(("Ankara'dan",)), lx.Region((0,), "LOC"))
    [edit] = inventor.edits(name)
    [word] = edit.words
    assert word.endswith("ra'dan") and word[0].isupper()
    assert not any(word in sentence.text for sentence in [*samples, name.sentence])


def test_a_margin_is_the_log_ratio_of_the_two_answers():
    tagged = tag_corpus(rule_tagger(), [person("we believe in {} now", "Zed")])
    assert list(margins(tagged, tagged.errors).values()) == pytest.approx(
        [np.log(0.94 / 0.04)], abs=0.1
    )


def test_a_label_is_doubted_only_if_the_rest_of_the_corpus_contradicts_it():
    annas = mentions("we met {} today", "PER", 40, "Anna")
    forgotten, unknown = replace(annas[0], entities=()), person("we met {} today", "Zed")
    tagged = tag_corpus(tagger(lambda _, w: w == "Anna"), [unknown, forgotten, *annas])
    doubts = with_margins(find_doubts(tagged), margins(tagged, tagged.errors))
    assert [(one.error.row, one.is_probable, one.votes.for_model) for one in doubts] == [
        (1, True, 40),
        (0, False, 0),
    ]


def test_a_spurious_entity_that_is_right_elsewhere_is_not_blamed_on_the_name():
    corpus = [person("we met {} today", "Ann")] * 5 + [plain("so Ann left"), *PEOPLE]
    [cause] = find_causes(tag_corpus(tagger(lambda _, word: word.istitle()), corpus)).values()
    assert cause.name == "gold label" and "5 of its 5 other places" in cause.description


def test_a_name_that_the_gold_labels_miss_is_not_blamed_on_letter_case():
    model = tagger(lambda before, word: word.istitle() and (before == "met" or len(word) > 7))
    corpus = [plain("they met Zedekiah here"), plain("so it goes on and on"), *PEOPLE]
    [cause] = find_causes(tag_corpus(model, corpus)).values()
    assert cause.name != "casing"


def test_a_probes_interval_draws_the_mentions_of_a_name_together():
    model = tagger(lambda _, word: word in ("Ann", "ann", "Bob"))
    corpus = [person("we met {} today", name) for name in ("Ann", "Bob")] * 100
    probe = run_probes(tag_corpus(model, corpus))[0]
    assert (probe.change, probe.interval) == (-0.5, (-1, 0))
