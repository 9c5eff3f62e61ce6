"""The Python interface, which the command line is a thin layer over."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typing_extensions import Unpack

from lit_exseqreg.core.documents import Document, texts_of
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.corpora import as_documents, as_sentences, load_labelled
from lit_exseqreg.corpora.catalogue import names_a_corpus
from lit_exseqreg.evaluation import Evaluation, score
from lit_exseqreg.explaining.explanation import Explanation, Explanations
from lit_exseqreg.explaining.pipeline import explain_sentences
from lit_exseqreg.explaining.request import MatchedOptions, Request
from lit_exseqreg.features import FeatureKind
from lit_exseqreg.matching import MatchOption
from lit_exseqreg.matching.tagging import Run, match_run
from lit_exseqreg.model_loading import ModelLike, as_model
from lit_exseqreg.morphology import Analyzer
from lit_exseqreg.scoring.model import Model, selects_analyses, tag
from lit_exseqreg.scoring.runner import Runner
from lit_exseqreg.tagger import import_tensorflow
from lit_exseqreg.tagger.settings import Settings
from lit_exseqreg.text.names import Mention
from lit_exseqreg.text.tokenizer import typed_sentence
from lit_exseqreg.text.transforms import DropTags

if TYPE_CHECKING:
    from lit_exseqreg.tagger.model import Tagger

Texts = str | Path | Sentence | Iterable[str | Sentence]
Corpus = str | Path | Iterable[Sentence | str] | Iterable[Document]


def explain(
    model: ModelLike,
    texts: Texts,
    *,
    method: str = "exseqreg",
    features: str | FeatureKind | None = None,
    regions: str | None = None,
    match: MatchOption = True,
    label: str | None = None,
    span: str | None = None,
    positions: Sequence[int] | None = None,
    task: str | None = None,
    context: int | None = None,
    max_features: int | None = None,
    contrast: str | None = None,
    stand_in: str | None = None,
    as_published: bool = False,
    seed: int | None = None,
    samples: int | None = None,
    steps: int | None = None,
    baseline: str | None = None,
    output: str | None = None,
    budget: int | None = None,
) -> Explanations:
    """Explains why a model gives each region of some sentences its label.

    Args:
        model: A `Model`, or anything that `load_model` takes.
        texts: A text, a `Sentence`, several of either, or a corpus by its path or catalogue name.
        method: `exseqreg`, `exseqreg-plus`, `occlusion`, `lime`, `kernel-shap`, `grad-l2`,
            `grad-l1`, `grad-mean`, `grad-x-input` or `integrated-gradients`.
        features: `words`, `tags`, `both`, `casing`, `swap`, several of those with commas between
            them, or a `FeatureKind`. By default tags if the model reads any, and else words.
        regions: `predicted` (the default) or `gold`.
        match: For gold regions, as for `evaluate`.
        label: The label to explain, or `all`. By default the region's own.
        span: A text to explain as a region wherever it occurs, in place of `regions`.
        positions: Word positions to explain as a region, in place of `regions`. They count from
            0 and may have gaps.
        task: `disambiguation` explains our tagger's choice of analyses, and not its entities.
        context: Only words this near the region are features; 0 keeps to its own.
        max_features: A region with more features (500 by default) is explained by its own, its
            neighbours' and a sample of the rest; in a long text, by those that matter in blocks.
        contrast: What the label is set against; by default all the others. Give a rival label,
            `type` for the other entity types, or `entity` to ask why this is an entity at all.
        stand_in: What takes a removed feature's place: `mask`, `unknown` or, with `erase`,
            nothing. By default words are masked and tags erased.
        as_published: Uses the EXSEQREG paper's probability, which ignores a span's boundaries,
            and its weights, whose signs can be wrong.
        seed: Fixes random perturbations and the sample of features.
        samples: LIME's number of perturbations; 256 by default.
        steps: Integrated Gradients' number of points; 32 by default.
        baseline: Where Integrated Gradients starts: `zero` (the default), `unknown` or `mask`.
        output: What gradients and KernelSHAP explain: `probability` (the default) or `logit`.
        budget: The most queries of EXSEQREG+ or KernelSHAP for one region.

    Returns:
        A list with an `Explanation` for each region and label, in the order of the input.

    Raises:
        InputError: For unusable input, and for an option that does not apply to the method.

    Example:
        >>> [person, place] = lx.explain("turkish", "Ayşe Demir dün İzmir'e gitti.")
        >>> place.text, place.label, place.start, place.end
        ("İzmir'e", 'LOC', 15, 22)
    """
    return Explanations(iter_explanations(**locals()))


def iter_explanations(
    model: ModelLike, texts: Texts, *, method: str = "exseqreg", **options: Unpack[MatchedOptions]
) -> Iterator[Explanation]:
    """Streams what `explain` returns, in bounded memory. It takes the same arguments."""
    request, model = Request(method, **options), as_model(model)
    return explain_sentences(model, _sentences_to_explain(model, texts), request)


def _sentences_to_explain(model: Model, texts: Texts) -> Iterable[Sentence]:
    if isinstance(texts, Sentence):
        texts = [texts]
    if isinstance(texts, str) and not names_a_corpus(texts):
        return [typed_sentence(texts)]
    if isinstance(texts, Iterator):
        return (one if isinstance(one, Sentence) else as_sentences([one])[0] for one in texts)
    return sentences_for(model, texts)


def evaluate(
    model: ModelLike,
    corpus: Corpus,
    *,
    match: MatchOption = True,
    strict: bool = False,
    without_tags: bool = False,
) -> Evaluation:
    """Scores a model on a corpus with gold entities, gold analyses or both.

    Args:
        model: A `Model`, or anything that `load_model` takes.
        corpus: A file, a catalogue name or a list of `Sentence`s.
        match: The corpus's type for some of the model's, as in `{"FAC": "LOC", "NORP": "O"}`, where
            `O` leaves one out. The rest are matched for you, unless this is `False`.
        strict: Ignores an entity whose tags break the model's scheme, such as one that opens with
            `I-`. It needs a model that tags each token.
        without_tags: Removes every morphological tag first, to show how much the model uses them.

    Returns:
        The scores, which print as a table and convert to JSON with `to_dict()`.

    Raises:
        InputError: If the corpus has nothing to score, or no entity type in common with the model.

    Example:
        >>> lx.evaluate("turkish", "samples:turkish").per_label["LOC"].gold_entities
        41
    """
    model = as_model(model)
    documents = documents_for(model, corpus)
    texts = texts_of(documents)
    has_analyses = any(text.gold_analyses for text in texts)
    if all(text.entities is None for text in texts):
        if not has_analyses:
            raise InputError("the data has no gold entities or analyses to score against")
        if not selects_analyses(model):
            raise InputError(
                "the data has gold analyses but no entities, and this model selects none"
            )
    if without_tags and not selects_analyses(model):
        raise InputError("this model reads no morphological tags")
    if strict:
        if not hasattr(model, "strict"):
            raise InputError("strict scoring checks a model's tags, and this model gives none")
        model = model.strict()
    if without_tags or (has_analyses and selects_analyses(model)):
        prepared = model.prepare(texts)
        prepared = [_without_tags(model, one) for one in prepared] if without_tags else prepared
        return score(prepared, tag(model, prepared), model.labels, match)
    return Evaluation.of(match_run(documents, Run.of(Runner.of(model), documents), match))


def _without_tags(model: Model, sentence: Sentence) -> Sentence:
    whole = Mention(sentence, Region.span(0, len(sentence.words)))
    return replace(
        model.edit(sentence, DropTags().edits(whole)).sentence, entities=sentence.entities
    )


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
    encoders: str | Path | Sequence[str | Path] = (),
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
        encoders: Names or folders of Hugging Face encoders, whose word-piece embeddings give the
            tagger a vector for any word. Training needs the `hf` extra; the saved tagger does not.
        overwrite: Whether a tagger that is already in `out` may be replaced.
        progress: Whether to draw progress bars on standard error.
        settings: The fields of `Settings`: `epochs`, `seed`, `patience`…
    """
    checked = Settings(**settings)
    if dev is not None and "holdout" in settings:
        raise InputError("give dev or holdout, not both: each chooses what picks the best epoch")
    if dev is None and not checked.holdout and "patience" in settings:
        raise InputError("patience has no effect with holdout 0, as there are no dev scores")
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

    piece_vectors = []
    if encoders:
        checked.refuse_in_paper_preset("encoders")
        from lit_exseqreg.adapters.hf.embeddings import load_piece_vectors

        named = [encoders] if isinstance(encoders, str | Path) else encoders
        piece_vectors = [load_piece_vectors(str(name)) for name in named]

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
        encoders=piece_vectors,
        overwrite=overwrite,
        progress=progress,
    )


def documents_for(model: Model, corpus: Corpus) -> list[Document]:
    """Reads a corpus for a model. For a classifier, a file is read as labelled texts."""
    is_labelled = isinstance(corpus, str | Path) and model.is_classifier
    documents = as_documents(load_labelled(corpus) if is_labelled else corpus)
    for text in texts_of(documents):
        text.check_entities()
    if any(
        text.entities is not None and model.gold_regions(text) is None
        for text in texts_of(documents)
    ):
        # The gold labels are of no use to this model, as entities are not to a translation.
        return [
            replace(d, texts=tuple(replace(t, entities=None) for t in d.texts)) for d in documents
        ]
    return documents


def sentences_for(model: Model, corpus: Corpus) -> Sequence[Sentence]:
    """The texts of `documents_for`. A record is one text, however many sentences it has."""
    return texts_of(documents_for(model, corpus))


def several_corpora(corpora: Any) -> Sequence[Corpus]:
    """A list of corpora, from one corpus or a list of them."""
    is_list = isinstance(corpora, list | tuple)
    is_one = not is_list or any(isinstance(item, Sentence | Document) for item in corpora[:1])
    return [corpora] if is_one else corpora
