"""From a model and a corpus to a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lit_exseqreg.api import Corpus, documents_for
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.garbage import rare_collections
from lit_exseqreg.core.inputs import source_name
from lit_exseqreg.corpora import as_documents, as_sentences
from lit_exseqreg.diagnosis.cue_verdicts import REAL_CUE
from lit_exseqreg.diagnosis.experiments import Diagnosis, diagnose
from lit_exseqreg.diagnosis.rule_learning import learn_rules
from lit_exseqreg.diagnosis.tagged import tag_corpus
from lit_exseqreg.diagnosis.training import TrainingData
from lit_exseqreg.explaining.pipeline import target_finder
from lit_exseqreg.explaining.request import ALL_LABELS, ENTITIES, Request
from lit_exseqreg.findings import Entities, Finding, select_findings
from lit_exseqreg.findings.entities import check_fields
from lit_exseqreg.matching import Matching, MatchOption
from lit_exseqreg.matching.tagging import match_predictions
from lit_exseqreg.model_loading import ModelLike, as_model
from lit_exseqreg.paper import expectations
from lit_exseqreg.paper.analysis import Analysis, analyse
from lit_exseqreg.report import diagnosis_tables, page
from lit_exseqreg.report.contents import TABLES, ReportContents
from lit_exseqreg.storage import Output
from lit_exseqreg.storage.spreadsheets import frame_csv
from lit_exseqreg.text.names import Mention

PAGE, RULES = "index.html", "rules.json"
FILES = [PAGE, RULES, *(f"{name}.csv" for name in TABLES)]


@dataclass(frozen=True, eq=False, repr=False)
class Report(ReportContents):
    """A model's faults on a corpus, and what it has learned. Get one from `build_report`."""

    def to_html(self) -> str:
        """Returns the report as one page that needs no other file."""
        return page.render(self)[0]

    @rare_collections()
    def files(self) -> dict[str, str]:
        """Returns the text of each file of the report, by its name. `index.html` comes last."""
        html, figures = page.render(self)
        tables = {name: table for name in TABLES if (table := getattr(self, name)) is not None}
        for name in ("errors", "shortcuts", "real_cues"):
            if (texts := tables[name].get("training_sentences")) is not None:
                tables[name] = tables[name].assign(training_sentences=texts.map("\n".join))
        return {
            **{f"{name}.csv": frame_csv(table) for name, table in tables.items()},
            **{f"figures/{name}": svg for name, svg in figures.items()},
            RULES: self.rules.to_json(),
            PAGE: html,
        }

    def save(self, out: str | Path, *, overwrite: bool = False) -> None:
        """Writes all the files into the folder `out`, or none. Other files there stay."""
        with Output.folder(out, overwrite=overwrite) as output:
            output.claim([PAGE])
            output.replace_all(self.files())


