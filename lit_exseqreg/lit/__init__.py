"""Our methods, models and corpora as parts of LIT."""

from lit_exseqreg.lit.datapoints import CorpusDataset, DropStaleAnnotation
from lit_exseqreg.lit.generators import Counterfactuals
from lit_exseqreg.lit.metrics import TaggingMetrics
from lit_exseqreg.lit.model import LitModel
from lit_exseqreg.lit.page import page_options
from lit_exseqreg.lit.salience import RegionSalience, interpreters
from lit_exseqreg.lit.server import serve, serve_run

__all__ = [
    "CorpusDataset",
    "Counterfactuals",
    "DropStaleAnnotation",
    "LitModel",
    "RegionSalience",
    "TaggingMetrics",
    "interpreters",
    "page_options",
    "serve",
    "serve_run",
]
