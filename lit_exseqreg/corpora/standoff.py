"""Documents whose annotations stand apart from the text: brat, PubTator and spaCy's DocBin."""

import functools
import itertools
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.errors import InputError, import_extra
from lit_exseqreg.core.inputs import record_input
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.format import Copy, Format, spaces_after
from lit_exseqreg.corpora.lines import LineError, composed, expected, on_one_line
from lit_exseqreg.corpora.offsets import Span, annotated_text, set_aside_parts, spans_of
from lit_exseqreg.corpora.record_fields import is_scalar
from lit_exseqreg.corpora.source import INPUT_ROLE, Source

_BRAT_ENTITY = re.compile(
    r"(?P<id>T\S*)\s+(?P<label>\S[^\t]*?) (?P<ranges>\d{1,12} \d{1,12}(;\d{1,12} \d{1,12})*)"
    r"(\t(?P<quote>.*)|\s+(?P<spaced>.*))?"
)
PUBTATOR_TITLE = re.compile(r"\s*[^|\t ]+\|t\|")
_PUBTATOR_TEXT = re.compile(r"(?P<id>[^|\t ]+)\|[a-z]+\|(?P<text>.*)")

_BRAT_SUFFIXES = (".ann", ".a1")
_BRAT_FILES = (*_BRAT_SUFFIXES, ".a2", ".txt", ".conf")
# Relations, events, attributes, links to a database, notes and equivalences.
_BRAT_OTHER = re.compile(r"([REAMN#]\S*|\*)\s")
_BRAT_TRIGGER = re.compile(r"E\S*\s+[^\s:]+:(T\S*)")
_TRUSTED_SENTENCE = 1_000  # In words.
_OFFSET = re.compile(r"[0-9]{1,12}")
_spacy = functools.partial(import_extra, "spacy", "a DocBin needs", "spacy")


def brat_annotations(path: Path) -> list[Path]:
    """The annotation files in a folder, beside a `.txt` file, or at the path itself."""
    if path.is_dir():
        found = sorted(path.rglob("*.ann")) or sorted(path.rglob("*.a1"))
        return [file for file in found if not file.name.startswith(".")]
    if path.suffix.lower() in _BRAT_SUFFIXES:
        return [path]
    beside = [path.with_suffix(suffix) for suffix in _BRAT_SUFFIXES if path.suffix == ".txt"]
    return list(filter(os.path.isfile, beside))[:1]


