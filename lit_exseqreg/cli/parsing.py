"""Parsing flags so that each one that is given either acts or is refused."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NoReturn

from absl import flags as absl_flags
from absl.flags import argparse_flags

from lit_exseqreg.core.errors import InputError


class Parser(argparse_flags.ArgumentParser):
    """Raises `InputError` for a mistake. Flags have no defaults: those are the library's."""

    def __init__(self, **settings: Any) -> None:
        # An empty set of absl flags, since TensorFlow's are not ours. It still reads --flagfile.
        super().__init__(
            inherited_absl_flags=absl_flags.FlagValues(), allow_abbrev=False, **settings
        )
        self.flags: dict[str, argparse.Action] = {}

    def error(self, message: str) -> NoReturn:
        raise InputError(message)

    def value(self, name: str, help: str, **details: Any) -> None:
        """Defines a flag with one value. `details` are argparse's: `type`, `choices`, `metavar`."""
        self._define(name, help, action=_Once, **details)

    def values(self, name: str, help: str, metavar: str) -> None:
        """Defines a flag with several values, as in `--data a b` or `--data a --data b`."""
        self._define(name, help, action="extend", nargs="+", metavar=metavar)

    def switch(self, name: str, help: str) -> None:
        """Defines a flag without a value, and absl's `--noNAME` for leaving it off."""
        self._define(name, help, action="store_true")
        self.add_argument(
            f"--no{flag_name(name)[2:]}",
            dest=name,
            action="store_const",
            const=None,
            help=argparse.SUPPRESS,
        )

    def _define(self, name: str, help: str, **details: Any) -> None:
        help = help.replace("%", "%%")
        self.flags[name] = self.add_argument(flag_name(name), help=help, default=None, **details)


class _Once(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, value: Any, option: str | None = None) -> None:
        if getattr(namespace, self.dest) is not None:
            parser.error(f"{option} takes one value, and was given twice")
        if value in ("", [], ()):
            parser.error(f"{option} is empty")
        setattr(namespace, self.dest, value)


class Flags:
    """A command's flags as attributes, `None` when not given. It notes which ones are read."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values
        self._read: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        if name not in self._values:
            raise AttributeError(f"the command has no flag {flag_name(name)}")
        self._read.add(name)
        return self._values[name]

    def __contains__(self, name: str) -> bool:
        """Whether the flag was given. This does not count as reading it."""
        return self._values.get(name) is not None

    def given(self, names: Iterable[str]) -> dict[str, Any]:
        """Reads those of these flags that were given, as keyword arguments."""
        return {name: getattr(self, name) for name in names if name in self}

    def required(self, name: str) -> Any:
        if name not in self:
            raise InputError(f"{flag_name(name)} is required")
        return getattr(self, name)

    def peek(self) -> dict[str, Any]:
        """Returns every flag that was given, without counting any as read."""
        return {name: value for name, value in self._values.items() if value is not None}

    def unread(self) -> list[str]:
        return [name for name in self.peek() if name not in self._read]


def flag_name(name: str) -> str:
    return "--" + name.replace("_", "-")


def comma_list(text: str) -> Sequence[str]:
    try:
        return absl_flags.ListParser().parse(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def number_list(text: str) -> tuple[int, ...]:
    try:
        return tuple(map(int, text.split(",")))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not whole numbers such as 1,2,5") from None


def positive_number(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)
