"""What records come in: JSON, JSON Lines, tables, Parquet and Hugging Face datasets."""

import contextlib
import functools
import io
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lit_exseqreg.core.errors import InputError, import_extra
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.format import Copy
from lit_exseqreg.corpora.lines import Line, LineError, shown
from lit_exseqreg.corpora.record_fields import LABEL_KEYS, TEXT_KEYS, WORD_KEYS, is_record
from lit_exseqreg.corpora.record_writing import added_records
from lit_exseqreg.corpora.records import NAMES_KEY, Record, Records
from lit_exseqreg.corpora.source import HEAD_LINES, ReadOptions
from lit_exseqreg.corpora.tables import Table, column_key, join_row, read_table

RECORD_SUFFIXES = (".jsonl", ".json", ".parquet")

# A whole export is often one line.
_JSON_LINE_CHARACTERS = 1_000_000_000
_VALUE_START = re.compile(r"[^\s\ufeff]")
_pyarrow = functools.partial(import_extra, "pyarrow.parquet", "Parquet needs", "parquet")
_to_json = functools.partial(json.dumps, ensure_ascii=False, default=str)


def encode_records(records: list[Any], suffix: str, schema: Any = None) -> bytes:
    """A file of one of the `RECORD_SUFFIXES`. `schema` is for Parquet."""
    if suffix != ".parquet":
        lines = list(map(_to_json, records))
        text = "[" + ",\n".join(lines) + "]" if suffix == ".json" else "\n".join(lines)
        return f"{text}\n".encode(errors="backslashreplace")
    pyarrow, stream = _pyarrow(), io.BytesIO()
    try:
        if schema is None:  # Otherwise the columns would be those of the first record.
            schema = pyarrow.schema(pyarrow.array(records).type)
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records, schema), stream)
    except (pyarrow.ArrowException, TypeError) as error:
        raise InputError(f"the records do not fit Parquet ({error}); name a .jsonl file") from None
    return stream.getvalue()


class RecordFile(Records):
    """Records can be copied, field for field, to any of the `RECORD_SUFFIXES`."""

    suffixes: Sequence[str] = RECORD_SUFFIXES
    schema: Any = None

    def write(self, copy: Copy) -> dict[Path, bytes]:
        own = copy.selected((one.extent[0], one.raw) for one in self.records())
        suffix = copy.out.suffix.lower()
        records = [one for one in own if is_record(one) or NAMES_KEY not in one]
        records += added_records(self, copy.added)
        if suffix not in RECORD_SUFFIXES:
            suffix = ".parquet" if isinstance(self, Parquet) else ".jsonl"
        if self.tags.names and not (suffix == ".parquet" and self.schema):
            records.insert(0, {NAMES_KEY: self.tags.names})
        return {copy.out: encode_records(records, suffix, self.schema)}


class Json(RecordFile):
    """JSON Lines, or one JSON list of records, which may stand under a key."""

    def records(self) -> Iterator[Record]:
        values = self._values()
        first = list(itertools.islice(values, 2))
        self._listed = _record_list(first[0][1]) if len(first) == 1 else None
        if self._listed is not None:
            for at, record in enumerate(self._listed):
                yield from [] if record is None else [Record(f"record {at + 1}", [at], record)]
        else:
            for at, (line, record) in enumerate(itertools.chain(first, values)):
                yield Record(line, [at], record)

    def _values(self) -> Iterator[tuple[int, Any]]:
        lines = self.source.lines(_JSON_LINE_CHARACTERS)
        is_first = True
        for number, text in (line for line in lines if line[1].strip()):
            try:
                values = list(_json_values(number, text))
            except LineError:
                if not is_first:
                    raise
                # The first value runs over several lines.
                values = list(_json_values(number, "\n".join([text, *(rest for _, rest in lines)])))
            is_first = False
            yield from values

    def write(self, copy: Copy) -> dict[Path, bytes]:
        own = {".jsonl" if self._listed is None else ".json", self.source.path.suffix.lower()}
        if (suffix := copy.out.suffix.lower()) in {*RECORD_SUFFIXES} - own:
            return super().write(copy)
        text = self.source.text()
        places = list(self._places(text))
        first, last = places[0][0], places[-1][1]
        pieces = [text[first:last]]
        if copy.kept is not None:
            names = [places[0]] * (NAMES_KEY in text[slice(*places[0])])
            pieces = [text[a:b] for a, b in sorted({*names, *copy.selected(enumerate(places))})]
        pieces += map(_to_json, added_records(self, copy.added))
        # A .json file with a single record must become a list, to stay valid JSON.
        is_new_list = self._listed is None and len(places) == 1 < len(pieces) and suffix == ".json"
        comma = "," * (self._listed is not None or is_new_list)
        body = (comma + ("\r\n" if "\r\n" in text else "\n")).join(pieces)
        text = text[:first] + (f"[{body}]" if is_new_list else body) + text[last:]
        return {copy.out: self.source.encode(text)}

    def _places(self, text: str) -> Iterator[tuple[int, int]]:
        """Where each record starts and ends in the file's text."""
        decode, end = json.JSONDecoder().raw_decode, 0
        for bracket in re.finditer(r"\[\s*(?=[\[{n])", text) if self._listed else ():
            with contextlib.suppress(ValueError):
                if [decode(text, end := bracket.end())[0]] == (self._listed or [])[:1]:
                    break
        following = re.compile(r"[^\s\ufeff,]")
        while (start := following.search(text, end)) and start[0] != "]":
            yield start.start(), (end := decode(text, start.start())[1])


