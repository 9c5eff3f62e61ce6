"""Learning finds real conventions and nothing else, and states what `evaluate` then gives."""

import json
import random
import re
from dataclasses import replace

import numpy as np
import pytest

import lit_exseqreg as lx
from lit_exseqreg.cli.main import main
from lit_exseqreg.core.documents import Document
from lit_exseqreg.diagnosis.rule_learning import _passages, learn_rules
from lit_exseqreg.diagnosis.rule_search import RuleSearch
from lit_exseqreg.diagnosis.tagged import tag_corpus
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.text.tokenizer import typed_sentence

PATTERNS = (
    "we saw the [{} LOC] today .",
    "so [{} PER] 's dog left .",
    "ask @ [{} PER] now .",
    "a [lender PER] met [{} PER] .",
    "they left in Spring for [{} LOC] .",
)


def made_up(rng):
    return "".join(rng.choice("bdklmnrstv") + rng.choice("aeiou") for _ in range(3)).title()


def document(marked):
    text, spans = "", []
    for plain, name, label in re.findall(r"([^\[]*)(?:\[([^\]]*) (\w+)\])?", marked):
        text += plain + name
        spans += [(len(text) - len(name), len(text), label)] * bool(name)
    sentence = typed_sentence(text).with_spans(spans)
    starts = tuple(at + 1 for at, word in enumerate(sentence.words[:-1]) if word == ".")
    return Document(marked, (replace(sentence, sentence_starts=starts),))


def corpus(seed=0, records=50, patterns=PATTERNS):
    rng = random.Random(seed)
    chosen = ([rng.choice(patterns) for _ in range(3)] for _ in range(records))
    return [document(" ".join(one.format(made_up(rng)) for one in own)) for own in chosen]


def other_conventions(text):
    """Takes in "the" and "'s", misses handles and "lender", and calls a season a place."""
    for found in re.finditer(r"(?<!@ )(the )?[A-Z]\w+( 's)?", text):
        is_place = found[1] or text[: found.start()].endswith(("for ", "in "))
        yield *found.span(), "GPE" if is_place else "PERSON", 0.9


MODEL = lx.SpanFunction(other_conventions)


def learned_from(model, documents, **thresholds):
    tagged = tag_corpus(model, documents, progress=False)
    return learn_rules(replace(tagged, thresholds=replace(THRESHOLDS, **thresholds)))


def counts(rules, documents, model=MODEL):
    scores = lx.evaluate(lx.load_model(model, rules=rules), documents).entities
    return scores.recall * scores.gold_entities, scores.gold_entities + scores.predicted_entities


def points(parts):
    right, total = map(sum, zip(*parts, strict=True))
    return 200 * right / total


@pytest.fixture(scope="module")
def learned():
    return learned_from(MODEL, corpus())


def test_conventions_become_general_rules_and_single_names_are_listed(learned):
    assert learned.rules.types == {"GPE": "LOC", "PERSON": "PER"}
    assert sorted(one.kind for one in learned.corrections) == ["add", "names", "trim", "trim"]
    assert {"lender": "PER", "Spring": "O"}.items() <= learned.rules.names.items()
    assert points([counts(learned.rules, corpus(seed=1))]) == 100


def test_each_correction_lists_the_regions_that_it_changes(learned):
    [trim] = [one for one in learned.corrections if "“the”" in one.description]
    sentences = [sentence for one in corpus() for sentence in one.sentences]
    rows = [row for row, one in enumerate(sentences) if "the" in one.words]
    change = (lx.Region((2, 3), "LOC"),), (lx.Region((3,), "LOC"),), True
    assert trim.changes == [(row, *change) for row in rows]


