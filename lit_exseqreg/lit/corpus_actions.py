"""The page's requests about many sentences: predictions and the report."""

from functools import lru_cache

from lit_nlp.api import dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.lit.action_call import Call
from lit_exseqreg.lit.answers import answers_of
from lit_exseqreg.lit.entities import Entities, Json
from lit_exseqreg.lit.model import taking_turns, text_field


def tag(call: Call) -> Json:
    """Each datapoint's predictions and mistakes as `rows`, and a `note` on the entity types."""
    known, rows = answers_of(call.model, call.dataset), []
    is_whole = known.runner.is_classifier or not known.runner.regions_are_in_input
    for datapoint, answer in zip(call.inputs, known.tag(call.inputs), strict=True):
        if answer:
            rows.append(Entities(known.matching([answer]), is_whole).table_row())
        else:
            rows.append({"failure": known.failures[datapoint["_id"]][:200]})
    return {"rows": rows, "note": known.note}


def report(call: Call) -> Json:
    """The corpus report's `page` and `findings`. `title` names the model and the dataset."""
    return _report(call.model, call.dataset, call.options["title"])


@lru_cache(maxsize=8)
def _report(lit: lit_model.Model, data: dataset.Dataset, title: str) -> Json:
    from lit_exseqreg.report import build_report

    if text_field(lit) is None:
        raise InputError("a report needs a model that reads one text")
    known = answers_of(lit, data)
    with taking_turns(lit):
        built = build_report(known.runner, known.documents, title=title, progress=False)
    return {"page": built.to_html(), "findings": []}
