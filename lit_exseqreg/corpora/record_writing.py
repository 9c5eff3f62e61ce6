"""Making records of added sentences, in the shape of one of the file's own."""

import itertools
import json
from collections.abc import Iterator, Sequence
from typing import Any

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.format import without_inner_spaces
from lit_exseqreg.corpora.offsets import spans_of
from lit_exseqreg.corpora.record_fields import CONTAINERS, ID_KEYS, RESPONSES, as_tags, objects
from lit_exseqreg.corpora.record_spans import as_rows, mentions, roles, wrapper
from lit_exseqreg.corpora.records import Record, Records
from lit_exseqreg.corpora.tags import is_number

# These say which part of a project a span belongs to. Nothing else is copied from the example.
_SETTINGS = ("from_name", "to_name", "type")

_Values = dict[str, Any]
"""What one span has for each role, and for the fields that some tools add."""


def added_records(reader: Records, sentences: Sequence[Sentence], first: int = 0) -> list[Any]:
    """A record for each sentence. Their ids count from `first`, or on from the file's own."""
    if not (like := reader.template) and sentences:
        raise InputError(f"{reader.source.name} has no place for entities, as it holds none")
    numbered = enumerate(sentences, first or reader.last_number + 1)
    return [_record(reader, like, one, number) for number, one in numbered if like]


def _record(reader: Records, like: Record, sentence: Sentence, number: int) -> Any:
    (text_key, words_key, _), key, old = reader.keys, str(reader.keys.labels), like.fields
    has_tags, old_words = bool(as_tags(old[key])), old.get(words_key or "")
    if has_tags and (isinstance(old[key], str) or not old_words):
        sentence = without_inner_spaces(sentence)
    if has_tags:
        labels: Any = list(map(reader.tags.number, reader.tags.write(sentence)))
        labels = [labels] if isinstance(old[key][0], list) else labels
        labels = " ".join(map(str, labels)) if isinstance(old[key], str) else labels
    else:
        in_words = old_words and not reader.counts_characters
        labels = _imitation(old[key], list(_values(reader, sentence, bool(in_words), number)))
    if isinstance(like.raw, list):  # spaCy's pair.
        return [sentence.text, {key: labels} if isinstance(like.raw[1], dict) else labels]
    fields: dict[str, Any] = {name: _fresh_id(old[name], number) for name in ID_KEYS if name in old}
    if text_key:
        fields[text_key] = " ".join(sentence.words) if has_tags and not old_words else sentence.text
    if words_key and old_words and isinstance(old_words, list):
        words = _token_objects(sentence) if objects(old_words) else list(sentence.words)
        fields[words_key] = [words] if isinstance(old_words[0], list) else words
    fields[key] = labels
    if has_tags and key not in like.raw and (tokens := objects(like.raw.get(words_key))):
        name = next(name for name, value in tokens[0].items() if value == old[str(words_key)][0])
        pairs = zip(sentence.words, fields.pop(key), strict=True)
        fields[str(words_key)] = [{name: word, key: tag} for word, tag in pairs]
    record: dict[str, Any] = {}
    for name, value in fields.items():
        homes = (one for one in CONTAINERS if isinstance(like.raw.get(one), dict))
        home = next((one for one in homes if name in like.raw[one]), None)
        if name in like.raw:
            is_encoded = isinstance(like.raw[name], str) and isinstance(value, list | dict)
            record[name] = json.dumps(value, ensure_ascii=False) if is_encoded else value
        elif name.endswith(RESPONSES):
            record["responses"] = {name.removesuffix(RESPONSES): value}
        else:
            (record.setdefault(home, {}) if home else record)[name] = value
    return record | ({"answer": "accept"} if old.get("answer") == "accept" else {})


def _fresh_id(old: Any, number: int) -> int | str:
    return type(old)(number) if is_number(old) else f"added-{number}"


def _token_objects(sentence: Sentence) -> list[Any]:
    """Words as Prodigy writes them."""
    text = sentence.text
    return [
        {"text": text[start:end], "start": start, "end": end, "id": at, "ws": text[end:][:1] == " "}
        for at, (start, end) in enumerate(sentence.offsets)
    ]


def _values(reader: Records, sentence: Sentence, in_words: bool, number: int) -> Iterator[_Values]:
    spans = zip(spans_of(sentence, reader.source), sentence.entities or (), itertools.count())
    for span, (positions, _), index in spans:
        start, end = (positions[0], positions[-1] + 1) if in_words else span[:2]
        end -= reader.includes_end
        label = reader.tags.number(str(span.label))
        values = {"start": start, "end": end, "range": [start, end], "label": label}
        values |= {"quote": span.quote, "id": 1000 * number + index}
        yield values | {"token_start": positions[0], "token_end": positions[-1]}


def _imitation(example: Any, spans: Sequence[_Values]) -> Any:
    """Spans in the shape of `example`, which is the value of a field of entities."""
    if isinstance(example, dict):
        if key := wrapper(example):
            return {key: _imitation(example[key], spans)}
        if rows := as_rows(example):
            keys = roles(rows[0]).values()
            return {key: [_span(rows[0], span)[key] for span in spans] for key in keys}
        return _by_label(next(filter(None, example.values())), spans)
    # Relations and remarks stand among Label Studio's spans.
    first = next(one for one in example if any(mentions([one])))
    key = wrapper(first) if isinstance(first, dict) else None
    inner = first[key] if key in ("result", "value") else None
    is_nested = isinstance(first, list) and isinstance(first[0], list | dict)
    if is_nested or isinstance(inner, list) or (inner and as_rows(inner)):
        return [_imitation(first, spans)]  # One annotator's answer, or one sentence's spans.
    return [_span(first, span) for span in spans]


def _by_label(example: Any, spans: Sequence[_Values]) -> dict[str, Any]:
    """`{"LOC": ["Oslo"]}`, `{"LOC": [[0, 4]]}` or `{"LOC": {"Oslo": [[0, 4]]}}`."""
    grouped: dict[str, Any] = {}
    for span in spans:
        if isinstance(example, dict):
            quotes = grouped.setdefault(span["label"], {})
            quotes.setdefault(span["quote"], []).append(span["range"])
        else:
            grouped.setdefault(span["label"], []).append(_span(example[0], span))
    return grouped


def _span(example: Any, span: _Values) -> Any:
    """One span in the shape of `example`, which is a string, a list or an object."""
    if isinstance(example, str):
        return span["quote"]
    if not isinstance(example, dict):
        texts = [span["quote"], span["label"]][-sum(isinstance(part, str) for part in example) :]
        if not any(map(is_number, example)):
            return texts
        if is_number(example[0]):
            return [*span["range"], span["label"]][: len(example)]
        return [texts[0], *span["range"], *texts[1:]]
    if key := wrapper(example):
        kept = {name: example[name] for name in _SETTINGS if name in example}
        if key == "points":
            return {"label": [span["label"]], key: [_span(example[key][0], span)]}
        return kept | {key: _span(example[key], span)}
    written = {name: span[name] for name in ("id", "token_start", "token_end") if name in example}
    if "id" in written:
        written["id"] = _fresh_id(example["id"], span["id"])
    for role, key in roles(example).items():
        old = example[key]
        new = span["quote" if isinstance(old, str) and role == "range" else role]
        is_listed = isinstance(old, list) and (role != "range" or not all(map(is_number, old)))
        written[key] = [new] if is_listed else new
    return written
