"""A shortcut in plain words."""

from collections.abc import Sequence

from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.cue_kinds import Casing, ContextWords, Ending, NameWord, Tags
from lit_exseqreg.diagnosis.cues import LearnedCue


def describe_shortcut(shortcut: LearnedCue, is_classifier: bool) -> str:
    """The rule that the model follows, such as `A name with “in” just before it becomes ORG`."""
    cue, feature = shortcut.cue, f"“{shortcut.feature}”"
    if isinstance(cue, Casing):
        condition = f"in {shortcut.feature}"
    elif isinstance(cue, Ending):
        condition = f"that ends in {feature}"
    elif isinstance(cue, NameWord):
        condition = f"whose {'last' if cue.is_last else 'first'} word is {feature}"
    elif isinstance(cue, Tags):
        condition = f"with the {shortcut.kind} {_listed(cue.tags, cue.ordered)}"
    elif isinstance(cue, ContextWords):
        where = "" if is_classifier else " in its sentence"
        condition = f"with {_listed(cue.words, cue.ordered)}{where}"
    else:
        condition = f"with {feature} {shortcut.place}{' of' * shortcut.place.endswith('side')} it"
    outcome = "be missed" if shortcut.label == OUTSIDE else f"become {shortcut.label}"
    return f"A {'text' if is_classifier else 'name'} {condition} tends to {outcome}"


def _listed(items: Sequence[str], ordered: bool) -> str:
    return (" before " if ordered else " and ").join(f"“{item}”" for item in items)
