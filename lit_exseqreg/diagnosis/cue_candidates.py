"""Which cues are worth an experiment: those that go with a label, or with its doubtful cases."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, zip_longest
from typing import Any, NamedTuple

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


class Candidate(NamedTuple):
    """A cue, a label that it may cause, and the sites that have both.

    Attributes:
        precision: Their share of all the sites that have the cue.
    """

    cue: Cue
    label: str
    sites: list[Site]
    precision: float


class SiteIndex:
    """Counts over all the sites of a corpus."""

    def __init__(self, sites: Sequence[Site]) -> None:
        self.sites = sites
        self._by_name: dict[str, list[Site]] = defaultdict(list)
        for site in sites:
            self._by_name[site.name].append(site)
        usual = {name: commonest_label(same) for name, same in self._by_name.items()}
        self._doubtful = {
            site
            for site in sites
            if site.gold not in (None, site.label) or usual[site.name] != site.label
        }
        self._totals = Counter(site.label for site in sites)
        self._doubtful_totals = Counter(site.label for site in self._doubtful)

    def labels_elsewhere(self, sites: Sequence[Site], cue: Cue) -> dict[Site, str | None]:
        """The usual label of each site's name where the cue is absent, if the name occurs so."""
        usual = {
            name: commonest_label(one for one in self._by_name.get(name, ()) if not cue.is_at(one))
            for name in set(map(cue.name_without, sites))
        }
        return {site: usual[cue.name_without(site)] for site in sites}

    def base_rate(self, candidate: Candidate) -> float:
        """The share of the other entities that have the candidate's label."""
        own, entities = len(candidate.sites), len(self.sites) - self._totals[OUTSIDE]
        return (self._totals[candidate.label] - own) / max(entities - own, 1)

    @staticmethod
    def ruled_sites(candidates: Iterable[Candidate]) -> set[Site]:
        """Sites whose label nearly always follows from words far away. A rival cue fails there."""
        return {
            site
            for cue, _, sites, precision in candidates
            if isinstance(cue, ContextWords)
            and len(sites) >= _RULE_SITES
            and precision >= _RULE_PRECISION
            for site in sites
        }

    def candidates(self, with_tags: bool) -> list[Candidate]:
        """The cues, most promising first: in turn by their tie to a label and to its errors."""
        found = _occurrences((cue, site) for site in self.sites for cue in self._simple_cues(site))
        words = {cue.words[0]: cue for cue in found if isinstance(cue, ContextWords)}
        linked = (one.cue for one in self._ranked({cue: found[cue] for cue in words.values()}))
        paired = [*dict.fromkeys(cue.columns[0] for cue in linked)][:_PAIRED_WORDS]
        commonest = sorted(words, key=lambda word: -len(found[words[word]]))[:_COMMON_WORDS]
        paired += [*commonest, *_collocated_words(self.sites, list(words))]
        counts = {word: len(found[words[word]]) for word in paired}
        found |= _occurrences(
            (cue, site) for site in self.sites for cue in _pairs(site, counts, with_tags)
        )
        return self._ranked(self._without_names(found))

    def _simple_cues(self, site: Site) -> Iterator[Cue]:
        yield from (ContextWords((word,)) for word in site.context)
        yield from Casing.at(site)
        if not site.is_whole_text:
            yield from chain(Neighbours.at(site), NameWord.at(site), Ending.at(site))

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
                candidate = Candidate(cue, label, own, len(own) / len(sites))
                scored.append((self._scores(candidate, parts), candidate))
        rankings = [
            [one for of, one in sorted(scored, key=lambda x: -x[0][by]) if of[by] > _LEAST_SCORE]
            for by in (0, 1)
        ]
        in_turn = filter(None, chain.from_iterable(zip_longest(*rankings)))
        return list({(one.cue, one.label): one for one in in_turn}.values())

    def _scores(self, candidate: Candidate, parts: Sequence[Counter[str]]) -> tuple[float, float]:
        """How surprising it is that so many of the cue's sites are doubtful, and have the label."""
        cue, label, sites, precision = candidate
        # Mentions of one name, or in one sentence, are not independent evidence.
        hits = min(len({site.name for site in sites}), len({site.row for site in sites}))
        if hits < _FEWEST_NAMES:
            return 0, 0
        if isinstance(cue, Casing):
            # There are few, and each is common enough to hide a rule among its ordinary uses.
            return np.inf, 0
        trials = hits / precision
        if parts and all(len(sites) < _SAME_SUPPORT * part[label] for part in parts):
            # A pair that is rarer than its halves has to tell more than they do.
            return 0, _surprise(hits, trials, max(part[label] / part.total() for part in parts))
        doubtful = min(len({site.name for site in sites if site in self._doubtful}), hits)
        by_doubt = _surprise(doubtful, trials, self._doubtful_totals[label] / len(self.sites))
        return by_doubt, _surprise(hits, trials, self._totals[label] / len(self.sites))


def _occurrences(pairs: Iterable[tuple[Cue, Site]]) -> dict[Cue, list[Site]]:
    found: dict[Cue, list[Site]] = defaultdict(list)
    for cue, site in pairs:
        found[cue].append(site)
    return {cue: sites for cue, sites in found.items() if len(sites) >= _FEWEST_NAMES}


def _pairs(site: Site, counts: dict[str, int], with_tags: bool) -> Iterator[Cue]:
    """Pairs of the words in `counts`, of which a long text gives only its rarest, and of tags."""
    present = [word for word in site.context if word in counts]
    rarest = sorted(present, key=counts.__getitem__)[:_PAIRED_IN_A_TEXT]
    for pair in combinations([word for word in present if word in rarest], 2):
        yield from (ContextWords(tuple(sorted(pair))), ContextWords(pair, ordered=True))
    if with_tags:
        yield from (Tags((tag,)) for tag in site.tags)
        for pair in combinations(site.tags, 2):
            yield from (Tags(tuple(sorted(pair))), Tags(pair, ordered=True))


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
