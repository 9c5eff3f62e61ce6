"""Adds training sentences that are aimed at a tagger's faults, in the format of the data."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain

from lit_exseqreg.cli import running, shared
from lit_exseqreg.cli.parsing import Flags, Parser
from lit_exseqreg.core.documents import texts_of
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.corpora import CorpusReader
from lit_exseqreg.storage import Output


def define(parser: Parser) -> None:
    parser.value("model", shared.MODEL_HELP)
    parser.value("data", f"The training data. {shared.DATA_HELP}", metavar="CORPUS")
    parser.value("dev", "Held-out data in which to look for faults too.", metavar="CORPUS")
    text = "More real names to swap in: a corpus, or TYPE=FILE for a file with a name on each line."
    parser.values("names", text, "SOURCE")
    parser.value("out", "The file for the data's own records and the new ones.", metavar="FILE")
    parser.value("review", "A file for the records whose labels may be wrong.", metavar="FILE")
    parser.switch("overwrite", "Replace a file that is already there.")
    parser.value("seed", "Fixes every random choice.", type=int, metavar="N")
    running.define_match(parser)
    running.define_cache(parser)
    shared.define_loading(parser)
    shared.define_reading(parser, labelled=False)


def run(flags: Flags) -> None:
    from lit_exseqreg.fixing.augmentation import augment, by_name

    if "types" in flags:
        raise InputError(
            "augment keeps the data's own types: use --match MODEL=CORPUS, not --types"
        )
    source, name, chosen = flags.required("data"), flags.required("model"), flags.given(["seed"])
    paths, reader = filter(None, (flags.required("out"), flags.review)), shared.corpus_reader(flags)
    with ExitStack() as stack:
        files = (Output.file(path, overwrite=bool(flags.overwrite)) for path in paths)
        output, *reviews = map(stack.enter_context, files)
        corpus = shared.read_corpus(flags, source)
        chosen["dev"] = shared.read_corpus(flags, flags.dev) if flags.dev else None
        chosen["names"] = list(_read_names(flags)) if flags.names else None
        chosen["match"] = running.match_option(flags)
        model = shared.load_model(flags, name)
        model = stack.enter_context(running.running(flags, model, name, output))
        shared.refuse_unused(flags)
        # Refuses now, and not after the work, a format or a file that cannot be written.
        for one in (output, *reviews):
            one.claim(by_name(reader.render([], source, one.path, keep_original=True), one))
        result = augment(model, corpus, **chosen)
        written = reader.render(result.added, source, output.path, keep_original=True)
        output.write(by_name(written, output))
        for review in reviews:
            doubted = chain.from_iterable(result.to_review.values())
            review.write(by_name(reader.excerpt(doubted, source, review.path), review))
    print(result)
    print(f"Wrote {len(result.sentences):,} sentences to {output.path}", file=sys.stderr)
    if result.to_review and not reviews:
        print("--review FILE writes the sentences to review.", file=sys.stderr)


def _read_names(flags: Flags) -> Iterator[Sentence]:
    for source in flags.names:
        label, _, path = source.partition("=")
        if not path:
            yield from shared.read_corpus(flags, source)
            continue
        for name in texts_of(CorpusReader(format="text").documents(path)):
            yield replace(name, entities=(Region.span(0, len(name.words), label),))
