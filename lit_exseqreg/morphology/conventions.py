"""Making corpora that annotate one language differently agree."""

import dataclasses
import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.morphology.entries import Tags
from lit_exseqreg.morphology.lexicon import LexiconAnalyzer

_ROUNDS = 4
_ODDS_PER_DIFFERENT_TAG = 0.05
_ODDS_OF_KEEPING_KNOWN_TAGS = 0.5
_ODDS_OF_KEEPING_NEW_TAGS = 0.001
_PRIOR_WORDS = 5.0
_LEAST_LIKELY_READING = 0.001

_Use = tuple[str, Tags]


def harmonise(
    corpora: Iterable[Sequence[Sentence]], *, language: str | None = None
) -> list[Sentence]:
    """Joins corpora, rewriting the gold tags of later ones in the conventions of the first.

    Treebanks of one language disagree: one has `PART` where another has `ADV`, or leaves out
    `Degree=Pos`. Mixed as they are, they give a word two candidates for the same reading. A corpus
    that already agrees stays as it is, and so do sentences that come with their own candidates.
    """
    joined: list[Sentence] = []
    for corpus in corpora:
        known = Counter(tags for _, tags in _uses(joined))
        uses = list(_uses(sentence for sentence in corpus if sentence.candidates is None))
        if _disagree(known, uses):
            reference = LexiconAnalyzer.learn(joined, language=language, threshold=0)
            translations = _translations(
                sorted(set(uses)), reference, _odds_of_keeping(known, uses)
            )
            corpus = [_translated(sentence, translations) for sentence in corpus]
        joined.extend(corpus)
    return joined


def _uses(sentences: Iterable[Sentence]) -> Iterator[_Use]:
    for sentence in sentences:
        for word, gold in zip(sentence.words, sentence.gold_analyses or (), strict=False):
            if gold is not None:
                yield word, gold.tags


def _disagree(known: Counter[Tags], uses: Sequence[_Use]) -> bool:
    """Whether new tag sequences are far commoner than Good-Turing expects of one more sample."""
    if not known:
        return False
    expected = sum(count == 1 for count in known.values()) / known.total()
    return sum(tags not in known for _, tags in uses) > (2 * expected + 0.005) * len(uses)


def _odds_of_keeping(known: Counter[Tags], uses: Sequence[_Use]) -> dict[Tags, float]:
    """Tags that the reference uses as often as the new corpus does are probably meant alike."""
    scale = len(uses) / known.total()
    return {
        tags: _ODDS_OF_KEEPING_NEW_TAGS
        + _ODDS_OF_KEEPING_KNOWN_TAGS * min(1, scale * known[tags] / count) ** 3
        for tags, count in Counter(tags for _, tags in uses).items()
    }


def _translations(
    uses: Sequence[_Use], reference: LexiconAnalyzer, keeping: dict[Tags, float]
) -> dict[_Use, Tags]:
    """Picks the reference's reading of each word that best explains the tags it was given.

    Expectation-maximisation learns how the two conventions correspond, starting from the belief
    that they share most tags.
    """

    @functools.cache
    def readings(word: str) -> dict[Analysis, float]:
        return reference.scores(word, _LEAST_LIKELY_READING)

    @functools.cache
    def likeness(ours: Tags, theirs: Tags) -> float:
        return _ODDS_PER_DIFFERENT_TAG ** len(set(ours) ^ set(theirs))

    written_as: dict[Tags, dict[Tags, float]] = defaultdict(lambda: defaultdict(float))
    best: dict[_Use, Tags] = {}
    for _ in range(_ROUNDS):
        learned, written_as = written_as, defaultdict(lambda: defaultdict(float))
        totals = {ours: sum(counts.values()) for ours, counts in learned.items()}
        for word, theirs in uses:
            odds: dict[Tags, float] = defaultdict(float)
            odds[theirs] = keeping[theirs]
            for (_root, ours), probability in readings(word).items():
                evidence = learned[ours].get(theirs, 0) + _PRIOR_WORDS * likeness(ours, theirs)
                odds[ours] += probability * evidence / (totals.get(ours, 0) + _PRIOR_WORDS)
            best[word, theirs] = max(odds, key=odds.__getitem__)
            total = sum(odds.values())
            for ours, share in odds.items():
                written_as[ours][theirs] += share / total
    return best


def _translated(sentence: Sentence, translations: dict[_Use, Tags]) -> Sentence:
    if sentence.gold_analyses is None or sentence.candidates is not None:
        return sentence
    golds = tuple(
        gold and gold._replace(tags=translations[word, gold.tags])
        for word, gold in zip(sentence.words, sentence.gold_analyses, strict=True)
    )
    return dataclasses.replace(sentence, gold_analyses=golds)
