import json
from dataclasses import replace

import pytest

import lit_exseqreg as lx
from lit_exseqreg.cli.main import main
from lit_exseqreg.diagnosis.cues import find_shortcuts
from lit_exseqreg.diagnosis.probes import run_probes
from lit_exseqreg.diagnosis.tagged import tag_corpus
from lit_exseqreg.fixing import Augmentation, augment
from tests.cued import NAMES, TagReader, corpus, names_tagger, with_cue, with_odd_tag

CUED = names_tagger(lambda words, at: words[at - 1] == "near")
CLEAN = corpus(200)
TRAIN = CLEAN + with_cue("near {}", 20, "ORG")


def marked(text):
    """A sentence in which `PER:Ida_Holm` is an entity."""
    words, entities = [], []
    for part in text.split():
        label, _, name = part.rpartition(":")
        if label:
            entities.append(lx.Region.span(len(words), len(words) + name.count("_") + 1, label))
        words += name.split("_")
    return lx.Sentence(tuple(words), entities=tuple(entities))


def entities_in(sentences):
    return {(one.text_at(at), label) for one in sentences for at, label in one.entities}


def run(data, out, *more):
    flags = ["--model", f"py:{__name__}:CUED", "--data", data, "--out", out, *more]
    return main(["augment", *map(str, flags)])


def test_each_fault_gets_its_remedy_and_the_labels_stay_right():
    result = augment(CUED, TRAIN)
    assert result.sentences[: len(TRAIN)] == TRAIN
    shortcut, unseen = result.remedies
    assert "“near”" in shortcut.reason
    assert next(iter(result.to_review.values())) == TRAIN[len(CLEAN) :]
    for copy in shortcut.sentences:
        [(positions, label)] = copy.entities
        assert copy.words[positions[0] - 1] == "near"
        assert label != "ORG"
    assert len(shortcut.sentences) >= 160
    # Only real names with their true types, and so none from the sentences with bad labels.
    assert entities_in(result.added) == entities_in(CLEAN)
    labels = {one.words[1:3] + one.words[4:6]: one.entities[0].label for one in CLEAN}
    assert all(labels[s.words[:2] + s.words[3:]] == s.entities[0].label for s in unseen.sentences)
    unswapped = {one.words[1:6] for one in CLEAN}
    assert 380 < sum(one.words in unswapped for one in unseen.sentences) < 490
    assert augment(CUED, TRAIN).added == result.added != augment(CUED, TRAIN, seed=1).added


def test_part_of_an_entity_that_crosses_sentences_is_no_name():
    record = replace(marked("we saw ORG:Yahoo_!_Mail there"), sentence_starts=(4,))
    added = augment(CUED, [*CLEAN[:60], record]).added
    assert entities_in(added) <= entities_in(CLEAN)


def test_a_handle_or_a_name_in_lower_case_is_swapped_only_for_its_like():
    likes = {
        "hi PER:@ PER:{} there": {"Bob1", "Tim2"},
        "ask @ PER:{} now": {"Ann3", "Zoe4"},
        "tell PER:{} so": {"@kim", "@lea"},
        "dear PER:{} there": {"eva", "uma"},
        "see ORG:X PER:{} there": {"Kay", "Max"},
    }
    texts = [frame.format(name) for frame, names in likes.items() for name in sorted(names)]
    added = augment(CUED, [*CLEAN, *map(marked, texts * 3)]).added
    for frame, names in likes.items():
        assert {one.words[-2] for one in added if one.words[0] == frame.split()[0]} == names


def test_nothing_is_added_against_a_word_inside_the_name():
    def tag(words):
        tags = [{"O": 1} for _ in words]
        for place, at in enumerate(n for n, word in enumerate(words) if word[0].isupper()):
            tags[at] = {"BI"[place > 0] + ("-ORG" if "Holm" in words else "-PER"): 1}
        return tags

    model = lx.FunctionTagger(tag, ["O", "B-PER", "I-PER", "B-ORG", "I-ORG"])
    # Only an ordinary word can be a cue, so "holm" is in the text too.
    first = [name for names in NAMES.values() for name in names]
    texts = [f"we met PER:{a}_{b} on a holm" for a in first for b in (*first[:5], "Holm")]
    data = [*map(marked, texts), marked("so ORG:Acme_Holm fell")]
    [remedy] = (one for one in augment(model, data).remedies if "Holm" in one.reason)
    assert not remedy.sentences and "could change its label" in remedy.note


def test_nothing_is_added_against_a_tag():
    data = with_odd_tag(CLEAN, 20)
    [remedy] = (one for one in augment(TagReader(), data).remedies if "Odd" in one.reason)
    assert not remedy.sentences


def test_nothing_is_added_against_a_cue_that_is_right():
    places = [one for one in with_cue("near {}", 150) if one.entities[0].label == "ORG"]
    assert "near" in str([one.cue for one in find_shortcuts(tag_corpus(CUED, CLEAN + places))])
    assert "near" not in repr(augment(CUED, CLEAN + places))


