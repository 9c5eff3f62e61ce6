"""Every gold and predicted entity that counts, as one table, and the slices of that table."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache

import pandas as pd

from lit_exseqreg.core.documents import Document
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.diagnosis.training import TrainingData
from lit_exseqreg.matching import EntityScores, Matching, f1_of
from lit_exseqreg.text.casing import LOWER, TITLE, UPPER, fold_case
from lit_exseqreg.text.names import Mention, Vocabulary
from lit_exseqreg.text.transforms import casing_of

TYPE, LENGTH, CASE, PLACE = "type", "length", "letter case", "place"
DOCUMENT, TRAINING, TEXT = "document", "training", "text in training"
SEEN, UNSEEN, REPEATED, NEW = "seen", "unseen", "yes", "no"
OTHER, DIGIT = "other", "starting with a digit"
SHAPES = {LOWER: "in lower case", UPPER: "in capitals", TITLE: "capitalised"}

_BUILT_IN = (TYPE, LENGTH, CASE, PLACE, DOCUMENT, TRAINING, TEXT)
LENGTHS = ("one word", "two words", "three words", "four or more words")
_TEXT_LENGTHS = ((10, "up to 10 words"), (30, "11 to 30 words"), (100, "31 to 100 words"))
_NOT_NAMES = "that begin with an ordinary word, so they may be pronouns or descriptions, not names"
_ADDRESS = re.compile(r"^https?:|^www\.|\w@\w+\.\w")
_COLUMNS = ["row", "region", "text", "gold", "predicted", "error"]


class Entities:
    """A right answer is one row, and a gold entity and a wrong answer on it are two.

    Args:
        by: The metadata fields to slice by.
        training: What the model was trained on, if that is known.

    Attributes:
        table: The sentence's `row`, the `region`, its `text`, its `name` in folded case, whether it
            is `gold`, `predicted` and `right`, and its `error`'s number in the matching, or -1.
        numbers: The error's number, for each row and region that is part of one.
        slices: For the same rows, each slice's value.
    """

    def __init__(
        self,
        matching: Matching,
        by: Sequence[str] = (),
        training: TrainingData | None = None,
    ) -> None:
        self.matching, self.training, sentences = matching, training, matching.sentences
        self.numbers = numbers = {
            (error.row, region): number
            for number, error in enumerate(matching.errors)
            for region in (error.region, *error.predictions)
        }
        sides = zip(matching.judged_gold, matching.judged_predictions, strict=True)
        rows = [
            (row, one, text, one in gold, one in found, numbers.get((row, one), -1))
            for row, (gold, found) in enumerate(sides)
            for one in dict.fromkeys((*gold, *found))
            for text in [sentences[row].text_at(one.positions)]
        ]
        self.table = pd.DataFrame(rows, columns=_COLUMNS).astype(
            {"row": int, "gold": bool, "predicted": bool, "error": int}
        )
        self.table["right"] = self.table["gold"] & self.table["predicted"]
        self.table["name"] = [fold_case(text, None) for text in self.table["text"]]

        slicers = _TEXT_SLICERS if matching.is_classifier else NAME_SLICERS
        if training:
            slicers = slicers | {
                TRAINING: lambda *one: SEEN if training.is_seen(Mention(*one)) else UNSEEN,
                TEXT: lambda sentence, _: REPEATED if training.has_text(sentence) else NEW,
            }
        values = {
            name: [slicer(sentences[row], one) for row, one, *_ in rows]
            for name, slicer in slicers.items()
        }
        documents = [matching.documents[row] for row, *_ in rows] if matching.documents else []
        # Documents of one sentence are too small to compare, and one document has no rival.
        if documents and 1 < len({*matching.documents}) < len(sentences):
            values[DOCUMENT] = [one.id for one in documents]
        self.by = [f"metadata {field}" if field in _BUILT_IN else field for field in by]
        for name, field in zip(self.by, by, strict=True):
            values[name] = [_field(one.metadata, field) for one in documents]
        self.slices = pd.DataFrame(values, dtype=object)

    @cached_property
    def traits(self) -> pd.DataFrame:
        """For the rows of `table`, what is unusual about each entity, where anything is."""
        if self.matching.is_classifier:
            return pd.DataFrame()
        sentences = self.matching.sentences
        vocabulary = Vocabulary(sentences)
        ordinary = [
            text.islower() and vocabulary.is_ordinary(sentences[row].words[region.positions[0]])
            for row, region, text in self.table[["row", "region", "text"]].to_numpy()
        ]
        slices = self.slices[[PLACE, CASE]]
        traits = slices.mask(slices.isin([OTHER, SHAPES[TITLE]]))
        traits.insert(0, "ordinary", [_NOT_NAMES if one else None for one in ordinary])
        return traits

    def slice_scores(self) -> pd.DataFrame:
        """Each slice's recall over its gold entities, and its precision over its predictions."""
        rows = []
        for name, values in self.slices.items():
            sums = self.table[["right", "gold", "predicted"]].groupby(values).sum()
            errors = self.table["error"].mask(self.table["right"]).groupby(values).nunique()
            for value, *counts in sums.sort_values("gold", ascending=False).itertuples():
                one = EntityScores.from_counts(*counts)
                scores = one.precision, one.recall, one.f1
                rows.append([name, value, *counts[1:], *scores, errors[value]])
        columns = ["slice", "value", "gold", "predicted", "precision", "recall", "f1", "errors"]
        return pd.DataFrame(rows, columns=columns)


