"""Matching a model's entity types, or a classifier's labels, with a corpus's."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence, overlapping
from lit_exseqreg.core.spans import OUTSIDE

MatchOption = Mapping[str, str] | bool
"""The corpus's type for some of the model's, with `O` to leave one out. `False` matches none."""

# Each line has the names that OntoNotes, CoNLL, WNUT, Presidio and others use for one type.
_SAME_TYPE = (
    "person per pers people persons",
    "location loc locations",
    "organization org organisation corporation company",
    "miscellaneous misc oth other",
    "facility fac",
    "product pro prod",
    "event evt eve",
    "creative_work work_of_art",
    "norp nrp nationality",
    "date_time temporal",
)
_WITH_ONE_NAME = "gpe date time money percent cardinal ordinal quantity language law"
_SYNONYMS = {name: line.split()[0] for line in _SAME_TYPE for name in line.split()}
_KNOWN = {*_SYNONYMS, *_WITH_ONE_NAME.split()}
# Where a corpus that lacks a type puts such names, the likeliest first.
_WIDER = {
    "gpe": ("location",),
    "location": ("gpe",),
    "facility": ("location",),
    "group": ("organization",),
    "organization": ("group",),
    "date": ("date_time",),
    "time": ("date_time",),
    "date_time": ("date",),
    **dict.fromkeys(
        ("norp", "event", "creative_work", "language", "product", "law"), ("miscellaneous",)
    ),
}
# Corpora differ on what MISC holds, so a match with it is dropped if this many names of the model's
# type occur, and under this share of them are MISC.
_ENOUGH_NAMES, _LEAST_MISC = 10, 0.15
# Any other type is matched if this share of its names, or of the corpus's type's, bear that out.
_LEAST_SHARE = 1 / 3
_MOST_LISTED = 20


@dataclass(frozen=True)
class TypeMatch:
    """Which of the corpus's types each of the model's stands for. Several may stand for one.

    Attributes:
        names: The corpus's name for each type of the model that has one.
        corpus_only: Types that the model lacks.
        model_only: Types that the corpus does not mark.
        required: Those of `corpus_only` that count all the same.
    """

    names: Mapping[str, str]
    corpus_only: tuple[str, ...] = ()
    model_only: tuple[str, ...] = ()
    required: tuple[str, ...] = ()

    @property
    def shared(self) -> tuple[str, ...]:
        """The types that both have, by the corpus's names."""
        return tuple(dict.fromkeys(self.names.values()))

    @property
    def renamed(self) -> dict[str, str]:
        return {ours: theirs for ours, theirs in self.names.items() if ours != theirs}

    def corpus_label(self, label: str | None) -> str:
        """The corpus's name for one of the model's types, or else the model's own."""
        # A type that the user left out must not pass for the corpus's type of the same name.
        is_taken = label in self.model_only and label in (*self.corpus_only, *self.shared)
        return f"{label} (model)" if is_taken else self.names.get(str(label), str(label))

    def rename(self, region: Region) -> Region:
        """One of the model's regions, under the corpus's name for its type."""
        return Region(region.positions, self.corpus_label(region.label))

    def model_region(self, gold: Region, answered: Iterable[Region] = ()) -> Region:
        """A gold region under the model's name: the one that it gave there, or else the nearest."""
        own = [ours for ours, theirs in self.names.items() if theirs == gold.label]
        given = (one.label for one in overlapping(answered, gold) if one.label in own)
        usual = next((one for one in own if _meaning(one) == "gpe"), None)
        nearest = usual or same_type(str(gold.label), own) or next(iter(own), gold.label)
        return Region(gold.positions, next(given, nearest))

    def is_judged(self, label: str | None) -> bool:
        """Whether a type, by the corpus's name, counts. With none in common, every type does."""
        return not (self.names or self.required) or label in (*self.names.values(), *self.required)

    def includes(self, label: str | None, finer: str | None) -> bool:
        """Whether the model lacks the type `finer`, which the known schemes put under `label`."""
        is_wider = _meaning(str(label)) in _WIDER.get(_meaning(str(finer)), ())
        return is_wider and not self.is_judged(finer)

    def __str__(self) -> str:
        """The matching in one line. It is empty if both sides have the very same types."""
        sources = defaultdict(list)
        for ours, theirs in self.renamed.items():
            sources[theirs].append(ours)
        pairs = "; ".join(f"{_listed(ours)} as {theirs}" for theirs, ours in sources.items())
        lacking = [name for name in self.corpus_only if name not in self.required]
        reasons = {"the corpus does not mark": self.model_only, "the model lacks": lacking}
        left_out = [f"{_listed(names)}, which {why}" for why, names in reasons.items() if names]
        parts = [f"Read the model's {pairs}."] * bool(pairs)
        parts += [f"Left out {'; and '.join(left_out)}."] * bool(left_out and self.names)
        return " ".join(parts)

    def check(self) -> None:
        """Raises `InputError` if both sides have types, and none of them could be matched."""
        if not self.names and self.corpus_only and self.model_only:
            guess = ",".join(map("=".join, zip(self.model_only, self.corpus_only, strict=False)))
            raise InputError(
                f"none of the corpus's types ({_listed(self.corpus_only)}) is one of the model's "
                f"({_listed(self.model_only)}): say which are the same with match= in Python, or "
                f"in this form: --match {shlex.quote(guess)}"
            )


