import io
import json
import sys
from types import SimpleNamespace

from rich.console import Console
from rich.text import Text

from lit_exseqreg import SpanFunction, explain
from lit_exseqreg.cli.main import main
from lit_exseqreg.display.terminal import print_views


def find(text):
    score = 0.7 if "maybe" in text else 0.9
    return [(len(text) - 3, len(text), "LOC", score)] if text.endswith("in Rio") else []


def printed(text, **options):
    console = Console(file=io.StringIO(), force_terminal=True, color_system="truecolor", width=900)
    views = [one.view() for one in explain(SpanFunction(find), text, method="occlusion", **options)]
    console.no_color = False
    print_views(views, console)
    return console.file.getvalue(), Text.from_ansi(console.file.getvalue())


def test_the_sentence_is_coloured_by_sign_and_followed_by_plain_lines():
    _, shown = printed("We are maybe in Rio")
    assert [line.strip() for line in shown.plain.strip().splitlines()] == [
        "We are maybe in Rio",
        "“Rio” is LOC (0.700).",
        "For: in +0.7, Rio +0.7",
        "Against: maybe -0.2",
        "Without “in”, the probability is 0.000.",
    ]
    styles = {
        word: shown.get_style_at_offset(Console(), shown.plain.index(word))
        for word in ("We", "maybe", "in", "Rio")
    }
    assert styles["We"].bgcolor is None and styles["Rio"].underline and not styles["in"].underline
    against, supporting = styles["maybe"].bgcolor.triplet, styles["in"].bgcolor.triplet
    assert against.red > against.green and supporting.red < supporting.green


def test_a_label_that_the_model_does_not_give_is_not_stated_as_a_fact():
    _, shown = printed("We are in Rio", span="are", label="LOC")
    assert "“are” has a probability of 0.000 of being LOC." in shown.plain
    assert "Nothing matters alone" in shown.plain


def test_users_text_stays_text():
    raw, shown = printed("\x1b[2J [red]x[/red] :smile: \x9b in Rio")
    assert "\x1b[2J" not in raw and "\x9b" not in raw and "[red]x[/red] :smile:" in shown.plain


def test_a_long_text_is_shown_around_the_region():
    _, shown = printed("word " * 200 + "in Rio")
    assert shown.plain.startswith("…") and len(shown.plain.splitlines()[0]) < 400


def test_the_command_prints_lines_on_a_terminal_and_json_to_a_pipe(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(model=SpanFunction(find)))
    command = ["explain", "--model", "py:mine:model", "--text", "We are in Rio"]
    main(command)
    assert json.loads(capsys.readouterr().out)["text"] == "Rio"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    main(command)
    assert "“Rio” is LOC (0.900)." in capsys.readouterr().out
