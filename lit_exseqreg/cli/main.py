"""Choosing a command, parsing its flags, and turning mistakes into one line."""

import contextlib
import difflib
import importlib
import io
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from types import ModuleType

from absl.flags import Error as FlagError

from lit_exseqreg.cli.parsing import Flags, Parser, flag_name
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


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command line, by default this process's, and returns its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # JSON is UTF-8, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain while flushing.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, OSError, FlagError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.strerror:
            message = ": ".join(map(str, filter(None, [error.filename, error.strerror])))
        print(f"lit-exseqreg: {message}", file=sys.stderr)
        return _MISTAKE
    except KeyboardInterrupt:
        print("lit-exseqreg: interrupted", file=sys.stderr)
        return _INTERRUPTED


def build_parsers(names: Sequence[str]) -> tuple[Parser, dict[str, Parser]]:
    """Returns the program's parser, and that of each named command."""
    program = Parser(
        prog="lit-exseqreg", description="Explains why a tagger gave a span its label."
    )
    group = program.add_subparsers(title="commands (each takes --help)", metavar="COMMAND")
    parsers = {}
    for name in names:
        command = _module(name)
        parsers[name] = group.add_parser(
            name, help=command.__doc__, description=command.__doc__, usage="%(prog)s [FLAGS]"
        )
        command.define(parsers[name])
    return program, parsers


def _dispatch(arguments: list[str]) -> int:
    if not arguments or arguments[0] == "help":
        arguments = [*arguments[1:2], "--help"]
    name = arguments[0]
    if name not in (*COMMANDS, "-h", "--help"):
        raise InputError(f"there is no command {name!r}; choose from {', '.join(COMMANDS)}")
    program, parsers = build_parsers([name] if name in COMMANDS else COMMANDS)
    try:
        values, left_over = program.parse_known_args(arguments)
    except SystemExit:  # The help has been printed.
        return 0
    if left_over:
        raise InputError(_unexpected(left_over[0], name, parsers[name]))
    forget_inputs()
    for path in _flag_files(arguments):
        record_input(path, "list of flags")
    with _logging_to_standard_error():
        return _module(name).run(Flags(vars(values))) or 0


def _flag_files(arguments: Sequence[str]) -> Iterator[str]:
    """Yields the files that absl's `--flagfile` names."""
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=True):
        flag, _, value = argument.partition("=")
        if flag in ("--flagfile", "-flagfile"):
            yield value or following


def _module(command: str) -> ModuleType:
    return importlib.import_module(f"lit_exseqreg.cli.{command}")


def _unexpected(argument: str, command: str, parser: Parser) -> str:
    if not argument.startswith("-"):
        return (
            f"unexpected {argument!r}: each value follows its own flag, and a text with spaces "
            "needs quotes"
        )
    flag = argument.partition("=")[0]
    near = difflib.get_close_matches(flag, list(map(flag_name, parser.flags)), n=1, cutoff=0.75)
    return f"{command} has no flag {flag}; " + (
        f"did you mean {near[0]}?" if near else "see --help"
    )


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
