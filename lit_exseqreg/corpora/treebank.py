"""CoNLL-U, the format of Universal Dependencies, and CoNLL-U Plus, which names its columns."""

import functools
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import parse_dict_value, parse_id_value

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.core.spans import NO_ENTITY, Tag
from lit_exseqreg.corpora.analysed import (
    UNKNOWN,
    analyses_at,
    candidate_set,
    checked_analysis,
    is_analysis,
    parse_analysis,
)
from lit_exseqreg.corpora.documents import text_if_spelled
from lit_exseqreg.corpora.format import Format, text_comments
from lit_exseqreg.corpora.lines import (
    Line,
    LineError,
    checked_string,
    checked_word,
    sentence_blocks,
    shown,
)
from lit_exseqreg.corpora.offsets import DISCONTINUOUS, Span, word_entities
from lit_exseqreg.corpora.source import HEAD_LINES
from lit_exseqreg.corpora.tags import holds_tags, is_tag

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")

_EMPTY = "_"
_IN_JSON = "{"
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)", re.IGNORECASE)
_ENTITY_COLUMN = re.compile(r"(.*:)?(NER?|NER?[_-].*|NAMEDENTITY|ENTITY|CLASS)")
_TAG_KEYS = ("NER_TAG", "NER")
# Treebanks also use these for other things, so they count only when they hold an entity tag.
_SHARED_KEYS = ("NE", "NAME")
_MENTIONS = re.compile(r"\bEntity=([^|]*)")  # As in GUM and CorefUD.
# `1:PER` opens entity 1 of the sentence, `1` goes on with it, and `;` parts nested entities.
_NUMBERED_ENTITIES = re.compile(r"[1-9]\d{0,8}(:[^;]+)?(;[1-9]\d{0,8}(:[^;]+)?)*")


class Contraction(NamedTuple):
    """A written token, such as `ettei`, that stands for the words from `start` up to `end`."""

    form: str
    start: int
    end: int


@dataclass(frozen=True)
class ContractedSentence(Sentence):
    """A sentence that remembers how it was written, since entity corpora keep that spelling."""

    contractions: tuple[Contraction, ...] = ()


class _Misc(NamedTuple):
    """What the MISC column holds. `key` is the tag's key, empty for a bare tag, or `_IN_JSON`."""

    key: str
    tag: str | None
    gold: Analysis | None
    candidates: tuple[Analysis, ...]


class _Row(NamedTuple):
    id: int | tuple[int, str, int] | None
    form: str
    gold: Analysis | None
    candidates: tuple[Analysis, ...]
    tag: Tag | None
    numbered: str  # Such as `1:PER`, in place of a tag.
    mentions: int  # How many coreference mentions start here.


def declared_columns(head: Sequence[Line]) -> tuple[str, ...] | None:
    """The names on the `# global.columns` line of CoNLL-U Plus."""
    found = next(filter(None, (_DECLARATION.match(text) for _, text in head[:10])), None)
    return tuple(found[1].upper().split()) if found else None


