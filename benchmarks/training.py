"""Sentences learned a second, at the default settings, in the epochs after the first.

Usage: python benchmarks/training.py [CORPUS [BATCH_SIZE]]
"""

import logging
import sys

import lit_exseqreg as lx
from lit_exseqreg.tagger.settings import Settings

EPOCHS = 3


class EpochClock(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.ends: list[float] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.msg.startswith("Epoch"):
            self.ends.append(record.created)


def main(corpus: str = "tr-gungor:dev", batch_size: str = str(Settings.batch_size)) -> None:
    clock, logger = EpochClock(), logging.getLogger("lit_exseqreg")
    logger.addHandler(clock)
    logger.setLevel(logging.INFO)
    sentences = lx.load_corpus(corpus)
    lx.train(sentences, epochs=EPOCHS, holdout=0, batch_size=int(batch_size), progress=False)
    # A sentence with its own candidates is learned with those, and again with the analyzer's.
    per_epoch = len(sentences) + sum(sentence.candidates is not None for sentence in sentences)
    print(f"{per_epoch * (EPOCHS - 1) / (clock.ends[-1] - clock.ends[0]):.0f} sentences a second")


if __name__ == "__main__":
    main(*sys.argv[1:])
