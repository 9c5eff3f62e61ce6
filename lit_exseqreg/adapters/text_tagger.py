"""The base of token taggers that cut the text by themselves."""

from collections.abc import Sequence

import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.scoring.black_box import Reading
from lit_exseqreg.scoring.token_tagger import Stretch, TokenScores, TokenTagger
from lit_exseqreg.text.edits import Edited


class TextTagger(TokenTagger):
    """A tagger whose tokens may differ from the sentence's words.

    A span that starts or ends inside one of its tokens can never be its entity, and so has
    probability zero.
    """

    reads_text = True

    def read(self, outputs: Sequence[TokenScores], readings: Sequence[Reading]) -> np.ndarray:
        return self.likeliest_token_runs(outputs, readings)[1]

    def obstacle(self, sentence: Sentence, region: Region) -> str | None:
        [output] = self.run([Edited(sentence)])
        if output.offsets is None or token_runs(output, sentence, region):
            return None
        return _mismatch_message(output, sentence, region)

    def likeliest_token_runs(
        self, outputs: Sequence[TokenScores], readings: Sequence[Reading]
    ) -> tuple[list[tuple[int, ...]], np.ndarray]:
        """For each reading, the tokens that make up its region and their label probabilities."""
        scores = np.concatenate([output.scores for output in outputs])
        lengths = np.array([len(output.scores) for output in outputs])
        starts = np.cumsum(lengths) - lengths
        stretches: list[Stretch] = []
        choices = []
        for at, sentence, region, query in readings:
            found = token_runs(outputs[at], sentence, region)
            if not found and OUTSIDE not in self.labels:
                raise InputError(_mismatch_message(outputs[at], sentence, region))
            choices.append(range(len(stretches), len(stretches) + max(len(found), 1)))
            for tokens in found or [()]:
                stretches.append(Stretch(query, at, tokens, starts[at] + np.array([tokens], int)))
        rows = self.stretch_probabilities(stretches, scores, scores, lengths)
        best = [min(choice, key=lambda at: rows[at, -1]) for choice in choices]
        return [stretches[at].tokens for at in best], rows[best]


def token_runs(output: TokenScores, sentence: Sentence, region: Region) -> list[tuple[int, ...]]:
    """The runs of tokens that hold a region's words and no others.

    There are several where a token at the edge is blank, or is a lone mark of a word's start.
    """
    tokens = output.tokens_of(sentence, region)
    if output.offsets is None or region.has_gaps or not tokens:
        return [tokens] if tokens else []
    starts, ends = output.offsets.T
    first, last, words = region.positions[0], region.positions[-1], sentence.offsets
    before = words[first - 1][1] if first else 0
    after = words[last + 1][0] if last + 1 < len(words) else len(sentence.text)
    # A tokenizer may drop characters, such as an accent, from either end.
    start, end = max(words[first][0], starts[tokens[0]]), min(words[last][1], ends[tokens[-1]])
    openers = np.flatnonzero((before <= starts) & (starts <= start))
    closers = np.flatnonzero((end <= ends) & (ends <= after))
    return [tuple(range(a, b + 1)) for a in openers for b in closers if a <= b]


def _mismatch_message(output: TokenScores, sentence: Sentence, region: Region) -> str:
    text, tokens = sentence.text_at(region.positions), output.tokens_of(sentence, region)
    if output.offsets is None or not tokens:
        return f"the model's tokenizer drops {text!r}"
    whole = sentence.text[output.offsets[tokens[0], 0] : output.offsets[tokens[-1], 1]].strip()
    return f"the model does not cut its words there: it can label {whole!r}, but never {text!r}"
