"""Records with a text or its words, and tags or spans, as JSON, tables and Parquet hold them."""

import itertools
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora import documents
from lit_exseqreg.corpora.documents import Span
from lit_exseqreg.corpora.format import Format, without_inner_spaces
from lit_exseqreg.corpora.lines import checked_string, checked_word, shown
from lit_exseqreg.corpora.record_spans import is_span, parse_spans, render_span
from lit_exseqreg.corpora.source import HEAD_LINES, Source
from lit_exseqreg.corpora.tables import column_key
from lit_exseqreg.corpora.tags import has_types, holds_tags, is_number, is_tag

# The names of fields, best first. A list under a text's name holds words too.
TEXT_KEYS = ("text", "sentence", "content", "full_text", "source_text", "raw_text", "data")
WORD_KEYS = ("tokens", "words", "tokenized_text", "sentences", "token", "word")
LABEL_KEYS = (
    *("ner_tags", "ner", "entities", "ents", "spans", "entity_mentions", "annotations"),
    *("annotation", "labels", "label", "tags", "tag"),
)
NAMES_KEY = "ner_tag_names"

_OTHER_FORMATS = {
    "paragraphs": "spaCy 2's training JSON; turn it into a DocBin with `spacy convert`",
    "passages": "BioC; export it as PubTator",
    "vertexset": "DocRED's JSON",
    "%feature_structures": "UIMA CAS JSON; export it as CoNLL 2002",
    "_views": "UIMA CAS JSON; export it as CoNLL 2002",
}

Record = tuple[int | str, Any]
"""A line number or a place such as `record 3`, and what stands there."""


class _Keys(NamedTuple):
    text: str | None
    words: str | None
    labels: str | None


@dataclass
class _Parsed:
    """One record. `raw` is as the file has it, and `fields` has any nesting undone."""

    place: int | str
    raw: Any
    fields: dict[str, Any]
    keys: _Keys
    text: str | None = None
    words: list[str] | None = None
    ends: list[int] = field(default_factory=list)
    labels: list[Any] | None = None
    spans: list[Span] | None = None


def is_record(value: Any) -> bool:
    """Whether a JSON value is one example, as opposed to a collection of them."""
    if isinstance(value, dict):
        found = (value[key] for key in value if column_key(key) in (*TEXT_KEYS, *WORD_KEYS))
        is_other = any(column_key(key) in _OTHER_FORMATS for key in value)
        return is_other or _is_task(value) or any(not _holds_records(one) for one in found)
    is_pair = isinstance(value, list) and len(value) == 2 and isinstance(value[0], str)
    return is_pair and isinstance(value[1], dict | list)


def _holds_records(value: Any) -> bool:
    if not isinstance(value, list) or not value or not is_record(value[0]):
        return False
    return isinstance(value[0], list) or "start" not in value[0]  # Prodigy's tokens have a text.


def _is_task(value: Any) -> bool:
    """Whether a record is one of Label Studio's tasks."""
    return isinstance(value, dict) and isinstance(value.get("data"), dict)


