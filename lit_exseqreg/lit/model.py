"""Any of our models as a LIT model, and any LIT model as one that can be explained."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from lit_nlp.api import model as lit_model
from lit_nlp.api import types
from lit_nlp.lib.caching import CachingModelWrapper
from lit_nlp.lib.utils import find_spec_keys

from lit_exseqreg.adapters import lit_models
from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence, regions_within
from lit_exseqreg.diagnosis.windows import Windows
from lit_exseqreg.lit.datapoints import TEXT, Datapoint, datapoint_of, highlights, stored_sentence
from lit_exseqreg.lit.turns import FAST_SLICE_WORDS, SLOW_SLICE_WORDS, TakingTurns, Turns
from lit_exseqreg.matching.tagging import Place
from lit_exseqreg.model_loading import as_model
from lit_exseqreg.scoring.model import Model, Tagging, selects_analyses, tag
from lit_exseqreg.scoring.runner import Runner
from lit_exseqreg.storage import AnswerStore
from lit_exseqreg.text.tokenizer import typed_sentence

PREDICTED, ANALYSES = "predicted", "analyses"

# By `Model.is_fast`. Removing words costs the square of the length, and someone is waiting.
_MOST_WORDS = {True: 300, False: 150}


class LitModel(lit_model.Model):
    """One of our models for LIT, with its regions as highlighted spans.

    Args:
        model: Anything that `lit_exseqreg.explain` takes as a model.
    """

    def __init__(self, model: Model | str | Path) -> None:
        # The store lets the methods share their answers: many remove the same features.
        self.runner = model if isinstance(model, Runner) else Runner(as_model(model), AnswerStore())
        self.model = self.runner.model
        slice_words = FAST_SLICE_WORDS if self.model.is_fast else SLOW_SLICE_WORDS
        self.turns = Turns(slice_words, self._keeping_labels)

    @classmethod
    def init_spec(cls) -> None:
        """No settings, so that a page cannot have the server read a path of its choice."""

    @property
    def supports_concurrent_predictions(self) -> bool:
        return True

    def input_spec(self) -> types.Spec:
        return {TEXT: types.TextSegment()}

    def output_spec(self) -> types.Spec:
        spec = {PREDICTED: types.MultiSegmentAnnotations()}
        if selects_analyses(self.model):
            spec[ANALYSES] = types.MultiSegmentAnnotations(exclusive=True, background=True)
        return spec

    def predict(self, inputs: Iterable[Datapoint], **unused: Any) -> list[dict[str, Any]]:
        sentences, outputs = (text_or_empty(self, one) for one in inputs), []
        with self.turns.take():
            for batch in batches(sentences, lambda one: len(one.words), FAST_SLICE_WORDS):
                prepared = self.model.prepare(batch)
                outputs += list(map(self._output, prepared, tag(self.model, prepared)))
        return outputs

    @contextmanager
    def _keeping_labels(self) -> Iterator[None]:
        """Labels that a model learns for another request must not move this one's columns."""
        labels = self.model.labels
        yield
        if not self.model.lists_all_labels:
            self.model.labels = labels

    def _output(self, sentence: Sentence, tagging: Tagging) -> dict[str, Any]:
        in_input = tagging.entities if self.model.marks_spans or self.model.is_classifier else ()
        output = {PREDICTED: highlights(sentence, in_input)}
        if selects_analyses(self.model):
            words = [Region((at,), str(one)) for at, one in enumerate(tagging.analyses or ())]
            output[ANALYSES] = highlights(sentence, words, "{words} → {label}")
        return output


def unwrap(model: lit_model.Model) -> lit_model.Model:
    """The model inside the caching wrapper that LIT hands to components."""
    while isinstance(model, CachingModelWrapper):
        model = model.wrapped
    return model


def our_model(model: lit_model.Model) -> Model | None:
    """The model inside a `LitModel`. `None` for any other LIT model."""
    inner = unwrap(model)
    return inner.model if isinstance(inner, LitModel) else None


def is_explainable(model: lit_model.Model) -> bool:
    return our_model(model) is not None or lit_models.is_explainable(_to_call(model))


def whole_model(model: lit_model.Model) -> Any:
    """A runner of any LIT model for a whole corpus. Its inputs other than the text get defaults."""
    if isinstance(inner := unwrap(model), LitModel):
        return inner.runner
    return Runner(lit_models.from_lit(_to_call(model)))


