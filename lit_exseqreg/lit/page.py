"""The LIT page for explaining taggers: its layout and its components."""

import atexit
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from functools import cache
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler

import lit_nlp
from lit_nlp.api import dataset, layout
from lit_nlp.api import model as lit_model

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora import as_sentences
from lit_exseqreg.lit.answers import USER_CHOICES
from lit_exseqreg.lit.compare import Compare
from lit_exseqreg.lit.datapoints import CorpusDataset, DropStaleAnnotation
from lit_exseqreg.lit.generators import Counterfactuals, SentenceGenerator
from lit_exseqreg.lit.metrics import TaggingMetrics
from lit_exseqreg.lit.model import LitModel
from lit_exseqreg.lit.salience import interpreters
from lit_exseqreg.lit.turns import TakingTurns
from lit_exseqreg.matching import MatchOption, gold_types
from lit_exseqreg.scoring.model import Model

Models = Mapping[str, lit_model.Model | Model | str | Path]
Datasets = Mapping[str, dataset.Dataset | str | Path | Iterable[Sentence | str]]

# client/page.js defines the modules that are named by strings.
_LAYOUT = layout.LitCanonicalLayout(
    left={
        "Compare": ["compare-module"],
        "Salience Maps": [layout.LitModuleName.SalienceMapModule],
        "Corpus report": ["corpus-report-module"],
    },
    upper={
        "Sentences": ["sentences-module"],
        "Type your own": ["type-sentence-module"],
        "New sentences": ["new-sentences-module"],
        "Metrics": ["scores-module"],
    },
    layoutSettings=layout.LayoutSettings(hideToolbar=True, leftWidth=70),
    description="Pick or type a sentence, and compare the explanations of its entities.",
)


def page_options(
    models: Models, datasets: Datasets, *, match: MatchOption = True, train: object = None
) -> dict[str, Any]:
    """The keyword arguments that make LIT's `Server` or `LitWidget` show our page.

    Args:
        models: By name, LIT models or anything that `lit_exseqreg.explain` takes as a model.
        datasets: By name, LIT datasets or what `CorpusDataset` takes.
        match: As for `evaluate`. Each pair applies to the models and datasets that have its types.
        train: The models' training corpus. A mistake then shows the sentences behind it.

    Example:
        LitWidget(**page_options({"turkish": "turkish"}, {"news": "samples:turkish"})).render()
    """
    options = assemble_page(models, datasets, generators={}, settings={})
    training = None if train is None else as_sentences(train)
    if training is not None and not gold_types(training):
        raise InputError("the training data has no gold entities")
    USER_CHOICES.update(dict.fromkeys(options["models"].values(), (match, training)))
    return options


def assemble_page(
    models: Models,
    datasets: Datasets,
    *,
    generators: Mapping[str, SentenceGenerator],
    settings: Mapping[str, str],
) -> dict[str, Any]:
    """As `page_options`, with further generators, and `settings` as for `interpreters`."""
    WSGIRequestHandler.log_request = _log_unless_lit  # type: ignore[method-assign]
    lit_datasets = {
        name: data if isinstance(data, dataset.Dataset) else CorpusDataset(data)
        for name, data in datasets.items()
    }
    lit_models = {name: _as_lit_model(one, lit_datasets) for name, one in models.items()}
    generators = {**generators, "Counterfactuals": Counterfactuals()}
    return {
        "models": lit_models,
        "datasets": lit_datasets,
        "interpreters": {
            **interpreters(lit_models, with_defaults=False, settings=settings),
            "compare": Compare(lit_models, lit_datasets, generators, settings),
        },
        "metrics": {"entities": TaggingMetrics()},
        "annotators": [DropStaleAnnotation()],
        "generators": generators,
        # client/fallback.js opens the second if the first cannot start.
        "layouts": {"exseqreg": _LAYOUT, "LIT": layout.STANDARD_LAYOUT},
        "default_layout": "exseqreg",
        "client_root": _client_root(),
        "page_title": "lit-exseqreg",
        # Together these keep the page from reading or writing any path on the server.
        "demo_mode": True,
        "model_loaders": {},
        "dataset_loaders": {},
    }


@cache
def _client_root() -> str:
    """A temporary folder for LIT's `client_root`, which must hold every file of the page."""
    private = tempfile.mkdtemp(prefix="lit-exseqreg-")
    atexit.register(shutil.rmtree, private, ignore_errors=True)
    root = Path(private) / "client"
    stock = Path(lit_nlp.__file__).parent / "client" / "build" / "default"
    # The source map and the pictures of LIT's tour are nine tenths of its client.
    unused = shutil.ignore_patterns("*.map", "*.gif", "index.html")
    shutil.copytree(stock, root, ignore=unused)
    shutil.copytree(Path(__file__).with_name("client"), root / "static", dirs_exist_ok=True)
    return str(root)


def _log_unless_lit(self: Any, code: Any = "-", size: Any = "-") -> None:
    """`LitWidget`'s server has no setting to keep its request log out of the notebook's cell."""
    if not type(self.server.get_app()).__module__.startswith("lit_nlp"):
        BaseHTTPRequestHandler.log_request(self, code, size)


def _as_lit_model(
    model: lit_model.Model | Model | str | Path, datasets: Mapping[str, dataset.Dataset]
) -> lit_model.Model:
    """A LIT model keeps its own fields if a dataset has them, and is otherwise given our text."""
    if isinstance(model, LitModel):
        return model
    if isinstance(model, lit_model.Model) and any(
        map(model.is_compatible_with_dataset, datasets.values())
    ):
        return TakingTurns(model)
    return LitModel(model)
