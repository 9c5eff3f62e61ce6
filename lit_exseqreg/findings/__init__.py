"""From a model's errors to the few statements about them that matter, each priced in F1."""

from lit_exseqreg.findings.entities import Entities
from lit_exseqreg.findings.finding import Finding
from lit_exseqreg.findings.selection import select_findings

__all__ = ["Entities", "Finding", "select_findings"]
