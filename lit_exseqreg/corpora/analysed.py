"""Files with a word and its candidate analyses on each line: Güngör's format and TrMor's."""

import re
from collections.abc import Iterable, Iterator

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.core.spans import entities_from_tags
from lit_exseqreg.corpora.annotations import (
    candidate_set,
    checked_word,
    is_analysis,
    is_tag,
    parse_analysis,
    parse_tag,
)
from lit_exseqreg.corpora.lines import Line, sentence_blocks, shown, split_fields

MARKER = re.compile(r"-DOCSTART-|</?(S|DOC|TITLE)>")

_Word = tuple[str, tuple[Analysis, ...], Analysis]


def read_gungor(lines: Iterable[Line]) -> Iterator[Sentence]:
    """Word, gold analysis, every candidate, entity tag."""
    for _, rows in sentence_blocks(lines, _gungor_row):
        words, candidates, gold, tags = zip(*rows, strict=True)
        yield Sentence(words, candidates, gold, entities_from_tags(tags))


def read_trmor(lines: Iterable[Line]) -> Iterator[Sentence]:
    """Word, then analyses with the gold one first."""
    for _, rows in sentence_blocks(lines, _trmor_row):
        words, candidates, gold = zip(*rows, strict=True)
        yield Sentence(words, candidates, gold)


def _gungor_row(text: str) -> tuple[str, tuple[Analysis, ...], Analysis, str] | None:
    fields = _word_fields(text)
    if not fields:
        return None
    if len(fields) < 3 or is_analysis(fields[-1]):
        raise InputError(f"expected a word, its analyses and an entity tag, not {shown(text)}")
    return *_analysed_word(fields[:-1]), parse_tag(fields[-1])


def _trmor_row(text: str) -> _Word | None:
    fields = _word_fields(text)
    if not fields:
        return None
    if len(fields) < 2 or (is_tag(fields[-1]) and not is_analysis(fields[-1])):
        raise InputError(f"expected a word and its analyses, not {shown(text)}")
    return _analysed_word(fields)


def _word_fields(text: str) -> list[str]:
    """A line's fields; none for a blank line or a marker."""
    fields = split_fields(text)
    return [] if text.isspace() or (fields and MARKER.fullmatch(fields[0])) else fields


def _analysed_word(fields: list[str]) -> _Word:
    word, gold = fields[:2]
    # An analyzer may echo a word that it cannot parse. Anything else is a shifted column.
    for field in fields[1:]:
        if field != word and not is_analysis(field):
            raise InputError(
                f"{shown(field)} is not an analysis such as ev+Noun+A3sg; "
                "a word in this format cannot hold a space"
            )
    return checked_word(word), candidate_set(map(parse_analysis, fields[1:])), parse_analysis(gold)
