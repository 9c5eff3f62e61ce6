"""The one error that stands for a user's mistake."""

import sys
from collections.abc import Collection
from numbers import Integral
from typing import Any


class InputError(ValueError):
    """Input that cannot be used. The message says why, and is shown without a traceback."""


def missing_extra(what_needs: str, extra: str) -> InputError:
    """The error for an optional package that is not installed, such as after "Parquet needs"."""
    advice = f"in the clone, run {sys.executable} scripts/install.py {extra}"
    return InputError(f"{what_needs} the {extra} extra: {advice}")


def import_extra(module: str, what_needs: str, extra: str) -> Any:
    """Imports a module of an optional package, and returns the package."""
    try:
        return __import__(module)
    except ImportError:
        raise missing_extra(what_needs, extra) from None


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    """Refuses a value that is not among `choices`; `what` names the option."""
    if value not in choices:
        raise InputError(f"{what} must be one of {', '.join(choices)}, not {value!r}")


def check_at_least(what: str, value: int | None, least: int) -> None:
    """Refuses all but a whole number from `least` up, or `None` for an option that is not given."""
    if not isinstance(value, Integral | None):
        raise InputError(f"{what} must be a whole number, not {value!r}")
    if value is not None and value < least:
        raise InputError(f"{what} must be at least {least}")