class Records(Format):
    """The fields of records. Subclasses know the containers that records come in."""

    @abstractmethod
    def records(self) -> Iterator[Record]: ...

    @abstractmethod
    def encode(self, records: list[Any]) -> bytes:
        """The content of a file like the source, with other records in it."""

    def class_names(self, key: str) -> Sequence[str]:
        """What the container says that the numbers in a field mean."""
        return ()

    def read(self) -> Iterator[Sentence]:
        self.has_names_line = False
        parsed = self._parsed_records()
        head = list(itertools.islice(parsed, HEAD_LINES))
        self.tags.expect([tag for one in head if one.spans is None for tag in one.labels or ()])
        self._by_characters = _are_in_characters(head)
        # Word offsets include their end in DyGIE's and GLiNER's `ner`, and wherever one is empty.
        self._includes_end = any(
            span.start == span.end or (one.keys.labels == "ner" and isinstance(one.labels[0], list))
            for one in head
            if one.labels and not self._counts_characters(one)
            for span in one.spans or ()
        )
        self._example: _Parsed | None = None
        for one in itertools.chain(head, parsed):
            if self._example is None or (one.labels and not self._example.labels):
                self._example = one
            with self.source.at(one.place):
                sentences = self._sentences(one)
            yield from sentences

    def _parsed_records(self) -> Iterator[_Parsed]:
        for place, raw in self.records():
            with self.source.at(place):
                fields = _fields(raw, self.source)
                if NAMES_KEY in fields:
                    self.tags.names = _strings(fields.pop(NAMES_KEY), NAMES_KEY)
                    self.has_names_line = True
                    if not is_record(fields):
                        continue
                if fields.get("answer") in ("reject", "ignore"):
                    self.source.note("set aside {} example{s} with the answer reject or ignore")
                    continue
                parsed = self._parsed(_Parsed(place, raw, fields, self._keys(fields)))
            yield parsed

    def _keys(self, fields: dict[str, Any]) -> _Keys:
        by_key = {column_key(key): key for key, value in fields.items() if value is not None}

        def among(names: Iterable[str], kind: type) -> list[str]:
            keys = (by_key[name] for name in names if name in by_key)
            return [key for key in keys if isinstance(fields[key], kind)]

        texts, words = among(TEXT_KEYS, str), among((*WORD_KEYS, *TEXT_KEYS), list)
        if given := self.source.options.use("text_column"):
            texts, named = among([column_key(given)], str), among([column_key(given)], list)
            words = named or (words if texts else [])
        if given_labels := self.source.options.use("label_column"):
            if column_key(given_labels) not in map(column_key, fields) and not _is_done(fields):
                raise InputError(f"there is no field {given_labels!r} among {shown([*fields])}")
            labels = by_key.get(column_key(given_labels))
        else:
            labels = _labels_key(fields, among(LABEL_KEYS, object), words[:1])
        if not (texts or words) and (other := _OTHER_FORMATS.keys() & by_key):
            raise InputError(f"this format is not read: it is {_OTHER_FORMATS[min(other)]}")
        if not (texts or words or given) and (
            labels or _is_done(fields) or "annotations" in fields
        ):
            # Label Studio leaves the text's name to the project.
            texts = sorted(among(by_key, str), key=lambda key: -len(fields[key].split()))
        if not labels and texts and is_span(fields):
            raise InputError(
                "this format is not read: it has a row for each span; "
                'give each text one row, with a list of its spans under "entities"'
            )
        if not texts and not words:
            raise InputError(
                f'found no "{given or "text"}" and no list of "tokens" among {shown([*fields])}; '
                "name the field with --text-column"
            )
        return _Keys(next(iter(texts), None), next(iter(words), None), labels)

    def _parsed(self, one: _Parsed) -> _Parsed:
        keys, fields = one.keys, one.fields
        one.text = checked_string(fields[keys.text], keys.text) if keys.text else None
        labels = fields[keys.labels] if keys.labels else [] if _is_done(fields) else None
        if isinstance(labels, str):
            labels = re.split(r"[\s,]+", labels.strip())
        elif isinstance(labels, dict):
            labels = _rows_of(labels)
        if not isinstance(labels, list | None):
            raise InputError(f'"{keys.labels}" holds neither tags nor spans: {shown(labels)}')
        if keys.words:
            words = fields[keys.words]
            if words and all(isinstance(part, list) for part in words):
                # A document, with a list of words and a list of labels for each sentence.
                one.ends = list(itertools.accumulate(map(len, words)))
                words = [word for part in words for word in part]
                if labels and all(isinstance(part, list) and not is_span(part) for part in labels):
                    labels = [label for part in labels for label in part]
            words = [_token_text(word, one.text) for word in words]
            one.words = list(map(checked_word, _strings(words, keys.words)))
        elif one.text is not None and labels:
            # Without tokens, there may be a tag for each word between the text's spaces.
            is_tags = all(isinstance(tag, str) for tag in labels) and holds_tags(labels)
            if is_tags or isinstance(fields[keys.labels or ""], str):
                one.words = list(map(checked_word, one.text.split()))
        if keys.labels and (names := self.class_names(keys.labels)):
            self.tags.names = names
        one.labels = labels
        is_spans = labels is not None and all(
            isinstance(item, dict | list | tuple) for item in labels
        )
        if is_spans and (labels or not column_key(keys.labels or "").endswith("tags")):
            found = (parse_spans(item, self.tags.name, self.source) for item in labels or ())
            one.spans = list(itertools.chain.from_iterable(found))
        return one

    def _counts_characters(self, one: _Parsed) -> bool:
        """Whether a record is a text with offsets, as opposed to words with tags or positions."""
        if one.text is None or one.words is None:
            return one.text is not None
        is_tagged = one.labels is not None and one.spans is None
        return not is_tagged and (self._by_characters or _has_token_records(one))

    def _sentences(self, one: _Parsed) -> list[Sentence]:
        source, words = self.source, one.words
        if one.text is not None and self._counts_characters(one):
            if one.labels and one.spans is None:
                raise InputError(
                    f'"{one.keys.labels}" holds no spans with offsets, and there are no "tokens" '
                    f"for it to tag: {shown(one.labels)}"
                )
            return documents.document_sentences(one.text, one.spans, source, words=words or ())
        words, entities = words or [], None
        if one.spans is not None:
            if one.spans and _has_token_records(one):
                raise InputError('tokens with offsets need the "text" that the spans count in')
            spans = (span._replace(end=span.end + self._includes_end) for span in one.spans)
            entities = documents.word_entities(spans, len(words), source)
        elif one.labels is not None:
            if len(one.labels) != len(words):
                raise InputError(
                    f"{len(words)} tokens came with {len(one.labels)} {one.keys.labels}"
                )
            entities = self.tags.entities(list(map(self.tags.read, one.labels)))
        return documents.word_sentences(words, entities, source, text=one.text, ends=one.ends)

    def render(self, sentences: Sequence[Sentence], out: Path) -> dict[Path, bytes]:
        example = self._example
        if example is None or example.labels is None:
            return super().render(sentences, out)
        ids = itertools.count()
        records = [self._record(example, one, at, ids) for at, one in enumerate(sentences)]
        return {out: self.encode(records)}

    def _record(self, example: _Parsed, sentence: Sentence, at: int, ids: Iterator[int]) -> Any:
        keys, old = example.keys, example.fields
        is_joined = isinstance(old.get(keys.labels or ""), str)
        is_spaced = example.words is not None and not keys.words
        sentence = without_inner_spaces(sentence) if is_joined or is_spaced else sentence
        labels: Any = self._rendered_labels(example, sentence, ids)
        fields: dict[str, Any] = {}
        if isinstance(old.get("id"), int | str):
            fields["id"] = type(old["id"])(at)
        if "annotation_id" in old:
            fields["annotation_id"] = at + 1
        if keys.text:
            fields[keys.text] = " ".join(sentence.words) if is_spaced else sentence.text
        if keys.words:
            words: list[Any] = list(sentence.words)
            if _has_token_records(example):
                words = _token_records(sentence)
            fields[keys.words], labels = ([words], [labels]) if example.ends else (words, labels)
        if _is_task(example.raw):
            data = {key: fields[key] for key in (keys.text, keys.words) if key}
            return {"id": at, "data": data, "annotations": [{"result": labels}]}
        if isinstance(example.raw, list):
            is_named = isinstance(example.raw[1], dict)
            return [sentence.text, {keys.labels: labels} if is_named else labels]
        fields[keys.labels or "spans"] = " ".join(map(str, labels)) if is_joined else labels
        return fields | ({"answer": "accept"} if "answer" in old else {})

    def _rendered_labels(self, example: _Parsed, sentence: Sentence, ids: Iterator[int]) -> list:
        if example.spans is None:
            return self.tags.write(sentence)
        shape = example.labels[0] if example.labels else {"start": 0, "end": 0, "label": ""}
        by_characters = self._counts_characters(example)
        rendered = []
        for span, entity in zip(documents.spans_of(sentence), sentence.entities or (), strict=True):
            words = range(entity.positions[0], entity.positions[-1] + 1)
            if not by_characters:
                span = span._replace(start=words.start, end=words.stop - self._includes_end)
            rendered.append(
                render_span(shape, span, self.tags.number(span.label), words, next(ids))
            )
        return rendered


