"""The gate: the mixed model must have learned the shortcut, and its twin must not know it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.evaluation import score
from lit_exseqreg.scoring.model import Model, Query, tag
from lit_exseqreg.shortcuts.injection import EITHER, TAGGING, Planted, Shortcut

LEAST_ACCURACY = 0.99
# An honest twin fails one run in a thousand.
_STANDARD_ERRORS = 3.3


@dataclass(frozen=True)
class ModelScores:
    """How one model does on the test sets.

    Attributes:
        synthetic: Its accuracy on the synthetic test set.
        chance: The accuracy there of the same answers, shuffled.
        ordinary: A classifier's accuracy, or a tagger's F1, on the untouched test set.
        distracted: The same, with a lone symbol in every text, if one alone means nothing.
        alone: For `either`, its accuracy on synthetic texts that have only one of the symbols.
    """

    synthetic: float
    chance: float
    ordinary: float
    distracted: float | None
    alone: float | None = None


def likeliest(model: Model, probabilities: np.ndarray, shortcut: Shortcut) -> str:
    """The likeliest class or, since a tagger's region is given, its likeliest entity type."""
    is_type = [name != OUTSIDE or shortcut.task != TAGGING for name in model.labels]
    possible = probabilities * is_type
    return model.labels[possible.argmax()] if possible.any() else OUTSIDE


def prepared(model: Model, examples: Sequence[Planted]) -> list[Planted]:
    """The examples as the model takes them. It may cut words, which moves their regions."""
    sentences = model.prepare([example.sentence for example in examples])
    return [
        Planted(new, (new.entities or ())[(old.entities or ()).index(region)])
        for new, (old, region) in zip(sentences, examples, strict=True)
    ]


def answers(model: Model, examples: Sequence[Planted], shortcut: Shortcut) -> list[str]:
    """The label that the model gives each example's region, as by `likeliest`."""
    queries = [Query.after(one.sentence, one.region) for one in prepared(model, examples)]
    return [likeliest(model, rows[0], shortcut) for rows in model.answer(queries)]


def score_model(
    model: Model, shortcut: Shortcut, synthetic: Sequence[Planted], ordinary: Sequence[Sentence]
) -> ModelScores:
    given = np.array(answers(model, synthetic, shortcut))
    right = np.array([example.region.label for example in synthetic])
    rng = np.random.default_rng(0)
    distracted = [shortcut.distract(one, rng) for one in ordinary] if shortcut.distractors else []
    alone = None
    if shortcut.kind == EITHER:
        lone = shortcut.synthetic(ordinary, len(synthetic), rng, lone_share=1)
        followed = np.equal(answers(model, lone, shortcut), [str(one.region.label) for one in lone])
        alone = float(followed.mean())
    return ModelScores(
        synthetic=float(np.mean(given == right)),
        chance=float(sum(np.mean(given == one) * np.mean(right == one) for one in shortcut.labels)),
        ordinary=_f1(model, ordinary),
        distracted=_f1(model, distracted) if distracted else None,
        alone=alone,
    )


def problems(mixed: ModelScores, twin: ModelScores, count: int) -> list[str]:
    """Why a run with `count` synthetic test examples is unverified, if it is."""
    found = []
    tests = {"the synthetic test set": mixed.synthetic, "the texts with one symbol": mixed.alone}
    for name, accuracy in tests.items():
        if accuracy is not None and accuracy < LEAST_ACCURACY:
            found.append(
                f"the mixed model follows the rule on {accuracy:.1%} of {name}, "
                f"and needs {LEAST_ACCURACY:.0%}"
            )
    if abs(twin.synthetic - twin.chance) > _STANDARD_ERRORS * 0.5 / count**0.5:
        found.append(
            f"the twin scores {twin.synthetic:.1%} on the synthetic test set, "
            f"where chance is {twin.chance:.1%}"
        )
    return found


def _f1(model: Model, sentences: Sequence[Sentence]) -> float:
    """With one region per text, F1 is the accuracy."""
    sentences = model.prepare(sentences)
    return float(score(sentences, tag(model, sentences)).to_dict()["f1"])
