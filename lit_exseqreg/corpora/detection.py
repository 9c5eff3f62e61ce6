"""The formats that are read, and how a file's first bytes and lines tell them apart."""

import contextlib
import itertools
import re
import zlib
from collections.abc import Sequence

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.corpora import analysed, inline, record_files, standoff, treebank
from lit_exseqreg.corpora.analysed import is_analysis
from lit_exseqreg.corpora.columns import Columns, no_tags_message
from lit_exseqreg.corpora.format import COLUMN_SUFFIXES, Format, PlainText
from lit_exseqreg.corpora.layout import WORD_NUMBER, Layout, find_layout
from lit_exseqreg.corpora.lines import Line, LineError, mostly, split_fields, unread_format
from lit_exseqreg.corpora.record_fields import LABEL_KEYS, TEXT_KEYS, WORD_KEYS
from lit_exseqreg.corpora.source import Source
from lit_exseqreg.corpora.tables import column_key
from lit_exseqreg.corpora.tags import is_tag
from lit_exseqreg.corpora.webanno import WebAnno

READERS: dict[str, type[Format]] = {
    "conll": Columns,
    "conllu": treebank.Treebank,
    "gungor": analysed.Gungor,
    "trmor": analysed.TrMor,
    "inline": inline.Inline,
    "enamex": inline.Enamex,
    "webanno": WebAnno,
    "json": record_files.Json,
    "jsonl": record_files.Json,
    "table": record_files.RecordTable,
    "parquet": record_files.Parquet,
    "brat": standoff.Brat,
    "pubtator": standoff.PubTator,
    "docbin": standoff.DocBin,
    "text": PlainText,
}

_UNREAD_BYTES = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "Excel, Word or a ZIP archive; save it as CSV or unpack it",
    rb"\x1f\x8b|.{257}ustar\x00": "a gzip or tar archive; unpack it",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "an archive; unpack it",
    rb"ARROW1|\xff\xff\xff\xff": "in Arrow's format; open it with `datasets` and pass the Dataset",
    rb"%PDF-|\{\\rtf": "a PDF or RTF; save its text",
    rb"\x80[\x02-\x05]": "a pickle, which could run code; save the data as JSON",
}
_UNREAD_TEXTS = {
    r"#FORMAT=WebAnno|# webanno": "WebAnno TSV 2; export it as WebAnno TSV 3",
    r"#begin document": "CoNLL-2012 with bracketed entities; convert it to IOB tags",
    r"<\?xml|<(TEI|collection|xmi:XMI|corpus)\b": "XML; export it as CoNLL, brat or JSON",
    r"(?i)<!doctype|<html": "HTML; if it was downloaded, fetch the raw file",
    r"version https://git-lfs": "a Git LFS pointer; run `git lfs pull`",
}
# What would otherwise pass for prose, with its annotations as words.
_UNREAD_PROSE = {
    r"<(START:\w+> |/(PER|LOC|ORG)\w*>)": "text with entity markup, as in OpenNLP",
    r"\{\s*['\"](entities|tokens|text)['\"]\s*:": "Python data or damaged JSON",
    r"^(\S+[/|_][A-Z$.,:]{1,6} ){3}": "text with parts of speech, and no entity tags",
}
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19]")

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*("|\}|$)|\s*\[\s*(["\[\]]|$)')
_TYPED_TAG = re.compile(r"(^|[\s,;|/])[BIESLU]-[A-Z]{3,}(?![^\s,;])")
_LAST_TAG = re.compile(r"(^|[ ,;])(O|[BI]-[A-Z]\w\w+)$")
_TEXT_AND_TAGS = re.compile(r"[^\t\n ]+ [^\t\n]+\t(O|[BI]-\S+) (O|[BI]-\S+)(\s|$)")
# Several words, a list, or a long run of a script that has no spaces.
_TEXT_CELL = re.compile(r"\S\s+\S|^\[.+\]$|\w{12}")
_SPANS_CELL = re.compile(r"\[\s*[\[{(]")
_CELL_BREAK = re.compile("[ ,;]+")
_TABLE_SUFFIXES = (".tsv", ".csv")
_COLUMN_SUFFIXES = (*COLUMN_SUFFIXES, ".conllu", *_TABLE_SUFFIXES)


