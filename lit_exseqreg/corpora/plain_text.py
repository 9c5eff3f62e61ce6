"""Plain text, with one sentence on each line."""

from collections.abc import Iterable, Iterator

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.lines import Line, at_line
from lit_exseqreg.text.tokenizer import typed_sentence


def read_text(lines: Iterable[Line]) -> Iterator[Sentence]:
    """A line is never split further: a wrong guess at a full stop would cut a name in two."""
    for number, text in lines:
        with at_line(number):
            sentence = typed_sentence(text.strip())
        if sentence.words:
            yield sentence
