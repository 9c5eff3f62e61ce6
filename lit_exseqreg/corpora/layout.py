"""Detecting, from the first lines of a column file, which column holds what."""

import contextlib
import itertools
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.corpora.lines import Line, mostly
from lit_exseqreg.corpora.record_fields import SUGGESTED
from lit_exseqreg.corpora.source import ReadOptions
from lit_exseqreg.corpora.tables import SEPARATORS, column_key, quoting_causes, split_row
from lit_exseqreg.corpora.tags import has_types, holds_tags, is_number, is_tag

WORD_NUMBER = re.compile(r"\d+([-.]\d+)?")
LANGUAGE_PREFIX = re.compile(r"([a-z]{2,3}(-[a-z]+)*|simple):(?!//)")
SENTENCE_MARK = re.compile("(?i)EndOfSentence|PySBDSegment")
NO_SPACE_MARK = re.compile("(?i)NoSpaceAfter|SpaceAfter=No")

_WORD_HEADERS = (re.compile("(word|token|form|char)s?|token[ _]text"), re.compile("texts?"))
_TAG_HEADER = re.compile(
    r"((ner?|entity|bio|iob2?|gold)[ _-]?)?(tag|label|type|class)s?|ner?|entity|bio|iob2?|ne-.*"
)
_GROUP_HEADER = re.compile(
    r"(sent(ence)?|doc(ument)?|par(agraph)?|article|tweet|file)[ _.-]?"
    r"(#|id|idx|index|no|nr|num|number|name)?\.?"
)

_Rows = dict[int, list[str]]
"""The cells of each line, by its number."""


@dataclass(frozen=True)
class Layout:
    """Where things are in a column file. Columns count from 0.

    Attributes:
        rows: The first rows, from which the layout was detected.
        header: The cells of the header row, if there is one; `header_line` is its line number.
        groups: The columns that number sentences or documents.
        counter: The column that numbers the words of each sentence.
        document: The one of those that names documents.
        nested: Further columns of entity tags, for entities inside those of the first.
        other_tags: Any other columns of entity tags, such as a system's predictions.
        marks: The column of HIPE's `NoSpaceAfter` and `EndOfSentence`.
        prefix: WikiANN's `en:` before each word.
        has_positions: Whether each character is followed by its position in a word, as in WeiboNER.
        quoting: The characters for which a cell between tabs or bars may have been quoted.
    """

    separator: str
    width: int
    word: int
    tag: int | None
    rows: Sequence[list[str]] = ()
    header: Sequence[str] = ()
    header_line: int = 0
    groups: tuple[int, ...] = ()
    counter: int | None = None
    document: int | None = None
    nested: tuple[int, ...] = ()
    other_tags: tuple[int, ...] = ()
    marks: int | None = None
    prefix: str = ""
    has_positions: bool = False
    quoting: str = ""

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]


def cells_of(text: str, separator: str, quoting: str) -> list[str]:
    if separator == " " and " -X- _ " in text:  # Label Studio, whose types may hold spaces.
        return text.rstrip().split(" ", 3)
    cells = split_row(text, separator, quoting)
    return cells if separator == " " else list(map(str.strip, cells))


def is_blank(text: str) -> bool:
    """Whether a line is empty, or a spreadsheet's row of empty cells."""
    return not text.strip(' \t,;"')


def is_marker(cells: Sequence[str]) -> bool:
    """Whether a row is `-DOCSTART-`, or one of FiNER's untagged rows such as `<HEADLINE>`."""
    first = cells[0]
    return first.startswith("-DOCSTART-") or (
        first.startswith("<") and not any(cells[1:]) and bool(re.fullmatch("</?[A-Z]+>", first))
    )


def find_layout(head: Sequence[Line], options: ReadOptions) -> Layout | None:
    """The layout under which most lines hold a word and an entity tag, if there is one."""
    lines = [line for line in head if not is_blank(line[1]) and not _is_comment_or_marker(line[1])]
    found = []
    for separator in SEPARATORS:
        rows, quoting = {}, quoting_causes(lines, separator)
        for number, text in lines:
            with contextlib.suppress(InputError):  # The reader reports it, if it matters.
                rows[number] = cells_of(text, separator, quoting)
        if layout := _layout(rows, separator, options):
            layout = replace(layout, quoting=quoting)
            if separator == "\t" or layout.header:
                return _with_other_columns(layout)
            found.append(layout)
    best = max(found, key=lambda one: sum(map(is_tag, one.column(one.tag or 0))), default=None)
    return best and _with_other_columns(best)


