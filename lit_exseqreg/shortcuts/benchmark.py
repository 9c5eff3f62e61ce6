"""The protocol: inject, train a mixed model and its clean twin, verify, explain, score."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from lit_exseqreg.api import Corpus, as_sentences, several_corpora
from lit_exseqreg.core.errors import InputError, check_choice
from lit_exseqreg.core.inputs import MODEL, forget_inputs
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora import load_labelled
from lit_exseqreg.explaining.request import Request, Selection
from lit_exseqreg.explaining.trial import MethodConfig, run_trial
from lit_exseqreg.scoring.model import TAGS, WORDS, Model
from lit_exseqreg.shortcuts import method_configs, store, verification
from lit_exseqreg.shortcuts.data import commonest_labels, prepare_data
from lit_exseqreg.shortcuts.injection import KINDS, PAIR, TAGGING, TASKS, Shortcut
from lit_exseqreg.shortcuts.labels_only import LabelsOnly
from lit_exseqreg.shortcuts.learners import DEFAULTS, Learner, choose_learner
from lit_exseqreg.shortcuts.results import FILE_NAME, MethodScores, Results
from lit_exseqreg.shortcuts.scoring import BenchmarkCase, chance_scores, choose_cases
from lit_exseqreg.storage import Output, fingerprint

MAX_WORDS = 64
EXAMPLES = 100
LIMIT = 7_000
_SYNTHETIC_TEST = 1_000
_MOST_COPIES = 200
_PAGE = "index.html"
_FILES = (FILE_NAME, _PAGE, store.TEST_SETS)


def run_shortcuts(
    data: Corpus | Sequence[Corpus],
    out: str | Path,
    *,
    task: str = TAGGING,
    shortcut: str = PAIR,
    features: str | None = None,
    test: Corpus | None = None,
    morph: Corpus | Sequence[Corpus] = (),
    learner: Learner | str | None = None,
    methods: Iterable[str] | Mapping[str, MethodConfig] | None = None,
    examples: int = EXAMPLES,
    limit: int = LIMIT,
    texts: int | None = None,
    seed: int = 0,
    quick: bool = False,
    labels_only: bool = False,
    models: str | Path | None = None,
    overwrite: bool = False,
) -> Results:
    """Measures which methods find a planted shortcut.

    A repeated call resumes, and one with other `methods` adds them to the results.

    Args:
        data: One or more training corpora. Files to classify are cut to `MAX_WORDS` words.
        out: The folder for `results.json` and `index.html`.
        task: `tagging` or `classification`.
        shortcut: `single`, `context`, `pair` or `either`.
        features: `tags` or `words`. By default tags, if the data has analyses.
        test: By default a fifth of `data` is held out.
        morph: Corpora with analyses, from which those of `data` are learned if it has none.
        learner: `tagger`, `bilstm`, `hf:NAME`, `module:Class` or a `Learner`.
        methods: Names of configurations or of the sets `panel`, `standard` and `all`. Or, by
            name, `Request`s and functions from a model and a `Target` to weights. A set leaves
            out the gradient methods if the model has no gradients.
        examples: How many are explained.
        limit: A larger corpus is cut to a sample of this many training texts.
        texts: About how many ordinary texts the mixed model sees, repeats included. More may verify
            a run that was not. By default the learner decides.
        quick: Less training, and only the panel's methods.
        labels_only: Whether the methods see only the model's labels, and none of its scores.
        models: Where trained models are kept; runs that share it share their twin.
        overwrite: Whether to replace the results in `out`, whichever run they are from.
    """
    check_choice("task", task, TASKS)
    check_choice("shortcut", shortcut, KINDS)
    if not 1 <= examples <= _SYNTHETIC_TEST or seed < 0 or limit < 1:
        raise InputError(f"examples must be 1 to {_SYNTHETIC_TEST:,}; seed and limit, not negative")
    forget_inputs(MODEL)  # A run that was opened earlier is no input of this one.
    training, held_out, lexicon = prepare_data(
        [sentence for one in several_corpora(data) for sentence in _read(one, task)],
        None if test is None else _read(test, task),
        [_read(one, TAGGING) for one in several_corpora(morph)],
        limit,
    )
    features = features or (TAGS if lexicon else WORDS)
    check_choice("features", features, (TAGS, WORDS))
    if features == TAGS and lexicon is None:
        raise InputError("the data has no analyses to plant tags in: add a corpus with --morph")
    rule = Shortcut(task, shortcut, features, commonest_labels(training))
    wanted = methods if isinstance(methods, Mapping) else list(methods or ())
    wanted = wanted or [method_configs.PANEL if quick else method_configs.STANDARD]
    chosen = method_configs.choose_methods(wanted, rule, seed)
    source = "" if isinstance(learner, Learner) else learner or DEFAULTS[task]
    learner = choose_learner(learner or source, task, quick=quick, lexicon=lexicon)

    training_rng, test_rng = np.random.default_rng(seed).spawn(2)
    ordinary = _repeated(training, min(texts or learner.texts, learner.texts))
    mixture = list(rule.mix(_repeated(training, texts or learner.texts), training_rng))
    settings = (rule, learner.name, examples, seed, *["labels only"] * labels_only)
    key, learner_class = fingerprint(settings, training + held_out), type(learner).__qualname__

    with Output.folder(out, overwrite=overwrite) as output:
        earlier = _earlier_results(output.path, key, learner_class, len(mixture))
        output.claim(_FILES, lambda _: earlier is not None)
        folder = output.path / "models" if models is None else Path(models).expanduser()
        mixed, mixed_folder = store.trained(learner, mixture, seed, folder, "mixed model")
        twin, twin_folder = store.trained(learner, ordinary, seed, folder, "clean twin")
        explained_model = LabelsOnly(mixed) if labels_only else mixed

        synthetic = rule.synthetic(held_out, _SYNTHETIC_TEST, test_rng)
        scores = [verification.score_model(m, rule, synthetic, held_out) for m in (mixed, twin)]
        problems = verification.problems(scores[0], scores[1], len(synthetic))
        cases = [] if problems else choose_cases(explained_model, rule, synthetic, examples)
        if not problems and not cases:
            problems.append("no synthetic example has both the planted features and others")
        explained = [case.row for case in cases]

        # A model that is trained anew in every run is known only by what it does.
        is_reused = learner.name and mixed_folder
        behaviour = None if is_reused else _behaviour(explained_model, rule, scores, cases)
        is_same_model = earlier is not None and earlier.run.get("behaviour") == behaviour
        is_retry = earlier is not None and earlier.run["mixed_texts"] != len(mixture)
        if not (is_same_model or is_retry or learner.name):
            output.claim(_FILES, lambda _: False)
        identity = (key, learner_class, len(mixture), behaviour, explained)
        checkpoint = output.checkpoint(identity, keep=True)
        found = {}
        if earlier and not overwrite:
            # Our methods' weights from another release or model are worked out again.
            outdated = earlier.methods.keys() - method_configs.finished_runs(checkpoint)
            ours = method_configs.configurations(rule, seed)
            chosen = {name: ours[name] for name in ours if name in outdated} | chosen
            found = earlier.methods if is_same_model and earlier.explained == explained else {}
        runs = method_configs.run_methods(explained_model, rule, cases, chosen, wanted, checkpoint)
        runs = {name: runs[name] for name in found | chosen if name in runs}

        run = {
            "key": key,
            "learner": source,
            "learner_class": learner_class,
            "model": learner.name or type(learner).__name__,
            "behaviour": behaviour,
            "seed": seed,
            "labels_only": labels_only,
            "training_texts": len(training),
            "mixed_texts": len(mixture),
            "ordinary_test_texts": len(held_out),
            "synthetic_test_texts": len(synthetic),
            "decisive_examples": sum(case.decisive for case in cases),
            "mixed": store.relative(mixed_folder, output.path),
            "twin": store.relative(twin_folder, output.path),
        }
        found = found | {name: MethodScores.of(one, cases) for name, one in runs.items()}
        chance = chance_scores(cases)
        results = Results(rule, problems, scores[0], scores[1], chance, found, explained, run)
        from lit_exseqreg.shortcuts.page import render_page  # Late, as it would slow `--help`.

        output.write(
            {
                store.TEST_SETS: store.test_sets_json(synthetic, held_out),
                _PAGE: render_page(results, cases, runs),
                FILE_NAME: results.to_json(),
            }
        )
    return results


def _read(corpus: Corpus, task: str) -> Sequence[Sentence]:
    is_labelled_file = task != TAGGING and isinstance(corpus, str | Path)
    return load_labelled(corpus, max_words=MAX_WORDS) if is_labelled_file else as_sentences(corpus)


def _repeated(sentences: list[Sentence], texts: int) -> list[Sentence]:
    return sentences * min(max(round(texts / len(sentences)), 1), _MOST_COPIES)


def _earlier_results(out: Path, key: str, learner_class: str, mixed_texts: int) -> Results | None:
    """Returns this run's results, if `out` has them. An unverified run may get more training."""
    try:
        earlier = Results.load(out)
    except InputError:
        return None
    run = earlier.run
    is_same_run = (run["key"], run.get("learner_class", learner_class)) == (key, learner_class)
    is_same_training = run["mixed_texts"] == mixed_texts
    return earlier if is_same_run and (is_same_training or not earlier.verified) else None


def _behaviour(model: Model, rule: Shortcut, scores: object, cases: list[BenchmarkCase]) -> str:
    """Returns a hash of a model's scores, and of how removals change a few of its answers."""
    selection, targets = Selection(features=rule.features), [case.target for case in cases[:10]]
    effects = run_trial(model, selection, targets, Request("occlusion")).weights if cases else []
    return fingerprint((scores, [f"{effect:.4g}" for row in effects for effect in row]))
