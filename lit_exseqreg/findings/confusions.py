"""Entities whose boundaries the model finds, but to which it gives one other type too often."""

from collections import defaultdict

from scipy import stats

from lit_exseqreg.diagnosis.thresholds import THRESHOLDS
from lit_exseqreg.findings.accounts import Accounts, commonest
from lit_exseqreg.findings.entities import TYPE
from lit_exseqreg.findings.finding import listed
from lit_exseqreg.matching import errors

# A title names every gold type that it counts.
_MOST_TYPES = 3


def find_confusions(accounts: Accounts) -> None:
    """One finding for each type that the model gives to an unusual share of some other types."""
    table, pairs = accounts.table, defaultdict(list)
    for number, error in enumerate(accounts.errors):
        if error.kind == errors.TYPE:
            pairs[error.labels].append(number)
    gold = table[table["gold"]].groupby(accounts.entities.slices[TYPE])["name"]
    sizes, names = gold.size(), gold.nunique()
    confused = {
        pair: table.loc[table["gold"] & table["error"].isin(own), "name"].nunique()
        for pair, own in pairs.items()
    }
    found: dict[str, dict[str, list[int]]] = defaultdict(dict)
    for (said, right), numbers in sorted(pairs.items(), key=lambda pair: -len(pair[1])):
        left = len(accounts.open_errors(numbers))
        if right in sizes and left >= THRESHOLDS.least_confused_share * sizes[right]:
            # Each name could have been given any other type, and the other pairs show how often.
            chances = names.sum() * max(len(names) - 1, 1) - names[right]
            usual = (sum(confused.values()) - confused[said, right] + 1) / (chances + 1)
            chance = stats.binom.sf(confused[said, right] - 1, names[right], usual)
            is_clear = chance * len(pairs) < THRESHOLDS.finding_significance
            if is_clear and len(found.get(said, ())) < _MOST_TYPES:
                found[said][right] = numbers
    for said, of_type in found.items():
        which = listed(f"{len(own):,} of the {sizes[one]:,} {one}" for one, own in of_type.items())
        _add(accounts, said, [number for own in of_type.values() for number in own], which)


def _add(accounts: Accounts, said: str, numbers: list[int], which: str) -> None:
    title = f"The model takes {which} entities for {said}."
    advice = (
        f"If the model was taught to call such names {said}, settle on one convention. Otherwise "
        "train on more of them."
    )
    if not accounts.matching.is_judged(said):
        right = accounts.errors[numbers[0]].region.label
        title = f"The model gives {which} entities a type that is not matched with the corpus's."
        advice = f"If the model's {said} is the corpus's {right}, use `--match {said}={right}`."
    own = accounts.open_errors(numbers)
    texts = commonest(accounts.text(accounts.errors[number]) for number in own)
    detail = f"It finds their boundaries, and calls them {said}. For example {texts}."
    detail += f" Other findings have {len(numbers) - len(own):,} of these." * (
        own != sorted(numbers)
    )
    accounts.add("confusion", numbers, title=title, detail=detail, advice=advice)
