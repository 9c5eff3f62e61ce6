import itertools

import pytest

from lit_exseqreg.tagger import training


@pytest.fixture
def stop_after_second_epoch(monkeypatch):
    """Interrupts training once, after its second checkpoint. Returns the counter of checkpoints."""
    save, saves = training.Progress.save, itertools.count(1)

    def save_and_stop_once(*arguments):
        save(*arguments)
        if next(saves) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(training.Progress, "save", save_and_stop_once)
    return saves
