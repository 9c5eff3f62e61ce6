"""Plants a shortcut, trains on it, and measures which methods find it."""

import sys
from pathlib import Path

from absl import flags

from lit_exseqreg.cli import shared
from lit_exseqreg.core.features import TAGS, WORDS
from lit_exseqreg.core.sentence import Sentence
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
)


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_enum("task", injection.TAGGING, injection.TASKS, "What is trained.", values)
    flags.DEFINE_multi_string("data", [], "Training corpora: files or catalogue entries.", values)
    flags.DEFINE_string("test", None, "The test corpus. By default a fifth of --data.", values)
    flags.DEFINE_multi_string("morph", [], "Corpora with analyses, if --data has none.", values)
    flags.DEFINE_enum("shortcut", injection.PAIR, injection.KINDS, "The rule to plant.", values)
    flags.DEFINE_enum("features", None, [TAGS, WORDS], "Tags by default, if there are any.", values)
    flags.DEFINE_string(
        "learner", None, "tagger, bilstm, hf:NAME or module:Class. By default ours.", values
    )
    flags.DEFINE_list(
        "methods",
        None,
        "panel, standard (the default), all, names such as lime-1000-erase, or module:function.",
        values,
    )
    flags.DEFINE_integer("examples", benchmark.EXAMPLES, "How many to explain.", flag_values=values)
    flags.DEFINE_integer("limit", benchmark.LIMIT, "The most training texts.", flag_values=values)
    flags.DEFINE_integer(
        "texts", None, "Texts that the mixed model sees, with repeats.", 1, None, values
    )
    flags.DEFINE_integer("seed", 0, "Fixes the planting, training and samples.", flag_values=values)
    flags.DEFINE_bool("quick", False, "Less training, and only the panel's methods.", values)
    flags.DEFINE_string("out", None, "The folder for results.json and index.html.", values)
    flags.DEFINE_string("models", None, "A folder of trained models that runs share.", values)
    flags.DEFINE_bool("overwrite", False, "Replace the results of another run.", values)
    shared.define_labelled_reading(values, benchmark.MAX_WORDS)
    shared.define_reading(values, analyzer=False)


def run(values: flags.FlagValues) -> None:
    def read(source: str) -> list[Sentence]:
        if values.task == injection.TAGGING:
            return list(shared.read_corpus(values, source))
        return shared.read_labelled(values, source)

    out = shared.required(values, "out")
    results = benchmark.run_shortcuts(
        [read(source) for source in shared.required(values, "data")],
        out,
        test=values.test and read(values.test),
        morph=[list(shared.read_corpus(values, source)) for source in values.morph],
        **shared.named_values(values, [*_PASSED_ON, "methods", "models", "overwrite"]),
    )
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
    print(f"Verified. Chance precision is {results.chance['precision_at_k']:.2f}.\n")
    print(f"{'method':38}{f'precision@{results.shortcut.k}':>12}{'mean rank':>11}{'queries':>9}")
    for name, one in results.ranked():
        print(f"{name:38}{one.precision_at_k:12.3f}{one.mean_rank:11.2f}{one.queries:9.0f}")