def binary_format(source: Source) -> str | None:
    """`parquet` or `docbin`, or `None` for text. Any other binary file is refused by name."""
    start = source.first_bytes
    if re.match(rb"PAR1[\x00-\x1f]", start):
        return "parquet"
    with contextlib.suppress(zlib.error):
        # A DocBin is a compressed map, whose first key is one of these.
        if re.search(b"version|attrs", zlib.decompressobj().decompress(start, 20)):
            return "docbin"
    for pattern, description in _UNREAD_BYTES.items():
        if re.match(pattern, start, re.DOTALL):
            raise unread_format(description)
    # UTF-16 and UTF-32 are full of zero bytes too, and need only `--encoding`.
    is_wide = source.options.encoding or re.match(rb"\xff\xfe|\xfe\xff|(.\0){8}", start)
    if 50 * len(_CONTROL_BYTE.findall(start)) > len(start) and not is_wide:
        raise InputError("this is a binary file, in no format that is read")
    return None


def is_json(source: Source) -> bool:
    with source.open_text() as stream:
        start = stream.read(len(source.first_bytes)).lstrip("\ufeff")
    lines = [text for text in start.splitlines() if text.strip()][:2]
    # A column file's first word may be a brace.
    is_row = [len(text) < 100 and is_tag(text.split()[-1]) for text in lines]
    return any(_JSON_START.match(t) and not row for t, row in zip(lines, is_row, strict=True))


def detect_format(source: Source) -> str:
    """Tells the format from the content. The suffix matters only for what could pass for prose."""
    if standoff.brat_annotations(source.path):
        return "brat"
    if binary := binary_format(source):
        return binary
    if is_json(source):
        return "json"
    lines = [line for line in source.head if line[1].strip()]
    if not lines:
        return "text"
    start, suffix = "\n".join(text for _, text in lines[:20]).lstrip(), source.path.suffix.lower()
    if start.startswith("#FORMAT=WebAnno TSV 3"):
        return "webanno"
    if any(inline.ENAMEX_START.search(text) for _, text in lines) and not _is_record_table(source):
        return "enamex"
    for pattern, description in _UNREAD_TEXTS.items():
        if re.match(pattern, start) and not is_tag(lines[0][1].split()[-1]):
            raise LineError(lines[0][0], unread_format(description))
    if standoff.PUBTATOR_TITLE.match(start):
        return "pubtator"
    if re.match(r"T\d+\t\S+ \d+ \d+[\t;]", start):
        return "brat"
    if _TEXT_AND_TAGS.match(start):
        cause = "a table of texts and their tags needs a header, such as 'text\\tlabels'"
        raise LineError(lines[0][0], cause)
    if _is_record_table(source):
        return "table"
    rows = [split_fields(text) for _, text in lines if not text.startswith("#")]
    if found := _word_format(source, lines, rows):
        return found
    if suffix in (".jsonl", ".json"):
        return "json"
    for pattern, description in _UNREAD_PROSE.items():
        if number := next((at for at, text in lines[:20] if re.search(pattern, text)), None):
            advice = "save it as JSON or CoNLL or, if it is plain text, pass --format text"
            raise LineError(number, unread_format(f"{description}; {advice}"))
    _refuse_tables(lines)
    # A list of words, one on each line, has blank lines between its sentences.
    has_blank_lines = any(not text.strip() for _, text in source.head[:-1])
    if suffix in _COLUMN_SUFFIXES or (has_blank_lines and mostly(len(row) == 1 for row in rows)):
        return "conll"
    return "text"


