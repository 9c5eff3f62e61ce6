"""Findings that need no experiment, from answers whose faults are known."""

from dataclasses import replace

import numpy as np
import pytest
from seqeval.metrics import classification_report, f1_score

from lit_exseqreg import Region, Sentence
from lit_exseqreg.core.documents import Document, single_documents
from lit_exseqreg.core.spans import iobes_tags
from lit_exseqreg.diagnosis.doubts import find_doubts
from lit_exseqreg.diagnosis.experiments import Diagnosis
from lit_exseqreg.diagnosis.rule_learning import learn_rules
from lit_exseqreg.diagnosis.training import TrainingData
from lit_exseqreg.findings import Entities, select_findings
from lit_exseqreg.matching.tagging import match_predictions

TYPES = ("PER", "LOC", "ORG")


def word(rng):
    return "".join(rng.choice(list("bdeghklmnoprstuv"), 7))


def sentence(name, label, before="met", after="then"):
    words = ("we", "also", before, *name.split(), after, "too")
    return Sentence(words, entities=(Region.span(3, len(words) - 2, label),) * bool(label))


def corpus(count, seed=0, label=None, recase=str.title, **neighbours):
    rng = np.random.default_rng(seed)
    return [
        sentence(
            recase(" ".join(word(rng) for _ in range(rng.integers(1, 4)))),
            label or TYPES[rng.integers(3)],
            **{
                "before": str(rng.choice(["the", "the", "the", "in", "of", "with", ","])),
                "after": str(rng.choice([".", ".", "'s", "said", "and"])),
            }
            | neighbours,
        )
        for _ in range(count)
    ]


def changed(sentences, start=0, end=0, label=None):
    def moved(one):
        return Region.span(
            one.positions[0] + start, one.positions[-1] + 1 + end, label or one.label
        )

    return [replace(s, entities=tuple(map(moved, s.entities))) for s in sentences]


def missed(sentences):
    return [replace(one, entities=()) for one in sentences]


def matched(gold, said):
    documents = gold if isinstance(gold[0], Document) else single_documents(gold)
    return match_predictions(documents, single_documents(said))


def findings(gold, said, train=None, by=()):
    matching = matched(gold, said)
    entities = Entities(matching, by, train and TrainingData(train, matching.types))
    return select_findings(entities, Diagnosis.before_experiments(matching))


def points(gold, said):
    tags = ([iobes_tags(s.entities, len(s.words)) for s in side] for side in (gold, said))
    return 100 * f1_score(*tags)


def with_random_errors(sentences, rng):
    faults = [missed, lambda s: changed(s, -1), lambda s: changed(s, 0, 1)]
    faults += [lambda s: changed(s, label=TYPES[rng.integers(3)])]
    faults += [lambda s: changed(s, len(s[0].entities[0].positions) > 1)]
    return [faults[rng.integers(5)]([one])[0] if rng.random() < 0.4 else one for one in sentences]


RIGHT = corpus(150, before="met", after="then")


def test_random_errors_are_no_convention_and_no_slice():
    gold = corpus(120)
    runs = [findings(gold, with_random_errors(gold, np.random.default_rng(n))) for n in range(100)]
    kinds = [{one.kind for one in found} for found in runs]
    assert sum("convention" in own for own in kinds) <= 5
    assert sum(bool(own & {"slice", "type", "names", "gold labels"}) for own in kinds) <= 5
    assert sum("confusion" in own for own in kinds) <= 5


def test_a_convention_is_priced_as_seqeval_scores_its_repair():
    the, possessive = (
        corpus(30, 1, before="the", after="then"),
        corpus(10, 2, before="met", after="'s"),
    )
    other = corpus(8, 3)
    gold = RIGHT + the + possessive + other
    said = RIGHT + changed(the, -1) + changed(possessive, 0, 1) + missed(other)
    first = findings(gold, said)[0]
    assert first.title.startswith("The model includes a leading “the” or a final “'s” in names")
    assert first.rows == list(range(150, 190))
    assert first.points == pytest.approx(points(gold, gold[:190] + said[190:]) - points(gold, said))
    assert first.price.low < first.points < first.price.high
    assert findings(said[:190], gold[:190])[0].title.startswith("The model leaves a leading “the”")


def test_titles_are_a_convention_though_none_is_frequent():
    rng = np.random.default_rng(1)
    titled = [corpus(1, n, "PER", before=word(rng).title())[0] for n in range(1, 13)]
    [finding] = findings(RIGHT + titled, RIGHT + changed(titled, -1))
    assert "a leading capitalised word like" in finding.title and len(finding.errors) == 12


