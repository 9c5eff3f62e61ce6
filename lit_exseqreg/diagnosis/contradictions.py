"""Words that one corpus labels in more than one way."""

from collections import defaultdict
from collections.abc import Sequence

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.text.names import Mention


def find_contradictions(sentences: Sequence[Sentence]) -> dict[str, list[Sentence]]:
    """The sentences that label some words otherwise than most do, under a count of the labels.

    The words with the most such sentences come first. In a tie, all of their sentences are listed.
    """
    uses: dict[tuple[str, ...], dict[str, list[Sentence]]] = defaultdict(lambda: defaultdict(list))
    lengths = defaultdict(set)
    for sentence in sentences:
        for entity in sentence.entities or ():
            words = Mention(sentence, entity).words
            uses[words][str(entity.label)].append(sentence)
            lengths[words[0]].add(len(words))
    for sentence in sentences:
        taken = sentence.entity_positions
        for start, word in enumerate(sentence.words):
            for length in lengths.get(word, ()):
                words = sentence.words[start : start + length]
                is_free = len(words) == length and taken.isdisjoint(range(start, start + length))
                if is_free and words in uses:
                    uses[words]["no entity"].append(sentence)
    found = {}
    for words, by_label in uses.items():
        ranked = sorted(by_label.items(), key=lambda one: -len(one[1]))
        if len(ranked) > 1:
            rarer = ranked[len(ranked[0][1]) > len(ranked[1][1]) :]
            counts = ", ".join(f"{label} ({len(own):,})" for label, own in ranked)
            found[f"“{' '.join(words)}” is labelled {counts}"] = [
                s for _, own in rarer for s in own
            ]
    return dict(sorted(found.items(), key=lambda one: -len(one[1])))