def f1_of_rows(rows: pd.DataFrame) -> float:
    """The F1 score on some rows of `Entities.table`."""
    return float(f1_of(rows[["right", "gold", "predicted"]].sum().to_numpy()))


def check_fields(documents: Sequence[Document], by: str | Sequence[str] | None) -> list[str]:
    """The metadata fields to slice by. Raises `InputError` for one that no document has."""
    fields = [by] if isinstance(by, str) else list(by or ())
    known = list(dict.fromkeys(name for one in documents for name in one.metadata))
    for field in fields:
        if field not in known:
            others = f"only {', '.join(known):.300}" if known else "nor any other"
            raise InputError(f"the corpus has no metadata field {field!r} to slice by, {others}")
    return fields


@lru_cache(maxsize=100_000)
def shape_of(word: str) -> str:
    """A word's letter case, or else what it starts with, in words that can follow "names"."""
    if word[:1].isalpha():
        return SHAPES.get(casing_of(word) or "", OTHER)
    return DIGIT if word[:1].isdigit() else f"starting with “{word[:1]}”"


def _case(sentence: Sentence, region: Region) -> str:
    """A name that mixes the cases, such as "the Hague" or "US forces", counts as capitalised."""
    words = [sentence.words[at] for at in region.positions]
    if any(map(_ADDRESS.search, words)):
        return "with a web or mail address"
    cased = {shape_of(word) for word in words if word[:1].lower() != word[:1].upper()}
    is_mixed = words[0][:1].isalpha() and len(cased) > 1
    return SHAPES[TITLE] if is_mixed else shape_of(words[0])


def _place(sentence: Sentence, region: Region) -> str:
    """Only symbols are told apart here. The search for shortcuts tests neighbouring words."""
    if region.positions[0] == 0:
        return "at the start of a sentence"
    before = sentence.words[region.positions[0] - 1]
    return f"after “{before}”" if len(before) == 1 and not before.isalnum() else OTHER


def _text_length(sentence: Sentence, _: Region) -> str:
    fitting = (name for most, name in _TEXT_LENGTHS if len(sentence.words) <= most)
    return next(fitting, "over 100 words")


def _field(metadata: Mapping[str, object], field: str) -> str:
    return "(none)" if metadata.get(field) in (None, "") else str(metadata[field])


_Slicers = dict[str, Callable[[Sentence, Region], str]]
_TEXT_SLICERS: _Slicers = {TYPE: lambda _, region: str(region.label), LENGTH: _text_length}
NAME_SLICERS: _Slicers = {
    TYPE: _TEXT_SLICERS[TYPE],
    LENGTH: lambda _, region: LENGTHS[min(len(region.positions), len(LENGTHS)) - 1],
    CASE: _case,
    PLACE: _place,
}
