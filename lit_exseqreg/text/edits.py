"""Edits to a sentence, and the one function that applies them.

Every perturbation is made of three kinds of edit: masking a word, replacing a run of words (which
also erases, inserts and changes case), and replacing or deleting a morphological tag.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import regex

from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.text.tokenizer import SPACED_LETTER, tokenize

BLANK = ""
"""The word or tag that our own networks read in place of a masked one."""
BLANK_CANDIDATES = (Analysis(BLANK, ()),)
UNKNOWN_SYMBOL = "\ufffd"
"""A word or tag that is in no vocabulary."""

Candidates = tuple[Analysis, ...]

_NEEDS_SPACES = regex.compile(SPACED_LETTER)


class MaskWord(NamedTuple):
    """Hides a word behind the model's own mask. The other words keep their positions."""

    position: int


class ReplaceWords(NamedTuple):
    """Puts `words` in place of those from `start` up to `stop`.

    With no `words` it erases, and with `start == stop` it inserts before the word at `start`.

    Attributes:
        candidates: The new words' analyses. By default the model's analyzer finds them.
        written: How the new words are written. By default with spaces between them.
    """

    start: int
    stop: int
    words: tuple[str, ...] = ()
    candidates: tuple[Candidates, ...] | None = None
    written: str | None = None

    @classmethod
    def with_text(cls, start: int, stop: int, text: str) -> "ReplaceWords":
        return cls(start, stop, tokenize(text), None, text)


class ReplaceTag(NamedTuple):
    """Replaces a tag in every candidate analysis of some words. By default it is deleted."""

    tag: str
    positions: tuple[int, ...]
    replacement: tuple[str, ...] = ()


Edit = MaskWord | ReplaceWords | ReplaceTag


class Edited(NamedTuple):
    """A sentence after some edits. It has no gold annotation.

    Attributes:
        masked: The positions of its masked words.
        lost_tags: The position and name of each tag that was deleted or replaced.
        moves: For each original word, the positions of what stands for it now. `None` when every
            word has kept its position.
    """

    sentence: Sentence
    masked: frozenset[int] = frozenset()
    lost_tags: frozenset[tuple[int, str]] = frozenset()
    moves: tuple[range, ...] | None = None

    def locate(self, region: Region) -> Region:
        """Where a region of the original sentence now is. An erased one moves to the next word."""
        if self.moves is None:
            return region
        kept = sorted({at for position in region.positions for at in self.moves[position]})
        if not kept:
            kept = [min(self.moves[region.positions[0]].start, len(self.sentence.words) - 1)]
        if region.has_gaps:
            return Region(tuple(kept), region.label)
        return Region.span(kept[0], kept[-1] + 1, region.label)

    def with_gold(self, original: Sentence) -> Sentence:
        """The sentence with the original's gold entities, and gold analyses for unchanged words."""
        moves = self.moves or [range(at, at + 1) for at in range(len(original.words))]
        entities = original.entities and tuple(
            self.locate(entity)
            for entity in original.entities
            if any(moves[at] for at in entity.positions)
        )
        words = self.sentence.words
        known = {
            moved.start: gold
            for moved, word, gold in zip(
                moves, original.words, original.gold_analyses or (), strict=False
            )
            if moved and words[moved.start] == word
        }
        analyses = original.gold_analyses and tuple(map(known.get, range(len(words))))
        unannotated = frozenset(at for old in original.unannotated for at in moves[old])
        return replace(
            self.sentence, entities=entities, gold_analyses=analyses, unannotated=unannotated
        )


def apply_edits(
    sentence: Sentence,
    edits: Iterable[Edit],
    *,
    mask: str | None = None,
    analyse: Callable[[str], Candidates] | None = None,
) -> Edited:
    """Applies edits, whose positions all refer to `sentence`.

    Of two replacements that overlap, the one that starts first or else is longer wins. A sentence
    is never left empty: if every word is erased, the first is masked instead.

    Args:
        mask: The word that is written for a masked one. With `None` the word stays, for a model
            that hides the positions in `Edited.masked` by itself.
        analyse: Gives a new word's candidates, if the sentence has candidates. Without it, a word
            that replaces another one for one keeps that word's.
    """
    edits = list(edits)
    masked = {edit.position for edit in edits if isinstance(edit, MaskWord)}
    changes = _without_overlaps(edit for edit in edits if isinstance(edit, ReplaceWords))
    erased = sum(change.stop - change.start for change in changes)
    if erased and erased == len(sentence.words) and not any(change.words for change in changes):
        masked, changes = {0}, [ReplaceWords(1, erased)]
    tag_edits = [edit for edit in edits if isinstance(edit, ReplaceTag)]

    edited = Edited(_replace_tags(sentence, tag_edits) if tag_edits else sentence)
    if changes:
        edited = _replace_words(edited.sentence, changes, analyse, is_mask=False)
    moves = edited.moves
    masked = {at for position in masked for at in (moves[position] if moves else (position,))}
    lost_tags = {
        (at, edit.tag)
        for edit in tag_edits
        for position in edit.positions
        for at in (moves[position] if moves else (position,))
    }
    result = edited.sentence
    if masked and mask is not None:
        masks = [ReplaceWords(at, at + 1, (mask,), (BLANK_CANDIDATES,)) for at in sorted(masked)]
        result = _replace_words(result, masks, None, is_mask=True).sentence
    if result.entities is not None or result.gold_analyses is not None:
        result = replace(result, entities=None, gold_analyses=None)
    return Edited(result, frozenset(masked), frozenset(lost_tags), moves)


