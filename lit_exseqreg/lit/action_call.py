"""What an action of the page is given."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lit_nlp.api import dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.lit.datapoints import Datapoint


class Defaults(NamedTuple):
    """What the server was started with, for every request.

    Attributes:
        features: The one kind of feature to show at first. By default what suits the model.
        contrast: What a label is set against, unless it is a mistake.
        train: The models' training data.
    """

    features: str | None = None
    contrast: str | None = None
    train: Any = None


class Call(NamedTuple):
    """One request of the page. `options` holds the action's own arguments, as they were sent."""

    inputs: Sequence[Datapoint]
    model: lit_model.Model
    dataset: dataset.Dataset
    options: Mapping[str, Any]
    defaults: Defaults
