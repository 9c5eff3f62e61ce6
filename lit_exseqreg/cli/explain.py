"""Explains each region of a text or corpus, on the terminal or as JSON Lines, CSV or HTML."""

import contextlib
import sys
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from lit_exseqreg.cli import options, running, shared
from lit_exseqreg.cli.parsing import Flags, Parser
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import source_name
from lit_exseqreg.core.progress import progress_bar
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explaining import files
from lit_exseqreg.explaining.pipeline import explain_batches, target_finder
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.storage import Output
from lit_exseqreg.text.tokenizer import typed_sentence

# The runner chooses among this many texts when it checks the model, before any is skipped.
_CHECKED_TEXTS = 320


def define(parser: Parser) -> None:
    parser.value("model", shared.MODEL_HELP)
    parser.value("text", "A sentence to explain.")
    parser.value("data", f"In place of --text. {shared.DATA_HELP}")
    shared.define_limit(parser)
    parser.value("out", "A .jsonl, .csv or .html file to write.", metavar="FILE")
    parser.switch("overwrite", "Replace --out even if it does not hold earlier explanations.")
    options.define(parser, options.ALL)
    running.define_cache(parser)
    shared.define_loading(parser)
    shared.define_reading(parser)


def run(flags: Flags) -> None:
    request = Request(**flags.given(options.ALL))
    if flags.out:
        files.check_writable(flags.out)
    elif "overwrite" in flags:
        raise InputError("--overwrite has no effect without --out")
    model, sentences = _model_and_sentences(flags)
    with contextlib.ExitStack() as stack:
        output = None
        if flags.out:
            output = stack.enter_context(
                files.open_output(flags.out, overwrite=bool(flags.overwrite))
            )
        runner = stack.enter_context(running.running(flags, model, flags.model, output))
        shared.refuse_unused(flags, "with --text")
        _explain(flags, runner, sentences, request, output)


def _explain(
    flags: Flags, model: Any, sentences: Iterator[Sentence], request: Request, output: Output | None
) -> None:
    first = list(islice(sentences, _CHECKED_TEXTS))
    model.check_repeatability(first)
    sentences = chain(first, sentences)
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
        if failed := len(model.ledger.failures):
            print(f"Not explained: {failed:,} texts that the model failed on.", file=sys.stderr)
        if not regions and not skip:
            print(f"Nothing to explain: no {request.selection.origin} region.", file=sys.stderr)

    if output:
        key = shared.resume_key(flags)
        if model.ledger.has_forgotten:
            output.checkpoint(key).discard()
        source = f"{source_name(flags.model)} on {source_name(flags.data or 'a typed text')}"
        asked = target_finder(model, request).model
        files.save_resumably(batches_after, output, key, source=source, model=asked)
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
    model, documents = shared.model_and_documents(flags, flags.data)
    return model, (text for document in documents for text in document.texts)
