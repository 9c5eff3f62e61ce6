"""A corpus report: its tables, its page and its files."""

from lit_exseqreg.paper.ablation import Ablation, ablate
from lit_exseqreg.report.building import Report, build_report, report_predictions

__all__ = ["Ablation", "Report", "ablate", "build_report", "report_predictions"]
