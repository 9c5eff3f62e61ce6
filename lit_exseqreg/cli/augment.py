"""Adds training sentences that are aimed at a tagger's faults, in the format of the data."""

import sys

from lit_exseqreg.cli import shared
from lit_exseqreg.cli.parsing import Flags, Parser
from lit_exseqreg.storage import Output


def define(parser: Parser) -> None:
    parser.value("model", shared.MODEL_HELP)
    parser.value("data", f"The training data. {shared.DATA_HELP}", metavar="CORPUS")
    parser.value("dev", "Held-out data in which to look for faults too.", metavar="CORPUS")
    parser.value("out", "The file for the data's own sentences and the new ones.", metavar="FILE")
    parser.switch("overwrite", "Replace a file that is already there.")
    parser.value("seed", "Fixes every random choice.", type=int, metavar="N")
    shared.define_loading(parser)
    shared.define_reading(parser, labelled=False)


def run(flags: Flags) -> None:
    from lit_exseqreg import fixing
    from lit_exseqreg.fixing.augmentation import write_corpus

    source, chosen = flags.required("data"), flags.given(["seed"])
    with Output.file(flags.required("out"), overwrite=bool(flags.overwrite)) as output:
        corpus = list(shared.read_corpus(flags, source))
        dev = list(shared.read_corpus(flags, flags.dev)) if flags.dev else None
        model = shared.load_model(flags, flags.required("model"))
        shared.refuse_unused(flags)
        reader = shared.corpus_reader(flags)
        # Refuses now, and not after the work, a format or a file that cannot be written.
        files = reader.render([], source, output.path, keep_original=True)
        output.claim(str(path.relative_to(output.path.parent)) for path in files)
        result = fixing.augment(model, corpus, dev=dev, **chosen)
        write_corpus(output, result.added, source, reader)
    print(result)
    print(f"Wrote {len(result.sentences):,} sentences to {output.path}", file=sys.stderr)
