"""Someone's LIT model as a model that can be explained. Its fields are found by type."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from lit_nlp.api import model as lit_model
from lit_nlp.api import types
from lit_nlp.lib.utils import find_spec_keys

from lit_exseqreg.adapters.scores import as_logits
from lit_exseqreg.adapters.spans import PLAIN_MASK, Span, SpanModel
from lit_exseqreg.adapters.token_offsets import Token, locate_tokens
from lit_exseqreg.core import spans
from lit_exseqreg.core.batching import batches
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.scoring.classifier import Classifier
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.scoring.tagset import Tagset
from lit_exseqreg.scoring.token_tagger import TokenScores, TokenTagger
from lit_exseqreg.text.edits import Edited
from lit_exseqreg.text.tokenizer import typed_sentence

Example = Mapping[str, Any]

SEPARATOR = "‖"
"""The word that stands between the texts of a model with several text inputs."""

_PROBE = typed_sentence("Ada Byron and the cat flew to Paris on Monday .")
_PADDING = "[PAD]"

# For each LIT model: the lock on its calls, and the output to explain.
_known: WeakKeyDictionary[lit_model.Model, tuple[threading.Lock, str | None]] = WeakKeyDictionary()
_known_lock = threading.Lock()


def is_explainable(model: lit_model.Model) -> bool:
    """Whether it is a tagger or a classifier of text. A tagger is tried once, on one sentence."""
    return _lock_and_field(model)[1] is not None


def declared_labels(model: lit_model.Model) -> Sequence[str]:
    """The classes, where the spec lists them; a tagger's show only in its predictions."""
    _, field = _lock_and_field(model)
    return getattr(model.output_spec().get(field), "vocab", None) or ()


def from_lit(
    model: lit_model.Model, example: Example | None = None, classes: str | None = None
) -> Model:
    """Adapts a LIT tagger or classifier.

    Args:
        model: The model, or the wrapper that LIT's server put around it. Calls through that
            wrapper also take turns with the server's own.
        example: The values of inputs other than the text. By default those in the spec.
        classes: Which `MulticlassPreds` output of a classifier to explain; by default the first.
    """
    lock, field = _lock_and_field(model)
    if field is None:
        raise InputError(
            "a LIT model needs a TextSegment or Tokens input, and a MulticlassPreds output or tags "
            "(TokenTopKPreds, SequenceTags or SpanLabels) that are aligned with Tokens"
        )
    caller, output = _Caller(model, example or {}, lock), model.output_spec()[field]
    if isinstance(output, types.MulticlassPreds):
        return _LitClassifier(caller, classes or field)
    is_scored = isinstance(output, types.TokenTopKPreds)
    return _LitTagger(caller, field) if is_scored else _LitSpans(caller, field)


def adapt(
    model: lit_model.Model, example: Example, classes: str | None = None
) -> tuple[Model, Sentence]:
    """As `from_lit`, with the example's text as a sentence."""
    adapted, spec = from_lit(model, example, classes), model.input_spec()
    parts = [
        Sentence(tuple(example.get(name) or ()))
        if isinstance(spec[name], types.Tokens)
        else typed_sentence(example.get(name) or "")
        for name in _text_fields(model)
    ]
    if not any(part.words for part in parts):
        raise InputError("the text is empty")
    if len(parts) == 1:
        return adapted, parts[0]
    words = [word for part in parts for word in (SEPARATOR, *part.words)][1:]
    return adapted, Sentence(tuple(words), written=f" {SEPARATOR} ".join(p.text for p in parts))


def _lock_and_field(model: lit_model.Model) -> tuple[threading.Lock, str | None]:
    inner = model
    while isinstance(inner, lit_model.ModelWrapper):
        inner = inner.wrapped
    with _known_lock:
        if inner not in _known:
            lock = threading.Lock()
            _known[inner] = lock, _output_field(_Caller(model, {}, lock))
        return _known[inner]


def _text_fields(model: lit_model.Model) -> list[str]:
    spec = model.input_spec()
    fields = find_spec_keys(spec, (types.TextSegment, types.Tokens))
    return [name for name in fields if spec[name].required] or fields[:1]


def _output_field(caller: "_Caller") -> str | None:
    """Scored tags come first, then classes, spans, entity tags and any other tags."""
    if not caller.fields:
        return None
    spec = caller.model.output_spec()
    fields = caller.model.input_spec() | spec

    def aligned(kind: type) -> list[str]:
        names = find_spec_keys(spec, kind)
        return [name for name in names if isinstance(fields.get(spec[name].align), types.Tokens)]

    scored, tagged = aligned(types.TokenTopKPreds), aligned(types.SequenceTags)
    if (scored or len(tagged) > 1) and (output := caller.probe()):
        scored = [name for name in scored if _offers_tags(output[name], caller.mask_token)]
        tagged.sort(key=lambda name: not spans.are_entity_tags(output[name]))
    classes = find_spec_keys(spec, types.MulticlassPreds)
    return next(iter(scored + classes + aligned(types.SpanLabels) + tagged), None)