class Treebank(Format):
    """Words with a gold analysis each, and entity tags in MISC or in a column of their own."""

    def read(self) -> Iterator[Sentence]:
        source = self.source
        self._columns = declared_columns(source.head) or COLUMNS
        if "FORM" not in self._columns:
            raise LineError(source.head[0][0], "global.columns names no FORM column")
        rows = (line for line in source.lines() if not line[1].startswith("#"))
        head = list(itertools.islice(rows, HEAD_LINES))
        self._tag_column = self._find_tag_column(head)
        self._tag_key = "NER"
        self._is_numbered = self._writes_outside = False
        has_tags = any(row.tag for _, block, _ in sentence_blocks(head, self._row) for row in block)
        for start, block, written in sentence_blocks(source.lines(), self._row, lambda _: True):
            is_tagged = any(row.tag for row in block)
            has_tags |= is_tagged
            # In a file that never writes `O`, a sentence without tags is one without entities.
            is_tagged |= has_tags and not self._writes_outside
            with source.at(start):
                sentence = self._sentence(block, is_tagged, written)
            yield sentence

    def _find_tag_column(self, head: Sequence[Line]) -> str | None:
        extra = [name for name in self._columns if name not in COLUMNS]
        if extra and (given := self.source.options.use("label_column")):
            if given.upper() not in self._columns:
                raise InputError(f"there is no column {given!r}; choose from {', '.join(extra)}")
            return given.upper()
        rows = [dict(zip(self._columns, text.split("\t"), strict=False)) for _, text in head]
        tagged = (n for n in extra if holds_tags([row[n].strip() for row in rows if n in row]))
        return next(itertools.chain(filter(_ENTITY_COLUMN.fullmatch, extra), tagged), None)

    def _row(self, text: str) -> _Row | None:
        if not text.strip():
            return None
        cells = text.strip().split("\t")
        if len(cells) != len(self._columns):
            raise InputError(
                f"CoNLL-U has {len(self._columns)} columns split by tabs, "
                f"found {len(cells)} in {shown(text)}"
            )
        cell = dict(zip(self._columns, cells, strict=True)).get
        form, misc = checked_word(cell("FORM", "")), _misc(cell("MISC", _EMPTY))
        if not form.strip():
            raise InputError("the word is empty")
        gold = misc.gold or _analysis(
            form, cell("LEMMA", _EMPTY), cell("UPOS", _EMPTY), cell("FEATS", _EMPTY)
        )
        name, numbered = cell(self._tag_column, _EMPTY) if self._tag_column else misc.tag, ""
        tag = None
        if self._tag_column and _NUMBERED_ENTITIES.fullmatch(name or ""):
            self._is_numbered, tag, numbered = True, NO_ENTITY, name or ""
        elif name and name != _EMPTY:
            tag, self._tag_key = self.tags.read(name), misc.key
            self._writes_outside |= tag == NO_ENTITY
        number = _id(cell("ID", "")) if "ID" in self._columns else None
        mentions = sum(value.count("(") for value in _MENTIONS.findall(cell("MISC", "")))
        return _Row(number, form, gold, misc.candidates, tag, numbered, mentions)

    def _sentence(self, rows: list[_Row], is_tagged: bool, written: str | None) -> Sentence:
        words, contractions = _words(rows)
        if self.source.is_own and not is_tagged:
            mentions = sum(row.mentions for row in rows)
            self.source.note("set aside {} coreference mention{s} under Entity=", mentions)
        forms = tuple(word.form for word in words)
        gold = tuple(word.gold for word in words)
        has_candidates = any(word.candidates for word in words)
        sentence = functools.partial(ContractedSentence, contractions=contractions)
        return (sentence if contractions else Sentence)(
            words=forms,
            candidates=tuple(map(_candidates, words)) if has_candidates else None,
            gold_analyses=gold if any(gold) else None,
            entities=self._entities(words) if is_tagged else None,
            written=text_if_spelled(written, forms),
        )

    def _entities(self, words: Sequence[_Row]) -> tuple[Region, ...]:
        if not self._is_numbered:
            return self.tags.entities([word.tag or NO_ENTITY for word in words])
        labels: dict[str, str] = {}
        positions: dict[str, list[int]] = {}
        for position, word in enumerate(words):
            for part in filter(None, word.numbered.split(";")):
                number, _, label = part.partition(":")
                if not labels.setdefault(number, label):
                    raise InputError(f"entity {number} of this sentence has no type")
                positions.setdefault(number, []).append(position)
        whole = {key: at for key, at in positions.items() if not Region(tuple(at)).has_gaps}
        self.source.note(DISCONTINUOUS, len(positions) - len(whole))
        spans = (Span(at[0], at[-1] + 1, labels[key]) for key, at in whole.items())
        return word_entities(spans, len(words), self.source)

    def render(self, sentences: Sequence[Sentence], out: Path) -> dict[Path, bytes]:
        if not self._tag_column and "MISC" not in self._columns:
            return super().render(sentences, out)
        is_plus = declared_columns(self.source.head) is not None
        lines = [f"# global.columns = {' '.join(self._columns)}"] * is_plus
        for number, sentence in enumerate(sentences, 1):
            lines += text_comments(sentence, number)
            tags = _numbered_tags(sentence) if self._is_numbered else self.tags.write(sentence)
            for position, tag in enumerate(tags):
                cells = self._rendered_cells(sentence, position, str(tag))
                lines.append("\t".join(cells.get(name) or _EMPTY for name in self._columns))
            lines.append("")
        return {out: self.source.encode_lines(lines)}

    def _rendered_cells(self, sentence: Sentence, position: int, tag: str) -> dict[str, str]:
        gold, candidates = analyses_at(sentence, position)
        cells = {"ID": str(position + 1), "FORM": sentence.words[position]}
        if self._tag_key == _IN_JSON:
            known = {"ALL_ANALYSES": list(map(str, candidates)), "NER_TAG": tag}
            known |= {"CORRECT_ANALYSIS": str(gold)} if gold else {}
            return cells | {"MISC": json.dumps(known, ensure_ascii=False)}
        if gold and gold.tags and gold != UNKNOWN:
            cells |= {"LEMMA": gold.root, "UPOS": gold.tags[0], "FEATS": "|".join(gold.tags[1:])}
        offsets = sentence.offsets[position : position + 2]
        misc = ["SpaceAfter=No"] if offsets[0][1] == offsets[-1][0] else []
        if self._tag_column:
            cells[self._tag_column] = tag
        elif not self._tag_key:
            misc = [tag]
        else:
            misc.insert(0, f"{self._tag_key}={tag}")
        return cells | {"MISC": "|".join(misc)}


