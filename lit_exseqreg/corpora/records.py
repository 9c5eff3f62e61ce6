"""Records with a text or its words, and tags or spans, as JSON, tables and Parquet hold them."""

import itertools
import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.corpora import record_fields
from lit_exseqreg.corpora.format import Extent, Format
from lit_exseqreg.corpora.lines import Place, checked_string, composed, expected, mostly
from lit_exseqreg.corpora.offsets import (
    Span,
    annotated_text,
    annotated_words,
    set_aside_parts,
    word_regions,
)
from lit_exseqreg.corpora.record_fields import ID_KEYS, Fields, annotations, as_tags, objects
from lit_exseqreg.corpora.record_spans import Mention, found_strings, mentions
from lit_exseqreg.corpora.source import HEAD_LINES
from lit_exseqreg.corpora.tags import holds_tags

NAMES_KEY = "ner_tag_names"

_SEARCHED_RECORDS = 100_000  # For a field of entities, when the first records have none.
_EXAMPLES_OF_A_FIELD = 50
_REFUSALS = ("reject", "ignore")  # Prodigy's answers, besides `accept`.
# Prodigy's interfaces that ask for a yes or no, or for a class, and not for all the entities.
_BINARY_VIEWS = ("ner", "spans", "classification", "choice", "text")


class Record(NamedTuple):
    """One value of the file, as it stands there (`raw`) and with any nesting undone (`fields`)."""

    place: Place
    extent: Extent
    raw: Any
    fields: Any = None


