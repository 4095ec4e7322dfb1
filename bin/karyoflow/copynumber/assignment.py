"""Every cell scored against every clone, and the clones that those scores support."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from karyoflow.copynumber import doublets
from karyoflow.copynumber.amplicons import amplicon_dispersion, variable_amplicons
from karyoflow.copynumber.departures import EventRates, PrivateEvents, WindowedCells, boundary_places
from karyoflow.copynumber.evidence import Evidence
from karyoflow.copynumber.merging import posterior, supported_clones
from karyoflow.copynumber.profiles import MIN_MIXTURE, Profiles
from karyoflow.model.coverage import TINY, Sums
from karyoflow.segment.departures import depth_scale
from karyoflow.segment.paths import rate

AGREEING = 0.5  # A majority of the cells decides.
SCORING_BP = 1_000_000  # windows within the segments; a private event is placed to within one
PLOIDY_MISMATCH = 1.35  # between a cell's given ploidy and a clone's
DECISIVE = 1000.0  # log-likelihood that outweighs any number of private events


@dataclass(frozen=True)
class Clones:
    """Profiles, and how each cell stands to them."""

    profiles: Profiles
    variable: np.ndarray  # (segments,) amplicons that differ from cell to cell
    posterior: np.ndarray  # (cells, clones)
    belongs: np.ndarray  # (cells,) whether the likeliest clone is near enough
    departed: np.ndarray  # (cells,) the share of the genome that differs from it
    events: PrivateEvents  # of each cell against it
    places: np.ndarray  # (windows + 1,) the kinds of place at which those events may end
    doublet_score: np.ndarray
    doublet_ploidy: np.ndarray

    def __len__(self) -> int:
        return len(self.profiles)

    @cached_property
    def best(self) -> np.ndarray:
        return self.posterior.argmax(1)

    def by_size(self, cells: np.ndarray) -> Self:
        """With the clones in order of how many of `cells` they hold, and then of ploidy."""
        sizes = np.bincount(self.best[cells], minlength=len(self))
        order = np.lexsort((self.profiles.ploidy, -sizes))
        return replace(self, profiles=self.profiles.only(order), posterior=self.posterior[:, order])

    @property
    def doublet(self) -> np.ndarray:
        return self.doublet_score > doublets.MIN_DOUBLET_SCORE


def typical_levels(cells: Sums, labels: np.ndarray, segment: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The `states` of (clones, segments), but the measured level where most of `cells` lie nearer that.

    A level between whole numbers is bias if the cells agree on it, and a subclone if they fall on both sides.
    Clones with one state share its level, so that only their events tell them apart.
    """
    own = states[labels]
    cells = cells.expecting(depth_scale(cells.expecting(rate(own)[:, segment]))[:, None])
    cells, levels = cells.merge(np.flatnonzero(np.diff(segment, prepend=-1))), states.astype(float)
    for state in np.unique(states):
        here = (own == state).any(axis=0)
        have, counts = own[:, here] == state, cells[:, here]
        pooled = counts.discounted(np.where(have, 1, np.inf)).total()
        is_off = np.abs(pooled.ratio - state) > MIN_MIXTURE + 3 * np.sqrt(
            rate(pooled.ratio) / (pooled.expected + TINY)
        )
        is_nearer = np.abs(counts.ratio - pooled.ratio) < np.abs(counts.ratio - state)
        is_agreed = is_off & ((is_nearer & have).sum(axis=0) > AGREEING * have.sum(axis=0))
        levels[:, here] = np.where(is_agreed & (states[:, here] == state), pooled.ratio, levels[:, here])
    return levels


def assign(
    evidence: Evidence,
    profiles: Profiles,
    labels: np.ndarray,
    given_ploidy: np.ndarray,
    rates: EventRates,
    wanted: int | None,
    threads: int,
) -> Clones:
    """Reassign the cells whose `labels` made `profiles`, and place those labelled -1 too."""
    windows, counts = evidence.on_windows(profiles, SCORING_BP)
    segment = profiles.segments.at(windows.starts)
    variable = variable_amplicons(counts, labels, profiles, segment)
    places = boundary_places(windows, segment)
    counts = counts.discounted(amplicon_dispersion(profiles, variable)[segment])
    cells = WindowedCells(counts, windows, segment, rates.costs(places))

    single = np.flatnonzero(~doublets.summed_clones(profiles, np.bincount(labels[labels >= 0])))
    levels = typical_levels(counts[labels >= 0], labels[labels >= 0], segment, profiles.states)[single]
    profiles = profiles.only(single)
    with ThreadPoolExecutor(threads) as pool:
        fits = list(pool.map(cells.fit, profiles.states, levels))
    scores, belongs, departed = (
        np.array([getattr(fit, name) for fit in fits]).T for name in ("score", "belongs", "departed")
    )

    # A cell that is near no clone stays in its group, which may be a mixture that is yet to be split.
    stays = (labels[:, None] == single) & ~belongs.any(axis=1, keepdims=True)
    contradicts = np.abs(np.log(given_ploidy[:, None] / profiles.ploidy)) > np.log(PLOIDY_MISMATCH)
    preference = scores + DECISIVE * stays - DECISIVE * contradicts
    kept = supported_clones(preference[np.isin(labels, single)], profiles, levels, variable, wanted)
    profiles, probability = profiles.only(kept), posterior(preference[:, kept])
    best = kept[probability.argmax(1)]
    chosen = np.arange(len(labels)), best

    own = [fits[clone].events.where(best[fits[clone].events.cell] == clone) for clone in kept]
    events = PrivateEvents(*map(np.concatenate, zip(*own, strict=True)))
    odds, pair_ploidy = doublets.doublet_fits(cells, profiles, scores[:, kept].max(1))
    return Clones(
        profiles, variable, probability, belongs[chosen], departed[chosen], events, places, odds, pair_ploidy
    )
