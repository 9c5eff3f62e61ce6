"""Our methods, models and corpora as parts of LIT."""

import importlib.util
import sys

from lit_exseqreg.core.errors import InputError

if not importlib.util.find_spec("lit_nlp"):
    raise InputError(
        f"the page needs LIT: run {sys.executable} -m pip install --no-deps lit-nlp==1.3.1"
    )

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
