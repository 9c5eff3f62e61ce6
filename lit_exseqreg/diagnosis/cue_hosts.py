"""Choosing the sites that a cue is put into."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.cue_kinds import Cue, Host, free_gaps
from lit_exseqreg.diagnosis.sites import Site

_SHORT_SHARE = 1 / 3


class _Kind(NamedTuple):
    label: str
    is_lower_case_word: bool

    @classmethod
    def of(cls, label: str, site: Site) -> "_Kind":
        return cls(label, label == OUTSIDE and site.words[0].islower())


class HostPool:
    """The sites that the model labels rightly, in one random order that all cues share.

    Sharing lets cues reuse each other's control trials. Different names come before repeated ones,
    and the shorter sentences, which cost less, before the longer.

    Args:
        avoided: Sites that are used only when there are no others.
    """

    def __init__(self, sites: Sequence[Site], seed: int, avoided: Container[Site] = ()) -> None:
        rng = np.random.default_rng(seed)
        right = [site for site in sites if site.gold in (None, site.label)]
        fillers = sorted({word for site in right for word in site.context if word.isalpha()})
        short = np.quantile([len(site.folded) for site in right] or [0], _SHORT_SHARE)
        shuffled = [right[at] for at in rng.permutation(len(right))]
        repeats: Counter[tuple[str, str]] = Counter()
        order = {}
        for site in sorted(shuffled, key=lambda site: len(site.folded) > short):
            order[site] = site in avoided, repeats[site.label, site.name]
            repeats[site.label, site.name] += 1
        self._pools: dict[_Kind, list[Host]] = defaultdict(list)
        for site, draws in zip(
            sorted(order, key=order.__getitem__), rng.random((len(order), 3)), strict=True
        ):
            gaps, words = free_gaps(site), fillers or ["x"]
            first, second = (gaps[int(draw * len(gaps))] for draw in draws[:2])
            host = Host(site, (first, second), words[int(draws[2] * len(words))])
            self._pools[_Kind.of(site.label, site)].append(host)

    def draw(
        self,
        cue: Cue,
        label: str,
        like: Sequence[tuple[str, Site]],
        count: int,
        used_rows: Container[int] = (),
    ) -> list[Host]:
        """Up to `count` sites that lack the cue, and have some other label than `label`.

        Args:
            like: Sites where the cue may have done harm, each after the label that it should have.
                Every second host is of their kind, and the rest are entities of any other type.
            used_rows: Sentences to leave out.
        """
        usable: dict[_Kind, Iterator[Host]] = {
            kind: (host for host in pool if host.site.row not in used_rows and cue.fits(host.site))
            for kind, pool in sorted(self._pools.items())
            if kind.label != label
        }
        aimed = [kind for kind in (_Kind.of(*one) for one in like) if kind in usable]
        general = [kind for kind in usable if kind.label != OUTSIDE] or list(usable)
        turns = zip(cycle(aimed or general), cycle(general))
        drawn = (next(usable[kind], None) for turn in islice(turns, count) for kind in turn)
        return list(islice(filter(None, drawn), count))
