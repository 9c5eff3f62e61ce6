"""From a model and a corpus to a report."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from typing_extensions import Unpack

from lit_exseqreg.api import Corpus, documents_for
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.diagnosis.experiments import diagnose
from lit_exseqreg.diagnosis.summary import main_findings
from lit_exseqreg.diagnosis.tagged import TaggedCorpus, tag_corpus
from lit_exseqreg.explaining.pipeline import target_finder
from lit_exseqreg.explaining.request import ALL_LABELS, ENTITIES, GOLD, PREDICTED, Options, Request
from lit_exseqreg.matching import MatchOption
from lit_exseqreg.model_loading import ModelLike, as_model
from lit_exseqreg.report import diagnosis_tables, expectations, page, ranking
from lit_exseqreg.report.contents import TABLES, ReportContents
from lit_exseqreg.report.decisive_features import decisive_features, effects_of_all_kinds
from lit_exseqreg.report.evidence import Evidence, gather, rows_with_regions
from lit_exseqreg.report.examples import find_examples
from lit_exseqreg.scoring.model import TAGS
from lit_exseqreg.storage import Output
from lit_exseqreg.storage.spreadsheets import frame_csv

PAGE = "index.html"
FILES = [PAGE, *(f"{name}.csv" for name in TABLES)]


@dataclass(frozen=True, eq=False, repr=False)
class Report(ReportContents):
    """A model's faults on a corpus, and what it has learned. Get one from `build_report`."""

    def to_html(self) -> str:
        """Returns the report as one page that needs no other file."""
        return page.render(self)[0]

    def files(self) -> dict[str, str]:
        """Returns the text of each CSV file and figure, and last of `index.html`, by file name."""
        html, figures = page.render(self)
        tables = {name: table for name in TABLES if (table := getattr(self, name)) is not None}
        return {
            **{f"{name}.csv": frame_csv(table) for name, table in tables.items()},
            **{f"figures/{name}": svg for name, svg in figures.items()},
            PAGE: html,
        }

    def save(self, out: str | Path, *, overwrite: bool = False) -> None:
        """Writes all the files into the folder `out`, or none. Other files there stay."""
        with Output.folder(out, overwrite=overwrite) as output:
            output.claim([PAGE])
            output.replace_all(self.files())


