"""Training data aimed at what the diagnosis finds: counterexamples, other casing, other names."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lit_exseqreg.api import Corpus
from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Sentence
from lit_exseqreg.corpora import CorpusReader, as_sentences
from lit_exseqreg.diagnosis.cue_findings import describe_shortcut
from lit_exseqreg.diagnosis.cues import find_shortcuts
from lit_exseqreg.diagnosis.probes import ALL, LOWER_CASE, UNSEEN_NAMES, UPPER_CASE, run_probes
from lit_exseqreg.diagnosis.tagged import TaggedCorpus, tag_corpus
from lit_exseqreg.fixing.variants import Variants
from lit_exseqreg.model_loading import ModelLike, as_model
from lit_exseqreg.storage import Output
from lit_exseqreg.text.casing import LOWER, UPPER

_MOST_SHORTCUTS = 5
# The labels that taught a shortcut stay in the data, so they must be far outnumbered.
_PER_BAD_LABEL, _FEWEST_COUNTEREXAMPLES = 8, 200
_BALANCE = "Swapped names, so that the other copies do not lower the score on ordinary text"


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
    """

    original: Sequence[Sentence]
    remedies: Sequence[Remedy]
    source: object = field(compare=False)

    @property
    def added(self) -> list[Sentence]:
        return [sentence for remedy in self.remedies for sentence in remedy.sentences]

    @property
    def sentences(self) -> list[Sentence]:
        """What to train on: the original sentences, and then the added ones."""
        return [*self.original, *self.added]

    def __repr__(self) -> str:
        lines = [f"{len(self.original):7,} original sentences"]
        for reason, sentences, note in self.remedies:
            lines += [f"{len(sentences):7,} added: {reason}", *[f"{'':8}{note}"] * bool(note)]
        return "\n".join(lines if self.remedies else [*lines, "No fault was found to aim at."])

    def save(self, out: str | Path, *, overwrite: bool = False) -> None:
        """Writes `sentences` in the corpus's format, or as JSON Lines if it was given as a list."""
        with Output.file(out, overwrite=overwrite) as output:
            write_corpus(output, self.added, self.source, CorpusReader())


def write_corpus(
    output: Output, sentences: Sequence[Sentence], like: object, reader: CorpusReader
) -> None:
    """Writes the corpus `like`, as `reader` reads it, and then `sentences` in its format."""
    files = reader.render(sentences, like, output.path, keep_original=True)
    output.write({str(path.relative_to(output.path.parent)): one for path, one in files.items()})


def augment(
    model: ModelLike,
    corpus: Corpus,
    *,
    dev: Corpus | None = None,
    seed: int = 0,
    progress: bool = True,
) -> Augmentation:
    """Looks for a tagger's faults, and adds edited copies of training sentences against each.

    Args:
        model: A tagger, or what `load_model` takes.
        corpus: Training sentences with gold entities.
        dev: Held-out sentences in which to look for faults too. A model may have learned its own
            training sentences by heart, and show none there.
        seed: Fixes every random choice.
        progress: Whether to draw progress bars on standard error.

    Returns:
        The original sentences and the added ones, with the reason for each addition.

    Example:
        augment("my-tagger", "train.conll").save("augmented.conll")
    """
    model = as_model(model)
    if model.is_classifier or not model.regions_are_in_input:
        raise InputError("only a tagger's data can be augmented: an edit may change a text's class")
    original = list(as_sentences(corpus))
    if not any(sentence.entities for sentence in original):
        raise InputError("the data has no gold entities to make training sentences from")
    corpora = [original] if dev is None else [as_sentences(dev), original]
    tagged = [tag_corpus(model, one, seed=seed, progress=progress) for one in corpora]
    variants = Variants(original, tagged[-1])
    # The shortcuts come first, as they rule out the sentences whose labels may be bad.
    remedies = [*_against_shortcuts(tagged, variants), *_against_probes(tagged[0], variants)]
    return Augmentation(original, remedies, corpus)


def _against_shortcuts(corpora: Sequence[TaggedCorpus], variants: Variants) -> Iterator[Remedy]:
    found = {
        (one.cue, one.label): one
        for tagged in corpora
        for one in find_shortcuts(tagged)[:_MOST_SHORTCUTS]
        if one.is_serious(sum(map(len, tagged.references)))
    }
    teaching = [variants.set_aside(shortcut) for shortcut in found.values()]
    for shortcut, count in zip(found.values(), teaching, strict=True):
        added = variants.counterexamples(
            shortcut, max(_PER_BAD_LABEL * count, _FEWEST_COUNTEREXAMPLES)
        )
        note = f"{count:,} labels in the data agree with this cue. Check them." if count else ""
        note = note if added else f"Adding this cue to a name could change its label. {note}"
        yield Remedy(describe_shortcut(shortcut, is_classifier=False), added, note)


def _against_probes(tagged: TaggedCorpus, variants: Variants) -> Iterator[Remedy]:
    remedies: dict[str, Callable[[], list[Sentence]]] = {
        LOWER_CASE: lambda: variants.recased(LOWER, copies=2),
        UPPER_CASE: lambda: variants.recased(UPPER, copies=0.25),
        UNSEEN_NAMES: lambda: variants.with_new_names(copies=2),
    }
    costly = [
        probe
        for probe in run_probes(tagged)
        if probe.label == ALL
        and probe.name in remedies
        and probe.interval[1] < -tagged.thresholds.least_probe_loss
    ]
    for probe in costly:
        fall = f"from {probe.before.mean():.2f} to {probe.after.mean():.2f}"
        yield Remedy(f"With {probe.name}, recall falls {fall}", remedies[probe.name]())
    if costly:
        yield Remedy(_BALANCE, variants.with_swapped_names(copies=2))
