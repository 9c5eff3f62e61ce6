"""Combining corpora: joining entities with morphology, and renaming entity types."""

import dataclasses
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping

from lit_exseqreg.core.documents import Corpus, Document
from lit_exseqreg.core.sentence import Analysis, Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.corpora.analysed import candidate_set
from lit_exseqreg.corpora.treebank import ContractedSentence

_ALL_OTHERS = "*"

_Owners = list[range]
"""For each character of a sentence without its spaces, the words that analyse it."""


def align(
    entity_sentences: Iterable[Sentence], morphology_sentences: Iterable[Sentence]
) -> tuple[list[Sentence], list[Sentence]]:
    """Attaches analyses to the entity sentences whose text a morphology sentence shares.

    Spaces do not count, so the two may cut words differently. A word that covers several
    analysed ones, such as `ettei`, gets the root of the first and the tags of all. Sentences that
    come with analyses keep them.

    Returns:
        All the entity sentences, and the morphology sentences that matched none.
    """
    sources = list(morphology_sentences)
    by_text: dict[str, deque[tuple[int, _Owners]]] = defaultdict(deque)
    for index, source in enumerate(sources):
        if source.gold_analyses or source.candidates:
            for text, owners in _spellings(source).items():
                by_text[text].append((index, owners))

    aligned = []
    used = set()
    for sentence in entity_sentences:
        if matches := by_text.get(_unspaced("".join(sentence.words))):
            # Repeats pair off in order, as their analyses may differ; the last serves any more.
            index, owners = matches.popleft() if len(matches) > 1 else matches[0]
            used.add(index)
            if not (sentence.gold_analyses or sentence.candidates):
                sentence = _with_analyses(sentence, sources[index], owners)
        aligned.append(sentence)
    return aligned, [source for index, source in enumerate(sources) if index not in used]


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _spellings(sentence: Sentence) -> dict[str, _Owners]:
    """The sentence as it was written and as its words spell it, if those differ."""
    words = [(_unspaced(word), range(at, at + 1)) for at, word in enumerate(sentence.words)]
    written = list(words)
    if isinstance(sentence, ContractedSentence):
        for form, start, end in reversed(sentence.contractions):
            written[start:end] = [(_unspaced(form), range(start, end))]
    return {
        "".join(text for text, _ in tokens): [owner for text, owner in tokens for _ in text]
        for tokens in (written, words)
    }


def _with_analyses(sentence: Sentence, source: Sentence, owners: _Owners) -> Sentence:
    source_gold = source.gold_analyses or (None,) * len(source.words)
    gold, candidates, end = [], [], 0
    for word in sentence.words:
        start, end = end, end + len(_unspaced(word))
        first, *rest = range(owners[start].start, owners[end - 1].stop)
        tail = tuple(tag for at in rest if (known := source_gold[at]) for tag in known.tags)
        whole = source.words[first]
        head = source_gold[first]
        gold.append(_fitted(head, word, whole, tail) if head else None)
        if source.candidates:
            options = source.candidates[first]
            candidates.append(candidate_set(_fitted(one, word, whole, tail) for one in options))
    return dataclasses.replace(
        sentence,
        candidates=tuple(candidates) if source.candidates else None,
        gold_analyses=tuple(gold) if source.gold_analyses else None,
    )


def _fitted(analysis: Analysis, word: str, whole: str, tail: tuple[str, ...]) -> Analysis:
    """The analysis of `whole` for `word`, which may be a piece of it, as `000` is of `5 000`."""
    forms, roots = whole.split(), analysis.root.split()
    if len(forms) == len(roots) > 1 and word in forms:
        return Analysis(roots[forms.index(word)], analysis.tags + tail)
    return Analysis(analysis.root, analysis.tags + tail) if tail else analysis


def map_types(sentences: Iterable[Sentence], mapping: Mapping[str, str]) -> list[Sentence]:
    """Renames types. One mapped to `O` is dropped, and the key `*` covers all that are unnamed."""
    if isinstance(sentences, Corpus):
        return Corpus(map_document_types(one, mapping) for one in sentences.documents)
    return [_mapped(sentence, mapping) for sentence in sentences]


def map_document_types(document: Document, mapping: Mapping[str, str]) -> Document:
    """What `map_types` does, for one document of a stream."""
    return dataclasses.replace(document, texts=tuple(_mapped(t, mapping) for t in document.texts))


def _mapped(sentence: Sentence, mapping: Mapping[str, str]) -> Sentence:
    if not sentence.entities:
        return sentence
    renamed = (
        Region(positions, mapping.get(label or _ALL_OTHERS, mapping.get(_ALL_OTHERS, label)))
        for positions, label in sentence.entities
    )
    # Two entities on the same words become one if they get the same type.
    entities = tuple(entity for entity in dict.fromkeys(renamed) if entity.label != OUTSIDE)
    return dataclasses.replace(sentence, entities=entities)
