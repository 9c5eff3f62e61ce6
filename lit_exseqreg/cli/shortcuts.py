"""Plants a shortcut, trains on it, and measures which methods find it."""

import sys
from pathlib import Path

from lit_exseqreg.cli import shared
from lit_exseqreg.cli.parsing import Flags, Parser, comma_list, positive_number
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.scoring.model import TAGS, WORDS
from lit_exseqreg.shortcuts import Results, benchmark, injection

_PASSED_ON = (
    "task",
    "shortcut",
    "features",
    "learner",
    "examples",
    "limit",
    "texts",
    "seed",
    "quick",
    "labels_only",
)


def define(parser: Parser) -> None:
    number = {"type": positive_number, "metavar": "N"}
    parser.value("task", "What is trained. By default tagging.", choices=injection.TASKS)
    parser.values("data", "Training corpora: files or catalogue entries.", "CORPUS")
    parser.value("test", "The test corpus. By default a fifth of --data.", metavar="CORPUS")
    parser.values("morph", "Corpora with analyses, if --data has none.", "CORPUS")
    parser.value("shortcut", "The rule to plant. By default pair.", choices=injection.KINDS)
    parser.value("features", "By default tags, if there are any.", choices=[TAGS, WORDS])
    parser.value("learner", "tagger, bilstm, hf:NAME or module:Class. By default ours.")
    parser.value(
        "methods",
        "panel, standard (the default), all, names such as lime-1000-erase, or module:function.",
        type=comma_list,
        metavar="A,B",
    )
    parser.value("examples", f"How many to explain. By default {benchmark.EXAMPLES}.", **number)
    parser.value("limit", f"The most training texts. By default {benchmark.LIMIT:,}.", **number)
    parser.value("texts", "Texts that the mixed model sees, with repeats.", **number)
    parser.value("seed", "Fixes the planting, training and samples.", type=int, metavar="N")
    parser.switch("quick", "Less training, and only the panel's methods.")
    parser.switch("labels_only", "Hide the model's scores from the methods, as a service might.")
    parser.value("out", "The folder for results.json and index.html.", metavar="FOLDER")
    parser.value("models", "A folder of trained models that runs share.", metavar="FOLDER")
    parser.switch("overwrite", "Replace the results that are there, and do not add to them.")
    shared.define_reading(parser)


def run(flags: Flags) -> None:
    is_tagging = flags.task in (None, injection.TAGGING)
    if is_tagging and "max_words" in flags:
        raise InputError("--max-words has no effect without --task classification")

    def read(source: str) -> list[Sentence]:
        if is_tagging:
            return list(shared.read_corpus(flags, source))
        return shared.read_labelled(flags, source, benchmark.MAX_WORDS)

    out = flags.required("out")
    data = [read(source) for source in flags.required("data")]
    test = flags.test and read(flags.test)
    morph = [list(shared.read_corpus(flags, source)) for source in flags.morph or ()]
    passed_on = flags.given([*_PASSED_ON, "methods", "models", "overwrite"])
    shared.refuse_unused(flags)
    results = benchmark.run_shortcuts(data, out, test=test, morph=morph, **passed_on)
    _print_table(results)
    print(
        f"Open {Path(out) / 'index.html'}, or run: lit-exseqreg demo --run {out}", file=sys.stderr
    )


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