def _is_comment_or_marker(text: str) -> bool:
    """Whether a line is likely a comment or a marker, and so says nothing about the columns."""
    cells = re.split("[ \t,;|]+", text.strip())
    is_header = text.startswith(("#,", "#;", "#\t")) and _word_column(cells) is not None
    return is_marker(cells) or (text.startswith("#") and not is_tag(cells[-1]) and not is_header)


def _word_column(header: Sequence[str], given: str | None = None) -> int | None:
    if given is not None:
        return _given_column(header, given)
    keys = list(enumerate(map(column_key, header)))
    return next((at for names in _WORD_HEADERS for at, key in keys if names.fullmatch(key)), None)


def _given_column(header: Sequence[str], given: str | None) -> int | None:
    """A column by its name in the header, or by its number from 1."""
    keys = list(map(column_key, header))
    if given is not None and column_key(given) in keys:
        return keys.index(column_key(given))
    return int(given) - 1 if given and is_number(given) and 0 < int(given) <= len(keys) else None


def _layout(rows: _Rows, separator: str, options: ReadOptions) -> Layout | None:
    width = statistics.mode(map(len, rows.values())) if rows else 0
    if width < 2:
        return None
    line = _header_line(rows, width, options)
    header = rows.get(line, [])
    below = [row for number, row in rows.items() if number > line]
    if separator == "\t":  # MultiNERD has further cells, with links, only beside entities.
        below = [row[:width] if row[width:] and is_tag(row[width - 1]) else row for row in below]
    regular = [row for row in below if len(row) == width]
    layout = Layout(separator, width, 0, None, regular, header, line)
    if header and not below:
        is_named = separator != " " and any(_TAG_HEADER.fullmatch(column_key(n)) for n in header)
        return layout if is_named else None
    # In a ragged file the tag is the last cell, however many there are.
    ends_in_tag = mostly(len(row) > 1 and is_tag(row[-1]) for row in below)
    is_ragged = ends_in_tag and (separator == "\t" or width > 2)
    if not regular or not (is_ragged or mostly(len(row) == width for row in below)):
        return None
    names = header or [""] * width
    tag = _tag_column(layout, names, options)
    if tag is None:
        return None
    if header or options.text_column:
        word = _word_column(names, options.text_column)
    elif tag == 0:
        word = next((at for at in range(1, width) if _may_hold_words(layout.column(at))), 1)
    else:
        word = next((at for at in range(tag) if not _holds_numbering(layout.column(at))), 0)
    if word is None or word == tag or not any(layout.column(word)):
        return None
    # HIPE's test files have `_` for every tag.
    is_masked = set(layout.column(tag)) == {"_"}
    return replace(layout, word=word, tag=None if is_masked else tag)


def _header_line(rows: _Rows, width: int, options: ReadOptions) -> int:
    """The header's line number, or 0 if there is none. A title may come before it."""
    given = set(map(column_key, options.columns))
    for number, row in itertools.islice(rows.items(), 5):
        if any(map(is_tag, row[1:])) or (is_tag(row[0]) and len(row) == 2):
            break
        keys = [key for key in map(column_key, row) if not is_number(key)]
        is_named = _word_column(row) is not None and any(map(_TAG_HEADER.fullmatch, keys))
        # A first word may be `Word`, but its tag is not followed by other names.
        is_named |= _word_column(row) is not None and width > 2 and len(keys) == width
        if len(row) == width and (is_named or given.intersection(keys)):
            return number
    return 0


def _tag_column(layout: Layout, names: Sequence[str], options: ReadOptions) -> int | None:
    if options.label_column:
        return _given_column(names, options.label_column)
    columns = [layout.column(at) for at in range(layout.width)]
    named = [at for at, name in enumerate(names) if _TAG_HEADER.fullmatch(column_key(name))]
    tagged = [at for at, column in enumerate(columns) if holds_tags(column)]
    tagged = [at for at in tagged if not SUGGESTED.search(names[at])] or tagged
    if found := [at for at in named if at in tagged]:
        # HIPE's main column, wherever it stands.
        return min(found, key=lambda at: column_key(names[at]) != "ne-coarse-lit")
    # The tag comes first in MIT's corpora and, before two offsets, in brat's converter's output.
    may_lead = tagged == [0] and sum(map(_may_hold_words, columns[1:])) <= 1
    if may_lead and (layout.separator == "\t" or len(layout.rows) > 4):
        return 0
    if later := [at for at in tagged if at]:
        # The first such column, unless it has bare types and a later one has tags like `B-PER`.
        is_bare = not all(map(is_tag, columns[later[0]]))
        return next((at for at in later if is_bare and has_types(columns[at])), later[0])
    if named and layout.separator != " ":
        # Numbered, masked or wrong tags; the reader says which.
        return named[-1] if _is_numbers_or_blanks(columns[named[-1]]) else None
    numbered = [at for at in range(1, layout.width) if all(map(is_number, columns[at]))]
    return numbered[-1] if numbered and options.tag_names else None


