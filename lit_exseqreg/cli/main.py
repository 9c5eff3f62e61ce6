"""Choosing a command, parsing its flags, and turning mistakes into one line."""

import atexit
import contextlib
import difflib
import gc
import importlib
import io
import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import ModuleType
from typing import Any, TextIO

from absl.flags import Error as FlagError

from lit_exseqreg.cli.command import Command
from lit_exseqreg.cli.parsing import Parser, flag_name
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import forget_inputs, record_input

COMMANDS = (
    "demo",
    "explain",
    "evaluate",
    "report",
    "augment",
    "diff",
    "compare",
    "train",
    "ablate",
    "shortcuts",
)
"""Each is a module of this package, which is imported only when it is needed."""
_MISTAKE, _INTERRUPTED = 1, 130


class _ReaderLeft(BaseException):
    """Ends a command that only prints. It is no `Exception`, which could pass for the model's."""


class _Stream:
    """A standard stream that drops what is written once its reader, such as `head`, has left.

    The command can then finish its files and return its own exit status. A `BrokenPipeError`
    always comes from some other pipe, such as one to a model's subprocess.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream, self.ends_command = stream, False

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._stream, name)
        return partial(self._write, found) if name in ("write", "writelines", "flush") else found

    def _write(self, method: Callable[..., object], *text: object) -> Any:
        try:
            return method(*text)
        except OSError as error:
            # Otherwise Python would fail on the same text again as it exits, with status 120.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if not isinstance(error, BrokenPipeError):
                raise
            if self.ends_command:
                raise _ReaderLeft from None


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command line, by default this process's, and returns its exit status."""
    if arguments is None:
        # Importing torch or spaCy makes many lasting objects. Searching them for garbage, as
        # they are made and again at exit, took a third of a short command's time.
        gc.set_threshold(*gc.get_threshold()[:2], 100)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # JSON is UTF-8, whatever the locale. A full disk must show before `main` returns.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
        # They stay in place, as tracebacks and libraries' exit handlers write later still.
        sys.stdout, sys.stderr = _Stream(sys.stdout), _Stream(sys.stderr)
    try:
        return _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except _ReaderLeft:
        return 0
    except (InputError, OSError, FlagError, SystemExit) as error:
        print(f"lit-exseqreg: {_describe(error)}", file=sys.stderr)
        return _MISTAKE
    except KeyboardInterrupt:
        print("lit-exseqreg: interrupted", file=sys.stderr)
        return _INTERRUPTED


def _describe(error: BaseException) -> str:
    if isinstance(error, SystemExit):  # Its status could be taken for a verdict of `diff`.
        return f"code that the command ran, such as your model's, called sys.exit({error.code!r})"
    if isinstance(error, BrokenPipeError):
        return "broken pipe: a process or connection, such as the model's, ended unexpectedly"
    if isinstance(error, OSError) and error.strerror:
        return ": ".join(map(str, filter(None, [error.filename, error.strerror])))
    return str(error)


def command_module(name: str) -> ModuleType:
    return importlib.import_module(f"lit_exseqreg.cli.{name}")


def _parser(names: Sequence[str]) -> Parser:
    program = Parser(
        prog="lit-exseqreg", description="Explains why a tagger gave a span its label."
    )
    group = program.add_subparsers(title="commands (each takes --help)", metavar="COMMAND")
    for name in names:
        text = command_module(name).__doc__
        parser = group.add_parser(name, help=text, description=text, usage="%(prog)s [FLAGS]")
        for flag in command_module(name).FLAGS.items():
            parser.define(*flag)
    return program


def _dispatch(arguments: list[str]) -> int:
    if not arguments or arguments[0] == "help":
        arguments = [*arguments[1:2], "--help"]
    name = arguments[0]
    if name not in (*COMMANDS, "-h", "--help"):
        raise InputError(f"there is no command {name!r}; choose from {', '.join(COMMANDS)}")
    parser = _parser([name] if name in COMMANDS else COMMANDS)
    try:
        values, left_over = parser.parse_known_args(arguments)
    except SystemExit:  # The help has been printed.
        return 0
    if left_over:
        raise InputError(_unexpected(left_over[0], name))
    forget_inputs()
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=True):
        flag, _, value = argument.partition("=")
        if flag in ("--flagfile", "-flagfile"):
            record_input(value or following, "list of flags")
    if isinstance(sys.stdout, _Stream):
        sys.stdout.ends_command = name == "explain" and not values.out
    with _logging_to_standard_error(), contextlib.ExitStack() as opened:
        return command_module(name).run(Command(vars(values), opened)) or 0


def _unexpected(argument: str, name: str) -> str:
    if not argument.startswith("-"):
        advice = "each value follows its own flag, and a text with spaces needs quotes"
        return f"unexpected {argument!r}: {advice}"
    flag, known = argument.partition("=")[0], list(map(flag_name, command_module(name).FLAGS))
    near = difflib.get_close_matches(flag, known, n=1, cutoff=0.75)
    return f"{name} has no flag {flag}; " + (f"did you mean {near[0]}?" if near else "see --help")


@contextlib.contextmanager
def _logging_to_standard_error() -> Iterator[None]:
    # TensorFlow takes several taggers in one process for one function that is traced too often.
    logging.getLogger("tensorflow").addFilter(lambda record: "retracing" not in record.getMessage())
    logger = logging.getLogger("lit_exseqreg")
    before = logger.handlers, logger.level, logger.propagate
    logger.handlers, logger.propagate = [logging.StreamHandler()], False
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.handlers, level, logger.propagate = before
        logger.setLevel(level)
