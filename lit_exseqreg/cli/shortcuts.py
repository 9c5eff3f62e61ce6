"""Plants a shortcut, trains on it, and measures which methods find it."""

import sys
from pathlib import Path

from lit_exseqreg.cli import options
from lit_exseqreg.cli.command import Command
from lit_exseqreg.cli.parsing import Flag, Several, Switch, comma_list, positive
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.scoring.model import TAGS, WORDS
from lit_exseqreg.shortcuts import Results, benchmark, injection

# Each goes to `run_shortcuts` as it is.
_PASSED_ON = {
    "task": Flag("What is trained. By default tagging.", choices=injection.TASKS),
    "shortcut": Flag("The rule to plant. By default pair.", choices=injection.KINDS),
    "features": Flag("By default tags, if there are any.", choices=[TAGS, WORDS]),
    "learner": Flag("tagger, bilstm, hf:NAME or module:Class. By default ours."),
    "methods": Flag(
        "panel, standard (the default), all, names such as lime-1000-erase, or module:function.",
        "A,B",
        comma_list,
    ),
    "examples": Flag(f"How many to explain. By default {benchmark.EXAMPLES}.", "N", positive),
    "limit": Flag(f"The most training texts. By default {benchmark.LIMIT:,}.", "N", positive),
    "texts": Flag("Texts that the mixed model sees, with repeats.", "N", positive),
    "seed": Flag("Fixes the planting, training and samples.", "N", int),
    "quick": Switch("Less training, and only the panel's methods."),
    "labels_only": Switch("Hide the model's scores from the methods, as a service might."),
    "models": Flag("A folder of trained models that runs share.", "FOLDER"),
    "overwrite": Switch("Replace the results that are there, and do not add to them."),
}
FLAGS = {
    "data": Several("Training corpora: files or catalogue entries.", "CORPUS"),
    "test": Flag("The test corpus. By default a fifth of --data.", "CORPUS"),
    "morph": Several("Corpora with analyses, if --data has none.", "CORPUS"),
    "out": Flag("The folder for results.json and index.html.", "FOLDER"),
    **_PASSED_ON,
    **options.READING_ANY,
}


def run(command: Command) -> None:
    is_tagging = command.task in (None, injection.TAGGING)
    if not is_tagging:
        command.reader.max_words = command.reader.max_words or benchmark.MAX_WORDS
    elif "max_words" in command:
        raise InputError("--max-words has no effect without --task classification")

    def read(source: str) -> list[Sentence]:
        return list(command.read_corpus(source)) if is_tagging else command.read_labelled(source)

    out, passed_on = command.required("out"), command.given(*_PASSED_ON)
    data, test = list(map(read, command.required("data"))), command.test and read(command.test)
    morph = [list(command.read_corpus(source)) for source in command.morph or ()]
    command.refuse_unused()
    _print_table(benchmark.run_shortcuts(data, out, test=test, morph=morph, **passed_on))
    print(f"Open {Path(out, 'index.html')}, or run: lit-exseqreg demo --run {out}", file=sys.stderr)


def _print_table(results: Results) -> None:
    for name, scores in (("Mixed model", results.mixed), ("Clean twin", results.twin)):
        print(
            f"{name}: {scores.synthetic:.3f} on synthetic data, {scores.ordinary:.3f} on ordinary"
        )
    if not results.verified:
        print(f"UNVERIFIED, so no method was scored: {'; '.join(results.problems)}.")
        return
    print(f"Verified. Chance precision is {results.chance['precision_at_k']:.2f}.")
    if results.ranks_by_decisive:
        print("Ranked on the decisive examples, whose label changes without the planted features.")
    precision = f"precision@{results.shortcut.k}"
    print(f"\n{'method':38}{precision:>12}{'decisive':>10}{'mean rank':>11}{'queries':>9}")
    for name, one in results.ranked():
        decisive = "-" if (found := one.decisive_precision_at_k) is None else f"{found:.3f}"
        costs = f"{one.mean_rank:11.2f}{one.queries:9.0f}"
        print(f"{name:38}{one.precision_at_k:12.3f}{decisive:>10}{costs}")
