"""What every format provides, and the simplest of them: plain text."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.source import Source
from lit_exseqreg.corpora.tags import FileTags
from lit_exseqreg.text.tokenizer import typed_sentence


class Format(ABC):
    """Reads one source. After `read`, `render` can write other sentences in the same layout."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.tags = FileTags(source)

    @abstractmethod
    def read(self) -> Iterator[Sentence]: ...

    def render(self, sentences: Sequence[Sentence], out: Path) -> dict[Path, bytes]:
        """The content of `out`, and of any file that must lie beside it."""
        raise InputError(f"{self.source.name} is in a format that has no place for entities")


class PlainText(Format):
    """One sentence on each line, which is never split further."""

    def read(self) -> Iterator[Sentence]:
        for number, text in self.source.lines():
            with self.source.at(number):
                sentence = typed_sentence(text)
            if sentence.words:
                yield sentence


def without_inner_spaces(sentence: Sentence) -> Sentence:
    """Cuts words such as `5 000` in two, for a format whose columns are split by spaces."""
    return sentence.split_at(at for at, character in enumerate(sentence.text) if character in " \t")


def spaces_after(sentence: Sentence) -> list[bool]:
    """For each word, whether there is a gap between it and the next."""
    return [*(following[0] > word[1] for word, following in pairwise(sentence.offsets)), False]


def text_comments(sentence: Sentence, number: int) -> list[str]:
    """The two lines that Universal Dependencies puts before a sentence."""
    return [f"# sent_id = {number}", f"# text = {on_one_line(sentence.text)}"]


def on_one_line(text: str) -> str:
    """`text` with spaces for its line breaks and tabs, so that offsets stay the same."""
    return text.translate(dict.fromkeys(b"\r\n\t", " "))
