"""The paper's last experiment: does a tagger get worse without its top-ranked tags?"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lit_exseqreg.api import Corpus, as_sentences, evaluate, several_corpora
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.diagnosis.tagged import tag_corpus
from lit_exseqreg.explaining.request import GOLD, Request
from lit_exseqreg.model_loading import load_model
from lit_exseqreg.morphology import Analyzer, analyse
from lit_exseqreg.paper.evidence import gather, rows_with_regions
from lit_exseqreg.paper.ranking import TOP, rank_features
from lit_exseqreg.scoring.model import TAGS, Model
from lit_exseqreg.storage import Checkpoint, Output, fingerprint
from lit_exseqreg.storage.spreadsheets import frame_csv
from lit_exseqreg.tagger import import_tensorflow
from lit_exseqreg.tagger.examples import Examples, gather_examples
from lit_exseqreg.tagger.settings import Settings
from lit_exseqreg.text.edits import without_tags

_logger = logging.getLogger(__name__)

RELATED, UNRELATED, NONE = "related", "unrelated", "none"
METRICS = ["precision", "recall", "f1"]
_FILES = ("scores.csv", "differences.csv")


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
    as_published: bool = False,
    overwrite: bool = False,
    **settings: Any,
) -> Ablation:
    """Trains a tagger for each seed with every tag, and one without each chosen tag. It resumes.

    Args:
        ner, morph, dev, analyzer, settings: As for `train`.
        model: Whose ranking, on the training data, chooses the tags. By default the first tagger.
        related: How many of the label's top-ranked tags to remove, each by itself.
        unrelated: How many to draw from outside the top and bottom ten.
        as_published: Whether the ranking is the paper's, and not by measured effect.
        overwrite: Whether another experiment in `out` may be replaced.
    """
    checked = Settings(**settings)
    if min(related, unrelated, seeds) < 1:
        raise InputError("related, unrelated and seeds must each be at least 1")
    entity_corpora = [as_sentences(one) for one in several_corpora(ner)]
    analysed = [as_sentences(one) for one in several_corpora(morph)]
    test = as_sentences(test)
    for name, sentences in (("training", chain(*entity_corpora)), ("test", test)):
        if not any(entity.label == label for s in sentences for entity in s.entities or ()):
            raise InputError(f"the {name} data has no entity of type {label!r}")
    dev = None if dev is None else as_sentences(dev)
    examples = gather_examples(entity_corpora, analysed, dev, checked, analyzer)
    if examples.analyzer is None:
        raise InputError("the corpora have no morphological tags to remove: add one with --morph")
    test = analyse(test, examples.analyzer)

    ranker = load_model(model, analyzer=analyzer) if isinstance(model, str | Path) else model
    parts = (examples.training, examples.dev, test)
    with Output.folder(out, overwrite=overwrite) as output:
        # Each tagger's score stands alone, so more tags or seeds, or another ranker, reuse them.
        key = (checked, label, examples.language, [*map(len, parts)])
        checkpoint = output.checkpoint(key, chain(*parts), keep=True)
        if checkpoint.is_foreign and not overwrite:
            raise InputError(
                f"{output.path} already holds another experiment: choose another folder, "
                "or --overwrite"
            )
        output.claim(_FILES, lambda path: checkpoint.is_resumed and output.wrote(path))
        train = partial(_train, checkpoint, examples, checked)
        request = Request(features=TAGS, regions=GOLD, as_published=as_published, seed=checked.seed)
        ranker = ranker or train("", checked.seed)
        tags = _choose_tags(ranker, examples.training, request, label, related, unrelated)

        def scores_without(tag: str, seed: int) -> dict[str, float]:
            name = f"{fingerprint((tag, seed))}.json"
            if not checkpoint.find(name):
                found = evaluate(train(tag, seed), [without_tag(one, tag) for one in test])
                checkpoint.save_json(name, {m: getattr(found.per_label[label], m) for m in METRICS})
            return checkpoint.load_json(name)

        scores = pd.DataFrame(
            {"tag": tag, "role": role, "rank": rank, "seed": seed} | scores_without(tag, seed)
            for seed in range(checked.seed, checked.seed + seeds)
            for tag, role, rank in [("", NONE, np.nan), *tags]
        )
        result = Ablation(scores, differences(scores))
        output.replace_all({f"{name}.csv": frame_csv(one) for name, one in vars(result).items()})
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
    strip = partial(without_tags, tags={tag})
    candidates, golds = sentence.candidates, sentence.gold_analyses
    return replace(
        sentence,
        candidates=candidates and tuple(tuple(dict.fromkeys(map(strip, of))) for of in candidates),
        gold_analyses=golds and tuple(gold and strip(gold) for gold in golds),
    )


def _choose_tags(
    model: Model,
    sentences: Sequence[Sentence],
    request: Request,
    label: str,
    related: int,
    unrelated: int,
) -> list[tuple[str, str, float]]:
    """Each tag with its role and rank. One that the label never has is not drawn."""
    tagged = tag_corpus(model, [sentence for sentence in sentences if sentence.entities])
    evidence = gather(tagged, rows_with_regions(tagged, request), [request])
    ranks = rank_features(evidence, request).ranks
    ranks = ranks[ranks["label"] == label]
    middle = ranks[ranks["rank"].between(max(TOP, related) + 1, len(ranks) - TOP)]
    middle = middle[middle["regions"] > 0]
    if len(middle) < unrelated:
        raise InputError(f"only {len(middle)} tags of {label} are outside the top and bottom ten")
    drawn = middle.sample(frac=1, random_state=request.selection.seed).head(unrelated)
    chosen = ((RELATED, ranks.head(related)), (UNRELATED, drawn))
    return [(row.feature, role, row.rank) for role, rows in chosen for row in rows.itertuples()]


def _train(
    checkpoint: Checkpoint, examples: Examples, settings: Settings, tag: str, seed: int
) -> Model:
    """Trains without `tag`. The first tagger, which has every tag, is kept, as it ranks them."""
    import_tensorflow()
    from lit_exseqreg.tagger import storage, training

    is_first = (tag, seed) == ("", settings.seed)
    if is_first and (path := checkpoint.find(storage.FILE_NAME)):
        return storage.load_tagger(path, examples.analyzer)
    _logger.info("Training with seed %d, without %s", seed, tag or "removing a tag")
    examples = examples._replace(
        training=[without_tag(sentence, tag) for sentence in examples.training],
        dev=[without_tag(sentence, tag) for sentence in examples.dev],
    )
    epochs = Checkpoint(checkpoint.path("training"), (tag, seed), ())
    tagger = training.fit_tagger(examples, replace(settings, seed=seed), epochs)
    if is_first:
        checkpoint.save(storage.FILE_NAME, storage.tagger_bytes(tagger))
    epochs.discard()
    return tagger
