"""Asking a model about a few texts twice, to see if its answers vary or if it has changed."""

import logging
import random
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.scoring.noise import Noise, Scored, largest_change, read_scored
from lit_exseqreg.storage import AnswerStore, key_of

Ask = Callable[[Sequence[Sentence], AnswerStore], list[Scored | None]]
"""Tags texts in one batch, unless the store has their answers. A text that fails gets `None`."""

_logger = logging.getLogger(__name__)

# One text in twenty is asked about twice, within these limits.
_FEWEST_TEXTS, _MOST_TEXTS = 4, 16
_FEWEST_WORDS, _MOST_WORDS = 5, 60
# A retrained model moves nearly every probability by more than this.
_CHANGED_SCORE = 1e-4
_CHECK = key_of("first answers")


def check_model(model: Model, store: AnswerStore, texts: Sequence[Sentence], ask: Ask) -> bool:
    """Sets the model's `noise` and `runs_alone`, from an earlier run's check if that still holds.

    Returns:
        Whether the model has changed since that run, in which case the store is emptied.
    """
    candidates = _candidates(texts)
    earlier = store.find([_CHECK]).get(_CHECK)
    if earlier:
        runs_alone, (share, size), steady = earlier
        if model.fingerprint or _answers_as_before(candidates, steady, share, ask):
            model.runs_alone, model.noise = runs_alone, Noise(share, size)
            return False
        _logger.warning("The model may have changed, so its stored answers are not used.")
        store.clear()
    sample = _sample(candidates, min(max(len(texts) // 20, _FEWEST_TEXTS), _MOST_TEXTS))
    first, second = ask(sample, store), _ask_alone(sample, ask)
    if Noise.between(first, second):
        first = _ask_alone(sample, ask)
        model.runs_alone = not Noise.between(first, second)
        if model.runs_alone:
            store.clear()
    model.noise = Noise.between(first, second)
    if model.noise:
        _logger.warning(model.noise)
    steady = {
        _name(text): list(one.items())
        for text, one, other in zip(sample, second, first, strict=True)
        if one is not None and other is not None and not Noise.between([one], [other])
    }
    store.save([(_CHECK, (model.runs_alone, model.noise, steady))])
    return bool(earlier)


def _answers_as_before(
    texts: Sequence[Sentence], steady: dict[str, Any], noisy_share: float, ask: Ask
) -> bool:
    """Repeats the texts that got a `steady` answer. One that differs gets a second chance."""

    def differs(text: Sentence) -> bool:
        [found], before = _ask_alone([text], ask), read_scored(steady[_name(text)])
        return found is not None and largest_change(found, before) > _CHANGED_SCORE

    known = [text for text in texts if _name(text) in steady]
    changed = sum(differs(text) and differs(text) for text in known)
    return changed <= noisy_share * len(known) and bool(known or noisy_share)


def _candidates(texts: Sequence[Sentence]) -> list[Sentence]:
    """The distinct texts, cut to a modest length. If there are too few, shorter copies too."""
    cut = {one.text: one for one in (t.part(0, min(len(t.words), _MOST_WORDS)) for t in texts)}
    shorter = (t.part(0, len(t.words) - n) for n in (1, 2, 3) for t in cut.values() if t.words[n:])
    found = chain(cut.values(), shorter if len(cut) < _FEWEST_TEXTS else ())
    return list({one.text: one for one in found}.values())


def _sample(texts: Sequence[Sentence], count: int) -> list[Sentence]:
    """Texts from all over the corpus. Those with entities show the most about a model."""
    shuffled = random.Random(0).sample(texts, len(texts))
    return sorted(shuffled, key=lambda one: (not one.entities, len(one.words) < _FEWEST_WORDS))[
        :count
    ]


def _ask_alone(texts: Sequence[Sentence], ask: Ask) -> list[Scored | None]:
    return [ask([text], AnswerStore())[0] for text in texts]


def _name(text: Sentence) -> str:
    return key_of(text.text).hex()
