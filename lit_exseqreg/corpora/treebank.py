"""CoNLL-U, the format of Universal Dependencies, and CoNLL-U Plus, which names its columns."""

import contextlib
import functools
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import parse_dict_value, parse_id_value

from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE, is_outside, is_spare
from lit_exseqreg.corpora import analysed
from lit_exseqreg.corpora.format import Block, Format, spaces_after, text_comments
from lit_exseqreg.corpora.lines import Line, checked_string, checked_word, expected
from lit_exseqreg.corpora.offsets import annotation_of, numbered_regions, spells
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
_MENTIONS = re.compile(r"\([^()]*")  # Under `Entity=`, as in GUM and CorefUD.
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


class _Row(NamedTuple):
    """One row, or what its MISC column alone says.

    Attributes:
        key: The tag's name in MISC. It is empty for a bare tag, and `_IN_JSON` in an object.
        mentions: The coreference mentions that start here.
    """

    key: str
    tag: str | None
    gold: Analysis | None = None
    candidates: tuple[Analysis, ...] = ()
    mentions: Sequence[str] = ()
    id: int | tuple[int, str, int] | None = None
    form: str = ""


def declared_columns(head: Sequence[Line]) -> tuple[str, ...] | None:
    """The names on the `# global.columns` line of CoNLL-U Plus."""
    found = next(filter(None, (_DECLARATION.match(text) for _, text in head[:10])), None)
    return tuple(found[1].upper().split()) if found else None


class Treebank(Format):
    """Words with a gold analysis each, and entity tags in MISC or in a column of their own."""

    suffixes = (".conllu", ".conllup", ".conll", ".txt")

    def read(self) -> Iterator[Document]:
        source = self.source
        self._columns = declared_columns(source.head) or COLUMNS
        if declared_columns(source.head):
            self.header_lines = next(at for at, text in source.head if _DECLARATION.match(text))
        if "FORM" not in self._columns:
            raise InputError("global.columns names no FORM column")
        rows = (line for line in source.lines() if not line[1].startswith("#"))
        head = list(itertools.islice(rows, HEAD_LINES))
        self._tag_column = self._find_tag_column(head)
        self._tag_key = "NER"
        self._is_numbered = self._writes_outside = False
        tags = [row.tag for block in self.blocks(head, self._row) for row in block.rows]
        self._has_tags = any(tags)
        self.tags.expect([] if self._is_numbered else list(filter(None, tags)))
        blocks = self.blocks(source.lines(), self._row, lambda _: True)
        return self.documents(blocks, self._sentence)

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
            raise expected(f"the {len(self._columns)} columns of CoNLL-U, split by tabs", text)
        cell = dict(zip(self._columns, cells, strict=True)).get
        form, misc = checked_word(cell("FORM", "")), _misc(cell("MISC", _EMPTY))
        if not form.strip():
            raise InputError("the word is empty")
        gold = misc.gold or _analysis(
            form, cell("LEMMA", _EMPTY), cell("UPOS", _EMPTY), cell("FEATS", _EMPTY)
        )
        tag = cell(self._tag_column) if self._tag_column else misc.tag
        if tag := None if tag == _EMPTY else tag:
            self._is_numbered |= bool(self._tag_column and _NUMBERED_ENTITIES.fullmatch(tag))
            self._writes_outside |= is_outside(tag) or is_spare(tag)
            self._has_tags, self._tag_key = True, misc.key
        number = _id(cell("ID", "")) if "ID" in self._columns else None
        return _Row(misc.key, tag, gold, misc.candidates, misc.mentions, number, form)

    def _sentence(self, block: Block) -> Sentence:
        words, contractions = _words(block.rows)
        forms, gold = tuple(word.form for word in words), tuple(word.gold for word in words)
        entities, unannotated = annotation_of(self._regions(block, words), len(words))
        text = block.settings.get("text")
        sentence = functools.partial(ContractedSentence, contractions=contractions)
        return (sentence if contractions else Sentence)(
            words=forms,
            candidates=tuple(map(_candidates, words)) if any(w.candidates for w in words) else None,
            gold_analyses=gold if any(gold) else None,
            entities=entities,
            written=text if spells(text, forms) else None,
            unannotated=unannotated,
        )

    def _regions(self, block: Block, words: Sequence[_Row]) -> list[Region] | None:
        # In a file that never writes `O`, a sentence without tags is one without entities.
        if not any(word.tag for word in words) and (self._writes_outside or not self._has_tags):
            kind = "coreference mention{s} under Entity="
            for word in () if self.source.is_catalogued else words:
                self.source.set_aside(kind, *word.mentions, is_gold=False)
            return None
        if self._is_numbered:
            marks = (re.findall(r"(\d+):?([^;]*)", word.tag or "") for word in words)
            return numbered_regions(marks, self.source)
        rows = zip(block.lines, block.rows, strict=True)
        lines = [line for line, row in rows if not isinstance(row.id, tuple)]
        return self.tags.read([word.tag or OUTSIDE for word in words], lines)

    def lines_of(self, sentence: Sentence, number: int) -> Iterator[str]:
        if not self._tag_column and "MISC" not in self._columns:
            yield from super().lines_of(sentence, number)
        yield from text_comments(sentence, number)
        tags = _numbered_tags(sentence) if self._is_numbered else self.tags.write(sentence)
        gaps = [*spaces_after(sentence)[:-1], True]
        for position, tag in enumerate(tags):
            gold, candidates = analysed.analyses_at(sentence, position)
            cells = {"ID": str(position + 1), "FORM": sentence.words[position]}
            misc = [] if gaps[position] else ["SpaceAfter=No"]
            if self._tag_key == _IN_JSON:
                known = {"ALL_ANALYSES": list(map(str, candidates)), "NER_TAG": tag}
                known |= {"CORRECT_ANALYSIS": str(gold)} if gold else {}
                gold, misc = None, [json.dumps(known, ensure_ascii=False)]
            elif self._tag_column:
                cells[self._tag_column] = tag
            else:
                misc = [f"{self._tag_key}={tag}", *misc] if self._tag_key else [tag]
            if gold and gold.tags and gold != analysed.UNKNOWN:
                cells |= {"LEMMA": gold.root, "UPOS": gold.tags[0]}
                cells["FEATS"] = "|".join(gold.tags[1:])
            cells["MISC"] = "|".join(misc)
            yield "\t".join(cells.get(name) or _EMPTY for name in self._columns)


