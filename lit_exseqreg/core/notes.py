"""The findings of EXSEQREG+, in words and as JSON."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from lit_exseqreg.core.findings import TOGETHER, Findings
from lit_exseqreg.core.spans import OUTSIDE

if TYPE_CHECKING:
    from lit_exseqreg.explaining.explanation import Explanation

_MOST_INTERACTIONS = 3


def in_words(explanation: "Explanation", findings: Findings) -> Iterator[str]:
    names = explanation.names
    split = {part: share for part, share in explanation.split.items() if share}
    shares = ", ".join(f"{part} {share:.0%}" for part, share in split.items())
    heading = f"Why {findings.question} (log-odds {findings.log_odds:.1f})"
    is_whole = len(explanation.region.positions) == len(explanation.sentence.words)
    shown = f": {shares}" if shares and (len(split) > 1 or not is_whole) else ""
    yield f"{heading}{shown}. Fit on unseen removals: R² {findings.fit:.2f}."
    pairs = [
        f"“{names[first]}” and “{names[second]}” "
        + ("act together." if kind == TOGETHER else "stand in for each other.")
        for first, second, kind, _ in findings.interactions[:_MOST_INTERACTIONS]
    ]
    if pairs:
        yield " ".join(pairs)
    if (found := findings.counterfactual) is None:
        yield "No removal that was tried changes the answer."
    else:
        removed = ", ".join(f"“{names[index]}”" for index in found.features)
        outcome = f"{OUTSIDE}, or other boundaries" if found.label == OUTSIDE else found.label
        yield f"Without {removed} it is {outcome} ({found.probability:.2f})."


def as_json(explanation: "Explanation", findings: Findings) -> dict[str, Any]:
    found = findings.counterfactual
    return {
        **vars(findings),
        "split": explanation.split,
        "interactions": [
            {"features": [first, second], "kind": kind, "strength": strength}
            for first, second, kind, strength in findings.interactions
        ],
        "counterfactual": found and found._asdict() | {"features": list(found.features)},
    }