def _fields(raw: Any, source: Source) -> dict[str, Any]:
    """A record as one flat mapping."""
    if _is_task(raw):
        return _task_fields(raw, source)
    if isinstance(raw, dict):
        return dict(raw)
    if is_record(raw):  # spaCy's pair of a text and its annotations.
        return {"text": raw[0]} | (raw[1] if isinstance(raw[1], dict) else {"entities": raw[1]})
    raise InputError(f'expected an object with "tokens" or a "text", not {shown(raw)}')


def _task_fields(task: dict[str, Any], source: Source) -> dict[str, Any]:
    """A task's data, with the spans of its ground truth or else of its first annotation."""

    def dicts(value: Any) -> list[dict[str, Any]]:
        return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []

    done = dicts(task.get("annotations") or task.get("completions"))
    done = [one for one in done if not one.get("was_cancelled")]
    done.sort(key=lambda one: not one.get("ground_truth"))
    # Results without a start are choices and relations. Others may describe a labelled span.
    results = [
        [
            item
            for item in dicts(one.get("result"))
            if any("start" in v for v in dicts([item.get("value")]))
            and item.get("type") not in ("choices", "textarea", "rating", "number")
        ]
        for one in done
    ]
    source.note("set aside {} span{s} of further annotators", sum(map(len, results[1:])))
    texts = {key: value for key, value in task["data"].items() if isinstance(value, str)}
    return texts | {"annotations": next(iter(results), None)}


