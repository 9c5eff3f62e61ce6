"""The places in a tagged corpus where a cue can act: entities, and words that look like them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.tagged import Outcome, TaggedCorpus
from lit_exseqreg.text.casing import fold_case
from lit_exseqreg.text.names import Mention


@dataclass(frozen=True, eq=False)
class Site:
    """A span of a sentence, with the model's label for it. A classifier's site is the whole text.

    Attributes:
        row: The sentence's number in the corpus.
        label: The predicted label, which is `O` outside the predicted entities.
        gold: The gold label, or `None` if it is not known.
        folded: All the sentence's words, in lower case.
        entities: The sentence's gold and predicted entities. Empty for a classifier.
    """

    row: int
    sentence: Sentence
    start: int
    end: int
    label: str
    gold: str | None
    folded: tuple[str, ...]
    entities: tuple[Region, ...]
    language: str | None
    is_whole_text: bool = False

    @property
    def region(self) -> Region:
        return Region.span(self.start, self.end, self.label)

    @property
    def mention(self) -> Mention:
        return Mention(self.sentence, self.region)

    @property
    def words(self) -> tuple[str, ...]:
        return self.sentence.words[self.start : self.end]

    @cached_property
    def name(self) -> str:
        """The same for each mention of a name, whatever its casing or its suffix after a `'`."""
        text = " ".join(self.folded[self.start : self.end])
        return text if self.is_whole_text else text.partition("'")[0].strip()

    @cached_property
    def context(self) -> dict[str, list[int]]:
        """The words that are part of no entity, with their positions, in order of appearance."""
        taken = {at for entity in self.entities for at in entity.positions}
        taken.update(() if self.is_whole_text else range(self.start, self.end))
        context: dict[str, list[int]] = {}
        for at, word in enumerate(self.folded):
            if at not in taken:
                context.setdefault(word, []).append(at)
        return context

    @cached_property
    def tags(self) -> tuple[str, ...]:
        """The tags in the last word's candidate analyses, in order of appearance."""
        candidates = self.sentence.candidates[self.end - 1] if self.sentence.candidates else ()
        return tuple(dict.fromkeys(tag for analysis in candidates for tag in analysis.tags))


def find_sites(tagged: TaggedCorpus) -> list[Site]:
    """Predicted entities, missed ones, and the other words that could be taken for a name.

    Those are the words that are capitalised inside a sentence, or are tagged somewhere else.
    """
    tagged_words = {
        sentence.words[entity.positions[0]]
        for sentence, entities in zip(tagged.sentences, tagged.predictions, strict=True)
        for entity in entities
        if len(entity.positions) == 1
    }
    rows = range(len(tagged.sentences))
    return [site for row in rows for site in _sites_of(tagged, row, tagged_words)]


def _sites_of(tagged: TaggedCorpus, row: int, tagged_words: set[str]) -> Iterator[Site]:
    sentence, gold, predicted = tagged.sentences[row], tagged.gold[row], tagged.predictions[row]
    is_whole_text, language = tagged.is_classifier, tagged.language
    folded = tuple(fold_case(word, language) for word in sentence.words)
    entities = () if is_whole_text else (*predicted, *(gold or ()))
    # Nothing is concluded about a type that the corpus cannot check.
    spans = [one for one in predicted if not tagged.has_gold or tagged.is_judged(one.label)]
    if not is_whole_text:
        found = {at for entity in predicted for at in entity.positions}
        spans += [Region(at, OUTSIDE) for at, _ in tagged.judged_gold[row] if found.isdisjoint(at)]
        taken = {at for entity in entities for at in entity.positions}
        spans += [
            Region((at,), OUTSIDE)
            for at, word in enumerate(sentence.words)
            if at not in taken and ((at and word[:1].isupper()) or word in tagged_words)
        ]
    for span in spans:
        label, truth = str(span.label), None
        if gold is not None and tagged.is_known(row, span):
            labels = labels_over(span, gold)
            truth = label if label in labels else min(labels - {OUTSIDE}, default=OUTSIDE)
        yield Site(
            row=row,
            sentence=sentence,
            start=span.positions[0],
            end=span.positions[-1] + 1,
            label=label,
            gold=truth if truth == OUTSIDE or tagged.is_judged(truth) else None,
            folded=folded,
            entities=entities,
            language=language,
            is_whole_text=is_whole_text,
        )


def labels_over(region: Region, entities: Sequence[Region]) -> set[str]:
    """The labels of the entities that overlap `region`, or `O` if none does."""
    positions = set(region.positions)
    labels = {str(one.label) for one in entities if not positions.isdisjoint(one.positions)}
    return labels or {OUTSIDE}


def labels_in(outcome: Outcome | None) -> set[str]:
    """The labels that the model gave a trial's region. There are none if it failed."""
    return labels_over(outcome.mention.region, outcome.found) if outcome else set()


def commonest_label(sites: Sequence[Site]) -> str | None:
    """The label of more than half of the sites: the gold one, where it is known."""
    labels = [site.gold or site.label for site in sites]
    return next((label for label in set(labels) if 2 * labels.count(label) > len(labels)), None)
