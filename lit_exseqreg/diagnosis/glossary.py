"""Plain meanings of morphological tags: Oflazer's for Turkish, and Universal Dependencies'."""

import json
from functools import cache
from importlib import resources

_DERIVATION_FOLLOWS = "^DB"
_OF_POSSESSOR = "[psor]"


def describe_tag(tag: str) -> str | None:
    """What a tag means, such as "inessive case: in" for `Case=Ine`. `None` if it is not known."""
    meanings = _meanings()
    if tag in meanings:
        return meanings[tag]
    if tag.endswith(_DERIVATION_FOLLOWS):
        plain = describe_tag(tag.removesuffix(_DERIVATION_FOLLOWS))
        return plain and f"{plain}, before a suffix that derives a new word"
    if _OF_POSSESSOR in tag:
        plain = describe_tag(tag.replace(_OF_POSSESSOR, ""))
        return plain and f"the possessor is {plain}"
    feature, _, values = tag.partition("=")
    parts = [meanings.get(f"{feature}={value}", "") for value in values.split(",")]
    return "; ".join(parts) if all(parts) else None


@cache
def _meanings() -> dict[str, str]:
    return json.loads(resources.files(__package__).joinpath("glossary.json").read_bytes())
