"""Texts with one label each, from CSV, TSV or JSON Lines files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.corpora.json_values import parse_object, strings
from lit_exseqreg.corpora.lines import Line, LineError, at_line, shown
from lit_exseqreg.corpora.loading import read_source
from lit_exseqreg.corpora.tables import Record, read_table
from lit_exseqreg.text.tokenizer import tokenize

_USUAL_NAMES = {
    "text": ("text", "sentence", "comment_text", "comment", "review", "content", "tweet"),
    "label": ("label", "labels", "class", "target", "sentiment", "toxic", "category"),
}
_WITHOUT_HEADER = (
    re.compile(r"\s*__label__(?P<label>\S+)[ \t]+(?!__label__)(?P<text>\S.*)"),
    re.compile(r"\s*(?P<label>\d+)[ \t]+(?P<text>\S[^\t]*)"),
    re.compile(r"(?P<text>[^\t]+)\t(?P<label>\d+)\s*"),
)
_MOST_CLASSES = 50
_HEAD_ROWS = 50


def load_labelled(
    source: str | Path,
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    max_words: int | None = None,
    encoding: str = "utf-8",
) -> list[Sentence]:
    """Reads texts for classification. Each becomes a sentence with one region, which spans it.

    Args:
        source: A table with a header row, JSON Lines, lines that start with a numeric or
            `__label__` label, or a catalogue entry such as `sst2:train`.
        text_column: Needed unless it has a usual name or is the only column of running text.
        label_column: Needed unless it has a usual name or is the only column with few values.
        max_words: Longer texts are cut to this many words.
    """

    def read(lines: Iterable[Line], _: Path) -> Iterator[Sentence]:
        records = _records([*lines])
        if not records:
            return
        text = _column(records, "text", text_column)
        label = _column(records, "label", label_column)
        spellings: dict[str, str] = {}
        for number, values in records:
            with at_line(number):
                words = tokenize(values.get(text, ""))[:max_words]
                name = values.get(label, "").strip()
                if words and not name:
                    raise InputError(f"the text has no value for {label!r}")
                if words:
                    name = spellings.setdefault(name.casefold(), name)
                    if len(spellings) > _MOST_CLASSES:
                        raise InputError(f"{label!r} has over {_MOST_CLASSES} different labels")
                    yield Sentence(words, entities=(Region.span(0, len(words), name),))

    return list(read_source(source, encoding, read))


def _records(lines: Sequence[Line]) -> list[Record]:
    filled = [(number, text) for number, text in lines if text.strip()]
    if not filled or filled[0][1].lstrip().startswith("{"):
        return [_json_record(*line) for line in filled]
    for pattern in _WITHOUT_HEADER:
        if all(pattern.fullmatch(text) for _, text in filled[:_HEAD_ROWS]):
            return [_matched(*line, pattern) for line in filled]
    return read_table(lines, {*_USUAL_NAMES["text"], *_USUAL_NAMES["label"]})


def _json_record(number: int, text: str) -> Record:
    with at_line(number):
        record = parse_object(text)
        scalars = {key: value for key, value in record.items() if isinstance(value, str | int)}
        return number, {key.lower(): strings([str(v)], key)[0] for key, v in scalars.items()}


def _matched(number: int, text: str, pattern: re.Pattern[str]) -> Record:
    if (match := pattern.fullmatch(text)) is None:
        raise LineError(number, f"expected a label and a text as above, not {shown(text)}")
    return number, match.groupdict()


def _column(records: Sequence[Record], role: str, given: str | None) -> str:
    number, names = records[0][0], [name for name in records[0][1] if name]
    if given is not None:
        found = [name for name in names if name == given.strip().lower()]
    else:
        found = [name for name in names if name in _USUAL_NAMES[role]] or [
            name for name in names if _looks_like(role, [row.get(name, "") for _, row in records])
        ]
    if len(found) != 1:
        problem = f"there is no column {given!r}" if given else f"the {role} column is not evident"
        raise LineError(
            number, f"{problem}; name one of {shown(', '.join(names))} with --{role}-column"
        )
    return found[0]


def _looks_like(role: str, values: Sequence[str]) -> bool:
    is_label = 1 < len(set(values)) <= min(_MOST_CLASSES, len(values) / 2)
    is_text = not is_label and sum(" " in value for value in values) > len(values) / 2
    return is_label if role == "label" else is_text