def test_a_broad_slice_does_not_outrank_the_fact_behind_it():
    lower, handles = corpus(25, 1, "ORG", str.lower), [sentence("@", "ORG")] * 40
    found = findings(RIGHT + lower + handles, RIGHT + missed(lower + handles))
    assert [(one.kind, len(one.errors)) for one in found] == [("names", 40), ("slice", 25)]
    assert "“@” as ORG 40 times, and the model never agrees" in found[0].title
    assert "none of the 25 entities in lower case" in found[1].title


def test_a_type_is_priced_at_doing_as_well_as_the_rest():
    people, places = corpus(100, 1, "PER"), corpus(100, 2, "LOC")
    said = missed(people[:10]) + people[10:] + missed(places[:60]) + places[60:]
    finding = findings(people + places, said)[0]
    assert "40 of the 100 LOC entities (40%, against 90% of the others)" in finding.title
    level = said[:110] + places[10:]
    assert finding.points == pytest.approx(
        points(people + places, level) - points(people + places, said)
    )


def test_two_repeated_names_do_not_make_their_slice_weak():
    rare = [sentence("xerox", "ORG"), sentence("kodak", "ORG")] * 4
    others = corpus(200, 1)
    found = findings(others + rare, missed(others[:50]) + others[50:] + missed(rare))
    assert "slice" not in {one.kind for one in found}


def test_length_is_not_blamed_for_the_gap_between_handles_and_other_names():
    handles = [sentence(word(np.random.default_rng(n)).title(), "PER", "@") for n in range(150)]
    names = corpus(200, 1, "PER", before="met")
    found = findings(handles + names, handles + names[:30] + missed(names[30:]))
    assert found and not any(" words" in one.title for one in found)
    long = [one for one in names if len(one.entities[0].positions) == 3]
    said = [missed([one])[0] if one in long else one for one in names]
    assert "of three words" in findings(handles + names, handles + said)[0].title


def test_a_slice_gives_the_shares_behind_its_price_if_other_findings_change_them():
    lower, signs = corpus(25, 1, "ORG", str.lower), [sentence("@", "ORG")] * 50
    weak = findings(RIGHT + lower + signs, RIGHT + missed(lower + signs))[1]
    assert "against 75% of the others" in weak.title
    assert "0% are right against 100% of the others, and the price" in weak.detail


def test_a_name_that_one_sentence_repeats_is_no_finding():
    chant = Sentence(("Nicola", "out") * 8, entities=[Region((2 * n,), "PER") for n in range(8)])
    found = findings([*RIGHT, chant], RIGHT + missed([chant]))
    assert "names" not in {one.kind for one in found}


def test_no_imbalance_appears_because_other_findings_took_the_spurious_answers():
    signs, lost = [sentence("@", "PER")] * 200, corpus(30, 1, before="met")
    extra = [sentence("Party", "ORG")] * 40
    gold, said = RIGHT + signs + lost, RIGHT + missed(signs + lost)
    assert "balance" in {one.kind for one in findings(gold, said)}
    assert "balance" not in {one.kind for one in findings(gold + missed(extra), said + extra)}


def test_a_document_is_not_named_for_a_gap_that_all_the_errors_do_not_show():
    gold = corpus(600, 1)
    documents = [Document(f"d{n}", tuple(gold[30 * n : 30 * n + 30])) for n in range(20)]
    said = missed(gold[:8]) + gold[8:]
    assert "document “d0”" in findings(documents, said)[0].title
    # Each other document now has as many errors, which another finding takes.
    for n, one in enumerate(documents[1:], 1):
        documents[n] = replace(one, texts=(*one.texts, *corpus(12, 50 + n, recase=str.lower)))
    said = said[:30] + [s for d in documents[1:] for s in (*d.texts[:30], *missed(d.texts[30:]))]
    assert [one.title for one in findings(documents, said) if "document" in one.title] == []


def test_an_entity_inside_its_neighbours_answer_is_not_called_missed():
    gold = [
        replace(s, entities=(Region((2,), "PER"), *s.entities))
        for s in corpus(30, 1, "PER", before="@")
    ]
    said = [replace(s, entities=(Region.span(2, len(s.words) - 2, "PER"),)) for s in gold]
    details = " ".join(one.detail for one in findings(RIGHT + gold, RIGHT + said))
    assert "30 joined to another entity" in details and "missed" not in details


