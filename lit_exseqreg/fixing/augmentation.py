"""Training data aimed at what the diagnosis finds: counterexamples, other names, other casing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from lit_exseqreg.api import Corpus
from lit_exseqreg.core.documents import texts_of
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.corpora import CorpusReader, as_documents, as_sentences, map_types
from lit_exseqreg.diagnosis.contradictions import find_contradictions
from lit_exseqreg.diagnosis.cue_wording import describe_shortcut
from lit_exseqreg.diagnosis.cues import LearnedCue, find_shortcuts
from lit_exseqreg.diagnosis.probes import ALL, LOWER_CASE, UNSEEN_NAMES, UPPER_CASE, run_probes
from lit_exseqreg.diagnosis.tagged import TaggedCorpus, tag_corpus
from lit_exseqreg.fixing.variants import Variants
from lit_exseqreg.matching import MatchOption, gold_types, same_type
from lit_exseqreg.model_loading import ModelLike, as_model
from lit_exseqreg.storage import Output
from lit_exseqreg.text.casing import LOWER, UPPER
from lit_exseqreg.text.names import has_morphology

_MOST_SHORTCUTS = 5
# The labels that taught a shortcut stay in the data, so they must be far outnumbered.
_PER_BAD_LABEL, _FEWEST_COUNTEREXAMPLES = 16, 400
_NAME_COPIES = 4
_SHOWN_REASONS = 5
_CASINGS = {LOWER_CASE: (LOWER, str.islower), UPPER_CASE: (UPPER, str.isupper)}


class Remedy(NamedTuple):
    """Some added sentences.

    Attributes:
        reason: Why they were added, which is usually a fault of the model.
        note: What is left for the user to do, if anything.
    """

    reason: str
    sentences: list[Sentence]
    note: str = ""


@dataclass(frozen=True, repr=False)
class Augmentation:
    """A training corpus and what was added to it.

    Attributes:
        original: The corpus's own sentences, unchanged.
        source: Where they came from, which decides the format of `save`.
        to_review: The original sentences whose labels may be wrong, under the reason for doubt.
    """

    original: Sequence[Sentence]
    remedies: Sequence[Remedy]
    source: object = field(compare=False)
    to_review: Mapping[str, Sequence[Sentence]] = field(default_factory=dict)

    @property
    def added(self) -> list[Sentence]:
        return [sentence for remedy in self.remedies for sentence in remedy.sentences]

    @property
    def sentences(self) -> list[Sentence]:
        """What to train on: the original sentences, and then the added ones."""
        return [*self.original, *self.added]

    def __repr__(self) -> str:
        return self.summary(_SHOWN_REASONS)

    def summary(self, most_reasons: int | None = None) -> str:
        """What was added and what should be reviewed, with a line for each reason."""
        lines = [f"{len(self.original):7,} original sentences"]
        for reason, sentences, note in self.remedies:
            lines += [f"{len(sentences):7,} added: {reason}", *[f"{'':8}{note}"] * bool(note)]
        lines += ["No fault was found to aim at."] * (not self.remedies)
        shown = list(self.to_review.items())[:most_reasons]
        lines += (f"{len(doubted):7,} to review: {reason}" for reason, doubted in shown)
        if rest := list(self.to_review.values())[len(shown) :]:
            lines.append(f"{sum(map(len, rest)):7,} to review for {len(rest):,} more such reasons")
        return "\n".join(lines)

    def save(self, out: str | Path, *, overwrite: bool = False) -> None:
        """Writes the corpus's own records unchanged, and then the added sentences."""
        with Output.file(out, overwrite=overwrite) as output:
            files = CorpusReader().render(self.added, self.source, output.path, keep_original=True)
            output.write(by_name(files, output))


def by_name(files: Mapping[Path, bytes], output: Output) -> dict[str, bytes]:
    """A rendered corpus, as `Output` takes it."""
    return {str(path.relative_to(output.path.parent)): one for path, one in files.items()}


