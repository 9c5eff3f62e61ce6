"""The joint tagger, for the benchmark."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.morphology import LexiconAnalyzer
from lit_exseqreg.scoring.model import Model
from lit_exseqreg.shortcuts.learners import Learner
from lit_exseqreg.tagger.examples import Examples
from lit_exseqreg.tagger.model import Tagger
from lit_exseqreg.tagger.settings import Settings
from lit_exseqreg.tagger.storage import FILE_NAME, load_tagger, tagger_bytes
from lit_exseqreg.tagger.training import fit_tagger

_SETTINGS = Settings(epochs=1, size=50, learning_rate=0.008, dropout=0.1, memory=60)


class TaggerLearner(Learner):
    """Half the paper's width, so that two cores can train a grid of them."""

    name = f"the joint tagger, {_SETTINGS.size} wide"

    def __init__(self, quick: bool, lexicon: LexiconAnalyzer | None) -> None:
        self.texts = 22_000 if quick else 30_000
        self._lexicon = lexicon

    def train(self, sentences: Sequence[Sentence], seed: int) -> Model:
        lexicon = self._lexicon
        language = lexicon.language if lexicon else None
        examples = Examples(list(sentences), [], [], language, lexicon)
        return fit_tagger(examples, replace(_SETTINGS, seed=seed))

    def save(self, model: Model, folder: Path) -> None:
        (folder / FILE_NAME).write_bytes(tagger_bytes(cast(Tagger, model)))

    def load(self, folder: Path) -> Model:
        return load_tagger(folder)
