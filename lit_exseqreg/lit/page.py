"""The LIT page for explaining taggers: its layout and components."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lit_nlp.api import dataset, layout
from lit_nlp.api import model as lit_model

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.lit.datapoints import CorpusDataset, DropStaleAnnotation
from lit_exseqreg.lit.generators import Counterfactuals
from lit_exseqreg.lit.interpreters import interpreters
from lit_exseqreg.lit.metrics import TaggingMetrics
from lit_exseqreg.lit.model import LitModel
from lit_exseqreg.scoring.model import Model

Models = Mapping[str, lit_model.Model | Model | str | Path]
Datasets = Mapping[str, dataset.Dataset | str | Path | Iterable[Sentence | str]]

_modules = layout.LitModuleName

# Seven methods with a row per entity need the page's whole height, which only the left side has.
WIDE_LAYOUT = layout.LitCanonicalLayout(
    left={"Explanations": [_modules.SalienceMapModule], "Corpus report": ["corpus-report-module"]},
    upper={"Sentences": [_modules.DataTableModule, _modules.DatapointEditorModule]},
    lower={
        "Entities": [_modules.AnnotatedTextModule, _modules.AnnotatedTextGoldModule],
        "Metrics": [_modules.MetricsModule],
        "New sentences": [_modules.GeneratorModule],
    },
    description="Pick or type a sentence, and compare the explanations of its entities.",
)
# Without the proportions that our index.html sets, side-by-side modules hide the Add button.
TABBED_LAYOUT = layout.LitCanonicalLayout(
    left={"Explanations": [_modules.SalienceMapModule]},
    upper={
        "Sentences": [_modules.DataTableModule],
        "Type a sentence": [_modules.DatapointEditorModule],
    },
    lower={
        "Predicted": [_modules.AnnotatedTextModule],
        "Gold": [_modules.AnnotatedTextGoldModule],
        "Metrics": [_modules.MetricsModule],
        "New sentences": [_modules.GeneratorModule],
    },
    description=WIDE_LAYOUT.description,
)


def page_options(models: Models, datasets: Datasets) -> dict[str, Any]:
    """The keyword arguments that make LIT's `Server` or `LitWidget` show this page.

    Args:
        models: By name, LIT models or what `LitModel` takes.
        datasets: By name, LIT datasets or what `CorpusDataset` takes.
    """
    lit_models = {
        name: model if isinstance(model, lit_model.Model) else LitModel(model)
        for name, model in models.items()
    }
    return {
        "models": lit_models,
        "datasets": {
            name: data if isinstance(data, dataset.Dataset) else CorpusDataset(data)
            for name, data in datasets.items()
        },
        "interpreters": interpreters(lit_models, with_defaults=False),
        "metrics": {"entities": TaggingMetrics()},
        "annotators": [DropStaleAnnotation()],
        "generators": {"Counterfactuals": Counterfactuals()},
        "layouts": {"exseqreg": TABBED_LAYOUT},
        "default_layout": "exseqreg",
        "page_title": "lit-exseqreg",
        # Together these keep the page from reading or writing any path on the server.
        "demo_mode": True,
        "model_loaders": {},
        "dataset_loaders": {},
    }