class Records(Format):
    """Turns records into documents. Subclasses know the files that records come in.

    Attributes:
        class_names: What the file says that the numbers in each field mean.
        template: The first record with entities, which added records imitate.
        counts_characters: Whether offsets count characters in a record that has words too.
        includes_end: Whether a span's end is the offset of its last character or word.
    """

    has_gaps = False
    class_names: Mapping[str, Sequence[str]] = {}
    template: Record | None = None

    @abstractmethod
    def records(self) -> Iterator[Record]: ...

    def read(self) -> Iterator[Document]:
        records = self._flat_records()
        if not (head := list(itertools.islice(records, HEAD_LINES))):
            return
        self._study(head)
        # Prodigy, and Label Studio's JSON-MIN, give each annotation of a text its own record.
        groups: Iterable[list[Record]] = ([one] for one in itertools.chain(head, records))
        if any(map(self._shared_key, head)):
            by_text: dict[object, list[Record]] = {}
            for [one] in groups:
                by_text.setdefault(self._shared_key(one) or one.extent[0], []).append(one)
            groups = by_text.values()
        for number, group in enumerate(groups, 1):
            self.source.place = group[0].place
            if document := self._document(group, number):
                yield document

    def _flat_records(self) -> Iterator[Record]:
        for place, extent, raw, _ in self.records():
            self.source.place = place
            fields = record_fields.flat_fields(raw)
            if NAMES_KEY in fields:
                if not isinstance(names := fields.pop(NAMES_KEY), list):
                    raise expected(f'a list of strings in "{NAMES_KEY}"', names)
                self.tags.names = [checked_string(name, NAMES_KEY) for name in names]
                if not record_fields.is_record(fields):
                    continue
            yield Record(place, extent, raw, fields)

    def _study(self, sample: list[Record]) -> None:
        """Decides from the first records which fields to read, and what their offsets count."""
        self._choose_fields(sample)
        if len(sample) == HEAD_LINES and not any(map(self._labels, sample)):
            self._choose_fields(sample := [*sample, *self._later_examples()])
        self.tags.names = self.class_names.get(self.keys.labels or "") or self.tags.names
        self.tags.expect([tag for one in sample for tag in as_tags(self._labels(one)) or ()])
        self._is_unread: dict[str, bool] = {}
        found: list[tuple[Span, str | None, list[str]]] = []
        for record in sample:
            if (labels := self._labels(record)) and not as_tags(labels):
                self.source.place = record.place
                text, words, _ = self._content(record.fields)
                parts = ((at, one.quote) for one in mentions(labels) for at in one.ranges)
                found += [(Span(at[0], at[1], None, quote), text, words) for at, quote in parts]
        self.counts_characters = mostly(
            span.end > len(words) or span.fits(text)
            for span, text, words in found
            if text and words
        ) or any(objects(one.fields.get(self.keys.words or "")) for one in sample)
        self.includes_end = self._ends_are_included(found, sample)

    def _choose_fields(self, sample: Sequence[Record]) -> None:
        self.source.place = sample[0].place
        self.keys = record_fields.find_keys([one.fields for one in sample], self.source.options)

    def _later_examples(self) -> Iterator[Record]:
        """Later records that show what each field holds, for a file that starts unannotated."""
        counts: Counter[str] = Counter()
        for record in itertools.islice(self._flat_records(), HEAD_LINES, _SEARCHED_RECORDS):
            filled = [key for key, v in record.fields.items() if v and isinstance(v, list | dict)]
            counts.update(filled)
            if any(counts[key] <= _EXAMPLES_OF_A_FIELD for key in filled):
                yield record

    def _ends_are_included(
        self, found: Sequence[tuple[Span, str | None, list[str]]], sample: Sequence[Record]
    ) -> bool:
        if all(text and (self.counts_characters or not words) for _, text, words in found):
            longer = sum(s._replace(end=s.end + 1).fits(text or "") for s, text, _ in found)
            return longer > max(sum(s.fits(text or "") for s, text, _ in found), 0.7 * len(found))
        # DyGIE and GLiNER have lists under `ner`.
        is_listed = not any(objects(self._labels(one)) for one in sample)
        lengths = (s.end - s.start + 1 == len((s.quote or "").split()) for s, _, _ in found)
        is_empty = any(span.start == span.end for span, _, _ in found)
        return is_empty or (self.keys.labels == "ner" and is_listed) or mostly(lengths)

    def _labels(self, record: Record) -> Any:
        return next(iter(annotations(record.fields, self.keys.labels)), None)

    def _shows_shape(self, record: Record) -> bool:
        """Whether a record has tags or a span, and not only an empty list or a class."""
        labels = self._labels(record)
        return bool(labels and (as_tags(labels) or any(mentions(labels))))

    def _shared_key(self, record: Record) -> str | None:
        """What the records that annotate one text have in common, if the tool writes several."""
        fields = record.fields
        is_prodigy = fields.get("answer") in ("accept", *_REFUSALS)
        name = "" if is_prodigy else fields.get("id") if fields.get("annotation_id") else None
        return None if name is None else repr((name, fields.get(self.keys.text or self.keys.words)))

    def _content(self, fields: Fields) -> tuple[str | None, list[str], list[int]]:
        """A record's text, its words, and the words at which it says that sentences start."""
        text, tokens = (fields.get(key or "") for key in self.keys[:2])
        text = checked_string(text, str(self.keys.text)) if isinstance(text, str) else None
        if not isinstance(tokens, list):
            if text is None:
                raise record_fields.no_text_error(fields, self.keys.text)
            return text, [], []
        starts = []
        if all(isinstance(part, list) for part in tokens):
            starts = list(itertools.accumulate(map(len, tokens)))
            tokens = [token for sentence in tokens for token in sentence]
        if not all(type(token) is str for token in tokens):
            tokens = [checked_string(_token_text(token, text), "tokens") for token in tokens]
        checked_string("".join(tokens), str(self.keys.words))
        return text, list(map(composed, tokens)), starts

    def _document(self, group: list[Record], number: int) -> Document | None:
        self.last_number = max(self.last_number, number)
        accepted = []
        for record in group:
            for key in record.fields.keys() & ID_KEYS:
                self.note_id(record.fields[key])
            if record.fields.get("answer") in _REFUSALS:
                kind = "example{s} with the answer reject or ignore"
                self.source.set_aside(kind, record.fields.get(self.keys.text), is_gold=False)
                continue
            accepted.append(record)
            self._name_unread_fields(record.fields)
        if not accepted:
            return None
        fields = accepted[0].fields
        text = self._text(fields, *self._chosen_labels([one.fields for one in accepted]))
        self.template = self.template or next(filter(self._shows_shape, accepted), None)
        name = next((fields[key] for key in ID_KEYS if fields.get(key) is not None), number)
        for key in ("meta", "metadata"):
            fields = fields[key] | fields if isinstance(fields.get(key), dict) else fields
        own = (*self.keys, *ID_KEYS)
        metadata = {k: v for k, v in fields.items() if k not in own and record_fields.is_scalar(v)}
        return Document(str(name), (text,), metadata, ([at for r in group for at in r.extent],))

    def _chosen_labels(self, records: Sequence[Fields]) -> tuple[Any, bool]:
        """The first annotator's labels for one text, and whether they cover all of it."""
        chosen, others, is_complete = None, [], False
        for fields in records:
            given = annotations(fields, self.keys.labels)
            given = given or [[]] * record_fields.is_marked_done(fields)
            is_same = _annotator(fields) == _annotator(records[0])
            if given and (chosen is None or (is_same and fields.get("answer") == "accept")):
                labels = given.pop(0)
                chosen = labels if chosen is None else _updated(chosen, labels)
                is_complete |= not _is_binary(fields, labels)
            others += [labels for labels in given if not as_tags(labels)]
        if others:
            read = [] if as_tags(chosen) else [one[:2] for one in mentions(chosen)]
            differing = (one[:3] for one in mentions(others) if one[:2] not in read)
            self.source.set_aside("span{s} of further annotators", *differing, is_gold=False)
        return chosen, is_complete

    def _name_unread_fields(self, fields: Fields) -> None:
        """Notes what looks like annotation in any other field than the one that is read."""
        for key, value in fields.items():
            if not (value and isinstance(value, list | dict)) or key in self.keys:
                continue
            if key not in self._is_unread:
                self._is_unread[key] = record_fields.may_be_annotation(key, fields, self.keys)
            if not self._is_unread[key] or set(map(str, as_tags(value) or ())) == {OUTSIDE}:
                continue
            is_suggested = record_fields.SUGGESTED.search(key)
            kind = "suggestion{s} or draft{s}" if is_suggested else "value{s}"
            is_gold = record_fields.is_about_entities(key) and not is_suggested
            self.source.set_aside(
                f"{kind} in the field {key!r}, which was not read (see --label-column)",
                value,
                is_gold=is_gold and not self.source.options.label_column,
            )

    def _text(self, fields: Fields, labels: Any, is_complete: bool) -> Sentence:
        source, key = self.source, str(self.keys.labels)
        text, words, starts = self._content(fields)
        if isinstance(labels, str) and re.match(r"\[\s*[\[{'\"]|\{", labels):
            raise expected(f'valid JSON or Python in "{key}"', labels)
        if labels == [] and key.lower().endswith("tags") and words:
            raise InputError(f"{len(words)} tokens came with 0 {key}")
        if tags := as_tags(labels):
            # Without tokens, there may be a tag for each word between the text's spaces.
            if not (words or isinstance(labels, str) or holds_tags(list(map(str, tags)))):
                raise expected(f'spans in "{key}", or "tokens" for it to tag', labels)
            words = words or list(map(composed, str(text).split()))
            if len(tags) != len(words):
                raise InputError(f"{len(words)} tokens came with {len(tags)} {key}")
            return annotated_words(words, self.tags.read(tags), source, text=text, starts=starts)
        found = None if labels is None else list(mentions(labels))
        if text is None and found and not found[0].ranges:
            text = " ".join(words)
        in_words = text is None or (
            words and found and found[0].ranges and not self.counts_characters
        )
        spans = None if found is None else self._spans(found, text or "")
        if spans is not None and not is_complete:
            spans.append(Span(0, len(words if in_words else str(text)), None))
        if text is None and spans and self.counts_characters:
            raise InputError('tokens with offsets need the "text" that the spans count in')
        if in_words:
            regions = None if spans is None else list(word_regions(spans, len(words), source))
            return annotated_words(words, regions, source, text=text, starts=starts)
        marked = [s["start"] for s in objects(fields.get("sents")) if type(s.get("start")) is int]
        return annotated_text(str(text), spans, source, words=words, starts=marked)

    def _spans(self, found: Iterable[Mention], text: str) -> list[Span]:
        spans, strings = [], []
        for ranges, given, quote, answer in found:
            labels = list(map(self.tags.name, given if isinstance(given, list) else [given]))
            parts = [Span(start, end + self.includes_end, None, quote) for start, end in ranges]
            if answer in _REFUSALS:
                self.source.set_aside("rejected span{s}", (ranges, given), is_gold=False)
            elif len(parts) > 1 or not any(labels):
                set_aside_parts(self.source, ranges, next(iter(labels), None))
                spans += parts
            else:
                # Some files list the text between entities too.
                for label in (label for label in labels if label and label != OUTSIDE):
                    spans += [part._replace(label=label) for part in parts]
                    strings += [] if parts else [(str(quote), label)]
        return spans + found_strings(text, strings, self.source)


