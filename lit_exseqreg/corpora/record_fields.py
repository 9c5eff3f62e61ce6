"""Deciding, once for a file, which fields of its records hold the text, words and entities."""

import ast
import contextlib
import itertools
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.corpora.lines import expected, mostly, shown, unread_format
from lit_exseqreg.corpora.record_spans import mentions, roles
from lit_exseqreg.corpora.source import ReadOptions
from lit_exseqreg.corpora.tables import column_key
from lit_exseqreg.corpora.tags import has_types, holds_tags, is_number, is_tag

# The usual names of fields, best first. A list under a text's name holds words too.
TEXT_KEYS = ("text", "sentence", "content", "full_text", "source_text", "raw_text", "data", "input")
WORD_KEYS = ("tokens", "words", "tokenized_text", "sentences", "token", "word")
LABEL_KEYS = (
    *("ner_tags", "ner", "entities", "ents", "spans", "entity_mentions", "annotations"),
    *("annotation", "labels", "label", "tags", "tag"),
)
ID_KEYS = ("id", "_id", "doc_id", "doc_key", "document_id", "annotation_id")
CONTAINERS = ("data", "fields", "inputs")
"""The objects in which Label Studio and Argilla keep a record's text."""
RESPONSES = ".responses"
"""What Argilla adds to a question's name, for the list of its annotators' answers."""
SUGGESTED = re.compile(r"(?i)(?<![a-z])(pred(s|icted|ictions?)?|suggest\w*|drafts|model)(?![a-z])")
_ENTITY_NAME = r"(?<![a-z])(ner?|bio|iob|gold|output)(?![a-z])|entit|label|span|mention|annotation"

