"""JSON Lines with `tokens` and `ner_tags`, as Hugging Face's `datasets` exports them."""

from collections.abc import Iterable, Iterator
from typing import Any

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.spans import entities_from_tags
from lit_exseqreg.corpora.annotations import checked_word, parse_tag
from lit_exseqreg.corpora.json_values import parse_object, strings
from lit_exseqreg.corpora.lines import Line, at_line

_OTHER_TAG_KEYS = ("tags", "labels", "ner")


def read_json_lines(lines: Iterable[Line]) -> Iterator[Sentence]:
    names: list[str] = []
    for number, text in lines:
        if not text.strip():
            continue
        with at_line(number):
            record = parse_object(text)
            if "ner_tag_names" in record:
                names = strings(record["ner_tag_names"], "ner_tag_names")
                if "tokens" not in record:
                    continue
            sentence = _sentence(record, names)
        if sentence.words:
            yield sentence


def _sentence(record: dict[str, Any], names: list[str]) -> Sentence:
    words = tuple(map(checked_word, strings(record.get("tokens"), "tokens")))
    tags = record.get("ner_tags")
    if tags is None:
        for key in _OTHER_TAG_KEYS:
            if key in record:
                raise InputError(f'entity tags go under "ner_tags": rename or remove "{key}"')
        return Sentence(words)
    if isinstance(tags, list):
        tags = [_named(tag, names) if type(tag) is int else tag for tag in tags]
    tags = strings(tags, "ner_tags")
    if len(tags) != len(words):
        raise InputError(f"{len(words)} tokens came with {len(tags)} ner_tags")
    return Sentence(words, entities=entities_from_tags(map(parse_tag, tags)))


def _named(tag: int, names: list[str]) -> str:
    if not names:
        raise InputError(
            '"ner_tags" holds numbers, whose meaning differs between corpora; name them in order '
            'on a first line such as {"ner_tag_names": ["O", "B-PER", "I-PER"]}'
        )
    if not 0 <= tag < len(names):
        raise InputError(f'tag {tag} is not among the {len(names)} "ner_tag_names"')
    return names[tag]
