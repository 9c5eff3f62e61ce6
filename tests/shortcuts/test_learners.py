import re

import numpy as np
import pytest

from lit_exseqreg import Region, Sentence, explain
from lit_exseqreg.display.weights import UNSIGNED
from lit_exseqreg.report import build_report
from lit_exseqreg.scoring.model import Query
from lit_exseqreg.shortcuts import open_run, run_shortcuts
from lit_exseqreg.shortcuts.learners import choose_learner
from tests.shortcuts.learners import reviews

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def test_the_tagger_learns_planted_tags_and_the_report_names_them(tagging_run):
    run = open_run(tagging_run)
    results = run.results
    assert results.verified
    assert results.methods["exseqreg"].precision_at_k > 0.9 > 3 * results.chance["precision_at_k"]
    assert results.methods["exseqreg-plus"].precision_at_k > 0.9
    report = build_report(run.mixed, [example.sentence for example in run.synthetic[:200]])
    assert {*report.shortcuts["feature"][0].split(" … ")} <= {"zeroa", "onea"}
    assert tuple(report.shortcuts.loc[0, ["kind", "place"]]) == ("tags", "in the name")


@pytest.fixture(scope="module")
def bilstm(tmp_path_factory):
    out, learner = tmp_path_factory.mktemp("run"), choose_learner("bilstm", "classification")
    learner.texts = 8_000
    options = {"task": "classification", "learner": learner, "examples": 20}
    run_shortcuts(reviews(), out, methods=["occlusion"], **options)
    return open_run(out, learner)


def test_the_page_shows_gradient_sizes_in_grey(tagging_run):
    rows = re.findall(
        r"<th>([\w-]+)</th><td(.*?)</tr>", (tagging_run / "index.html").read_text(), re.S
    )
    assert {name for name, row in rows if UNSIGNED in row} == {"grad-l2"}


def test_the_bilstm_learns_an_ordered_pair(bilstm):
    assert bilstm.results.verified
    assert bilstm.results.twin.ordinary > 0.95
    assert bilstm.results.methods["occlusion"].precision_at_k > 0.8


@pytest.mark.parametrize("baseline", ["mask", "unknown"])
def test_the_bilstms_integrated_gradients_add_up_to_the_change(bilstm, baseline):
    model, sentence = bilstm.twin, bilstm.ordinary[0]
    [one] = explain(model, sentence, method="integrated-gradients", baseline=baseline, steps=500)
    other = type(sentence)(("never seen",) * len(sentence.words))
    removed = np.full((1, len(one.features)), baseline == "mask")
    [[start]] = model.probabilities([Query(other, one.region, one.features, removed)])
    change = one.probability - start[model.labels.index(one.label)]
    assert change > 0.01
    assert one.weights.sum() == pytest.approx(change, abs=2e-3)


def test_a_transformer_is_fine_tuned_with_the_symbols_as_words(tmp_path, needs_hugging_face):
    learner = choose_learner(f"hf:{MINILM}", "classification")
    texts = reviews(640)
    learner.save(learner.train(texts[:600], seed=0), tmp_path)
    model = learner.load(tmp_path)
    assert model.predict(texts[600:]) == [text.entities for text in texts[600:]]
    assert model.tokenizer.tokenize("zeroa onea") == ["zeroa", "onea"]
    assert "onea" not in model.tokenizer.tokenize("someoneasked")


def test_a_transformer_learns_to_tag_from_the_annotated_words_only(tmp_path, needs_hugging_face):
    def sentence(row):
        name = [("Anna", "Kowalczykowa"), ("Oslo",)][row % 2]
        before = ("then", "we", "saw")[: row % 3 + 1]
        region = Region.span(len(before), len(before) + len(name), ["PER", "LOC"][row % 2])
        words = (*before, *name, ".")
        if row >= 6 and row % 5 > 1:
            return Sentence(words, entities=(), unannotated=frozenset(region.positions))
        return Sentence(words, entities=(region,))

    learner = choose_learner("hf:google/bert_uncased_L-2_H-128_A-2", "tagging")
    texts = list(map(sentence, range(960)))
    learner.save(learner.train(texts, seed=0), tmp_path)
    model = learner.load(tmp_path)
    assert model.predict(model.prepare(texts[:6])) == [text.entities for text in texts[:6]]
