"""Which cues are worth an experiment: those that go with a label, or with its doubtful cases."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations, zip_longest
from typing import Any

import numpy as np
from scipy import sparse, special

from lit_exseqreg.core.spans import OUTSIDE
from lit_exseqreg.diagnosis.cue_kinds import (
    ENDING_LENGTHS,
    Casing,
    ContextWords,
    Cue,
    Ending,
    NameWord,
    Neighbours,
    Tags,
)
from lit_exseqreg.diagnosis.sites import Site, commonest_label
from lit_exseqreg.diagnosis.thresholds import THRESHOLDS

_FEWEST_NAMES = THRESHOLDS.fewest_cue_names
# Pairs are made of the words most tied to a label, the commonest ones, and collocations.
_PAIRED_WORDS, _COMMON_WORDS, _COLLOCATIONS = 30, 5, 30
_PAIRED_IN_A_TEXT = 16
_RULE_SITES, _RULE_PRECISION = 20, 0.9
_SAME_SUPPORT = 0.8
_LEAST_SCORE = 3.0


# A kind of cue and its arguments. Tuples are counted several times as fast as the cues themselves.
_Key = tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Candidate:
    """A cue, a label that it may cause, and what the rest of the corpus says about the two.

    Attributes:
        sites: Those that have both the cue and the label.
        holders: All those that have the cue.
    """

    cue: Cue
    label: str
    sites: list[Site]
    holders: list[Site]
    index: "SiteIndex"

    @property
    def precision(self) -> float:
        return len(self.sites) / len(self.holders)

    @property
    def base_rate(self) -> float:
        """The share of the other entities that have the label."""
        own, totals = len(self.sites), self.index.totals
        return (totals[self.label] - own) / max(totals.total() - totals[OUTSIDE] - own, 1)

    @cached_property
    def elsewhere(self) -> dict[Site, str | None]:
        """The usual label of each site's name where the cue is absent, if the name occurs so."""
        names, holders = list(map(self.cue.name_without, self.sites)), set(self.holders)
        usual = {
            name: commonest_label([s for s in self.index.by_name.get(name, ()) if s not in holders])
            for name in set(names)
        }
        return {site: usual[name] for site, name in zip(self.sites, names, strict=True)}

    def rival(self, site: Site) -> str | None:
        """Another label that the corpus gives the site or its name."""
        labels = (site.gold, self.elsewhere[site])
        return next((label for label in labels if label not in (None, self.label)), None)

    @cached_property
    def contested(self) -> list[tuple[str, Site]]:
        return [(rival, site) for site in self.sites if (rival := self.rival(site))]

    @property
    def rules_from_afar(self) -> bool:
        """Whether words far away nearly always decide the label. A rival cue would fail there."""
        is_regular = len(self.sites) >= _RULE_SITES and self.precision >= _RULE_PRECISION
        return is_regular and isinstance(self.cue, ContextWords)