def test_a_fields_gap_is_no_finding_if_one_document_makes_it():
    gold = corpus(400, 1)

    def titles(bad):
        documents = [
            Document(f"d{n}", tuple(gold[10 * n : 10 * n + 10]), {"desk": "ab"[n < 4]})
            for n in range(40)
        ]
        said = [missed([one])[0] if row in bad else one for row, one in enumerate(gold)]
        return [one.title for one in findings(documents, said, by=["desk"])]

    [title] = titles(range(10))
    assert "none of the 10 entities in document “d0”" in title
    [title] = titles(range(0, 40, 2))
    assert "20 of the 40 entities where desk is “b”" in title


def test_strings_that_carry_a_score_are_named_with_the_score_without_them():
    roles, people = [sentence("Borrower", "PER")] * 90, corpus(10, 1, "PER")
    places = corpus(10, 2, "LOC")
    [finding] = findings(roles + people + places, roles + missed(people) + places)
    assert finding.title.startswith("The PER score rests on “Borrower”, 90% of its entities")
    assert f"is {points(people + places, missed(people) + places) / 100:.2f} and" in finding.detail


def test_a_gap_in_the_gold_labels_is_not_blamed_on_the_model():
    iraq = [sentence("Iraq", "LOC")] * 26
    [finding] = findings(RIGHT + iraq[:20] + missed(iraq[20:]), RIGHT + iraq)
    assert finding.kind == "gold labels" and "In 6 of them it leaves out a name" in finding.detail
    assert "20 times as the model, 5 as this gold label" in finding.example.note


def test_doubtful_gold_labels_are_priced_at_relabelling_them():
    signs, lost = [sentence("@", "PER")] * 100, corpus(100, 1)
    gold, said = RIGHT + lost + missed(signs[:80]) + signs[80:], RIGHT + missed(lost + signs)
    [finding] = [one for one in findings(gold, said) if one.kind == "gold labels"]
    assert "20 of them on “@”" in finding.title
    relabelled = RIGHT + lost + missed(signs)
    assert finding.points == pytest.approx(points(relabelled, said) - points(gold, said))


def test_a_confusion_counts_the_errors_that_other_findings_have_too():
    states, jordan = corpus(30, 1, "ORG", before="met"), [sentence("Jordan", "ORG")] * 12
    found = findings(RIGHT + states + jordan, RIGHT + changed(states + jordan, label="LOC"))
    assert "takes 42 of" in found[0].title and "Other findings have 12 of" in found[0].detail


def test_a_possessive_does_not_make_a_name_capitalised():
    gold = [sentence("tony 's", "ORG")]
    assert Entities(matched(gold, gold)).slices["letter case"].tolist() == ["in lower case"]


def test_a_finding_says_what_its_errors_share():
    handles = corpus(30, 1, "PER", before="@", after="then")
    finding = findings(RIGHT + handles, RIGHT + changed(handles, label="ORG"))[0]
    assert finding.kind == "confusion" and "100% are on entities after “@”" in finding.detail


def test_names_that_a_convention_spoils_count_as_found_when_slices_are_compared():
    long = corpus(70, 1, recase=lambda name: f"{name} Of The West".title(), before="the")
    said = missed(RIGHT[:30]) + RIGHT[30:] + changed(long[:55], -1) + missed(long[55:])
    assert [one.kind for one in findings(RIGHT + long, said) if "words" in one.title] == []


def test_full_stops_do_not_vote_on_a_name():
    gold = [sentence("William L .", "PER"), *corpus(50, after=".")]
    [doubt] = find_doubts(matched(gold, changed(gold[:1], 0, -1) + gold[1:]))
    assert doubt.votes == (0, 0) and not doubt.is_probable


def test_a_rare_phrase_is_doubted_more_if_the_corpus_labels_its_words_as_the_model_does():
    known, new = sentence("Old Leeds", "PER"), sentence("Ann Lee", "PER")
    places = [sentence("Old York", "LOC"), sentence("Leeds", "LOC")] * 5
    said = changed([new, known], label="LOC") + places
    first, second = find_doubts(matched([new, known, *places], said))
    assert first.error.row == 1 and first.score > second.score
    assert first.votes == (0, 0) and not first.is_probable


