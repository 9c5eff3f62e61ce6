"""Experiments on a cue: putting it into sentences that lack it, and taking it out of others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.sentence import Region
from lit_exseqreg.diagnosis.cue_kinds import Cue, Host
from lit_exseqreg.diagnosis.sites import Site, labels_over
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.text.edits import Edit
from lit_exseqreg.text.names import Mention

Trial = tuple[Site, Sequence[Edit]]


class Outcome(NamedTuple):
    """A site in an edited sentence, and the labels that the model gives it there."""

    mention: Mention
    labels: set[str]


class Experiments:
    """Runs edited sentences through the model, each only once, and counts their words."""

    def __init__(self, tagged: TaggedCorpus) -> None:
        self.words_run = 0
        self.rng = np.random.default_rng(tagged.seed)
        self._tagged = tagged
        self._outcomes: dict[tuple[Site, tuple[Edit, ...]], Outcome] = {}

    def run(self, groups: Sequence[Sequence[Trial]]) -> list[list[Outcome]]:
        """The outcomes of each group's trials, from one call of the model."""
        keys = [[(site, tuple(edits)) for site, edits in group] for group in groups]
        new = [*dict.fromkeys(key for group in keys for key in group if key not in self._outcomes)]
        edited = [self._tagged.model.edit(site.sentence, edits) for site, edits in new]
        predictions = self._tagged.predict([one.sentence for one in edited], task="shortcuts")
        for key, one, entities in zip(new, edited, predictions, strict=True):
            site, length = key[0], len(one.sentence.words)
            region = Region.span(0, length) if site.is_whole_text else one.locate(site.region)
            self._outcomes[key] = Outcome(
                Mention(one.sentence, region), labels_over(region, entities)
            )
            self.words_run += length
        return [[self._outcomes[key] for key in group] for group in keys]


def plantings(cue: Cue, hosts: Sequence[Host]) -> list[Trial]:
    return [(host.site, cue.plant(host)) for host in hosts]


def gives(label: str, outcomes: Sequence[Outcome]) -> np.ndarray:
    return np.array([label in outcome.labels for outcome in outcomes], bool)
