"""The page's requests about many sentences: predictions and the report."""

from bisect import bisect_right
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from lit_nlp.api import dataset
from lit_nlp.api import model as lit_model

from lit_exseqreg.adapters.span_function import SpanFunction
from lit_exseqreg.core.documents import Corpus, texts_of
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.lit.action_call import Call
from lit_exseqreg.lit.answers import answers_of
from lit_exseqreg.lit.entities import Entities, Json
from lit_exseqreg.lit.model import taking_turns, text_field
from lit_exseqreg.matching import gold_types

# Someone waits for the report, and may pay for each text that a function of theirs is sent.
_FAST_SENTENCES, _SLOW_SENTENCES, _PAID_SENTENCES = 15_000, 2_000, 100


def tag(call: Call) -> Json:
    """Each datapoint's predictions and mistakes as `rows`, and a `note` on the entity types."""
    known = answers_of(call.model, call.dataset)
    rows = [
        Entities(known.matching([answer]), known.runner).table_row()
        if answer
        else {"failure": known.failures[datapoint["_id"]][:200]}
        for datapoint, answer in zip(call.inputs, known.tag(call.inputs), strict=True)
    ]
    return {"rows": rows, "note": known.note}


@lru_cache(maxsize=8)
def report(lit: lit_model.Model, data: dataset.Dataset, title: str) -> Json:
    """The corpus report's `page` and `findings`.

    The report counts sentences. `places` has each one's datapoint, and where it starts in that.
    """
    from lit_exseqreg.report import build_report

    if text_field(lit) is None:
        raise InputError("a report needs a model that reads one text")
    known = answers_of(lit, data)
    model, corpus = known.runner, Corpus(known.documents)
    plain = getattr(model, "uncorrected", model)
    is_local = plain.fingerprint and not isinstance(plain, SpanFunction)
    most = _FAST_SENTENCES if model.is_fast else _SLOW_SENTENCES if is_local else _PAID_SENTENCES
    if len(corpus) > most:
        title += f", the first {most:,} of {len(corpus):,} sentences"
    documents = corpus[:most].documents
    texts = texts_of(documents)
    if known.has_no_common_type:
        documents = [replace(one, entities=None) for one in texts]
        title += ", without the gold labels, as none is the model's"
    with taking_turns(lit):
        match = known.option(gold_types(texts))
        built = build_report(
            model, documents, title=title, match=match, train=known.train, progress=False
        )
    sentences, places = built.diagnosis.tagged.sentences, []
    # The model may cut words, so letters are counted to find the text that a sentence is from.
    ends = list(accumulate(len("".join(text.words)) for text in texts))
    for one, end in zip(
        sentences, accumulate(len("".join(s.words)) for s in sentences), strict=True
    ):
        at = bisect_right(ends, end - 1)
        places.append((at, one.document_start - texts[at].document_start))
    findings = [
        {
            "title": finding.title,
            "points": finding.points,
            "spans": dict.fromkeys(finding.rows)
            | {
                error.row: sentences[error.row].character_span(error.region_to_explain.positions)
                for error in finding.errors
            },
        }
        for finding in built.main_findings
    ]
    return {"page": built.to_html(), "places": places, "findings": findings}
