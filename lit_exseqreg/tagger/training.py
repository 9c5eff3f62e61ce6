"""A whole training run: epochs, early stopping, checkpoints and the saved result."""

import contextlib
import logging
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from lit_exseqreg.core.batching import by_length
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.inputs import MODEL, forget_inputs
from lit_exseqreg.core.progress import progress_bar
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.evaluation import score
from lit_exseqreg.morphology import Analyzer, guess_language
from lit_exseqreg.storage import Checkpoint, Output, hash_file
from lit_exseqreg.tagger import storage
from lit_exseqreg.tagger.augment import Augmenter
from lit_exseqreg.tagger.checkpoint import Progress
from lit_exseqreg.tagger.examples import Corpus, Examples, gather_examples, taggable
from lit_exseqreg.tagger.model import Tagger
from lit_exseqreg.tagger.pieces import PieceVectors, hash_pieces, standardised_tables
from lit_exseqreg.tagger.settings import PRESETS, Settings
from lit_exseqreg.tagger.trainer import Trainer
from lit_exseqreg.tagger.vectors import read_vectors
from lit_exseqreg.tagger.vocabulary import Vocabulary, word_key

_logger = logging.getLogger(__name__)

# In nats for a word. Guessing among a thousand tags and as many analyses would cost 14.
_DIVERGED_LOSS = 20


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
        language = language or guess_language(w for one in chain(*ner) for w in one.words)
        examples = gather_examples(
            ner,
            morph,
            dev,
            names=names,
            holdout=settings.holdout,
            language=language,
            analyzer=analyzer,
            reanalyse=PRESETS[settings.preset].reanalyse,
        )
        analyzer_name = _name_of(analyzer)
        if output:
            parts = (examples.training, examples.dev, examples.names)
            key = (settings, language, analyzer_name, vectors and hash_file(vectors))
            checkpoint = output.checkpoint(
                (key, [*map(len, parts)], *map(hash_pieces, encoders)), chain(*parts)
            )
            if checkpoint.is_foreign and not overwrite:
                raise InputError(
                    f"{out} holds an unfinished run with other data or settings: "
                    "repeat that run's command to finish it, or start afresh with --overwrite"
                )
        tagger = fit_tagger(
            examples,
            settings,
            language,
            checkpoint=checkpoint,
            analyzer_name=analyzer_name,
            vectors=vectors,
            encoders=encoders,
            progress=progress,
        )
        if output:
            output.write({storage.FILE_NAME: storage.tagger_bytes(tagger)})
    return tagger


def fit_tagger(
    examples: Examples,
    settings: Settings,
    language: str | None,
    *,
    checkpoint: Checkpoint | None = None,
    analyzer_name: str | None = None,
    vectors: Path | None = None,
    encoders: Sequence[PieceVectors] = (),
    progress: bool = False,
) -> Tagger:
    """Learns from `examples` as they are. With a `checkpoint`, it resumes and saves each epoch.

    Raises:
        InputError: If training diverges. The checkpoint is then discarded.
    """
    training = list(map(taggable, examples.training))
    trainer, vocabulary = _start(training + examples.names, settings, language, vectors, encoders)
    tagger = Tagger(vocabulary, trainer.average, examples.lexicon, examples.analyzer, analyzer_name)
    run = Progress()
    if checkpoint:
        run.resume(checkpoint, trainer.state)
    if run.scores:
        _logger.info("Resuming after epoch %d", len(run.scores))

    masked = PRESETS[settings.preset].masked_sentences
    augmenter = Augmenter(training + examples.names, settings.swap_names, masked)
    words = sum(len(sentence.words) for sentence in training)
    while len(run.scores) < settings.epochs and run.epochs_since_best < settings.patience:
        losses = _run_epoch(trainer, training, augmenter, settings, len(run.scores), progress)
        with np.errstate(all="ignore"):
            trainer.finish_epoch()
            weights = list(map(storage.as_stored, trainer.average.get_weights()))
        if cause := _divergence(sum(losses) * settings.batch_size / words, weights):
            if checkpoint:
                checkpoint.discard()
            raise InputError(
                f"training diverged in epoch {len(run.scores) + 1}: {cause}. Nothing was saved; "
                f"try a --learning-rate below {settings.learning_rate:g}"
            )
        dev_scores = _dev_scores(tagger, examples.dev)
        run.scores.append(sum(dev_scores.values()))
        if run.epochs_since_best == 0:
            run.best_weights = weights
        if checkpoint:
            run.save(checkpoint, trainer.state)
        shown = "".join(f", dev {name} {value:.4f}" for name, value in dev_scores.items())
        _logger.info("Epoch %d: loss %.3f%s", len(run.scores), np.mean(losses), shown)

    _logger.info("Keeping epoch %d", len(run.scores) - run.epochs_since_best)
    # Rounded as in the file, so that this tagger and the saved one give the same numbers.
    trainer.average.set_weights(run.best_weights)
    return tagger


