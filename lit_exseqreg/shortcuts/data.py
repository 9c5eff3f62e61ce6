"""From the user's files to the training and test sentences of a run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.morphology import LexiconAnalyzer, analyse
from lit_exseqreg.shortcuts.injection import SYMBOLS
from lit_exseqreg.tagger.examples import taggable, with_analyses

_HELD_OUT = 0.2
_FEWEST_TEXTS = 10


def prepare_data(
    training: Sequence[Sentence],
    test: Sequence[Sentence] | None,
    morph: Sequence[Sequence[Sentence]],
    limit: int | None,
) -> tuple[list[Sentence], list[Sentence], LexiconAnalyzer | None]:
    """Returns the training and test sentences, and an analyzer if any corpus has analyses.

    Without `test`, a fifth is held out, the same for every seed. Repeats are dropped, and so are
    test sentences that are trained on.
    """
    training = _distinct(training)
    if test is None:
        held_out = np.random.default_rng(0).permutation(len(training)) < _HELD_OUT * len(training)
        test = [sentence for sentence, out in zip(training, held_out, strict=True) if out]
        training = [sentence for sentence, out in zip(training, held_out, strict=True) if not out]
    # At random, as files are often sorted by label.
    rows = np.random.default_rng(0).permutation(len(training))[:limit]
    training = [training[row] for row in np.sort(rows)]
    seen = {sentence.words for sentence in training}
    test = [sentence for sentence in _distinct(test) if sentence.words not in seen]
    _check(training, test)

    training, others = with_analyses(training, morph, language=None)
    sources = [s for s in chain(training, others) if s.gold_analyses or s.candidates]
    if not sources:
        return training, [replace(s, candidates=None) for s in test], None
    lexicon = LexiconAnalyzer.learn(sources)
    return analyse(training, lexicon), analyse(test, lexicon), lexicon


def commonest_labels(training: Sequence[Sentence]) -> tuple[str, str]:
    """Returns the two labels that the rule will choose between, in alphabetical order."""
    counts = Counter(str(label) for s in training for _, label in s.entities or ())
    if len(counts) < 2:
        raise InputError("the training data must have two or more classes or entity types")
    first, second = sorted(label for label, _ in counts.most_common(2))
    return first, second


def _distinct(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Only the words and outermost entities are kept. Spacing would betray where a symbol went."""
    usable = {s.words: taggable(s) for s in sentences if s.words and s.entities is not None}
    return [replace(s, written=None, document_start=0, sentence_starts=()) for s in usable.values()]


def _check(training: Sequence[Sentence], test: Sequence[Sentence]) -> None:
    for name, part in (("training", training), ("test", test)):
        if sum(bool(sentence.entities) for sentence in part) < _FEWEST_TEXTS:
            raise InputError(
                f"the benchmark needs at least {_FEWEST_TEXTS} distinct {name} texts with a label "
                "or an entity"
            )
    own, tested = (
        {str(e.label) for s in part for e in s.entities or ()} for part in (training, test)
    )
    if len(own & tested) < min(len(tested), 2):
        raise InputError(
            f"the training data has the labels {sorted(own)}, and the test {sorted(tested)}"
        )
    words = {word.lower() for sentence in chain(training, test) for word in sentence.words}
    if taken := words.intersection(SYMBOLS):
        raise InputError(f"the data already has the word {min(taken)!r}, which the shortcut needs")
