"""Records with a text or its words, and tags or spans, as JSON, tables and Parquet hold them."""

import itertools
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.documents import document_sentences, word_sentences
from lit_exseqreg.corpora.format import Format, without_inner_spaces
from lit_exseqreg.corpora.lines import checked_string, checked_word, mostly, shown
from lit_exseqreg.corpora.offsets import Span, spans_of, word_entities
from lit_exseqreg.corpora.record_fields import (
    Keys,
    find_keys,
    flat_fields,
    is_marked_done,
    is_record,
    is_task,
    note_unread_spans,
    split_tags,
)
from lit_exseqreg.corpora.record_spans import is_span, parse_spans, render_span
from lit_exseqreg.corpora.source import HEAD_LINES
from lit_exseqreg.corpora.tables import column_key
from lit_exseqreg.corpora.tags import holds_tags

NAMES_KEY = "ner_tag_names"

Record = tuple[int | str, Any]
"""A line number or a place such as `record 3`, and the value that stands there."""


@dataclass
class _Example:
    """What one record holds.

    Attributes:
        raw: The record as the file has it; `fields` has any nesting undone.
        ends: After how many words each sentence ends, if there is a list of words for each.
        labels: The tags or spans as they are written, or `None` if it is not annotated.
        spans: The parsed `labels`, unless they are tags.
        has_token_objects: Whether each word is an object with offsets, as in Prodigy.
    """

    place: int | str
    raw: Any
    fields: dict[str, Any]
    keys: Keys
    text: str | None = None
    words: list[str] | None = None
    ends: list[int] = field(default_factory=list)
    labels: list[Any] | None = None
    spans: list[Span] | None = None
    has_token_objects: bool = False


class Records(Format):
    """Turns records into sentences and back. Subclasses know the files that records come in."""

    has_names_line = False

    @abstractmethod
    def records(self) -> Iterator[Record]: ...

    @abstractmethod
    def encode(self, records: list[Any]) -> bytes:
        """The content of a file like the source, with other records in it."""

    def class_names(self, key: str) -> Sequence[str]:
        """What the file says that the numbers in a field mean."""
        return ()

    def read(self) -> Iterator[Sentence]:
        examples = self._examples()
        head = list(itertools.islice(examples, HEAD_LINES))
        self.tags.expect([tag for one in head if one.spans is None for tag in one.labels or ()])
        # Beside both a text and words, spans may count either. The first records decide.
        self._prefers_characters = mostly(
            _fits_characters(span, one.text, len(one.words))
            for one in head
            if one.text and one.words
            for span in one.spans or ()
        )
        # Word offsets include their end in DyGIE's and GLiNER's `ner`, and wherever one is empty.
        self._includes_end = any(
            span.start == span.end or (one.keys.labels == "ner" and isinstance(one.labels[0], list))
            for one in head
            if one.labels and not self._counts_characters(one)
            for span in one.spans or ()
        )
        self._template: _Example | None = None  # `render` imitates the first with entities.
        for example in itertools.chain(head, examples):
            if self._template is None or (example.labels and not self._template.labels):
                self._template = example
            with self.source.at(example.place):
                sentences = self._sentences(example)
            yield from sentences

    def _examples(self) -> Iterator[_Example]:
        for place, raw in self.records():
            with self.source.at(place):
                fields = flat_fields(raw, self.source)
                if NAMES_KEY in fields:
                    self.tags.names = _strings(fields.pop(NAMES_KEY), NAMES_KEY)
                    self.has_names_line = True
                    if not is_record(fields):
                        continue
                if fields.get("answer") in ("reject", "ignore"):
                    self.source.note("set aside {} example{s} with the answer reject or ignore")
                    continue
                example = _Example(place, raw, fields, find_keys(fields, self.source.options))
                _read_words(example)
                self._read_labels(example)
            yield example

    def _read_labels(self, example: _Example) -> None:
        key = example.keys.labels
        if key is None:
            if is_marked_done(example.fields):
                example.labels, example.spans = [], []
            note_unread_spans(example.fields, example.keys, self.source)
            return
        self.tags.names = self.class_names(key) or self.tags.names
        value = example.fields[key]
        if isinstance(value, str) and re.match(r"\[\s*[\[{'\"]|\{", value):
            raise InputError(f'"{key}" is not valid JSON or Python: {shown(value)}')
        labels = split_tags(value) if isinstance(value, str) else _as_list(value)
        if not isinstance(labels, list):
            raise InputError(f'"{key}" holds neither tags nor spans: {shown(value)}')
        if example.ends and all(isinstance(part, list) and not is_span(part) for part in labels):
            labels = [label for sentence in labels for label in sentence]
        example.labels = labels
        if not labels and column_key(key).endswith("tags"):
            return
        if all(isinstance(item, dict | list | tuple) for item in labels):
            parsed = (parse_spans(item, self.tags.name, self.source) for item in labels)
            example.spans = list(itertools.chain.from_iterable(parsed))
        elif example.text is not None and example.words is None:
            # Without tokens, there may be a tag for each word between the text's spaces.
            is_tags = all(isinstance(tag, str) for tag in labels) and holds_tags(labels)
            if is_tags or isinstance(value, str):
                example.words = list(map(checked_word, example.text.split()))

    def _counts_characters(self, example: _Example) -> bool:
        """Whether a record is a text with offsets, as opposed to words with tags or positions."""
        if example.text is None or example.words is None:
            return example.text is not None
        has_tags = example.labels is not None and example.spans is None
        return not has_tags and (self._prefers_characters or example.has_token_objects)

    def _sentences(self, example: _Example) -> list[Sentence]:
        text, words, labels, spans = (
            example.text,
            example.words or [],
            example.labels,
            example.spans,
        )
        if text is not None and self._counts_characters(example):
            if labels and spans is None:
                raise InputError(
                    f'"{example.keys.labels}" holds no spans with offsets, and there are no '
                    f'"tokens" for it to tag: {shown(labels)}'
                )
            return document_sentences(text, spans, self.source, words=words)
        entities = None
        if spans is not None:
            if spans and example.has_token_objects:
                raise InputError('tokens with offsets need the "text" that the spans count in')
            spans = [span._replace(end=span.end + self._includes_end) for span in spans]
            entities = word_entities(spans, len(words), self.source)
        elif labels is not None:
            if len(labels) != len(words):
                key = example.keys.labels
                raise InputError(f"{len(words)} tokens came with {len(labels)} {key}")
            entities = self.tags.entities(list(map(self.tags.read, labels)))
        return word_sentences(words, entities, self.source, text=text, ends=example.ends)

    def render(self, sentences: Sequence[Sentence], out: Path) -> dict[Path, bytes]:
        like = self._template
        if like is None or like.labels is None:
            return super().render(sentences, out)
        span_ids = itertools.count()
        records = [self._record(like, one, at, span_ids) for at, one in enumerate(sentences)]
        return {out: self.encode(records)}

    def _record(
        self, like: _Example, sentence: Sentence, number: int, span_ids: Iterator[int]
    ) -> Any:
        keys, old = like.keys, like.fields
        has_joined_tags = isinstance(old.get(keys.labels or ""), str)
        has_joined_words = like.words is not None and not keys.words
        if has_joined_tags or has_joined_words:
            sentence = without_inner_spaces(sentence)
        labels: Any = self._rendered_labels(like, sentence, span_ids)
        fields: dict[str, Any] = {}
        if isinstance(old.get("id"), int | str):
            fields["id"] = type(old["id"])(number)
        if "annotation_id" in old:
            fields["annotation_id"] = number + 1
        if keys.text:
            fields[keys.text] = " ".join(sentence.words) if has_joined_words else sentence.text
        if keys.words:
            words = _token_objects(sentence) if like.has_token_objects else list(sentence.words)
            fields[keys.words], labels = ([words], [labels]) if like.ends else (words, labels)
        if is_task(like.raw):
            data = {key: fields[key] for key in (keys.text, keys.words) if key}
            return {"id": number, "data": data, "annotations": [{"result": labels}]}
        if isinstance(like.raw, list):  # spaCy's pair.
            return [
                sentence.text,
                {keys.labels: labels} if isinstance(like.raw[1], dict) else labels,
            ]
        fields[keys.labels or "spans"] = " ".join(map(str, labels)) if has_joined_tags else labels
        return fields | ({"answer": "accept"} if "answer" in old else {})

    def _rendered_labels(self, like: _Example, sentence: Sentence, span_ids: Iterator[int]) -> list:
        if like.spans is None:
            return self.tags.write(sentence)
        shape = like.labels[0] if like.labels else {"start": 0, "end": 0, "label": ""}
        rendered = []
        for span, entity in zip(spans_of(sentence), sentence.entities or (), strict=True):
            words = range(entity.positions[0], entity.positions[-1] + 1)
            if not self._counts_characters(like):
                span = span._replace(start=words.start, end=words.stop - self._includes_end)
            label = self.tags.number(span.label)
            rendered.append(render_span(shape, span, label, words, next(span_ids)))
        return rendered


