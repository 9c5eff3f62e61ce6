"""A corpus that is being read: its file, the user's options, and what had to be set aside."""

import codecs
import contextlib
import io
import itertools
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TextIO

from lit_exseqreg.core.errors import InputError, check_at_least
from lit_exseqreg.core.inputs import record_input
from lit_exseqreg.corpora import catalogue
from lit_exseqreg.corpora.lines import LINE_CHARACTERS, UNDECODED, Line, LineError, Place, shown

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
        check_at_least("--max-words", self.max_words, 1)
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"unknown encoding {self.encoding!r}") from None
        if codecs.lookup(self.encoding or "utf-8").name == "utf-8":
            self._used.add("encoding")  # UTF-8 is the default, so naming it is never wrong.

    @property
    def columns(self) -> list[str]:
        """The columns or fields that the user has named."""
        return [name for name in (self.text_column, self.label_column) if name]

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
        place: Where reading has got to. Errors and warnings name it, so readers keep it current.
        first_lost: The first gold annotation that was set aside, if any.
        width: How many units the file's offsets count for a character, if not always one.
    """

    def __init__(self, given: object, options: ReadOptions) -> None:
        self.options = options
        self.place: Place = ""
        self.width: Callable[[str], int] | None = None
        self.annotations_set_aside: list[SetAside] = []
        self.first_lost: SetAside | None = None
        self._notes: dict[str, list[Place]] = {}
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
        if UNDECODED.search(text):
            raise self._undecoded()
        return text

    def lines(self, limit: int = LINE_CHARACTERS) -> Iterator[Line]:
        """The lines, without line ends or byte order marks."""
        number, previous = 0, ""
        with self.open_text() as stream:
            for line in iter(partial(stream.readline, limit + 2), ""):
                # Python's csv module, carelessly used on Windows, ends each row with CR CR LF.
                is_second_half, previous = line == "\r\n" and previous.endswith("\r"), line
                if is_second_half:
                    continue
                number, text = number + 1, line.rstrip("\r\n")
                if len(text) > limit:
                    raise LineError(number, f"the line is past the limit of {limit:,} characters")
                if UNDECODED.search(text):
                    raise LineError(number, self._undecoded())
                yield number, text.lstrip("\ufeff")

    def _undecoded(self) -> InputError:
        advice = "name the file's encoding with --encoding, such as utf-16, cp1252 or cp1254"
        return InputError(f"this is not {self.encoding} text; {advice}")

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
    def named_in_errors(self) -> Iterator[None]:
        """Turns any failure to read into an `InputError` that starts with the file and place."""
        try:
            yield
        except InputError as error:
            place = error.place if isinstance(error, LineError) else self.place
            where = f"{self.name}, {_place_name(place)}" if place else self.name
            raise InputError(f"{where}: {error}") from None
        except UnicodeError:
            raise InputError(f"{self.name}: {self._undecoded()}") from None
        except RecursionError:
            raise InputError(f"{self.name}: its values are nested too deeply") from None
        except OSError as error:
            name = error.filename or self.name
            raise InputError(f"cannot read {name}: {error.strerror or error}") from None

    def note(self, message: str) -> None:
        """Counts one case for a warning at the end. `{n}` becomes the count, `{s}` a plural s."""
        self._notes.setdefault(message, []).append(self.place)

    def set_aside(self, kind: str, *annotations: object, is_gold: bool = True) -> None:
        """Notes annotations that are not read. `kind` is such as `discontinuous span{s}`."""
        for annotation in annotations:
            reason, place = kind.replace("{s}", ""), _place_name(self.place)
            self.note("set aside {n} " + kind)
            self.annotations_set_aside.append(SetAside(self.name, place, reason, shown(annotation)))
            if is_gold and not self.first_lost:
                self.first_lost = self.annotations_set_aside[-1]

    def log_notes(self) -> None:
        for one in self.annotations_set_aside if self.options.list_set_aside else ():
            LOGGER.warning("%s", one)
        for message, places in self._notes.items():
            count = len(places)
            text = message.replace("{n}", f"{count:,}").replace("{s}", "s" * (count > 1))
            LOGGER.warning("%s: %s (first at %s)", self.name, text, _place_name(places[0]))


def _place_name(place: Place) -> str:
    return f"line {place}" if isinstance(place, int) else place
