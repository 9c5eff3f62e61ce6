"""Parsing flags so that each one that is given either acts or is refused."""

import argparse
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

from absl import flags as absl_flags
from absl.flags import argparse_flags

from lit_exseqreg.core.errors import InputError


class Flag(NamedTuple):
    """A flag with one value, in argparse's terms. It has no default: that is the library's."""

    help: str
    metavar: str | None = None
    type: Callable[[str], Any] | None = None
    choices: Collection[str] | None = None


class Several(Flag):
    """A flag with several values, as in `--data a b` or `--data a --data b`."""


class Switch(Flag):
    """A flag without a value. As in absl, `--noNAME` leaves it off."""


class Parser(argparse_flags.ArgumentParser):
    """Raises `InputError` for a mistake."""

    def __init__(self, **settings: Any) -> None:
        # An empty set of absl flags, since TensorFlow's are not ours. It still reads --flagfile.
        super().__init__(
            inherited_absl_flags=absl_flags.FlagValues(), allow_abbrev=False, **settings
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(message)

    def define(self, name: str, flag: Flag) -> None:
        option, text = flag_name(name), flag.help.replace("%", "%%")
        if isinstance(flag, Switch):
            self.add_argument(option, help=text, action="store_const", const=True)
            off = f"--no{option[2:]}"
            self.add_argument(
                off, dest=name, help=argparse.SUPPRESS, action="store_const", const=None
            )
        elif isinstance(flag, Several):
            self.add_argument(option, help=text, metavar=flag.metavar, action="extend", nargs="+")
        else:
            self.add_argument(option, **flag._replace(help=text)._asdict(), action=_Once)


class _Once(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, value: Any, option: str | None = None) -> None:
        if getattr(namespace, self.dest) is not None:
            parser.error(f"{option} takes one value, and was given twice")
        if value in ("", [], (), {}):
            parser.error(f"{option} is empty")
        setattr(namespace, self.dest, value)


class Flags:
    """A command's flags as attributes, `None` when not given. It notes which ones are read.

    Attributes:
        values: Those that were given. Looking here, or asking with `in`, does not count as reading.
        unread: The names of those that were given and have not been read.
    """

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._defined = set(values)
        self.values = {name: value for name, value in values.items() if value is not None}
        self.unread = set(self.values)

    def __getattr__(self, name: str) -> Any:
        if name not in self._defined:
            raise AttributeError(f"the command has no flag {flag_name(name)}")
        self.unread.discard(name)
        return self.values.get(name)

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def given(self, *names: str) -> dict[str, Any]:
        """Reads those of these flags that were given, as keyword arguments."""
        return {name: getattr(self, name) for name in names if name in self}

    def required(self, name: str) -> Any:
        if name not in self:
            raise InputError(f"{flag_name(name)} is required")
        return getattr(self, name)

    def require_either(self, one: str, other: str) -> None:
        if (one in self) == (other in self):
            raise InputError(f"give either {flag_name(one)} or {flag_name(other)}")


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


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def type_pairs(text: str) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for pair in comma_list(text):
        old, _, new = (part.strip() for part in pair.partition("="))
        if not old or not new:
            raise argparse.ArgumentTypeError(f"it takes pairs like PERSON=PER, not {pair!r}")
        if mapping.setdefault(old, new) != new:
            raise argparse.ArgumentTypeError(f"it renames {old} twice")
    return mapping


def match_option(text: str) -> dict[str, str] | bool:
    return False if text.strip() == "off" else type_pairs(text)