def _divergence(word_loss: float, weights: Sequence[np.ndarray]) -> str | None:
    """Returns what shows that an epoch diverged, if anything does."""
    if not np.isfinite(word_loss):
        return "the loss is no longer a finite number"
    if word_loss > _DIVERGED_LOSS:
        return f"the loss has grown to {word_loss:,.0f} for a word, far above that of guessing"
    if not all(np.isfinite(weight).all() for weight in weights):
        return "some weights have grown too large to store"
    return None


def _name_of(analyzer: Analyzer | str | None) -> str | None:
    if analyzer is None or isinstance(analyzer, str):
        return analyzer
    return f"{getattr(analyzer, '__name__', type(analyzer).__name__)}()"


def _start(
    sentences: Sequence[Sentence],
    settings: Settings,
    language: str | None,
    vectors: Path | None,
    encoders: Sequence[PieceVectors],
) -> tuple[Trainer, Vocabulary]:
    pretrained = {}
    if vectors is not None:
        key_of = partial(word_key, language=language)
        keys = set(map(key_of, {word for sentence in sentences for word in sentence.words}))
        pretrained = read_vectors(vectors, key_of, keys, settings.size)
    vocabulary = Vocabulary.learn(
        sentences, language=language, stems=settings.stems, pretrained=pretrained, pieces=encoders
    )
    trainer = Trainer(vocabulary, sentences, settings, standardised_tables(vocabulary, encoders))
    if pretrained:
        table = trainer.network.word_table.numpy()
        table[[vocabulary.word_rows[key] for key in pretrained]] = list(pretrained.values())
        trainer.network.word_table.assign(table)
    return trainer, vocabulary


def _run_epoch(
    trainer: Trainer,
    sentences: Sequence[Sentence],
    augmenter: Augmenter,
    settings: Settings,
    epoch: int,
    progress: bool,
) -> list[float]:
    """Returns each batch's loss. Noise depends only on the seed and epoch, for exact resuming."""
    rng = np.random.default_rng([settings.seed, epoch])
    varied = [augmenter.vary(sentence, rng) for sentence in sentences]
    batches = by_length([len(sentence.words) for sentence in varied], settings.batch_size, rng)
    title = f"Epoch {epoch + 1}/{settings.epochs}"
    losses = []
    with progress_bar(None, "sentences", progress, total=len(varied), desc=title) as bar:
        for step, batch in enumerate(batches, epoch * len(batches)):
            elapsed = step / (settings.epochs * len(batches))
            rate = settings.learning_rate * (
                1 - (1 - PRESETS[settings.preset].final_rate) * elapsed
            )
            losses.append(trainer.step([varied[row] for row in batch], step + 1, rate, rng))
            if not np.isfinite(losses[-1]):
                break
            bar.update(len(batch))
    return losses


def _dev_scores(tagger: Tagger, dev: Sequence[Sentence]) -> dict[str, float]:
    scores = score(dev, tagger.tag(dev)).to_dict()
    return {name: scores[name] for name in ("f1", "tag_accuracy") if scores.get(name) is not None}
