"""Explains each region of a text or corpus, on the terminal or as JSON Lines, CSV or HTML."""

import sys
from collections.abc import Iterator
from itertools import chain, islice

from lit_exseqreg.cli import options
from lit_exseqreg.cli.command import Command
from lit_exseqreg.cli.parsing import Flag, Switch
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import recorded_inputs, source_name
from lit_exseqreg.core.progress import progress_bar
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.explaining import files
from lit_exseqreg.explaining.pipeline import explain_batches, target_finder
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.storage import hash_file
from lit_exseqreg.text.tokenizer import typed_sentence

# The runner chooses among this many texts when it checks the model, before any is skipped.
_CHECKED_TEXTS = 320
FLAGS = {
    "model": Flag(options.MODEL_HELP),
    "text": Flag("A sentence to explain."),
    "data": Flag(f"In place of --text. {options.DATA_HELP}"),
    "limit": options.LIMIT,
    "out": Flag("A .jsonl, .csv or .html file to write.", "FILE"),
    "overwrite": Switch("Replace --out even if it does not hold earlier explanations."),
    **options.EXPLAINING,
    **options.RUNNING,
    **options.READING_ANY,
}


def run(command: Command) -> None:
    request, output = Request(**command.given(*options.EXPLAINING, "match")), None
    if command.out:
        files.check_writable(command.out)
    elif "overwrite" in command:
        raise InputError("--overwrite has no effect without --out")
    loaded, sentences = _model_and_sentences(command)
    if command.out:
        file = files.open_output(command.out, overwrite=bool(command.overwrite))
        output = command.opened.enter_context(file)
    model = command.runner(loaded, command.model, output)
    command.refuse_unused("with --text")
    first = list(islice(sentences, _CHECKED_TEXTS))
    model.check_repeatability(first)
    sentences = chain(first, sentences)
    # On a terminal, the results themselves show the progress.
    shows_bar = "data" in command and ("out" in command or not sys.stdout.isatty())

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
            print(f"Not explained: the model failed on {failed:,} of the texts.", file=sys.stderr)
        if not regions and not skip:
            print(f"Nothing to explain: no {request.selection.origin} region.", file=sys.stderr)

    if output:
        key = _resume_key(command)
        if model.ledger.has_forgotten:
            output.checkpoint(key).discard()
        source = f"{source_name(command.model)} on {source_name(command.data or 'a typed text')}"
        asked = target_finder(model, request).model
        files.save_resumably(batches_after, output, key, source=source, model=asked)
    elif sys.stdout.isatty():
        from lit_exseqreg.display.terminal import print_views

        print_views(one.view() for _, explanations in batches_after(0) for one in explanations)
    else:
        for _, explanations in batches_after(0):
            sys.stdout.writelines(map(files.json_line, explanations))


def _model_and_sentences(command: Command) -> tuple[Model, Iterator[Sentence]]:
    command.require_either("text", "data")
    if "text" in command:
        sentence = typed_sentence(command.text)
        if not sentence.words:
            raise InputError("--text is empty")
        return command.load_model(), iter([sentence])
    command.refuse_types_without_gold()
    model, documents = command.model_and_documents([command.data])
    return model, (text for document in documents for text in document.texts)


def _resume_key(command: Command) -> object:
    """Changes with the flags, and with the content of the corpus, the model and any user's code."""
    settings = [
        one for one in command.values.items() if one[0] not in ("out", "overwrite", "cache")
    ]
    return sorted(settings), [hash_file(path) for path in recorded_inputs()]
