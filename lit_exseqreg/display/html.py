"""Explanations as HTML. All text is escaped, and nothing is loaded or run."""

import math
from html import escape

from lit_exseqreg.display.weights import WeightsView, shade

PAGE_CLOSING = "</body>\n</html>\n"
PAGE_OPENING = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<title>Explanations</title>
<body style="font-family:sans-serif;max-width:60em;margin:2em auto;padding:0 1em">
<h1>Explanations</h1>
<p>Teal supports the label and pink opposes it. Point at a feature for its measured effect.</p>
"""


def to_html(view: WeightsView) -> str:
    sentence, copied = "", 0
    for start, end in view.marked:
        sentence += f"{escape(view.text[copied:start])}<mark>{escape(view.text[start:end])}</mark>"
        copied = end
    sentence += escape(view.text[copied:])
    strongest = view.strongest
    chips = " ".join(
        _chip(name, view.number(weight, ".4f"), effect, shade(weight, strongest, view.is_signed))
        for name, weight, effect in view.rows
    )
    notes = "".join(f"<div>{escape(note)}</div>" for note in view.notes)
    sizes = "" if view.is_signed else "sizes only, which do not say for or against"
    caption = "; ".join(filter(None, [view.method, sizes, view.remark]))
    return (
        f'<div style="margin:1.2em 0"><b>{escape(view.title)}</b> '
        f'<span style="opacity:.7">{escape(caption)}</span>'
        f'<div style="margin:.3em 0">{sentence}</div><div>{chips}</div>{notes}</div>\n'
    )


def _chip(name: str, weight: str, effect: float, colour: str) -> str:
    measured = "not measured" if math.isnan(effect) else f"{effect:+.4f}"
    return (
        f'<span title="effect {measured}" style="display:inline-block;margin:2px 0;'
        f'padding:2px 6px;border:1px solid #8884;border-radius:3px;background:{colour}">'
        f"{escape(name)} <small>{weight}</small></span>"
    )
