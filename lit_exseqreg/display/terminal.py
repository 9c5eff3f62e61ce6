"""Explanations on a terminal: the coloured sentence, and a few plain lines."""

import re
from collections.abc import Iterable, Iterator

from rich.color import Color, blend_rgb
from rich.console import Console
from rich.padding import Padding
from rich.style import Style
from rich.text import Text

from lit_exseqreg.display.weights import FAINT, NEGLIGIBLE, WeightsView, colour_of

_MOST_NAMED = 5
_CONTEXT_CHARACTERS = 300
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def print_views(views: Iterable[WeightsView], console: Console | None = None) -> None:
    """Prints to standard output, in as many colours as it shows. `NO_COLOR` turns them off."""
    console = console or Console()
    for view in views:
        console.print(_sentence(view))
        for line in _lines(view):
            console.print(Padding(line, (0, 0, 0, 2), expand=False))
        console.print()


def _sentence(view: WeightsView) -> Text:
    text, strongest = Text(_printable(view.text)), view.strongest
    for start, end, weight in view.tints:
        if abs(weight) > FAINT * strongest:
            text.stylize(_tint(weight / strongest, view.is_signed), start, end)
    for start, end in view.marked:
        text.stylize("bold underline", start, end)
    if not view.marked:
        return text
    start, end = view.marked[0][0] - _CONTEXT_CHARACTERS, view.marked[-1][1] + _CONTEXT_CHARACTERS
    return Text.assemble("…" * (start > 0), text[max(start, 0) : end], "…" * (end < len(text)))


def _lines(view: WeightsView) -> Iterator[Text]:
    yield Text(_printable(view.statement), "bold")
    if view.remark:
        yield Text(_printable(f"{view.remark[0].upper()}{view.remark[1:]}."))
    strongest = view.strongest
    ranked = sorted(view.rows, key=lambda row: -abs(row[1]))
    headings = (("For", 1), ("Against", -1)) if view.is_signed else (("Largest", 1),)
    for heading, sign in () if view.is_flat else headings:
        named = [
            Text.assemble(
                (_printable(name), _tint(weight / strongest, view.is_signed)),
                f" {view.number(weight, '.3g')}",
            )
            for name, weight, _ in ranked
            if sign * weight > FAINT * strongest
        ]
        if named:
            more = f" and {len(named) - _MOST_NAMED} more" * (len(named) > _MOST_NAMED)
            yield Text.assemble(f"{heading}: ", Text(", ").join(named[:_MOST_NAMED]), more)
    measured = [(name, effect) for name, _, effect in view.rows if abs(effect) >= NEGLIGIBLE]
    if measured and not view.notes:
        name, effect = max(measured, key=lambda pair: abs(pair[1]))
        after = min(max(view.probability - effect, 0), 1)
        # A feature such as `Paris→paris` is named after the change that removes it.
        change = "With" if "→" in name[1:-1] else "Without"
        yield Text(_printable(f"{change} “{name}”, the probability is {after:.3f}."))
    yield from (Text(_printable(note)) for note in view.notes)


def _tint(share: float, is_signed: bool) -> Style:
    """Black on a mix of white and the sign's colour, which suits dark and light terminals alike."""
    full = Color.parse(colour_of(share, is_signed)).get_truecolor()
    white = Color.parse("#ffffff").get_truecolor()
    mixed = blend_rgb(white, full, 0.25 + 0.6 * min(abs(share), 1))
    return Style(color="#000000", bgcolor=Color.from_triplet(mixed))


def _printable(text: str) -> str:
    """A terminal would obey control characters in a user's text. Offsets stay the same."""
    return _CONTROL.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)
