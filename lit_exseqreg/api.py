"""The Python interface, which the command line is a thin layer over."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.features import remove, tag_features
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.corpora import load_corpus, load_labelled
from lit_exseqreg.evaluation import Evaluation, score
from lit_exseqreg.explaining.explanation import Explanation, Explanations
from lit_exseqreg.explaining.pipeline import explain_sentences
from lit_exseqreg.explaining.request import Request
from lit_exseqreg.model_loading import ModelLike, as_model
from lit_exseqreg.morphology import Analyzer
from lit_exseqreg.scoring.classifier import Classifier
from lit_exseqreg.scoring.model import Model, selects_analyses, tag
from lit_exseqreg.tagger import import_tensorflow
from lit_exseqreg.tagger.settings import Settings
from lit_exseqreg.text.tokenizer import typed_sentence

if TYPE_CHECKING:
    from lit_exseqreg.tagger.model import Tagger

Texts = str | Sentence | Iterable[str | Sentence]
Corpus = str | Path | Sequence[Sentence]


def explain(model: ModelLike, texts: Texts, **options: Any) -> Explanations:
    """Explains every region of some sentences, in order.

    Args:
        model: A model, or what `load_model` takes.
        texts: A typed sentence, a `Sentence`, or several of either, as from `load_corpus`.
        options: The fields of `Request`: `method`, `features`, `regions`, `label`, `span`…
    """
    return Explanations(iter_explanations(model, texts, **options))


def iter_explanations(model: ModelLike, texts: Texts, **options: Any) -> Iterator[Explanation]:
    """Streams what `explain` returns, in bounded memory."""
    request = Request(**options)
    listed = [texts] if isinstance(texts, str | Sentence) else texts
    sentences = (typed_sentence(text) if isinstance(text, str) else text for text in listed)
    return explain_sentences(as_model(model), sentences, request)


def evaluate(model: ModelLike, corpus: Corpus, *, without_tags: bool = False) -> Evaluation:
    """Scores a model on a corpus with gold entities, gold analyses or both.

    Args:
        without_tags: Removes every morphological tag first, to show how much the model uses them.
    """
    sentences = as_sentences(corpus)
    if all(s.entities is None and s.gold_analyses is None for s in sentences):
        raise InputError("the data has no gold entities or analyses to score against")
    model = as_model(model)
    prepared = model.prepare(sentences)
    if without_tags:
        if not selects_analyses(model):
            raise InputError("this model reads no morphological tags")
        prepared = [remove(s, tag_features(s, Region.span(0, len(s.words)))) for s in prepared]
        sentences = [replace(sentence, gold_analyses=None) for sentence in sentences]
    return score(sentences, tag(model, prepared))


def train(
    ner: Corpus | Sequence[Corpus],
    morph: Corpus | Sequence[Corpus] = (),
    *,
    dev: Corpus | None = None,
    names: Corpus | Sequence[Corpus] = (),
    out: str | Path | None = None,
    language: str | None = None,
    analyzer: Analyzer | str | None = None,
    vectors: str | Path | None = None,
    overwrite: bool = False,
    progress: bool = True,
    **settings: Any,
) -> "Tagger":
    """Trains the joint tagger, and returns it as it was at its best epoch.

    Args:
        ner: One or more corpora with entities. One given twice counts twice.
        morph: Corpora with analyses. Those of `ner` are used too.
        dev: The corpus that picks the best epoch. By default the end of the first of `ner`.
        names: Corpora, in any language, whose entities `swap_names` may also draw on.
        out: The folder for the tagger and, until then, a checkpoint from which a repeated call
            resumes.
        language: A code such as `tr`, which decides case folding. By default it is guessed.
        analyzer: What proposes candidates, in place of the built-in analyzer.
        vectors: Pretrained word vectors, as a text file.
        overwrite: Whether a tagger that is already in `out` may be replaced.
        progress: Whether to draw progress bars on standard error.
        settings: The fields of `Settings`: `epochs`, `seed`, `patience`…
    """
    checked = Settings(**settings)
    if names and not checked.swap_names:
        raise InputError("names are used only for swapping: set --swap-names above 0")
    entity_corpora = [as_sentences(one) for one in several_corpora(ner)]
    for number, corpus in enumerate(entity_corpora, 1):
        if all(sentence.entities is None for sentence in corpus):
            raise InputError(f"entity corpus {number} has no entity tags")
    morphology_corpora = [as_sentences(one) for one in several_corpora(morph)]
    for number, corpus in enumerate(morphology_corpora, 1):
        if not any(sentence.gold_analyses or sentence.candidates for sentence in corpus):
            raise InputError(f"morphology corpus {number} has no analyses")
    dev_corpus = None if dev is None else as_sentences(dev)
    if dev_corpus is not None and not any(sentence.entities for sentence in dev_corpus):
        raise InputError("the dev corpus has no entities to choose the best epoch by")

    import_tensorflow()
    from lit_exseqreg.tagger.training import train_tagger

    return train_tagger(
        entity_corpora,
        morphology_corpora,
        dev_corpus,
        checked,
        names=[as_sentences(one) for one in several_corpora(names)],
        out=None if out is None else Path(out),
        language=language,
        analyzer=analyzer,
        vectors=None if vectors is None else Path(vectors).expanduser(),
        overwrite=overwrite,
        progress=progress,
    )


def sentences_for(model: Model, corpus: Corpus) -> Sequence[Sentence]:
    """A classifier's files hold labelled texts."""
    if isinstance(corpus, str | Path) and isinstance(model, Classifier):
        return load_labelled(corpus)
    return as_sentences(corpus)


def as_sentences(corpus: Corpus) -> Sequence[Sentence]:
    return load_corpus(corpus) if isinstance(corpus, str | Path) else corpus


def several_corpora(corpora: Any) -> Sequence[Corpus]:
    is_one = isinstance(corpora, str | Path) or (corpora and isinstance(corpora[0], Sentence))
    return [corpora] if is_one else corpora
