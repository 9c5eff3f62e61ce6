"""Explanations as HTML. All text is escaped, and nothing is loaded or run."""

from typing import Any

from lit_exseqreg.display.weights import WeightsView, shade


def to_html(view: WeightsView, answer: str = "") -> str:
    """One explanation. `answer` says what the model gives, if that need not be the label."""
    return page_part("entry", view, answer)


def page_part(macro: str, *values: Any) -> str:
    """The `opening`, an `entry` or the `closing` of a page of explanations."""
    from lit_exseqreg.display.pages import TEMPLATES

    module = TEMPLATES.get_template("explanations.html", globals={"shade": shade}).module
    return str(getattr(module, macro)(*values))
