"""Every cell scored against every clone, and the clones that those scores support."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from karyoflow.alleles.scores import CloneAlleles
from karyoflow.copynumber import doublets
from karyoflow.copynumber.amplicons import amplicon_dispersion, variable_amplicons
from karyoflow.copynumber.departures import WindowedCells
from karyoflow.copynumber.event_rates import EventRates, PrivateEvents, boundary_places
from karyoflow.copynumber.evidence import Evidence
from karyoflow.copynumber.levels import typical_levels
from karyoflow.copynumber.merging import (
    MAX_CELL_EVIDENCE,
    difference_costs,
    posterior,
    supported_clones,
    through_relatives,
)
from karyoflow.copynumber.ploidy import contradicts
from karyoflow.copynumber.profiles import Profiles
from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import Sums
from karyoflow.model.thresholds import WINDOW_BP
from karyoflow.segment.costs import PRIVATE_COST


def chosen_clones(probability: np.ndarray, placed: np.ndarray | None) -> np.ndarray:
    """Each cell's likeliest of (cells, clones), unless it is `placed` in one."""
    return probability.argmax(1) if placed is None else np.where(placed >= 0, placed, probability.argmax(1))


@dataclass(frozen=True)
class Clones:
    """Profiles, and how each cell stands to them."""

    profiles: Profiles
    levels: np.ndarray  # (clones, segments) the states, or what the cells agree on instead
    variable: np.ndarray  # (segments,) amplicons that differ from cell to cell
    posterior: np.ndarray  # (cells, clones)
    belongs: np.ndarray  # (cells,) whether the likeliest clone is near enough
    departed: np.ndarray  # (cells,) the share of the genome that differs from it
    events: PrivateEvents  # of each cell against it
    windows: Segments  # on which those were found
    places: np.ndarray  # (windows + 1,) the kinds of place at which those events may end
    doublet_score: np.ndarray
    doublet_ploidy: np.ndarray
    alleles: CloneAlleles | None
    placed: np.ndarray | None = None  # (cells,) the clone in which curation keeps each cell, or -1

    def __len__(self) -> int:
        return len(self.profiles)

    @cached_property
    def best(self) -> np.ndarray:
        return chosen_clones(self.posterior, self.placed)

    @cached_property
    def event_spans(self) -> np.ndarray:
        """The cell, the first bin and the stop of each of `events`: (events, 3)."""
        edges = np.r_[self.windows.starts, len(self.windows.grid)]
        return np.c_[self.events.cell, edges[self.events.first], edges[self.events.stop]]

    def by_size(self, cells: np.ndarray) -> Self:
        """With the clones in order of how many of `cells` they hold, and then of ploidy."""
        sizes = np.bincount(self.best[cells], minlength=len(self))
        order = np.lexsort((self.profiles.ploidy, -sizes))
        return replace(
            self,
            profiles=self.profiles.only(order),
            levels=self.levels[order],
            posterior=self.posterior[:, order],
            alleles=self.alleles.only(order) if self.alleles else None,
        )

    @property
    def doublet(self) -> np.ndarray:
        return self.doublet_score > PRIVATE_COST  # One private event could not account for so much.


def windowed_cells(
    counts: Sums, windows: Segments, profiles: Profiles, variable: np.ndarray, rates: EventRates
) -> WindowedCells:
    """Quasi-Poisson `counts`, (cells, windows), ready to be scored against any of `profiles`."""
    segment = profiles.segments.at(windows.starts)
    counts = counts.discounted(amplicon_dispersion(profiles, variable)[segment])
    return WindowedCells(counts, windows, segment, rates.costs(boundary_places(windows, segment)))


def assign(
    evidence: Evidence,
    profiles: Profiles,
    alleles: CloneAlleles | None,
    labels: np.ndarray,
    given_ploidy: np.ndarray,
    rates: EventRates,
    wanted: int | None,
    threads: int,
    placed: np.ndarray | None = None,
) -> Clones:
    """Reassign the cells whose `labels` made `profiles`, and place those labelled -1 too.

    With `placed`, every clone is kept, and so is every cell in the clone that this gives it.
    """
    windows, counts = evidence.on_windows(profiles, WINDOW_BP)
    segment = profiles.segments.at(windows.starts)
    variable = variable_amplicons(counts, labels, profiles, segment)
    cells = windowed_cells(counts, windows, profiles, variable, rates)
    counts, places = cells.counts, cells.costs.places

    is_summed = doublets.summed_clones(profiles, np.bincount(labels[labels >= 0]))
    single = np.flatnonzero(~is_summed | (placed is not None))
    levels = typical_levels(counts[labels >= 0], labels[labels >= 0], segment, profiles.states)[single]
    profiles, alleles = profiles.only(single), alleles.only(single) if alleles else None
    with ThreadPoolExecutor(threads) as pool:
        fits = list(pool.map(cells.fit, profiles.states, levels))
    scores, belongs, departed = (
        np.array([getattr(fit, name) for fit in fits]).T for name in ("score", "belongs", "departed")
    )
    scores += alleles.scores() if alleles else 0
    private_costs = difference_costs(profiles, levels, variable, alleles, min(rates.per_cell, 1))
    scores = through_relatives(scores, private_costs)

    # A cell that is near no clone stays in its group, which may be a mixture that is yet to be split.
    stays = (labels[:, None] == single) & ~belongs.any(axis=1, keepdims=True)
    is_ruled_out = contradicts(given_ploidy[:, None], profiles.ploidy)
    preference = scores + MAX_CELL_EVIDENCE * stays - MAX_CELL_EVIDENCE * is_ruled_out
    costs = difference_costs(profiles, levels, variable, alleles)
    kept = supported_clones(preference[np.isin(labels, single)], costs, wanted) if placed is None else single
    profiles, probability = profiles.only(kept), posterior(preference[:, kept])
    best = kept[chosen_clones(probability, placed)]
    chosen = np.arange(len(labels)), best

    own = [fits[clone].events.where(best[fits[clone].events.cell] == clone) for clone in kept]
    events = PrivateEvents(*map(np.concatenate, zip(*own, strict=True)))
    alleles = alleles.only(kept) if alleles else None
    odds, pair_ploidy = doublets.doublet_fits(cells, profiles, alleles, scores[:, kept].max(1))
    return Clones(
        profiles,
        levels[kept],
        variable,
        probability,
        belongs[chosen],
        departed[chosen],
        events,
        windows,
        places,
        odds,
        pair_ploidy,
        alleles,
        placed,
    )