def _word_format(source: Source, lines: Sequence[Line], rows: Sequence[list[str]]) -> str | None:
    """The format, if it is one of those that annotate each word."""
    notation = inline.find_notation(source.head)
    if notation and (notation.separator == "/" or any(len(row) > 1 for row in rows)):
        return "inline"
    layout = find_layout(source.head, source.options)
    is_ten_wide = not layout or layout.width == len(treebank.COLUMNS)
    if treebank.declared_columns(lines) or (mostly(map(_is_treebank_row, rows)) and is_ten_wide):
        return "conllu"
    if mostly(len(row) > 1 and is_analysis(row[1]) for row in rows):
        return "gungor" if mostly(is_tag(row[-1]) for row in rows) else "trmor"
    if (layout and not _is_prose(layout, rows)) or lines[0][1].startswith("-DOCSTART-"):
        return "conll"
    return "conll" if source.options.columns else None


def _is_record_table(source: Source) -> bool:
    """Whether a table has a row for each text, and not for each word."""
    options, rows = source.options, []
    head = [(number, "" if text.startswith("# ") else text) for number, text in source.head]
    with contextlib.suppress(InputError):  # The last of the first lines may end within a cell.
        for _, row in itertools.islice(record_files.record_table(head, options).rows, 20):
            rows.append({column_key(name): cell.strip() for name, cell in row.items()})
    names = [column_key(options.text_column)] if options.text_column else [*WORD_KEYS, *TEXT_KEYS]
    key = next((name for name in names if rows and name in rows[0]), None)
    if key is None:
        return False
    is_table = source.path.suffix.lower() in _TABLE_SUFFIXES or rows[0].keys() & {*LABEL_KEYS}
    has_texts = mostly(bool(_TEXT_CELL.search(row[key])) for row in rows)
    has_texts |= any(_SPANS_CELL.match(row.get(name, "")) for row in rows for name in LABEL_KEYS)
    has_tags = mostly(any(map(is_tag, row.values())) for row in rows)
    return bool(is_table or options.text_column) and has_texts and not has_tags


def _is_treebank_row(row: list[str]) -> bool:
    """Whether a row looks like CoNLL-U. A damaged one counts, so that the reader can name it."""
    is_wide = len(row) >= len(treebank.COLUMNS) - 2
    return is_wide and bool(WORD_NUMBER.fullmatch(row[0])) and "_" in row


def _is_prose(layout: Layout, rows: Sequence[list[str]]) -> bool:
    """Whether the lines are just prose, with words that look like tags: `I`, `o`, `e-mail`."""
    if layout.separator in "\t|" or layout.header or layout.tag is None:
        return False
    tags = layout.column(layout.tag)
    if layout.width == 2 and len(rows) > 1:
        return layout.separator != " " and any(" " in tag for tag in tags) and len(rows) < 5
    if len(rows) > 4:
        return 2 * sum(is_tag(tag) or tag.isupper() or tag.isdigit() for tag in tags) <= len(rows)
    texts = [" ".join(row) for row in rows]
    return not all(_TYPED_TAG.search(text) or _LAST_TAG.search(text) for text in texts)


def _refuse_tables(lines: Sequence[Line]) -> None:
    """Refuses lines that look like columns, which would otherwise be read as plain text."""
    suspects = [line for line in lines if _looks_tabular(line[1])]
    pairs = [line for line in lines if len(_CELL_BREAK.split(line[1].strip(" ,;"))) == 2]
    if len(lines) > 3 and len(pairs) > 0.8 * len(lines):
        suspects = pairs
    if 10 * len(suspects) >= len(lines):
        number, text = suspects[0]
        raise LineError(number, no_tags_message(text))


def _looks_tabular(text: str) -> bool:
    cells = _CELL_BREAK.split(text.strip())
    return (
        "\t" in text.strip()
        or bool(_TYPED_TAG.search(text))
        or (1 < len(cells) <= 4 and (cells[-1] == "O" or is_analysis(cells[1])))
    )
