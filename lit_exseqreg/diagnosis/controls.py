"""Places where the model is right, against which the cause of an error is tested."""

from collections import Counter, defaultdict
from functools import cached_property

import numpy as np

from lit_exseqreg.core.sentence import Region
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.text.casing import LOWER, TITLE, lower_case
from lit_exseqreg.text.names import Mention, NamePool
from lit_exseqreg.text.transforms import casing_of

_LONGEST_PHRASE = 3
_CANDIDATES_PER_DRAW = 20

# Whether a phrase opens its sentence, where any word has a capital, and each word's case.
_Shape = tuple[bool, tuple[str | None, ...]]


class Controls:
    """The names that a model tags rightly, and the words that it rightly leaves untagged."""

    def __init__(self, tagged: TaggedCorpus) -> None:
        self._tagged = tagged
        right, wrong = [], set()
        for row, regions in enumerate(tagged.references):
            for mention in (Mention(tagged.sentences[row], region) for region in regions):
                if mention.region in tagged.predictions[row]:
                    right.append(mention)
                else:
                    wrong.add(mention.text)
        # A name that was right only once may owe that to its sentence, and prove nothing elsewhere.
        counts = Counter(one.text for one in right)
        reliable = (one for one in right if counts[one.text] > 1 and one.text not in wrong)
        self._names = NamePool(right, tagged.language)
        self._reliable_names = NamePool(reliable, tagged.language)
        self._casings = Counter((one.region.label, casing_of(one.words[0])) for one in right)

    def like(self, mention: Mention, count: int, rng: np.random.Generator) -> list[Mention]:
        """Up to `count` controls with other words: names of its type, or else non-entities.

        Non-entities are in the same case as `mention`, if the corpus has such.
        """
        if mention.region.label:
            return self._names.substitutes(mention, count, rng)
        is_first, casings = _shape(mention)
        for shape in ((is_first, casings), (is_first, casings[:1]), (False, (LOWER,))):
            places = self._plain_phrases.get(shape, [])
            drawn = rng.choice(len(places), min(len(places), _CANDIDATES_PER_DRAW * count), False)
            phrases = {places[index].words: places[index] for index in drawn}
            phrases.pop(mention.words, None)
            if phrases:
                return list(phrases.values())[:count]
        return []

    def reliable(self, mention: Mention, count: int, rng: np.random.Generator) -> list[Mention]:
        """Up to `count` other names that the model gets right in several sentences, and in all."""
        return self._reliable_names.substitutes(mention, count, rng)

    def usual_casing(self, label: str) -> str:
        """The commonest case of the names of a type that the model gets right."""
        casings = (casing for (own, casing), _ in self._casings.most_common() if own == label)
        return next(casings, None) or TITLE

    def is_usually_lower(self, mention: Mention) -> bool:
        """Whether the corpus has each of the words in lower case more often than as written."""
        counts, language = self._word_counts, self._tagged.language
        return all(counts[lower_case(word, language)] >= counts[word] for word in mention.words)

    @cached_property
    def _word_counts(self) -> Counter[str]:
        return Counter(word for sentence in self._tagged.sentences for word in sentence.words)

    @cached_property
    def _plain_phrases(self) -> dict[_Shape, list[Mention]]:
        """Single words, and the longer phrases that start with a capital, by their shape."""
        tagged, phrases = self._tagged, defaultdict(list)
        rows = range(len(tagged.sentences))
        for row in tagged.sample(rows, lambda at: len(tagged.sentences[at].words), 100_000):
            sentence, regions = tagged.sentences[row], tagged.predictions[row]
            taken = {at for one in (*regions, *(tagged.gold[row] or ())) for at in one.positions}
            casings = tuple(map(casing_of, sentence.words))
            for start, casing in enumerate(casings):
                # "I" is the commonest word with a capital, and no model takes it for a name.
                if casing == TITLE and len(sentence.words[start]) == 1:
                    continue
                longest = 1 if casing in (LOWER, None) else _LONGEST_PHRASE
                for stop in range(start + 1, min(start + longest, len(casings)) + 1):
                    if stop - 1 in taken:
                        break
                    phrase = Mention(sentence, Region.span(start, stop))
                    phrases[start == 0, casings[start:stop]].append(phrase)
        return dict(phrases)


def _shape(mention: Mention) -> _Shape:
    return mention.region.positions[0] == 0, tuple(map(casing_of, mention.words))
