"""A spaCy pipeline as a model. It needs the `spacy` extra."""

import contextlib
import importlib.util
import re
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from lit_exseqreg.adapters.returned_spans import spans_of_doc
from lit_exseqreg.adapters.spans import Span, SpanModel
from lit_exseqreg.core.errors import InputError, missing_extra
from lit_exseqreg.core.inputs import MODEL, record_input
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.storage import hash_file, key_of

Scores = dict[tuple[int, int, str], float]
"""The scores of a text's entities, by their start, end and label."""

_CHECKED_TEXTS = 8
# spaCy's own components that write only parts of speech, lemmas or a text's classes.
_ANNOTATORS = re.compile(r"tagger|morphologizer|\w*lemmatizer|attribute_ruler|textcat\w*")
# Components that read such annotation only if their settings or patterns name it.
_TRANSPARENT = re.compile(r"tok2vec|transformer|parser|senter|sentencizer|ner|(entity|span)_ruler")
_GRAMMAR = {"TAG", "POS", "MORPH", "LEMMA", "DEP"}
_READS_GRAMMAR = re.compile(rf"'({'|'.join(_GRAMMAR)}|_)'|'@\w+': '(?!spacy)", re.IGNORECASE)
_running = threading.RLock()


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
    # A package may hold the code of its components, beside the folder with their weights.
    return SpacyModel(nlp, folder if folder.is_dir() else spacy.util.get_package_path(name))


class SpacyModel(SpanModel):
    """The entities are `nlp(text).ents` or, if no component sets those, the labelled `doc.spans`.

    An entity of a greedy `ner` component is scored by the closest of the decisions that made it:
    the chosen move's probability against the next best. That is never below a half, so it cannot
    contradict the output, as the scores of a beam search do. A rule's entity has a score of 1.

    Components that cannot change an entity are skipped. The first texts are also given to the
    whole pipeline, and if it finds other entities, it is used from then on.
    """

    def __init__(self, nlp: Any, folder: Path | None = None) -> None:
        self._nlp, self._folder, self.language = nlp, folder, nlp.lang
        assigned = {name: nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names}
        setters = [name for name in assigned if _sets_ents(nlp, name)]
        self._has_ents = bool(setters)
        setters = setters or [name for name in assigned if "doc.spans" in assigned[name]]
        # A component of the user's own need not say what it sets.
        if not setters and all(assigned.values()):
            raise InputError("no component of this spaCy pipeline sets doc.ents or doc.spans")
        super().__init__(label for name in setters for label in nlp.pipe_labels.get(name, ()))
        self.lists_all_labels = len(self.labels) > 1
        self._planned_for: list[Any] = []
        self._needed: list[str] = []
        self._unchecked, self._agrees = _CHECKED_TEXTS, True

    @cached_property
    def fingerprint(self) -> str | None:  # type: ignore[override]
        """A hash of the files that it was loaded from, apart from results that are saved there."""
        if self._folder is None:
            return None
        # A component's files lie in a folder of its name.
        parts = ("config.cfg", "tokenizer", "vocab", "*.py", *self._nlp.pipe_names)
        tops = (top for part in parts for top in self._folder.rglob(part))
        files = sorted({path for top in tops for path in (top, *top.rglob("*")) if path.is_file()})
        return key_of(version("spacy"), list(map(hash_file, files))).hex()

    def find_spans(self, sentences: Sequence[Sentence]) -> list[list[Span]]:
        if not (texts := [sentence.text for sentence in sentences]):
            return []
        scores: list[Scores] = [{} for _ in texts]
        found = list(map(self._spans, self._process(texts, scores), scores))
        if checked := texts[: self._unchecked]:
            self._unchecked -= len(checked)
            for doc, ours in zip(map(self._nlp, checked), found, strict=False):
                self._agrees &= [one[:3] for one in self._spans(doc, {})] == [o[:3] for o in ours]
        return found if self._agrees else list(map(self._spans, map(self._nlp, texts), scores))

    def _spans(self, doc: Any, scores: Scores) -> list[Span]:
        found = spans_of_doc(doc, with_groups=not self._has_ents)
        return [span._replace(score=scores.get(span[:3], span.score)) for span in found]

    def _process(self, texts: Sequence[str], scores: Sequence[Scores]) -> list[Any]:
        """The documents, after the components that matter. Their entities' `scores` are filled."""
        from spacy.pipeline import EntityRecognizer

        nlp = self._nlp
        # The user may add components or patterns between calls.
        parts = [(part, hasattr(part, "__len__") and len(part)) for _, part in nlp.pipeline]
        if parts != self._planned_for:
            self._planned_for, self._needed = parts, _needed_components(nlp)
            self._unchecked = _CHECKED_TEXTS
        docs = list(map(nlp.make_doc, texts))
        for name in self._needed:
            component = nlp.get_pipe(name)
            with _fast_products(component):
                if isinstance(component, EntityRecognizer) and component.cfg["beam_width"] == 1:
                    _recognize(component, docs, scores)
                else:
                    docs = list(nlp.pipe(docs, disable=set(nlp.pipe_names) - {name}))
            if getattr(component, "overwrite", False) and _sets_ents(nlp, name):
                _forget_ruled(component, docs, scores)
        return docs


