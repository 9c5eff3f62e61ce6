"""Experiments on a cue: putting it into sentences that lack it, and taking it out of others."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.cue_kinds import Cue, Host, free_gaps
from lit_exseqreg.diagnosis.sites import Site, labels_over
from lit_exseqreg.diagnosis.tagged import TaggedCorpus
from lit_exseqreg.text.edits import Edit

_HOSTS_OF_A_KIND = 200

Trial = tuple[Site, Sequence[Edit]]


class Outcome(NamedTuple):
    """An edited sentence, the site's place in it, and the labels that the model gives it there."""

    sentence: Sentence
    region: Region
    labels: set[str]


class Experiments:
    """Runs edited sentences through the model, each only once, and counts their words.

    Args:
        sites: Where cues can be planted.
        avoided: Those of them that are used only when there are no others.
    """

    def __init__(
        self, tagged: TaggedCorpus, sites: Sequence[Site], avoided: Container[Site] = ()
    ) -> None:
        self.words_run = 0
        self.rng = np.random.default_rng(tagged.seed)
        self._tagged = tagged
        self._outcomes: dict[tuple[Site, tuple[Edit, ...]], Outcome] = {}
        self._hosts = _host_pools(sites, avoided, self.rng)

    def run(self, groups: Sequence[Sequence[Trial]]) -> list[list[Outcome]]:
        """The outcomes of each group's trials, from one call of the model."""
        keys = [[(site, tuple(edits)) for site, edits in group] for group in groups]
        new = [*dict.fromkeys(key for group in keys for key in group if key not in self._outcomes)]
        edited = [self._tagged.model.edit(site.sentence, edits) for site, edits in new]
        predictions = self._tagged.predict([one.sentence for one in edited], task="shortcuts")
        for key, one, entities in zip(new, edited, predictions, strict=True):
            site, length = key[0], len(one.sentence.words)
            region = Region.span(0, length) if site.is_whole_text else one.locate(site.region)
            self._outcomes[key] = Outcome(one.sentence, region, labels_over(region, entities))
            self.words_run += length
        return [[self._outcomes[key] for key in group] for group in keys]

    def hosts(
        self, cue: Cue, label: str, like: Sequence[tuple[str, Site]], count: int
    ) -> list[Host]:
        """Sites that lack the cue, and that the model rightly gives some other label.

        Args:
            like: Sites where the cue may have done harm, each after the label that it should have.
                Every second host is of their kind, and the rest are entities of any other type.
        """
        usable: dict[_Kind, Iterator[Host]] = {
            kind: (host for host in pool if cue.fits(host.site))
            for kind, pool in self._hosts.items()
            if kind.label != label
        }
        aimed = [kind for kind in (_kind(*one) for one in like) if kind in usable]
        general = [kind for kind in usable if kind.label != OUTSIDE] or list(usable)
        turns = zip(cycle(aimed or general), cycle(general))
        drawn = (next(usable[kind], None) for turn in islice(turns, count) for kind in turn)
        return list(islice(filter(None, drawn), count))


def plantings(cue: Cue, hosts: Sequence[Host]) -> list[Trial]:
    return [(host.site, cue.plant(host)) for host in hosts]


def gives(label: str, outcomes: Sequence[Outcome]) -> np.ndarray:
    return np.array([label in outcome.labels for outcome in outcomes], bool)


class _Kind(NamedTuple):
    label: str
    is_lower_case_word: bool


def _kind(label: str, site: Site) -> _Kind:
    return _Kind(label, label == OUTSIDE and site.words[0].islower())


def _host_pools(
    sites: Sequence[Site], avoided: Container[Site], rng: np.random.Generator
) -> dict[_Kind, list[Host]]:
    """Different names in random order. Those in the shorter sentences cost less and go first."""
    right = [site for site in sites if site.gold in (None, site.label)]
    fillers = sorted({word for site in right for word in site.context if word.isalpha()}) or ["x"]
    typical = np.median([len(site.folded) for site in right] or [0])
    shuffled = [right[at] for at in rng.permutation(len(right))]
    repeats: dict[tuple[str, str], int] = defaultdict(int)
    order = {}
    for site in sorted(shuffled, key=lambda site: len(site.folded) > typical):
        order[site] = site in avoided, repeats[site.label, site.name]
        repeats[site.label, site.name] += 1
    pools: dict[_Kind, list[Host]] = defaultdict(list)
    for site in sorted(order, key=order.__getitem__):
        if len(pool := pools[_kind(site.label, site)]) < _HOSTS_OF_A_KIND:
            first, second = rng.choice(free_gaps(site), 2).tolist()
            pool.append(Host(site, (first, second), fillers[rng.integers(len(fillers))]))
    return dict(sorted(pools.items()))