def test_a_name_keeps_the_inflection_of_its_place():
    model = names_tagger()
    model.language = "fi"
    texts = [f"asun LOC:{name}" for name in ("Turussa", "Oulussa")]
    texts += [f"tulen LOC:{name}" for name in ("Porista", "Kemistä")]
    added = augment(model, [*CLEAN, *map(marked, texts * 3)]).added
    assert {one.words[1] for one in added if one.words[0] == "asun"} == {"Turussa", "Oulussa"}


def test_an_entity_with_a_gap_is_not_swapped():
    broken = lx.Sentence(("see", "Ida", "and", "Holm"), entities=(lx.Region((1, 3), "PER"),))
    assert entities_in(augment(CUED, [*CLEAN[:60], broken]).added) <= entities_in(CLEAN)


def test_a_model_that_reads_distant_words_gets_whole_sentences():
    distant = names_tagger(lambda words, at: len(words) < 7)
    [unseen] = (one for one in augment(distant, CLEAN).remedies if "unseen" in one.reason)
    assert [one.words[:3] for one in unseen.sentences] == [one.words[:3] for one in CLEAN * 4]
    assert entities_in(unseen.sentences) == entities_in(CLEAN)


def test_role_words_pronouns_and_signs_are_neither_swapped_nor_probed():
    others = ["so PER:Borrower pays"] * 40 + ["so PER:we pay and we go", "so PER:@ pays"] * 3
    data = [*CLEAN, *map(marked, others)]
    assert entities_in(augment(CUED, data).added) == entities_in(CLEAN)
    probes = run_probes(tag_corpus(CUED, data), range(len(data)))
    trials = next(one for one in probes if one.name == "unseen names").trials
    assert {one.row for one in trials} == set(range(len(CLEAN)))


def test_nested_and_partly_annotated_sentences_give_no_wrong_labels():
    nested = marked("the ORG:Bank_Of_Oslo near PER:Ida")
    nested = replace(nested, entities=(*nested.entities, lx.Region((3,), "LOC")))
    partial = replace(marked("so PER:Mira met Tom"), unannotated=frozenset({3}))
    added = augment(CUED, [*CLEAN[:60], *[nested, partial] * 10]).added
    banks = [one for one in added if "Bank" in one.words or "Oslo" in one.words]
    assert len(banks) == 40
    assert all(entities_in([one]) > {("Bank Of Oslo", "ORG"), ("Oslo", "LOC")} for one in banks)
    assert not any("Mira" in one.words for one in added)


def test_another_case_is_taught_only_if_held_out_text_has_it():
    def recased(dev, needs_capital=True):
        remedies = augment(names_tagger(needs_capital=needs_capital), CLEAN, dev=dev).remedies
        return [s for one in remedies if "case" in one.reason for s in one.sentences]

    dev = corpus(100, seed=5)
    assert not recased(dev)
    dev[:30] = (replace(one, words=tuple(map(str.lower, one.words))) for one in dev[:30])
    assert [one.text for one in recased(dev)] == [one.text.lower() for one in CLEAN]
    assert not recased(dev, needs_capital=False)


def test_given_names_are_swapped_in_under_the_datas_types(tmp_path, capsys):
    data, out, people = tmp_path / "train.jsonl", tmp_path / "more.jsonl", tmp_path / "people.txt"
    Augmentation(CLEAN, [], CLEAN).save(data)
    people.write_bytes("\ufeffZoë\r\n\r\nMira\r\nli wei\r\n".encode())
    assert run(data, out, "--names", f"person={people}") == 0
    assert entities_in(lx.load_corpus(out)) - entities_in(CLEAN) == {
        ("Zoë", "PER"),
        ("Mira", "PER"),
    }
    assert "2 of the 3 names given are used" in capsys.readouterr().out
    analysed = replace(marked("PER:Mira"), candidates=((lx.Analysis("mira", ("Noun",)),),))
    with pytest.raises(lx.InputError, match="both have analyses"):
        augment(CUED, CLEAN, names=[analysed])
    with pytest.raises(lx.InputError, match="none of the data's types"):
        augment(CUED, CLEAN, names=[marked("DRUG:Aspirin")])


def test_the_rarer_labels_of_the_same_words_are_written_for_review(tmp_path, capsys):
    odd = ["in Oslo now", "by ORG:Oslo today"]
    odd += [f"a {label}:Kim{number}" for number in range(6) for label in ("PER", "ORG")]
    fine = ["to LOC:Oslo"] * 3 + ["the ORG:Oslo_Bank"]
    data, review = tmp_path / "train.conll", tmp_path / "review.conll"
    sentences = [*CLEAN[:30], *map(marked, fine + odd)]
    Augmentation(sentences, [], sentences).save(data)
    assert run(data, tmp_path / "more.conll", "--review", review) == 0
    assert lx.load_corpus(review) == [*map(marked, odd)]
    printed = capsys.readouterr().out
    assert "“Oslo” is labelled LOC (3), ORG (1), no entity (1)" in printed
    assert "“Kim5” is labelled PER (1), ORG (1)" in printed
    assert run(data, tmp_path / "both.conll", "--review", tmp_path / "both.conll") == 1
    assert "must be different files" in capsys.readouterr().err


