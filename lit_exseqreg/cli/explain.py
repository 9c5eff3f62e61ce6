"""Explains each region of a text or corpus, as JSON Lines, CSV or HTML."""

import sys
from collections.abc import Iterable
from itertools import chain, islice

from absl import flags

from lit_exseqreg.cli import options, shared
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import recorded_inputs
from lit_exseqreg.core.progress import progress_bar
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explaining import files as writers
from lit_exseqreg.explaining.pipeline import explain_batches
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.storage import hash_file
from lit_exseqreg.text.tokenizer import typed_sentence


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", None, shared.MODEL_HELP, values)
    flags.DEFINE_string("data", None, shared.DATA_HELP, values)
    flags.DEFINE_string("text", None, "A sentence to explain, in place of --data.", values)
    flags.DEFINE_integer("limit", None, "Read only this many sentences.", 1, flag_values=values)
    flags.DEFINE_string("out", None, "A .jsonl, .csv or .html file to write.", values)
    flags.DEFINE_bool("overwrite", False, "Replace a file that is not ours.", values)
    options.define(values, options.ALL)
    shared.define_reading(values)


def run(values: flags.FlagValues) -> None:
    checked = Request(**shared.named_values(values, options.ALL))
    if values.out:
        writers.check_writable(values.out)
    sentences = _sentences(values)
    model = shared.load_model(values, shared.required(values, "model"))

    # On a terminal, the results themselves show the progress.
    shown = values.data is not None and (bool(values.out) or not sys.stdout.isatty())

    def batches_after(skip: int) -> writers.Batches:
        if skip:
            print(f"Resuming after sentence {skip:,}", file=sys.stderr)
        regions = 0
        with progress_bar(None, "regions", shown) as bar:
            for done, explanations in explain_batches(model, sentences, checked, skip):
                yield done, explanations
                regions += len(explanations)
                bar.update(len(explanations))
        if not regions and not skip:
            print(f"Nothing to explain: no {checked.regions} region.", file=sys.stderr)

    if values.out:
        writers.save_resumably(batches_after, values.out, _key(values), overwrite=values.overwrite)
    else:
        for _, explanations in batches_after(0):
            sys.stdout.writelines(map(writers.json_line, explanations))


def _key(values: flags.FlagValues) -> object:
    """Changes with the flags, and with the content of every file that was read."""
    return values.flag_values_dict(), sorted(map(hash_file, recorded_inputs()))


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
