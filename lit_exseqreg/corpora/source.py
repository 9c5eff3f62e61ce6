"""A corpus that is being read: its file, the user's options, and what had to be set aside."""

import codecs
import contextlib
import io
import itertools
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import record_input
from lit_exseqreg.corpora import catalogue, lines
from lit_exseqreg.corpora.lines import Line, LineError, Place, place_name, shown

HEAD_LINES = 500
"""How many lines or records are used to detect a file's format and layout."""

INPUT_ROLE = "corpus or table"
_START_BYTES = 4096
LOGGER = logging.getLogger("lit_exseqreg")


class SetAside(NamedTuple):
    """An annotation that was not read: where it is, why, and what the file says."""

    file: str
    place: str
    reason: str
    annotation: str

    def __str__(self) -> str:
        return f"{self.file}, {self.place}: set aside {self.annotation} ({self.reason})"


@dataclass
class ReadOptions:
    """The options of `load_corpus` and `load_labelled`. `None` means "not given".

    Attributes:
        list_set_aside: Whether to log each annotation that is set aside, and not only their number.
        strict: Whether to keep only the entities that are well formed in the file's tag scheme.
    """

    format: str | None = None
    encoding: str | None = None
    tag_names: Sequence[str] | None = None
    text_column: str | None = None
    label_column: str | None = None
    max_words: int | None = None
    list_set_aside: bool | None = None
    strict: bool | None = None
    _used: set[str] = field(default_factory=set, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        names = self.tag_names.split(",") if isinstance(self.tag_names, str) else self.tag_names
        if names and not all(isinstance(name, str) and name.strip() for name in names):
            raise InputError(f"--tag-names takes names such as O,B-PER,I-PER, not {names}")
        self.tag_names = [name.strip() for name in names] if names else None
        if self.max_words is not None and self.max_words < 1:
            raise InputError(f"--max-words must be 1 or more, not {self.max_words}")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"unknown encoding {self.encoding!r}") from None
        if codecs.lookup(self.encoding or "utf-8").name == "utf-8":
            self._used.add("encoding")  # UTF-8 is the default, so naming it is never wrong.

    def use(self, name: str) -> Any:
        """Returns an option's value, and marks the option as having had an effect."""
        self._used.add(name)
        return getattr(self, name)

    def refuse_unused_options(self) -> None:
        """Raises `InputError` for an option that applied to none of the corpora opened so far."""
        for name in (option.name for option in fields(self) if option.init):
            if getattr(self, name) is not None and name not in self._used:
                flag = f"--{name.replace('_', '-')}"
                raise InputError(f"{flag} has no effect: it applies to none of the corpora given")


class Source:
    """One file or folder, or one corpus in memory.

    Attributes:
        is_own: Whether the user gave a path, as opposed to a catalogue name or a dataset.
        dataset: The object that was given in place of a path, if any.
        place: Where reading has got to, for messages.
        first_lost: The first gold annotation that was set aside, if any.
        width: How many units the file's offsets count for a character, if not always one.
    """

    def __init__(self, given: object, options: ReadOptions) -> None:
        self.options = options
        self.place: Place = 1
        self.width: Callable[[str], int] | None = None
        self.annotations_set_aside: list[SetAside] = []
        self.first_lost: SetAside | None = None
        self._counts: Counter[str] = Counter()
        self._first_places: dict[str, str] = {}
        if isinstance(given, str | os.PathLike):
            path = Path(os.path.expanduser(given))
            self.dataset, self.is_own = None, os.path.exists(path)
            self.path = path if self.is_own else catalogue.locate(str(given))
            self.name = str(self.path)
        else:
            self.dataset, self.is_own, self.path, self.name = given, False, Path(), "the dataset"

    @property
    def encoding(self) -> str:
        return (self.is_own and self.options.use("encoding")) or "utf-8"

    @cached_property
    def is_catalogued(self) -> bool:
        return not self.is_own or catalogue.has_file(self.path)

    def open_bytes(self) -> BinaryIO:
        record_input(self.path, INPUT_ROLE)  # No output may then replace it.
        return self.path.open("rb") if self.path.is_file() else io.BytesIO(self._piped)

    @cached_property
    def _piped(self) -> bytes:
        """A pipe can be read only once."""
        return self.path.read_bytes()

    @cached_property
    def first_bytes(self) -> bytes:
        with self.open_bytes() as stream:
            return stream.read(_START_BYTES)

    def open_text(self) -> TextIO:
        return io.TextIOWrapper(self.open_bytes(), self.encoding, "surrogateescape", newline="")

    def text(self) -> str:
        """The whole file, with its line ends and any byte order mark."""
        with self.open_text() as stream:
            text = stream.read()
        if lines.UNDECODED.search(text):
            raise InputError(lines.UNDECODED_MESSAGE.format(self.encoding))
        return text

    def lines(self, limit: int = lines.LINE_CHARACTERS) -> Iterator[Line]:
        with self.open_text() as stream:
            yield from lines.numbered_lines(stream, limit)

    @cached_property
    def head(self) -> list[Line]:
        """The first lines, from the first that is not blank."""
        from_text = itertools.dropwhile(lambda line: not line[1].strip(), self.lines())
        return list(itertools.islice(from_text, HEAD_LINES))

    def encode(self, text: str) -> bytes:
        try:
            return text.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise InputError(
                f"{error.object[error.start]!r} cannot be written in {self.encoding}, "
                f"the encoding of {self.name}; convert that file to UTF-8"
            ) from None

    @contextlib.contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Adds a line or record to any `InputError` or note from within the block."""
        self.place = place
        try:
            yield
        except InputError as error:
            raise error if isinstance(error, LineError) else LineError(place, error) from None

    @contextlib.contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """Turns any failure to read into an `InputError` that starts with the file's name."""
        try:
            yield
        except InputError as error:
            comma = "," if isinstance(error, LineError) else ":"
            raise InputError(f"{self.name}{comma} {error}") from None
        except UnicodeError:
            cause = lines.UNDECODED_MESSAGE.format(self.encoding)
            raise InputError(f"{self.name}: {cause}") from None
        except RecursionError:
            raise InputError(f"{self.name}: its values are nested too deeply") from None
        except OSError as error:
            name = error.filename or self.name
            raise InputError(f"cannot read {name}: {error.strerror or error}") from None

    def note(self, message: str) -> None:
        """Counts one case for a warning at the end. `{n}` becomes the count, `{s}` a plural s."""
        self._counts[message] += 1
        self._first_places.setdefault(message, place_name(self.place))

    def set_aside(self, kind: str, *annotations: object, is_gold: bool = True) -> None:
        """Notes annotations that are not read. `kind` is such as `discontinuous span{s}`."""
        for annotation in annotations:
            reason, place = kind.replace("{s}", ""), place_name(self.place)
            self.note("set aside {n} " + kind)
            self.annotations_set_aside.append(SetAside(self.name, place, reason, shown(annotation)))
            if is_gold and not self.first_lost:
                self.first_lost = self.annotations_set_aside[-1]

    def log_notes(self) -> None:
        for one in self.annotations_set_aside if self.options.list_set_aside else ():
            LOGGER.warning("%s", one)
        for message, count in self._counts.items():
            text = message.replace("{n}", f"{count:,}").replace("{s}", "s" * (count > 1))
            LOGGER.warning("%s: %s (first at %s)", self.name, text, self._first_places[message])
