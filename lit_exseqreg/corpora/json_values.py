"""Checked values out of JSON."""

import json
import unicodedata
from typing import Any

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.corpora.lines import UNDECODED, shown


def parse_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = error.msg if isinstance(error, json.JSONDecodeError) else "too large a value"
        raise InputError(f"{shown(text)} is not one whole JSON object ({cause})") from None
    if not isinstance(value, dict):
        raise InputError(f"expected one JSON object on each line, not {shown(text)}")
    return value


def strings(value: object, key: str) -> list[str]:
    """A list of strings in NFC, which escapes would otherwise slip past."""
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise InputError(f'"{key}" must be a list of strings')
    if UNDECODED.search("".join(value)):
        raise InputError(f'"{key}" holds an escape that stands for no character')
    return [unicodedata.normalize("NFC", item) for item in value]
