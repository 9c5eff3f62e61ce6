"""Column files such as CoNLL's: a word and its entity tag on each line."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.spans import OUTSIDE, is_outside, is_spare
from lit_exseqreg.corpora.format import (
    COLUMN_SUFFIXES,
    LONGEST_BLOCK,
    Block,
    Format,
    spaces_after,
    text_comments,
    without_inner_spaces,
)
from lit_exseqreg.corpora.layout import (
    LANGUAGE_PREFIX,
    NO_SPACE_MARK,
    SENTENCE_MARK,
    Layout,
    cells_of,
    find_layout,
    is_blank,
    is_marker,
)
from lit_exseqreg.corpora.lines import Line, LineError, checked_word, expected, shown, split_fields
from lit_exseqreg.corpora.offsets import annotated_words
from lit_exseqreg.corpora.tables import SEPARATORS, join_row
from lit_exseqreg.corpora.tags import has_types, is_tag

_OTHER_COLUMNS = "span{s} of further tag columns; --label-column reads another column"
_REMEMBERED_ROWS = 1 << 16  # Most rows repeat an earlier one, and need not be parsed again.


class Columns(Format):
    """CoNLL and its relatives, with a blank line or a new number between sentences."""

    def read(self) -> Iterator[Document]:
        source = self.source
        layout = find_layout(source.head, source.options) or self._untagged_layout()
        source.options.use("text_column")
        # Scores on the catalogue's corpora are published for the outermost entities.
        self._reads_one_column = source.options.use("label_column") or source.is_catalogued
        self._layout, self.header_lines = layout, layout.header_line
        self.suffixes = (".csv",) if layout.separator in ",;" else (".txt", *COLUMN_SUFFIXES)
        self.suffixes += (".tsv",) * (layout.separator == "\t")
        tags = [] if layout.tag is None else layout.column(layout.tag)
        self._head_tags = set(tags)
        if tags:
            self._refuse_unknown_header(tags)
            self.tags.expect(tags)
        words = layout.column(layout.word)
        blank_rows = sum(is_blank(text) for _, text in source.head[:-1])
        self.has_gaps = blank_rows > 0 or not layout.groups
        # KLUE gives each character a row, and so keeps the spaces between words.
        self._keeps_spaces = set(map(len, words)) == {0, 1} and len(words) > 4
        # A spreadsheet's blank rows may have been filled in with O.
        self._breaks_at_no_word = words.count("") > blank_rows and not layout.groups
        marks = [] if layout.marks is None else layout.column(layout.marks)
        self._marks_spaces = any(map(NO_SPACE_MARK.search, marks))
        needed = max(layout.word, layout.tag or 0) + 1
        self._least_width = layout.width if layout.separator == " " else needed
        self._has_texts, self._document = False, ""
        lines: Iterable[Line] = itertools.islice(source.lines(), layout.header_line, None)
        starts = self._starts_sentence if layout.groups or layout.counter is not None else None
        if starts and self._breaks_by_numbers_alone():
            lines = (line for line in lines if not is_blank(line[1]))
        self._numbers: dict[int, str] = {}  # The latest in each column of `layout.groups`.
        parse = functools.lru_cache(_REMEMBERED_ROWS)(self._row)
        return self.documents(self.blocks(lines, parse, self._is_comment, starts), self._sentence)

    def _untagged_layout(self) -> Layout:
        """The layout of a file without entity tags, which must have a single column."""
        for number, text in self.source.head:
            cells = split_fields(text)
            if text.startswith("#") or not cells or is_marker(cells):
                continue
            if named := self.source.options.columns:
                wanted = f"words and tags under {' and '.join(map(repr, named))}"
                raise LineError(number, expected(f"{wanted} (a header's name or a number)", text))
            if len(cells) > 1 or (self.source.path.suffix == ".csv" and re.search(".[,;].", text)):
                raise LineError(number, no_tags_message(text))
        return Layout(" ", width=1, word=0, tag=None)

    def _refuse_unknown_header(self, tags: Sequence[str]) -> None:
        """Refuses a header with unusual names, whose tag cell would be read as a bare type."""
        first, types = tags[0], [tag for tag in tags[1:] if not is_outside(tag)]
        is_odd = not (first.isupper() or is_outside(first) or is_tag(first))
        if is_odd and first[:1].isalpha() and types and all(map(str.isupper, types)):
            number = next(number for number, text in self.source.head if first in text)
            advice = "if this is a header, name its columns with --text-column and --label-column"
            raise LineError(number, f"{shown(first)} is not an entity tag; {advice}")

    def _cells(self, text: str) -> list[str]:
        """A row's cells. A row with too few or too many is repaired where it is clear how."""
        layout = self._layout
        separator, width, word = layout.separator, layout.width, layout.word
        # A row edited by hand may have spaces where the others have tabs.
        if separator == "\t" and "\t" not in text:
            separator = " "
        cells = cells_of(text, separator, layout.quoting)
        while len(cells) > width and not cells[-1]:
            cells.pop()
        if len(cells) == width or not cells or layout.tag is None:
            return cells
        # Each nested entity may add a tag to the row.
        tags = cells[layout.tag :] if layout.tag == width - 1 else []
        if len(tags) > 1 and all(has_types([tag]) for tag in tags):
            self.tags.joiner = separator
            return [*cells[: layout.tag], "|".join(tags)]
        if separator == " " and len(cells) == width - 1 and text[0].isspace() and word == 0:
            # The word is blank.
            return ["", *cells] if self._is_tag(cells[layout.tag - 1]) else cells
        # Between tabs, cells after the tag may come and go, as MultiNERD's links do.
        has_tail = layout.tag < width - 1 or (width > 2 and not self._is_tag(cells[-1]))
        if separator == "\t" and has_tail and layout.tag < len(cells):
            return cells[:width] if self._is_tag(cells[layout.tag]) else cells
        if layout.tag != width - 1 or len(cells) < word + 2 or not self._is_tag(cells[-1]):
            return cells
        extra = len(cells) - width
        if separator in ",;|":
            # An unquoted word such as `1,000`.
            is_word = (width == word + 2 or separator == "|") and extra > 0
            if is_word and not self._is_tag(cells[width - 1]):
                after = word + 1 + extra
                return [*cells[:word], separator.join(cells[word:after]), *cells[after:]]
            return cells
        # In a ragged row the tag is last. But between spaces, one or two cells too many are more
        # likely a word with a space in it, which is refused.
        is_ragged = width > 2 and (separator == "\t" or not 0 < extra < 3)
        if is_ragged or not any(cells[word + 1 : -1]):
            return [*(cells[:-1] + [""] * width)[: width - 1], cells[-1]]
        return cells

    def _is_tag(self, cell: str) -> bool:
        return cell in self._head_tags or is_tag(cell)

    def _is_comment(self, text: str) -> bool:
        """Whether a line that starts with `#` is a comment, and not a row for a word like `#1`."""
        layout = self._layout
        cells = cells_of(text, layout.separator, layout.quoting)
        if layout.word:
            is_whole = layout.separator != " " and len(cells) == layout.width
            return not (is_whole and self._is_tag(cells[layout.tag or 0]))
        if layout.tag is not None and len(cells) > layout.tag and " " not in cells[0]:
            is_whole = layout.separator != " " or len(cells) == layout.width
            if is_whole and (layout.separator == "\t" or self._is_tag(cells[layout.tag])):
                return False
        # `#hashtag` without its tag is a broken row, not a comment.
        is_bare = layout.tag is not None and (text.startswith("##") or text == "#")
        return is_bare or text.lstrip("#").startswith(" ")

    def _breaks_by_numbers_alone(self) -> bool:
        """Whether sentences start at new numbers, so that a blank row ends none.

        Where the numbers are those of documents, most sentences start after a blank row instead.
        """
        self._numbers, by_number, by_blank, was_row = {}, 0, 0, None
        for number, text in (one for one in self.source.head if one[0] > self._layout.header_line):
            self.source.place = number
            is_row = not is_blank(text) and not (text.startswith("#") and self._is_comment(text))
            is_start = is_row and self._starts_sentence(self._cells(text))
            by_number += is_start and was_row is True
            by_blank += is_row and not is_start and was_row is False
            was_row = is_row
        return by_number >= max(by_blank, 1)

    def _starts_sentence(self, cells: Sequence[str]) -> bool:
        """Whether a sentence's number changes in this row, or the word numbers restart."""
        layout, at = self._layout, self._layout.counter
        is_new = at is not None and at < len(cells) and cells[at] == layout.rows[0][at]
        for at in layout.groups:
            if at < len(cells) and cells[at] not in ("", self._numbers.get(at)):
                is_new, self._numbers[at] = True, cells[at]
        return is_new

    def _row(self, text: str) -> tuple[str, ...] | None:
        layout, cells = self._layout, self._cells(text)
        if not any(cells) or text.isspace() or cells == layout.header:
            return None
        if "-DOCSTART-" in cells or (cells[0][:1] in "<-" and is_marker(cells)):
            return None
        # Editors trim empty columns off the end, but only a visible separator shows which are left.
        if len(cells) != layout.width and not self._least_width <= len(cells) < layout.width:
            wanted = f"{layout.width} columns split by {SEPARATORS[layout.separator]}"
            is_spaced = len(cells) > layout.width and layout.separator == " "
            advice = "; if a word holds a space, split the columns by tabs" * is_spaced
            raise InputError(f"expected {wanted}, found {len(cells)} in {shown(text)}{advice}")
        word = cells[layout.word]
        if layout.prefix and (prefix := LANGUAGE_PREFIX.match(word)):
            word = word[prefix.end() :]
        if layout.has_positions:
            word = word[:1] + word[1:].rstrip("0123456789")
        cells[layout.word] = checked_word(word)
        if layout.tag is not None and not cells[layout.tag]:
            raise InputError(f"{shown(text)} has no entity tag; tag it, or remove a title")
        is_filler = self._breaks_at_no_word and not word and is_outside(cells[layout.tag or 0])
        return None if is_filler and not self._keeps_spaces else tuple(cells)

    def _sentence(self, block: Block) -> Sentence:
        layout, columns = self._layout, list(itertools.zip_longest(*block.rows, fillvalue=""))
        columns += [("",) * len(block.rows)] * (layout.width - len(columns))
        words, written = columns[layout.word], block.settings.get("text")
        self._has_texts |= written is not None
        for at in layout.groups:
            self.note_id(columns[at][0])
        if layout.document is not None:
            self._document = columns[layout.document][0] or self._document
            block.settings["document_id"] = self._document
        spans = None if layout.tag is None else self.tags.read(columns[layout.tag], block.lines)
        if spans is not None and not self._reads_one_column:
            for at in layout.nested:
                spans += self.tags.read([tag or OUTSIDE for tag in columns[at]], block.lines)
            for at in layout.other_tags:
                self.source.place = block.lines[0]
                rows = zip(words, columns[at], ["", *columns[at]], strict=False)
                firsts = (row[:2] for row in rows if row[1][2:] not in ("", row[2][2:]))
                self.source.set_aside(_OTHER_COLUMNS, *firsts)
        starts = []
        if layout.marks is not None:
            marks = columns[layout.marks]
            starts = [at for at, mark in enumerate(marks, 1) if SENTENCE_MARK.search(mark)]
            if self._marks_spaces and not written:
                gaps = ("" if NO_SPACE_MARK.search(mark) else " " for mark in marks)
                written = "".join(map(str.__add__, words, gaps)).strip()
        elif self._keeps_spaces:
            written = written or "".join(word or " " for word in words)
        return annotated_words(
            words, spans, self.source, text=written, starts=starts, trusted_length=LONGEST_BLOCK
        )

    def lines_of(self, sentence: Sentence, number: int) -> Iterable[str]:
        layout = self._layout
        if layout.tag is None:
            return super().lines_of(sentence, number)
        rows = self._rendered_rows(sentence, number, layout.tag)
        separator, is_csv = layout.separator, layout.separator in ",;"
        lines = [join_row(row, separator) if is_csv else separator.join(row) for row in rows]
        return text_comments(sentence, number) * self._has_texts + lines

    def _rendered_rows(self, sentence: Sentence, number: int, tag: int) -> Iterator[list[str]]:
        layout, first = self._layout, self._layout.rows[0]
        if layout.separator == " ":
            sentence = without_inner_spaces(sentence)
        word_starts = [start for start, _ in sentence.offsets]
        if self._keeps_spaces or layout.has_positions:
            sentence = sentence.split_at(range(len(sentence.text)))
        layers = self.tags.write_layers(sentence, 1 + len(layout.nested))
        # Nothing is known of the other columns, unless they hold the same placeholder throughout.
        template = [
            cell if {*layout.column(at)} == {cell} and is_spare(cell.replace("X", "")) else "_"
            for at, cell in enumerate(first)
        ]
        for at in layout.nested:
            template[at] = OUTSIDE
        for at in layout.groups:
            template[at] = re.sub(r"\d*$", "", first[at]) + str(number)
        gaps = spaces_after(sentence)
        for position, word in enumerate(sentence.words):
            cells = list(template)
            if layout.has_positions:
                start = sentence.offsets[position][0]
                word += str(start - max(at for at in word_starts if at <= start))
            cells[layout.word] = layout.prefix + word
            for at, layer in zip((tag, *layout.nested), layers, strict=False):
                cells[at] = str(self.tags.number(layer[position]))
            for at in layout.groups if position else ():
                cells[at] *= "" not in layout.column(at)  # Some number only the first word.
            if layout.counter is not None:
                cells[layout.counter] = str(int(float(first[layout.counter])) + position)
            if layout.marks is not None:
                mark = "_" if gaps[position] else "NoSpaceAfter"
                cells[layout.marks] = "EndOfSentence" if position == len(gaps) - 1 else mark
            yield cells
            if self._keeps_spaces and gaps[position]:
                is_inside = any(position in at[:-1] for at, _ in sentence.entities or ())
                cells = list(template)
                cells[layout.word], cells[tag] = " ", OUTSIDE
                if is_inside:
                    cells[tag] = "I" + layers[0][position][1:]
                yield cells


def no_tags_message(text: str) -> str:
    return (
        f"{shown(text)} looks like columns, but no column holds entity tags such as O or B-PER; "
        "name numbered tags with --tag-names or, if the file is plain text, pass --format text"
    )