def taking_turns(model: lit_model.Model) -> AbstractContextManager[None]:
    """Each request starts with this. In someone's own app, LIT's lock guards their model."""
    inner = unwrap(model)
    return inner.turns.take() if isinstance(inner, LitModel | TakingTurns) else nullcontext()


def read_passage(
    model: lit_model.Model, datapoint: Datapoint, classes: str | None = None, at: int = 0
) -> tuple[Model, Sentence]:
    """As `read_datapoint`, but of a long record only the passage around the character `at`.

    Raises:
        InputError: If the text is empty, or too long to be explained while someone waits.
    """
    runner, sentence = read_datapoint(model, datapoint, classes)
    most = _MOST_WORDS[runner.is_fast]
    if len(sentence.words) > most and sentence.sentence_starts and not runner.is_classifier:
        sentence = _passage(runner, sentence, at)
    if not sentence.words:
        raise InputError("the text is empty")
    if len(sentence.words) > most:
        raise InputError(
            f"this text has {len(sentence.words):,} words, and the page explains up to {most} "
            "with this model: shorten it, or use `lit-exseqreg explain`"
        )
    return runner, sentence


@lru_cache(maxsize=8)
def _passage(runner: Runner, record: Sentence, at: int) -> Sentence:
    """The sentence at a character, with as much around it as the model needs to answer the same."""
    [text] = runner.prepare([record])
    [found] = runner.predict([text])
    start, stop = max(
        one for one in text.sentence_bounds if not one[0] or text.offsets[one[0]][0] <= at
    )
    answered = dict.fromkeys(regions_within(found, start, stop), 1.0)
    return Windows(runner, [Place(text, start, stop)], [answered]).of([0])[0].text


def text_field(model: lit_model.Model) -> str | None:
    """The model's input that holds its text, if it reads exactly one."""
    spec = model.input_spec()
    texts = find_spec_keys(spec, types.TextSegment)
    read = [name for name in texts if spec[name].required] or texts[:1]
    return read[0] if len(read) == 1 else None


def edited_datapoint(
    model: lit_model.Model, original: Datapoint, sentence: Sentence, note: str
) -> dict[str, Any] | None:
    """A datapoint with another sentence. `None` if the model does not read one text."""
    field = text_field(model)
    kept = {name: value for name, value in original.items() if name not in ("_id", "_meta")}
    return {**kept, **datapoint_of(sentence, note), field: sentence.text} if field else None


def _to_call(model: lit_model.Model) -> lit_model.Model:
    """Calls go through LIT's wrapper for its lock, unless the model takes turns by itself."""
    return unwrap(model) if isinstance(unwrap(model), TakingTurns) else model


def read_datapoint(
    model: lit_model.Model, datapoint: Datapoint, classes: str | None = None
) -> tuple[Any, Sentence]:
    """A runner of any LIT model for one datapoint, and its sentence with the gold labels.

    Args:
        classes: Which output of a LIT classifier to explain; by default the first.
    """
    stored = stored_sentence(datapoint)
    if our_model(model):
        return whole_model(model), stored or typed_sentence(datapoint.get(TEXT) or "")
    adapted, sentence = lit_models.adapt(_to_call(model), datapoint, classes)
    if stored and stored.entities is not None and stored.text == sentence.text:
        spans = [(*stored.character_span(at), str(label)) for at, label in stored.entities]
        sentence = sentence.with_spans(spans)
        unknown = (sentence.positions_between(*stored.offsets[at]) for at in stored.unannotated)
        sentence = replace(sentence, unannotated=frozenset().union(*unknown))
    if adapted.is_classifier and not (datapoint.get("_meta") or {}).get("added"):
        outputs = model.output_spec()
        field = outputs[classes or find_spec_keys(outputs, types.MulticlassPreds)[0]]
        if (label := str(datapoint.get(field.parent))) in adapted.labels:
            sentence = replace(sentence, entities=(Region.span(0, len(sentence.words), label),))
    return Runner(adapted), sentence


def text_or_empty(model: lit_model.Model, datapoint: Datapoint) -> Sentence:
    """A text past a limit must not fail a batch. Compare gives the reason when it is chosen."""
    try:
        return read_datapoint(model, datapoint)[1]
    except InputError:
        return Sentence(())
