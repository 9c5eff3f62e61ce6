"""Working out, from the top of a column file, which column holds what."""

import contextlib
import csv
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.corpora.annotations import is_tag
from lit_exseqreg.corpora.lines import Line, split_fields

# Spaces come last, or `Ali, B-PER` would give the word `Ali,`.
SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", " ": "spaces"}
WORD_NUMBER = re.compile(r"\d+([-.]\d+)?")

_WORD_HEADER = re.compile(r"(word|token|form|text)s?", re.IGNORECASE)
_TAG_HEADER = re.compile(
    r"((ner?|entity|bio|iob2?)[ _-]?)?(tag|label)s?|ner?|entity|bio|iob2?", re.IGNORECASE
)
_SENTENCE_HEADER = re.compile(r"sent(ence)?[ _-]?(#|id|idx|no|number)?", re.IGNORECASE)
# In most tab-separated files a quote is just a word. These are quoted by a spreadsheet.
_QUOTED_TABS = re.compile(r'^"[^\t]*"\t(.*\t)?"[^\t]*"$|(^|\t)(""""|",")(\t|$)')
_CHUNK_TAG = re.compile(r"[BIES]-(NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP|NC|VC|PC)", re.I)


@dataclass(frozen=True)
class Layout:
    """Where things are in a column file. Columns count from 0; `header` is a line number."""

    separator: str
    width: int
    word: int
    tag: int | None
    sentence: int | None = None
    header: int = 0


def split_row(text: str, separator: str) -> list[str]:
    if separator == " ":
        return split_fields(text)
    if '"' not in text or (separator == "\t" and not _QUOTED_TABS.search(text)):
        return [field.strip() for field in text.split(separator)]
    try:
        fields = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"the line is not valid CSV: {error}") from None
    return [field.strip() for field in fields]


def find_layout(head: Sequence[Line]) -> Layout | None:
    """The layout under which most lines hold a word and an entity tag, if there is one."""
    lines = [line for line in head if line[1].strip(' \t,;"') and not _is_aside(line[1])]
    for separator in SEPARATORS:
        rows = {}
        for number, text in lines:
            with contextlib.suppress(InputError):  # The reader reports it, if it matters.
                rows[number] = split_row(text, separator)
        layout = _from_header(rows, separator) or _from_content(list(rows.values()), separator)
        if layout:
            return layout
    return None


def is_marker(fields: Sequence[str]) -> bool:
    """Whether a row is `-DOCSTART-`, or one of FiNER's untagged rows such as `<HEADLINE>`."""
    first = fields[0]
    return first.startswith("-DOCSTART-") or (
        first.startswith("<") and not any(fields[1:]) and bool(re.fullmatch("</?[A-Z]+>", first))
    )


def _is_aside(text: str) -> bool:
    """Whether a line is likely a comment or a marker, and so says nothing about the columns."""
    fields = re.split("[ \t,;]+", text.strip())
    return is_marker(fields) or (text.startswith("#") and not any(map(is_tag, fields[-1:])))


def _from_header(rows: dict[int, list[str]], separator: str) -> Layout | None:
    # A title may come before the header.
    for number, row in itertools.islice(rows.items(), 5):
        word, tag, sentence = (
            next((column for column, name in enumerate(row) if header.fullmatch(name)), None)
            for header in (_WORD_HEADER, _TAG_HEADER, _SENTENCE_HEADER)
        )
        if any(map(is_tag, row[1:])):
            break
        # Prose can mention a word and a tag, but its lines differ in length.
        if word is not None and tag is not None and len(row) == _usual_width(list(rows.values())):
            below = [other for at, other in rows.items() if at > number and len(other) == len(row)]
            if separator != " " or any(is_tag(other[tag]) for other in below):
                return Layout(separator, len(row), word, tag, sentence, number)
    return None


def _from_content(rows: list[list[str]], separator: str) -> Layout | None:
    width = _usual_width(rows)
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    tagged = [
        index
        for index, column in enumerate(columns)
        if 2 * sum(map(is_tag, column)) > len(rows) and not _holds_chunks(column)
    ]
    if tagged == [0] and width == 2 and separator == "\t":
        return Layout(separator, width, word=1, tag=0)
    # Further tag columns hold nested entities, another scheme or a system's predictions.
    tag = next((index for index in tagged if index), None)
    if tag is None:
        return None
    word = next((index for index in range(tag) if not _holds_numbering(columns[index])), 0)
    if not any(columns[word]):
        return None
    sentence = 0 if word and _numbers_sentences(columns[0]) else None
    return Layout(separator, width, word, tag, sentence)


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=widths.__getitem__, default=0)


def _holds_chunks(column: Sequence[str]) -> bool:
    """CoNLL-2003's third column has tags of the same shape as entities', for phrases."""
    typed = [tag for tag in column if len(tag) > 1]
    return 2 * sum(bool(_CHUNK_TAG.fullmatch(tag)) for tag in typed) > len(typed)


def _holds_numbering(column: Sequence[str]) -> bool:
    starts = column[0] in ("0", "1", "1-2") or len(column) > 2
    return starts and all(map(WORD_NUMBER.fullmatch, column))


def _numbers_sentences(column: Sequence[str]) -> bool:
    """Word numbers start again in each sentence. Sentence numbers repeat and never come back."""
    runs = [number for number, _ in itertools.groupby(column)]
    return len(runs) == len(set(runs)) <= len(column) / 2
