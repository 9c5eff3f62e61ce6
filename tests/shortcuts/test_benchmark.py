import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from lit_exseqreg import InputError, Region, Sentence, map_types
from lit_exseqreg.cli.main import main
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.shortcuts import Results, Shortcut, method_configs, open_run, run_shortcuts
from lit_exseqreg.shortcuts.data import prepare_data
from lit_exseqreg.shortcuts.method_configs import choose_methods
from lit_exseqreg.shortcuts.verification import ModelScores, problems
from tests.shortcuts.learners import Counts, constant, oracle, reviews

run = partial(
    run_shortcuts,
    reviews(),
    task="classification",
    shortcut="single",
    learner=Counts(),
    examples=30,
    methods=["occlusion", "lime-100-erase"],
)


def test_an_oracle_scores_one_and_a_constant_scores_chance(tmp_path):
    methods = {"oracle": oracle, "constant": constant, "mine": Request("occlusion")}
    results = run(tmp_path, methods=methods)
    assert results.verified
    best, flat = results.methods["oracle"], results.methods["constant"]
    assert (best.precision_at_k, best.mean_rank, best.queries) == (1, 1, 0)
    synthetic = open_run(tmp_path, Counts()).synthetic
    lengths = np.array([len(synthetic[row].sentence.words) for row in results.explained])
    assert len(lengths) == 30
    chance = {"precision_at_k": np.mean(1 / lengths), "mean_rank": np.mean(lengths + 1) / 2}
    assert results.chance == pytest.approx(chance)
    assert [flat.precision_at_k, flat.mean_rank] == pytest.approx(list(chance.values()))
    assert results.methods["mine"].queries == pytest.approx(lengths.mean() + 1)
    assert Results.load(tmp_path) == results
    assert results.to_frame().index[-1] == "constant"
    assert "word counts &lt;i&gt;" in (tmp_path / "index.html").read_text()


def test_a_model_that_cannot_learn_the_rule_gets_no_scores(tmp_path):
    results = run(tmp_path, shortcut="pair")
    stored = json.loads((tmp_path / "results.json").read_text())
    assert (stored["verified"], stored["methods"]) == (False, {})
    assert "needs 99%" in results.problems[0]
    assert "Unverified" in (tmp_path / "index.html").read_text()


def test_without_scores_single_removals_miss_symbols_that_are_each_enough(tmp_path):
    methods = ["occlusion", "exseqreg-plus"]
    results = run(tmp_path, shortcut="either", labels_only=True, methods=methods)
    assert results.verified and results.mixed.alone >= 0.99
    single, plus = (results.methods[name] for name in methods)
    assert single.precision_at_k == pytest.approx(results.chance["precision_at_k"])
    assert plus.decisive_precision_at_k > 0.9
    assert "only its labels" in (tmp_path / "index.html").read_text()
    with pytest.raises(InputError, match="already holds"):
        run(tmp_path, shortcut="either")


def test_written_text_cannot_tell_synthetic_examples_from_ordinary_ones(tmp_path):
    class Watching(Counts):
        def train(self, sentences, seed):
            assert all(one.text == " ".join(one.words) for one in sentences)
            return super().train(sentences, seed)

    written = [replace(one, written="  ".join(one.words)) for one in reviews()]
    options = run.keywords | {"learner": Watching()}
    assert run_shortcuts(written, tmp_path, **options).verified


def test_a_twin_that_knows_the_rule_fails_the_gate():
    mixed = ModelScores(0.995, 0.5, 0.9, None)
    lopsided = ModelScores(1, 0.5, 0.9, None, alone=0.75)
    assert "texts with one symbol" in problems(lopsided, ModelScores(0.5, 0.5, 0.9, None), 1000)[0]
    assert not problems(mixed, ModelScores(0.52, 0.5, 0.9, None), 1000)
    assert "the twin scores 58.0%" in problems(mixed, ModelScores(0.58, 0.5, 0.9, None), 1000)[0]


def test_an_interrupted_run_resumes_without_repeating_work(tmp_path, monkeypatch):
    tried, run_trial = [], method_configs.run_trial

    def stops_once(model, selection, targets, config):
        tried.append(config.method.name)
        if len(tried) == 2:
            raise KeyboardInterrupt
        return run_trial(model, selection, targets, config)

    monkeypatch.setattr(method_configs, "run_trial", stops_once)
    monkeypatch.setattr(Counts, "trainings", 0)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "a")
    assert not (tmp_path / "a" / "results.json").exists()
    resumed = run(tmp_path / "a")
    assert (tried, Counts.trainings) == (["occlusion", "lime", "lime"], 2)
    assert list(resumed.methods) == ["occlusion", "lime-100-erase"]
    fresh = run(tmp_path / "b")
    assert (
        resumed.methods["lime-100-erase"].precisions == fresh.methods["lime-100-erase"].precisions
    )

    run(tmp_path / "c", shortcut="context", models=tmp_path / "a" / "models")
    assert Counts.trainings == 5, "only the new mixed model is trained"


