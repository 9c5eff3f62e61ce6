"""What a report holds."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from lit_exseqreg.diagnosis.experiments import Diagnosis
from lit_exseqreg.diagnosis.findings import Finding


@dataclass(frozen=True, eq=False, repr=False)
class ReportContents:
    """Each DataFrame is saved as a CSV file of its name; docs/report.md lists their columns.

    Attributes:
        about: The model's and the corpus's names, the request, and the corpus's counts.
        diagnosis, main_findings: The objects behind the tables from `findings` to `real_cues`.
        findings: At most five statements about the model, the costliest first.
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
    main_findings: Sequence[Finding]
    findings: pd.DataFrame
    errors: pd.DataFrame
    confusion: pd.DataFrame
    doubtful_labels: pd.DataFrame
    probes: pd.DataFrame
    shortcuts: pd.DataFrame
    real_cues: pd.DataFrame
    statistics: pd.DataFrame
    ranks: pd.DataFrame
    features: pd.DataFrame
    histograms: pd.DataFrame
    agreement: pd.DataFrame
    expected: pd.DataFrame | None
    examples: pd.DataFrame


TABLES = [field.name for field in fields(ReportContents) if "DataFrame" in str(field.type)]
