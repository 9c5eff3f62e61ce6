"""The page's requests about many sentences: predictions, the report, and a text's language."""

from dataclasses import replace
from functools import lru_cache
from itertools import islice

from lit_nlp.api import dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.diagnosis.tagged import TaggedCorpus, tag_corpus
from lit_exseqreg.lit.action_call import Call
from lit_exseqreg.lit.datapoints import TEXT, sentence_or_empty, stored_sentence
from lit_exseqreg.lit.entities import Entities, Json
from lit_exseqreg.lit.gold import (
    has_nothing_in_common,
    type_match,
    type_notes,
    unshared_types,
    with_models_types,
)
from lit_exseqreg.lit.languages import detect_language
from lit_exseqreg.lit.model import our_model, tag_datapoints, taking_turns, text_field, whole_model

# By `Model.is_fast`: someone waits for these.
_REPORT_SENTENCES = {True: 15_000, False: 100}
_EXPERIMENT_SENTENCES = {True: 300, False: 40}

# The corpus behind each finished report, by model and dataset.
_reported: dict[tuple[lit_model.Model, dataset.Dataset], TaggedCorpus] = {}


def language(call: Call) -> str | None:
    """The language of one datapoint, if it is clear."""
    return detect_language(call.inputs[0].get(text_field(call.model) or TEXT) or "")


def tag(call: Call) -> Json:
    """Each datapoint's predictions and mistakes as `rows`, and a `note` on the entity types."""
    rows, note = [], ""
    for model, sentence, tagging in tag_datapoints(call.model, call.inputs):
        types = type_match(model.labels, call.dataset)
        renamed = with_models_types(sentence, model, call.dataset)
        if model.lists_all_labels:
            note = " ".join(type_notes(types))
            renamed = replace(renamed, entities=None) if has_nothing_in_common(types) else renamed
        elif our_model(call.model) and (notes := type_notes(types)):
            note = " ".join(["The model's types are known only from its answers so far.", *notes])
        unshared = unshared_types(model, call.dataset)
        rows.append(Entities.of(model, renamed, tagging.entities, unshared).table_row())
    return {"rows": rows, "note": note}


def report(call: Call) -> str:
    """The corpus report's page. `title` names the model and the dataset."""
    return _report_page(call.model, call.dataset, call.options["title"])


def experiment_corpus(lit: lit_model.Model, data: dataset.Dataset) -> TaggedCorpus:
    """Where experiments find other names: in the report's corpus if any, to agree with it."""
    return _reported.get((lit, data)) or _first_with_entities(lit, data)


@lru_cache(maxsize=8)
def _first_with_entities(lit: lit_model.Model, data: dataset.Dataset) -> TaggedCorpus:
    model = whole_model(lit)
    with_entities = (one for one in map(stored_sentence, data.examples) if one and one.entities)
    sentences = list(islice(with_entities, _EXPERIMENT_SENTENCES[model.is_fast]))
    return tag_corpus(model, sentences, progress=False)


@lru_cache(maxsize=8)
def _report_page(lit: lit_model.Model, data: dataset.Dataset, title: str) -> str:
    from lit_exseqreg.report import build_report

    field = text_field(lit)
    if field is None:
        raise InputError("a report needs a model that reads one text")
    model = whole_model(lit)
    examples = data.examples[: _REPORT_SENTENCES[model.is_fast]]
    sentences: list[Sentence] = [sentence_or_empty({**one, TEXT: one[field]}) for one in examples]
    if len(examples) < len(data):
        title += f", the first {len(examples):,} of {len(data):,} sentences"
    if has_nothing_in_common(type_match(model.labels, data)):
        sentences = [replace(one, entities=None) for one in sentences]
        title += ", without the gold labels, as none is the model's"
    with taking_turns(lit):
        built = build_report(model, sentences, title=title, progress=False)
    _reported[lit, data] = built.diagnosis.tagged
    return built.to_html()
