"""Someone's LIT model as a model that can be explained. Its fields are found by type."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from lit_nlp.api import model as lit_model
from lit_nlp.api import types
from lit_nlp.lib.utils import find_spec_keys

from lit_exseqreg.adapters.scores import as_logits
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.features import removed_positions, replace_words
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora.typed import rewrite
from lit_exseqreg.scoring.black_box import Perturbation
from lit_exseqreg.scoring.classifier import Classifier
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.scoring.tagset import Tagset
from lit_exseqreg.scoring.token_tagger import TokenTagger
from lit_exseqreg.text.tokenizer import typed_sentence

Example = Mapping[str, Any]

# Plain letters, which a tagger's own tokenizer will leave in one piece.
_REMOVED_WORD = "unk"


def is_explainable(model: lit_model.Model) -> bool:
    return bool(_input_fields(model) and _output_field(model))


def declared_labels(model: lit_model.Model) -> Sequence[str]:
    """The classes, where the spec lists them; a tagger's show only in its predictions."""
    return getattr(model.output_spec().get(_output_field(model)), "vocab", None) or ()


def adapt(
    model: lit_model.Model, example: Example, classes: str | None = None
) -> tuple[Model, Sentence]:
    """The model with all of `example` but its words held fixed, and those words.

    Args:
        classes: Which `MulticlassPreds` output of a classifier to explain; by default the first.
    """
    if not is_explainable(model):
        raise InputError(
            "a LIT model needs a TextSegment or Tokens input, and a MulticlassPreds output or a "
            "TokenTopKPreds output that is aligned with Tokens"
        )
    field = _output_field(model)
    inputs = _Inputs(model, example)
    if not inputs.sentence.words:
        raise InputError("the text is empty")
    if isinstance(model.output_spec()[field], types.TokenTopKPreds):
        return _LitTagger(inputs, field), inputs.sentence
    return _LitClassifier(inputs, classes or field), inputs.sentence


def _input_fields(model: lit_model.Model) -> list[str]:
    spec = model.input_spec()
    fields = find_spec_keys(spec, (types.TextSegment, types.Tokens))
    required = [name for name in fields if spec[name].required]
    return required or fields[:1]


def _output_field(model: lit_model.Model) -> str:
    spec = model.output_spec()
    per_token = [
        name
        for name in find_spec_keys(spec, types.TokenTopKPreds)
        if isinstance(spec.get(spec[name].align), types.Tokens)
    ]
    return next(iter(per_token + find_spec_keys(spec, types.MulticlassPreds)), "")


class _Inputs:
    """The words of an example's text fields as one sentence, and the way back."""

    def __init__(self, model: lit_model.Model, example: Example) -> None:
        self.model = model
        spec = model.input_spec()
        self._parts = {
            name: Sentence(tuple(example.get(name) or ()))
            if isinstance(spec[name], types.Tokens)
            else typed_sentence(example.get(name) or "")
            for name in _input_fields(model)
        }
        # An id would fetch the original's prediction from a cache, and optional tokens or
        # embeddings would be read in place of the perturbed text.
        stale = {"_id", "_meta", *find_spec_keys(spec, (types.Tokens, types.TokenEmbeddings))}
        self._fixed = {name: value for name, value in example.items() if name not in stale}
        self._token_fields = find_spec_keys(spec, types.Tokens)
        masks = (
            field.mask_token
            for field in (*spec.values(), *model.output_spec().values())
            if isinstance(field, types.Tokens)
        )
        self.mask_token = next(filter(None, masks), None)
        self.sentence = Sentence(tuple(w for part in self._parts.values() for w in part.words))

    def predict(
        self, perturbations: Sequence[Perturbation], stand_in: str
    ) -> list[tuple[Example, list[str]]]:
        """For each perturbation, the model's output and the words that it was given."""
        examples = [
            self._example(removed_positions(one.removed), stand_in) for one in perturbations
        ]
        words = [replace_words(*perturbation, stand_in) for perturbation in perturbations]
        return list(zip(self.model.predict(examples), words, strict=True))

    def _example(self, removed: set[int], stand_in: str) -> Example:
        example = dict(self._fixed)
        firsts = accumulate((len(part.words) for part in self._parts.values()), initial=0)
        for first, (name, part) in zip(firsts, self._parts.items(), strict=False):
            own = {position - first for position in removed}
            if name in self._token_fields:
                words = (stand_in if at in own else word for at, word in enumerate(part.words))
                example[name] = list(filter(None, words))
            else:
                example[name] = rewrite(part, own, stand_in)[0]
        return example


class _LitClassifier(Classifier):
    def __init__(self, inputs: _Inputs, field: str) -> None:
        self._inputs, self._field = inputs, field
        self.labels = tuple(map(str, inputs.model.output_spec()[field].vocab))

    def run(self, perturbations: Sequence[Perturbation]) -> list[np.ndarray]:
        outputs = self._inputs.predict(perturbations, self._inputs.mask_token or "")
        rows = [output[self._field] for output, _ in outputs]
        return list(as_logits(rows, len(rows), self.labels, logits=False))


class _LitTagger(TokenTagger):
    """Its tags are those that the model offers anywhere in the unperturbed sentence."""

    def __init__(self, inputs: _Inputs, field: str) -> None:
        self._inputs, self._field = inputs, field
        self._tokens_field = inputs.model.output_spec()[field].align
        self._stand_in = inputs.mask_token or _REMOVED_WORD
        [(output, _)] = inputs.predict([Perturbation(inputs.sentence)], self._stand_in)
        super().__init__(Tagset(sorted({tag for row in output[field] for tag, _ in row})))

    def run(self, perturbations: Sequence[Perturbation]) -> list[np.ndarray]:
        scores = []
        for output, words in self._inputs.predict(perturbations, self._stand_in):
            tokens = _first_tokens(words, output[self._tokens_field])
            rows = [dict(output[self._field][token]) for token in tokens]
            scores.append(
                as_logits(rows, len(words), self.tagset.names, logits=False, complete=False)
            )
        return scores


def _first_tokens(words: Sequence[str], tokens: Sequence[str]) -> list[int]:
    """For each word, the model's token that holds its first character.

    The model may cut the text more finely or coarsely, change its case, mark sub-words and add
    tokens of its own, such as `[CLS]` and `[UNK]`.
    """
    spelled = [_plain(word) for word in words]
    starts = list(accumulate(map(len, spelled), initial=0))
    text = "".join(spelled)
    token_at: dict[int, int] = {}
    cursor, skipped = 0, None
    for index, token in enumerate(tokens):
        piece = _plain(token if token in words else token.removeprefix("##").lstrip("▁Ġ"))
        # After a token that spells nothing, the text may have moved on by an unknown word.
        found = text.find(piece, cursor) if piece else -1
        if found < 0 or (found > cursor and skipped is None):
            skipped = index
            continue
        token_at |= dict.fromkeys(range(cursor, found), skipped or 0)
        cursor, skipped = found + len(piece), None
        token_at |= dict.fromkeys(range(found, cursor), index)
        last = index
    if not token_at or (cursor < len(text) and skipped is None):
        raise InputError("the model's tokens do not spell the whole text")
    return [token_at.get(start, last + 1) for start in starts[:-1]]


def _plain(text: str) -> str:
    return "".join(text.casefold().split())
