"""A region's name and its context, each as one feature."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.features.kind import FeatureKind
from lit_exseqreg.scoring.model import Feature, Model
from lit_exseqreg.text.names import Mention
from lit_exseqreg.text.transforms import Isolate, SwapName

# As in Ankara'da and EU:n.
_INFLECTION = re.compile(r"(?<=\w)['’:][^\W\dA-Z]+$")


@dataclass(frozen=True)
class Swap(FeatureKind):
    """Asks whether a label rests on the name or on its context, by replacing each in turn.

    Attributes:
        other_name: What replaces the name; by default one that no model has seen. An ending after
            an apostrophe or a colon stays.
        before, after: What replaces the context on each side; by default nothing.
    """

    name = "swap"
    other_name: str = "Varnel"
    before: str = ""
    after: str = ""

    @property
    def uses_context(self) -> bool:
        return False

    def fits(self, model: Model) -> bool:
        """Only an entity has a name and a context."""
        has_entities = bool(model.labels) or model.reads_text
        return has_entities and model.marks_spans

    def find(
        self, model: Model, sentence: Sentence, region: Region, nearby: Sequence[int]
    ) -> Iterator[Feature]:
        if region.has_gaps:
            raise InputError("only words without gaps between them can be swapped as a name")
        mention, last = Mention(sentence, region), sentence.words[region.positions[-1]]
        other = SwapName(self.other_name + "".join(_INFLECTION.findall(last)))
        yield Feature(self.name, "the name", region.positions, tuple(other.edits(mention)))
        if outside := tuple(at for at in range(len(sentence.words)) if at not in region.positions):
            alone = Isolate(self.before, self.after).edits(mention)
            yield Feature(self.name, "its context", outside, tuple(alone))
