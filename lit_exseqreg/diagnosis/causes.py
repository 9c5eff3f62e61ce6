"""The cause of an error, found by making edits and seeing which of them repair it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.diagnosis.controls import Controls
from lit_exseqreg.diagnosis.tagged import TaggedCorpus, Trial
from lit_exseqreg.matching.errors import Error
from lit_exseqreg.text.casing import LOWER, TITLE, UPPER
from lit_exseqreg.text.edits import Edit
from lit_exseqreg.text.names import Mention
from lit_exseqreg.text.transforms import DropTags, Recase, SwapName, casing_of, erasures

CASING, MORPHOLOGY, NAME, CONTEXT = "casing", "morphology", "name", "context"
COMBINATION, WORD, NO_CAUSE = "combination", "word", "no cause found"
CAUSES = (NAME, CONTEXT, COMBINATION, CASING, MORPHOLOGY, WORD, NO_CAUSE)

_MOST_ERASURES = 60
_MADE_UP = "made-up word"


class Cause(NamedTuple):
    """Why the model made an error.

    Attributes:
        name: One of `CAUSES`.
        description: The experiment and its result, in a plain sentence.
        repair: An edited sentence in which the model is right. `None` if no cause was found.
        clarity: From 0 to 1: how well the swaps show this cause. It chooses the examples.
    """

    name: str
    description: str
    repair: Mention | None = None
    clarity: float = 1


@dataclass
class _Repairs:
    """The edited sentences of one experiment in which the model was right, out of how many."""

    repairs: list[Mention] = field(default_factory=list)
    tried: int = 0

    def outdoes(self, other: "_Repairs") -> bool:
        """Whether it repairs the error repeatedly, and more than twice as often as `other`."""
        return len(self.repairs) > max(2 * len(other.repairs), 1)

    @property
    def share(self) -> float:
        """The share that repair the error, with one of each outcome added: few tries say little."""
        return (len(self.repairs) + 1) / (self.tried + 2)

    @property
    def mostly_repairs(self) -> bool:
        return self.share > 0.5

    def __str__(self) -> str:
        return f"{len(self.repairs)} of {self.tried}"


class _Inquiry(NamedTuple):
    """An error under examination: the right answer, and the outcomes so far by cause."""

    answer: Mention
    rng: np.random.Generator
    outcomes: defaultdict[str, _Repairs]


# The edited sentences to try, by the cause that they test.
_Plan = dict[str, list[Trial]]


def find_cause(tagged: TaggedCorpus, sentence: Sentence, error: Error) -> Cause:
    """Finds the cause of one error, with about a dozen runs of the model.

    Args:
        tagged: The source of other names and other sentences.
        sentence: The prepared sentence that has the error. It need not be in `tagged`.
    """
    return _find_causes(tagged, [_right_answer(tagged, sentence, error)])[0]


def find_causes(tagged: TaggedCorpus, errors: Sequence[Error] | None = None) -> dict[Error, Cause]:
    """Finds the causes of some of a corpus's errors; by default of `sample_errors(tagged)`."""
    errors = sample_errors(tagged) if errors is None else errors
    answers = [_right_answer(tagged, tagged.sentences[error.row], error) for error in errors]
    return dict(zip(errors, _find_causes(tagged, answers), strict=True))


def sample_errors(tagged: TaggedCorpus) -> list[Error]:
    """As many errors as the budget allows."""
    limits = tagged.thresholds

    def words(length: int) -> int:
        # The word-by-word comparison with the gold answer is counted too.
        runs = 2 * limits.swaps + 11 if tagged.finds_names else 2 * min(length, _MOST_ERASURES)
        return length * runs

    budget = max(
        tagged.words_for(limits.cause_budget), int(tagged.budget * limits.fewest_cause_words)
    )
    return tagged.affordable(tagged.errors, lambda error: error.row, words, budget)


def _right_answer(tagged: TaggedCorpus, sentence: Sentence, error: Error) -> Mention:
    """What the model should have said. A region without a label should be no entity."""
    is_entity = error.gold is not None and tagged.is_judged(error.gold.label)
    return Mention(
        sentence, error.region if is_entity else Region(error.region_to_explain.positions)
    )