def test_the_stated_gain_is_what_evaluate_gives_on_each_fold_without_learning_from_it(learned):
    documents, plain, general, total = corpus(), [], [], []
    for start in range(0, 50, 10):
        held_out = documents[start : start + 10]
        rules = learned_from(MODEL, documents[:start] + documents[start + 10 :]).rules
        plain.append(counts(None, held_out))
        general.append(counts(replace(rules, names={}), held_out))
        total.append(counts(rules, held_out))
    assert learned.general.points == pytest.approx(points(general) - points(plain))
    assert learned.total.points == pytest.approx(points(total) - points(plain))
    assert sum(one.gain.points for one in learned.corrections) == pytest.approx(
        learned.total.points
    )
    assert 0 < learned.general.low < learned.general.points < learned.general.high


def test_the_commands_take_the_file(learned, tmp_path, capsys):
    (rules := tmp_path / "rules.json").write_text(learned.to_json(), encoding="utf-8")
    assert json.loads(learned.to_json())["version"] == 1
    with (data := tmp_path / "data.jsonl").open("w") as file:
        for text in (one.texts[0] for one in corpus()):
            spans = [[*text.character_span(at), label] for at, label in text.entities]
            print(json.dumps({"text": text.text, "label": spans}), file=file)

    def run(*arguments):
        status = main([*map(str, arguments), "--data", str(data), "--json"])
        return status, json.loads(capsys.readouterr().out)

    model = "py:tests.rules.test_learning:MODEL"
    before, after = (run("evaluate", "--model", model, *f)[1] for f in ([], ["--rules", rules]))
    assert 100 * (after["f1"] - before["f1"]) == pytest.approx(learned.total.points)
    assert run("diff", "--old", model, "--new", model, "--old-rules", rules)[0] == 2


def test_rules_learned_on_top_of_rules_replace_their_file(learned, tmp_path):
    partly = lx.load_model(MODEL, rules=replace(learned.rules, names={}))
    (path := tmp_path / "rules.json").write_text(learned_from(partly, corpus()).to_json(), "utf-8")
    assert points([counts(path, corpus(seed=1))]) == 100


def noisy_model(documents, share, seed):
    """Gives the gold answers, but misses or mistypes a share of them whatever their score."""
    rng, answers = random.Random(seed), {}
    for text in (one.texts[0] for one in documents):
        answers[text.text] = [
            (*text.character_span(at), label, rng.random())
            for at, gold in text.entities
            if (label := rng.choice(["PER", "LOC", None]) if rng.random() < share else gold)
        ]
    return lx.SpanFunction(answers.get)


@pytest.mark.parametrize(("share", "seed"), [(0, 0), *((0.4, seed) for seed in range(4))])
def test_a_perfect_model_or_one_with_random_errors_gets_no_rule(share, seed):
    # Capitalised words that are no names, and types that the context does not give away.
    documents = corpus(
        seed, patterns=[f"a {one} b ." for one in ("[{} PER]", "[{} LOC]", *["{}"] * 2)]
    )
    model = noisy_model(documents, share, seed)
    assert not learned_from(model, documents).corrections


def test_names_that_never_recur_gain_nothing_though_listing_them_would_fit_the_corpus():
    documents = corpus(patterns=["a [{} PER] b .", "a [{} LOC] b ."])
    found = learned_from(noisy_model(documents, 0.5, 0), documents)
    assert not found.rules.names and found.total == found.general


def test_the_folds_reject_what_a_lax_search_finds_in_random_errors():
    for seed in range(4):
        documents = corpus(seed, patterns=["a [{} PER] b .", "a [{} LOC] b .", *["a {} b ."] * 2])
        lax = {"rule_evidence": 0, "least_rule_points": (0, -100), "large_rule_points": -100}
        assert not learned_from(noisy_model(documents, 0.8, seed), documents, **lax).corrections