def test_a_run_of_format_version_1_opens_and_a_newer_one_is_refused(tmp_path):
    opened = open_run(Path(__file__).parent / "saved" / "version-1", Counts())
    assert opened.results.methods["occlusion"].precisions == [1, 1, 1]
    sentences = [example.sentence for example in opened.synthetic]
    assert opened.mixed.predict(sentences) == [(example.region,) for example in opened.synthetic]
    for content, message in (('{"version": 2}', "upgrade"), ('{"versi', "damaged")):
        (tmp_path / "results.json").write_text(content)
        with pytest.raises(InputError, match=message):
            Results.load(tmp_path)


def test_another_runs_results_are_not_replaced_unasked(tmp_path):
    run(tmp_path)
    for options in ({"seed": 1}, {"texts": 1_000}):
        with pytest.raises(InputError, match=r"already holds a results\.json"):
            run(tmp_path, **options)
    assert run(tmp_path, seed=1, overwrite=True).run["seed"] == 1


def test_a_repeated_run_adds_methods_and_redoes_those_of_another_release(tmp_path, monkeypatch):
    first = run(tmp_path, methods={"oracle": oracle, "occlusion": Request("occlusion")})
    second = run(tmp_path, methods=["kernel-shap"])
    assert list(second.methods) == ["oracle", "occlusion", "kernel-shap"]
    assert all(second.methods[name] == scores for name, scores in first.methods.items())
    monkeypatch.setattr("importlib.metadata.version", lambda _: "99")
    third = run(tmp_path, methods=["random"])
    assert list(Results.load(tmp_path).methods) == [*second.methods, "random"]
    assert third.methods["occlusion"].seconds != first.methods["occlusion"].seconds
    assert list(run(tmp_path, methods=["random"], overwrite=True).methods) == ["random"]


class Unnamed(Counts):
    name = ""

    def __init__(self, texts_seen):
        self.texts_seen = texts_seen

    def train(self, sentences, seed):
        return super().train(sentences[: self.texts_seen], seed)


def test_unnamed_learners_neither_erase_nor_inherit_each_others_work(tmp_path):
    unnamed = partial(run, methods=["occlusion"], models=tmp_path / "models")
    first = unnamed(tmp_path / "a", learner=Unnamed(None))
    with pytest.raises(InputError, match="already holds"):
        unnamed(tmp_path / "a", learner=Unnamed(100))
    assert Results.load(tmp_path / "a") == first
    assert unnamed(tmp_path / "b", learner=Unnamed(100)).run["mixed"] != first.run["mixed"]
    models = [open_run(tmp_path / name, Counts()).mixed for name in "ab"]
    assert models[0].counts != models[1].counts
    again = unnamed(tmp_path / "a", learner=Unnamed(None), methods=["random"])
    assert list(again.methods) == ["occlusion", "random"]


@pytest.mark.parametrize(
    "options, message",
    [
        ({"features": "tags"}, "no analyses"),
        ({"methods": ["limes"]}, "no method 'limes'"),
        ({"methods": {"short": lambda model, subject: [1]}}, "finite weights"),
        ({"learner": "tagger"}, "no learner 'tagger' for classification"),
        ({"test": map_types(reviews(400)[300:], {"bad": "Bad"})}, "has the labels"),
        ({"methods": ["occlusion", "grad-l2"]}, "no gradients here for grad-l2"),
        ({"methods": {"mine": Request("integrated-gradients")}}, "no gradients"),
        ({"limit": 4}, "at least 10"),
    ],
)
def test_mistakes_are_named(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        run(tmp_path, **options)


def test_the_full_set_has_every_configuration_of_the_protocol():
    shortcut = Shortcut("classification", "pair", "words", ("0", "1"))
    requests = [one for one in choose_methods(["all"], shortcut, 0).values() if not callable(one)]
    limes = {r for r in requests if r.selection.stand_in}
    assert len({(r.method.samples, r.selection.stand_in) for r in limes}) == 3 * 3
    assert len({r.method for r in requests if r.method.name.startswith("grad-")}) == 4 * 2
    assert len({r.method for r in requests if "integrated" in r.method.name}) == 3 * 2


def test_the_command_takes_a_users_file_learner_and_method(tmp_path, capsys):
    rows = (f"{one.entities[0].label};{one.text}" for one in reviews())
    (tmp_path / "data.csv").write_text("\n".join(["Verdict;Opinion", *rows]))
    module, out = "tests.shortcuts.learners", tmp_path / "out"
    flags = f"--task classification --shortcut single --learner {module}:Counts --examples 5"
    places = ["--data", str(tmp_path / "data.csv"), "--out", str(out)]
    assert main(["shortcuts", *flags.split(), *places, "--methods", f"panel,{module}:oracle"]) == 0
    assert "Verified." in capsys.readouterr().out
    methods = json.loads((out / "results.json").read_text())["methods"]
    assert methods[f"{module}:oracle"]["precision_at_k"] == 1
    assert methods["exseqreg-plus"]["precision_at_k"] > methods["random"]["precision_at_k"]
    with pytest.raises(InputError, match="name it with --learner"):
        open_run(out)


def test_of_nested_entities_only_the_outermost_gets_the_rule():
    def nested(row):
        outer = Region((0, 1), ["ORG", "PER"][row % 2])
        return Sentence((f"w{row}", "Bank", "said"), entities=(Region((0,), "LOC"), outer))

    training, test, _ = prepare_data(list(map(nested, range(60))), None, [], None)
    assert {at for one in training + test for at, _ in one.entities} == {(0, 1)}
