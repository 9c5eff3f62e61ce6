"""Explains each region of a text or corpus, as JSON Lines, CSV or HTML."""

import sys
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from absl import flags
from tqdm import tqdm

from lit_exseqreg.cli import options, shared
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.typed import typed_sentence
from lit_exseqreg.explain import writers
from lit_exseqreg.explain.pipeline import explain_sentences
from lit_exseqreg.explain.request import Request


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", None, shared.MODEL_HELP, values)
    flags.DEFINE_string("data", None, shared.DATA_HELP, values)
    flags.DEFINE_string("text", None, "A sentence to explain, in place of --data.", values)
    flags.DEFINE_integer("limit", None, "Read only this many sentences.", 1, flag_values=values)
    flags.DEFINE_string("out", None, "A .jsonl, .csv or .html file to write.", values)
    options.define(values, options.ALL)
    shared.define_reading(values)


def run(values: flags.FlagValues) -> None:
    checked = Request(**shared.named_values(values, options.ALL))
    if values.out:
        writers.check_writable(Path(values.out))
        if values.data and Path(values.data).resolve() == Path(values.out).resolve():
            raise InputError("--out would replace the corpus that --data names")
    sentences = _sentences(values)
    model = shared.load_model(values, shared.required(values, "model"))

    # On a terminal, the results themselves show the progress.
    hidden = True if values.data is None or (not values.out and sys.stdout.isatty()) else None
    found = explain_sentences(model, sentences, checked)
    explanations = iter(tqdm(found, unit=" regions", leave=False, disable=hidden))
    first = list(islice(explanations, 1))
    if values.out:
        writers.save(chain(first, explanations), values.out)
    else:
        writers.write_json_lines(chain(first, explanations), sys.stdout)
    if not first:
        print(f"Nothing to explain: no {checked.regions} region.", file=sys.stderr)


def _sentences(values: flags.FlagValues) -> Iterable[Sentence]:
    """Reads the first sentence at once, so that a bad file is refused before the model loads."""
    if (values.text is None) == (values.data is None):
        raise InputError("give either --text or --data")
    if values.data is not None:
        sentences = islice(shared.read_corpus(values, values.data), values.limit)
        return chain([next(sentences)], sentences)
    sentence = typed_sentence(values.text)
    if not sentence.words:
        raise InputError("--text is empty")
    return [sentence]