def _may_hold_words(column: Sequence[str]) -> bool:
    return any(column) and not _is_numbers_or_blanks(column)


def _is_numbers_or_blanks(column: Sequence[str]) -> bool:
    return all(cell == "_" or is_number(cell) for cell in column)


def _with_other_columns(layout: Layout) -> Layout:
    """Adds what the columns other than the word and the tag hold."""
    if not layout.rows:
        return layout
    others = {
        at: layout.column(at) for at in range(layout.width) if at not in (layout.word, layout.tag)
    }
    names = list(map(column_key, layout.header)) or [""] * layout.width
    groups = tuple(
        at
        for at, column in others.items()
        if _GROUP_HEADER.fullmatch(names[at])
        or ((at < layout.word or re.search("id$|#|num", names[at])) and _numbers_sentences(column))
    )
    counters = (at for at in others if at not in groups and _numbers_words(others[at]))
    marks = (
        at
        for at, column in others.items()
        if any(SENTENCE_MARK.search(cell) or NO_SPACE_MARK.search(cell) for cell in column)
    )
    tagged = [at for at, cells in others.items() if holds_tags(cells) and any(map(is_tag, cells))]
    nested = [at for at in others if "nested" in names[at] or at in tagged]
    nested = [at for at in nested if layout.tag and _is_nested(layout, at, names[at])]
    words = layout.column(layout.word)
    prefixes = [found[0] for found in map(LANGUAGE_PREFIX.match, words) if found]
    return replace(
        layout,
        groups=groups,
        counter=next((at for at in counters if at < layout.word or layout.header), None),
        document=next((at for at in groups if re.match("doc|article|tweet|file", names[at])), None),
        nested=tuple(nested),
        other_tags=tuple(at for at in tagged if at not in nested),
        marks=next(marks, names.index("misc") if "misc" in names else None),
        prefix=prefixes[0] if len(prefixes) > max(len(words) / 2, 1) else "",
        has_positions=_have_positions(words),
    )


def _is_nested(layout: Layout, column: int, name: str) -> bool:
    """Whether a column gives other types to parts of entities, as predictions seldom do."""
    if name or column < (layout.tag or 0):
        return bool(re.search("nested|inner", name))
    outer = [tag[2:] for tag in layout.column(layout.tag or 0)]
    pairs = zip(outer, layout.column(column), strict=True)
    differs = [kind not in ("", inner[2:]) for kind, inner in pairs if inner[2:]]
    return not differs or (mostly(differs) and 2 * len(differs) <= sum(map(bool, outer)))


def _have_positions(words: Sequence[str]) -> bool:
    """Whether the words run like `科0 技1 的0`: a character, then its place in a word."""
    if not all(is_number(word[1:]) for word in words) or all(map(str.isascii, words)):
        return False
    return all(int(b[1:]) in (0, int(a[1:]) + 1) for a, b in itertools.pairwise(words))


def _holds_numbering(column: Sequence[str]) -> bool:
    starts = column[0] in ("0", "1", "1-2") or len(column) > 2
    return (starts and all(map(WORD_NUMBER.fullmatch, column))) or _numbers_sentences(column)


def _numbers_sentences(column: Sequence[str]) -> bool:
    """Sentence numbers repeat down the column, or stand only beside a sentence's first word."""
    runs = [name for name, _ in itertools.groupby(filter(None, column))]
    return 0 < len(runs) <= len(column) / 2 and all(re.search(r"\d", name) for name in runs)


def _numbers_words(column: Sequence[str]) -> bool:
    cells = [cell.removesuffix(".0") for cell in column]
    if not all(map(is_number, cells)) or cells[0] not in ("0", "1"):
        return False
    pairs = list(itertools.pairwise(map(int, cells)))
    rising = sum(b == a + 1 for a, b in pairs)
    return 2 * rising > len(pairs) and all(b in (a + 1, int(cells[0])) for a, b in pairs)
