"""Finding the text, the words and the entities among the fields of one record."""

import ast
import contextlib
import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.corpora.lines import shown
from lit_exseqreg.corpora.record_spans import is_span
from lit_exseqreg.corpora.source import ReadOptions, Source
from lit_exseqreg.corpora.tables import column_key
from lit_exseqreg.corpora.tags import has_types, holds_tags, is_number, is_tag

# The names of fields, best first. A list under a text's name holds words too.
TEXT_KEYS = ("text", "sentence", "content", "full_text", "source_text", "raw_text", "data")
WORD_KEYS = ("tokens", "words", "tokenized_text", "sentences", "token", "word")
LABEL_KEYS = (
    *("ner_tags", "ner", "entities", "ents", "spans", "entity_mentions", "annotations"),
    *("annotation", "labels", "label", "tags", "tag"),
)

_UNREAD_FORMATS = {
    "paragraphs": "spaCy 2's training JSON; turn it into a DocBin with `spacy convert`",
    "passages": "BioC; export it as PubTator",
    "vertexset": "DocRED's JSON",
    "%feature_structures": "UIMA CAS JSON; export it as CoNLL 2002",
    "_views": "UIMA CAS JSON; export it as CoNLL 2002",
}
# Label Studio's controls that describe a span, and do not label it.
_REMARKS = ("choices", "textarea", "rating", "number")

_LIST_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d{1,9}(?!\d)"""
_FLAT_LIST = re.compile(rf"\[\s*(?:(?:{_LIST_ITEM})[\s,]*)*\]")
_STORED_FILE = re.compile(r"(/data/(upload|local-files)/|(s3|gs|azure-blob)://).*")


class Keys(NamedTuple):
    """The names of a record's text, words, and tags or spans. `None` if it lacks that field."""

    text: str | None
    words: str | None
    labels: str | None


def is_record(value: Any) -> bool:
    """Whether a JSON value is one example, as opposed to a collection of them."""
    if isinstance(value, dict):
        texts = (value[key] for key in value if column_key(key) in (*TEXT_KEYS, *WORD_KEYS))
        is_unread = any(column_key(key) in _UNREAD_FORMATS for key in value)
        return is_unread or is_task(value) or not all(map(_holds_records, texts))
    is_pair = isinstance(value, list) and len(value) == 2 and isinstance(value[0], str)
    return is_pair and isinstance(value[1], dict | list)


def _holds_records(value: Any) -> bool:
    if not isinstance(value, list) or not value or not is_record(value[0]):
        return False
    return isinstance(value[0], list) or "start" not in value[0]  # Prodigy's tokens have a text.


def is_task(value: Any) -> bool:
    """Whether a record is one of Label Studio's tasks."""
    return isinstance(value, dict) and isinstance(value.get("data"), dict)


def is_marked_done(fields: dict[str, Any]) -> bool:
    """Prodigy and Label Studio's JSON-MIN leave out the spans of a done example that has none."""
    return fields.get("answer") == "accept" or bool(fields.get("annotation_id"))


def flat_fields(record: Any, source: Source) -> dict[str, Any]:
    """A record as one mapping, whichever way its tool nests it."""
    if is_task(record):
        return _task_fields(record, source)
    if isinstance(record, dict):
        fields = {key: _parsed(key, v) if isinstance(v, str) else v for key, v in record.items()}
        return fields | _tagged_tokens(fields)
    if is_record(record):  # spaCy's pair of a text and its annotations.
        text, rest = record
        return {"text": text} | (rest if isinstance(rest, dict) else {"entities": rest})
    raise InputError(f'expected an object with "tokens" or a "text", not {shown(record)}')


def _parsed(name: str, cell: str) -> Any:
    """The list or object that a string holds in JSON or Python, or else the string."""
    text, value = cell.strip(), None
    if text[:1] + text[-1:] not in ("[]", "{}"):
        return cell
    with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        try:
            value = json.loads(text)
        except ValueError:
            # NumPy prints no commas, and Python would join its strings into one.
            if _FLAT_LIST.fullmatch(text):
                text = f"[{','.join(re.findall(_LIST_ITEM, text))}]"
            value = ast.literal_eval(text)
    is_words = isinstance(value, list) and value and all(isinstance(word, str) for word in value)
    is_value = isinstance(value, list | dict) and (is_words or column_key(name) not in TEXT_KEYS)
    return value if is_value else cell


def _tagged_tokens(fields: dict[str, Any]) -> dict[str, Any]:
    """Tokens such as `{"text": "Oslo", "tag": "B-LOC"}`, as a list of words and one of tags."""
    for key in filter(fields.get, WORD_KEYS):
        tokens = _objects(fields[key])
        if not tokens or any(map(fields.get, LABEL_KEYS)):
            continue
        word = next((name for name in ("text", *WORD_KEYS) if name in tokens[0]), "text")
        for name in filter(tokens[0].get, ("ner_tag", *LABEL_KEYS)):
            tags: list[Any] = [token.get(name) for token in tokens]
            if all(isinstance(tag, str) for tag in tags) and holds_tags(tags):
                return {key: [token.get(word) for token in tokens], name: tags}
    return {}


