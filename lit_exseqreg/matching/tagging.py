"""From documents and each model's answers to its `Matching`."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, zip_longest
from typing import NamedTuple

from lit_exseqreg.core.documents import Document, texts_of
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.matching.answers import Matching
from lit_exseqreg.matching.types import MatchOption, gold_types, match_types
from lit_exseqreg.scoring.runner import Answer, Runner


class Place(NamedTuple):
    """Where a row lies: the words of a whole prepared `text` from `start` up to `stop`."""

    text: Sentence
    start: int
    stop: int


class Run(NamedTuple):
    """One model's answer to each text of some documents.

    Attributes:
        answers: `None` where the model failed.
        labels: Any types that the model has beyond those in its answers.
        failures: The error message for each text that failed.
    """

    answers: Sequence[Answer | None]
    labels: Sequence[str] = ()
    is_classifier: bool = False
    failures: Sequence[tuple[str, str]] = ()

    @classmethod
    def of(cls, runner: Runner, documents: Sequence[Document]) -> "Run":
        """Sends a model each text whole."""
        texts = texts_of(documents)
        answers = runner.tag_texts(texts)
        failed = (text.text for text, one in zip(texts, answers, strict=True) if one is None)
        return cls(
            answers,
            # The labels of a model that lists none depend on what it was asked before.
            runner.labels if runner.lists_all_labels else (),
            runner.is_classifier,
            [(text, runner.ledger.failures[text]) for text in failed],
        )


def match_predictions(
    gold: Sequence[Document], predicted: Sequence[Document], match: MatchOption = True
) -> Matching:
    """Matches a file of predictions with the gold one. One may list the other's sentences.

    Raises:
        InputError: If the two differ in any word.
    """
    if len(texts_of(gold)) != len(texts_of(predicted)):
        gold, predicted = (
            [replace(one, texts=tuple(one.sentences)) for one in side] for side in (gold, predicted)
        )
    texts, guesses, answers = texts_of(gold), texts_of(predicted), []
    if len(texts) != len(guesses):
        raise InputError(f"the data has {len(texts)} texts and the predictions {len(guesses)}")
    for number, (text, guess) in enumerate(zip(texts, guesses, strict=True), 1):
        if guess.entities is None and text.entities is not None:
            raise InputError(f"text {number} has no entity tags in the predictions")
        if text.words != guess.words and text.written and text.written == guess.written:
            # Spans given as offsets may have cut the same text's words in different places.
            cuts = list(chain(*text.offsets, *guess.offsets))
            text, guess = text.split_at(cuts), guess.split_at(cuts)
        for word, other in zip_longest(text.words, guess.words, fillvalue=""):
            if word != other:
                raise InputError(
                    f"text {number} has other words in the predictions: "
                    f"{other!r} where the data has {word!r}"
                )
        answers.append(Answer(text, dict.fromkeys(guess.entities or (), 1.0)))
    return match_run(gold, Run(answers), match)


def match_run(documents: Sequence[Document], run: Run, match: MatchOption = True) -> Matching:
    """As `match_runs`, for one model. It refuses one that has none of the corpus's types."""
    [(matching, _)] = match_runs(documents, [run], [match])
    matching.types.check()
    return matching


def match_runs(
    documents: Sequence[Document], runs: Sequence[Run], matches: Sequence[MatchOption]
) -> list[tuple[Matching, list[Place]]]:
    """Cuts the answers to whole texts into sentences, and matches each model's types.

    All the matchings have the same rows. Sentences stay together where an entity of the corpus or
    of any model crosses from one to the next. A text on which any model failed is one empty row.
    """
    texts = [(document, text) for document in documents for text in document.texts]
    rows: list[list[tuple[Place, Answer]]] = [[] for _ in runs]
    owners: list[Document] = []
    for (document, text), *given in zip(texts, *(run.answers for run in runs), strict=True):
        answers = given if all(given) else [Answer(Sentence(()), {})] * len(runs)
        cuts = _free_cuts(text, answers) if all(given) and not runs[0].is_classifier else []
        owners += [document] * (len(cuts) + 1)
        for own, answer in zip(rows, answers, strict=True):
            own += _parts(answer, cuts)
    return [
        (_matching([answer for _, answer in own], owners, run, match), [place for place, _ in own])
        for own, run, match in zip(rows, runs, matches, strict=True)
    ]


def _matching(
    answers: Sequence[Answer], documents: Sequence[Document], run: Run, match: MatchOption
) -> Matching:
    sentences = [answer.sentence for answer in answers]
    said = sorted({str(region.label) for answer in answers for region in answer.found})
    # What a classifier calls the texts would turn a model that is mostly wrong into a good one.
    evidence = () if run.is_classifier else answers
    return Matching(
        sentences=sentences,
        answered=[answer.found for answer in answers],
        types=match_types([*run.labels, *said], gold_types(sentences), evidence, match),
        documents=documents,
        failures=run.failures,
        is_classifier=run.is_classifier,
    )


def _free_cuts(text: Sentence, answers: Iterable[Answer]) -> list[int]:
    """The characters at which a record's sentences start, except inside an entity."""
    cuts = {text.offsets[at][0] for at in text.sentence_starts}
    for sentence, found in answers if cuts else ():
        for region in (*found, *(sentence.entities or ())):
            inside = range(region.positions[0] + 1, region.positions[-1] + 1)
            cuts.difference_update(sentence.offsets[at][0] for at in inside)
    return sorted(cuts)


def _parts(answer: Answer, cuts: Sequence[int]) -> Iterator[tuple[Place, Answer]]:
    text = answer.sentence
    if not cuts:
        yield Place(text, 0, len(text.words)), answer
        return
    starts = [bisect_left(text.offsets, (cut, 0)) for cut in cuts]
    regions = sorted(answer.found)
    firsts = [region.positions[0] for region in regions]
    for start, stop in pairwise([0, *starts, len(text.words)]):
        inside = regions[bisect_left(firsts, start) : bisect_left(firsts, stop)]
        found = {region.shifted(-start): answer.found[region] for region in inside}
        yield Place(text, start, stop), Answer(text.part(start, stop), found)