def build_report(
    model: ModelLike,
    corpus: Corpus,
    *,
    method: str | None = None,
    expected: str | Path | expectations.Expected | None = None,
    title: str = "",
    progress: bool = True,
    match: MatchOption = True,
    **options: Unpack[Options],
) -> Report:
    """Finds why a model fails on a corpus, and ranks the features behind each label.

    Args:
        model: A model, or what `load_model` takes.
        corpus: Sentences, a file or a catalogue name. Errors and their causes need gold labels.
        method: What explains the regions for the ranking.
        expected: For each label, the features that it should depend on; or a table of them.
        title: Names the model and the corpus on the page. By default their names, if they are
            given by name.
        progress: Whether to draw progress bars on standard error.
        match: Changes how the model's types are matched with the corpus's, as in `evaluate`.
        options: As for `explain`. The ranking is of the gold regions, if the corpus has them.
            `as_published=True` gives the paper's ranking.

    Returns:
        The report, whose tables are DataFrames.

    Example:
        report = build_report("turkish", "samples:turkish")
        print(report.findings["title"], report.errors["cause"].value_counts())
    """
    request = Request(method, **options)
    selection = request.selection
    if selection.label == ALL_LABELS:
        raise InputError("a report explains each region for one label")
    if selection.span or selection.positions or selection.task != ENTITIES:
        raise InputError("a report covers a whole corpus, and takes no span, positions or task")
    if isinstance(expected, str | Path):
        expected = expectations.load_expected(expected)
    title = title or f"{source_name(model)} on {source_name(corpus)}"
    model = as_model(model)
    kinds = [kind.name for kind in target_finder(model, request).kinds]

    documents = documents_for(model, corpus)
    tagged = tag_corpus(model, documents, match=match, seed=selection.seed, progress=progress)
    sentences = tagged.sentences
    if expected is not None and model.labels:
        expectations.by_label(expected, map(tagged.types.corpus_label, model.labels))
    has_gold = tagged.has_gold and any(tagged.references)
    if selection.regions == GOLD and not tagged.has_gold:
        raise InputError("the corpus has no gold regions")
    request = request.changed(regions=selection.regions or (GOLD if has_gold else PREDICTED))
    with_regions = rows_with_regions(tagged, request)
    rows = _affordable(tagged, with_regions, request, kinds)
    evidence = gather(tagged, rows, [request])
    if evidence.entries.empty:
        regions = request.selection.regions
        raise InputError(f"the corpus has no {regions} region with features to explain")
    ranks, histograms = ranking.rank_features(evidence, request)

    diagnosis = diagnose(tagged, with_shortcuts=not selection.as_published)
    findings = main_findings(diagnosis)
    shortcuts = diagnosis_tables.shortcuts_table(s for s in diagnosis.shortcuts if s.is_harmful)
    shown = page.shown_ranks(ranks)
    examples = find_examples(evidence, tagged, shown, is_distinct=not selection.as_published)
    if selection.as_published:
        shortcuts, examples = _published_shortcuts(tagged, request, evidence, ranks)
    return Report(
        about={
            "title": title,
            "method": request.method.name,
            "kind": " and ".join(kinds),
            "regions": request.selection.regions,
            "as_published": selection.as_published,
            "by_effect": ranking.ranks_by_effect(request),
            "sentences": len(sentences),
            "words": sum(len(sentence.words) for sentence in sentences),
            "features": len(evidence.features),
            "sentences_with_regions": len(with_regions),
            "ranked_sentences": len(rows),
        },
        diagnosis=diagnosis,
        main_findings=findings,
        findings=diagnosis_tables.findings_table(findings),
        errors=diagnosis_tables.errors_table(diagnosis),
        confusion=diagnosis_tables.confusion_table(tagged),
        doubtful_labels=diagnosis_tables.doubtful_labels_table(diagnosis),
        probes=diagnosis_tables.probes_table(diagnosis.probes),
        shortcuts=shortcuts,
        real_cues=diagnosis_tables.shortcuts_table(
            one for one in diagnosis.shortcuts if not one.is_harmful
        ),
        statistics=_statistics(evidence, len(sentences) * len(rows) / len(with_regions), has_gold),
        ranks=ranks,
        features=ranking.across_labels(ranks),
        histograms=histograms,
        agreement=ranking.information_agreement(ranks),
        expected=None if expected is None else expectations.expected_agreement(ranks, expected),
        examples=examples,
    )


def source_name(source: object) -> str:
    """What the page calls a model or a corpus. A path loses its folders, which may be private."""
    if isinstance(source, str | Path):
        path = Path(source).expanduser()
        return path.resolve().name if path.exists() else str(source)
    return "the given sentences" if isinstance(source, list | tuple) else type(source).__name__


def _affordable(
    tagged: TaggedCorpus, rows: list[int], request: Request, kinds: list[str]
) -> list[int]:
    """The sentences to rank features by: a sample, if removing each word would take too long."""
    if request.selection.as_published or (tagged.model.is_fast and kinds == [TAGS]):
        return rows
    words = tagged.words_for(tagged.thresholds.ranking_budget)
    rows = tagged.sample(rows, lambda row: (len(tagged.sentences[row].words) + 1) ** 2, words)
    # A sentence is explained by itself, which must not change the model's answer.
    return [
        row for row, one in tagged.windows.of(rows).items() if not (one.before or one.after)
    ] or rows


def _published_shortcuts(
    tagged: TaggedCorpus, request: Request, ranked: Evidence, ranks: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of decisive features, and the examples of those and of the ranked features."""
    measured = effects_of_all_kinds(tagged, request, ranked)
    shortcuts = decisive_features(measured)
    shown = pd.concat([page.shown_ranks(ranks), shortcuts.head(page.MOST_SHORTCUTS)])
    examples = [find_examples(ranked, tagged, shown, is_distinct=False)]
    if measured is not ranked:
        unranked = shown[~shown["kind"].isin(ranks["kind"])]
        examples.append(find_examples(measured, tagged, unranked, is_distinct=False))
    return shortcuts, pd.concat(examples, ignore_index=True)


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
