"""Morphological analyses as files spell them, and the formats of Güngör and of TrMor."""

import functools
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from lit_exseqreg.core import limits
from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.corpora.format import Block, Format, without_inner_spaces
from lit_exseqreg.corpora.lines import composed, expected, split_fields
from lit_exseqreg.corpora.offsets import annotation_of

UNKNOWN = Analysis("", ("*UNKNOWN*",))

# A root may hold plus signs itself (`++Punc`, `C+++Noun`), so it ends at the first before a letter.
_ROOT_END = re.compile(r"(?<=.)\+(?=[^\W\d]|\*)")
_MARKER = re.compile(r"-DOCSTART-|</?(S|DOC|TITLE)>")


@functools.lru_cache(maxsize=1 << 16)
def parse_analysis(text: str) -> Analysis:
    """Reads `root+Tag+Tag`."""
    if text == str(UNKNOWN):
        return UNKNOWN
    root, *rest = _ROOT_END.split(text, maxsplit=1)
    return checked_analysis(root, rest[0].split("+") if rest else ())


def checked_analysis(root: str, tags: Iterable[str]) -> Analysis:
    """An analysis within the limits, whose tags share their strings with all others."""
    analysis = Analysis(composed(root), tuple(sys.intern(composed(tag)) for tag in tags if tag))
    limits.check_limit(len(root), limits.WORD_CHARACTERS, "characters in a root")
    limits.check_limit(len(analysis.tags), limits.ANALYSIS_TAGS, "tags in an analysis")
    return analysis


def is_analysis(text: str) -> bool:
    return text == UNKNOWN.tags[0] or _ROOT_END.search(text) is not None


def candidate_set(analyses: Iterable[Analysis]) -> tuple[Analysis, ...]:
    """Distinct and sorted, so that the order never gives the gold analysis away."""
    candidates = tuple(sorted(set(analyses)))
    limits.check_limit(len(candidates), limits.WORD_CANDIDATES, "candidate analyses of a word")
    return candidates


def analyses_at(sentence: Sentence, position: int) -> tuple[Analysis | None, Sequence[Analysis]]:
    """A word's gold analysis, which may be its only candidate, and its candidates."""
    candidates = sentence.candidates[position] if sentence.candidates else ()
    gold = sentence.gold_analyses[position] if sentence.gold_analyses else None
    return gold or (candidates[0] if len(candidates) == 1 else None), candidates


class TrMor(Format):
    """Word, then analyses with the gold one first."""

    has_tags = False

    def read(self) -> Iterator[Document]:
        return self.documents(self.blocks(self.source.lines(), self._row), self._sentence)

    def _row(self, text: str) -> tuple[object, ...] | None:
        if not (fields := _word_fields(text)):
            return None
        tag = [fields.pop()] if self.has_tags else []
        if len(fields) < 2 or any(map(is_analysis, tag)):
            raise expected("a word and its analyses" + ", then an entity tag" * self.has_tags, text)
        return *_analysed_word(*fields), *tag

    def _sentence(self, block: Block) -> Sentence:
        return Sentence(*zip(*block.rows, strict=True))


class Gungor(TrMor):
    """Word, gold analysis, every candidate, entity tag."""

    suffixes = (".txt", ".conll")
    has_tags = True

    def read(self) -> Iterator[Document]:
        self.tags.expect([tag for _, text in self.source.head for tag in _word_fields(text)[-1:]])
        return super().read()

    def _sentence(self, block: Block) -> Sentence:
        words, candidates, gold, tags = zip(*block.rows, strict=True)
        entities, unannotated = annotation_of(self.tags.read(tags, block.lines), len(words))
        return Sentence(words, candidates, gold, entities, unannotated=unannotated)

    def lines_of(self, sentence: Sentence, number: int) -> Iterator[str]:
        sentence = without_inner_spaces(sentence)
        for position, tag in enumerate(self.tags.write(sentence)):
            gold, candidates = analyses_at(sentence, position)
            analyses = (gold or UNKNOWN, *(candidates or [gold or UNKNOWN]))
            spelled = (str(one if one.tags else UNKNOWN).replace(" ", "_") for one in analyses)
            yield f"{sentence.words[position]} {' '.join(spelled)} {tag}"


def _word_fields(text: str) -> list[str]:
    """A line's fields; none for a blank line or a marker."""
    fields = split_fields(text)
    return [] if text.isspace() or (fields and _MARKER.fullmatch(fields[0])) else fields


@functools.lru_cache(maxsize=1 << 15)
def _analysed_word(word: str, *fields: str) -> tuple[str, tuple[Analysis, ...], Analysis]:
    if word.isspace():
        raise InputError("the word is empty")
    # An analyzer may echo a word that it cannot parse. Anything else is a shifted column.
    for field in fields:
        if field != word and not is_analysis(field):
            raise expected("an analysis such as ev+Noun+A3sg, after a word without spaces", field)
    analyses = list(map(parse_analysis, fields))
    return composed(word), candidate_set(analyses), analyses[0]