def _sets_ents(nlp: Any, name: str) -> bool:
    is_declared = "doc.ents" in nlp.get_pipe_meta(name).assigns
    return is_declared or getattr(nlp.get_pipe(name), "annotate_ents", False)


def _forget_ruled(ruler: Any, docs: Sequence[Any], scores: Sequence[Scores]) -> None:
    """An entity that a rule overwrites does not depend on a recognizer that also found it."""
    for doc, of_doc in zip(docs, scores, strict=True):
        for match in ruler.match(doc) if of_doc and hasattr(ruler, "patterns") else ():
            span = doc[match[1] : match[2]] if isinstance(match, tuple) else match
            of_doc.pop((span.start_char, span.end_char, span[0].ent_type_), None)


def _needed_components(nlp: Any) -> list[str]:
    """The components to run: all but those whose annotation no later component reads.

    The parser stays: the recognizer never lets an entity cross one of its sentence boundaries.
    """
    needed: list[str] = []
    is_grammar_read = False
    for name, component in reversed(nlp.pipeline):
        factory, patterns = nlp.get_pipe_meta(name).factory, getattr(component, "patterns", ())
        is_spacys = type(component).__module__.startswith("spacy")
        written = (str(key).upper() for rule in patterns for key in rule["attrs"])
        is_annotator = is_spacys and _ANNOTATORS.fullmatch(factory) and _GRAMMAR.issuperset(written)
        if is_annotator and not is_grammar_read:
            continue
        needed.insert(0, name)
        is_transparent = is_spacys and _TRANSPARENT.fullmatch(factory)
        if not is_transparent or _READS_GRAMMAR.search(f"{nlp.get_pipe_config(name)}{patterns}"):
            is_grammar_read = True
    return needed


@contextlib.contextmanager
def _fast_products(component: Any) -> Iterator[None]:
    """Lets a component's network use `_product` for as long as the block lasts."""
    from thinc.api import Model, NumpyOps

    network, fast = getattr(component, "model", None), NumpyOps()
    fast.gemm = _product
    with _running:
        layers = network.walk() if isinstance(network, Model) else ()
        own = [(layer, layer.ops) for layer in layers if type(layer.ops) is NumpyOps]
        try:
            for layer, _ in own:
                layer.ops = fast
            yield
        finally:
            for layer, ops in own:
                layer.ops = ops


def _product(
    x: np.ndarray, y: np.ndarray, out: Any = None, trans1: bool = False, trans2: bool = False
) -> np.ndarray:
    """Thinc's `gemm` through NumPy, whose library is up to four times as fast as Thinc's.

    Each distinct row is multiplied once. The layers see only a few tokens on each side, so the
    edited copies of a sentence have most of their rows in common.
    """
    x, y = x.T if trans1 else x, y.T if trans2 else y
    # Equal rows have equal keys. Rows that only share a key are told apart by comparing them.
    keys = x @ np.sin(np.arange(x.shape[1], dtype=x.dtype))
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    same = np.where((x == x[firsts[groups]]).all(axis=1), firsts[groups], np.arange(len(x)))
    distinct, copies = np.unique(same, return_inverse=True)
    return np.take(x[distinct] @ y, copies, axis=0, out=out)


def _recognize(recognizer: Any, docs: Sequence[Any], scores: Sequence[Scores]) -> None:
    """Runs a greedy recognizer as spaCy does, one move to a token, and notes the `scores`."""
    system = recognizer.moves
    recognizer._ensure_labels_are_added([doc for doc in docs if doc.has_annotation("ENT_IOB")])
    moves = [system.get_class_name(at) for at in range(system.n_moves)]
    states, stepper = system.init_batch(docs), recognizer.model.predict(docs)
    # For each document inside an entity: its start, and the least margin of its moves so far.
    opened: dict[int, tuple[int, float]] = {}
    position = 0
    while active := [at for at, state in enumerate(states) if not state.is_final()]:
        rows = recognizer.model.ops.to_numpy(stepper.predict([states[at] for at in active]))
        for at, row, top in zip(active, rows, rows.argmax(axis=1).tolist(), strict=True):
            if moves[top] == "O" and at not in opened:
                continue
            ranked = np.argsort(-row, kind="stable").tolist()
            valid = (one for one in ranked if system.is_valid(states[at], moves[one]))
            best, rival, token = next(valid, None), next(valid, None), docs[at][position]
            if best is None or moves[best] == "O":
                continue
            start, least = opened.pop(at, (token.idx, np.inf))
            least = least if rival is None else min(least, float(row[best] - row[rival]))
            if moves[best][0] in "BI":
                opened[at] = start, least
            # An entity that an earlier component set leaves no choice.
            elif least < np.inf:
                end = token.idx + len(token)
                scores[at][start, end, moves[best][2:]] = float(scipy.special.expit(least))
        recognizer.transition_states([states[at] for at in active], rows)
        position += 1
    recognizer.set_annotations(docs, states)