def match_types(
    model_types: Iterable[str],
    corpus_types: Iterable[str],
    answers: Iterable[tuple[Sentence, Iterable[Region]]] = (),
    match: MatchOption = True,
) -> TypeMatch:
    """Matches types by the user's word, their names, the known schemes, and then the answers.

    Args:
        model_types: Such as `model.labels`. `O` counts only if the corpus has it as a label.
        corpus_types: Such as `gold_types(sentences)`.
        answers: Sentences with gold entities, each with the model's regions.

    Raises:
        InputError: If `match` names a type that its side does not have.
    """
    theirs = sorted(set(corpus_types))
    ours = [name for name in dict.fromkeys(model_types) if name != OUTSIDE or name in theirs]
    chosen = dict(match) if isinstance(match, Mapping) else {}
    for own, other in chosen.items():
        if ours and own not in ours:
            raise InputError(f"the model has no type {own} to match, only {_listed(ours)}")
        if other not in (*theirs, OUTSIDE):
            raise InputError(f"the corpus has no type {other} to match, only {_listed(theirs)}")
    names = {name: name for name in ours if name in theirs}
    if match is not False and len(names) < len(ours):
        votes = _Votes(answers)
        names |= {name: _likeliest(name, theirs, votes) for name in ours if name not in names}
    names |= chosen
    names = {name: names[name] for name in ours if names.get(name) in theirs}
    return TypeMatch(
        names,
        corpus_only=tuple(name for name in theirs if name not in names.values()),
        model_only=tuple(name for name in ours if name not in names),
    )


def same_type(name: str, others: Collection[str]) -> str | None:
    """The one of `others` that is `name`, in any letter case or spelling, as PER is of Person."""
    for key in (str, str.casefold, _meaning):
        if alike := {one for one in others if key(one) == key(name)}:
            return alike.pop() if len(alike) == 1 else None
    return None


def are_known_to_differ(first: str, second: str) -> bool:
    """Whether two names stand for different ones of the usual types, as ORG and PERSON do."""
    one, other = _meaning(first), _meaning(second)
    are_related = one == other or other in _WIDER.get(one, ()) or one in _WIDER.get(other, ())
    return one in _KNOWN and other in _KNOWN and not are_related


def gold_types(sentences: Iterable[Sentence]) -> set[str]:
    return {str(entity.label) for sentence in sentences for entity in sentence.entities or ()}


class _Votes:
    """The distinct names of each type. One frequent name must not decide a match."""

    def __init__(self, answers: Iterable[tuple[Sentence, Iterable[Region]]]) -> None:
        self.ours: dict[str | None, set[str]] = defaultdict(set)
        self.theirs: dict[str | None, set[str]] = defaultdict(set)
        self.both: dict[tuple[str | None, str | None], set[str]] = defaultdict(set)
        for sentence, regions in answers:
            if sentence.entities is None:
                continue
            for gold in sentence.entities:
                self.theirs[gold.label].add(sentence.text_at(gold.positions).casefold())
            for region in regions:
                name = sentence.text_at(region.positions).casefold()
                self.ours[region.label].add(name)
                for gold in overlapping(sentence.entities, region):
                    # The word "2009" in the name of an event does not make DATE an event.
                    if 2 * len(region.positions) >= len(gold.positions):
                        self.both[region.label, gold.label].add(name)


def _likeliest(name: str, theirs: Sequence[str], votes: _Votes) -> str:
    """The corpus's type for one of the model's that it lacks by that name. Empty if it has none."""
    if same := same_type(name, theirs):
        return same
    counts = {other: len(votes.both[name, other]) for other in theirs}
    own = len(votes.ours[name])
    for meaning in _WIDER.get(_meaning(name), ()):
        if wider := same_type(meaning, theirs):
            is_refuted = own >= _ENOUGH_NAMES and counts[wider] < _LEAST_MISC * own
            if not (meaning == "miscellaneous" and is_refuted):
                return wider
    best = max(theirs, key=counts.__getitem__, default=None)
    if best is None or 2 * counts[best] <= sum(counts.values()) or are_known_to_differ(name, best):
        return ""
    is_borne_out = counts[best] >= _LEAST_SHARE * min(own, len(votes.theirs[best]))
    return best if is_borne_out and counts[best] >= min(2, own) else ""


def _meaning(name: str) -> str:
    plain = name.casefold().replace("-", "_").replace(" ", "_")
    return _SYNONYMS.get(plain, plain)


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more
