"""Documents whose annotations stand apart from the text: brat, PubTator and spaCy's DocBin."""

import itertools
import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from lit_exseqreg.core.errors import InputError, missing_extra
from lit_exseqreg.core.inputs import record_input
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.documents import document_sentences
from lit_exseqreg.corpora.format import Format, on_one_line, spaces_after
from lit_exseqreg.corpora.lines import Line, LineError, composed, shown
from lit_exseqreg.corpora.offsets import DISCONTINUOUS, Span, spans_of
from lit_exseqreg.corpora.source import INPUT_ROLE, Source

_BRAT_ENTITY = re.compile(
    r"T\S*\s+(?P<label>\S[^\t]*?) (?P<ranges>\d{1,12} \d{1,12}(;\d{1,12} \d{1,12})*)"
    r"(\t(?P<quote>.*)|\s+(?P<spaced>.*))?"
)
PUBTATOR_TEXT = re.compile(r"(?P<id>[^|\t ]+)\|(?P<section>[a-z]+)\|(?P<text>.*)")

_BRAT_SUFFIXES = (".ann", ".a1")
# Relations, events, attributes, links to a database, notes and equivalences.
_BRAT_OTHER = re.compile(r"([REAMN#]\S*|\*)\s")
_OFFSET = re.compile(r"[0-9]{1,12}")


def brat_annotations(path: Path) -> list[Path]:
    """The annotation files in a folder, beside a `.txt` file, or at the path itself."""
    if path.is_dir():
        found = sorted(path.rglob("*.ann")) or sorted(path.rglob("*.a1"))
        return [file for file in found if not file.name.startswith(".")]
    if path.suffix.lower() in _BRAT_SUFFIXES:
        return [path]
    beside = [path.with_suffix(suffix) for suffix in _BRAT_SUFFIXES if path.suffix == ".txt"]
    return list(filter(os.path.isfile, beside))[:1]


def brat_files(path: Path) -> list[Path]:
    """The annotation files with their texts."""
    pairs = ((file, file.with_suffix(".txt")) for file in brat_annotations(path))
    return [file for pair in pairs for file in pair if file.exists()]


class Brat(Format):
    """Pairs of a `.txt` file and an `.ann` file."""

    def read(self) -> Iterator[Sentence]:
        source = self.source
        for file in brat_files(source.path):
            record_input(file, INPUT_ROLE)
        for path in brat_annotations(source.path) or [source.path]:
            text_path = path.with_suffix(".txt")
            if not text_path.is_file() or text_path == path:
                missing = path.with_suffix(".ann") if text_path == path else text_path
                raise InputError(f"brat data is a pair of files, and {missing} is missing")
            with source.at(text_path.name):
                text = Source(text_path, source.options).text()
            try:
                spans = list(self._spans(Source(path, source.options).lines(), text))
            except LineError as error:
                raise error if path == source.path else InputError(f"{path}, {error}") from None
            with source.at(path.name):
                sentences = document_sentences(text, spans, source)
            yield from sentences

    def _spans(self, lines: Iterable[Line], text: str) -> Iterator[Span]:
        runs_on = False
        for number, line in lines:
            if match := _BRAT_ENTITY.fullmatch(line.lstrip()):
                offsets = list(map(int, _OFFSET.findall(match["ranges"])))
                start, end, quote = min(offsets), max(offsets), match["quote"] or match["spaced"]
                # Some tools quote a span's line breaks as they are, so that its line runs on.
                first_line, line_break, _ = text[start:end].partition("\n")
                runs_on = bool(line_break) and first_line.strip() == (quote or "").strip()
                gaps = zip(offsets[1:-1:2], offsets[2::2], strict=True)
                # brat itself cuts a span at each line break, which leaves no word out.
                is_whole = not any(text[low:high].strip() for low, high in gaps)
                if is_whole or (quote and len(quote) >= end - start):
                    yield Span(start, end, composed(match["label"]), None if runs_on else quote)
                else:
                    self.source.place = number
                    self.source.note(DISCONTINUOUS)
            elif line.strip() and not runs_on and not _BRAT_OTHER.match(line.lstrip()):
                expected = "an annotation such as 'T1\\tPER 0 9\\tMira Voss'"
                raise LineError(number, f"expected {expected}, not {shown(line)}")

    def render(self, sentences: Sequence[Sentence], out: Path) -> dict[Path, bytes]:
        lines: list[str] = []
        texts, length = [], 0
        for sentence in sentences:
            for start, end, label, quote in spans_of(sentence):
                place = f"{label} {length + start} {length + end}"
                lines.append(f"T{len(lines) + 1}\t{place}\t{on_one_line(quote or '')}")
            texts += [on_one_line(sentence.text), ""]
            length += len(sentence.text) + 2
        if out.suffix not in (*_BRAT_SUFFIXES, ".txt"):
            raise InputError(f"brat data is a pair of files: name {out.with_suffix('.ann')}")
        annotations = out.with_suffix(".ann") if out.suffix == ".txt" else out
        contents = {annotations: lines, out.with_suffix(".txt"): texts}
        return {path: self.source.encode_lines(parts) for path, parts in contents.items()}


