"""A whole training run: epochs, early stopping, checkpoints and the saved result."""

import logging
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from lit_exseqreg.core.batching import by_length
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.progress import progress_bar
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.evaluation import score
from lit_exseqreg.morphology import Analyzer, guess_language
from lit_exseqreg.storage.files import claim_folder, fingerprint
from lit_exseqreg.tagger import checkpoint, storage
from lit_exseqreg.tagger.augment import Augmenter
from lit_exseqreg.tagger.examples import Corpus, Examples, gather_examples
from lit_exseqreg.tagger.model import Tagger
from lit_exseqreg.tagger.settings import Settings
from lit_exseqreg.tagger.trainer import Trainer
from lit_exseqreg.tagger.vectors import read_vectors
from lit_exseqreg.tagger.vocabulary import Vocabulary, word_key

_logger = logging.getLogger(__name__)

_LAST_RATE = 0.2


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
    overwrite: bool = False,
    progress: bool = False,
) -> Tagger:
    """See `lit_exseqreg.train`, which takes files as well as sentences."""
    if out is not None:
        claim_folder(out, [storage.FILE_NAME], overwrite)
    language = language or guess_language(w for sentence in chain(*ner) for w in sentence.words)
    examples = gather_examples(
        ner, morph, dev, names=names, holdout=settings.holdout, language=language, analyzer=analyzer
    )
    return fit_tagger(
        examples,
        settings,
        language,
        out=out,
        analyzer_name=_name_of(analyzer),
        vectors=vectors,
        overwrite=overwrite,
        progress=progress,
    )


def fit_tagger(
    examples: Examples,
    settings: Settings,
    language: str | None,
    *,
    out: Path | None = None,
    analyzer_name: str | None = None,
    vectors: Path | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> Tagger:
    """Learns from `examples` just as they are."""
    trainer, vocabulary = _start(examples.training + examples.names, settings, language, vectors)
    tagger = Tagger(vocabulary, trainer.average, examples.lexicon, examples.analyzer, analyzer_name)

    run = checkpoint.Progress(fingerprint((settings, vocabulary), chain(*examples[:3])))
    checkpoint_path = out and out / checkpoint.FILE_NAME
    if checkpoint_path and checkpoint_path.exists():
        try:
            run.resume(checkpoint_path, trainer.state)
            _logger.info("Resuming after epoch %d", len(run.scores))
        except InputError:
            if not overwrite:
                raise

    augmenter = Augmenter(examples.training + examples.names, settings.swap_names)
    while len(run.scores) < settings.epochs and run.epochs_since_best < settings.patience:
        loss = _run_epoch(
            trainer, examples.training, augmenter, settings, len(run.scores), progress
        )
        dev_scores = _dev_scores(tagger, examples.dev)
        run.scores.append(sum(dev_scores.values()))
        if run.epochs_since_best == 0:
            run.best_weights = [
                w.astype(storage.STORED_TYPE) for w in trainer.average.get_weights()
            ]
        if checkpoint_path:
            run.save(checkpoint_path, trainer.state)
        shown = "".join(f", dev {name} {value:.4f}" for name, value in dev_scores.items())
        _logger.info("Epoch %d: loss %.3f%s", len(run.scores), loss, shown)

    _logger.info("Keeping epoch %d", len(run.scores) - run.epochs_since_best)
    # Rounded as in the file, so that this tagger and the saved one give the same numbers.
    trainer.average.set_weights([weight.astype(np.float32) for weight in run.best_weights])
    tagger.forget_contexts()
    if out is not None:
        storage.save_tagger(tagger, out)
        (out / checkpoint.FILE_NAME).unlink()
    return tagger


def _name_of(analyzer: Analyzer | str | None) -> str | None:
    if analyzer is None or isinstance(analyzer, str):
        return analyzer
    return f"{getattr(analyzer, '__name__', type(analyzer).__name__)}()"


def _start(
    sentences: Sequence[Sentence], settings: Settings, language: str | None, vectors: Path | None
) -> tuple[Trainer, Vocabulary]:
    pretrained = {}
    if vectors is not None:
        key_of = partial(word_key, language=language)
        keys = set(map(key_of, {word for sentence in sentences for word in sentence.words}))
        pretrained = read_vectors(vectors, key_of, keys, settings.size)
    vocabulary = Vocabulary.learn(
        sentences, language=language, stems=settings.stems, pretrained=pretrained
    )
    trainer = Trainer(vocabulary, sentences, settings)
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
) -> float:
    """Returns the mean loss. All chance comes from the seed and the epoch, for exact resuming."""
    rng = np.random.default_rng([settings.seed, epoch])
    varied = [augmenter.vary(sentence, rng) for sentence in sentences]
    batches = by_length([len(sentence.words) for sentence in varied], settings.batch_size, rng)
    title = f"Epoch {epoch + 1}/{settings.epochs}"
    total = 0.0
    with progress_bar(None, "sentences", progress, total=len(varied), desc=title) as bar:
        for step, batch in enumerate(batches, epoch * len(batches)):
            elapsed = step / (settings.epochs * len(batches))
            rate = settings.learning_rate * (1 - (1 - _LAST_RATE) * elapsed)
            total += trainer.step([varied[row] for row in batch], step + 1, rate, rng)
            bar.update(len(batch))
    return total / len(batches)


def _dev_scores(tagger: Tagger, dev: Sequence[Sentence]) -> dict[str, float]:
    scores = score(dev, tagger.tag(dev)).to_dict()
    return {name: scores[name] for name in ("f1", "tag_accuracy") if name in scores}