def _find_causes(tagged: TaggedCorpus, answers: Sequence[Mention]) -> list[Cause]:
    controls = _controls(tagged)
    # Seeded by the error itself, so that it gets the same cause alone as among others.
    seeds = (crc32(repr((one.sentence.text, one.region)).encode()) for one in answers)
    cases = [
        _Inquiry(answer, np.random.default_rng([tagged.seed, seed]), defaultdict(_Repairs))
        for answer, seed in zip(answers, seeds, strict=True)
    ]
    _run(tagged, cases, [_experiments(tagged, controls, case) for case in cases])
    undecided = [
        case
        for case in cases
        if case.outcomes[NAME].tried and _conclude(tagged, case, controls).name == NO_CAUSE
    ]
    _run(tagged, undecided, [_second_round(tagged, controls, case) for case in undecided])
    return [_conclude(tagged, case, controls) for case in cases]


def _run(tagged: TaggedCorpus, cases: Sequence[_Inquiry], plans: Sequence[_Plan]) -> None:
    """Tries each case's edited sentences, and adds the results to its outcomes."""
    trials = [
        (case.outcomes[name], trial)
        for case, plan in zip(cases, plans, strict=True)
        for name, planned in plan.items()
        for trial in planned
    ]
    outcomes = tagged.run([trial for _, trial in trials], "causes")
    for (repairs, _), outcome in zip(trials, outcomes, strict=True):
        if outcome is not None:
            repairs.tried += 1
            repairs.repairs += [outcome.mention] * outcome.is_right


@lru_cache(maxsize=2)
def _controls(tagged: TaggedCorpus) -> Controls:
    """Cached, as LIT asks about one error after another."""
    return Controls(tagged)


def _experiments(tagged: TaggedCorpus, controls: Controls, case: _Inquiry) -> _Plan:
    answer, rng = case.answer, case.rng
    sentence, region = answer

    def tried(*trials: Sequence[Edit]) -> list[Trial]:
        return [Trial(answer, edits) for edits in trials if edits]

    plan = {CASING: tried(*_recasings(tagged, controls, answer))}
    if tagged.reads_morphology:
        plan[MORPHOLOGY] = tried(DropTags().edits(answer))
    if not tagged.finds_names:
        erasable = [at for at in tagged.model.reach(sentence, region) if (at,) != region.positions]
        return plan | {WORD: tried(*(erasures([at]) for at in erasable[:_MOST_ERASURES]))}

    others = controls.like(answer, tagged.thresholds.swaps, rng)
    plan |= _swaps(answer, names=others, hosts=others)
    if region.label is None and plan[CASING]:
        plan[_MADE_UP] = tried(tagged.inventor.drawing_from(rng).edits(answer))
    return plan


def _second_round(tagged: TaggedCorpus, controls: Controls, case: _Inquiry) -> _Plan:
    """For an error that neither swap mostly repaired: surer names, and more sentences."""
    hosts = controls.like(case.answer, tagged.thresholds.swaps, case.rng)
    names = controls.reliable(case.answer, tagged.thresholds.swaps, case.rng) or hosts
    return _swaps(case.answer, names=names, hosts=hosts)


def _swaps(answer: Mention, *, names: Sequence[Mention], hosts: Sequence[Mention]) -> _Plan:
    def put(name: Mention, place: Mention) -> Trial:
        return Trial(place, SwapName(name).edits(place))

    return {NAME: [put(one, answer) for one in names], CONTEXT: [put(answer, one) for one in hosts]}


def _recasings(tagged: TaggedCorpus, controls: Controls, answer: Mention) -> list[list[Edit]]:
    """The edits that give a region, and a sentence that is all in capitals, their usual case."""
    sentence, (positions, label) = answer
    wanted = controls.usual_casing(label) if label and tagged.finds_names else LOWER
    unusual = [at for at in positions if casing_of(sentence.words[at]) not in (wanted, None)]
    if wanted == TITLE and any(casing_of(word) == TITLE for word in answer.words):
        # In "US Department of State", the acronym and the "of" are as they should be.
        ends = (positions[0], positions[-1])
        lower = (at for at in unusual if at in ends and sentence.words[at].islower())
        # So is the "s" of "McDonald 's".
        unusual = [at for at in lower if len(sentence.words[at]) > 1]
    own = Recase(wanted, tagged.language).at(sentence, unusual)
    around = [at for at in range(len(sentence.words)) if at not in positions]
    if around and sentence.text.isupper():
        return [own, own + Recase(LOWER, tagged.language).at(sentence, around)]
    if wanted == TITLE and len(positions) == 1 and answer.text.islower():
        # It may be an acronym.
        return [own, Recase(UPPER, tagged.language).at(sentence, positions)]
    return [own]


