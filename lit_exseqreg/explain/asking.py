"""Whether a model can answer a request, and the form in which the method then queries it."""

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.marginals import with_true_probabilities
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.explain.methods import METHODS
from lit_exseqreg.explain.stand_ins import WithStandIn
from lit_exseqreg.explain.types_only import TypesOnly
from lit_exseqreg.explaining.request import ALL_LABELS, BOTH, TYPE, Request, check_choice
from lit_exseqreg.scoring.model import Differentiable, Model


def as_asked(model: Model, request: Request) -> Model:
    _check_fit(model, request)
    is_search = METHODS[request.method].search is not None
    if is_search:
        model = with_true_probabilities(model)
    if request.stand_in is not None:
        model = WithStandIn(model, request.stand_in)
    return TypesOnly(model) if request.contrast and not is_search else model


def kind_of_features(model: Model, request: Request) -> str:
    """EXSEQREG+ takes all that the model reads, and the other methods its first kind."""
    takes_both = METHODS[request.method].search and len(model.feature_kinds) > 1
    return request.features or (BOTH if takes_both else model.feature_kinds[0])


def _check_fit(model: Model, request: Request) -> None:
    check_choice("method", request.method, METHODS)
    method = METHODS[request.method]
    if request.features is not None:
        mixed = [] if method.needs_gradients else [BOTH]
        check_choice("features for this model", request.features, [*model.feature_kinds, *mixed])
    if request.label is not None and model.labels:
        check_choice("label", request.label, (*model.labels, ALL_LABELS))
    if method.needs_gradients and not isinstance(model, Differentiable):
        raise InputError("there are no gradients here: use exseqreg, occlusion or lime")
    if method.needs_gradients and request.stand_in is not None:
        raise InputError("a gradient method removes nothing: give it a baseline, not a stand-in")
    if request.contrast is not None and not method.search:
        if request.contrast != TYPE:
            raise InputError(f"only exseqreg-plus takes another contrast than {TYPE!r}")
        if len(model.labels) < 3 or model.labels[-1] != OUTSIDE:
            raise InputError(f"the contrast {TYPE!r} needs a tagger of two or more entity types")
        if request.label in (OUTSIDE, ALL_LABELS):
            raise InputError(f"the contrast {TYPE!r} explains an entity type, and not {OUTSIDE}")
