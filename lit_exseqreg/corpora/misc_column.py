"""Entity tags and analyses in the last column of CoNLL-U."""

import functools
from typing import NamedTuple

from conllu.parser import parse_dict_value

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis
from lit_exseqreg.corpora.annotations import (
    checked_analysis,
    is_analysis,
    is_tag,
    parse_analysis,
    parse_tag,
)
from lit_exseqreg.corpora.json_values import parse_object, strings

_TAG_KEYS = ("NER_TAG", "NER")
# Treebanks also use these for other things, so they count only when they hold an entity tag.
_SHARED_KEYS = ("NE", "NAME")


class Misc(NamedTuple):
    tag: str | None
    gold: Analysis | None
    candidates: tuple[Analysis, ...]


@functools.lru_cache(maxsize=1 << 14)
def parse_misc(text: str) -> Misc:
    """Reads `NER=B-PER|SpaceAfter=No`, or the JSON object that the tagger's authors write."""
    if is_tag(text) and "=" not in text:
        return Misc(parse_tag(text), None, ())
    fields = parse_object(text) if text.startswith("{") else parse_dict_value(text) or {}
    fields = {key.upper(): value for key, value in fields.items() if value}
    keys = (*_TAG_KEYS, *(key for key in _SHARED_KEYS if is_tag(str(fields.get(key)))))
    tag = next((fields[key] for key in keys if key in fields), None)
    gold = fields.get("CORRECT_ANALYSIS")
    candidates: object = fields.get("ALL_ANALYSES", [])
    if not isinstance(tag, str | None) or not isinstance(gold, str | None):
        raise InputError("NER_TAG and CORRECT_ANALYSIS must be strings")
    return Misc(
        parse_tag(tag) if tag else None,
        _analysis(*strings([gold], "CORRECT_ANALYSIS")) if gold else None,
        tuple(map(_analysis, strings(candidates, "ALL_ANALYSES"))),
    )


def _analysis(text: str) -> Analysis:
    """Reads `root+Tag+Tag` or `root|Tag|Tag`; the authors' loader starts the tags after any `~`."""
    if "|" in text[1:] and not is_analysis(text):
        end = text.index("|", 1)
        root, tags = text[:end], tuple(text[end + 1 :].split("|"))
    else:
        root, tags = parse_analysis(text)
    return checked_analysis(root, (tags[0].rpartition("~")[2], *tags[1:]) if tags else ())
