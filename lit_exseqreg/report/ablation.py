"""The paper's last experiment: does a tagger get worse without its top-ranked tags?"""

import json
import logging
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lit_exseqreg.api import Corpus, as_model, as_sentences, evaluate, several_corpora
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.features import TAGS, without_tags
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explaining.request import GOLD, Request
from lit_exseqreg.morphology import Analyzer, analyse, guess_language
from lit_exseqreg.report.evidence import gather
from lit_exseqreg.report.ranking import TOP, rank_features
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.storage.files import claim_folder, fingerprint, write_text
from lit_exseqreg.storage.spreadsheets import save_frame
from lit_exseqreg.tagger import import_tensorflow
from lit_exseqreg.tagger.examples import Examples, gather_examples
from lit_exseqreg.tagger.settings import Settings

if TYPE_CHECKING:
    from lit_exseqreg.tagger.model import Tagger

_logger = logging.getLogger(__name__)

RELATED, UNRELATED, NONE = "related", "unrelated", "none"
METRICS = ["precision", "recall", "f1"]
_STATE, _VERSION = "ablation.json", 1


@dataclass(frozen=True, eq=False)
class Ablation:
    """What `ablate` found.

    Attributes:
        scores: The label's precision, recall and F1 for each removed tag and seed.
        differences: Each unrelated tag's mean score less a related tag's (the paper's Table 10).
            Positive means that the related tag was missed more.
    """

    scores: pd.DataFrame
    differences: pd.DataFrame