def _json_values(number: int, text: str) -> Iterator[tuple[int, Any]]:
    """The JSON values in a text that starts on line `number`, each with its own line."""
    decoder, end, line, counted = json.JSONDecoder(), 0, number, 0
    while start := _VALUE_START.search(text, end):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            near = shown(text[max(error.pos - 20, 0) : error.pos + 20])
            cause = f"this is not valid JSON ({error.msg.removesuffix(' at')} near {near})"
            raise LineError(number + error.lineno - 1, cause) from None
        except (ValueError, RecursionError):
            raise LineError(line, "this is not valid JSON (too large a value)") from None
        yield line, value


def _record_list(value: Any, depth: int = 2) -> list[Any] | None:
    """The one list of records in a file's only value."""
    if is_record(value):
        return None
    if isinstance(value, list):
        return value
    inner = value.values() if isinstance(value, dict) and depth else ()
    lists = filter(None, (_record_list(one, depth - 1) for one in inner))
    found = [listed for listed in lists if any(map(is_record, listed[:5]))]
    return found[0] if len(found) == 1 else None


def record_table(lines: Sequence[Line], options: ReadOptions) -> Table:
    usual = [*TEXT_KEYS, *WORD_KEYS, *LABEL_KEYS, *map(column_key, options.columns)]
    return read_table(lines, usual)


class RecordTable(RecordFile):
    """CSV or TSV with a row for each text. A cell may hold a list, in JSON or in Python."""

    def records(self) -> Iterator[Record]:
        self._table = record_table(list(self.source.lines()), self.source.options)
        self.header_lines = self._table.header_line
        self.suffixes = (*RECORD_SUFFIXES, ".tsv" if self._table.separator == "\t" else ".csv")
        for number, row in self._table.rows:
            lines = range(number, number + 1 + "".join(row.values()).count("\n"))
            yield Record(number, lines, {name: cell for name, cell in row.items() if name})

    def write(self, copy: Copy) -> dict[Path, bytes]:
        base = RecordFile if copy.out.suffix.lower() in RECORD_SUFFIXES else Records
        return base.write(self, copy)

    def lines_of(self, sentence: Sentence, number: int) -> list[str]:
        [record] = added_records(self, [sentence], number)
        return [join_row((record.get(name) for name in self._table.names), self._table.separator)]


def _class_names(feature: Any) -> Sequence[str]:
    """The names of the `ClassLabel` within one of Hugging Face's feature descriptions."""
    if isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
        return [name for name in feature.get("names") or () if isinstance(name, str)]
    parts = feature.values() if isinstance(feature, dict) else feature
    found = map(_class_names, parts) if isinstance(feature, dict | list) else ()
    return next(filter(None, found), ())


class Parquet(RecordFile):
    """Parquet, in whose metadata Hugging Face keeps the names of numbered tags."""

    def records(self) -> Iterator[Record]:
        pyarrow = _pyarrow()
        try:
            with self.source.open_bytes() as stream:
                file = pyarrow.parquet.ParquetFile(stream)
                self.schema = file.schema_arrow
                with contextlib.suppress(LookupError, TypeError, ValueError):
                    described = json.loads(self.schema.metadata[b"huggingface"])["info"]["features"]
                    self.class_names = {key: _class_names(described[key]) for key in described}
                rows = (row for batch in file.iter_batches(HEAD_LINES) for row in batch.to_pylist())
                yield from (Record(f"row {at}", [at], row) for at, row in enumerate(rows, 1))
        except (pyarrow.ArrowException, OSError) as error:
            raise InputError(f"this is not Parquet, or it is damaged ({error})") from None


def is_dataset(value: object) -> bool:
    """Whether `value` is a Hugging Face `Dataset` or `IterableDataset`."""
    return all(hasattr(value, name) for name in ("features", "with_format", "__iter__"))


class Dataset(RecordFile):
    """A Hugging Face dataset in memory."""

    def records(self) -> Iterator[Record]:
        dataset: Any = self.source.dataset
        if dataset.features:
            self.schema, described = dataset.features.arrow_schema, dataset.features.to_dict()
            self.class_names = {key: _class_names(described[key]) for key in described}
        return (Record(f"row {at}", [at], row) for at, row in enumerate(dataset.with_format(None)))
