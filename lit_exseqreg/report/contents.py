"""What a report holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from lit_exseqreg.diagnosis.experiments import Diagnosis
from lit_exseqreg.diagnosis.rule_learning import LearnedRules
from lit_exseqreg.findings import Entities, Finding
from lit_exseqreg.text.names import Mention


@dataclass(frozen=True, eq=False, repr=False)
class ReportContents:
    """Each DataFrame is saved as a CSV file of its name; docs/report.md lists their columns.

    The tables from `statistics` on need a model, and are `None` for a file of predictions.

    Attributes:
        about: The model's and the corpus's names, the request, and the corpus's counts.
        diagnosis, entities, main_findings: The objects behind the tables, up to `real_cues`.
        teachers: The training sentences behind each error, and each pair of a cue and its label.
        rules: The corrections to the model's answers that are saved as `rules.json`.
        findings: Statements about the model, those that cost most F1 points first.
        slices: The scores by type, length, letter case, document and any chosen metadata.
        errors: Each error, with its kind and its cause. Empty without gold labels.
        confusion: Gold labels against predicted ones.
        doubtful_labels: The errors in which the gold label is probably wrong.
        probes: What lower case, unseen names and other changes do to each label.
        shortcuts: The cues that mislead the model, the most harmful first.
        real_cues: The cues that it rightly follows.
        statistics: The regions of each label (the paper's Table 3).
        ranks: Each label's features (Tables 4 and 7).
        features: Every feature, across the labels (Tables 4, 7 and 8).
        histograms: The bins of the features with the most mutual information (Figure 8).
        agreement: With the top ten by mutual information (Table 9).
        expected: Agreement with the expected features, if any were given (Table 6).
        examples: The sentences behind the features that the page shows.
    """

    about: dict[str, Any]
    diagnosis: Diagnosis
    entities: Entities
    teachers: Mapping[object, Sequence[Mention]]
    rules: LearnedRules
    main_findings: Sequence[Finding]
    findings: pd.DataFrame
    slices: pd.DataFrame
    errors: pd.DataFrame
    confusion: pd.DataFrame
    doubtful_labels: pd.DataFrame
    probes: pd.DataFrame
    shortcuts: pd.DataFrame
    real_cues: pd.DataFrame
    statistics: pd.DataFrame | None = None
    ranks: pd.DataFrame | None = None
    features: pd.DataFrame | None = None
    histograms: pd.DataFrame | None = None
    agreement: pd.DataFrame | None = None
    expected: pd.DataFrame | None = None
    examples: pd.DataFrame | None = None

    @property
    def verdict(self) -> str:
        """What to say before the findings, so that a probe is not taken for the errors' cause."""
        if not self.main_findings:
            return "No single fault stands out on this corpus."
        if self.entities.matching.errors and not any(one.price for one in self.main_findings):
            return "No single fault stands out among the errors, so no finding has a price."
        return ""


TABLES = [field.name for field in fields(ReportContents) if "DataFrame" in str(field.type)]
