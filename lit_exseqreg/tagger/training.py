"""A whole training run: epochs, early stopping, checkpoints and the saved result."""

import contextlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import keras
import numpy as np

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import MODEL, forget_inputs
from lit_exseqreg.evaluation import score
from lit_exseqreg.morphology import Analyzer
from lit_exseqreg.storage import Checkpoint, Output, hash_file
from lit_exseqreg.tagger import storage
from lit_exseqreg.tagger.archive import archive_bytes, read_archive
from lit_exseqreg.tagger.examples import Corpus, Examples, gather_examples
from lit_exseqreg.tagger.model import Tagger
from lit_exseqreg.tagger.pieces import PieceVectors, hash_pieces
from lit_exseqreg.tagger.settings import Settings
from lit_exseqreg.tagger.trainer import Trainer

_logger = logging.getLogger(__name__)

# In nats for a word. Guessing among a thousand tags and as many analyses would cost 14.
_DIVERGED_LOSS = 20
_FILE_NAME, _KIND, _VERSION = "checkpoint.npz", "lit-exseqreg checkpoint", 2


def train_tagger(
    ner: Sequence[Corpus],
    morph: Sequence[Corpus],
    dev: Corpus | None,
    settings: Settings,
    *,
    names: Sequence[Corpus] = (),
    out: Path | None = None,
    language: str | None = None,
    analyzer: Analyzer | str | None = None,
    vectors: Path | None = None,
    encoders: Sequence[PieceVectors] = (),
    overwrite: bool = False,
    progress: bool = False,
) -> Tagger:
    """See `lit_exseqreg.train`, which takes files as well as sentences."""
    with contextlib.ExitStack() as stack:
        output = checkpoint = None
        if out is not None:
            forget_inputs(MODEL)  # A tagger that was loaded earlier is no input of training.
            output = stack.enter_context(Output.folder(out, overwrite=overwrite))
            output.claim([storage.FILE_NAME])
        examples = gather_examples(ner, morph, dev, settings, analyzer, names, language)
        if output:
            parts = (examples.training, examples.dev, examples.names)
            files = (vectors and hash_file(vectors), *map(hash_pieces, encoders))
            key = (settings, examples.language, examples.analyzer_name, files, [*map(len, parts)])
            checkpoint = output.checkpoint(key, chain(*parts))
            if checkpoint.is_foreign and not overwrite:
                raise InputError(
                    f"{out} holds an unfinished run with other data or settings: "
                    "repeat that run's command to finish it, or start afresh with --overwrite"
                )
        tagger = fit_tagger(examples, settings, checkpoint, vectors, encoders, progress=progress)
        if output:
            output.write({storage.FILE_NAME: storage.tagger_bytes(tagger)})
    return tagger


def fit_tagger(
    examples: Examples,
    settings: Settings,
    checkpoint: Checkpoint | None = None,
    vectors: Path | None = None,
    encoders: Sequence[PieceVectors] = (),
    *,
    progress: bool = True,
) -> Tagger:
    """Learns from `examples` as they are. With a `checkpoint`, it resumes and saves each epoch.

    Raises:
        InputError: If training diverges. The checkpoint is then discarded.
    """
    trainer, run = Trainer(examples, settings, vectors, encoders), Progress()
    analyzers = examples.lexicon, examples.analyzer, examples.analyzer_name
    tagger = Tagger(trainer.vocabulary, trainer.average, *analyzers)
    if checkpoint:
        run.resume(checkpoint, trainer.state)

    words = sum(len(sentence.words) for sentence in examples.training)
    while (epoch := len(run.scores)) < settings.epochs and run.since_best < settings.patience:
        with np.errstate(all="ignore"):  # Overflow is reported below, as divergence.
            losses = trainer.run_epoch(epoch, progress)
            weights = list(map(storage.as_stored, trainer.average.get_weights()))
        word_loss = sum(losses) * settings.batch_size / words
        if not (word_loss <= _DIVERGED_LOSS and all(np.isfinite(one).all() for one in weights)):
            if checkpoint:
                checkpoint.discard()
            raise InputError(
                f"training diverged in epoch {epoch + 1}: the loss or the weights grew too large. "
                f"Nothing was saved; try a --learning-rate below {settings.learning_rate:g}"
            )
        dev_scores = _dev_scores(tagger, examples.dev)
        run.scores.append(sum(dev_scores.values()))
        if run.since_best == 0:
            run.best_weights = weights
        if checkpoint:
            run.save(checkpoint, trainer.state)
        shown = "".join(f", dev {name} {value:.4f}" for name, value in dev_scores.items())
        _logger.info("Epoch %d: loss %.3f%s", epoch + 1, np.mean(losses), shown)

    _logger.info("Keeping epoch %d", epoch - run.since_best)
    # Rounded as in the file, so that this tagger and the saved one give the same numbers.
    trainer.average.set_weights(run.best_weights)
    return tagger


def _dev_scores(tagger: Tagger, dev: Corpus) -> dict[str, float]:
    scores = score(dev, tagger.tag(dev)).to_dict()
    return {name: scores[name] for name in ("f1", "tag_accuracy") if scores.get(name) is not None}


@dataclass
class Progress:
    """The dev score of each finished epoch, and the weights after the best one."""

    scores: list[float] = field(default_factory=list)
    best_weights: list[np.ndarray] = field(default_factory=list)

    @property
    def since_best(self) -> int:
        """Epochs since the best. Of equals that is the last, as it is without dev data."""
        return int(np.argmax(self.scores[::-1])) if self.scores else 0

    def save(self, checkpoint: Checkpoint, state: Sequence[keras.Variable]) -> None:
        manifest = {"format": _KIND, "version": _VERSION, "scores": self.scores}
        arrays = [*(variable.numpy() for variable in state), *self.best_weights]
        named = {str(index): array for index, array in enumerate(arrays)}
        checkpoint.save(_FILE_NAME, archive_bytes(manifest, named, compress=False))

    def resume(self, checkpoint: Checkpoint, state: Sequence[keras.Variable]) -> None:
        """Restores itself and the trainer's variables, if an epoch was saved."""
        if path := checkpoint.find(_FILE_NAME):
            manifest, named = read_archive(path, _KIND, _VERSION)
            arrays = list(named.values())
            for variable, array in zip(state, arrays, strict=False):
                variable.assign(array)
            self.scores, self.best_weights = manifest["scores"], arrays[len(state) :]
            _logger.info("Resuming after epoch %d", len(self.scores))