def _is_done(fields: dict[str, Any]) -> bool:
    """Prodigy and Label Studio's JSON-MIN leave out the spans of an example that has none."""
    return fields.get("answer") == "accept" or bool(fields.get("annotation_id"))


def _labels_key(fields: dict[str, Any], usual: list[str], words: list[str]) -> str | None:
    """The field with the entities: one with a usual name, or else any that holds some."""

    def holds_spans(key: str) -> bool:
        return isinstance(fields[key], list) and any(map(is_span, fields[key][:1]))

    def holds_tags_in_text(key: str) -> bool:
        return isinstance(fields[key], str) and holds_tags(re.split(r"[\s,]+", fields[key].strip()))

    # A single word or number under `label` is the class of the whole text.
    listed = [
        key
        for key in usual
        if isinstance(fields[key], list | dict)
        or (isinstance(fields[key], str) and fields[key].startswith(("[", "{")))
        or (holds_tags_in_text(key) and any(map(is_tag, fields[key].replace(",", " ").split())))
    ]
    if listed:
        return listed[0] if fields[listed[0]] else next(filter(holds_spans, listed), listed[0])
    for key, value in fields.items():
        if key in words or not isinstance(value, list) or column_key(key).startswith("pred"):
            continue
        if words and len(value) == len(fields[words[0]]) and not holds_spans(key):
            tags = [tag for tag in value if isinstance(tag, str)]
            is_named = re.search("(?<![a-z])(ner?|entity|bio|iob)|label", column_key(key))
            if (is_named and all(map(is_number, value))) or (
                holds_tags(tags) and (has_types(tags) or set(tags) == {"O"} or is_named)
            ):
                return key
        elif holds_spans(key):
            return key
    return None


def _has_token_records(one: _Parsed) -> bool:
    return any(isinstance(word, dict) for word in one.fields[one.keys.words or ""])


def _are_in_characters(head: Sequence[_Parsed]) -> bool:
    """Whether the spans of records that have both a text and words count characters."""
    votes = []
    for one in head:
        for span in one.spans or () if one.text and one.words else ():
            text = one.text or ""
            found = text[span.start : span.end]
            edges = (text[at - 1 : at + 1] for at in (span.start, span.end) if 0 < at < len(text))
            is_whole = found == found.strip() != "" and not any(map(str.isalnum, edges))
            fits = is_whole if span.quote is None else found == span.quote
            votes.append(fits or span.end > len(one.words or ()))
    return 2 * sum(votes) > len(votes)


def _rows_of(columns: dict[str, Any]) -> Any:
    """Hugging Face stores a list of spans as a list for each of their fields."""
    values = list(columns.values())
    if len(values) == 1 and isinstance(values[0], list):
        return values[0]  # spaCy's `{"entities": [...]}`.
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]
    return columns


def _strings(value: Any, key: str) -> list[str]:
    if not isinstance(value, list):
        raise InputError(f'"{key}" must be a list of strings')
    return [checked_string(item, key) for item in value]


def _token_text(token: Any, text: str | None) -> Any:
    """Prodigy's tokens have a text, and those of spaCy's `Doc.to_json` only offsets."""
    if not isinstance(token, dict):
        return token
    if "text" not in token and text and type(token.get("start")) is type(token.get("end")) is int:
        return text[token["start"] : token["end"]].strip()
    return token.get("text")


def _token_records(sentence: Sentence) -> list[dict[str, Any]]:
    """Words as Prodigy writes them."""
    text = sentence.text
    return [
        {"text": text[start:end], "start": start, "end": end, "id": at, "ws": text[end:][:1] == " "}
        for at, (start, end) in enumerate(sentence.offsets)
    ]
