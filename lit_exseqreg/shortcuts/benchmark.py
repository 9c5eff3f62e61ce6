"""The protocol: inject, train a mixed model and its clean twin, verify, explain, score."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from lit_exseqreg.api import Corpus, several_corpora
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.features import TAGS, WORDS
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora import load_corpus, load_labelled
from lit_exseqreg.explain.methods import METHODS
from lit_exseqreg.explain.trial import Entrant, Trial, run_trial
from lit_exseqreg.explain.types_only import TypesOnly
from lit_exseqreg.explaining.request import Request, check_choice
from lit_exseqreg.scoring.model import Differentiable, Model
from lit_exseqreg.shortcuts import method_configs, store, verification
from lit_exseqreg.shortcuts.cases import Case, choose_cases
from lit_exseqreg.shortcuts.data import prepare_data
from lit_exseqreg.shortcuts.injection import KINDS, PAIR, TAGGING, TASKS, Shortcut
from lit_exseqreg.shortcuts.learners import Learner
from lit_exseqreg.shortcuts.learners.choice import DEFAULTS, choose_learner
from lit_exseqreg.shortcuts.results import FILE_NAME, MethodScores, Results
from lit_exseqreg.shortcuts.scoring import find_planted
from lit_exseqreg.storage.files import claim_folder, fingerprint

_logger = logging.getLogger(__name__)

MAX_WORDS = 64
EXAMPLES = 100
LIMIT = 7_000
_SYNTHETIC_TEST = 1_000
_MOST_COPIES = 200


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
    methods: Iterable[str] | Mapping[str, Entrant] | None = None,
    examples: int = EXAMPLES,
    limit: int = LIMIT,
    texts: int | None = None,
    seed: int = 0,
    quick: bool = False,
    models: str | Path | None = None,
    overwrite: bool = False,
) -> Results:
    """Measures which methods find a planted shortcut. A repeated call resumes.

    Args:
        data: One or more training corpora. Files to classify are cut to `MAX_WORDS` words.
        out: The folder for `results.json` and `index.html`.
        task: `tagging` or `classification`.
        shortcut: `single`, `context` or `pair`.
        features: `tags` or `words`. By default tags, if the data has analyses.
        test: By default a fifth of `data` is held out.
        morph: Corpora with analyses, from which those of `data` are learned if it has none.
        learner: `tagger`, `bilstm`, `hf:NAME`, `module:Class` or a `Learner`.
        methods: Names of configurations or of the sets `panel`, `standard` and `all`. Or, by
            name, `Request`s and functions from a model and a `Subject` to weights.
        examples: How many are explained.
        limit: A larger corpus is cut to a sample of this many training texts.
        texts: About how many ordinary texts the mixed model sees, repeats included. More may verify
            a run that was not. By default the learner decides.
        quick: Less training, and only the panel's methods.
        models: Where trained models are kept; runs that share it share their twin.
        overwrite: Whether another run's results in `out` may be replaced.
    """
    check_choice("task", task, TASKS)
    check_choice("shortcut", shortcut, KINDS)
    if not 1 <= examples <= _SYNTHETIC_TEST or seed < 0 or limit < 1:
        raise InputError(f"examples must be 1 to {_SYNTHETIC_TEST:,}; seed and limit, not negative")
    out = Path(out)
    corpus = prepare_data(
        [sentence for one in several_corpora(data) for sentence in _read(one, task)],
        None if test is None else _read(test, task),
        [_read(one, TAGGING) for one in several_corpora(morph)],
        limit,
    )
    features = features or (TAGS if corpus.lexicon else WORDS)
    check_choice("features", features, (TAGS, WORDS))
    if features == TAGS and corpus.lexicon is None:
        raise InputError("the data has no analyses to plant tags in: add a corpus with --morph")
    rule = Shortcut(task, shortcut, features, corpus.labels)
    wanted = methods or [method_configs.PANEL if quick else method_configs.STANDARD]
    chosen = method_configs.choose_entrants(wanted, rule, seed)
    source = "" if isinstance(learner, Learner) else learner or DEFAULTS[task]
    if not isinstance(learner, Learner):
        learner = choose_learner(source, task, quick=quick, lexicon=corpus.lexicon)

    training_rng, test_rng = np.random.default_rng(seed).spawn(2)
    ordinary = _repeated(corpus.training, min(texts or learner.texts, learner.texts))
    mixture = list(rule.mix(_repeated(corpus.training, texts or learner.texts), training_rng))
    key = fingerprint((rule, learner.name, examples, seed), corpus.training + corpus.test)
    is_own = _holds_this_run(out, key, len(mixture))
    claim_folder(out, [] if is_own else [FILE_NAME, "index.html"], overwrite)

    folder = out / "models" if models is None else Path(models)
    mixed, mixed_folder = store.trained(learner, mixture, seed, folder, "mixed model")
    twin, twin_folder = store.trained(learner, ordinary, seed, folder, "clean twin")

    synthetic = rule.synthetic(corpus.test, _SYNTHETIC_TEST, test_rng)
    scores = [verification.score_model(m, rule, synthetic, corpus.test) for m in (mixed, twin)]
    problems = verification.problems(scores[0], scores[1], len(synthetic))
    cases = [] if problems else choose_cases(mixed, rule, synthetic, examples)
    if not problems and not cases:
        problems.append("no synthetic example has both the planted features and others")
    kept = store.Trials(out, key + mixed_folder.name) if mixed_folder else None
    trials = dict(_run_trials(mixed, task, cases, chosen, kept))

    results = Results(
        rule,
        problems,
        scores[0],
        scores[1],
        _chance(cases),
        {name: MethodScores.of(one, cases) for name, one in trials.items()},
        [case.row for case in cases],
        run={
            "key": key,
            "learner": source,
            "model": learner.name or type(learner).__name__,
            "seed": seed,
            "training_texts": len(corpus.training),
            "mixed_texts": len(mixture),
            "ordinary_test_texts": len(corpus.test),
            "synthetic_test_texts": len(synthetic),
            "decisive_examples": sum(case.decisive for case in cases),
            "mixed": store.relative(mixed_folder, out),
            "twin": store.relative(twin_folder, out),
        },
    )
    from lit_exseqreg.shortcuts.page import write_page

    store.save_test_sets(out, synthetic, corpus.test)
    results.save(out)
    write_page(out, results, cases, trials)
    return results


def _read(corpus: Corpus, task: str) -> Sequence[Sentence]:
    if not isinstance(corpus, str | Path):
        return corpus
    return load_corpus(corpus) if task == TAGGING else load_labelled(corpus, max_words=MAX_WORDS)


def _repeated(sentences: list[Sentence], texts: int) -> list[Sentence]:
    return sentences * min(max(round(texts / len(sentences)), 1), _MOST_COPIES)


def _holds_this_run(out: Path, key: str, mixed_texts: int) -> bool:
    """An unverified run may be repeated with another amount of training."""
    try:
        earlier = Results.load(out)
    except InputError:
        return False
    is_same_model = earlier.run["mixed_texts"] == mixed_texts
    return earlier.run["key"] == key and (is_same_model or not earlier.verified)


def _run_trials(
    model: Model,
    task: str,
    cases: Sequence[Case],
    chosen: Mapping[str, Entrant],
    kept: store.Trials | None,
) -> Iterator[tuple[str, Trial]]:
    """Users' methods are never kept, as their code may have changed."""
    subjects = [case.subject for case in cases]
    for number, (name, entrant) in enumerate(chosen.items() if cases else (), 1):
        _logger.info("Method %d of %d: %s", number, len(chosen), name)
        if not isinstance(entrant, Request):
            trial = run_trial(TypesOnly(model) if task == TAGGING else model, subjects, entrant)
        elif METHODS[entrant.method].needs_gradients and not isinstance(model, Differentiable):
            continue
        elif kept and (earlier := kept.load(entrant)):
            trial = earlier
        else:
            trial = run_trial(model, subjects, entrant)
            if kept:
                kept.save(entrant, trial)
        ranked = [row[case.competing] for row, case in zip(trial.weights, cases, strict=True)]
        yield name, trial._replace(weights=ranked)


def _chance(cases: Sequence[Case]) -> dict[str, float]:
    found = [find_planted(np.zeros(len(case.planted)), case.planted) for case in cases]
    means = np.mean(found, axis=0).tolist() if cases else []
    return dict(zip(("precision_at_k", "mean_rank"), means, strict=False))
