"""From a tagged corpus to the ranking of features and the tables that follow from it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.explaining.pipeline import target_finder
from lit_exseqreg.explaining.request import BOTH, GOLD, PREDICTED, Request
from lit_exseqreg.paper import expectations, page, ranking
from lit_exseqreg.paper.evidence import FEATURE, Evidence, find_examples, gather, rows_with_regions
from lit_exseqreg.scoring.model import TAGS

_MAJORITY = 0.5
# As published, the `shortcuts` table is measured on this many sentences at most.
_SHORTCUT_SENTENCES = 1_000


class Analysis(NamedTuple):
    """What the ranking adds to a report's `about`, and its tables by their names in the report."""

    about: dict[str, Any]
    tables: dict[str, Any]


def analyse(
    tagged: TaggedCorpus, request: Request, expected: expectations.Expected | None
) -> Analysis:
    """Ranks the features of each label. As published, its tables include the paper's `shortcuts`.

    Raises:
        InputError: If the corpus has no region to explain.
    """
    has_gold = tagged.has_gold and any(tagged.references)
    if request.selection.regions == GOLD and not tagged.has_gold:
        raise InputError("the corpus has no gold regions")
    regions = request.selection.regions or (GOLD if has_gold else PREDICTED)
    kinds = [kind.name for kind in target_finder(tagged.model, request).kinds]
    request, as_published = request.changed(regions=regions), request.selection.as_published
    with_regions = rows_with_regions(tagged, request)
    is_whole = as_published or (tagged.model.is_fast and kinds == [TAGS])
    rows = with_regions if is_whole else _affordable(tagged, with_regions)
    evidence = gather(tagged, rows, [request])
    if evidence.entries.empty:
        raise InputError(f"the corpus has no {regions} region with features to explain")
    ranks, histograms = ranking.rank_features(evidence, request)
    about = {
        "method": request.method.name,
        "kind": " and ".join(kinds),
        "regions": regions,
        "as_published": as_published,
        "by_effect": ranking.ranks_by_effect(request),
        "features": len(evidence.entries.drop_duplicates(FEATURE)),
        "sentences_with_regions": len(with_regions),
        "ranked_sentences": len(rows),
    }
    sentences = len(tagged.sentences) * len(rows) / len(with_regions)
    tables = {
        "statistics": _statistics(evidence, sentences, has_gold),
        "ranks": ranks,
        "features": ranking.across_labels(ranks),
        "histograms": histograms,
        "agreement": ranking.information_agreement(ranks),
        "expected": None if expected is None else expectations.expected_agreement(ranks, expected),
    }
    shown = page.shown_ranks(ranks, tables["statistics"], as_published)
    if as_published:
        return Analysis(about, tables | _published_shortcuts(tagged, request, evidence, shown))
    examples = find_examples(evidence, tagged, shown, is_distinct=True)
    return Analysis(about, tables | {"examples": examples})


def _affordable(tagged: TaggedCorpus, rows: list[int]) -> list[int]:
    """A sample of the sentences, since each is read again without each of its words."""
    words = tagged.words_for(tagged.thresholds.ranking_budget)
    rows = tagged.sample(rows, lambda row: (len(tagged.sentences[row].words) + 1) ** 2, words)
    # A sentence is explained by itself, which must not change the model's answer.
    return [
        row for row, one in tagged.windows.of(rows).items() if not (one.before or one.after)
    ] or rows


def _published_shortcuts(
    tagged: TaggedCorpus, request: Request, ranked: Evidence, shown: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """The table of decisive features, and the examples of those and of the `shown` ranks."""
    measured = _effects_of_all_kinds(tagged, request, ranked)
    shortcuts = _decisive_features(measured)
    shown = pd.concat([shown, shortcuts.head(page.MOST_SHORTCUTS)])
    examples = [find_examples(ranked, tagged, shown, is_distinct=False)]
    if measured is not ranked:
        unranked = shown[~shown["kind"].isin(ranked.entries["kind"])]
        examples.append(find_examples(measured, tagged, unranked, is_distinct=False))
    return {"shortcuts": shortcuts, "examples": pd.concat(examples, ignore_index=True)}


def _effects_of_all_kinds(tagged: TaggedCorpus, request: Request, ranked: Evidence) -> Evidence:
    """The effects of words and of tags. If only one kind was ranked, both come from a sample."""
    selection, kinds = request.selection, tagged.model.feature_kinds
    if len(kinds) == 1 or (selection.features or request.method.default_features) == BOTH:
        return ranked
    rows = np.random.default_rng(selection.seed).permutation(ranked.regions["sentence"].unique())
    occlusion = Request("occlusion", **vars(selection)).changed(contrast=None)
    requests = [
        occlusion.changed(features=kind, context=None if kind == TAGS else selection.context)
        for kind in kinds
    ]
    return gather(tagged, sorted(rows[:_SHORTCUT_SENTENCES].tolist()), requests)


def _decisive_features(evidence: Evidence) -> pd.DataFrame:
    """A feature decides a region if the label has over half the probability only with it."""
    entries = evidence.entries.join(evidence.regions, on="region")
    without = entries["probability"] - entries["effect"]
    entries["decided"] = (entries["probability"] > _MAJORITY) & (without < _MAJORITY)
    entries["place"] = np.where(entries["inside"], "inside", "context")
    keys = ["label", *FEATURE, "place"]
    by_region = entries.groupby([*keys, "region"]).agg({"decided": "any", "effect": "sum"})
    table = by_region.groupby(keys).agg(
        decided=("decided", "sum"),
        regions=("decided", "size"),
        rate=("decided", "mean"),
        mean_effect=("effect", "mean"),
    )
    table = table[table["decided"] > 0].reset_index()
    return table.sort_values(["decided", "mean_effect"], ascending=False, ignore_index=True)


def _statistics(evidence: Evidence, sentences: float, has_gold: bool) -> pd.DataFrame:
    regions = evidence.regions.assign(
        words=evidence.regions["positions"].map(len),
        features=np.bincount(evidence.entries["region"], minlength=len(evidence.regions)),
        errors=evidence.regions["other"] != "" if has_gold else np.nan,
    )

    def summary(table: pd.DataFrame) -> dict[str, Any]:
        means = table[["words", "features", "probability", "flat", "errors"]].mean()
        return {"regions": len(table), "per_sentence": len(table) / sentences, **means}

    labels = regions["label"].value_counts().index
    rows = [{"label": label, **summary(regions[regions["label"] == label])} for label in labels]
    return pd.DataFrame([*rows, {"label": "total", **summary(regions)}])
