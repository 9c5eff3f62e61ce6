"""A corpus report's tables and page: the results of `diagnosis`, and the paper's rankings."""

from lit_exseqreg.report.ablation import Ablation, ablate
from lit_exseqreg.report.building import Report, build_report

__all__ = ["Ablation", "Report", "ablate", "build_report"]
