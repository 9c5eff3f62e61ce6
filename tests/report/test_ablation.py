import pandas as pd
import pytest

from lit_exseqreg import InputError
from lit_exseqreg.paper.ablation import differences
from lit_exseqreg.report import ablate
from lit_exseqreg.tagger import training


def test_differences_are_unrelated_less_related():
    f1 = {
        ("related", "a"): [0.5, 0.7],
        ("unrelated", "b"): [0.7, 0.9],
        ("unrelated", "c"): [0.4, 0.6],
    }
    rows = [
        {"role": role, "tag": tag, "seed": seed, "precision": 1, "recall": 1, "f1": value}
        for (role, tag), values in f1.items()
        for seed, value in enumerate(values)
    ]
    row = differences(pd.DataFrame(rows)).set_index("metric").loc["f1"]
    assert list(row[1:]) == pytest.approx([0.05, -0.1, 0.2, (0.02 / 2 * 1.5) ** 0.5])


def test_each_tagger_lacks_its_tag_and_a_stopped_run_resumes(tmp_path, samples, monkeypatch):
    vocabularies, fit_tagger = [], training.fit_tagger

    def stops_once(*arguments, **options):
        if len(vocabularies) == 2 and not (tmp_path / "stopped").exists():
            (tmp_path / "stopped").touch()
            raise KeyboardInterrupt
        tagger = fit_tagger(*arguments, **options)
        vocabularies.append(set(tagger.vocabulary.tags))
        return tagger

    def run(**options):
        sizes = {"related": 1, "unrelated": 1, "seeds": 1, "size": 8, "holdout": 0}
        return ablate(samples, [], samples, "LOC", tmp_path, **sizes, **{"epochs": 1, **options})

    monkeypatch.setattr(training, "fit_tagger", stops_once)
    with pytest.raises(KeyboardInterrupt):
        run()
    scores = run().scores
    assert list(scores["role"]) == ["none", "related", "unrelated"]
    assert scores["rank"][1] == 1 and scores["rank"][2] > 10
    assert [vocabularies[0] - tags for tags in vocabularies[1:]] == [{t} for t in scores["tag"][1:]]
    assert len(pd.read_csv(tmp_path / "differences.csv")) == 3
    with pytest.raises(InputError, match="already holds"):
        run(epochs=2)