def _numbered_tags(sentence: Sentence) -> list[str]:
    marks: list[list[str]] = [[] for _ in sentence.words]
    for number, (positions, label) in enumerate(sentence.entities or (), 1):
        for position in positions:
            marks[position].append(f"{number}:{label}" if position == positions[0] else str(number))
    return [";".join(of_word) or "*" for of_word in marks]


def _words(rows: list[_Row]) -> tuple[list[_Row], tuple[Contraction, ...]]:
    """The rows of syntactic words, and the written tokens that stand for several of them."""
    words: list[_Row] = []
    contractions = []
    for row in rows:
        if not isinstance(row.id, tuple):
            # The converters of joint-ner-and-md-tagger count from 0.
            if row.id not in (None, len(words) + (0 if rows[0].id == 0 else 1)):
                cause = f"word {len(words) + 1} of this sentence is numbered {row.id}"
                raise InputError(f"{cause}; a row or a blank line is missing")
            words.append(row)
        elif row.id[1] == "-":
            first, _, last = row.id
            contractions.append(Contraction(row.form, len(words), len(words) + last - first + 1))
    if not words or any(contraction.end > len(words) for contraction in contractions):
        raise InputError("the sentence ends before its words do")
    return words, tuple(contractions)


@functools.lru_cache(maxsize=1 << 10)
def _id(text: str) -> int | tuple[int, str, int]:
    with contextlib.suppress(ParseException, ValueError):
        if (parsed := parse_id_value(text)) is not None:
            return parsed
    raise expected("a word number such as 1, 1-2 or 1.1", text)


@functools.lru_cache(maxsize=1 << 16)
def _analysis(form: str, lemma: str, part_of_speech: str, features: str) -> Analysis | None:
    tags = [tag for tag in (part_of_speech, *features.split("|")) if tag != _EMPTY]
    return analysed.checked_analysis(form if lemma == _EMPTY else lemma, tags) if tags else None


def _candidates(word: _Row) -> tuple[Analysis, ...]:
    known = (*word.candidates, word.gold) if word.gold else word.candidates
    return analysed.candidate_set(known or [analysed.UNKNOWN])


@functools.lru_cache(maxsize=1 << 14)
def _misc(text: str) -> _Row:
    """Reads `NER=B-PER|SpaceAfter=No`, or the JSON object of joint-ner-and-md-tagger."""
    if "=" not in text and is_tag(text):
        return _Row("", text)
    is_json = text.startswith("{")
    try:
        fields = json.loads(text) if is_json else parse_dict_value(text) or {}
    except (ValueError, RecursionError):
        raise expected("one whole JSON object", text) from None
    written = {key.upper(): key for key, value in fields.items() if value}
    fields = {key: fields[spelling] for key, spelling in written.items()}
    keys = (*_TAG_KEYS, *(key for key in _SHARED_KEYS if is_tag(str(fields.get(key)))))
    key = next((key for key in keys if key in fields), None)
    gold = fields.get("CORRECT_ANALYSIS")
    candidates: object = fields.get("ALL_ANALYSES", [])
    if not isinstance(candidates, list):
        raise InputError('"ALL_ANALYSES" must be a list')
    return _Row(
        key=_IN_JSON if is_json else written.get(key, "NER"),
        tag=key and checked_string(fields[key], key),
        gold=_misc_analysis(checked_string(gold, "CORRECT_ANALYSIS")) if gold else None,
        candidates=tuple(_misc_analysis(checked_string(one, "ALL_ANALYSES")) for one in candidates),
        mentions=_MENTIONS.findall(str(fields.get("ENTITY", ""))),
    )


def _misc_analysis(text: str) -> Analysis:
    """Reads `root+Tag+Tag` or `root|Tag|Tag`. The first tag starts after any `~`."""
    if "|" in text[1:] and not analysed.is_analysis(text):
        end = text.index("|", 1)
        root, tags = text[:end], tuple(text[end + 1 :].split("|"))
    else:
        root, tags = analysed.parse_analysis(text)
    return analysed.checked_analysis(root, (tags[0].rpartition("~")[2], *tags[1:]) if tags else ())