def without_tags(analysis: Analysis, tags: Container[str]) -> Analysis:
    return Analysis(analysis.root, tuple(tag for tag in analysis.tags if tag not in tags))


def _without_overlaps(changes: Iterable[ReplaceWords]) -> list[ReplaceWords]:
    """In the order of the sentence. Insertions at one place keep the order they were given in."""
    kept: list[ReplaceWords] = []
    for change in sorted(changes, key=lambda one: (one.start, one.stop > one.start, -one.stop)):
        if not kept or change.start >= kept[-1].stop:
            kept.append(change)
    return kept


def _replace_tags(sentence: Sentence, edits: Sequence[ReplaceTag]) -> Sentence:
    if sentence.candidates is None:
        return sentence
    candidates = list(sentence.candidates)
    for old, positions, new in edits:
        for at in positions:
            candidates[at] = tuple(
                Analysis(root, tuple(t for tag in tags for t in (new if tag == old else (tag,))))
                for root, tags in candidates[at]
            )
    return replace(sentence, candidates=tuple(candidates), entities=None, gold_analyses=None)


def _replace_words(
    sentence: Sentence,
    changes: Sequence[ReplaceWords],
    analyse: Callable[[str], Candidates] | None,
    is_mask: bool,
) -> Edited:
    words, candidates = list(sentence.words), list(sentence.candidates or ())
    for change in reversed(changes):
        replaced = slice(change.start, change.stop)
        words[replaced] = change.words
        if sentence.candidates is not None:
            candidates[replaced] = _new_candidates(change, candidates[replaced], analyse)
    changed = Sentence(
        tuple(words),
        None if sentence.candidates is None else tuple(candidates),
        written=None if sentence.written is None else _rewritten(sentence, changes, is_mask),
        sentence_starts=sentence.sentence_starts and _moved_starts(sentence, changes, len(words)),
    )
    if all(len(change.words) == change.stop - change.start for change in changes):
        return Edited(changed)

    moves: list[range] = []
    shift = 0
    for change in chain(changes, [ReplaceWords(len(sentence.words), len(sentence.words))]):
        moves += (range(at + shift, at + shift + 1) for at in range(len(moves), change.start))
        first, count = change.start + shift, change.stop - change.start
        moves += [range(first, first + len(change.words))] * count
        shift += len(change.words) - count
    return Edited(changed, moves=tuple(moves))


def _moved_starts(
    sentence: Sentence, changes: Sequence[ReplaceWords], length: int
) -> tuple[int, ...]:
    """Where a record's sentences start after the changes. Inserted words join the one after."""

    def moved(start: int) -> int:
        earlier = (one for one in changes if one.start < start)
        return start + sum(len(one.words) - (min(one.stop, start) - one.start) for one in earlier)

    return tuple(sorted({*map(moved, sentence.sentence_starts)} - {0, length}))


def shifted(edit: Edit, words: int) -> Edit:
    """The same edit, after so many words were put before its sentence."""
    if isinstance(edit, MaskWord):
        return MaskWord(edit.position + words)
    if isinstance(edit, ReplaceTag):
        return edit._replace(positions=tuple(at + words for at in edit.positions))
    return edit._replace(start=edit.start + words, stop=edit.stop + words)


def _new_candidates(
    change: ReplaceWords, old: Sequence[Candidates], analyse: Callable[[str], Candidates] | None
) -> Sequence[Candidates]:
    if change.candidates is not None:
        return change.candidates
    if analyse is not None:
        return list(map(analyse, change.words))
    return old if len(old) == len(change.words) else [(Analysis(w, ()),) for w in change.words]


def _rewritten(sentence: Sentence, changes: Sequence[ReplaceWords], is_mask: bool) -> str:
    """The written text after the changes, with a space wherever two words would run together."""
    text, offsets = sentence.text, sentence.offsets
    for change in reversed(changes):
        new = " ".join(change.words) if change.written is None else change.written
        previous_end = offsets[change.start - 1][1] if change.start else 0
        start = end = previous_end
        if change.start < change.stop:
            start, end = offsets[change.start][0], offsets[change.stop - 1][1]
        if start < end and not new:
            start, end = _with_one_gap(text, previous_end, start, end)
        before, old, after = text[:start], text[start:end], text[end:]
        left, right = _is_letter(before[-1:]), _is_letter(after[:1])
        if not new:
            new = " " * (left and right)
        elif not old:
            new = " " * bool(before and _is_letter(new[0])) + new + " " * right
        else:
            # Other words may touch what the old ones touched, as `Ankara` touches `lı`.
            new = " " * (left and (is_mask or not _is_letter(old[0]))) + new
            new += " " * (right and (is_mask or not _is_letter(old[-1])))
        text = before + new + after
    return text


def _with_one_gap(text: str, previous_end: int, start: int, end: int) -> tuple[int, int]:
    """Widens an erased stretch by the gap on one side of it. A line break stays if it can."""
    next_start = len(text) - len(text[end:].lstrip())
    before, after = text[previous_end:start], text[end:next_start]
    if after and (not start or (before and before.count("\n") >= after.count("\n"))):
        return start, next_start
    return (start if text[end : end + 1].isalnum() else previous_end), end


def _is_letter(character: str) -> bool:
    return _NEEDS_SPACES.match(character) is not None