def test_an_unfinished_task_stays_unfinished(tmp_path):
    def span(start, end, label):
        value = {"start": start, "end": end, "labels": [label]}
        return {"type": "labels", "from_name": "label", "to_name": "text", "value": value}

    done = [{"result": [span(0, 9, "PER"), span(15, 19, "LOC")]}]
    tasks = [
        {"id": 41, "data": {"text": "Mira Voss left Oslo.", "source": "wire"}, "annotations": done},
        {
            "id": 42,
            "data": {"text": "Ida Holm joined Kestrel.", "source": "blog"},
            "annotations": [],
        },
    ]
    data, out, places = tmp_path / "tasks.json", tmp_path / "more.json", tmp_path / "places.txt"
    data.write_text(json.dumps(tasks))
    places.write_text("Bergen")
    assert run(data, out, "--names", f"LOC={places}") == 0
    written = json.loads(out.read_text())
    assert written[:2] == tasks
    assert len({task["id"] for task in written}) == len(written) > 2
    assert all(task["data"]["text"].startswith("Mira Voss left") for task in written[2:])


def test_a_fault_that_only_held_out_data_shows():
    def faults(**options):
        return [
            one.reason for one in augment(CUED, CLEAN, **options).remedies if "near" in one.reason
        ]

    assert not faults()
    assert faults(dev=corpus(100, seed=5) + with_cue("near {}", 20))


def test_nothing_is_added_for_a_model_without_a_fault():
    def by_place(words):
        return [{"B-PER" if at == 3 else "O": 1} for at in range(len(words))]

    result = augment(lx.FunctionTagger(by_place, ["O", "B-PER"]), with_cue("{}", 100, "PER"))
    assert not result.added
    assert "No fault" in repr(result)


def test_retraining_a_crf_removes_the_shortcut():
    crfsuite = pytest.importorskip("sklearn_crfsuite")

    def features(words):
        pairs = zip(["", *words], words, strict=False)
        return [{"word": w.lower(), "title": w.istitle(), "before": b} for b, w in pairs]

    def trained(sentences):
        tags = [["O"] * len(one.words) for one in sentences]
        for row, [([at], label)] in zip(tags, (one.entities for one in sentences), strict=True):
            row[at] = f"B-{label}"
        crf = crfsuite.CRF(c2=0.1).fit([features(one.words) for one in sentences], tags)
        return lx.FunctionTagger(lambda w: crf.predict_marginals_single(features(w)), crf.classes_)

    old, test = trained(TRAIN), with_cue("near {}", 100, seed=7)
    new = trained(augment(old, TRAIN).sentences)
    assert lx.evaluate(old, test).entities.f1 < 0.6
    assert lx.evaluate(new, test).entities.f1 > 0.9


def test_the_command_keeps_the_format_and_the_datas_own_types(tmp_path):
    data, out = tmp_path / "train.tsv", tmp_path / "more.tsv"
    names = {"PER": "PERSON", "LOC": "LOCATION", "ORG": "ORGANIZATION"}
    data.write_text(
        "".join(
            "".join(
                f"{word}\t{f'S-{names[one.entities[0].label]}' if word.istitle() else 'O'}\n"
                for word in one.words
            )
            + "\n"
            for one in TRAIN
        )
    )
    assert run(data, out) == 0
    assert out.read_text().startswith(data.read_text())
    written = lx.load_corpus(out)
    assert written == augment(CUED, data).sentences
    assert {one.entities[0].label for one in written[len(TRAIN) :]} == {*names.values()}
    assert run(data, out) == run(data, data, "--overwrite") == 1
    assert run(data, out, "--overwrite", "--types", "PERSON=PER") == 1


def test_analyses_follow_the_words():
    def analysed(sentence):
        gold = tuple(lx.Analysis(word.lower(), ("Noun",)) for word in sentence.words)
        return replace(sentence, candidates=tuple(zip(gold)), gold_analyses=gold)

    added = augment(CUED, list(map(analysed, TRAIN))).added
    assert len(added) > 500
    assert all(one == analysed(one) for one in added)


def test_mistakes_are_refused():
    with pytest.raises(lx.InputError, match="only a tagger"):
        augment(lx.FunctionClassifier(lambda texts: [[1, 0]] * len(texts), ["a", "b"]), CLEAN)
    with pytest.raises(lx.InputError, match="no gold"):
        augment(CUED, [replace(one, entities=None) for one in CLEAN])