@rare_collections()
def build_report(
    model: ModelLike,
    corpus: Corpus,
    *,
    train: Corpus | None = None,
    by: str | Sequence[str] = (),
    budget: float = 1,
    method: str | None = None,
    method_budget: int | None = None,
    expected: str | Path | expectations.Expected | None = None,
    title: str = "",
    progress: bool = True,
    preview: Callable[[Sequence[Finding]], object] | None = None,
    match: MatchOption = True,
    **options: Any,
) -> Report:
    """Finds why a model fails on a corpus, and ranks the features behind each label.

    Args:
        model: A model, or what `load_model` takes.
        corpus: Sentences, a file or a catalogue name. Errors and their causes need gold labels.
        train: The corpus that the model was trained on.
        by: The metadata fields of the corpus's records to slice the scores by.
        budget: Multiplies the work of every experiment, so that more errors are examined.
        method: What explains the regions for the ranking.
        method_budget: That method's own option `budget`.
        expected: For each label, the features that it should depend on; or a table of them.
        title: Names the model and the corpus on the page. By default their names, if they are
            given by name.
        progress: Whether to draw progress bars on standard error.
        preview: Is given the findings that need no experiment, as soon as the corpus is tagged.
        match: Changes how the model's types are matched with the corpus's, as in `evaluate`.
        options: As for `explain`. The ranking is of the gold regions, if the corpus has them.
            `as_published=True` gives the paper's ranking.

    Returns:
        The report, whose tables are DataFrames.

    Example:
        report = build_report("turkish", "samples:turkish")
        print(report.findings[["points", "title"]], report.errors["cause"].value_counts())
    """
    request = Request(method, budget=method_budget, **options)
    selection = request.selection
    if selection.label == ALL_LABELS:
        raise InputError("a report explains each region for one label")
    if selection.span or selection.positions or selection.task != ENTITIES:
        raise InputError("a report covers a whole corpus, and takes no span, positions or task")
    if not 0 < budget < float("inf"):
        raise InputError(f"budget must be a number above 0, not {budget}")
    if isinstance(expected, str | Path):
        expected = expectations.load_expected(expected)
    title = title or f"{source_name(model)} on {source_name(corpus)}"
    model = as_model(model)
    target_finder(model, request)
    documents = documents_for(model, corpus)
    fields = check_fields(documents, by)
    taught = None if train is None else documents_for(model, train)

    tagged = tag_corpus(
        model, documents, match=match, seed=selection.seed, budget=budget, progress=progress
    )
    if expected is not None and model.labels:
        expectations.by_label(expected, map(tagged.types.corpus_label, model.labels))
    entities = Entities(tagged, fields, _training(taught, tagged))
    so_far = Diagnosis.before_experiments(tagged)
    if preview:
        preview(select_findings(entities, so_far))
    analysis = analyse(tagged, request, expected)
    diagnosis = diagnose(tagged, so_far.doubts, with_shortcuts="shortcuts" not in analysis.tables)
    return _assemble(title, entities, diagnosis, analysis)


@rare_collections()
def report_predictions(
    predictions: Corpus,
    corpus: Corpus,
    *,
    train: Corpus | None = None,
    by: str | Sequence[str] = (),
    title: str = "",
    match: MatchOption = True,
) -> Report:
    """The parts of a report that need no model, from a system's tags for the corpus's words.

    The other arguments are those of `build_report`.
    """
    title = title or f"{source_name(predictions)} against {source_name(corpus)}"
    documents = as_documents(corpus)
    fields = check_fields(documents, by)
    matching = match_predictions(documents, as_documents(predictions), match)
    if not matching.has_gold:
        raise InputError("the data has no gold entities to compare the predictions with")
    entities = Entities(matching, fields, _training(train, matching))
    return _assemble(title, entities, Diagnosis.before_experiments(matching), Analysis({}, {}))


def _training(train: Corpus | None, matching: Matching) -> TrainingData | None:
    return None if train is None else TrainingData(as_sentences(train), matching.types)


def _assemble(title: str, entities: Entities, diagnosis: Diagnosis, analysis: Analysis) -> Report:
    matching, cues = entities.matching, diagnosis.shortcuts
    rules = learn_rules(matching)
    findings = select_findings(entities, diagnosis, rules.corrections)
    teachers: dict[object, list[Mention]] = {}
    if training := entities.training:
        teachers |= {e: training.behind(matching.sentences[e.row], e) for e in matching.errors}
        teachers |= {(one.cue, one.label): training.behind_cue(one.cue, one.label) for one in cues}
    listed, real = ([c for c in cues if (c.verdict == REAL_CUE) == is_real] for is_real in (0, 1))
    words = sum(len(sentence.words) for sentence in matching.sentences)
    tables = {
        "findings": diagnosis_tables.findings_table(findings),
        "slices": entities.slice_scores(),
        "errors": diagnosis_tables.errors_table(diagnosis, findings, teachers),
        "confusion": diagnosis_tables.confusion_table(matching),
        "doubtful_labels": diagnosis_tables.doubtful_labels_table(diagnosis),
        "probes": diagnosis_tables.probes_table(diagnosis.probes),
        "shortcuts": diagnosis_tables.shortcuts_table(listed, teachers),
        "real_cues": diagnosis_tables.shortcuts_table(real, teachers),
    }
    return Report(
        about={"title": title, "sentences": len(matching.sentences), "words": words}
        | analysis.about,
        diagnosis=diagnosis,
        entities=entities,
        teachers=teachers,
        rules=rules,
        main_findings=findings,
        **tables | analysis.tables,
    )
