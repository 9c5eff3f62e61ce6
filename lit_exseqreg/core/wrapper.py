"""The base of models that change one thing about another model."""

from collections.abc import Sequence

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.model import Model


class Wrapper(Model):
    """Leaves everything but `probabilities` to `model`."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.innermost: Model = model.innermost if isinstance(model, Wrapper) else model
        self.labels = model.labels
        self.feature_kinds = model.feature_kinds
        self.language = model.language
        self.is_fast = model.is_fast

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return self.model.prepare(sentences)

    def labels_of(self, sentence: Sentence, region: Region) -> tuple[str, ...]:
        return self.model.labels_of(sentence, region)

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        return self.model.reach(sentence, region)

    def text_of(self, sentence: Sentence, region: Region) -> str:
        return self.model.text_of(sentence, region)

    def gold_regions(self, sentence: Sentence) -> tuple[Region, ...] | None:
        return self.model.gold_regions(sentence)

    def predict(self, sentences: Sequence[Sentence]) -> list[tuple[Region, ...]]:
        return self.model.predict(sentences)
