"""The cause of an error, found by making edits and seeing which of them repair it.

The edits are tried in rounds, and each round takes only the errors that are still unexplained.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.diagnosis.controls import Controls
from lit_exseqreg.diagnosis.tagged import TaggedCorpus, Trial
from lit_exseqreg.matching import Error
from lit_exseqreg.text.casing import LOWER, TITLE, UPPER
from lit_exseqreg.text.edits import Edit
from lit_exseqreg.text.names import Mention
from lit_exseqreg.text.transforms import DropTags, Recase, SwapName, casing_of, erasures

CASING, MORPHOLOGY, NAME, CONTEXT = "casing", "morphology", "name", "context"
COMBINATION, WORD, GOLD_LABEL, NO_CAUSE = "combination", "word", "gold label", "no cause found"
CAUSES = (NAME, CONTEXT, COMBINATION, CASING, MORPHOLOGY, WORD, GOLD_LABEL, NO_CAUSE)

# How far from a tagger's error, and how many in a classifier's text, words are erased.
_NEARBY_WORDS, _MOST_ERASURES = 3, 60
# About how many edited sentences one error of a tagger takes, over all the rounds.
_USUAL_TRIALS = 8


class Cause(NamedTuple):
    """Why the model made an error.

    Attributes:
        name: One of `CAUSES`.
        description: The experiment and its result, in a plain sentence.
        repair: An edited sentence in which the model is right, if an edit showed the cause.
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
        return len(self.repairs) > 1 and len(self.repairs) * other.tried > (
            2 * len(other.repairs) * self.tried
        )

    @property
    def share(self) -> float:
        """The share that repair the error, with one of each outcome added: few tries say little."""
        return (len(self.repairs) + 1) / (self.tried + 2)

    @property
    def mostly_repairs(self) -> bool:
        return self.share > 0.5

    def __str__(self) -> str:
        return f"{len(self.repairs) or 'none'} of {self.tried}"


# The trials of one round, by the cause that they test.
_Plan = dict[str, list[Trial]]


def find_cause(tagged: TaggedCorpus, sentence: Sentence, error: Error) -> Cause:
    """Finds the cause of one error, with about a dozen runs of the model.

    Args:
        tagged: The source of other names and other sentences.
        sentence: The prepared sentence that has the error. It need not be in `tagged`.
    """
    return _find_causes(tagged, [_Inquiry(tagged, sentence, error)])[0]


def find_causes(tagged: TaggedCorpus, errors: Sequence[Error] | None = None) -> dict[Error, Cause]:
    """Finds the causes of some of a corpus's errors; by default of `sample_errors(tagged)`."""
    errors = sample_errors(tagged) if errors is None else errors
    inquiries = [_Inquiry(tagged, tagged.sentences[error.row], error) for error in errors]
    return dict(zip(errors, _find_causes(tagged, inquiries), strict=True))


def sample_errors(tagged: TaggedCorpus, errors: Sequence[Error] | None = None) -> list[Error]:
    """As many of `errors`, by default of all the corpus's, as the budget allows."""

    def words(length: int) -> int:
        return length * (_USUAL_TRIALS if tagged.finds_names else min(length, _MOST_ERASURES))

    budget = tagged.words_for(tagged.thresholds.cause_budget)
    errors = tagged.errors if errors is None else errors
    return tagged.affordable(errors, lambda error: error.row, words, budget)


def _find_causes(tagged: TaggedCorpus, inquiries: Sequence["_Inquiry"]) -> list[Cause]:
    def run(plan_of: Callable[[_Inquiry], _Plan], asked: Sequence[_Inquiry]) -> None:
        trials = [
            (inquiry.results[name], trial)
            for inquiry in asked
            if inquiry.is_possible
            for name, planned in plan_of(inquiry).items()
            for trial in planned
        ]
        outcomes = tagged.run([trial for _, trial in trials], "causes")
        for (results, _), outcome in zip(trials, outcomes, strict=True):
            if outcome is not None:
                results.tried += 1
                results.repairs += [outcome.mention] * outcome.is_right

    def unexplained() -> list[_Inquiry]:
        return [one for one in inquiries if one.conclusion().name == NO_CAUSE]

    run(_Inquiry.small_edits, inquiries)
    if tagged.finds_names:
        swapped = [one for one in inquiries if not one.is_explained_by_a_small_edit]
        run(_Inquiry.first_swaps, swapped)
        run(_Inquiry.deciding_swaps, swapped)
        run(_Inquiry.surer_swaps, unexplained())
    run(_Inquiry.erased_words, unexplained())
    return [inquiry.conclusion() for inquiry in inquiries]


