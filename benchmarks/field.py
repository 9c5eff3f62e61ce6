"""Real models on real corpora: the set-ups on which findings, rules and `augment` are measured."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from crfs import train_crf

import lit_exseqreg as lx
from lit_exseqreg.core.documents import Corpus
from lit_exseqreg.scoring.runner import Runner
from lit_exseqreg.storage import AnswerStore

READY_MADE = {"spacy": "spacy:en_core_web_sm", "distilbert": "hf:dslim/distilbert-NER"}
SMALL_BERT, BERT_EPOCHS = "google/bert_uncased_L-2_H-128_A-2", 15

# Anything is learned on the first part and scored on the second. One name means its two halves.
SPLITS = {
    "wikigold": ("en-wikigold",),
    "fin": ("en-sec-filings:train", "en-sec-filings:test"),
    "re3d": ("en-re3d:train", "en-re3d:test"),
    "btc-a": ("en-btc:a",),
    "btc-h": ("en-btc:h",),
    "ewt": ("en-uner-ewt:dev", "en-uner-ewt:test"),
    "btc-h-a": ("en-btc:h", "en-btc:a"),
    "btc-h-b": ("en-btc:h", "en-btc:b"),
}


@cache
def parts(split):
    """The first and the second part of a split. Halves are cut between documents, if it has any."""
    corpora = [lx.load_corpus(name) for name in SPLITS[split]]
    if len(corpora) == 2:
        return tuple(corpora)
    [whole] = corpora
    documents = whole.documents
    if len(documents) == 1:
        return whole[: len(whole) // 2], whole[len(whole) // 2 :]
    return Corpus(documents[: len(documents) // 2]), Corpus(documents[len(documents) // 2 :])


def train_small_bert(sentences, seed=0, epochs=BERT_EPOCHS, folder=None):
    """Fine-tunes a BERT of two layers. With `folder`, it is saved there and trained only once."""
    from lit_exseqreg.shortcuts.learners.transformer import TransformerLearner

    learner = TransformerLearner(SMALL_BERT, "tagging", quick=True)
    if folder and (folder / "config.json").exists():
        return learner.load(folder)
    model = learner.train(list(sentences) * epochs, seed)
    if folder:
        learner.save(model, folder)
    return model


@cache
def ready_made(name):
    return lx.load_model(READY_MADE[name])


LEARNERS: dict[str, Callable] = {
    "crf": lambda sentences, folder=None: train_crf(sentences),
    "bert": train_small_bert,
}


class SetUp(NamedTuple):
    """A model of `READY_MADE`, or one of `LEARNERS` that is trained on the split's first part."""

    model: str
    split: str

    def __str__(self):
        return f"{self.model}-{self.split}"

    @property
    def first(self):
        return parts(self.split)[0]

    @property
    def second(self):
        return parts(self.split)[1]

    @property
    def train(self):
        """What the model was trained on, if that is known."""
        return self.first if self.model in LEARNERS else None

    def runner(self, folder):
        """The model, which keeps its answers under `folder` so that no text is tagged twice."""
        folder, name = Path(folder), self.model if self.model in READY_MADE else str(self)
        if self.model in READY_MADE:
            model = ready_made(self.model)
        else:
            model = LEARNERS[self.model](self.first, folder=folder / name)
        model.fingerprint = model.fingerprint or name
        return Runner(model, AnswerStore(folder / f"{name}.sqlite"))


PAIRS = [SetUp(model, split) for model in READY_MADE for split in list(SPLITS)[:6]]
TRAINED = [SetUp("crf", "fin"), SetUp("bert", "re3d"), SetUp("crf", "btc-h-a")]
SET_UPS = [*PAIRS, *TRAINED]