class Brat(Format):
    """Pairs of a `.txt` file and an `.ann` file."""

    suffixes = (".txt", *_BRAT_SUFFIXES)

    def read(self) -> Iterator[Document]:
        source = self.source
        self._paths = brat_annotations(source.path) or [source.path.with_suffix(".ann")]
        for path in (one for own in self._paths for one in (own, own.with_suffix(".txt"))):
            if not path.is_file():
                raise InputError(f"brat data is a pair of files, and {path} is missing")
            record_input(path, INPUT_ROLE)  # Now, as a command may stop reading early.
        for number, path in enumerate(self._paths):
            name = path.relative_to(source.path if source.path.is_dir() else path.parent)
            source.place = str(name.with_suffix(".txt"))
            text = self._content(path.with_suffix(".txt"))
            source.place = str(name)
            whole = annotated_text(text, list(self._spans(self._content(path), text)), source)
            yield Document(name.with_suffix("").as_posix(), (whole,), record=([number],))

    def _content(self, path: Path) -> str:
        return Source(path, self.source.options).text()

    def _spans(self, annotations: str, text: str) -> Iterator[Span]:
        lines = [line.lstrip("\ufeff") for line in re.split(r"\r\r?\n|\r|\n", annotations)]
        triggers = {found[1] for found in map(_BRAT_TRIGGER.match, lines) if found}
        runs_on = False
        for number, line in enumerate(lines, 1):
            if match := _BRAT_ENTITY.fullmatch(line.lstrip()):
                self.note_id(match["id"])
                offsets = list(map(int, _OFFSET.findall(match["ranges"])))
                start, end, quote = min(offsets), max(offsets), match["quote"] or match["spaced"]
                # Some tools quote a span's line breaks as they are, so that its line runs on.
                first_line, line_break, _ = text[start:end].partition("\n")
                runs_on = bool(line_break) and first_line.strip() == (quote or "").strip()
                if match["id"] in triggers:
                    self.source.set_aside("event trigger{s}", line)
                elif _is_unbroken(text, offsets, quote):
                    yield Span(start, end, composed(match["label"]), None if runs_on else quote)
                else:
                    set_aside_parts(self.source, match["ranges"], match["label"])
                    yield from map(Span, offsets[::2], offsets[1::2], itertools.repeat(None))
            elif line.strip() and not runs_on and not _BRAT_OTHER.match(line.lstrip()):
                error = expected("an annotation such as 'T1\\tPER 0 9\\tMira Voss'", line)
                raise LineError(f"{self.source.place}, line {number}", error)

    def write(self, copy: Copy) -> dict[Path, bytes]:
        """A pair of files is continued. A folder is copied, and gains a pair for each sentence."""
        (_, added, out), folder = copy, self.source.path
        paths = copy.selected(enumerate(self._paths))
        if not folder.is_dir() or (out.suffix and not paths):
            return self._pair(paths, added, out)
        if out.suffix:
            raise InputError(f"{folder} is a folder, so name a folder, and not the file {out}")
        stems = {path.with_suffix("") for path in paths}
        own = [file for file in folder.rglob("[!.]*.*") if file.suffix in _BRAT_FILES]
        if copy.kept is not None:
            own = [file for file in own if file.suffix == ".conf" or file.with_suffix("") in stems]
        files = {out / file.relative_to(folder): file.read_bytes() for file in own}
        names = (out / f"added-{number}.ann" for number in itertools.count(1))
        for sentence, name in zip(added, (one for one in names if one not in files), strict=False):
            files |= self._pair([], [sentence], name)
        return files

    def _pair(self, own: Sequence[Path], added: Sequence[Sentence], out: Path) -> dict[Path, bytes]:
        text = "".join(self._content(path.with_suffix(".txt")) for path in own)
        lines = "".join(map(self._content, own))
        number = self.last_number if own else 0
        for sentence in added:
            text += "\n" * (2 - text.endswith("\n")) if text else ""
            lines += "\n" * (lines[-1:] not in ("", "\n"))
            for start, end, label, quote in spans_of(sentence, self.source, before=text):
                number += 1
                lines += f"T{number}\t{label} {start} {end}\t{on_one_line(quote or '')}\n"
            text += on_one_line(sentence.text) + "\n"
        annotations = out if out.suffix in _BRAT_SUFFIXES else out.with_suffix(".ann")
        contents = {annotations: lines, out.with_suffix(".txt"): text}
        return {path: self.source.encode(content) for path, content in contents.items()}


def _is_unbroken(text: str, offsets: Sequence[int], quote: str | None) -> bool:
    """Whether only white space lies between a span's parts, as where brat cuts it at a line end."""
    gaps = zip(offsets[1:-1:2], offsets[2::2], strict=True)
    if not any(text[low:high].strip() for low, high in gaps):
        return True
    # The offsets may be from before the file gained CR LF or a byte order mark.
    older = text.replace("\r", "").lstrip("\ufeff")
    return quote is not None and older[offsets[0] : offsets[-1]].split() == quote.split()


class PubTator(Format):
    """A title and an abstract, then a line for each entity or relation."""

    suffixes = (".txt", ".pubtator")

    def read(self) -> Iterator[Document]:
        lines = ((number, line.lstrip()) for number, line in self.source.lines() if line.strip())
        for block in self.blocks(lines, self._row, starts_text=self._is_title):
            self.source.place = block.lines[0]
            sections = [row for row in block.rows if isinstance(row, re.Match)]
            spans = [row for row in block.rows if isinstance(row, Span)]
            if len({one["id"] for one in sections}) != 1:
                raise InputError("a document from here on lacks a title such as '1|t|Text'")
            # Spaces at a line's end count towards the offsets only if the tool wrote them.
            readings = ([one["text"].rstrip(ends) for one in sections] for ends in ("", None))
            parts = max(readings, key=lambda own: sum(s.fits(" ".join(own)) for s in spans))
            starts = list(itertools.accumulate(len(part) + 1 for part in parts))
            text = " ".join(parts if parts[-1] else parts[:-1])
            whole = annotated_text(text, spans, self.source, starts=starts)
            self.note_id(sections[0]["id"])
            yield Document(sections[0]["id"], (whole,), record=(block.lines,))

    def _is_title(self, row: object) -> bool:
        return isinstance(row, re.Match) and bool(PUBTATOR_TITLE.match(row[0]))

    def _row(self, line: str) -> object:
        """A section of the text, an entity, or the cells of a relation."""
        if section := _PUBTATOR_TEXT.fullmatch(line):
            return section
        cells = [cell.strip() for cell in line.split("\t")]
        if len(cells) > 4 and all(map(_OFFSET.fullmatch, cells[1:3])) and cells[4]:
            return Span(int(cells[1]), int(cells[2]), composed(cells[4]), cells[3])
        if len(cells) < 4 or not cells[1][:1].isalpha():
            raise expected("an id, two offsets, a text and a type, split by tabs", line)
        return cells

    def lines_of(self, sentence: Sentence, number: int) -> Iterator[str]:
        yield from [f"{number}|t|{on_one_line(sentence.text)}", f"{number}|a|"]
        for start, end, label, quote in spans_of(sentence, self.source):
            yield f"{number}\t{start}\t{end}\t{on_one_line(quote or '')}\t{label}\t-"