def _offers_tags(rows: Sequence[Sequence[tuple[str, float]]], mask_token: str | None) -> bool:
    """Tells a tagger from a language model, whose output has the same type but lists words."""
    offered = [{name for name, _ in row} for row in rows]
    names = set().union(*offered)
    is_mostly_codes = sum(map(str.isupper, names)) > sum(map(str.islower, names))
    if spans.lettered_tags(names) or is_mostly_codes:
        return True
    has_words = not names.isdisjoint(_PROBE.text.lower().split())
    is_closed_set = all(row == names for row in offered) and not mask_token
    return not has_words and (is_closed_set or any(map(spans.is_outside, names)))


class _Caller:
    """Puts sentences into a model's text inputs, with its other inputs held fixed."""

    def __init__(self, model: lit_model.Model, example: Example, lock: threading.Lock) -> None:
        self.model, self.fields, self._lock = model, _text_fields(model), lock
        self._spec = spec = model.input_spec()
        self.reads_text = all(isinstance(spec[name], types.TextSegment) for name in self.fields)
        # An id would fetch the original's prediction from a cache, and optional tokens or
        # embeddings would be read in place of the edited text.
        stale = {"_id", "_meta", *find_spec_keys(spec, (types.Tokens, types.TokenEmbeddings))}
        defaults = {name: field.default for name, field in spec.items() if field.required}
        given = defaults | dict(example)
        self._fixed = {name: value for name, value in given.items() if name not in stale}
        everything = (*spec.values(), *model.output_spec().values())
        masks = (field.mask_token for field in everything if isinstance(field, types.Tokens))
        self.mask_token = next(filter(None, masks), None)

    def predict(self, sentences: Iterable[Sentence]) -> list[Example]:
        """Each sentence's outputs, beside the inputs with which they may be aligned."""
        examples = [self._example(sentence) for sentence in sentences]
        with threading.Lock() if self.model.supports_concurrent_predictions else self._lock:
            outputs = list(self.model.predict(examples))
        return [{**given, **output} for given, output in zip(examples, outputs, strict=True)]

    def probe(self) -> Example | None:
        """The outputs for a sample sentence. A model may fail on an example that is not its own."""
        sample = typed_sentence(SEPARATOR.join([_PROBE.text] * len(self.fields)))
        try:
            return self.predict([sample])[0]
        except Exception:
            return None

    def tokens(self, sentence: Sentence, output: Example, field: str) -> list[Token]:
        """Where the tokens with which `field` is aligned lie in the sentence's text."""
        name = self.model.output_spec()[field].align
        if tuple(output[name]) == sentence.words:
            return [Token(at, *offsets, False) for at, offsets in enumerate(sentence.offsets)]
        prefix = (self._spec | self.model.output_spec())[name].token_prefix
        return locate_tokens(sentence.text, output[name], prefix or "##")

    def _example(self, sentence: Sentence) -> Example:
        texts = sentence.text.split(SEPARATOR, len(self.fields) - 1)
        if len(texts) < len(self.fields):
            raise InputError(f"this model reads several texts: write {' ‖ '.join(self.fields)}")
        words: list[list[str]] = [[]]
        for word in filter(None, sentence.words):
            if word == SEPARATOR and len(words) < len(self.fields):
                words.append([])
            else:
                words[-1].append(word)
        example = dict(self._fixed)
        for name, text, tokens in zip(self.fields, texts, words, strict=True):
            is_split = isinstance(self._spec[name], types.Tokens)
            example[name] = tokens if is_split else text.strip() if len(texts) > 1 else text
        return example


class _Adapted(Model):
    """What the adapters of a LIT model's output `field` share."""

    def __init__(self, caller: _Caller, field: str) -> None:
        self._caller, self._field = caller, field
        self.mask: str | None = caller.mask_token or ("" if self.is_classifier else PLAIN_MASK)
        self.reads_text = caller.reads_text and not self.is_classifier

    def reach(self, sentence: Sentence, region: Region) -> Sequence[int]:
        is_single, usual = len(self._caller.fields) == 1, super().reach(sentence, region)
        return [at for at in usual if is_single or sentence.words[at] != SEPARATOR]


class _LitClassifier(_Adapted, Classifier):
    def __init__(self, caller: _Caller, field: str) -> None:
        super().__init__(caller, field)
        self.labels = tuple(map(str, caller.model.output_spec()[field].vocab))

    def run(self, sentences: Sequence[Edited]) -> list[np.ndarray]:
        outputs = self._caller.predict(edited.sentence for edited in sentences)
        rows = [output[self._field] for output in outputs]
        return list(as_logits(rows, len(rows), self.labels, logits=False))


