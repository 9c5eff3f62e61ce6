"""Entity tags and analyses in the last column of CoNLL-U."""

import functools
from typing import NamedTuple

from conllu.parser import parse_dict_value

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis
from lit_exseqreg.corpora.annotations import parse_analysis, parse_tag
from lit_exseqreg.corpora.json_values import parse_object, strings

_TAG_KEYS = ("NER_TAG", "NER", "NE", "NAMEDENTITY", "NAME")


class Misc(NamedTuple):
    tag: str | None
    gold: Analysis | None
    candidates: tuple[Analysis, ...]


@functools.lru_cache(maxsize=1 << 14)
def parse_misc(text: str) -> Misc:
    """Reads `NER=B-PER|SpaceAfter=No`, or the JSON object that the tagger's authors write."""
    fields = parse_object(text) if text.startswith("{") else parse_dict_value(text) or {}
    fields = {key.upper(): value for key, value in fields.items() if value}
    tag = next((fields[key] for key in _TAG_KEYS if key in fields), None)
    gold = fields.get("CORRECT_ANALYSIS")
    candidates = fields.get("ALL_ANALYSES", [])
    if not isinstance(tag, str | None) or not isinstance(gold, str | None):
        raise InputError("NER_TAG and CORRECT_ANALYSIS must be strings")
    return Misc(
        parse_tag(tag) if tag else None,
        parse_analysis(*strings([gold], "CORRECT_ANALYSIS")) if gold else None,
        tuple(map(parse_analysis, strings(candidates, "ALL_ANALYSES"))),
    )