def augment(
    model: ModelLike,
    corpus: Corpus,
    *,
    dev: Corpus | None = None,
    names: Corpus | None = None,
    match: MatchOption = True,
    seed: int = 0,
    progress: bool = True,
) -> Augmentation:
    """Looks for a tagger's faults, and adds edited copies of training sentences against each.

    Args:
        model: A tagger, or what `load_model` takes.
        corpus: Training sentences with gold entities. Only fully annotated ones are copied.
        dev: Held-out sentences in which to look for faults too. A model may have learned its own
            training sentences by heart, and show none there.
        names: A corpus whose entities are swapped in, beside those of `corpus`.
        match: As for `evaluate`.
        seed: Fixes every random choice.
        progress: Whether to draw progress bars on standard error.

    Example:
        augment("my-tagger", "train.conll").save("augmented.conll")
    """
    model = as_model(model)
    if not model.marks_spans:
        raise InputError("only a tagger's data can be augmented: an edit may change a text's class")
    corpora = [as_documents(one) for one in (dev, corpus) if one is not None]
    original = [sentence for document in corpora[-1] for sentence in document.sentences]
    annotated = [one for text in texts_of(corpora[-1]) for one in _fully_annotated(text)]
    if not gold_types(annotated):
        raise InputError("the data has no gold entities in a fully annotated sentence to copy")
    given = [] if names is None else as_sentences(names)
    lenders = [] if names is None else _with_types_of(annotated, given)
    tagged = [tag_corpus(model, one, match=match, seed=seed, progress=progress) for one in corpora]
    variants, remedies, to_review = Variants(annotated, tagged[-1], lenders), [], {}
    # First, as no remedy may copy a sentence whose labels teach a shortcut.
    teaching = [(one, variants.set_aside(one)) for one in _serious_shortcuts(tagged)]
    for shortcut, following in teaching:
        reason = describe_shortcut(shortcut, is_classifier=False)
        count = max(_PER_BAD_LABEL * len(following), _FEWEST_COUNTEREXAMPLES)
        added = variants.counterexamples(shortcut, count)
        note = "" if added else "Adding this cue to a name could change its label."
        remedies.append(Remedy(reason, added, note))
        if following:
            to_review[f"{reason}, and these labels agree"] = following
    remedies += _against_probes(tagged[0], tagged[-1], variants, _names_of(given))
    return Augmentation(original, remedies, corpus, to_review | find_contradictions(annotated))


def _fully_annotated(text: Sentence) -> Iterator[Sentence]:
    """A record's sentences, except those with unlabelled words or with only part of an entity."""
    inside = {at for own, _ in text.entities or () for at in range(own[0] + 1, own[-1] + 1)}
    for start, stop in text.sentence_bounds if text.entities is not None else ():
        if not (one := text.part(start, stop)).unannotated and inside.isdisjoint((start, stop)):
            yield one


def _names_of(sentences: Sequence[Sentence]) -> set[str]:
    return {one.text_at(at) for one in sentences for at, _ in one.entities or ()}


def _with_types_of(corpus: Sequence[Sentence], names: Sequence[Sentence]) -> list[Sentence]:
    """`names` with the corpus's words for the types, and without the types that it lacks."""
    own = gold_types(corpus)
    types = {label: same_type(label, own) or OUTSIDE for label in gold_types(names)}
    if own.isdisjoint(types.values()):
        raise InputError(
            f"the names have none of the data's types ({', '.join(sorted(own))}): give an "
            "annotated corpus, or --names TYPE=FILE for a list"
        )
    if any(map(has_morphology, corpus)) != any(map(has_morphology, names)):
        raise InputError("the data and the names must both have analyses, or neither")
    return map_types(names, types)


def _serious_shortcuts(corpora: Sequence[TaggedCorpus]) -> list[LearnedCue]:
    found = {
        (one.cue, one.label): one
        for tagged in corpora
        for one in find_shortcuts(tagged)[:_MOST_SHORTCUTS]
        if one.is_serious(sum(map(len, tagged.references)))
    }
    return list(found.values())


def _against_probes(
    dev: TaggedCorpus, training: TaggedCorpus, variants: Variants, given_names: set[str]
) -> Iterator[Remedy]:
    losses = {
        one.name: f"With {one.name}, recall falls from {one.before.mean():.2f} to "
        f"{one.after.mean():.2f}"
        for one in run_probes(dev)
        if one.label == ALL and one.interval[1] < -dev.thresholds.least_probe_loss
    }
    for name, (casing, has_case) in _CASINGS.items():
        # Recased copies cost F1 on well-cased text, so the model must be meant for other text.
        met, taught = (fmean(map(has_case, _entity_texts(one))) for one in (dev, training))
        if name in losses and met - taught >= dev.thresholds.least_case_gap:
            note = f"{met:.0%} of held-out entities are written so, and {taught:.0%} in training."
            yield Remedy(losses[name], variants.recased(casing), note)
    if given_names or UNSEEN_NAMES in losses:
        added = variants.with_other_names(_NAME_COPIES)
        note = (
            f"{len(given_names & _names_of(added)):,} of the {len(given_names):,} names given are "
            "used. Each can replace only names of its type, inflection and initial letter case."
        )
        reason = losses.get(UNSEEN_NAMES, "More names were given")
        yield Remedy(reason, added, note if given_names else "")


def _entity_texts(tagged: TaggedCorpus) -> list[str]:
    """Never empty, so that a share of them can be taken."""
    pairs = zip(tagged.sentences, tagged.references, strict=True)
    return [sentence.text_at(at) for sentence, regions in pairs for at, _ in regions] or [""]
