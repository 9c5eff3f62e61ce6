"""What EXSEQREG+ finds beyond a weight for each feature."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.text.edits import Edit, Edited, MaskWord

TOGETHER, STAND_IN = "together", "stand-in"


class Interaction(NamedTuple):
    """Two features, by their indices, whose joint effect is not the sum of their own.

    Attributes:
        kind: `together` if the label needs both, and `stand-in` if either will do.
        strength: How much more one is worth, in log-odds, when the other is present.
        probabilities: With both, without the first, without the second, and without both.
    """

    first: int
    second: int
    kind: str
    strength: float
    probabilities: tuple[float, ...]

    def to_dict(self) -> dict[str, Any]:
        numbers = {"strength": self.strength, "probabilities": list(self.probabilities)}
        return {"features": [self.first, self.second], "kind": self.kind, **numbers}


class Entity(NamedTuple):
    """An entity that the model finds in an edited sentence.

    Attributes:
        positions: Its words in the edited sentence.
        text: As it stands there, with `_` for a masked word.
        start, end: Where the words that it stands for lie in the original text.
    """

    positions: tuple[int, ...]
    label: str
    text: str
    start: int
    end: int


def entities_over(
    original: Sentence, region: Region, edited: Edited, tagged: Sentence
) -> tuple[Entity, ...]:
    """Those of a model's entities in an edited sentence that overlap a region of the original.

    Args:
        tagged: What `Model.predict_edited` returns for `edited`.
    """
    sentence, own, found = edited.sentence, set(edited.locate(region).positions), []
    for positions, label in tagged.entities or ():
        text = tagged.text_at(positions)
        if len(tagged.words) > len(sentence.words):
            positions = sentence.positions_between(*tagged.character_span(positions))
        if own.isdisjoint(positions):
            continue
        if not edited.masked.isdisjoint(positions):
            text = " ".join("_" if at in edited.masked else sentence.words[at] for at in positions)
        sources = [at for at, now in enumerate(edited.moves or ()) if {*now} & {*positions}]
        start, end = original.character_span(sources or positions)
        shift = original.document_start
        found.append(Entity(positions, str(label), text, shift + start, shift + end))
    return tuple(found)


class Counterfactual(NamedTuple):
    """An edit that changes the model's answer.

    Attributes:
        features: The indices of the features that it touches.
        sentence, region: The edited sentence, and the region's place in it.
        label, probability: The likeliest label for exactly that region, and its probability.
        entities: What a tagger then finds over the region's words; `None` for other models.
        change, outcome: The edit and the model's new answer, as the two halves of a sentence.
        is_gold: Whether the new answer is the one that the sentence's gold labels give.
    """

    features: tuple[int, ...]
    edits: tuple[Edit, ...]
    sentence: Sentence
    region: Region
    label: str
    probability: float
    entities: tuple[Entity, ...] | None
    change: str
    outcome: str
    is_gold: bool = False

    @property
    def statement(self) -> str:
        return f"{self.change}, {self.outcome}."

    @property
    def can_be_typed(self) -> bool:
        """False if a word is masked, which each model does in its own way."""
        return not any(isinstance(edit, MaskWord) for edit in self.edits)

    def to_dict(self) -> dict[str, Any]:
        entities = [
            {"text": one.text, "label": one.label, "start": one.start, "end": one.end}
            for one in self.entities or ()
        ]
        return {
            "features": list(self.features),
            "label": self.label,
            "probability": self.probability,
            "entities": None if self.entities is None else entities,
        }


@dataclass(frozen=True)
class Findings:
    """What the search for one region found. Each finding was measured on the model.

    Attributes:
        question: What the weights explain, such as "LOC rather than ORG".
        log_odds: Its value with nothing removed.
        sufficient: The fewest features found that keep the label when all the others are removed.
            `None` if the label is not the model's answer.
        counterfactual: The smallest removal found that changes the answer.
        rewrite: An edit that reads as text and changes the answer.
        queries: How many sentences the model was asked about.
        statements: The findings as sentences.
    """

    question: str
    log_odds: float
    sufficient: tuple[int, ...] | None
    counterfactual: Counterfactual | None
    rewrite: Counterfactual | None
    interactions: tuple[Interaction, ...]
    queries: int
    statements: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """The keys that the findings add to an explanation's JSON."""
        rewrite = self.rewrite
        return {
            "question": self.question,
            "log_odds": self.log_odds,
            "sufficient": None if self.sufficient is None else list(self.sufficient),
            "counterfactual": self.counterfactual and self.counterfactual.to_dict(),
            "rewrite": rewrite and rewrite.to_dict() | {"text": rewrite.sentence.text},
            "interactions": [one.to_dict() for one in self.interactions],
            "queries": self.queries,
        }
