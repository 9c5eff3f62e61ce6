"""Choosing a command, parsing its flags, and turning mistakes into one line."""

import difflib
import io
import logging
import os
import sys
from collections.abc import Sequence
from types import ModuleType

from absl import flags

from lit_exseqreg.cli import ablate, compare, demo, evaluate, explain, report, shortcuts, train
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import forget_inputs

_COMMANDS = {
    "demo": demo,
    "explain": explain,
    "train": train,
    "evaluate": evaluate,
    "report": report,
    "ablate": ablate,
    "compare": compare,
    "shortcuts": shortcuts,
}
_HELP = {"-h", "--help", "help"}
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # JSON is UTF-8, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain while flushing.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError, flags.Error) as error:
        print(f"lit-exseqreg: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("lit-exseqreg: interrupted", file=sys.stderr)
        return _INTERRUPTED
    return 0


def _dispatch(arguments: list[str]) -> None:
    if not arguments or arguments[0] in _HELP:
        print("Usage: lit-exseqreg COMMAND [FLAGS]\n\nCommands (each takes --help):")
        for name, command in _COMMANDS.items():
            print(f"  {name:11}{command.__doc__}")
        return
    name, *rest = arguments
    if name not in _COMMANDS:
        raise InputError(f"there is no command {name!r}; choose from {', '.join(_COMMANDS)}")
    command = _COMMANDS[name]
    values = flags.FlagValues()
    command.define(values)
    if {"-h", "--help"} & set(rest):
        _print_help(name, command, values)
        return
    try:
        _, *left_over = values([name, *_absl_spelling(rest, values)])
    except flags.UnrecognizedFlagError as error:
        near = difflib.get_close_matches(error.flagname, list(values), n=1)
        hint = f"did you mean --{near[0]}?" if near else "see --help"
        raise InputError(f"{name} has no flag --{error.flagname}; {hint}") from None
    if left_over:
        raise InputError(f"unexpected {left_over[0]!r}; put quotes around a text with spaces")
    _log_to_standard_error()
    forget_inputs()
    command.run(values)


def _absl_spelling(arguments: list[str], values: flags.FlagValues) -> list[str]:
    """Lets a repeatable flag take several values at once, as in `--ner a b`."""
    spelled: list[str] = []
    repeatable = None
    for argument in arguments:
        if argument.startswith("--"):
            name = argument[2:].partition("=")[0]
            is_repeatable = name in values and isinstance(values[name], flags.MultiFlag)
            repeatable = f"--{name}" if is_repeatable else None
        elif repeatable and spelled[-1] != repeatable:
            spelled.append(repeatable)
        spelled.append(argument)
    return spelled


def _print_help(name: str, command: ModuleType, values: flags.FlagValues) -> None:
    print(f"Usage: lit-exseqreg {name} [FLAGS]\n\n{command.__doc__}\n")
    for flag_name in values:
        flag = values[flag_name]
        text = flag.help.partition(";\n    repeat this option")[0]
        shown_default = flag.default is not None and flag.default != [] and not flag.boolean
        text += f" (default: {flag.default})" if shown_default else ""
        print(f"  --{flag_name}\n{flags.text_wrap(text, 100, indent=' ' * 6)}")


def _log_to_standard_error() -> None:
    logger = logging.getLogger("lit_exseqreg")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
    # TensorFlow takes several taggers in one process for one function that is traced too often.
    logging.getLogger("tensorflow").addFilter(lambda record: "retracing" not in record.getMessage())