def test_training_shows_a_convention_mixed_labels_and_unseen_names():
    signs, mixed = [sentence("@", "PER")] * 30, [sentence("Jordan", "LOC")] * 8
    unseen = corpus(40, 1)
    train = [sentence(" ".join(s.words[3:-2]), s.entities[0].label, "saw") for s in RIGHT]
    train += changed(corpus(30, 2, recase=lambda _: "@"), label="PER")
    train += [sentence("Jordan", label, "saw") for label in ("LOC", "PER") * 3]
    gold = RIGHT + missed(signs) + mixed + unseen
    found = findings(gold, RIGHT + signs + changed(mixed, label="PER") + missed(unseen), train)
    titles = {one.kind: one.title for one in found}
    assert list(titles) == ["unseen names", "convention", "training labels"]
    assert "30 of 30 times in training, and 0 of 30 here" in titles["convention"]
    assert "none of the 40 entities whose name training never labels" in titles["unseen names"]
    assert titles["training labels"].startswith("In 8 errors")
    # Both corpora have the sign, so it shows no difference between their texts. Handles do.
    assert "@" not in titles["unseen names"]
    handles = corpus(52, 3, "PER", before="@")
    said = RIGHT + signs + changed(mixed, label="PER") + missed(unseen)
    assert findings(gold, said, train + handles)[0].title.startswith("Entities after “@” are 22%")


@pytest.mark.parametrize("seed", range(5))
def test_no_error_is_in_two_findings_and_no_price_exceeds_what_is_lost(seed):
    the, lower = corpus(30, seed + 1, before="the"), corpus(30, seed + 9, recase=str.lower)
    gold = RIGHT + the + lower
    said = with_random_errors(RIGHT, np.random.default_rng(seed)) + changed(the, -1) + missed(lower)
    found = findings(gold, said)
    errors, prices = [e for one in found for e in one.errors], [one.points for one in found]
    assert len(found) >= 2 and len(errors) == len(set(errors))
    assert prices == sorted(prices, reverse=True) and sum(prices) < 100 - points(gold, said)
    assert all(one.example.row in one.rows for one in found)


def test_a_weak_slice_shows_though_the_corpus_has_few_names():
    gold = corpus(6, 1) * 40
    documents = [
        Document(str(row), (one,), {"type": "chat" if row < 80 else "news"})
        for row, one in enumerate(gold)
    ]
    is_missed = np.random.default_rng(0).random(240) < np.where(np.arange(240) < 80, 0.5, 0.05)
    said = [missed([one])[0] if miss else one for one, miss in zip(gold, is_missed, strict=True)]
    assert (
        "of the 80 entities where type is “chat”" in findings(documents, said, by=["type"])[0].title
    )


def test_this_corpus_is_said_to_differ_where_training_has_the_models_label_twice_as_often():
    mixed = [sentence("Jordan", "LOC")] * 8

    def detail(as_model):
        train = [sentence("Jordan", label, "saw") for label in ["LOC"] * 3 + ["PER"] * as_model]
        found = findings(RIGHT + mixed, RIGHT + changed(mixed, label="PER"), RIGHT + train)
        return next(one.detail for one in found if one.kind == "training labels")

    assert "In 8 of them" in detail(7) and "differs" not in detail(5)


def test_slices_score_as_seqeval_does_and_a_name_of_mixed_case_is_capitalised():
    gold = [*corpus(60), sentence("the US", "LOC"), sentence("US forces", "ORG")]
    said = with_random_errors(gold, np.random.default_rng(0))
    table = Entities(matched(gold, said)).slice_scores().set_index(["slice", "value"])
    tags = ([iobes_tags(s.entities, len(s.words)) for s in side] for side in (gold, said))
    expected = classification_report(*tags, output_dict=True)
    for label in TYPES:
        own = table.loc[("type", label), ["precision", "recall", "f1", "gold"]]
        assert list(own) == pytest.approx(list(expected[label].values()))
    assert table.loc[("letter case", "capitalised"), "gold"] == 62


def test_a_threshold_is_priced_on_held_out_text_and_a_convention_cites_its_rule():
    the, nothing = corpus(60, 1, before="the"), corpus(60, 2, before="met")
    matching = matched(RIGHT + the + missed(nothing), RIGHT + changed(the, -1) + nothing)
    rows = np.random.default_rng(0).permutation(270)
    scored = [dict.fromkeys(matching.answered[row], 0.4 if row >= 210 else 0.99) for row in rows]
    sentences = [matching.sentences[row] for row in rows]
    matching = replace(matching, sentences=sentences, answered=scored, documents=())
    rules = learn_rules(matching).corrections
    found = select_findings(Entities(matching), Diagnosis.before_experiments(matching), rules)
    convention, threshold = found
    assert "`--rules`" in convention.advice and "score" not in convention.advice
    assert "drops 60 of the 270, and 60 of those are errors" in threshold.title
    assert [threshold.points] == [one.gain.points for one in rules if one.kind == "threshold"]
    # Alone it gains under 10 points, so a gain of over 20 would be the work of earlier rules.
    for low in (-0.1, 20):
        others = [one._replace(gain=one.gain._replace(low=low)) for one in rules]
        found = select_findings(Entities(matching), Diagnosis.before_experiments(matching), others)
        assert "threshold" not in {one.kind for one in found}


