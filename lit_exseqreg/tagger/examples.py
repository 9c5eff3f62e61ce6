"""From the user's corpora to the sentences that a tagger learns from and is judged on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from lit_exseqreg import morphology
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence, outermost
from lit_exseqreg.corpora import align
from lit_exseqreg.morphology import Analyzer, LexiconAnalyzer
from lit_exseqreg.tagger.holdout import hold_out
from lit_exseqreg.tagger.settings import PRESETS, Settings
from lit_exseqreg.text.casing import guess_language

Corpus = Sequence[Sentence]

_USUAL_LETTER = 2e-4


class Examples(NamedTuple):
    """What a tagger learns from. `names` are spare names, and the last three are as in `Tagger`."""

    training: list[Sentence]
    dev: list[Sentence]
    names: list[Sentence]
    language: str | None
    lexicon: LexiconAnalyzer | None = None
    analyzer: Analyzer | None = None
    analyzer_name: str | None = None


def gather_examples(
    ner: Sequence[Corpus],
    morph: Sequence[Corpus],
    dev: Corpus | None,
    settings: Settings,
    analyzer: Analyzer | str | None = None,
    names: Sequence[Corpus] = (),
    language: str | None = None,
) -> Examples:
    """Aligns the corpora, proposes candidates and sets the dev data aside.

    A corpus given twice is learned from twice in each epoch. By default, so is one that has its
    own candidates: once with those, and once with the analyzer's, which typed text will get.
    """
    ner, morph = list(map(_sentences, ner)), list(map(_sentences, morph))
    language = language or guess_language(word for one in chain(*ner) for word in one.words)
    entity_sentences, held_out = hold_out(ner, settings.holdout if dev is None else 0, language)
    dev = held_out if dev is None else dev
    if not any(sentence.entities for sentence in entity_sentences):
        raise InputError("the entity corpora leave no entity to learn from")

    sentences = list(chain(*with_analyses(entity_sentences, morph, language)))
    spare = _spare_names(chain(*names), entity_sentences)
    sources = list(dict.fromkeys(s for s in sentences if s.gold_analyses or s.candidates))
    if not sources and analyzer is None:
        return Examples(sentences, list(dev), spare, language)

    def backed_by(lexicon: Any) -> Analyzer:
        if isinstance(analyzer, str):
            return morphology.load_analyzer(analyzer, fallback=lexicon)
        return analyzer or lexicon

    lexicon = LexiconAnalyzer.learn(sources, language=language) if sources else None
    untouched = [replace(sentence, candidates=None) for sentence in chain(sentences, dev, spare)]
    if sources:
        typed = morphology.analyse_held_out(
            untouched, learn_from=sources, language=language, wrap=backed_by
        )
    else:
        typed = morphology.analyse(untouched, backed_by(None))
    dev_pairs = zip(dev, typed[len(sentences) :], strict=False)
    pairs, reanalyse = zip(sentences, typed, strict=False), PRESETS[settings.preset].reanalyse
    reanalysed = [proposed for given, proposed in pairs if reanalyse or not given.candidates]
    name = f"{getattr(analyzer, '__name__', type(analyzer).__name__)}()"
    return Examples(
        training=[*(s for s in sentences if s.candidates), *reanalysed],
        dev=[given if given.candidates else proposed for given, proposed in dev_pairs],
        names=typed[len(sentences) + len(dev) :],
        language=language,
        lexicon=lexicon,
        analyzer=backed_by(lexicon),
        analyzer_name=name if callable(analyzer) else analyzer,
    )


def with_analyses(
    sentences: Corpus, morph: Sequence[Corpus], language: str | None
) -> tuple[list[Sentence], list[Sentence]]:
    """The sentences with the analyses that `morph` has of their text, and the rest of `morph`."""
    analysed = morphology.harmonise([sentences, *morph], language=language)[len(sentences) :]
    # A morphology corpus gives no entity labels, even if it has them: it may be the dev set.
    return align(sentences, [replace(one, entities=None) for one in analysed])


def taggable(sentence: Sentence) -> Sentence:
    """Keeps the entities that one tag for each word can express.

    The other words of an entity that is left out become unannotated, as they are not `O`.
    """
    if not sentence.entities:
        return sentence
    kept = outermost(entity for entity in sentence.entities if not entity.has_gaps)
    unknown = sentence.unannotated.union(*(entity.positions for entity in sentence.entities))
    unknown = unknown.difference(*(entity.positions for entity in kept))
    return replace(sentence, entities=kept, unannotated=unknown)


def _sentences(corpus: Corpus) -> list[Sentence]:
    return [sentence for record in corpus for sentence in record.sentences() if sentence.words]


def _spare_names(others: Iterable[Sentence], own: Sequence[Sentence]) -> list[Sentence]:
    """Other corpora's entities as sentences of their own, if they could occur in ours.

    A name with an apostrophe, or with letters that our names lack, is left out: it is likely
    inflected or translated.
    """
    entities = [(s.text_at(at), label) for s in own for at, label in s.entities or ()]
    types = {label for _, label in entities}
    letters = Counter(chain.from_iterable(text.lower() for text, _ in entities))
    usual = {letter for letter, count in letters.items() if count > _USUAL_LETTER * letters.total()}
    usual -= set("'’\"")
    found = dict.fromkeys(
        (tuple(sentence.words[position] for position in positions), label)
        for sentence in others
        for positions, label in sentence.entities or ()
        if label in types and usual.issuperset(sentence.text_at(positions).lower())
    )
    return [
        Sentence(words, entities=(Region.span(0, len(words), label),)) for words, label in found
    ]
