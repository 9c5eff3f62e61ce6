"""CoNLL-U, the format of Universal Dependencies."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.core.spans import OUTSIDE, entities_from_tags
from lit_exseqreg.corpora.annotations import (
    UNKNOWN,
    candidate_set,
    checked_analysis,
    checked_word,
    parse_analysis,
)
from lit_exseqreg.corpora.lines import Line, at_line, peek, sentence_blocks, shown
from lit_exseqreg.corpora.misc_column import Misc, parse_misc

COLUMNS = 10
_EMPTY = "_"


class Contraction(NamedTuple):
    """A written token, such as `ettei`, that stands for the words from `start` up to `end`."""

    form: str
    start: int
    end: int


@dataclass(frozen=True)
class ContractedSentence(Sentence):
    """A sentence that remembers how it was written, since entity corpora keep that spelling."""

    contractions: tuple[Contraction, ...] = ()


class _Row(NamedTuple):
    id: int | tuple[int, str, int]
    form: str
    gold: Analysis | None
    misc: Misc


def read_conllu(lines: Iterable[Line]) -> Iterator[Sentence]:
    head, lines = peek(line for line in lines if not line[1].startswith("#"))
    seen = {row.misc.tag for _, rows in sentence_blocks(head, _row) for row in rows} - {None}
    for start, rows in sentence_blocks(lines, _row):
        tags = {row.misc.tag for row in rows} - {None}
        seen |= tags
        # In a file that never writes `O`, a sentence without tags is one without entities.
        tagged = bool(tags or (seen and OUTSIDE not in seen))
        with at_line(start):
            sentence = _sentence(rows, tagged)
        yield sentence


def _row(text: str) -> _Row | None:
    if not text.strip():
        return None
    fields = text.strip().split("\t")
    if len(fields) != COLUMNS:
        raise InputError(
            f"CoNLL-U has {COLUMNS} columns split by tabs, found {len(fields)} in {shown(text)}"
        )
    misc = parse_misc(fields[9])
    form = checked_word(fields[1])
    gold = misc.gold or _analysis(form, fields[2], fields[3], fields[5])
    return _Row(_id(fields[0]), form, gold, misc)


@functools.lru_cache(maxsize=1 << 10)
def _id(text: str) -> int | tuple[int, str, int]:
    try:
        parsed = parse_id_value(text)
    except (ParseException, ValueError):
        parsed = None
    if parsed is None:
        raise InputError(f"{shown(text)} is not a word number such as 1, 1-2 or 1.1")
    return parsed


@functools.lru_cache(maxsize=1 << 16)
def _analysis(form: str, lemma: str, part_of_speech: str, features: str) -> Analysis | None:
    tags = [tag for tag in (part_of_speech, *features.split("|")) if tag != _EMPTY]
    return checked_analysis(form if lemma == _EMPTY else lemma, tags) if tags else None


def _sentence(rows: list[_Row], tagged: bool) -> Sentence:
    words: list[_Row] = []
    contractions = []
    for row in rows:
        if isinstance(row.id, int):
            # The tagger authors' converters count from 0.
            if row.id != len(words) + (0 if rows[0].id == 0 else 1):
                raise InputError(
                    f"word {len(words) + 1} of this sentence is numbered {row.id}; "
                    "a row, or the blank line between two sentences, is missing"
                )
            words.append(row)
        elif row.id[1] == "-":
            first, _, last = row.id
            contractions.append(Contraction(row.form, len(words), len(words) + last - first + 1))
    if not words or any(contraction.end > len(words) for contraction in contractions):
        raise InputError("the sentence ends before its words do")

    candidates = None
    if any(word.misc.candidates for word in words):
        candidates = tuple(_candidates(word) for word in words)
    gold = tuple(word.gold for word in words)
    annotations = (
        tuple(word.form for word in words),
        candidates,
        gold if any(gold) else None,
        entities_from_tags(word.misc.tag or OUTSIDE for word in words) if tagged else None,
    )
    if contractions:
        return ContractedSentence(*annotations, tuple(contractions))
    return Sentence(*annotations)


def _candidates(word: _Row) -> tuple[Analysis, ...]:
    known = (*word.misc.candidates, word.gold) if word.gold else word.misc.candidates
    return candidate_set(known or [parse_analysis(UNKNOWN)])
