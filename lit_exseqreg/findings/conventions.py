"""Words at the edge of a name that the model and the corpus treat differently, such as "the"."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import mode
from typing import NamedTuple

import numpy as np
from scipy import stats

from lit_exseqreg.core.sentence import Region, Sentence, overlapping
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.findings.accounts import Accounts
from lit_exseqreg.findings.entities import DIGIT, SHAPES, shape_of
from lit_exseqreg.findings.finding import listed, quoted
from lit_exseqreg.text.casing import LOWER, TITLE, UPPER, fold_case

_LONGEST = 3
# If every name has the same neighbour, it is compared with this many undisputed ones.
_FEWEST_OTHERS = 10
_CLASSES = {
    SHAPES[TITLE]: "capitalised word",
    SHAPES[UPPER]: "word in capitals",
    SHAPES[LOWER]: "lower-case word",
    DIGIT: "number",
}


class _Edge(NamedTuple):
    """Some words at one end of a gold entity: outside it if `is_added`, or else its own.

    Attributes:
        is_added: Whether it is the model that would include them.
        words: The words themselves or, if `label` is given, their class.
    """

    is_added: bool
    is_start: bool
    words: str
    label: str | None = None

    @property
    def is_phrase(self) -> bool:
        return " " in self.words and not self.label

    def describe(self, texts: list[str]) -> str:
        """Such as `a leading “the”`. `texts` are the words as they were written in the errors."""
        place, usual = "leading" if self.is_start else "final", quoted(mode(texts))
        return (
            f"a {place} {_CLASSES[self.words]} like {usual}" if self.label else f"a {place} {usual}"
        )


def find_conventions(accounts: Accounts) -> None:
    """One finding for the words that the model includes, and one for those that it leaves out."""
    disputes = {n: found for n in range(len(accounts.errors)) if (found := _disputes(accounts, n))}
    habits = _habits(accounts, disputes)
    # A class is no habit of its own if single words, such as "the", make up nearly all of it.
    left = Counter(
        edges[-1] for ends in disputes.values() for edges, _ in ends if edges[0] not in habits
    )
    habits = {one for one in habits if not one.label or left[one] >= THRESHOLDS.fewest_errors}
    groups: dict[bool, dict[int, list[tuple[_Edge, str]]]] = defaultdict(dict)
    for number, ends in disputes.items():
        # Each end is put down to its very words if they are a habit, or else to their class.
        known = [[(edge, text) for edge in edges if edge in habits][:1] for edges, text in ends]
        if all(known) and len({edge.is_added for [(edge, _)] in known}) == 1:
            groups[known[0][0][0].is_added][number] = [one for [one] in known]
    for is_added, errors in groups.items():
        texts = defaultdict(list)
        for edge, text in (one for ends in errors.values() for one in ends):
            texts[edge].append(text)
        edges = sorted(texts, key=lambda edge: -len(texts[edge]))
        counts = [
            f"{edge.describe(texts[edge])} ({len(texts[edge]):,}"
            + (f", in {edge.label})" if edge.label else ")")
            for edge in edges
        ]
        which = listed((edge.describe(texts[edge]) for edge in edges[:2]), "or")
        accounts.add(
            "convention",
            errors,
            title=f"The model includes {which} in names where the corpus does not."
            if is_added
            else f"The model leaves {which} out of names where the corpus includes it.",
            detail=f"These answers are right but for {listed(counts, most=6)}.",
            advice="Decide which boundaries you want. Then correct the model's answers, or make "
            "its training data and this corpus agree.",
        )
        accounts.forgiven |= accounts.taken & {*errors}


def _disputes(accounts: Accounts, number: int) -> list[tuple[list[_Edge], str]]:
    """If an error is only in a few words at its ends: the edges at each such end, and the text."""
    row, _, gold, found, pieces = accounts.errors[number]
    if not (gold and found) or pieces or gold.label != found.label:
        return []
    sentence, ends = accounts.matching.sentences[row], []
    start, end = gold.positions[0] - found.positions[0], found.positions[-1] - gold.positions[-1]
    for is_start, extra in ((True, start), (False, end)):
        if abs(extra) > _LONGEST:
            return []
        if extra:
            at = _positions(gold, extra > 0, is_start, abs(extra))
            ends.append((_edges(sentence, gold, extra > 0, is_start, at), sentence.text_at(at)))
    return ends


def _habits(accounts: Accounts, disputes: dict[int, list[tuple[list[_Edge], str]]]) -> set[_Edge]:
    """The edges that are disputed significantly more often than others at the same end.

    A model that errs at random takes in "the" more often than any other word too, since it stands
    before so many names. So each edge's disputes are set against its chances. The mentions of
    one name count as one between them.
    """
    mentions = Counter(_chances(accounts))
    chances = Counter(edge for edge, _ in mentions)
    disputed: dict[_Edge, float] = defaultdict(float)
    for number, ends in disputes.items():
        for edge in (edge for edges, _ in ends for edge in edges):
            disputed[edge] += 1 / max(mentions[edge, accounts.text(accounts.errors[number])], 1)

    def end(edge: _Edge) -> tuple[bool, bool, bool]:
        return edge.is_added, edge.is_start, bool(edge.label)

    # For each end, the disputes and the chances of all single words, or of all classes.
    totals: dict[object, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for edge in (one for one in chances if not one.is_phrase):
        totals[end(edge)] += disputed.get(edge, 0), chances[edge]

    def is_habit(edge: _Edge) -> bool:
        count, total = round(disputed[edge]), chances[edge]
        least = THRESHOLDS.least_class_share * total if edge.label else 0
        if count < max(THRESHOLDS.fewest_errors, least):
            return False
        all_disputes, population = totals[end(edge)] + edge.is_phrase * np.array([count, total])
        population = max(population, total + _FEWEST_OTHERS)
        chance = stats.hypergeom.sf(count - 1, int(population), round(all_disputes), total)
        return chance * len(disputed) < THRESHOLDS.finding_significance

    return set(filter(is_habit, disputed))


def _chances(accounts: Accounts) -> Iterator[tuple[_Edge, str]]:
    """Every edge of the gold entities to which the model gives the right type, with the name."""
    matching = accounts.matching
    for row, gold, name in accounts.table[accounts.table["gold"]][
        ["row", "region", "text"]
    ].to_numpy():
        sentence = matching.sentences[row]
        if any(one.label == gold.label for one in overlapping(matching.predictions[row], gold)):
            for is_added, is_start in ((True, True), (True, False), (False, True), (False, False)):
                for length in range(1, _LONGEST + 1):
                    at = _positions(gold, is_added, is_start, length)
                    fits = is_added or length <= gold.positions[-1] - gold.positions[0]
                    if fits and at.start >= 0 and at.stop <= len(sentence.words):
                        yield from (
                            (e, name) for e in _edges(sentence, gold, is_added, is_start, at)
                        )


def _positions(gold: Region, is_added: bool, is_start: bool, length: int) -> range:
    border = gold.positions[0] if is_start else gold.positions[-1] + 1
    return (
        range(border - length, border) if is_added == is_start else range(border, border + length)
    )


def _edges(
    sentence: Sentence, gold: Region, is_added: bool, is_start: bool, at: range
) -> list[_Edge]:
    """The edge of these very words and, for a single word, that of its class."""
    text = " ".join(sentence.words[at.start : at.stop])
    edges = [_Edge(is_added, is_start, fold_case(text, None))]
    if len(at) == 1 and shape_of(text) in _CLASSES:
        edges.append(_Edge(is_added, is_start, shape_of(text), gold.label))
    return edges