class SiteIndex:
    """Counts over all the sites of a corpus."""

    def __init__(self, sites: Sequence[Site]) -> None:
        self.sites = sites
        self.by_name: dict[str, list[Site]] = defaultdict(list)
        for site in sites:
            self.by_name[site.name].append(site)
        usual = {name: commonest_label(same) for name, same in self.by_name.items()}
        self._doubtful = {
            site
            for site in sites
            if site.gold not in (None, site.label) or usual[site.name] != site.label
        }
        self.totals = Counter(site.label for site in sites)
        self._doubtful_totals = Counter(site.label for site in self._doubtful)

    def candidates(self, with_tags: bool) -> list[Candidate]:
        """The cues, most promising first: in turn by their tie to a label and to its errors."""
        found = _occurrences(self.sites, _simple_cues)
        words = {cue.words[0]: cue for cue in found if isinstance(cue, ContextWords)}
        linked = (one.cue for one in self._ranked({cue: found[cue] for cue in words.values()}))
        paired = [*dict.fromkeys(cue.columns[0] for cue in linked)][:_PAIRED_WORDS]
        commonest = sorted(words, key=lambda word: -len(found[words[word]]))[:_COMMON_WORDS]
        paired += [*commonest, *_collocated_words(self.sites, list(words))]
        counts = {word: len(found[words[word]]) for word in paired}
        found |= _occurrences(self.sites, lambda site: _pairs(site, counts, with_tags))
        return self._ranked(self._without_names(found))

    def _without_names(self, found: dict[Cue, list[Site]]) -> dict[Cue, list[Site]]:
        """Drops parts of names that are no ordinary words, and endings that a longer one covers."""
        ordinary = {word for site in self.sites for word in site.context}
        longer: Counter[str] = Counter()
        for cue, sites in found.items():
            if isinstance(cue, Ending) and len(cue.letters) > ENDING_LENGTHS[0]:
                longer[cue.letters[1:]] = max(longer[cue.letters[1:]], len(sites))

        def is_kept(cue: Cue, sites: list[Site]) -> bool:
            if isinstance(cue, NameWord):
                at = sites[0].end - 1 if cue.is_last else sites[0].start
                return sites[0].folded[at] in ordinary
            if isinstance(cue, Ending):
                last_words = {site.folded[site.end - 1] for site in sites}
                covered = longer[cue.letters] >= 0.95 * len(sites)
                return len(last_words) >= _FEWEST_NAMES and not covered
            return True

        return {cue: sites for cue, sites in found.items() if is_kept(cue, sites)}

    def _ranked(self, found: dict[Cue, list[Site]]) -> list[Candidate]:
        counts = {cue: Counter(site.label for site in sites) for cue, sites in found.items()}
        scored = []
        for cue, sites in found.items():
            parts = [counts[part] for part in cue.parts() if part in counts]
            for label in (label for label, count in counts[cue].items() if count >= _FEWEST_NAMES):
                own = [site for site in sites if site.label == label]
                candidate = Candidate(cue, label, own, sites, self)
                scored.append((self._scores(candidate, parts), candidate))
        rankings = [
            [one for of, one in sorted(scored, key=lambda x: -x[0][by]) if of[by] > _LEAST_SCORE]
            for by in (0, 1)
        ]
        in_turn = filter(None, chain.from_iterable(zip_longest(*rankings)))
        return list({(one.cue, one.label): one for one in in_turn}.values())

    def _scores(self, candidate: Candidate, parts: Sequence[Counter[str]]) -> tuple[float, float]:
        """How surprising it is that so many of the cue's sites are doubtful, and have the label."""
        cue, label, sites = candidate.cue, candidate.label, candidate.sites
        # Mentions of one name, or in one sentence, are not independent evidence.
        hits = min(len({site.name for site in sites}), len({site.row for site in sites}))
        if hits < _FEWEST_NAMES:
            return 0, 0
        if isinstance(cue, Casing):
            # There are few, and each is common enough to hide a rule among its ordinary uses.
            return np.inf, 0
        trials = hits / candidate.precision
        if parts and all(len(sites) < _SAME_SUPPORT * part[label] for part in parts):
            # A pair that is rarer than its halves has to tell more than they do.
            return 0, _surprise(hits, trials, max(part[label] / part.total() for part in parts))
        doubtful = min(len({site.name for site in sites if site in self._doubtful}), hits)
        by_doubt = _surprise(doubtful, trials, self._doubtful_totals[label] / len(self.sites))
        return by_doubt, _surprise(hits, trials, self.totals[label] / len(self.sites))


def _occurrences(
    sites: Sequence[Site], cues_at: Callable[[Site], Iterable[_Key]]
) -> dict[Cue, list[Site]]:
    found: dict[_Key, list[Site]] = defaultdict(list)
    for site in sites:
        for key in cues_at(site):
            found[key].append(site)
    return {key[0](*key[1:]): own for key, own in found.items() if len(own) >= _FEWEST_NAMES}


def _simple_cues(site: Site) -> list[_Key]:
    kinds = (Casing,) if site.is_whole_text else (Casing, Neighbours, NameWord, Ending)
    words: list[_Key] = [(ContextWords, (word,)) for word in site.context]
    return words + [(kind, *arguments) for kind in kinds for arguments in kind.found_at(site)]


def _pairs(site: Site, counts: dict[str, int], with_tags: bool) -> list[_Key]:
    """Pairs of the words in `counts`, of which a long text gives only its rarest, and of tags."""
    present = [word for word in site.context if word in counts]
    rarest = sorted(present, key=counts.__getitem__)[:_PAIRED_IN_A_TEXT]
    found = _both_ways(ContextWords, [word for word in present if word in rarest])
    if with_tags:
        found += [(Tags, (tag,)) for tag in site.tags] + _both_ways(Tags, site.tags)
    return found


def _both_ways(kind: type[Cue], items: Sequence[str]) -> list[_Key]:
    """Each pair of the items in any order, and in the order that they have."""
    pairs = combinations(items, 2)
    return [key for pair in pairs for key in ((kind, min(pair, pair[::-1])), (kind, pair, True))]


def _collocated_words(sites: Sequence[Site], words: Sequence[str]) -> set[str]:
    """Words that come in pairs. Neither half of an ordered pair need go with any label."""
    column = {word: at for at, word in enumerate(words)}
    contexts = {site.row: site.context for site in sites}.values()
    cells = [(at, column[word]) for at, of in enumerate(contexts) for word in of if word in column]
    if not cells:
        return set()
    present = sparse.csr_array((np.ones(len(cells)), tuple(np.transpose(cells))))
    counts, together = present.sum(axis=0), sparse.triu(present.T @ present, k=1, format="coo")
    rarer = np.minimum(counts[together.row], counts[together.col])
    commoner = np.maximum(counts[together.row], counts[together.col])
    scores = _surprise(together.data, rarer, commoner / len(contexts))
    best = np.argsort(-scores, kind="stable")[:_COLLOCATIONS]
    return {words[at] for at in (*together.row[best], *together.col[best])}


def _surprise(hits: Any, trials: Any, chance: Any) -> Any:
    """The binomial log-likelihood ratio of the hits, or 0 below chance. Takes arrays too."""
    share = hits / trials
    divergence = special.rel_entr(share, chance) + special.rel_entr(1 - share, 1 - chance)
    return np.where(share > chance, trials * divergence, 0.0)