def _read_words(example: _Example) -> None:
    keys, fields = example.keys, example.fields
    if keys.text:
        example.text = checked_string(fields[keys.text], keys.text)
    if keys.words:
        tokens = fields[keys.words]
        example.has_token_objects = any(isinstance(token, dict) for token in tokens)
        if all(isinstance(part, list) for part in tokens):
            example.ends = list(itertools.accumulate(map(len, tokens)))
            tokens = [token for sentence in tokens for token in sentence]
        words = [_token_text(token, example.text) for token in tokens]
        example.words = list(map(checked_word, _strings(words, keys.words)))


def _token_text(token: Any, text: str | None) -> Any:
    """Prodigy's tokens have a text, and those of spaCy's `Doc.to_json` only offsets."""
    if not isinstance(token, dict):
        return token
    if "text" not in token and text and type(token.get("start")) is type(token.get("end")) is int:
        return text[token["start"] : token["end"]].strip()
    return token.get("text")


def _token_objects(sentence: Sentence) -> list[Any]:
    """Words as Prodigy writes them."""
    text = sentence.text
    return [
        {"text": text[start:end], "start": start, "end": end, "id": at, "ws": text[end:][:1] == " "}
        for at, (start, end) in enumerate(sentence.offsets)
    ]


def _fits_characters(span: Span, text: str, word_count: int) -> bool:
    """Whether a span's offsets look like characters of the text, and not positions of words."""
    found = text[span.start : span.end]
    edges = (text[at - 1 : at + 1] for at in (span.start, span.end) if 0 < at < len(text))
    is_whole_words = found == found.strip() != "" and not any(map(str.isalnum, edges))
    return (is_whole_words if span.quote is None else found == span.quote) or span.end > word_count


def _as_list(value: Any) -> Any:
    """Unpacks spaCy's `{"entities": [...]}`, and Hugging Face's list for each field of spans."""
    if not isinstance(value, dict) or not all(isinstance(part, list) for part in value.values()):
        return value
    if len(value) == 1:
        return next(iter(value.values()))
    if len(set(map(len, value.values()))) > 1:
        return value
    return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]


def _strings(value: Any, key: str) -> list[str]:
    if not isinstance(value, list):
        raise InputError(f'"{key}" must be a list of strings')
    return [checked_string(item, key) for item in value]
