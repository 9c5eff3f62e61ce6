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
from lit_exseqreg.tagger.storage import load_tagger, save_tagger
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
        examples = Examples(list(sentences), [], [], lexicon, lexicon)
        language = lexicon.language if lexicon else None
        return fit_tagger(examples, replace(_SETTINGS, seed=seed), language, progress=True)

    def save(self, model: Model, folder: Path) -> None:
        save_tagger(cast(Tagger, model), folder)

    def load(self, folder: Path) -> Model:
        return load_tagger(folder)