def _task_fields(task: dict[str, Any], source: Source) -> dict[str, Any]:
    """A task's data, with the spans of its ground truth or else of its first annotation."""
    annotations = _objects(task.get("annotations") or task.get("completions"))
    finished = [one for one in annotations if not one.get("was_cancelled")]
    finished.sort(key=lambda one: not one.get("ground_truth"))
    spans = [list(filter(_labels_a_span, _objects(one.get("result")))) for one in finished]
    source.note("set aside {} span{s} of further annotators", sum(map(len, spans[1:])))
    if not spans:
        results = (one.get("result") for one in _objects(task.get("predictions")))
        predicted = sum(map(_labels_a_span, _objects(next(results, None))))
        source.note("set aside {} predicted span{s} of tasks without an annotation", predicted)
    texts = {key: value for key, value in task["data"].items() if isinstance(value, str)}
    if all(map(_STORED_FILE.fullmatch, texts.values())) and texts:
        raise InputError("the task links to its text; put the text itself in place of the link")
    return texts | {"annotations": spans[0] if spans else None}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _labels_a_span(result: dict[str, Any]) -> bool:
    value = result.get("value")
    return isinstance(value, dict) and "start" in value and result.get("type") not in _REMARKS


def find_keys(fields: dict[str, Any], options: ReadOptions) -> Keys:
    """The fields that the user names, or else those with the usual names or contents."""
    spellings = {column_key(key): key for key, value in fields.items() if value is not None}

    def present(names: Iterable[str], kind: type = object) -> list[str]:
        keys = (spellings[name] for name in map(column_key, names) if name in spellings)
        return [key for key in keys if isinstance(fields[key], kind)]

    texts, words = present(TEXT_KEYS, str), present((*WORD_KEYS, *TEXT_KEYS), list)
    if text_column := options.use("text_column"):
        texts = present([text_column], str)
        words = words if texts else present([text_column], list)
    if label_column := options.use("label_column"):
        if column_key(label_column) not in map(column_key, fields) and not is_marked_done(fields):
            raise InputError(f"there is no field {label_column!r} among {shown([*fields])}")
        labels = spellings.get(column_key(label_column))
    else:
        labels = _usual_labels(fields, present(LABEL_KEYS)) or _other_labels(fields, words[:1])
    if texts and not labels and is_span(fields):
        raise InputError(
            "this format is not read: it has a row for each span; "
            'give each text one row, with a list of its spans under "entities"'
        )
    if not (texts or words):
        if unread := _UNREAD_FORMATS.keys() & spellings:
            raise InputError(f"this format is not read: it is {_UNREAD_FORMATS[min(unread)]}")
        if not text_column and (labels or is_marked_done(fields) or "annotations" in fields):
            # Label Studio leaves the text's name to the project.
            texts = sorted(present(spellings, str), key=lambda key: -len(fields[key].split()))
    if not (texts or words):
        raise InputError(
            f'found no "{text_column or "text"}" and no list of "tokens" among '
            f"{shown([*fields])}; name the field with --text-column"
        )
    return Keys(texts[0] if texts else None, words[0] if words else None, labels)


def note_unread_spans(fields: dict[str, Any], keys: Keys, source: Source) -> None:
    """Warns of what looks like annotations, in a record where none were recognised."""
    for key, value in fields.items():
        items = _objects(value)
        # Tokens and sentences have offsets too.
        is_tokens = (key == keys.words and keys.text) or column_key(key) == "sents"
        if items and not is_tokens and len(re.findall(r"': \d+[,}]", repr(items[0]))) > 1:
            name = shown(key).replace("{", "{{").replace("}", "}}")
            wanted = 'entities are read from a list with a "start", an "end" and a "label" for each'
            source.note(f"set aside {{}} item{{s}} of the field {name}; {wanted}", len(items))


def split_tags(text: str) -> list[str]:
    """The tags of a sentence that are written as one string."""
    return re.split(r"[\s,]+", text.strip())


def _usual_labels(fields: dict[str, Any], keys: list[str]) -> str | None:
    """The first of `keys` with entities. A single word or number is the class of the whole text."""

    def is_sequence(value: Any) -> bool:
        if not isinstance(value, str):
            return isinstance(value, list | dict)
        tags = split_tags(value)
        return value.startswith(("[", "{")) or (holds_tags(tags) and any(map(is_tag, tags)))

    keys = [key for key in keys if is_sequence(fields[key])]
    if keys and not fields[keys[0]]:
        return next((key for key in keys if _holds_spans(fields[key])), keys[0])
    return keys[0] if keys else None


def _other_labels(fields: dict[str, Any], word_keys: list[str]) -> str | None:
    """A field of any name, but for predictions, that holds spans or a tag for each word."""
    lengths = [len(fields[key]) for key in word_keys]
    for key, value in fields.items():
        if key in word_keys or not isinstance(value, list) or column_key(key).startswith("pred"):
            continue
        if _holds_spans(value):
            return key
        if len(value) in lengths:
            tags = [tag for tag in value if isinstance(tag, str)]
            is_named = re.search("(?<![a-z])(ner?|entity|bio|iob)|label", column_key(key))
            if is_named and all(map(is_number, value)):
                return key
            if holds_tags(tags) and (is_named or has_types(tags) or set(tags) == {"O"}):
                return key
    return None


def _holds_spans(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_span, value[:1]))
