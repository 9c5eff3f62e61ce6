"""Adds training sentences that are aimed at a tagger's faults, in the format of the data."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from lit_exseqreg.cli import options
from lit_exseqreg.cli.command import Command
from lit_exseqreg.cli.parsing import Flag, Several, Switch
from lit_exseqreg.core.documents import texts_of
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.corpora import CorpusReader
from lit_exseqreg.storage import Output

FLAGS = {
    "model": Flag(options.MODEL_HELP),
    "data": Flag(f"The training data. {options.DATA_HELP}", "CORPUS"),
    "dev": Flag("Held-out data in which to look for faults too.", "CORPUS"),
    "names": Several("More real names: a corpus, or TYPE=FILE with a name on each line.", "SOURCE"),
    "out": Flag("The file for the data's own records and the new ones.", "FILE"),
    "review": Flag("A file for the records whose labels may be wrong.", "FILE"),
    "overwrite": Switch("Replace a file that is already there."),
    "seed": Flag("Fixes every random choice.", "N", int),
    **options.RUNNING,
    **options.READING,
}


def run(command: Command) -> None:
    from lit_exseqreg.fixing.augmentation import augment, by_name

    if "types" in command:
        raise InputError("augment keeps the data's own types: use --match, and not --types")
    source, name, reader = command.required("data"), command.required("model"), command.reader
    paths = [Path(one) for one in (command.required("out"), command.review) if one]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("--out and --review must be different files")
    files = (Output.file(path, overwrite=bool(command.overwrite)) for path in paths)
    output, *reviews = map(command.opened.enter_context, files)
    corpus, chosen = command.read_corpus(source), command.given("seed", "match")
    chosen["dev"] = command.dev and command.read_corpus(command.dev)
    chosen["names"] = command.names and list(_read_names(command))
    model = command.runner(command.load_model(), name, output)
    command.refuse_unused()
    # Refuses now, and not after the work, a format or a file that cannot be written.
    for one in (output, *reviews):
        one.claim(by_name(reader.render([], source, one.path, keep_original=True), one))
    result = augment(model, corpus, **chosen)
    written = reader.render(result.added, source, output.path, keep_original=True)
    output.write(by_name(written, output))
    for review in reviews:
        doubted = chain.from_iterable(result.to_review.values())
        review.write(by_name(reader.excerpt(doubted, source, review.path), review))
    print(result.summary() if reviews else result)
    print(f"Wrote {len(result.sentences):,} sentences to {output.path}", file=sys.stderr)
    if result.to_review and not reviews:
        print("--review FILE writes the sentences to review.", file=sys.stderr)


def _read_names(command: Command) -> Iterator[Sentence]:
    for source in command.names:
        label, _, path = source.partition("=")
        if not path:
            yield from command.read_corpus(source)
            continue
        for name in texts_of(CorpusReader(format="text").documents(path)):
            yield replace(name, entities=(Region.span(0, len(name.words), label),))
