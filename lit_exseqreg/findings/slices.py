"""Findings about whole groups of entities: types, slices, and precision against recall.

A group is priced at what it would gain if it did as well as the rest, and on the errors that no
narrower finding has taken. A broad group therefore does not get the credit for a fact inside it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special, stats

from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.findings.accounts import Accounts, commonest
from lit_exseqreg.findings.entities import (
    CASE,
    DOCUMENT,
    LENGTH,
    LENGTHS,
    NAME_SLICERS,
    OTHER,
    PLACE,
    SHAPES,
    TEXT,
    TRAINING,
    TYPE,
    UNSEEN,
)
from lit_exseqreg.findings.finding import listed, quoted
from lit_exseqreg.matching import errors
from lit_exseqreg.text.casing import TITLE

_GOLD, _PREDICTED = "gold", "predicted"
# A weak group must keep this many times the odds of error among entities that are otherwise alike.
_LEAST_ADJUSTED_ODDS = 1.5
# By slice: what to do about gold entities that are not found, and about wrong answers.
_ADVICE = {
    TYPE: (
        "Check that the model's training data has enough {0}, and means the same by it.",
        "Check that the corpus means by {0} what the model does. If so, train on more text in "
        "which such words are not {0}.",
    ),
    DOCUMENT: (
        "See what sets this text apart, such as its subject or layout, and train on more like it.",
        "Check that this text was fully annotated. If so, train on more like it.",
    ),
    TRAINING: ("Label text with more different names, and expect the lower score on new text.", ""),
    LENGTH: ("Check that the training data has {1}, with the same boundaries as here.", ""),
    **dict.fromkeys((CASE, PLACE), ("If you need these found, train on more {1}.", "")),
}


class _Group(NamedTuple):
    """The gold entities or the predictions that have some values of a slice.

    Attributes:
        contrast: How surely much worse it does than the rest. See `_contrast`.
    """

    contrast: float
    side: str
    slice: str
    values: tuple[str, ...]


def find_slices(accounts: Accounts) -> None:
    """Takes the group that stands out most, and looks again at the errors that are left."""
    tried: set[tuple[str, str]] = set()
    # Each document that a title names must stand out in the counts of that title: all the errors.
    weak_overall = {one[1:] for one in _weak_groups(accounts, set(), set())}
    for _ in range(THRESHOLDS.most_findings):
        groups = [
            one
            for one in _weak_groups(accounts, accounts.taken, accounts.forgiven)
            if not tried & {(one.slice, value) for value in one.values}
            and (one.slice != DOCUMENT or one[1:] in weak_overall)
            and not _is_confounded(accounts, one)
        ]
        if not groups:
            return
        best = max(groups)
        sides = sorted(one.side for one in groups if one[2:] == best[2:])
        used = best.values
        # A second weak length or document is no second fact, so they all make one finding.
        if best.slice in (LENGTH, DOCUMENT):
            alike = sorted((one for one in groups if one[1:3] == best[1:3]), reverse=True)
            best = best._replace(values=tuple(one.values[0] for one in alike))
            sides = sides if len(alike) == 1 else [best.side]
            used = tuple(accounts.entities.slices[best.slice].unique())
        tried.update((best.slice, value) for value in used)
        _add_group(accounts, best, sides)


def find_imbalance(accounts: Accounts) -> None:
    """Far more missed entities than spurious ones, or the reverse.

    The errors left of one kind must outnumber all those of the other. Otherwise a surplus could
    appear only because other findings have taken the other kind.
    """
    scores = accounts.matching.scores()
    is_shy = scores.predicted_entities < scores.gold_entities
    kinds = (errors.MISSED, errors.SPURIOUS) if is_shy else (errors.SPURIOUS, errors.MISSED)
    many, few = ([n for n, one in enumerate(accounts.errors) if one.kind == kind] for kind in kinds)
    many = accounts.open_errors(many)
    counts = [len({accounts.text(accounts.errors[n]) for n in own}) for own in (many, few)]
    is_clear = stats.binom.sf(counts[0] - 1, sum(counts), 0.5) < THRESHOLDS.finding_significance
    is_clear |= not scores.predicted_entities
    fewer, more = sorted((scores.predicted_entities, scores.gold_entities))
    is_large = fewer <= (1 - THRESHOLDS.least_imbalance) * more
    # A threshold's finding has already said that the model tags too much.
    is_new = is_shy or all(one.kind != "threshold" for one in accounts.findings)
    if is_clear and is_large and is_new and len(many) > len(few):
        accounts.add(
            "balance",
            many,
            title=f"The model tags too {'little' if is_shy else 'much'}: "
            f"precision is {scores.precision:.2f} and recall {scores.recall:.2f}."
            if scores.predicted_entities
            else "The model finds no entity of the corpus's types.",
            detail=f"No other finding explains {len(many):,} {kinds[0]} entities, against "
            f"{len(few):,} {kinds[1]} ones in all. The price is that of the surplus. "
            f"For example {commonest(accounts.text(accounts.errors[n]) for n in many)}.",
            advice="Check that the model is meant to find these. If so, train it on this kind of "
            "text, or try a lower threshold if it has one."
            if is_shy
            else "Check that the corpus marks every name. If so, train on this kind of text.",
            price=accounts.price(many, 1 - len(few) / len(many)),
        )


def _weak_groups(accounts: Accounts, taken: set[int], forgiven: set[int]) -> Iterator[_Group]:
    """The groups that do significantly worse than the rest, allowing for how many are tested.

    As far as the mentions of a name fare alike, they count as one between them.

    Args:
        taken: The errors to leave out.
        forgiven: Those of them that count as right answers.
    """
    table, slices = accounts.table, accounts.entities.slices.drop(columns=TEXT, errors="ignore")
    sides = [_GOLD] if accounts.matching.is_classifier else [_GOLD, _PREDICTED]
    # Long names must not look weak because a leading "the" spoils the answers for them.
    is_forgiven = table["error"].isin(forgiven)
    names, is_right = table["name"].factorize()[0], (table["right"] | is_forgiven).to_numpy()
    cut = [n for n, error in enumerate(accounts.errors) if error.kind == errors.BOUNDARY]
    is_cut = table["error"].isin(cut).to_numpy()
    coded = {str(name): column.factorize() for name, column in slices.items()}
    tests = len(sides) * sum(len(values) for _, values in coded.values())
    least = special.ndtri(THRESHOLDS.finding_significance / tests) ** 2
    for side in sides:
        is_open = (table[side] & ~table["error"].isin(taken - forgiven)).to_numpy()
        likeness = _likeness(names[is_open], is_right[is_open])
        for name, (codes, values) in coded.items():
            # An answer that takes in a comma is longer and starts with one because it is wrong.
            rows = is_open & ~(is_cut & (side == _PREDICTED and name in (CASE, PLACE, LENGTH)))
            pairs = codes[rows] * len(names) + names[rows]
            _, which, mentions = np.unique(pairs, return_inverse=True, return_counts=True)
            weights = 1 / (1 + (mentions[which] - 1) * likeness)
            cells = 2 * codes[rows] + is_right[rows]
            # [groups, 2]: the wrong and the right names.
            own = np.bincount(cells, weights, 2 * len(values)).reshape(-1, 2)
            groups, whole = [(value,) for value in values], own.sum(axis=0)
            never = (own[:, 1] == 0) & (own[:, 0] >= THRESHOLDS.fewest_errors)
            if name == TYPE and never.sum() > 1:
                groups, own = [*groups, tuple(values[never])], np.vstack([own, own[never].sum(0)])
            rest = np.maximum(whole - own, 0)
            contrasts = _contrast(own, rest)
            for at in np.flatnonzero(_evidence(own, rest) > least):
                is_told = groups[at] != (OTHER,) or name not in (CASE, PLACE)
                # A wrong answer is seldom a name of the training data, whatever made it wrong.
                if is_told and (name != TRAINING or (side, groups[at]) == (_GOLD, (UNSEEN,))):
                    yield _Group(contrasts[at], side, name, groups[at])


def _is_confounded(accounts: Accounts, group: _Group) -> bool:
    """Whether a group's gap vanishes among entities that are alike in their other traits.

    Long names look weak if the model finds only handles, which are short. The measure is the
    Mantel-Haenszel odds ratio of an error, in which the mentions of a name count as one.
    """
    if group.slice not in NAME_SLICERS or accounts.matching.is_classifier:
        return False
    rows = accounts.table[group.side] & accounts.is_open
    slices, table = accounts.entities.slices[rows], accounts.table[rows]
    strata = slices.groupby([name for name in NAME_SLICERS if name != group.slice]).ngroup()
    cells = 4 * strata + 2 * slices[group.slice].isin(group.values) + table["right"]
    weights = 1 / table.groupby("name")["name"].transform("size")
    counts = np.bincount(cells, weights, 4 * (strata.max() + 1)).reshape(-1, 4)
    rest_wrong, rest_right, own_wrong, own_right = counts.T
    worse = (own_wrong * rest_right / counts.sum(axis=1)).sum()
    better = (own_right * rest_wrong / counts.sum(axis=1)).sum()
    return bool(worse < _LEAST_ADJUSTED_ODDS * better)


def _likeness(names: np.ndarray, is_right: np.ndarray) -> float:
    """The correlation between the outcomes of two mentions of one name, from 0 to 1."""
    residuals = is_right - is_right.sum() / max(len(names), 1)
    counts, sums, squares = (np.bincount(names, residuals**power) for power in (0, 1, 2))
    products = ((sums**2 - squares) / np.maximum(counts - 1, 1)).sum()
    return float(np.clip(products / max(squares[counts > 1].sum(), 1e-9), 0, 1))


def _evidence(own: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """The G statistic from [groups, 2] wrong and right counts; 0 unless a group is much worse."""
    counts = np.stack([own, rest], axis=1)
    totals = np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1e-9)
    expected = counts.sum(axis=1, keepdims=True) * counts.sum(axis=2, keepdims=True) / totals
    is_worse = own[:, 0] * rest[:, 1] > THRESHOLDS.least_odds_ratio * own[:, 1] * rest[:, 0]
    return 2 * special.rel_entr(counts, expected).sum(axis=(1, 2)) * is_worse


def _contrast(own: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """The lower 95% bound of the log odds ratio of an error.

    It prefers the narrow group in which nearly all fail to the wide one that holds it.
    """
    cells = np.hstack([own, rest]) + 0.5
    return np.log(cells) @ [1, -1, -1, 1] - 1.96 * np.sqrt((1 / cells).sum(axis=1))


def _add_group(accounts: Accounts, group: _Group, sides: Sequence[str]) -> None:
    """`sides` are those on which the group is weak: the gold entities, the answers, or both."""
    table = accounts.table
    is_counted = table[list(sides)].any(axis=1)
    is_inside = accounts.entities.slices[group.slice].isin(group.values)
    masks = [is_counted & is_inside, is_counted & ~is_inside]
    own, rest = (table[mask] for mask in masks)
    numbers = accounts.open_errors(own["error"])
    price = accounts.price(numbers, compared=[mask & accounts.is_open for mask in masks])
    # A gap that a few documents make by themselves is a fact about those documents.
    is_general = group.slice == DOCUMENT or price.low > 0
    # The title counts all the errors, so the gap must show in those too.
    counts = [np.array([[(~one["right"]).sum(), one["right"].sum()]]) for one in (own, rest)]
    if not is_general or not _evidence(*counts)[0]:
        return
    titles: list[str] = []
    details = []
    for side in sides:
        rows, is_gold = own[own[side]], side == _GOLD
        noun, right = accounts.noun if is_gold else "answers", rows["right"].sum()
        which = noun if titles else _described(accounts, group, noun)
        count, owner = f"{right:,}" if right else "none", "its" if titles else "the model's"
        against = f"{right / len(rows):.0%}, " * bool(right)
        against += f"against {rest['right'][rest[side]].mean():.0%} of the others"
        titles.append(
            f"the model is right on {count} of the {len(rows):,} {which} ({against})"
            if is_gold
            else f"{count} of {owner} {len(rows):,} "
            f"{'such ' * bool(titles)}{which} are right ({against})"
        )
        outcomes = accounts.outcomes(rows["error"], of_answers=not is_gold)
        details.append(f"Among these {noun}: {outcomes}.")
    if not accounts.matching.is_classifier:
        details.append(f"For example {commonest(own['text'][own['error'].isin(numbers)])}.")
    if taken := own["error"][~own["right"]].nunique() - len(numbers):
        details.append(f"Other findings have {taken:,} more of these errors.")
    details.append(_price_basis(accounts, [mask & table[sides[0]] for mask in masks]))
    advice = _ADVICE.get(group.slice, _ADVICE[DOCUMENT])[sides[0] != _GOLD]
    which = _described(accounts, group, accounts.noun)
    title = ", and ".join(titles)
    accounts.add(
        {TYPE: "type", TRAINING: "unseen names"}.get(group.slice, "slice"),
        numbers,
        title=f"{'Only ' * title[0].isdigit()}{title[0].upper()}{title[1:]}.",
        detail=" ".join(details)
        + accounts.common_trait(masks[1] & table["right"], "its other right answers"),
        advice=advice.format(listed(group.values), which) or accounts.advice_on_answers(own),
        price=price,
    )


def _price_basis(accounts: Accounts, masks: Sequence[pd.Series]) -> str:
    """Gives the shares behind a group's price, where they are not those of its title."""
    is_right, is_open = accounts.table["right"], accounts.is_open
    if all(is_open[mask].all() for mask in masks):
        return "The price is that of doing as well as on the others."
    own, rest = (is_right[mask & is_open].mean() for mask in masks)
    return (
        f"Without the errors of other findings, {own:.0%} are right against {rest:.0%} of the "
        "others, and the price is that of closing this gap."
    )


def _described(accounts: Accounts, group: _Group, noun: str) -> str:
    values: Sequence[str] = group.values
    if group.slice in accounts.entities.by:
        return f"{noun} where {group.slice.removeprefix('metadata ')} is {quoted(values[0])}"
    if group.slice == DOCUMENT:
        return f"{noun} in document{'s' * (len(values) > 1)} {listed(map(quoted, values))}"
    if group.slice == TRAINING:
        return f"{noun} whose name training never labels"
    if group.slice == TYPE or values[0] == SHAPES[TITLE]:
        return f"{listed(values)} {noun}"
    if group.slice == LENGTH and len(values) > 1 and {*values} == {*LENGTHS[-len(values) :]}:
        return f"{noun} of {LENGTHS[-len(values)].split()[0]} or more words"
    return f"{noun} {'of ' * (group.slice == LENGTH)}{listed(values, 'or')}"