def _annotator(fields: Fields) -> str:
    """Who gave one of Prodigy's answers. A session without a name has its start time for one."""
    name = str(fields.get("_annotator_id") or fields.get("_session_id") or "")
    return re.sub(r".*\d{4}-\d\d-\d\d_[\d-]{8}$", "", name)


def _is_binary(fields: Fields, labels: Any) -> bool:
    """Whether Prodigy asked about single spans, so that nothing is known of the other words."""
    if fields.get("answer") != "accept" or fields.get("no_missing"):
        return False
    if "_view_id" in fields:
        return fields["_view_id"] in _BINARY_VIEWS
    return any(
        "answer" in one or "score" in one for one in objects([fields.get("meta")]) + objects(labels)
    )


def _updated(earlier: Any, later: Any) -> list[Any]:
    """The spans of two of Prodigy's answers about one text. Where they overlap, the later win."""
    new = [at for one in mentions(later) for at in one.ranges]

    def stands(span: Any) -> bool:
        old = (at for one in mentions(span) for at in one.ranges)
        return not any(a < end and start < b for start, end in old for a, b in new)

    return [*filter(stands, earlier), *later]


def _token_text(token: Any, text: str | None) -> Any:
    """Prodigy's tokens have a text, and those of spaCy's `Doc.to_json` only offsets."""
    if not isinstance(token, dict):
        return token
    if "text" not in token and text and type(token.get("start")) is type(token.get("end")) is int:
        return text[token["start"] : token["end"]].strip()
    return token.get("text")