@lru_cache(maxsize=2)
def _controls(tagged: TaggedCorpus) -> Controls:
    """Cached, as LIT asks about one error after another."""
    return Controls(tagged)


class _Inquiry:
    """One error under examination: the plan of each round, and what the results so far mean.

    Attributes:
        answer: What the model should have said. A region without a label should be no entity.
        is_possible: False if that answer has a type that the model lacks.
        results: By the cause that they test.
    """

    def __init__(self, tagged: TaggedCorpus, sentence: Sentence, error: Error) -> None:
        self._tagged, self._controls, self._error = tagged, _controls(tagged), error
        self._is_name = error.gold is not None
        self.is_possible = not self._is_name or tagged.is_judged(error.region.label)
        region = error.gold or Region(error.region.positions)
        self.answer = Mention(sentence, region)
        self.results: defaultdict[str, _Repairs] = defaultdict(_Repairs)
        # Seeded by the error itself, so that it gets the same cause alone as among others.
        seed = crc32(repr((sentence.text, region)).encode())
        self._rng = np.random.default_rng([tagged.seed, seed])
        self._others: list[Mention] = []
        self._has_tried_surer_swaps = False

    def small_edits(self) -> _Plan:
        """The region in its usual letter case, and without its morphological tags."""
        without_tags = DropTags().edits(self.answer) if self._tagged.reads_morphology else []
        return {CASING: self._trials(*self._recasings()), MORPHOLOGY: self._trials(without_tags)}

    @property
    def is_explained_by_a_small_edit(self) -> bool:
        """Such edits remove nearly any spurious entity, so for those the swaps must agree."""
        return self._is_name and bool(
            self.results[CASING].repairs + self.results[MORPHOLOGY].repairs
        )

    def first_swaps(self) -> _Plan:
        """Other names here, and this name elsewhere: just enough to make a majority."""
        swaps = self._tagged.thresholds.swaps
        self._others = self._controls.like(self.answer, swaps, self._rng)
        return self._swaps(self._others[: swaps // 2 + 1], self._others[: swaps // 2 + 1])

    def deciding_swaps(self) -> _Plan:
        """The rest of the swaps, where the first ones disagreed."""
        rest = self._others[self._tagged.thresholds.swaps // 2 + 1 :]
        results = self.results[NAME], self.results[CONTEXT]
        return self._swaps(*(rest * (0 < len(one.repairs) < one.tried) for one in results))

    def surer_swaps(self) -> _Plan:
        """Names that the model gets right everywhere, and more sentences."""
        swaps, self._has_tried_surer_swaps = self._tagged.thresholds.swaps, True
        hosts = self._controls.like(self.answer, swaps, self._rng)
        return self._swaps(self._controls.reliable(self.answer, swaps, self._rng) or hosts, hosts)

    def erased_words(self) -> _Plan:
        """The sentence without one word: any of a classifier's text, or one near an entity."""
        sentence, region = self.answer
        positions = self._tagged.model.reach(sentence, region)
        if self._tagged.finds_names:
            positions = [at for at in positions if 0 < region.distance_to(at) <= _NEARBY_WORDS]
        erasable = [at for at in positions if (at,) != region.positions][:_MOST_ERASURES]
        return {WORD: self._trials(*(erasures([at]) for at in erasable))}

    def conclusion(self) -> Cause:
        casing, tags, words, names, contexts = (
            self.results[name] for name in (CASING, MORPHOLOGY, WORD, NAME, CONTEXT)
        )
        text = _quoted(self.answer.text)
        if not self.is_possible:
            return Cause(NO_CAUSE, f"The model lacks the gold type, {self.answer.region.label}.")
        if not self._is_name and not contexts.mostly_repairs and (cause := self._gold_label()):
            return cause
        if casing.repairs and (self._is_name or self._is_tagged_for_its_capital()):
            result = f"written {_quoted(casing.repairs[0].text)}, the model gets it right"
            return Cause(CASING, f"Letter case is the cause: {result}.", casing.repairs[0])
        if tags.repairs and (self._is_name or not contexts.mostly_repairs or names.mostly_repairs):
            result = f"without the morphological tags of {text}, the model gets it right"
            return Cause(MORPHOLOGY, f"The analysis is the cause: {result}.", tags.repairs[0])
        if words.repairs:
            erased = (_quoted(_erased_word(self.answer.sentence, s)) for s, _ in words.repairs)
            result = f"without {' or '.join([*dict.fromkeys(erased)][:3])}, the model gets it right"
            return Cause(WORD, f"One word is the cause: {result}.", words.repairs[0])
        if not names.tried:
            return Cause(NO_CAUSE, "No cause found: no edit that was tried repairs it.")
        return self._name_or_context(names, contexts)

    def _name_or_context(self, names: _Repairs, contexts: _Repairs) -> Cause:
        subject, others, right = ("wording", "words", "left untagged")
        if self._is_name:
            subject, others, right = ("name", "names", "tagged right")
            # Its real mentions say more about a name than sentences that it was put into.
            found, total = self._controls.record_elsewhere(self.answer)
            if len(found) > 1 and 2 * len(found) > total and not contexts.mostly_repairs:
                contexts = _Repairs(found, total)
        result = (
            f"{names} other {others} are {right} here, "
            f"and {_quoted(self.answer.text)} is {right} in {contexts} other sentences."
        )
        if names.mostly_repairs and contexts.mostly_repairs:
            opening = f"This {subject} in this sentence is the cause"
            clarity = min(names.share, contexts.share)
            return Cause(COMBINATION, f"{opening}: {result}", names.repairs[0], clarity)
        is_settled, lead = self._has_tried_surer_swaps, names.share - contexts.share
        if not is_settled and abs(lead) < self._tagged.thresholds.least_swap_lead:
            return Cause(NO_CAUSE, f"No cause found: {result}")
        if self._is_name and self.results[CASING].tried:
            # The other names differ from this one in their case too, so it makes a poor example.
            lead /= 2
        sides = (NAME, subject, names, contexts, lead), (CONTEXT, CONTEXT, contexts, names, -lead)
        for cause, what, own, other, clarity in sides:
            if own.mostly_repairs or (is_settled and own.outdoes(other)):
                role = "the cause" if own.mostly_repairs else "the larger of two causes"
                return Cause(cause, f"The {what} is {role}: {result}", own.repairs[0], clarity)
        return Cause(NO_CAUSE, f"No cause found: {result}")

    def _gold_label(self) -> Cause | None:
        """A spurious entity is no fault of the name, if the corpus labels that name elsewhere."""
        label = self._error.region_to_explain.label
        labelled, total = self._controls.labels_elsewhere(self.answer, label)
        if labelled < 2 or 2 * labelled <= total:
            return None
        result = f"{_quoted(self.answer.text)} as {label} in {labelled} of its {total} other places"
        return Cause(GOLD_LABEL, f"The gold labels may have missed it: they mark {result}.")

    def _is_tagged_for_its_capital(self) -> bool:
        """Lower case also removes a real name that the gold labels miss, so that is not enough."""
        if self.results[CONTEXT].mostly_repairs:
            return False
        return self._controls.is_usually_lower(self.answer) or self._controls.tags_any_capital

    def _trials(self, *edits: Sequence[Edit]) -> list[Trial]:
        return [Trial(self.answer, own) for own in edits if own]

    def _swaps(self, names: Sequence[Mention], hosts: Sequence[Mention]) -> _Plan:
        here = self._trials(*(SwapName(name).edits(self.answer) for name in names))
        return {
            NAME: here,
            CONTEXT: [Trial(one, SwapName(self.answer).edits(one)) for one in hosts],
        }

    def _recasings(self) -> list[list[Edit]]:
        """The edits that give the region, and a sentence all in capitals, their usual case."""
        sentence, (positions, label) = self.answer
        language, is_entity = self._tagged.language, label and self._tagged.finds_names
        wanted = self._controls.usual_casing(str(label)) if is_entity else LOWER
        unusual = [at for at in positions if casing_of(sentence.words[at]) not in (wanted, None)]
        if wanted == TITLE and any(casing_of(word) == TITLE for word in self.answer.words):
            # In "US Department of State", the acronym and the "of" are as they should be.
            ends = (positions[0], positions[-1])
            lower = (at for at in unusual if at in ends and sentence.words[at].islower())
            # So is the "s" of "McDonald 's".
            unusual = [at for at in lower if len(sentence.words[at]) > 1]
        own = Recase(wanted, language).at(sentence, unusual)
        around = [at for at in range(len(sentence.words)) if at not in positions]
        if around and sentence.text.isupper():
            return [own, own + Recase(LOWER, language).at(sentence, around)]
        if wanted == TITLE and len(positions) == 1 and self.answer.text.islower():
            return [own, Recase(UPPER, language).edits(self.answer)]  # It may be an acronym.
        return [own]


def _erased_word(whole: Sentence, shorter: Sentence) -> str:
    pairs = zip(whole.words, (*shorter.words, None), strict=False)
    return next(word for word, kept in pairs if word != kept)


def _quoted(text: str) -> str:
    return f"“{text}”" if len(text) <= 60 else f"“{text[:59]}…”"
