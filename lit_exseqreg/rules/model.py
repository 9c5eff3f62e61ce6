"""A tagger whose answers are corrected by rules."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from lit_exseqreg.adapters.spans import PLAIN_MASK, Span, SpanModel
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.rules.file import Rules
from lit_exseqreg.scoring.model import TAGS, Model
from lit_exseqreg.scoring.noise import Scored
from lit_exseqreg.storage import fingerprint, key_of
from lit_exseqreg.text.edits import Edit, Edited
from lit_exseqreg.text.tokenizer import typed_sentence


class CorrectedModel(SpanModel):
    """A tagger with rules. A corrected span keeps its probability, and an added one has 1.

    An edited text goes through the model and then the rules, so explanations cover both.
    """

    def __init__(self, model: Model, rules: Rules) -> None:
        if not model.marks_spans or OUTSIDE not in model.labels:
            raise InputError(
                "rules correct the spans of an entity tagger, and this is another kind"
            )
        types = rules.stages[0].types
        if model.lists_all_labels and types and types.keys().isdisjoint(model.labels):
            raise InputError(
                f"the rules are for a model with the types {', '.join(types)}, and this one "
                f"has {', '.join(model.labels[:-1])}"
            )
        super().__init__(rules.labels(model.labels if model.lists_all_labels else ()))
        self.lists_all_labels = model.lists_all_labels or bool(rules.types)
        self.uncorrected, self.rules = model, rules
        self._rules_hash = fingerprint(rules.to_json())
        self.mask = getattr(model, "mask", None) or PLAIN_MASK
        for name in ("language", "feature_kinds", "is_fast", "is_repeatable", "max_queries"):
            setattr(self, name, getattr(model, name, None))

    @cached_property
    def fingerprint(self) -> str | None:  # type: ignore[override]
        own = self.uncorrected.fingerprint
        return own and fingerprint((own, self._rules_hash))

    def entities(self, text: str) -> list[Span]:
        """The corrected entities of a text, by their characters."""
        [spans] = self.find_spans([typed_sentence(text)])
        return spans

    def find_spans(self, sentences: Sequence[Sentence]) -> Iterator[list[Span]]:
        ready = self.uncorrected.prepare(sentences)
        for one, found in zip(ready, self.uncorrected.predict_scored(ready), strict=True):
            yield self.rules.correct(one.text, spans_of(one, found))

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        reads_tags = TAGS in self.feature_kinds
        return super().prepare(self.uncorrected.prepare(sentences) if reads_tags else sentences)

    def edit(self, sentence: Sentence, edits: Iterable[Edit]) -> Edited:
        if TAGS in self.feature_kinds:
            return self.uncorrected.edit(sentence, edits)
        return super().edit(sentence, edits)

    def key(self, sentence: Sentence) -> bytes:
        return key_of(self._rules_hash, sentence.text, sentence.words, sentence.candidates)

    def expect_queries(self, count: Callable[[], int]) -> None:
        self.uncorrected.expect_queries(count)


def spans_of(sentence: Sentence, found: Scored, shift: int = 0) -> Iterator[Span]:
    """A model's regions by their characters, in a text where the sentence starts at `shift`."""
    for (positions, label), score in found.items():
        start, end = sentence.character_span(positions)
        yield Span(start + shift, end + shift, str(label), score)
