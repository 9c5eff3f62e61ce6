"""What a model has learned, over a whole corpus: the analyses of the EXSEQREG paper, and more."""

from lit_exseqreg.report.ablation import Ablation, ablate
from lit_exseqreg.report.building import Report, build_report

__all__ = ["Ablation", "Report", "ablate", "build_report"]
