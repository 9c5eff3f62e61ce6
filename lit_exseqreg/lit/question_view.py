"""What Compare shows before any method has run: the sentence, the controls and the columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from lit_exseqreg.core.sentence import Analysis, Region, overlapping
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.glossary import describe_tag
from lit_exseqreg.explaining.pipeline import target_finder
from lit_exseqreg.explaining.request import DISAMBIGUATION
from lit_exseqreg.features import Casing, FeatureKind, Swap, feature_kinds
from lit_exseqreg.lit.entities import Entities, Json
from lit_exseqreg.lit.questions import ANYTHING, PageQuestion, ResolvedQuestion, contrasts
from lit_exseqreg.lit.turns import client_has_left
from lit_exseqreg.lit.wording import format_probability, label_title, probability_of
from lit_exseqreg.methods import METHODS
from lit_exseqreg.methods.exseqreg import Exseqreg, Occlusion
from lit_exseqreg.methods.exseqreg_plus import ExseqregPlus
from lit_exseqreg.methods.exseqreg_plus.decision import REPEATS
from lit_exseqreg.scoring.gradients import gives_gradients
from lit_exseqreg.scoring.model import TAGS, WORDS, Feature, Model, selects_analyses
from lit_exseqreg.scoring.question import ENTITY, TYPE, Question
from lit_exseqreg.scoring.runner import Runner

_KIND_TITLES = {
    TAGS: "Morphological tags",
    Casing.name: "Letter case",
    Swap.name: "Name or context",
}
# The page asks for the quick and the most telling results first: the lowest numbers.
_PRIORITIES = {Exseqreg.name: 0, ExseqregPlus.name: 1}
_CAUSE_PRIORITY, _GRADIENT_PRIORITY, _LAST_PRIORITY = 2, 3, 4


def sentence_view(
    model: Model, entities: Entities, analyses: Sequence[Analysis] | None, question: PageQuestion
) -> Json:
    """The words with the text between them and the highlights, before any words are chosen."""
    sentence, words = entities.sentence, []
    nexts = [start for start, _ in sentence.offsets[1:]] + [len(sentence.text)]
    for at, (start, end) in enumerate(sentence.offsets):
        written = {"text": sentence.text[start:end], "gap": sentence.text[end : nexts[at]]}
        analysis = str(analyses[at]) if analyses else None
        words.append({**written, "start": start, "end": end, "analysis": analysis})
    absent = "ambiguous word" if question.task == DISAMBIGUATION else "entity"
    return {
        "text": sentence.text,
        "words": words,
        "marks": entities.marks(with_labels=question.task != DISAMBIGUATION),
        "question": asdict(question),
        "disambiguates": selects_analyses(model),
        # Only networks that run on this machine are known to cost nothing but time.
        "mayPrepare": bool(client_has_left.get()) and (model.is_fast or gives_gradients(model)),
        "headline": f"The model finds no {absent} in this sentence.",
        "kinds": [],
        "tables": [],
        "methods": [],
    }


def question_view(model: Model, resolved: ResolvedQuestion) -> Json:
    """The question, the choices that the controls offer, and the model's answer in words."""
    question, (positions, said), probabilities, error, entities = resolved
    label, headline = str(question.label), _headline(resolved)
    if said == OUTSIDE and (obstacle := model.obstacle(entities.sentence, resolved.region)):
        headline += f" {obstacle[0].upper()}{obstacle[1:]}."
    is_given = label == said or (question.contrast == ENTITY and OUTSIDE not in (label, said))
    if not is_given:
        words = "" if entities.is_whole else f"“{entities.sentence.text_at(positions)}” as "
        headline += f" What follows is about {words}{question.favoured}, which is not its answer."
    has_cause = error and question.task != DISAMBIGUATION
    if model.noise:
        times = _times_repeated(model, entities, resolved.region)
        headline += f" Its answers vary: it gave this one in {times} of {REPEATS} more tries."
        # An experiment would find a cause even for a mistake that was chance.
        has_cause = has_cause and times > REPEATS / 2
    titles = {
        ANYTHING: "an entity" if label == OUTSIDE else "anything else",
        TYPE: "another type",
        ENTITY: "no entity (any type counts)",
    }
    return {
        "question": asdict(question),
        "region": {"first": positions[0], "last": positions[-1], "whole": entities.is_whole},
        "labels": [
            {"value": name, "title": f"{label_title(name)} ({format_probability(probability)})"}
            for name, probability in probabilities.items()
        ],
        "contrasts": [
            {"value": name, "title": titles.get(name) or label_title(name)}
            for name in contrasts(label, list(probabilities))
        ],
        "favoured": question.favoured,
        "isGiven": is_given,
        "headline": headline,
        "share": _share(resolved),
        "causePriority": _CAUSE_PRIORITY if has_cause else None,
    }