class PubTator(Format):
    """A title and an abstract, then a line for each entity or relation."""

    def read(self) -> Iterator[Sentence]:
        for document in self._documents():
            sections, spans = self._parts(document)
            # Spaces at a line's end count towards the offsets only if the tool wrote them.
            trimmed = [section.rstrip() for section in sections]
            if _count_matching(" ".join(trimmed), spans) > _count_matching(
                " ".join(sections), spans
            ):
                sections = trimmed
            starts = list(itertools.accumulate(len(section) + 1 for section in sections))
            with self.source.at(document[0][0]):
                text = " ".join(sections) if sections[-1] else " ".join(sections[:-1])
                sentences = document_sentences(text, spans, self.source, starts=starts)
            yield from sentences

    def _documents(self) -> Iterator[list[Line]]:
        """A document starts at a new id or a title, since NCBI Disease has one id twice."""
        document: list[Line] = []
        previous = None
        for number, line in self.source.lines():
            if line.strip():
                name, *rest = re.split("[|\t]", line.lstrip(), maxsplit=2)
                if document and (name != previous or rest[:1] == ["t"]):
                    yield document
                    document = []
                document.append((number, line))
                previous = name
        if document:
            yield document

    def _parts(self, document: Sequence[Line]) -> tuple[list[str], list[Span]]:
        sections, spans = [], []
        for number, line in document:
            cells = [cell.strip() for cell in line.split("\t")]
            if match := PUBTATOR_TEXT.fullmatch(line.lstrip()):
                sections.append(match["text"])
            elif not sections:
                raise LineError(number, f"expected a title such as '1|t|Text', not {shown(line)}")
            elif len(cells) > 4 and all(map(_OFFSET.fullmatch, cells[1:3])) and cells[4]:
                spans.append(Span(int(cells[1]), int(cells[2]), composed(cells[4]), cells[3]))
            elif len(cells) < 4 or not cells[1][:1].isalpha():  # Otherwise it is a relation.
                expected = "an id, two offsets, a text and a type, split by tabs"
                raise LineError(number, f"expected {expected}, not {shown(line)}")
        return sections, spans

    def render(self, sentences: Sequence[Sentence], out: Path) -> dict[Path, bytes]:
        lines = []
        for number, sentence in enumerate(sentences, 1):
            lines += [f"{number}|t|{on_one_line(sentence.text)}", f"{number}|a|"]
            for start, end, label, quote in spans_of(sentence):
                lines.append(f"{number}\t{start}\t{end}\t{on_one_line(quote or '')}\t{label}\t-")
            lines.append("")
        return {out: self.source.encode_lines(lines)}


def _count_matching(text: str, spans: Iterable[Span]) -> int:
    return sum(text[span.start : span.end] == span.quote for span in spans)


def _from_spacy(span: Any) -> Span:
    return Span(span.start_char, span.end_char, composed(span.label_))


class DocBin(Format):
    """spaCy's training data. A document's entities are its `ents`, or else its span groups."""

    def read(self) -> Iterator[Sentence]:
        try:
            from spacy import tokens, vocab
        except ImportError:
            raise missing_extra("a DocBin needs", "spacy") from None
        self._group: str | None = None
        try:
            with self.source.open_bytes() as stream:
                stored = tokens.DocBin().from_bytes(stream.read())
            documents = list(stored.get_docs(vocab.Vocab()))
        except (ValueError, LookupError, TypeError, zlib.error):
            raise InputError("this is not a spaCy DocBin, or it is damaged") from None
        if not any(document.ents for document in documents):
            groups = [key for document in documents for key in document.spans]
            self._group = "sc" if "sc" in groups else next(iter(groups), None)
        for number, document in enumerate(documents, 1):
            chosen = document.spans.get(self._group, ()) if self._group else document.ents
            spans = list(map(_from_spacy, chosen))
            others = {_from_spacy(span) for group in document.spans.values() for span in group}
            is_annotated = self._group or document.has_annotation("ENT_IOB")
            is_split = document.has_annotation("SENT_START") and len(document) > 1
            with self.source.at(f"document {number}"):
                self.source.note("set aside {} span{s} of span groups", len(others - {*spans}))
                sentences = document_sentences(
                    document.text,
                    spans if is_annotated else None,
                    self.source,
                    words=[composed(token.text.strip()) for token in document],
                    starts=[one.start_char for one in document.sents] if is_split else (),
                    has_all_starts=is_split,
                )
            yield from sentences

    def render(self, sentences: Sequence[Sentence], out: Path) -> dict[Path, bytes]:
        from spacy import tokens, vocab

        stored, vocabulary = tokens.DocBin(), vocab.Vocab()
        for sentence in sentences:
            spaces = spaces_after(sentence)
            starts: list[bool | int | None] = [at == 0 for at in range(len(spaces))]
            document = tokens.Doc(vocabulary, [*sentence.words], spaces, sent_starts=starts)
            spans = [
                tokens.Span(document, positions[0], positions[-1] + 1, str(label))
                for positions, label in sentence.entities or ()
            ]
            if self._group:
                document.spans[self._group] = spans
            else:
                document.set_ents(spans)
            stored.add(document)
        return {out: stored.to_bytes()}