def _numbered_tags(sentence: Sentence) -> list[str | int]:
    tags: list[str | int] = ["*"] * len(sentence.words)
    for number, (positions, label) in enumerate(sentence.entities or (), 1):
        for position in positions:
            tags[position] = f"{number}:{label}" if position == positions[0] else number
    return tags


def _words(rows: list[_Row]) -> tuple[list[_Row], tuple[Contraction, ...]]:
    """The rows of syntactic words, and the written tokens that stand for several of them."""
    words: list[_Row] = []
    contractions = []
    for row in rows:
        if not isinstance(row.id, tuple):
            # The converters of joint-ner-and-md-tagger count from 0.
            if row.id not in (None, len(words) + (0 if rows[0].id == 0 else 1)):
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
    return words, tuple(contractions)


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


def _candidates(word: _Row) -> tuple[Analysis, ...]:
    return candidate_set([*word.candidates, *filter(None, [word.gold])] or [UNKNOWN])


@functools.lru_cache(maxsize=1 << 14)
def _misc(text: str) -> _Misc:
    """Reads `NER=B-PER|SpaceAfter=No`, or the JSON object of joint-ner-and-md-tagger."""
    if "=" not in text and is_tag(text):
        return _Misc("", text, None, ())
    is_json = text.startswith("{")
    try:
        fields = json.loads(text) if is_json else parse_dict_value(text) or {}
    except (ValueError, RecursionError):
        raise InputError(f"{shown(text)} is not one whole JSON object") from None
    written = {key.upper(): key for key, value in fields.items() if value}
    fields = {key: fields[spelling] for key, spelling in written.items()}
    keys = (*_TAG_KEYS, *(key for key in _SHARED_KEYS if is_tag(str(fields.get(key)))))
    key = next((key for key in keys if key in fields), None)
    gold = fields.get("CORRECT_ANALYSIS")
    candidates: object = fields.get("ALL_ANALYSES", [])
    if not isinstance(candidates, list):
        raise InputError('"ALL_ANALYSES" must be a list')
    return _Misc(
        key=_IN_JSON if is_json else written.get(key, "NER"),
        tag=key and checked_string(fields[key], key),
        gold=_misc_analysis(checked_string(gold, "CORRECT_ANALYSIS")) if gold else None,
        candidates=tuple(_misc_analysis(checked_string(one, "ALL_ANALYSES")) for one in candidates),
    )


def _misc_analysis(text: str) -> Analysis:
    """Reads `root+Tag+Tag` or `root|Tag|Tag`. The first tag starts after any `~`."""
    if "|" in text[1:] and not is_analysis(text):
        end = text.index("|", 1)
        root, tags = text[:end], tuple(text[end + 1 :].split("|"))
    else:
        root, tags = parse_analysis(text)
    return checked_analysis(root, (tags[0].rpartition("~")[2], *tags[1:]) if tags else ())
