"""Findings about particular strings: those that carry a score, that fail, or that vary in gold."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd
from scipy import stats

from lit_exseqreg.diagnosis.doubts import Votes
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.findings.accounts import Accounts, commonest
from lit_exseqreg.findings.entities import TYPE, f1_of_rows
from lit_exseqreg.findings.finding import listed, quoted
from lit_exseqreg.matching.errors import SPURIOUS, Error


def find_contradictions(accounts: Accounts, votes: Mapping[Error, Votes]) -> None:
    """The errors in which the corpus itself mostly labels the same words as the model does."""
    numbers = accounts.open_errors(
        number for number, error in enumerate(accounts.errors) if votes[error].side_with_model
    )
    errors = [accounts.errors[number] for number in numbers]
    if not errors:
        return
    gaps = sum(error.kind == SPURIOUS for error in errors)
    shown = accounts.typical(errors)
    example, own = accounts.example(shown), votes[shown]
    note = f" Elsewhere: {own.for_model:,} times as the model, {own.for_gold:,} as this gold label."
    [(usual, count)] = Counter(map(accounts.text, errors)).most_common(1)
    mostly = f", {count:,} of them on {quoted(usual)}" * (2 * count > len(errors))
    accounts.add(
        "gold labels",
        numbers,
        title=f"The gold labels may be at fault in {len(errors):,} errors{mostly}: elsewhere the "
        "corpus mostly labels the same words as the model does.",
        detail=f"In {gaps:,} of them it leaves out a name that it marks elsewhere. " * bool(gaps)
        + f"Most often: {commonest(map(accounts.text, errors))}.",
        advice="Review these labels before you change the model. Where the context does not "
        "justify the difference, it is the label that is wrong.",
        price=accounts.price(numbers, relabels=True),
        example=example._replace(note=example.note + note),
    )


def find_dominant_names(accounts: Accounts) -> None:
    """A type whose score rests on a few strings, while the model fails on its other names."""
    table, labels = accounts.table, accounts.entities.slices[TYPE]
    recall = table[table["gold"]].groupby([labels, "name"])["right"]
    every = recall.size() / recall.size().groupby(level=0).transform("sum")
    every = every[(every >= THRESHOLDS.dominant_name_share) & (recall.mean() > 0.5)]
    for label, large in every.groupby(level=0):
        shares = large.nlargest(THRESHOLDS.most_dominant_names)
        is_named, of_type = (
            table["name"].isin(shares[label].index),
            table["gold"] & (labels == label),
        )
        named, others = table[of_type & is_named], table[of_type & ~is_named]
        if shares.sum() < THRESHOLDS.dominant_share or others.empty:
            continue
        counts = [[one["right"].sum(), (~one["right"]).sum()] for one in (named, others)]
        is_worse = others["right"].mean() < THRESHOLDS.dominant_lead * named["right"].mean()
        if not is_worse or stats.fisher_exact(counts).pvalue >= THRESHOLDS.finding_significance:
            continue
        whole, without = f1_of_rows(table), f1_of_rows(table[~is_named])
        compared = [of_type & accounts.is_open & one for one in (~is_named, is_named)]
        accounts.add(
            "dominant names",
            others["error"],
            title=f"The {label} score rests on {listed(_spellings(named))}, {shares.sum():.0%} of "
            f"its entities: the model finds {counts[1][0]:,} of the {len(others):,} others.",
            detail=f"It finds {counts[0][0]:,} of those {len(named):,}. Without them, F1 over all "
            f"types is {without:.2f} and not {whole:.2f}. Among the others: "
            f"{accounts.outcomes(others['error'])}.",
            advice="Do not expect this score on new names. Score these strings apart, and train "
            f"on more {label} names other than these.",
            price=accounts.price(accounts.open_errors(others["error"]), compared=compared),
        )


def find_failing_names(accounts: Accounts) -> None:
    """Strings that each make up a good part of the errors, and are wrong in most of their uses."""
    table, labels = accounts.table, accounts.entities.slices[TYPE]
    least = max(THRESHOLDS.fewest_name_errors, THRESHOLDS.name_error_share * len(accounts.errors))
    most = THRESHOLDS.own_finding_share * len(accounts.errors)
    for side in ("gold", "predicted"):
        is_wrong = table[side] & accounts.is_open & ~table["right"]
        uses, wrong = (Counter(table["name"][rows]) for rows in (table[side], is_wrong))
        # A name that one sentence repeats is a fact about that sentence.
        sentences = table[is_wrong].groupby("name")["row"].nunique()
        failing = [
            name
            for name, n in wrong.items()
            if n >= max(least, THRESHOLDS.failing_share * uses[name])
            and sentences[name] >= THRESHOLDS.fewest_errors
        ]
        is_failing = table["name"].isin(failing)
        own, others = (
            table["right"][table[side] & one].mean() for one in (is_failing, ~is_failing)
        )
        # A model that fails everywhere has no trouble with these names in particular.
        if not others > own:
            continue
        rows = table.assign(label=labels, open=is_wrong)[table[side] & is_failing]
        usual = rows["name"].map(rows.groupby("name")["label"].agg(lambda own: own.mode()[0]))
        # A type with many such errors gets a finding of its own, and the other types share one.
        is_large = rows.groupby(usual)["open"].transform("sum") >= most
        for _, group in rows.groupby(usual.where(is_large & (side == "gold"), "")):
            _add_failing(accounts, group, is_gold=side == "gold")


def _add_failing(accounts: Accounts, rows: pd.DataFrame, is_gold: bool) -> None:
    names, right = listed(_spellings(rows)), rows["right"].sum()
    labels = listed(rows["label"].value_counts().index, "or")
    if is_gold:
        title = f"The corpus labels {names} as {labels} {len(rows):,} times, and the model "
        title += f"agrees in {right:,}." if right else "never agrees."
        advice = "If these should be entities, add them to a list of names or to the training "
        advice += "data. If not, remove the labels."
    else:
        title = f"The model tags {names} as {labels} {len(rows):,} times, and the corpus "
        title += f"agrees in {right:,}." if right else "never agrees."
        advice = accounts.advice_on_answers(rows)
    detail = f"Among them: {accounts.outcomes(rows['error'], of_answers=not is_gold)}."
    if rows["name"].nunique() > 1:
        detail += f" Most often: {commonest(rows.loc[~rows['right'], 'text'])}."
    detail += " Letter case is ignored." * (rows["text"].nunique() > rows["name"].nunique())
    accounts.add("names", rows["error"], title=title, detail=detail, advice=advice)


def _spellings(rows: pd.DataFrame) -> list[str]:
    """The commonest spelling of each name, the commonest name first."""
    texts = rows.groupby("name")["text"]
    return [quoted(texts.get_group(name).mode()[0]) for name in rows["name"].value_counts().index]
