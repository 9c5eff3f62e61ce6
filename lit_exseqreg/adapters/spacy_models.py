"""A spaCy pipeline as a model. It needs the `spacy` extra."""

import importlib.util
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from lit_exseqreg.adapters.spans import Span, SpanModel
from lit_exseqreg.core.errors import InputError, missing_extra
from lit_exseqreg.core.inputs import MODEL, record_input
from lit_exseqreg.core.sentence import Sentence

Scores = dict[tuple[int, int], float]
"""The scores of a text's entities, by where they start and end."""


def load_spacy(name: str) -> "SpacyModel":
    """Loads an installed pipeline package, or a folder that `nlp.to_disk` wrote."""
    if not importlib.util.find_spec("spacy"):
        raise missing_extra("spaCy models need", "spacy")
    import spacy

    folder = Path(name).expanduser()
    if not name or not (folder.is_dir() or spacy.util.is_package(name)):
        raise InputError(
            f"the spaCy pipeline {name!r} is neither a folder nor installed; a published one is "
            f"installed with: python -m spacy download {name or 'NAME'}"
        )
    try:
        nlp = spacy.load(folder if folder.is_dir() else name)
    except (OSError, ValueError, ImportError) as error:
        raise InputError(f"cannot load {name}: {str(error).strip().splitlines()[0]}") from error
    record_input(nlp.path, MODEL)
    return SpacyModel(nlp)


class SpacyModel(SpanModel):
    """The entities are `nlp(text).ents`, whichever components set them.

    An entity of the greedy `ner` component is scored by the closest of the decisions that made it:
    the chosen move's probability against the next best. That is never below a half, so it cannot
    contradict the output, as the scores of a beam search do. Other entities have a score of 1.
    """

    def __init__(self, nlp: Any) -> None:
        from spacy.pipeline import EntityRecognizer

        self._nlp = nlp
        self._recognizer_class = EntityRecognizer
        self.language = nlp.lang
        metas = {name: nlp.get_pipe_meta(name) for name in nlp.pipe_names}
        setters = [name for name, meta in metas.items() if "doc.ents" in meta.assigns]
        # A component of the user's own need not say what it sets.
        if not setters and all(meta.assigns for meta in metas.values()):
            raise InputError(
                "no component of this spaCy pipeline sets doc.ents; for doc.spans, wrap the "
                "pipeline in lx.SpanFunction"
            )
        super().__init__(label for name in setters for label in nlp.pipe_labels.get(name, ()))
        self.lists_all_labels = len(self.labels) > 1

    def find_spans(self, sentences: Sequence[Sentence]) -> Iterator[list[Span]]:
        names = self._nlp.pipe_names
        recognizers = [
            name
            for name, component in self._nlp.pipeline
            if isinstance(component, self._recognizer_class) and component.cfg["beam_width"] == 1
        ]
        place = names.index(recognizers[0]) if recognizers else len(names)
        docs = list(self._nlp.pipe((one.text for one in sentences), disable=names[place:]))
        scores: list[Scores] = [{} for _ in docs]
        if recognizers:
            _score_greedy_entities(self._nlp.get_pipe(recognizers[0]), docs, scores)
        for doc, of_doc in zip(self._nlp.pipe(docs, disable=names[:place]), scores, strict=True):
            found = ((one.start_char, one.end_char, one.label_) for one in doc.ents)
            yield [Span(a, b, label, of_doc.get((a, b), 1.0)) for a, b, label in found]


def _score_greedy_entities(recognizer: Any, docs: Sequence[Any], scores: Sequence[Scores]) -> None:
    """Replays the recognizer's moves, one to a token, without changing `docs`."""
    system = recognizer.moves
    moves = [system.get_class_name(at) for at in range(system.n_moves)]
    states, stepper = system.init_batch(docs), recognizer.model.predict(docs)
    opened = [(0, np.inf)] * len(docs)  # each open entity's start, and its least margin so far
    for position in range(max(map(len, docs))):
        active = [at for at, doc in enumerate(docs) if position < len(doc)]
        rows = recognizer.model.ops.to_numpy(stepper.predict([states[at] for at in active]))
        for at, row in zip(active, rows, strict=True):
            valid = (one for one in np.argsort(-row) if system.is_valid(states[at], moves[one]))
            if (best := next(valid, None)) is None:
                continue
            rival, token = next(valid, None), docs[at][position]
            start, least = (token.idx, np.inf) if moves[best][0] in "BU" else opened[at]
            opened[at] = start, least if rival is None else min(least, row[best] - row[rival])
            if moves[best][0] in "LU":
                scores[at][start, token.idx + len(token)] = scipy.special.expit(
                    float(opened[at][1])
                )
            system.apply_transition(states[at], moves[best])
