"""Findings about what the model was taught, from its training corpus."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import stats

from lit_exseqreg.core.statistics import mean_interval
from lit_exseqreg.diagnosis.doubts import count_votes
from lit_exseqreg.diagnosis.examples import Example
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.diagnosis.training import TrainingData
from lit_exseqreg.findings.accounts import Accounts, commonest, disputed_words
from lit_exseqreg.findings.entities import (
    CASE,
    NAME_SLICERS,
    OTHER,
    PLACE,
    REPEATED,
    TEXT,
    f1_of_rows,
)
from lit_exseqreg.findings.finding import Estimate, Finding, listed, quoted


def find_differences(accounts: Accounts, training: TrainingData) -> None:
    """Words that one corpus puts inside names and the other does not, where the model follows."""
    matching, disputes = accounts.matching, defaultdict(set)
    for number, error in enumerate(accounts.errors):
        for at in disputed_words(error):
            is_included = not (error.gold and at in error.gold.positions)
            disputes[matching.sentences[error.row].words[at], is_included].add(number)
    corpus, differing = TrainingData(matching.sentences, matching.types), {}
    for (word, is_included), numbers in sorted(disputes.items(), key=lambda one: -len(one[1])):
        if len(numbers) < THRESHOLDS.fewest_name_errors:
            break
        (taught, seen), (here, total) = training.inside_names(word), corpus.inside_names(word)
        lead = (taught / max(seen, 1) - here / max(total, 1)) * (1 if is_included else -1)
        if lead >= THRESHOLDS.least_convention_gap:
            chance = stats.fisher_exact([[taught, seen - taught], [here, total - here]]).pvalue
            if chance < THRESHOLDS.finding_significance:
                contrast = (
                    f"The two corpora label {quoted(word)} differently: it is part of an entity "
                    f"{taught:,} of {seen:,} times in training, and {here:,} of {total:,} here."
                )
                differing[contrast] = numbers
    if differing:
        first, *others = differing
        accounts.add(
            "convention",
            set.union(*differing.values()),
            title=first,
            detail=" ".join(["In these errors the model follows its training data.", *others[:2]]),
            advice="Decide which convention you want, and relabel one of the corpora. More "
            "training data of the same kind will not help.",
        )


def find_mixed_labels(accounts: Accounts, training: TrainingData) -> None:
    """The errors on strings that the training data labels in more than one way."""
    votes, numbers = count_votes(accounts.matching, training.sentences), []
    for number, error in enumerate(accounts.errors):
        if votes[error].for_model and votes[error].for_gold:
            numbers.append(number)
    if not (own := [accounts.errors[number] for number in accounts.open_errors(numbers)]):
        return
    shown, taken = accounts.typical(own), len(numbers) - len(own)
    example, (as_model, as_gold) = accounts.example(shown), votes[shown]
    note = f" Training: {as_model:,} times as the model, {as_gold:,} as this gold label."
    lopsided = sum(votes[one].for_model >= 2 * votes[one].for_gold for one in own)
    accounts.add(
        "training labels",
        numbers,
        title=f"In {len(own):,} errors, the training data "
        "labels the same words both ways: as the model does, and as this corpus does.",
        detail=f"Most often: {commonest(map(accounts.text, own))}."
        + f" In {lopsided:,} of them training has the model's label at least twice as often, so "
        "there it is this corpus that differs."
        * bool(lopsided)
        + f" The same holds for {taken:,} errors of other findings." * bool(taken),
        advice="Unless the context tells the two labels apart, settle on one. "
        "`lit-exseqreg augment --review FILE` writes the records that contradict each other.",
        example=example._replace(note=example.note + note),
    )


def with_shift(accounts: Accounts, training: TrainingData, priced: list[Finding]) -> list[Finding]:
    """Says so if a kind of entity is common in training and rare in this corpus.

    That has no errors of its own, so it joins the broad finding that it most likely explains.
    """
    # Where the corpora label the same words differently, their texts need not differ.
    disputed = {accounts.text(e) for one in priced if one.kind == "convention" for e in one.errors}
    taught = [(sentence, one) for sentence in training.sentences for one in sentence.entities or ()]
    here, kinds = accounts.entities.slices[accounts.table["gold"]], []
    is_agreed = np.array([s.text_at(one.positions) not in disputed for s, one in taught], bool)
    is_taught, is_here = np.zeros(len(taught), bool), np.zeros(len(here), bool)
    for name in (CASE, PLACE):
        values = np.array([NAME_SLICERS[name](*one) for one in taught])
        for value in sorted({*values} - {OTHER}):
            there, own = (values == value) & is_agreed, (here[name] == value).to_numpy()
            if there.mean() >= max(THRESHOLDS.shift_share, THRESHOLDS.shift_ratio * own.mean()):
                kinds.append(value)
                is_taught, is_here = is_taught | there, is_here | own
    broad = next((one for one in priced if one.kind in ("balance", "unseen names")), None)
    if not (kinds and broad):
        return priced
    scores = accounts.matching.scores()
    which = listed((one if " " in one else f"that are {one}" for one in kinds), "or")
    balance = f"Precision is {scores.precision:.2f} and recall {scores.recall:.2f}. "
    shifted = broad._replace(
        title=f"Entities {which} are {is_taught.mean():.0%} of the "
        f"training data's, and {is_here.mean():.1%} of this corpus's. {broad.title}",
        detail=balance * (broad.kind != "balance") + broad.detail,
        advice="Label training data from the kind of text that the model will be given.",
    )
    return [shifted if one is broad else one for one in priced]


def find_overlap(accounts: Accounts) -> Iterator[Finding]:
    """Sentences that are in both corpora. They flatter the score, so there is nothing to gain."""
    table, is_repeated = accounts.table, accounts.entities.slices[TEXT] == REPEATED
    gold, repeated = table[table["gold"]], table[is_repeated & table["gold"]]
    if len(repeated) < max(THRESHOLDS.fewest_errors, THRESHOLDS.overlap_share * len(gold)):
        return
    inside, outside = f1_of_rows(table[is_repeated]), f1_of_rows(table[~is_repeated])
    flags = is_repeated[gold.index].to_numpy()
    units = (accounts.matching.units[row] for row in gold["row"])
    row, region = max(
        repeated[["row", "region"]].to_numpy(), key=lambda one: accounts.fitness(one[0])
    )
    yield Finding(
        "overlap",
        f"{repeated['row'].nunique():,} labelled texts are in the training data too.",
        f"The model scores {inside:.2f} on them"
        + f", and {outside:.2f} on the rest" * (not flags.all())
        + ".",
        "Take them out of one of the corpora, as the score on them says nothing about new text.",
        Example(row, region, "The training data has this very text."),
        Estimate(flags.mean(), *mean_interval(flags, units)),
        f"of the {len(gold):,} gold {accounts.noun} are in such texts",
    )
