"""What an action of the page is given."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lit_nlp.api import dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.lit.datapoints import Datapoint


class Defaults(NamedTuple):
    """Where the page's controls start, if not at what suits the model.

    Attributes:
        features: The one kind of feature to show.
        contrast: What a label is set against, unless it is a mistake.
    """

    features: str | None = None
    contrast: str | None = None


class Call(NamedTuple):
    """One request of the page. `options` holds the action's own arguments, as they were sent."""

    inputs: Sequence[Datapoint]
    model: lit_model.Model
    dataset: dataset.Dataset
    options: Mapping[str, Any]
    defaults: Defaults
