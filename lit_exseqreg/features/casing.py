"""The letter case of words as features."""

from collections.abc import Iterator, Sequence

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.features.kind import FeatureKind
from lit_exseqreg.scoring.model import Feature, Model
from lit_exseqreg.text.casing import lower_case, upper_case
from lit_exseqreg.text.edits import ReplaceWords


class Casing(FeatureKind):
    """A word's case is a feature, named as in `Paris→paris`.

    Removing it lower-cases a word that has capitals, and capitalises a word of the region that
    has none.
    """

    name = "casing"

    def find(
        self, model: Model, sentence: Sentence, region: Region, nearby: Sequence[int]
    ) -> Iterator[Feature]:
        for at in nearby:
            word = sentence.words[at]
            other = lower_case(word, model.language)
            if other == word and at in region.positions:
                other = upper_case(word[:1], model.language) + word[1:]
            if other != word:
                edit = ReplaceWords(at, at + 1, (other,))
                yield Feature(self.name, f"{word}→{other}", (at,), (edit,))