def tables_view(
    model: Model,
    resolved: ResolvedQuestion,
    analyses: Sequence[Analysis] | None,
    switched: Mapping[str, bool],
    only_kind: str | None,
) -> Json:
    """The methods and the kinds of feature that this model has, and a table for each kind shown.

    Args:
        switched: The kinds that the user has switched on or off.
        only_kind: The one that starts on. By default all but casing and swap do.
    """
    question, sentence = resolved.question, resolved.entities.sentence
    found = feature_kinds(question.model_to_ask(model))
    kinds, tables = [], []
    # A cap on queries means that they may be paid for, so the costly methods wait to be asked.
    is_metered = getattr(model, "max_queries", None) is not None
    for name in sorted(found, key=lambda name: name != WORDS):
        is_usual = name == only_kind if only_kind else not isinstance(found[name], Casing | Swap)
        title = _KIND_TITLES.get(name, name.capitalize())
        kinds.append({"name": name, "title": title, "help": _summary(found[name]), "on": is_usual})
        if not switched.get(name, is_usual) or len(resolved.probabilities) < 2:
            continue
        finder = target_finder(model, question.request(sentence, name))
        _, count, target, is_screened = next(finder.find([sentence]))
        sampled = f"A sample of {len(target.features)} of the {count} is measured."
        sampled += " Removing the others in blocks changed nothing." * is_screened
        usable = [m.name for m in METHODS.values() if target.features and not finder.refusal(m)]
        note = sampled if count > len(target.features) else ""
        columns = _columns(target.features, resolved, analyses)
        table = {"kind": name, "title": title, "features": columns, "methods": usable, "note": note}
        tables.append(table)
    methods = [
        {
            "name": name,
            "title": method.title,
            "help": method.summary,
            "signed": method.is_signed,
            # Occlusion's row would be EXSEQREG's, up to a factor.
            "on": method.in_panel
            and method is not Occlusion
            and (name in _PRIORITIES or not is_metered),
            "answers": method is ExseqregPlus,
            "priority": _PRIORITIES.get(
                name, _GRADIENT_PRIORITY if method.needs_gradients else _LAST_PRIORITY
            ),
        }
        for name, method in METHODS.items()
        if any(name in table["methods"] for table in tables)
    ]
    return {"kinds": kinds, "tables": tables, "methods": methods}


def quoted_names(features: Sequence[Feature]) -> list[str]:
    """Each feature's name in quotation marks. A repeated name also says which one it is."""
    counts = Counter(feature.name for feature in features)
    return [
        f"“{one.name}”" + (f" (word {one.positions[0] + 1})" if counts[one.name] > 1 else "")
        for one in features
    ]


def _summary(kind: FeatureKind) -> str:
    return (type(kind).__doc__ or "").strip().partition("\n")[0].replace("`", "")


def _columns(
    features: Sequence[Feature], resolved: ResolvedQuestion, analyses: Sequence[Analysis] | None
) -> list[Json]:
    columns = []
    for feature, quoted in zip(features, quoted_names(features), strict=True):
        is_own = resolved.question.span and set(feature.positions) <= set(resolved.region.positions)
        column = {"name": feature.name, "quoted": quoted, "own": bool(is_own)}
        if feature.is_tag:
            selected = (feature.name in analyses[at].tags for at in feature.positions if analyses)
            # With disambiguation the other analyses are the rival labels, and as much in question.
            is_apart = analyses and not any(selected) and resolved.question.task != DISAMBIGUATION
            column |= {"meaning": describe_tag(feature.name), "apart": bool(is_apart)}
        columns.append(column)
    return columns


def _times_repeated(model: Model, entities: Entities, region: Region) -> int:
    """How often the model, asked again, finds the same over the chosen words."""
    runner, first = Runner.of(model), {*overlapping(entities.predicted, region)}
    again = (runner.afresh(repeat + 1).predict([entities.sentence]) for repeat in range(REPEATS))
    return sum({*overlapping(found, region)} == first for [found] in again)


def _share(resolved: ResolvedQuestion) -> str:
    """With a contrast, later numbers leave the other labels out. This says so, with the first."""
    question, labels = resolved.question, list(resolved.probabilities)
    if not question.contrast:
        return ""
    sides = Question.of(labels, labels.index(str(question.label)), question.contrast)
    share = probability_of(sides, np.array(list(resolved.probabilities.values())))
    if share is None:
        return "The model gives no probability to either side of this question."
    if format_probability(share) == format_probability(resolved.probabilities[str(question.label)]):
        return ""
    rival = replace(question, label=question.contrast).favoured
    counted = {TYPE: "only the entity types", ENTITY: "all types together"}.get(
        question.contrast, f"only {question.favoured} and {rival}"
    )
    return f"Counting {counted}, {question.favoured} has {format_probability(share)}."


def _headline(resolved: ResolvedQuestion) -> str:
    _, (positions, said), probabilities, error, entities = resolved
    sentence = entities.sentence

    def with_probability(label: str | None, own: Sequence[str] = ()) -> str:
        known = [p for name, p in probabilities.items() if name in (own or [str(label)])]
        return f"{label} ({format_probability(sum(known))})" if known else f"{label}"

    words = "" if entities.is_whole else f"“{sentence.text_at(positions)}”"
    if entities.is_whole:
        text = f"The model says {with_probability(said)}"
    elif len(probabilities) == 1:
        text = f"{words} can only be {said}"
    elif said != OUTSIDE:
        text = f"The model says that {words} is {with_probability(said)}"
    elif others := overlapping(entities.predicted, resolved.region):
        found = " and ".join(f"“{sentence.text_at(at)}” as {label}" for at, label in others)
        text = f"In place of {words} the model finds {found}"
    else:
        text = f"The model says that {words} is not an entity"
        text += f" ({format_probability(probabilities[OUTSIDE])})"
    gold = (error and error.gold) or next(
        (one for one in entities.matching.gold[0] or () if one.positions == positions), None
    )
    if gold is None:
        return f"{text}, but the gold labels have no such entity." if error else f"{text}."
    if not entities.matching.is_judged(gold.label):
        words = sentence.text_at(gold.positions)
        return f"{text}. The gold labels have “{words}” as {gold.label}, a type that it lacks."
    if error is None:
        return f"{text}."
    if gold.positions == positions and (said != OUTSIDE or error.predicted is None):
        named = with_probability(gold.label, entities.model_labels(gold))
        return f"{text}, but the gold label is {named}."
    return f"{text}, but the gold entity is “{sentence.text_at(gold.positions)}” as {gold.label}."