class _LitTagger(_Adapted, TokenTagger):
    """A tagger with `TokenTopKPreds`. No spec lists its tags, so they are those it has offered."""

    def __init__(self, caller: _Caller, field: str) -> None:
        super().__init__(caller, field)
        self._tags: list[str] = []
        self._unused: dict[Sentence, Example] = {}  # what `prepare` ran, for the next `run`
        rows = (caller.probe() or {}).get(field, ())
        TokenTagger.__init__(self, self._with_tags(tag for row in rows for tag, _ in row))
        self.lists_all_labels = {len(row) for row in rows} == {len(self.tagset.names)}

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        # The sample sentence may have had the same top tags at every word by chance.
        worded = [one for one in sentences if one.words]
        groups = batches(worded, lambda one: len(one.words), self._most_words)
        outputs = [output for group in groups for output in self._caller.predict(group)]
        tags = {str(tag) for one in outputs for row in one[self._field] for tag, _ in row}
        if not tags.issubset(self._tags):
            self.lists_all_labels = False
            self._add_tags(tags)
        self._unused = dict(zip(worded, outputs, strict=True))
        return super().prepare(sentences)

    def add_labels(self, labels: Iterable[str]) -> None:
        prefix = "I-" if spans.lettered_tags(self._tags) else ""
        self._add_tags(prefix + label for label in labels if label not in self.labels)

    def run(self, sentences: Sequence[Edited]) -> list[TokenScores]:
        known, self._unused = self._unused, {}
        if new := [edited.sentence for edited in sentences if edited.sentence not in known]:
            known.update(zip(new, self._caller.predict(new), strict=True))
        return [self._scores(edited.sentence, known[edited.sentence]) for edited in sentences]

    def _add_tags(self, tags: Iterable[str]) -> None:
        self.tagset = self._with_tags(tags)
        self.labels = self.tagset.labels
        # Scores that were kept have the old tags' columns.
        self._prepared, self._tagged = {}, {}

    def _with_tags(self, tags: Iterable[str]) -> Tagset:
        """Adds to the known tags. A tagset needs two, so until then it is filled out with `O`."""
        self._tags = sorted({*self._tags, *map(str, tags)})
        enough = len(self._tags) > 1
        return Tagset(self._tags if enough else sorted({spans.OUTSIDE, _PADDING, *self._tags}))

    def _scores(self, sentence: Sentence, output: Example) -> TokenScores:
        """A word that the model cuts into marked sub-words has the scores of the first."""
        tokens = _whole_words(self._caller.tokens(sentence, output, self._field))
        rows = [dict(output[self._field][token.place]) for token in tokens]
        scores = as_logits(rows, len(rows), self.tagset.names, logits=False, complete=False)
        return TokenScores(scores, np.array([(token.start, token.end) for token in tokens]))


class _LitSpans(_Adapted, SpanModel):
    """A tagger without scores, whose output is `SpanLabels` or `SequenceTags`."""

    def __init__(self, caller: _Caller, field: str) -> None:
        SpanModel.__init__(self)
        super().__init__(caller, field)
        self._has_spans = isinstance(caller.model.output_spec()[field], types.SpanLabels)
        self._tags: set[str] = set()

    def find_spans(self, sentences: Sequence[Sentence]) -> Iterable[list[Span]]:
        outputs = self._caller.predict(sentences)
        if not self._has_spans:
            self._tags.update(tag for output in outputs for tag in output[self._field])
        for sentence, output in zip(sentences, outputs, strict=True):
            tokens, answer = self._caller.tokens(sentence, output, self._field), output[self._field]
            if self._has_spans:
                found = [
                    ([token for token in tokens if one.start <= token.place < one.end], one.label)
                    for one in answer
                ]
            else:
                tokens = _whole_words(tokens)
                regions = self._regions([answer[token.place] for token in tokens])
                found = [([tokens[at] for at in positions], label) for positions, label in regions]
            yield [Span(of[0].start, of[-1].end, name or spans.UNTYPED) for of, name in found if of]

    def _regions(self, tags: Sequence[str]) -> Sequence[Region]:
        if not spans.are_entity_tags(self._tags):
            return [Region((at,), tag) for at, tag in enumerate(tags)]
        return spans.decode(map(spans.read_tags(self._tags).__getitem__, tags))


def _whole_words(tokens: Iterable[Token]) -> list[Token]:
    words: list[Token] = []
    for token in tokens:
        if token.is_subword and words:
            words[-1] = words[-1]._replace(end=token.end)
        else:
            words.append(token)
    return words
