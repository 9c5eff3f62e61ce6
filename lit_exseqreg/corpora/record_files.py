"""What records come in: JSON, JSON Lines, tables, Parquet and Hugging Face datasets."""

import contextlib
import functools
import io
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from lit_exseqreg.core.errors import InputError, missing_extra
from lit_exseqreg.corpora.lines import Line, LineError, shown
from lit_exseqreg.corpora.record_fields import LABEL_KEYS, TEXT_KEYS, WORD_KEYS, is_record
from lit_exseqreg.corpora.records import NAMES_KEY, Record, Records
from lit_exseqreg.corpora.source import HEAD_LINES, ReadOptions
from lit_exseqreg.corpora.tables import Table, column_key, join_row, read_table

# A whole export is often one line.
_JSON_LINE_CHARACTERS = 1_000_000_000
_SPACE = re.compile(r"\s*")
_to_json = functools.partial(json.dumps, ensure_ascii=False)


class Json(Records):
    """JSON Lines, or one JSON list of records, which may stand under a key."""

    _path: list[str] | None = None  # The keys that lead to the list; `None` for JSON Lines.

    def records(self) -> Iterator[Record]:
        values = self._values()
        first = list(itertools.islice(values, 2))
        if len(first) == 1 and (found := _record_list(first[0][1])):
            self._path, records = found
            numbered = enumerate(records, 1)
            yield from ((f"record {at}", record) for at, record in numbered if record is not None)
        else:
            yield from itertools.chain(first, values)

    def _values(self) -> Iterator[tuple[int, Any]]:
        lines = self.source.lines(_JSON_LINE_CHARACTERS)
        is_first = True
        for number, text in lines:
            if not text.strip():
                continue
            try:
                values = list(_json_values(number, text))
            except LineError:
                if not is_first:
                    raise
                # The first value runs over several lines.
                values = list(_json_values(number, "\n".join([text, *(rest for _, rest in lines)])))
            is_first = False
            yield from values

    def encode(self, records: list[Any]) -> bytes:
        if self.has_names_line:
            records = [{NAMES_KEY: self.tags.names}, *records]
        if self._path is not None:
            value: Any = records
            for key in reversed(self._path):
                value = {key: value}
            records = [value]
        return self.source.encode_lines(map(_to_json, records))


def _json_values(number: int, text: str) -> Iterator[tuple[int, Any]]:
    """The JSON values in a text that starts on line `number`, each with its own line."""
    decoder, start, line, counted = json.JSONDecoder(), 0, number, 0
    while (start := _SPACE.match(text, start).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, start = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            near = shown(text[max(error.pos - 20, 0) : error.pos + 20])
            cause = f"this is not valid JSON ({error.msg.removesuffix(' at')} near {near})"
            raise LineError(number + error.lineno - 1, cause) from None
        except (ValueError, RecursionError):
            raise LineError(line, "this is not valid JSON (too large a value)") from None
        yield line, value


def _record_list(value: Any, depth: int = 2) -> tuple[list[str], list[Any]] | None:
    """The one list of records in a file's only value, and the keys that lead to it."""
    if is_record(value):
        return None
    if isinstance(value, list):
        return [], value
    found = []
    for key, inner in value.items() if isinstance(value, dict) and depth else ():
        if (listed := _record_list(inner, depth - 1)) and any(map(is_record, listed[1][:5])):
            found.append(([key, *listed[0]], listed[1]))
    return found[0] if len(found) == 1 else None


def record_table(lines: Sequence[Line], options: ReadOptions) -> Table:
    given = [column_key(name) for name in (options.text_column, options.label_column) if name]
    return read_table(lines, [*TEXT_KEYS, *WORD_KEYS, *LABEL_KEYS, *given])


class RecordTable(Records):
    """CSV or TSV with a row for each text. A cell may hold a list, in JSON or in Python."""

    def records(self) -> Iterator[Record]:
        self._table = record_table(list(self.source.lines()), self.source.options)
        for number, row in self._table.rows:
            yield number, {name: cell for name, cell in row.items() if name}

    def encode(self, records: list[Any]) -> bytes:
        rows = [list(records[0]), *(record.values() for record in records)] if records else []
        rows = [
            [_to_json(cell) if isinstance(cell, list) else cell for cell in row] for row in rows
        ]
        return self.source.encode_lines(join_row(row, self._table.separator) for row in rows)


def _class_names(feature: Any) -> Sequence[str]:
    """The names of the `ClassLabel` within one of Hugging Face's feature descriptions."""
    if isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
        return [name for name in feature.get("names") or () if isinstance(name, str)]
    parts = feature.values() if isinstance(feature, dict) else feature
    found = map(_class_names, parts) if isinstance(feature, dict | list) else ()
    return next(filter(None, found), ())


def _pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise missing_extra("Parquet needs", "parquet") from None
    return pyarrow


class Parquet(Records):
    """Parquet, in whose metadata Hugging Face keeps the names of numbered tags."""

    def records(self) -> Iterator[Record]:
        pyarrow = _pyarrow()
        self._features: dict[str, Any] = {}
        try:
            with self.source.open_bytes() as stream:
                file = pyarrow.parquet.ParquetFile(stream)
                with contextlib.suppress(LookupError, TypeError, ValueError):
                    described = json.loads(file.schema_arrow.metadata[b"huggingface"])
                    self._features = dict(described["info"]["features"])
                rows = (row for batch in file.iter_batches(HEAD_LINES) for row in batch.to_pylist())
                yield from ((f"row {number}", row) for number, row in enumerate(rows, 1))
        except (pyarrow.ArrowException, OSError) as error:
            raise InputError(f"this is not Parquet, or it is damaged ({error})") from None

    def class_names(self, key: str) -> Sequence[str]:
        return _class_names(self._features.get(key))

    def encode(self, records: list[Any]) -> bytes:
        pyarrow, stream = _pyarrow(), io.BytesIO()
        table = pyarrow.Table.from_pylist(records)
        features = {key: self._features[key] for key in table.column_names if self.class_names(key)}
        described = {"huggingface": json.dumps({"info": {"features": features}})}
        pyarrow.parquet.write_table(table.replace_schema_metadata(described), stream)
        return stream.getvalue()


def is_dataset(value: object) -> bool:
    """Whether `value` is a Hugging Face `Dataset` or `IterableDataset`."""
    return all(hasattr(value, name) for name in ("features", "with_format", "__iter__"))


class Dataset(Json):
    """A Hugging Face dataset in memory. `render` writes JSON Lines."""

    def records(self) -> Iterator[Record]:
        dataset: Any = self.source.dataset
        self._features = dataset.features.to_dict() if dataset.features else {}
        return ((f"row {at}", row) for at, row in enumerate(dataset.with_format(None)))

    def class_names(self, key: str) -> Sequence[str]:
        return _class_names(self._features.get(key))

    def encode(self, records: list[Any]) -> bytes:
        self.has_names_line = bool(self.tags.names)
        return super().encode(records)
