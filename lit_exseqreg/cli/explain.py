"""Explains each region of a text or corpus, on the terminal or as JSON Lines, CSV or HTML."""

import sys
from collections.abc import Iterator
from itertools import chain, islice

from lit_exseqreg.cli import options, shared
from lit_exseqreg.cli.parsing import Flags, Parser
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.progress import progress_bar
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explaining import files
from lit_exseqreg.explaining.pipeline import explain_batches
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.model_loading import PYTHON
from lit_exseqreg.scoring.model import Model, Query
from lit_exseqreg.text.tokenizer import typed_sentence

_PROBED_SENTENCES = 5


def define(parser: Parser) -> None:
    parser.value("model", shared.MODEL_HELP)
    parser.value("text", "A sentence to explain.")
    parser.value("data", f"In place of --text. {shared.DATA_HELP}")
    shared.define_limit(parser)
    parser.value("out", "A .jsonl, .csv or .html file to write.", metavar="FILE")
    parser.switch("overwrite", "Replace --out even if it does not hold earlier explanations.")
    options.define(parser, options.ALL)
    shared.define_loading(parser)
    shared.define_reading(parser)


def run(flags: Flags) -> None:
    request = Request(**flags.given(options.ALL))
    if flags.out:
        files.check_writable(flags.out)
    elif "overwrite" in flags:
        raise InputError("--overwrite has no effect without --out")
    overwrite = bool(flags.overwrite)
    model, sentences = _model_and_sentences(flags)
    shared.refuse_unused(flags, "with --text")

    # On a terminal, the results themselves show the progress.
    shows_bar = "data" in flags and ("out" in flags or not sys.stdout.isatty())

    def batches_after(skip: int) -> files.Batches:
        if skip:
            print(f"Resuming after sentence {skip:,}", file=sys.stderr)
        regions = 0
        with progress_bar(None, "regions", shows_bar) as bar:
            for done, explanations in explain_batches(model, sentences, request, skip):
                yield done, explanations
                regions += len(explanations)
                bar.update(len(explanations))
        if not regions and not skip:
            print(f"Nothing to explain: no {request.selection.origin} region.", file=sys.stderr)

    if flags.out:
        key = shared.resume_key(flags)
        if flags.model.startswith(PYTHON) and "data" in flags:
            # Its code is in the key, but not the weights that the code loads.
            first = list(islice(sentences, _PROBED_SENTENCES))
            key, sentences = (key, _answers(model, first)), chain(first, sentences)
        files.save_resumably(batches_after, flags.out, key, overwrite=overwrite)
    elif sys.stdout.isatty():
        from lit_exseqreg.display.terminal import print_views

        print_views(one.view() for _, explanations in batches_after(0) for one in explanations)
    else:
        for _, explanations in batches_after(0):
            sys.stdout.writelines(map(files.json_line, explanations))


def _model_and_sentences(flags: Flags) -> tuple[Model, Iterator[Sentence]]:
    if ("text" in flags) == ("data" in flags):
        raise InputError("give either --text or --data")
    if "text" in flags:
        sentence = typed_sentence(flags.text)
        if not sentence.words:
            raise InputError("--text is empty")
        return shared.load_model(flags, flags.required("model")), iter([sentence])
    shared.refuse_types_without_gold(flags)
    model, sentences = shared.model_and_sentences(flags, flags.data)
    return model, islice(sentences, flags.limit)


def _answers(model: Model, sentences: list[Sentence]) -> object:
    """Returns what the model finds in a few sentences, and how sure it is."""
    prepared = model.prepare(sentences)
    found = list(zip(prepared, model.predict(prepared), strict=True))
    queries = [Query.after(sentence, region) for sentence, regions in found for region in regions]
    answers = model.answer(queries) if queries else []
    return [regions for _, regions in found], [rows.round(4).tolist() for rows in answers]
