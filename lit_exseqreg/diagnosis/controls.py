"""Places where the model is right, against which the cause of an error is tested."""

from collections import Counter, defaultdict
from functools import cached_property

import numpy as np

from lit_exseqreg.core.sentence import Region
from lit_exseqreg.diagnosis.tagged import TaggedCorpus, Trial
from lit_exseqreg.text.casing import LOWER, TITLE, lower_case
from lit_exseqreg.text.names import Mention, NamePool
from lit_exseqreg.text.transforms import Recase, casing_of

_LONGEST_PHRASE, _PHRASE_WORDS = 3, 30_000
_CANDIDATES_PER_DRAW = 20
# A model goes by capitals alone if it tags this share of so many ordinary words, once capitalised.
_NEARLY_ALL, _CAPITALISED_WORDS = 0.8, 20

# Whether a phrase opens its sentence, where any word has a capital, and each word's case.
_Shape = tuple[bool, tuple[str | None, ...]]


class Controls:
    """The names that a model tags rightly, and the words that it rightly leaves untagged."""

    def __init__(self, tagged: TaggedCorpus) -> None:
        self._tagged = tagged
        right = []
        self._mentions: dict[str, list[tuple[Mention, bool]]] = defaultdict(list)
        for row, regions in enumerate(tagged.references):
            for mention in (Mention(tagged.sentences[row], region) for region in regions):
                is_right = mention.region in tagged.predictions[row]
                right += [mention] * is_right
                self._mentions[mention.text].append((mention, is_right))
        # A name that was right only once may owe that to its sentence, and prove nothing elsewhere.
        sure = (of for of in self._mentions.values() if len(of) > 1 and all(ok for _, ok in of))
        reliable = (mention for of_name in sure for mention, _ in of_name)
        # The pool keeps a name's last mention, and a short sentence costs less to run.
        right.sort(key=lambda mention: -len(mention.sentence.words))
        self._right = right
        self._names = NamePool(right, tagged.language)
        self._reliable_names = NamePool(reliable, tagged.language)
        self._casings = Counter((one.region.label, casing_of(one.words[0])) for one in right)

    def like(self, mention: Mention, count: int, rng: np.random.Generator) -> list[Mention]:
        """Up to `count` controls with other words: names of its type, or else non-entities.

        Non-entities are in the same case as `mention`, if the corpus has such.
        """
        if mention.region.label:
            names = self._names.substitutes(mention, count, rng)
            # One or two prove little, so names in other inflections then make up a majority.
            lacking = count // 2 + 1 - len(names)
            return names + (self._of_type([mention, *names], lacking, rng) if lacking > 0 else [])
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

    def record_elsewhere(self, mention: Mention) -> tuple[list[Mention], int]:
        """The name's other mentions of this type that the model gets right, and how many in all."""
        others = [
            (one, is_right)
            for one, is_right in self._mentions.get(mention.text, ())
            if one.region.label == mention.region.label
            and one.sentence.text != mention.sentence.text
        ]
        return [one for one, is_right in others if is_right], len(others)

    def labels_elsewhere(self, mention: Mention, label: str | None) -> tuple[int, int]:
        """How often the gold labels give these words the label, and how often they occur elsewhere.

        Places inside a longer name are not counted.
        """
        named = [one.region.label for one, _ in self._mentions.get(mention.text, ())]
        if label not in named:
            return 0, 0
        words, plain = mention.words, 0
        for row, start in self._unlabelled_places.get(words[0], ()):
            plain += self._tagged.sentences[row].words[start : start + len(words)] == words
        return named.count(label), len(named) + max(plain - 1, 0)

    @cached_property
    def tags_any_capital(self) -> bool:
        """Whether the model takes nearly any ordinary word for a name, once it has a capital."""
        words = self._plain_phrases.get((False, (LOWER,)), [])
        chosen = self._tagged.sample(words, lambda _: 1, _CAPITALISED_WORDS)
        capitalise = Recase(TITLE, self._tagged.language)
        outcomes = self._tagged.run([Trial(one, capitalise.edits(one)) for one in chosen], "causes")
        return sum(not one.is_right for one in outcomes if one) > _NEARLY_ALL * len(chosen)

    def usual_casing(self, label: str) -> str:
        """The commonest case of the names of a type that the model gets right."""
        casings = (casing for (own, casing), _ in self._casings.most_common() if own == label)
        return next(casings, None) or TITLE

    def is_usually_lower(self, mention: Mention) -> bool:
        """Whether the corpus has each of the words in lower case more often than as written."""
        counts, language = self._word_counts, self._tagged.language
        return all(counts[lower_case(word, language)] >= counts[word] for word in mention.words)

    def _of_type(self, used: list[Mention], count: int, rng: np.random.Generator) -> list[Mention]:
        names = {one.text: one for one in self._right if one.region.label == used[0].region.label}
        others = [one for text, one in names.items() if all(text != own.text for own in used)]
        return [others[at] for at in rng.permutation(len(others))[:count]]

    @cached_property
    def _unlabelled_places(self) -> dict[str, list[tuple[int, int]]]:
        """The row and position of each word that is annotated as part of no entity."""
        places = defaultdict(list)
        for row, sentence in enumerate(self._tagged.sentences):
            taken = sentence.entity_positions
            for at, word in enumerate(sentence.words if sentence.entities is not None else ()):
                if at not in taken and at not in sentence.unannotated:
                    places[word].append((row, at))
        return places

    @cached_property
    def _word_counts(self) -> Counter[str]:
        return Counter(word for sentence in self._tagged.sentences for word in sentence.words)

    @cached_property
    def _plain_phrases(self) -> dict[_Shape, list[Mention]]:
        """Single words, and the longer phrases that start with a capital, by their shape."""
        tagged, phrases = self._tagged, defaultdict(list)
        rows = range(len(tagged.sentences))
        for row in tagged.sample(rows, lambda at: len(tagged.sentences[at].words), _PHRASE_WORDS):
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