def _from_spacy(span: Any) -> Span:
    return Span(span.start_char, span.end_char, composed(span.label_))


class DocBin(Format):
    """spaCy's training data. A document's entities are its `ents`, or else a span group."""

    suffixes = (".spacy",)

    def read(self) -> Iterator[Document]:
        spacy = _spacy()
        try:
            with self.source.open_bytes() as stream:
                stored = spacy.tokens.DocBin(store_user_data=True).from_bytes(stream.read())
            self._own, self._attributes = list(stored.get_docs(spacy.Vocab())), stored.attrs
        except (ValueError, LookupError, TypeError, zlib.error):
            raise InputError("this is not a spaCy DocBin, or it is damaged") from None
        groups = sorted({key for one in self._own for key in one.spans})
        self._group = self.source.options.use("label_column")
        if self._group and self._group not in groups:
            raise InputError(f"there is no span group {self._group!r} among {groups}")
        if not self._group and not any(one.ents for one in self._own):
            self._group = "sc" if "sc" in groups else next(iter(groups), None)
        for number, document in enumerate(self._own, 1):
            self.source.place = f"document {number}"
            extra = document.user_data.items()
            metadata = {key: value for key, value in extra if is_scalar(key) and is_scalar(value)}
            name = str(metadata.pop("id", number))
            yield Document(name, (self._text(document),), metadata, ([number],))

    def _text(self, document: Any) -> Sentence:
        chosen = document.spans.get(self._group) if self._group else document.ents
        spans = None if chosen is None else list(map(_from_spacy, chosen))
        others = {_from_spacy(span) for group in document.spans.values() for span in group}
        unread = sorted(span[:3] for span in others.difference(spans or ()))
        self.source.set_aside("span{s} of span groups; --label-column reads one", *unread)
        if spans is not None and not self._group:
            spans += [Span(t.idx, t.idx + len(t), None) for t in document if not t.ent_iob]
        is_split = document.has_annotation("SENT_START") and len(document) > 1
        return annotated_text(
            document.text,
            spans,
            self.source,
            words=[composed(token.text.strip()) for token in document],
            starts=[one.start_char for one in document.sents] if is_split else (),
            trusted_length=_TRUSTED_SENTENCE * is_split,
        )

    def write(self, copy: Copy) -> dict[Path, bytes]:
        own = copy.selected(enumerate(self._own, 1))
        return {copy.out: spacy_documents(own, copy.added, self._group, attrs=self._attributes)}


def spacy_documents(
    own: list[Any], added: Sequence[Sentence], group: str | None, **settings: Any
) -> bytes:
    """A DocBin of spaCy's documents, then of sentences with entities in `group` or `ents`."""
    spacy = _spacy()
    stored = spacy.tokens.DocBin(store_user_data=True, docs=own, **settings)
    vocabulary = spacy.Vocab()
    for sentence in added:
        words = sentence.words
        starts = [at in (0, *sentence.sentence_starts) for at in range(len(words))]
        new = spacy.tokens.Doc(vocabulary, words, spaces_after(sentence), sent_starts=starts)
        entities = sentence.entities or ()
        spans = [spacy.tokens.Span(new, at[0], at[-1] + 1, label) for at, label in entities]
        if sentence.entities is not None and group:
            new.spans[group] = spans
        elif sentence.entities is not None:
            new.set_ents(spans, missing=[new[at : at + 1] for at in sentence.unannotated])
        stored.add(new)
    return bytes(stored.to_bytes())
