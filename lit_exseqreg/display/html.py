"""Explanations as HTML. All text is escaped, and nothing is loaded or run."""

from html import escape

import numpy as np

from lit_exseqreg.explaining.explanation import Explanation

SUPPORTING, OPPOSING = "#2f8c9b", "#e0457b"

PAGE_CLOSING = "</body>\n</html>\n"
PAGE_OPENING = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<title>Explanations</title>
<body style="font-family:sans-serif;max-width:60em;margin:2em auto;padding:0 1em">
<h1>Explanations</h1>
<p>Teal supports the label and pink opposes it. Point at a feature for its measured effect.</p>
"""


def to_html(explanation: Explanation) -> str:
    region = set(explanation.region.positions) if explanation.region_is_input else set()
    sentence = " ".join(
        f"<mark>{escape(word)}</mark>" if position in region else escape(word)
        for position, word in enumerate(explanation.sentence.words)
    )
    strongest = 1 if explanation.is_flat else np.abs(explanation.weights).max()
    chips = " ".join(
        _chip(name, weight, effect, shade(weight, strongest))
        for name, (_, weight, effect), is_shown in zip(
            explanation.names, explanation.rows(), explanation.worth_showing, strict=True
        )
        if is_shown
    )
    notes = "".join(f"<div>{escape(note)}</div>" for note in explanation.notes)
    caption = "; ".join(filter(None, [explanation.method, explanation.remark]))
    return (
        f'<div style="margin:1.2em 0"><b>{escape(explanation.title)}</b> '
        f'<span style="opacity:.7">{escape(caption)}</span>'
        f'<div style="margin:.3em 0">{sentence}</div><div>{chips}</div>{notes}</div>\n'
    )


def shade(weight: float, strongest: float) -> str:
    """A CSS colour. Its opacity stops short of full so that the text on it stays legible."""
    opacity = round(170 * abs(weight) / (strongest or 1))
    return f"{SUPPORTING if weight > 0 else OPPOSING}{opacity:02x}"


def _chip(name: str, weight: float, effect: float, colour: str) -> str:
    return (
        f'<span title="effect {effect:+.4f}" style="display:inline-block;margin:2px 0;'
        f'padding:2px 6px;border:1px solid #8884;border-radius:3px;background:{colour}">'
        f"{escape(name)} <small>{weight:+.4f}</small></span>"
    )