_UNREAD_FORMATS = {
    "paragraphs": "spaCy 2's training JSON; turn it into a DocBin with `spacy convert`",
    "passages": "BioC; export it as PubTator",
    "vertexset": "DocRED's JSON",
    "%feature_structures": "UIMA CAS JSON; export it as CoNLL 2002",
    "_views": "UIMA CAS JSON; export it as CoNLL 2002",
}
_NOT_GIVEN = ("draft", "discarded", "Edited", "Discarded")  # Argilla's statuses of an answer.
_LINKS = re.compile("(?i)relation|event|cluster|coref")  # These have offsets too.
_LIST_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d{1,9}(?!\d)"""
_FLAT_LIST = re.compile(rf"\[\s*(?:(?:{_LIST_ITEM})[\s,]*)*\]")
_STORED_FILE = re.compile(r"(/data/(upload|local-files)/|(s3|gs|azure-blob)://).*")

Fields = dict[str, Any]


class Keys(NamedTuple):
    """The names of the text, the words, and the tags or spans. `None` if a file lacks one."""

    text: str | None
    words: str | None
    labels: str | None


def is_record(value: Any) -> bool:
    """Whether a JSON value is one example, as opposed to a collection of them."""
    if isinstance(value, dict):
        keys = (*TEXT_KEYS, *WORD_KEYS, *CONTAINERS)
        texts = (value[key] for key in value if column_key(key) in keys)
        is_unread = any(column_key(key) in _UNREAD_FORMATS for key in value)
        is_chat = any(map(_is_labelling_chat, value.values()))
        return is_unread or is_chat or not all(map(_holds_records, texts))
    is_pair = isinstance(value, list) and len(value) == 2 and isinstance(value[0], str)
    return is_pair and isinstance(value[1], dict | list)


def _holds_records(value: Any) -> bool:
    if not isinstance(value, list) or not value or not is_record(value[0]):
        return False
    return isinstance(value[0], list) or "start" not in value[0]  # Prodigy's tokens have a text.


def _is_labelling_chat(value: Any) -> bool:
    """Whether this is a chat for training a language model, with a list or object as a reply."""
    replies = (
        turn.get("content", turn.get("value"))
        for turn in objects(value)
        if turn.get("role", turn.get("from")) in ("assistant", "gpt")
    )
    return any(isinstance(one, str) and parsed("", one) is not one for one in replies)


def is_marked_done(fields: Fields) -> bool:
    """Whether Prodigy or JSON-MIN calls a record finished. Both omit an empty list of spans."""
    return fields.get("answer") == "accept" or bool(fields.get("annotation_id"))


def flat_fields(record: Any) -> Fields:
    """A record as one mapping, whichever way its tool nests it."""
    if isinstance(record, list) and is_record(record):  # spaCy's pair of a text and annotations.
        text, rest = record
        record = {"text": text} | (rest if isinstance(rest, dict) else {"entities": rest})
    if not isinstance(record, dict):
        raise expected('an object with "tokens" or a "text"', record)
    fields = {key: parsed(key, v) if isinstance(v, str) else v for key, v in record.items()}
    if isinstance(data := fields.get("data"), dict) and {"annotations", "completions"} & {*fields}:
        # A task of Label Studio's. Any spans in its data were imported, and not yet checked.
        fields["data"] = {k: v for k, v in data.items() if k in WORD_KEYS or is_scalar(v)}
        fields["annotations"] = fields.pop("completions", None) or fields.get("annotations") or None
    for name in CONTAINERS:
        if isinstance(fields.get(name), dict):
            fields = fields.pop(name) | fields
    if isinstance(fields.get("responses"), dict):
        fields |= {key + RESPONSES: value for key, value in fields.pop("responses").items()}
    return fields | _tagged_tokens(fields)


def is_scalar(value: Any) -> bool:
    return isinstance(value, str | int | float)


def parsed(name: str, cell: str) -> Any:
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


def _tagged_tokens(fields: Fields) -> Fields:
    """Tokens such as `{"text": "Oslo", "tag": "B-LOC"}`, as a list of words and one of tags."""
    for key in filter(fields.get, WORD_KEYS):
        tokens = objects(fields[key])
        if not tokens or any(map(fields.get, LABEL_KEYS)):
            continue
        word = next((name for name in ("text", *WORD_KEYS) if name in tokens[0]), "text")
        for name in filter(tokens[0].get, ("ner_tag", *LABEL_KEYS)):
            tags: list[Any] = [token.get(name) for token in tokens]
            if all(isinstance(tag, str) for tag in tags) and holds_tags(tags):
                return {key: [token.get(word) for token in tokens], name: tags}
    return {}


def objects(value: Any) -> list[Fields]:
    """The dictionaries in a list whose first item is one; none for any other value."""
    is_listed = isinstance(value, list) and value and isinstance(value[0], dict)
    return [item for item in value if isinstance(item, dict)] if is_listed else []


def annotations(fields: Fields, key: str | None) -> list[Any]:
    """What each annotator who finished a record put in a field, with any ground truth first."""
    value = fields.get(key or "")
    if value in (None, "") or _is_unfinished(fields, key):
        return []
    answers = objects(value)
    if str(key).endswith(RESPONSES) and isinstance(value, list):
        statuses = itertools.chain(fields.get(f"{key}.status") or (), itertools.repeat(None))
        answers = [
            one if isinstance(one, dict) and "value" in one else {"value": one, "status": status}
            for one, status in zip(value, statuses, strict=False)
        ]
    elif answers and "user" in answers[0]:  # Early Doccano has all users' spans in one list.
        users = dict.fromkeys(str(span.get("user")) for span in answers)
        return [[span for span in answers if str(span.get("user")) == user] for user in users]
    elif not any("result" in one or "user_id" in one for one in answers) or (
        roles(answers[0]).keys() & {"start", "label"}  # These are spans that name their annotator.
    ):
        return [value]
    finished = [
        one
        for one in sorted(answers, key=lambda one: not one.get("ground_truth"))
        if not (one.get("was_cancelled") or one.get("skipped") or one.get("status") in _NOT_GIVEN)
    ]
    return [found for one in finished if (found := one.get("result", one.get("value"))) is not None]


def _is_unfinished(fields: Fields, key: Any) -> bool:
    """Whether the tool says that nobody finished a record, whatever spans it has."""
    return (
        ("lead_time" in fields and fields.get("annotation_id", 1) in (None, ""))  # JSON-MIN.
        or ("annotation_agent" in fields and fields.get("status") in _NOT_GIVEN)  # Argilla 1.
        or (f"{key}-suggestion" in fields and fields[key] == [])  # Argilla's feedback datasets.
        or fields.get("seen_by") == fields[key] == []  # LightTag.
    )


def as_tags(value: Any) -> list[Any] | None:
    """A value as a tag for each word, if it has that form. They may be joined in one string."""
    if isinstance(value, str):
        return re.split(r"[\s,]+", value.strip())
    if not isinstance(value, list) or not value:
        return None
    if all(isinstance(part, list) and all(isinstance(t, str) for t in part) for part in value):
        joined = [tag for sentence in value for tag in sentence]
        return joined if holds_tags(joined) else None
    return None if isinstance(value[0], list | tuple | dict) else value


def is_about_entities(key: str) -> bool:
    return key.endswith(RESPONSES) or bool(re.search(_ENTITY_NAME, key, re.IGNORECASE))


def may_be_annotation(key: str, fields: Fields, keys: Keys) -> bool:
    """Whether a field holds entities or, in a file where none are found, looks as if it might."""
    has_offsets = len(re.findall(r"': \d+[,}]", repr(objects(fields[key])[:1]))) > 1
    items = fields[key] if isinstance(fields[key], list) else ()
    text = str(fields.get(keys.text or ""))
    quotes_text = bool(items) and all(isinstance(one, str) and one in text for one in items)
    has_signs = has_offsets or quotes_text or is_about_entities(key) or _is_labelling_chat(items)
    is_alike = has_signs and annotations(fields, key)
    is_other = key == "sents" or f"{RESPONSES}." in key
    return bool(is_alike and not (keys.labels or is_other)) or _holds_entities(key, [fields], keys)


def _holds_entities(key: str, records: Sequence[Fields], keys: Keys) -> bool:
    """Whether a field holds spans or entity tags in some of these records."""
    is_usual = column_key(key) in LABEL_KEYS
    is_named = is_usual or is_about_entities(key)
    if _LINKS.search(key):
        return False
    tags, fit_words = [], []
    for fields in records:
        for value in filter(None, annotations(fields, key)[:1]):
            text = str(fields.get(keys.text or "") or fields.get(keys.words or "")).lower()
            if (found := as_tags(value)) is not None:
                words = fields.get(keys.words or "")
                words = words if isinstance(words, list) else text.split()
                fit_words.append(len(found) == len(words) and isinstance(value, list))
                tags += found
                continue
            with contextlib.suppress(InputError):
                spans = itertools.islice(mentions(value), 20)
                for ranges, label, quote, _ in spans:
                    if label is not None and (ranges or (is_named and str(quote).lower() in text)):
                        return True
    if not tags or not (is_usual or mostly(fit_words)):
        return False
    if all(is_number(tag) or tag is None for tag in tags):
        return is_named and (mostly(fit_words) or len(tags) > len(fit_words))
    names = [tag for tag in tags if isinstance(tag, str)]
    return holds_tags(names) and (is_named or has_types(names) or all(map(is_tag, names)))


def find_keys(records: Sequence[Fields], options: ReadOptions) -> Keys:
    """The fields that the user names, or else those with the usual names or contents."""
    spellings = {column_key(key): key for fields in records for key in fields}

    def present(names: Iterable[str], kind: Any = object) -> list[str]:
        keys = (spellings[name] for name in map(column_key, names) if name in spellings)
        return [key for key in keys if any(isinstance(one.get(key), kind) for one in records)]

    texts, words = present(TEXT_KEYS, str), present((*WORD_KEYS, *TEXT_KEYS), list)
    if text_column := options.use("text_column"):
        texts = present([text_column], str)
        words = words if texts else present([text_column], list)
    keys, first = Keys(next(iter(texts), None), next(iter(words), None), None), records[0]
    if not (texts or words) and (unread := _UNREAD_FORMATS.keys() & spellings):
        raise unread_format(_UNREAD_FORMATS[min(unread)])
    if not (texts or words) and any(map(_is_labelling_chat, first.values())):
        raise unread_format('a chat; put each text under "text" and its reply under "entities"')
    if given := options.use("label_column"):
        if not (found := present([given + RESPONSES, given])):
            raise InputError(f"there is no field {given!r} among {shown([*first])}")
    else:
        gold = [key for key in spellings.values() if key not in keys and not SUGGESTED.search(key)]
        found = _best([key for key in gold if _holds_entities(key, records, keys)], records)
        # A field with a usual name may be empty throughout, or hold something to be refused.
        damaged = [k for k in present(LABEL_KEYS, str) if str(first.get(k))[:1] in ("[", "{")]
        found = found or present(LABEL_KEYS, list | dict) or damaged
    if texts and not found and {"start", "end", "label"} <= roles(first).keys():
        raise unread_format("a table with a row for each span; give each text one row and a list")
    is_export = found or is_marked_done(first) or "annotations" in first
    if not (texts or words or text_column) and is_export:  # Each project names its own text.
        spaces = {
            k: sum(str(f.get(k)).count(" ") for f in records) for k in present(spellings, str)
        }
        texts = sorted(spaces, key=lambda key: -spaces[key])
    if not (texts or words):
        raise no_text_error(first, text_column)
    if texts and _STORED_FILE.fullmatch(str(first.get(texts[0]))):
        raise InputError("the task links to its text; put the text itself in place of the link")
    return Keys(next(iter(texts), None), keys.words, next(iter(found), None))


def no_text_error(fields: Fields, name: str | None) -> InputError:
    wanted = f'"{name or "text"}" and no list of "tokens"'
    return InputError(f"found no {wanted} among {shown([*fields])}; name one with --text-column")


def _best(keys: list[str], records: Sequence[Fields]) -> list[str]:
    """Of several fields with entities, those with the most usual name. They must agree."""
    complete = [fields for fields in records if all(key in fields for key in keys)] or records

    def content(key: str) -> str:
        values = (value for fields in complete for value in annotations(fields, key)[:1])
        return repr([as_tags(value) or [one[:2] for one in mentions(value)] for value in values])

    usual = [key for name in LABEL_KEYS for key in keys if column_key(key) == name]
    if "annotation_id" in records[0]:  # JSON-MIN mixes the answers with any imported spans.
        usual = []
    best = usual[:1] or [key for key in keys if re.search("(?i)gold|true|correct", key)] or keys
    if len(best) > 1 and len(set(map(content, best))) > 1:
        raise InputError(f"the fields {best} all hold entities; choose one with --label-column")
    return best
