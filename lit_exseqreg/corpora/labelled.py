"""Texts with one label each, for classification."""

import re
from collections.abc import Iterator, Sequence

from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence, locate_words
from lit_exseqreg.corpora.detection import binary_format, is_json
from lit_exseqreg.corpora.format import Format
from lit_exseqreg.corpora.lines import LineError, checked_string, composed, expected, shown
from lit_exseqreg.corpora.record_files import Dataset, Json, Parquet
from lit_exseqreg.corpora.records import Record, Records
from lit_exseqreg.corpora.tables import column_key, read_table
from lit_exseqreg.corpora.tags import is_number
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

_Row = tuple[int | str, dict[str, str]]


class LabelledTexts(Format):
    """Each text becomes a sentence with one region, which spans it."""

    def read(self) -> Iterator[Document]:
        source, container = self.source, self._container()
        if not (rows := list(map(self._row, container.records()) if container else self._rows())):
            return
        text = _column(rows, "text", source.options.use("text_column"))
        label = _column(rows, "label", source.options.use("label_column"))
        max_words = source.options.use("max_words")
        labels = [row.get(label, "").strip() for _, row in rows]
        self.tags.names = container.class_names.get(label, ()) if container else ()
        is_named = bool(self.tags.names or source.options.tag_names)
        if is_numbered := is_named and all(map(is_number, filter(None, labels))):
            source.options.use("tag_names")
        spellings: dict[str, str] = {}
        for number, ((place, row), given) in enumerate(zip(rows, labels, strict=True), 1):
            source.place, written = place, row.pop(text, "")
            if not (words := tokenize(written)):
                continue
            if not given:
                raise InputError(f"the text has no value for {label!r}")
            if name := self.tags.name(int(given)) if is_numbered else composed(given):
                name = spellings.setdefault(name.casefold(), name)
            if len(spellings) > _MOST_CLASSES:
                raise InputError(f"{label!r} has over {_MOST_CLASSES} different labels")
            if max_words and len(words) > max_words:
                words = words[:max_words]
                written = written[: locate_words(written, words)[-1][1]]
            regions = (Region.span(0, len(words), name),) if name else None
            sentence = Sentence(words, entities=regions, written=written)
            metadata = {key: value for key, value in row.items() if key not in ("", "id", label)}
            yield Document(row.get("id") or str(number), (sentence,), metadata)

    def _container(self) -> Records | None:
        source = self.source
        if source.dataset is not None:
            return Dataset(source)
        if binary_format(source):
            return Parquet(source)
        return Json(source) if is_json(source) else None

    def _row(self, record: Record) -> _Row:
        """A record's strings and whole numbers, as text."""
        self.source.place, row = record.place, {}
        if not isinstance(record.raw, dict):
            raise expected("an object with a text and a label", record.raw)
        for key, value in record.raw.items():
            if isinstance(value, list) and len(value) == 1:  # Doccano gives a label as a list.
                value = value[0]
            if isinstance(value, str | int):
                row[key] = checked_string(str(value), key)
        return record.place, row

    def _rows(self) -> Iterator[_Row]:
        lines = list(self.source.lines())
        filled = [(number, text) for number, text in lines if text.strip()]
        for pattern in _WITHOUT_HEADER:
            if all(pattern.fullmatch(text) for _, text in filled[:_HEAD_ROWS]):
                for number, text in filled:
                    if not (match := pattern.fullmatch(text)):
                        raise LineError(number, expected("a label and a text as above", text))
                    yield number, match.groupdict()
                return
        yield from read_table(lines, {*_USUAL_NAMES["text"], *_USUAL_NAMES["label"]}).rows


def _column(rows: Sequence[_Row], role: str, given: str | None) -> str:
    place, names = rows[0][0], [name for name in rows[0][1] if name]
    if given is not None:
        found = [name for name in names if column_key(name) == column_key(given)]
    else:
        found = [name for name in names if column_key(name) in _USUAL_NAMES[role]] or [
            name for name in names if _looks_like(role, [row.get(name, "") for _, row in rows])
        ]
    if len(found) != 1:
        problem = f"there is no column {given!r}" if given else f"the {role} column is not evident"
        raise LineError(place, f"{problem}; name one of {shown(names)} with --{role}-column")
    return found[0]


def _looks_like(role: str, values: Sequence[str]) -> bool:
    is_label = 1 < len(set(values)) <= min(_MOST_CLASSES, len(values) / 2)
    is_text = not is_label and sum(" " in value for value in values) > len(values) / 2
    return is_label if role == "label" else is_text