def ablate(
    ner: Corpus | Sequence[Corpus],
    morph: Corpus | Sequence[Corpus],
    test: Corpus,
    label: str,
    out: str | Path,
    *,
    model: Model | str | Path | None = None,
    related: int = 2,
    unrelated: int = 8,
    seeds: int = 2,
    dev: Corpus | None = None,
    analyzer: Analyzer | str | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> Ablation:
    """Trains a tagger for each seed with every tag, and one without each chosen tag. It resumes.

    Args:
        ner, morph, dev, analyzer, settings: As for `train`.
        model: Whose ranking, on the training data, chooses the tags. By default the first tagger.
        related: How many of the label's top-ranked tags to remove, each by itself.
        unrelated: How many to draw from outside the top and bottom ten.
        overwrite: Whether another experiment in `out` may be replaced.
    """
    checked, out = Settings(**settings), Path(out)
    if min(related, unrelated, seeds) < 1:
        raise InputError("related, unrelated and seeds must each be at least 1")
    entity_corpora = [as_sentences(one) for one in several_corpora(ner)]
    analysed = [as_sentences(one) for one in several_corpora(morph)]
    training, test = list(chain(*entity_corpora)), as_sentences(test)
    for name, sentences in (("training", training), ("test", test)):
        if not any(entity.label == label for s in sentences for entity in s.entities or ()):
            raise InputError(f"the {name} data has no entity of type {label!r}")
    language = guess_language(word for sentence in training for word in sentence.words)
    examples = gather_examples(
        entity_corpora,
        analysed,
        None if dev is None else as_sentences(dev),
        holdout=checked.holdout,
        language=language,
        analyzer=analyzer,
    )
    if examples.analyzer is None:
        raise InputError("the corpora have no morphological tags to remove: add one with --morph")
    test = analyse(test, examples.analyzer)

    key = fingerprint((checked, label), [*examples.training, *examples.dev, *test])
    experiment = _Experiment(out, key, overwrite, examples, test, label, checked, language)
    ranker = experiment.first_tagger() if model is None else as_model(model)
    tags = _choose_tags(ranker, examples.training, label, related, unrelated, checked.seed)
    rows = [
        {"tag": tag, "role": role, "rank": rank, "seed": seed} | experiment.scores(tag, seed)
        for seed in range(checked.seed, checked.seed + seeds)
        for tag, role, rank in [("", NONE, np.nan), *tags]
    ]
    scores = pd.DataFrame(rows)
    result = Ablation(scores, differences(scores))
    for name, table in vars(result).items():
        save_frame(table, out / f"{name}.csv")
    return result


def differences(scores: pd.DataFrame) -> pd.DataFrame:
    """`standard_error` is that of the mean difference, from the spread between seeds."""
    groups = scores.groupby(["role", "tag"], sort=False)[METRICS]
    means, seeds = groups.mean(), scores["seed"].nunique()
    others = means.xs(UNRELATED)
    errors = np.sqrt(groups.var().mean() / seeds * (1 + 1 / len(others)))
    rows = [
        [tag, metric, *(others[metric] - own[metric]).agg(["mean", "min", "max"]), errors[metric]]
        for tag, own in means.xs(RELATED).iterrows()
        for metric in METRICS
    ]
    return pd.DataFrame(rows, columns=["tag", "metric", "mean", "min", "max", "standard_error"])


def without_tag(sentence: Sentence, tag: str) -> Sentence:
    strip = partial(without_tags, lost={tag})
    candidates, golds = sentence.candidates, sentence.gold_analyses
    return replace(
        sentence,
        candidates=candidates and tuple(tuple(dict.fromkeys(map(strip, of))) for of in candidates),
        gold_analyses=golds and tuple(gold and strip(gold) for gold in golds),
    )


def _choose_tags(
    model: Model, sentences: Sequence[Sentence], label: str, related: int, unrelated: int, seed: int
) -> list[tuple[str, str, float]]:
    """Each tag with its role and rank. One that the label never has is not drawn."""
    known = [
        replace(s, entities=tuple(one for one in s.entities if one.label in model.labels))
        for s in sentences
        if s.entities
    ]
    evidence = gather(model, known, [Request(features=TAGS, regions=GOLD)], progress=True)
    ranks = rank_features(evidence, seed, is_ridge=True).ranks.query("label == @label")
    middle = ranks[ranks["rank"].between(max(TOP, related) + 1, len(ranks) - TOP)]
    middle = middle[middle["regions"] > 0]
    if len(middle) < unrelated:
        raise InputError(f"only {len(middle)} tags of {label} are outside the top and bottom ten")
    drawn = middle.sample(frac=1, random_state=seed).head(unrelated)
    chosen = ((RELATED, ranks.head(related)), (UNRELATED, drawn))
    return [(row.feature, role, row.rank) for role, rows in chosen for row in rows.itertuples()]


class _Experiment:
    """Keeps each finished training's scores, and the checkpoint of the one under way."""

    def __init__(
        self,
        out: Path,
        key: str,
        overwrite: bool,
        examples: Examples,
        test: Sequence[Sentence],
        label: str,
        settings: Settings,
        language: str | None,
    ) -> None:
        self._path, self._folder = out / _STATE, out / f"taggers-{key}"
        self._examples, self._test, self._label = examples, test, label
        self._settings, self._language = settings, language
        stored = json.loads(self._path.read_bytes()) if self._path.is_file() else {}
        resumes = (stored.get("version"), stored.get("key")) == (_VERSION, key)
        claim_folder(out, [] if resumes else [_STATE, "scores.csv", "differences.csv"], overwrite)
        fresh = {"version": _VERSION, "key": key, "scores": {}}
        self._state: dict[str, Any] = stored if resumes else fresh

    def first_tagger(self) -> "Tagger":
        return self._tagger("", self._settings.seed)

    def scores(self, tag: str, seed: int) -> dict[str, float]:
        name = f"{seed} {tag}"
        if name not in self._state["scores"]:
            test = [without_tag(sentence, tag) for sentence in self._test]
            found = asdict(evaluate(self._tagger(tag, seed), test).per_label[self._label])
            self._state["scores"][name] = {metric: found[metric] for metric in METRICS}
            write_text(self._path, json.dumps(self._state, ensure_ascii=False, indent=1))
            if (tag, seed) != ("", self._settings.seed):
                shutil.rmtree(self._folder_of(tag, seed))
        return self._state["scores"][name]

    def _folder_of(self, tag: str, seed: int) -> Path:
        return self._folder / fingerprint((tag, seed), ())

    def _tagger(self, tag: str, seed: int) -> "Tagger":
        import_tensorflow()
        from lit_exseqreg.tagger import storage, training

        folder = self._folder_of(tag, seed)
        if (folder / storage.FILE_NAME).exists():
            return storage.load_tagger(folder)
        _logger.info("Training with seed %d, without %s", seed, tag or "removing a tag")
        learned, dev = ([without_tag(one, tag) for one in part] for part in self._examples[:2])
        examples = self._examples._replace(training=learned, dev=dev)
        settings = replace(self._settings, seed=seed)
        return training.fit_tagger(examples, settings, self._language, out=folder, progress=True)
