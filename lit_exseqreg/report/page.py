"""The report as one page."""

from collections import Counter, defaultdict
from typing import Any

from lit_exseqreg.diagnosis.causes import CAUSES
from lit_exseqreg.diagnosis.examples import describe_answer, describe_regions
from lit_exseqreg.diagnosis.glossary import describe_tag
from lit_exseqreg.display import pages
from lit_exseqreg.findings.accounts import Accounts
from lit_exseqreg.findings.experiments import names_or_context
from lit_exseqreg.matching.errors import KINDS, Error
from lit_exseqreg.paper.page import page_values
from lit_exseqreg.report.contents import ReportContents
from lit_exseqreg.report.diagnosis_tables import NOT_EXAMINED, confusion_cell, excerpt_parts
from lit_exseqreg.scoring.model import TAGS

_MOST_ERRORS, _MOST_SLICE_VALUES, _MOST_PROBED = 5_000, 20, 50
_NO_FINDING = "none"


def render(report: ReportContents) -> tuple[str, dict[str, str]]:
    """Returns the page, and the figures in it by file name."""
    matching, has_model = report.entities.matching, report.ranks is not None
    no_ranking: Any = {"evidence": {"examples": [], "sentences": {}}}, {}
    ranking, figures = page_values(report) if has_model else no_ranking
    by_errors = report.slices.sort_values("errors", ascending=False, kind="stable")
    slices = by_errors.groupby("slice").head(_MOST_SLICE_VALUES).sort_index()
    losses = _losses(report)
    html = pages.render(
        "report.html",
        report=report,
        about=report.about,
        tagged=matching,
        rules=report.rules,
        has_model=has_model,
        scores=matching.scores(),
        losses=losses,
        largest_loss=max((whole for *_, whole in losses), default=0) or 1,
        slices=dict(iter(slices.groupby("slice", sort=False))),
        is_every_slice=len(slices) == len(report.slices),
        doubts=[one for one in report.diagnosis.doubts if one.is_probable][:_MOST_ERRORS],
        most_probed=_MOST_PROBED,
        names_or_context=names_or_context(report.diagnosis.probes),
        **_errors(report),
        **ranking,
        excerpt_parts=excerpt_parts,
        describe_regions=describe_regions,
        describe_answer=describe_answer,
        meaning=lambda name, kind: describe_tag(name) if kind in (TAGS, "tag") else None,
    )
    return html, figures


def _losses(report: ReportContents) -> list[tuple[str, list[str], int, float, float]]:
    """The chart's bars: the findings, and then each kind of the other errors.

    Each has a name, its errors' tags and number, its price, and the price of all those errors.
    """
    accounts, errors, bars = Accounts(report.entities), report.errors, []
    for number, one in enumerate(report.main_findings, 1):
        if one.price:
            points, own = one.price.value, errors.index[errors["finding"] == number].tolist()
            whole = max(accounts.price(own).value, points)
            bars.append((f"{number}. {one.title}", [f"finding {number}"], len(own), points, whole))
    which = "Other" if bars else "All"
    for kind, rest in errors[errors["finding"] == 0].groupby("kind"):
        points, tags = accounts.price(rest.index).value, [f"finding {_NO_FINDING}", f"kind {kind}"]
        bars.append((f"{which} {kind} errors", tags, len(rest), points, points))
    return bars


def _errors(report: ReportContents) -> dict[str, Any]:
    """The errors that the page lists, with the tags that its links filter by; and all counts."""
    entities, table = report.entities, report.errors
    findings = table["finding"].astype(str).replace("0", _NO_FINDING)
    # If they do not all fit, every finding keeps its first errors, and the examined come first.
    table = table.assign(finding=findings, is_late=table["cause"] == NOT_EXAMINED)
    table = table.sort_values("is_late", kind="stable")
    table = table[table.groupby("finding").cumcount().rank(method="first") <= _MOST_ERRORS]
    slices = defaultdict(set)
    for name, values in entities.slices[entities.table["error"].isin(table.index)].items():
        for number, value in zip(entities.table["error"][values.index], values, strict=True):
            slices[number].add(f"{name}: {value}")
    tags: dict[Error, list[str]] = {}
    for number, finding, kind, cause in table[["finding", "kind", "cause"]].itertuples():
        error = entities.matching.errors[number]
        cell = "gold: {}, model: {}".format(*confusion_cell(error))
        own = [f"finding {finding}", f"kind {kind}", f"cause {cause}", cell]
        tags[error] = own + sorted(slices[number])
    kinds, causes = report.errors["kind"], report.errors["cause"]
    return {
        "errors": tags,
        "error_counts": Counter([*zip(kinds, causes, strict=True), *causes]),
        "error_findings": sorted({*findings}),
        "error_kinds": [kind for kind in KINDS if (kinds == kind).any()],
        "error_causes": [cause for cause in (*CAUSES, NOT_EXAMINED) if (causes == cause).any()],
    }
