"""From a model and a selection to the targets that a method explains."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.errors import InputError, check_choice
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.explaining.long_texts import Screening
from lit_exseqreg.explaining.regions import Located, find_regions, with_labels
from lit_exseqreg.explaining.request import ALL_LABELS, BOTH, DISAMBIGUATION, GOLD, Selection
from lit_exseqreg.features import FeatureKind, Tags, Words, feature_kinds
from lit_exseqreg.matching import TypeMatch, match_types, same_type
from lit_exseqreg.matching.types import are_known_to_differ
from lit_exseqreg.methods import Method, Target
from lit_exseqreg.scoring.gradients import gives_gradients
from lit_exseqreg.scoring.model import Disambiguator, Feature, Model
from lit_exseqreg.scoring.question import ENTITY, TYPE, Question
from lit_exseqreg.scoring.searches import run_together

_logger = logging.getLogger(__name__)

# The words on each side of a region whose tags `both` includes, and that sampling always keeps.
_NEIGHBOURS = 2
# Past this many words, a sample of the features would likely miss a distant cue.
_LONG_TEXT = 200

_question = lru_cache(maxsize=1_024)(Question.of)


class FoundTarget(NamedTuple):
    """A target, with its sentence's index and its number of features before any sampling.

    Attributes:
        is_screened: Whether the features that were left out changed nothing in blocks.
    """

    index_in_batch: int
    feature_count: int
    target: Target
    is_screened: bool = False


class TargetFinder:
    """Checks that a model can answer a selection, and builds the targets.

    Args:
        default_features: What to explain by if the selection does not say. By default the first
            kind that the model reads.

    Attributes:
        model: The model in the form that the selection asks: for its task, and as published or not.
        kinds: The kinds of feature, with their stand-in.
    """

    def __init__(
        self, model: Model, selection: Selection, default_features: str | None = None
    ) -> None:
        if selection.task == DISAMBIGUATION:
            if not isinstance(model, Disambiguator):
                raise InputError("this model selects no analyses, so it has no disambiguation task")
            model = model.disambiguation()
        # Only token taggers have another probability in the paper.
        if selection.as_published and hasattr(model, "as_published"):
            model = model.as_published()
        self.model, self.selection = model, selection
        self._lacks_gold = selection.regions == GOLD
        self._gold_types: set[str] = set()
        self._types = TypeMatch({})
        self.kinds = _kinds(model, selection, default_features)
        if model.labels and model.lists_all_labels and not model.reads_text:
            check_choice("label", selection.label or ALL_LABELS, (*model.labels, ALL_LABELS))
            Question.of(model.labels, 0, selection.contrast)
        if selection.contrast == TYPE and selection.label in (OUTSIDE, ALL_LABELS):
            raise InputError(f"the contrast {TYPE!r} explains an entity type, and not {OUTSIDE}")

    def refusal(self, method: type[Method] | Method) -> str | None:
        """Why a method cannot explain these targets, if it cannot."""
        if not method.needs_gradients:
            return None
        if not gives_gradients(self.model):
            return f"there are no gradients here for {method.name}: use exseqreg or lime"
        if len(self.kinds) > 1 or not self.kinds[0].has_gradients:
            return f"{method.name} explains by words or by tags, and by one of them at a time"
        if self.selection.stand_in is not None:
            return "a gradient method removes nothing: give it no stand-in"
        return None

    def checked_for(self, method: Method) -> "TargetFinder":
        """This finder, unless there is a `refusal` to raise."""
        if refusal := self.refusal(method):
            raise InputError(refusal)
        return self

    def prepare(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """As `Model.prepare`. For gold regions, an unlabelled text is emptied, to cost nothing."""
        if self.selection.regions == GOLD:
            gold = self.model.gold_regions
            self._lacks_gold &= all(gold(one) is None for one in sentences)
            sentences = [Sentence(()) if gold(one) is None else one for one in sentences]
        return self.model.prepare(sentences)

    def find(self, sentences: Sequence[Sentence]) -> Iterator[FoundTarget]:
        """The targets of prepared sentences, in order."""
        found: list[FoundTarget] = []
        searches, most = {}, self.selection.max_features
        for index, (sentence, regions) in enumerate(self._regions(sentences)):
            is_long = len(sentence.words) > _LONG_TEXT and not self.selection.as_published
            for region in regions:
                features = self.features(sentence, region)
                sample = features if is_long else self._sample(features, region)
                for question in self.questions(sentence, region):
                    target = Target(sentence, region, sample, question)
                    if is_long and len(features) > most:
                        searches[len(found)] = Screening(target, _NEIGHBOURS, most).run()
                    found.append(FoundTarget(index, len(features), target))
        screened = run_together(self.model, list(searches.values()))
        for at, (target, is_complete) in zip(searches, screened, strict=True):
            found[at] = found[at]._replace(target=target, is_screened=is_complete)
        return iter(found)

    def _regions(self, sentences: Sequence[Sentence]) -> list[Located]:
        """The selection's regions, with labels by the model's names."""
        model, selection = self.model, self.selection
        located = find_regions(model, sentences, selection)
        if selection.origin == "chosen" and not selection.label:
            located = with_labels(model, located, by_prediction=not selection.as_published)
        if selection.regions == GOLD and model.labels:
            located = self._with_model_types(located)
        if not model.lists_all_labels:
            self._add_asked_labels(located)
        return located

    def _add_asked_labels(self, located: Sequence[Located]) -> None:
        """A model that does not list its labels may be asked about one that it has not given."""
        label, contrast = self.selection.label, self.selection.contrast
        typed = [n for n in (label, contrast) if n and n not in (ALL_LABELS, ENTITY, TYPE)]
        for name in (name for name in typed if name not in self.model.labels):
            if ours := same_type(name, self.model.labels):
                raise InputError(f"the model has no label {name!r}: it calls that {ours}")
            known = ", ".join(self.model.labels)
            _logger.warning("The model has not given the label %s so far, only %s.", name, known)
        own = () if label else (region.label for _, regions in located for region in regions)
        self.model.add_labels(filter(None, (*typed, *own)))

    def check_types(self) -> None:
        """Logs how the gold types so far were matched, and refuses if either side has none."""
        if self._lacks_gold:
            raise InputError("this text has no gold labels: explain the predicted regions")
        if self._gold_types:  # Refuses a pair that names a type which neither side has shown.
            match_types(self.model.labels, self._gold_types, match=self.selection.match)
        if self.selection.label is None and self.model.lists_all_labels:
            self._types.check()
        # The model's other types do not matter to gold regions.
        if note := str(replace(self._types, model_only=())):
            _logger.warning(note)

    def _with_model_types(self, located: Sequence[Located]) -> list[Located]:
        """Gold regions under the model's names, without those that it has no label for."""
        model, sentences = self.model, [sentence for sentence, _ in located]
        self._gold_types |= {str(region.label) for _, regions in located for region in regions}
        types = self._matched((), {})
        answered: Sequence[Sequence[Region]] = [()] * len(sentences)
        # The answers show which of several types to explain, and which unknown ones match.
        pairs = product(types.model_only, self._gold_types)
        may_match = not all(are_known_to_differ(ours, theirs) for ours, theirs in pairs)
        if (may_match or len(types.names) > len(types.shared)) and not model.is_classifier:
            answered = model.predict(sentences)
            evidence = zip(sentences, answered, strict=True)
            types = self._matched(evidence, self._types.renamed)
        keeps_all = self.selection.label or not model.lists_all_labels
        self._types = replace(types, required=types.corpus_only) if keeps_all else types
        left_out = () if keeps_all else types.corpus_only
        return [
            (sentence, [types.model_region(r, said) for r in regions if r.label not in left_out])
            for (sentence, regions), said in zip(located, answered, strict=True)
        ]

    def _matched(self, evidence: Iterable[Located], so_far: Mapping[str, str]) -> TypeMatch:
        """Applies those of the user's pairs whose types have been seen, as a corpus streams."""
        match, ours, theirs = self.selection.match, self.model.labels, {*self._gold_types, OUTSIDE}
        given = match.items() if isinstance(match, Mapping) else ()
        pairs = {own: other if other in theirs else OUTSIDE for own, other in given if own in ours}
        return match_types(
            ours, self._gold_types, evidence, match is not False and {**so_far, **pairs}
        )

    def questions(self, sentence: Sentence, region: Region) -> list[Question]:
        """One for the selection's label or else the region's own; for `all`, one for each label."""
        names = tuple(self.model.labels_of(sentence, region))
        wanted, contrast = self.selection.label or region.label, self.selection.contrast
        if wanted in names:
            return [_question(names, names.index(wanted), contrast)]
        if wanted == ALL_LABELS:
            return [_question(names, label, contrast) for label in range(len(names))]
        advice = "" if self.selection.label else ": map the corpus's entity types with --types"
        raise InputError(f"the model has no label {wanted!r}, only {', '.join(names)}{advice}")

    def text_of(self, sentence: Sentence, region: Region) -> str:
        """The region as it was written. The paper has spaces between all its words."""
        is_spaced = self.selection.as_published and sentence.written is not None
        return self.model.text_of(Sentence(sentence.words) if is_spaced else sentence, region)

    def features(self, sentence: Sentence, region: Region) -> tuple[Feature, ...]:
        """All the region's features, before any sampling."""
        nearby, context = self.model.reach(sentence, region), self.selection.context
        if context is not None:
            nearby = [at for at in nearby if region.distance_to(at) <= context]
        return tuple(f for k in self.kinds for f in k.find(self.model, sentence, region, nearby))

    def _sample(self, features: tuple[Feature, ...], region: Region) -> tuple[Feature, ...]:
        """Of too many features: those of the region and its neighbours, and a sample of the rest.

        The paper samples uniformly from all. So do we when all lie in the region, as tags and a
        classifier's words do.
        """
        most = self.selection.max_features
        if len(features) <= most:
            return features
        distances = np.array([min(map(region.distance_to, f.positions)) for f in features])
        is_far = distances > _NEIGHBOURS
        if self.selection.as_published or not distances.any():
            is_far[:] = True
        near, far = np.flatnonzero(~is_far), np.flatnonzero(is_far)
        rng = np.random.default_rng(self.selection.seed)
        drawn = far[rng.choice(len(far), max(most - len(near), 0), replace=False)]
        return tuple(features[index] for index in sorted([*near, *drawn]))


def _kinds(model: Model, selection: Selection, default: str | None) -> list[FeatureKind]:
    chosen, available = selection.features or default, feature_kinds(model)
    if isinstance(chosen, FeatureKind):
        kinds = [chosen]
    elif chosen == BOTH:
        window = _NEIGHBOURS if selection.context is None else selection.context
        kinds = [kind for kind in (Words(), Tags(window=window)) if kind.fits(model)]
    else:
        names = dict.fromkeys(map(str.strip, (chosen or model.feature_kinds[0]).split(",")))
        for name in names:
            check_choice("features for this model", name, [*available, *[BOTH] * (len(names) < 2)])
        kinds = [available[name] for name in names]
    if selection.context is not None and model.is_classifier:
        raise InputError("context has no effect on a classifier: choose words by span or positions")
    if selection.context is not None and not any(kind.uses_context for kind in kinds):
        raise InputError(
            f"context chooses among words, and has no effect on the features {kinds[0].name!r}: "
            "explain by words or both"
        )
    stand_in = selection.stand_in
    return [kind.with_stand_in(stand_in) if stand_in else kind for kind in kinds]
