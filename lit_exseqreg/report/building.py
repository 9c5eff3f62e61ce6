"""From a model and a corpus to a report."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lit_exseqreg.api import Corpus, as_model, sentences_for
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explain.asking import kind_of_features
from lit_exseqreg.explaining.request import ALL_LABELS, BOTH, GOLD, PREDICTED, Request
from lit_exseqreg.report import expectations, page, ranking
from lit_exseqreg.report.decisive_features import likely_shortcuts
from lit_exseqreg.report.evidence import Evidence, gather
from lit_exseqreg.report.examples import find_examples
from lit_exseqreg.report.saving import PAGE, write_report
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.storage import Output
from lit_exseqreg.storage.spreadsheets import frame_csv

SHORTCUT_SENTENCES = 1_000


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """Each DataFrame is saved as a CSV file of its name; docs/report.md lists their columns.

    Attributes:
        about: The request, and the corpus's counts.
        statistics: The regions of each label (the paper's Table 3).
        ranks: Every label and feature (Tables 4 and 7).
        features: Every feature, across the labels (Tables 4, 7 and 8).
        histograms: The bins of the features with the most mutual information (Figure 8).
        agreement: With the top ten by mutual information (Table 9).
        expected: Agreement with the expected features, if any were given (Table 6).
        shortcuts: The features that most often decide a label.
        examples: The sentences behind the features that the page shows.
    """

    about: dict[str, Any]
    statistics: pd.DataFrame
    ranks: pd.DataFrame
    features: pd.DataFrame
    histograms: pd.DataFrame
    agreement: pd.DataFrame
    expected: pd.DataFrame | None
    shortcuts: pd.DataFrame
    examples: pd.DataFrame

    def to_html(self) -> str:
        return page.render(self)[0]

    def files(self) -> dict[str, str]:
        """Returns the text of each CSV file and figure, and last of `index.html`, by file name."""
        html, figures = page.render(self)
        tables = {name: table for name in _TABLES if (table := getattr(self, name)) is not None}
        return {
            **{f"{name}.csv": frame_csv(table) for name, table in tables.items()},
            **{f"figures/{name}": svg for name, svg in figures.items()},
            PAGE: html,
        }

    def save(self, out: str | Path, *, overwrite: bool = False) -> None:
        """Writes all the files into the folder `out`, or none. Other files there stay."""
        with Output.folder(out, overwrite=overwrite) as output:
            output.claim([PAGE])
            write_report(output, self.files())


_TABLES = [field.name for field in fields(Report)[1:]]
FILES = [PAGE, *(f"{name}.csv" for name in _TABLES)]


def build_report(
    model: Model | str | Path,
    corpus: Corpus,
    *,
    expected: str | Path | expectations.Expected | None = None,
    title: str = "",
    progress: bool = True,
    **options: Any,
) -> Report:
    """Explains every region of a corpus for its own label, and sums the explanations up.

    Args:
        expected: For each label, the features that it should depend on; or a table of them.
        title: Names the model and the corpus on the page.
        options: As for `explain`. Regions are the gold ones, if the corpus has them.
    """
    if isinstance(expected, str | Path):
        expected = expectations.load_expected(expected)
    model = as_model(model)
    if expected is not None and model.labels:
        expectations.check_labels(expected, model.labels)
    corpus = sentences_for(model, corpus)
    has_gold = all(model.gold_regions(sentence) is not None for sentence in corpus)
    options.setdefault("regions", GOLD if has_gold else PREDICTED)
    request = Request(**options)
    if request.label == ALL_LABELS:
        raise InputError("a report explains each region for one label")

    evidence = gather(model, corpus, [request], progress)
    if evidence.entries.empty:
        raise InputError(f"the corpus has no {request.regions} region with features to explain")
    ranks, histograms = ranking.rank_features(evidence, request.seed, request.method == "exseqreg")
    probed, sample = _probe(model, corpus, request, evidence, progress)
    shortcuts = likely_shortcuts(probed)
    shown = page.shown_features(ranks, shortcuts)
    examples = [find_examples(evidence, corpus, shown)]
    if probed is not evidence:
        unranked = shown[~shown["kind"].isin(ranks["kind"])]
        examples.append(find_examples(probed, [corpus[row] for row in sample], unranked))
        examples[1]["sentence"] = sample[examples[1]["sentence"].to_numpy(int)]
    return Report(
        about={
            "title": title,
            "method": request.method,
            "kind": kind_of_features(model, request),
            "regions": request.regions,
            "sentences": len(corpus),
            "words": sum(len(sentence.words) for sentence in corpus),
            "features": len(evidence.features),
            "shortcut_sentences": len(sample),
        },
        statistics=_statistics(evidence, len(corpus), has_gold),
        ranks=ranks,
        features=ranking.across_labels(ranks),
        histograms=histograms,
        agreement=ranking.information_agreement(ranks),
        expected=None if expected is None else expectations.expected_agreement(ranks, expected),
        shortcuts=shortcuts,
        examples=pd.concat(examples, ignore_index=True),
    )


def _probe(
    model: Model, corpus: Sequence[Sentence], request: Request, evidence: Evidence, progress: bool
) -> tuple[Evidence, np.ndarray]:
    """Effects of every kind of feature that the model reads, and the sentences they are from.

    Removing words is slow, so kinds that were not ranked are measured on a sample.
    """
    rows = evidence.regions["sentence"].unique()
    if len(model.feature_kinds) == 1 or kind_of_features(model, request) == BOTH:
        return evidence, rows
    sample = np.sort(np.random.default_rng(request.seed).permutation(rows)[:SHORTCUT_SENTENCES])
    occlusion = replace(request, method="occlusion", contrast=None)
    requests = [replace(occlusion, features=kind) for kind in model.feature_kinds]
    return gather(model, [corpus[row] for row in sample], requests, progress), sample


def _statistics(evidence: Evidence, sentences: int, has_gold: bool) -> pd.DataFrame:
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