def _conclude(tagged: TaggedCorpus, case: _Inquiry, controls: Controls) -> Cause:
    answer, outcomes = case.answer, case.outcomes
    casing, tags, words, names, contexts = (
        outcomes[name] for name in (CASING, MORPHOLOGY, WORD, NAME, CONTEXT)
    )
    is_name, text = answer.region.label is not None, _quoted(answer.text)
    if casing.repairs and (is_name or _is_tagged_for_its_capital(answer, outcomes, controls)):
        repair = casing.repairs[0]
        result = f"written {_quoted(repair.text)}, the model gets it right"
        return Cause(CASING, f"Letter case is the cause: {result}.", repair)
    if tags.repairs and (is_name or not contexts.mostly_repairs or names.mostly_repairs):
        result = f"without the morphological tags of {text}, the model gets it right"
        return Cause(MORPHOLOGY, f"The analysis is the cause: {result}.", tags.repairs[0])
    if words.repairs:
        erased = [_quoted(_erased_word(answer.sentence, one.sentence)) for one in words.repairs]
        result = f"without {' or '.join(list(dict.fromkeys(erased))[:3])}, the model gets it right"
        return Cause(WORD, f"One word is the cause: {result}.", words.repairs[0])
    if not names.tried and tagged.finds_names:
        result = "the corpus has nothing comparable that the model gets right, so no swap was tried"
        return Cause(NO_CAUSE, f"No cause found: {result}.")
    if not names.tried:
        return Cause(NO_CAUSE, "No cause found: no edit that was tried repairs it.")

    subject = "name" if is_name else "wording"
    others, right = ("names", "tagged right") if is_name else ("words", "left untagged")
    result = (
        f"{names} other {others} are {right} here, "
        f"and {text} is {right} in {contexts} other sentences."
    )
    if names.mostly_repairs and contexts.mostly_repairs:
        opening = f"This {subject} in this sentence is the cause"
        clarity = min(names.share, contexts.share)
        return Cause(COMBINATION, f"{opening}: {result}", names.repairs[0], clarity)
    is_settled, lead = names.tried > tagged.thresholds.swaps, names.share - contexts.share
    if is_name and casing.tried:
        # The other names differ from this one in their case too, so it makes a poor example.
        lead /= 2
    if names.mostly_repairs or (is_settled and names.outdoes(contexts)):
        return Cause(NAME, f"The {subject} is the cause: {result}", names.repairs[0], lead)
    if contexts.mostly_repairs or (is_settled and contexts.outdoes(names)):
        return Cause(CONTEXT, f"The context is the cause: {result}", contexts.repairs[0], -lead)
    return Cause(NO_CAUSE, f"No cause found: only {result}")


def _is_tagged_for_its_capital(
    answer: Mention, outcomes: Mapping[str, _Repairs], controls: Controls
) -> bool:
    """Lower case removes nearly any spurious entity, so that alone says little about its cause."""
    if outcomes[CONTEXT].mostly_repairs or outcomes[_MADE_UP].repairs:
        return False
    own = casing_of(answer.words[0])
    alike = [one for one in outcomes[NAME].repairs if casing_of(one.words[0]) == own]
    return controls.is_usually_lower(answer) or 2 * len(alike) <= outcomes[NAME].tried


def _erased_word(whole: Sentence, shorter: Sentence) -> str:
    pairs = zip(whole.words, (*shorter.words, None), strict=False)
    return next(word for word, kept in pairs if word != kept)


def _quoted(text: str) -> str:
    return f"“{text}”" if len(text) <= 60 else f"“{text[:59]}…”"