@pytest.mark.parametrize(("records", "kinds"), [(400, ["trim"]), (50, ["trim", "drop"])])
def test_a_rule_that_drops_spans_needs_a_large_gain_and_else_is_not_in_the_total(records, kinds):
    rng, documents = random.Random(2), corpus(records=records, patterns=PATTERNS[:1])
    for at in range(0, records, records // 10):
        documents[at] = document(f"we live in {made_up(rng)} .")
    found = learned_from(MODEL, documents)
    assert [one.kind for one in found.corrections] == kinds
    real = points([counts(found.rules, documents)]) - points([counts(None, documents)])
    assert found.total.points == pytest.approx(real)


def searched(documents, left_out=(), **thresholds):
    """What the search chooses from a whole corpus, before the folds check it."""
    tagged = tag_corpus(MODEL, documents, progress=False)
    rules = lx.Rules(types=tagged.types.names | dict.fromkeys(left_out, "O"))
    passages = list(_passages(tagged, rules))
    return RuleSearch(tagged.types.shared, replace(THRESHOLDS, **thresholds)).choose(
        passages, without=""
    )


def test_a_convention_of_one_document_or_of_two_names_is_no_rule():
    plain, rng = corpus(patterns=["they left for [{} LOC] ."]), random.Random(1)
    odd = [f"we saw the [{made_up(rng)} LOC] ." for _ in range(10)]
    assert searched([*plain, *map(document, odd)])
    assert not searched([*plain, document(" ".join(odd))])
    assert not searched([*plain, *map(document, odd[:2] * 3)], rule_evidence=0)


def test_a_type_that_is_left_out_does_not_change_the_search():
    documents = corpus(patterns=["we saw the [{} LOC] at 1 , 2 , 3 , 4 , 5 and 6 ."])
    chosen = searched(documents, least_rule_points=(60, 0))
    assert chosen and chosen == searched(documents, ["MISC"], least_rule_points=(60, 0))


def test_the_interval_is_for_the_difference_between_two_samples(learned):
    before, after = (
        tag_corpus(lx.load_model(MODEL, rules=rules), corpus(), progress=False).counts()
        for rules in (None, learned.rules)
    )
    by_document = np.hstack([before, after]).reshape(50, 3, 6).sum(axis=1)
    rest = by_document.sum(axis=0) - by_document
    gains = 200 * (rest[:, 3] / rest[:, 4:].sum(axis=1) - rest[:, 0] / rest[:, 1:3].sum(axis=1))
    jackknife_error = gains.std() * 49**0.5
    reach = learned.total.high - learned.total.points
    assert reach == pytest.approx(1.96 * 2**0.5 * jackknife_error, rel=0.2)


def test_spans_on_a_type_that_the_model_lacks_are_not_dropped():
    documents = corpus(patterns=["we left for [{} LOC] .", *["we live in [{} CITY] ."] * 9])
    model = lx.SpanFunction(lambda text: [(a, b, "LOC") for a, b, *_ in other_conventions(text)])
    assert not learned_from(model, documents).corrections


def test_unannotated_words_are_no_evidence():
    documents = corpus(patterns=["they left for [{} LOC] .", "we live in {} ."])
    assert [one.kind for one in learned_from(MODEL, documents).corrections] == ["drop"]
    texts = (one.texts[0] for one in documents)
    partial = [replace(one, unannotated=frozenset(range(len(one.words)))) for one in texts]
    assert not learned_from(MODEL, [Document("", (one,)) for one in partial]).corrections


@pytest.mark.parametrize("records", [1, 2, 6])
def test_a_tiny_corpus_is_no_error(records):
    found = learned_from(
        MODEL, [document(PATTERNS[0].format("Oslo")), *corpus(records=records - 1)]
    )
    assert found.total.points >= 0 and found.rules.types


def test_a_stated_gain_leaves_out_places_on_the_corpus_s_finer_type_as_the_score_does():
    patterns = ["we saw the [{} LOC] today .", "they left for [{} GPE] ."]
    model = lx.SpanFunction(lambda text: [(a, b, "LOC") for a, b, *_ in other_conventions(text)])
    documents = corpus(patterns=patterns)
    found = learned_from(model, documents)
    assert [one.kind for one in found.corrections] == ["trim"]
    assert lx.evaluate(model, documents).entities.f1 == 0
    assert found.total.points == pytest.approx(100)
