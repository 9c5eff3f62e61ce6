"""What each rule does to a text, the file, and the model that uses them."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import lit_exseqreg as lx
from lit_exseqreg.rules import Rule, Rules
from lit_exseqreg.rules.rule import ACTIONS
from lit_exseqreg.rules.text import name_key
from lit_exseqreg.scoring.runner import Runner
from lit_exseqreg.storage import AnswerStore
from tests.toys import rule_tagger


def corrected(rules, marked, score=0.9):
    """Takes and returns a text whose spans are marked as in `[Oslo LOC]`."""
    text, spans = "", []
    for plain, name, label in re.findall(r"([^\[]*)(?:\[([^\]]*) (\w+)\])?", marked):
        text += plain + name
        spans += [(len(text) - len(name), len(text), label, score)] * bool(name)
    for start, end, label, _ in reversed(rules.apply(text, spans)):
        text = f"{text[:start]}[{text[start:end]} {label}]{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        (Rule("trim start", {"first": "the"}), "[The UN X], [the X]", "The [UN X], [the X]"),
        (Rule("trim end", {"last": "'s"}), "[Ann’s X] [Bo 's X]", "[Ann X]’s [Bo X] 's"),
        (Rule("trim end", {"last_shape": "a suffix"}), "[Van'da X]", "[Van X]'da"),
        (Rule("trim end", {"last": "市"}), "在[杭州市 X]", "在[杭州 X]市"),
        (Rule("extend start", {"before": "#"}), "#[Oslo X] a [Bo X]", "[#Oslo X] a [Bo X]"),
        (Rule("extend end", {}), "[A X] [B c Y] d", "[A B c X] d"),
        (Rule("extend over capitals", {}), "a Mr [Li X] Wu b", "a [Mr Li Wu X] b"),
        (Rule("join", {}), "[Bank X] of [Oslo Y]. [Bo X]", "[Bank of Oslo X]. [Bo X]"),
        (Rule("split", {"inner": ","}), "[Oslo, Norway X]", "[Oslo X], [Norway X]"),
        (Rule("drop", {"shape": "part of a word"}), "[Bo X]rrow [Bo X]", "Borrow [Bo X]"),
        (Rule("drop", {"score_below": 0.9}), "[Bo X]", "[Bo X]"),
        (Rule("drop", {"score_below": 0.95, "type": "X"}), "[Bo X] [Al Y]", "Bo [Al Y]"),
        (Rule("retype", {"before": "in"}, "Y"), "[Bo X] in [Oslo X]", "[Bo X] in [Oslo Y]"),
        (Rule("add", {"before": "@"}, "X"), "@bo_1 @ [a Y]l", "@[bo_1 X] @ [al X]"),
        (Rule("add", {}, "X"), "Al Bo, [Di Y] Ed", "[Al Bo X], [Di Y] Ed"),
    ],
)
def test_each_action_also_after_saving(rule, before, after, tmp_path):
    (path := tmp_path / "rules.json").write_text(Rules(general=[rule]).to_json(), "utf-8-sig")
    assert corrected(Rules.load(path), before) == after


def test_a_file_of_version_1_opens_and_applies():
    rules = Rules.load(Path(__file__).parent / "saved" / "version-1.json")
    before = "[the Alps GPE], [Bo's PERSON] lender, @ann, [Spring GPE]"
    assert corrected(rules, before) == "the [Alps LOC], [Bo PER]'s [lender PER], @[ann PER], Spring"


def test_any_rules_keep_spans_within_the_text_and_apart():
    rng, pieces = random.Random(0), ["Ann", "of", " ", " ", "\n", "'s", "@", ".", "7", "杭州", "É"]
    for _ in range(1_000):
        text = "".join(rng.choices(pieces, k=12))
        cuts = sorted(rng.sample(range(len(text) + 1), 6))
        spans = [(start, end, "X") for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
        general = [Rule(action, {}, "Y") for action in rng.sample(list(ACTIONS), 3)]
        found = Rules(general=general, names={"Ann": "Z", "7": "O"}).apply(text, spans)
        bounds = [0, *(at for span in found for at in span[:2]), len(text)]
        assert bounds == sorted(bounds) and all(span.start < span.end for span in found)


def test_types_are_renamed_and_unlisted_ones_are_left_alone():
    rules = Rules(types={"GPE": "LOC", "NORP": "O"}, general=[Rule("trim start", {})])
    assert corrected(rules, "[the US GPE] [Thai NORP] [the day DATE]") == (
        "the [US LOC] Thai [the day DATE]"
    )


def test_listed_names_are_tagged_or_dropped_but_not_inside_longer_spans():
    listed = {"Lender": "PER", "New York": "LOC", "New York Times": "ORG", "the Lender": "O"}
    rules = Rules(names={name_key(name): label for name, label in listed.items()})
    assert corrected(rules, "[the Lender ORG], LENDER, Lenders, New York Times") == (
        "the [Lender PER], [LENDER PER], Lenders, [New York Times ORG]"
    )
    assert corrected(rules, "[New York Bank ORG], [New X] York") == (
        "[New York Bank ORG], [New York LOC]"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "line 1"),
        ([], "the file must be an object"),
        ({"version": 2}, "upgrade"),
        ({"version": 1, "rule": []}, "not 'rule'"),
        ({"version": 1, "names": {"PER": "Ann"}}, "the names of PER must be a list"),
        ({"do": "eval"}, "'do' in rule 1 must be one of"),
        ({"do": "retype"}, "'to' in rule 1"),
        ({"do": "add", "to": "O"}, "use the action drop"),
        ({"do": "drop", "if": {}}, "not 'if'"),
        ({"do": "drop", "when": {"regex": ".*"}}, "not 'regex'"),
        ({"do": "drop", "when": {"shape": "big"}}, "not 'big'"),
        ({"do": "drop", "when": {"score_below": "0.5"}}, "must be a number"),
        ({"do": "drop", "when": {"score_below": 80}}, "from 0 to 1"),
        ({"do": "drop", "when": {"first": "Mr."}}, "one word or one sign"),
        ({"do": "drop", "when": {"type": "GPE"}}, "one of LOC, not 'GPE'"),
        ({"do": "add", "to": "LOC", "when": {"type": "LOC"}}, "not 'type'"),
        ({"version": 1, "names": {"LOC": ["Iraq"], "O": ["IRAQ"]}}, "both LOC and O"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_fault(content, message, tmp_path):
    if "do" in content:
        content = {"version": 1, "types": {"GPE": "LOC"}, "rules": [content]}
    (path := tmp_path / "mine.json").write_text(content if content == "{" else json.dumps(content))
    with pytest.raises(lx.InputError, match=rf"mine\.json: .*{message}"):
        lx.load_model(rule_tagger(), rules=path)


def test_rules_are_refused_where_they_cannot_act():
    classifier = lx.FunctionClassifier(lambda texts: [[1, 0]] * len(texts), ["A", "O"])
    with pytest.raises(lx.InputError, match="entity tagger"):
        lx.load_model(classifier, rules=Rules())
    with pytest.raises(lx.InputError, match="types GPE, and this one has PER, LOC"):
        lx.load_model(rule_tagger(), rules=Rules(types={"GPE": "LOC"}))
    document = type("Document", (), {"ents": []})
    scored = Rules(general=[Rule("drop", {"score_below": 0.5})])
    for rules in (scored, Rules(earlier=scored)):
        with pytest.raises(lx.InputError, match="need scores"):
            rules.apply("Ann", document)


def test_an_explanation_covers_the_model_and_the_rules():
    rules = Rules(general=[Rule("retype", {"before": "near"}, "LOC")])
    text, model = "she lives near Porto now", lx.load_model(rule_tagger(), rules=rules)
    [plain] = lx.explain(rule_tagger(), text)
    [found] = lx.explain(model, text)
    assert (plain.region.label, found.region.label) == ("PER", "LOC")
    assert found.probability == pytest.approx(plain.probability)
    weights = dict(zip((one.name for one in found.features), found.weights, strict=True))
    assert weights["near"] > 0 == weights["lives"]
    assert model.entities(text) == [(15, 20, "LOC", pytest.approx(plain.probability))]


def test_our_tagger_keeps_its_tags_as_features(turkish):
    model = lx.load_model(turkish, rules=Rules(types={"LOC": "PLACE"}))
    [found] = lx.explain(model, "Dün Ankara'ya gittim.")
    assert found.region.label == "PLACE"
    assert found.features[0].is_tag and any(found.weights)


def test_the_fingerprint_covers_the_model_and_the_rules():
    def fingerprint(version, label):
        model = lx.SpanFunction(lambda _: [], version=version)
        return lx.load_model(model, rules=Rules(names={"Ann": label})).fingerprint

    assert fingerprint(None, "PER") is None
    assert fingerprint("1", "PER") == fingerprint("1", "PER")
    assert len({fingerprint("1", "PER"), fingerprint("2", "PER"), fingerprint("1", "LOC")}) == 3


def test_stored_answers_are_not_reused_after_the_rules_change():
    model, store = lx.SpanFunction(lambda _: []), AnswerStore()
    for label in ("PER", "LOC"):
        runner = Runner(lx.load_model(model, rules=Rules(names={"Ann": label})), store)
        [answer] = runner.tag_texts([lx.Sentence(("Ann",))])
        assert [region.label for region in answer.found] == [label]


def test_a_service_imports_nothing_heavy():
    code = (
        "import sys, lit_exseqreg as lx; lx.Rules().apply('Ann', [(0, 3, 'PER')]);"
        "print({'torch', 'tensorflow', 'lit_nlp', 'pandas', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