def test_without_gold_capitals_are_pointed_out_and_not_judged():
    said = corpus(60) + corpus(15, 1, "ORG", str.upper)
    texts = [replace(one, entities=None) for one in said]
    [finding] = findings(texts, said)
    assert "15 of its 15 answers in capitals ORG" in finding.title and finding.points is None
    assert not findings(texts[:60], said[:60])
    assert not findings(
        texts, said[:60] + [changed([s], label=TYPES[n % 3])[0] for n, s in enumerate(said[60:])]
    )


def test_one_type_taken_for_another_is_priced_as_seqeval_scores_its_repair():
    states = corpus(30, 1, "ORG", before="met", after="then")
    gold, said = RIGHT + states, RIGHT + changed(states, label="LOC")
    [finding] = findings(gold, said)
    assert finding.kind == "confusion" and "30 of the " in finding.title
    assert finding.title.endswith("ORG entities for LOC.")
    assert finding.points == pytest.approx(100 - points(gold, said))


def test_a_class_of_words_is_no_convention_if_one_word_makes_it():
    the = corpus(40, 1, "ORG", before="the", after="then")
    other = corpus(1, 2, "ORG", before="with", after="then")
    right = corpus(150, before="Met", after="then")
    finding = findings(right + the + other, right + changed(the + other, -1))[0]
    assert finding.detail == "These answers are right but for a leading “the” (40)."


def test_filtering_answers_is_advised_only_where_it_raises_f1():
    names, others = [sentence("Party", "ORG")] * 30, missed(RIGHT[:110]) + RIGHT[110:]
    for right in (0, 10):
        gold = RIGHT + names[:right] + missed(names[right:])
        [finding] = [f for f in findings(gold, others + names) if "tags “Party”" in f.title]
        gains = points(gold, others + missed(names)) > points(gold, others + names)
        assert ("filter" in finding.advice) == gains == (right == 0)


def test_wrong_boundaries_are_told_apart():
    lower = corpus(30, 1, "ORG", lambda name: f"{name} of {name}")
    said = changed(lower[:10], 0, -1) + missed(lower[10:25]) + changed(lower[25:], 1, 1)
    [finding] = [one for one in findings(RIGHT + lower, RIGHT + said) if one.kind == "slice"]
    assert "15 missed, 10 cut short and 5 shifted" in finding.detail


def test_a_weak_model_that_tags_web_addresses_and_too_much_is_told_both():
    links = corpus(40, 1, recase=lambda name: f"http://t.co/{name[:7]}", before="met", after="then")
    extra, swapped = corpus(60, 2, before="met", after="then"), corpus(600, 3)
    wrong = [changed([one], 0, 1, TYPES[n % 3])[0] for n, one in enumerate(swapped)]
    [first, *_] = findings(RIGHT + missed(links), RIGHT + links)
    assert "None of the model's 40 answers with a web or mail address" in first.title
    # Precision is 0.17 and recall 0.20, which are close only because both are low.
    found = findings(RIGHT + swapped + missed(extra * 2), RIGHT + wrong + extra * 2)
    assert "balance" in {one.kind for one in found}


def test_a_model_that_finds_nothing_gets_that_one_finding():
    gold = corpus(5) * 20
    matching = replace(matched(gold, gold), answered=[{}] * len(gold))
    [finding] = select_findings(Entities(matching), Diagnosis.before_experiments(matching))
    assert finding.title == "The model finds no entity of the corpus's types."
    assert finding.points == 100


def test_a_score_does_not_rest_on_a_name_that_the_model_misses():
    known, lost = [sentence("Lima", "LOC")] * 60, [sentence("Rome", "LOC")] * 30
    others = corpus(30, 1, "LOC")
    found = findings(known + lost + others, known + missed(lost + others))
    [title] = [one.title for one in found if one.kind == "dominant names"]
    assert title.startswith("The LOC score rests on “Lima”, 50%")


def test_corpora_do_not_differ_on_a_word_that_one_of_them_leaves_unannotated():
    the, train = corpus(30, 1, before="the", after="then"), corpus(60, 2, before="the")
    gold, said = RIGHT + changed(the, -1), RIGHT + the
    assert "label “the” differently" in findings(gold, said, train)[0].title
    partial = [replace(one, unannotated=frozenset({2})) for one in train]
    assert not any("differently" in one.title for one in findings(gold, said, partial))
