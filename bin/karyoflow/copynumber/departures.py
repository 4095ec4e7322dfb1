"""How each cell departs from a clone's profile."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from karyoflow.copynumber.event_paths import EventModel, best_events
from karyoflow.copynumber.event_rates import (
    COARSE_CHANGES,
    EventCosts,
    PrivateEvents,
)
from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.expectation import rate
from karyoflow.segment.depth import depth_scale

# A cell that needs events over more of its genome, and more of them, is not of the clone.
MAX_DEPARTURE, FEW_EVENTS = 0.25, 3
CLOSE_FIT = 0.1  # A rough cell or a doublet must fit all but this share of the genome to be believed.


def changed(base: np.ndarray, change: np.ndarray | int) -> np.ndarray:
    """States after a change."""
    return np.maximum(base + change, 0)


def spared_stretches(states: np.ndarray, windows: Segments) -> tuple[np.ndarray, np.ndarray]:
    """The first window and the stop of the trough or single-window peak around each window, or else -1.

    Such an event lies on one haplotype, and a later, broader event of that haplotype leaves it as it is.
    """
    first = windows.runs(states)
    stop, level = np.r_[first[1:], len(states)], states[first]
    is_inner = ~windows.opens_contig[first] & ~np.roll(windows.opens_contig[first], -1)
    is_trough = (level < np.roll(level, 1)) & (level < np.roll(level, -1))
    is_spared = is_inner & (is_trough | (stop - first == 1))
    spared_from, spared_to = np.where(is_spared, [first, stop], -1).repeat(stop - first, axis=1)
    return spared_from, spared_to


@dataclass(frozen=True)
class Fit:
    """How well one profile explains each of some cells, once each may have events of its own."""

    score: np.ndarray  # (cells,) log-likelihood less the cost of those events
    departed: np.ndarray  # (cells,) the share of the genome that they cover
    events: PrivateEvents

    @property
    def belongs(self) -> np.ndarray:
        """Whether each cell can count as one of this profile's."""
        n_events = np.bincount(self.events.changing.cell, minlength=len(self.score))
        return (self.departed < MAX_DEPARTURE) | (n_events <= FEW_EVENTS)


@dataclass(frozen=True)
class WindowedCells:
    """Quasi-Poisson counts of cells on windows that divide the clones' segments."""

    counts: Sums  # (cells, windows)
    windows: Segments
    segment: np.ndarray  # (windows,)
    costs: EventCosts

    def fit(self, states: np.ndarray, levels: np.ndarray | None = None) -> Fit:
        """Explain the cells by a profile, (segments,). Where `levels` differ from `states`, they hold."""
        usual = rate(states if levels is None else levels)[self.segment]
        offered = rate(changed(states[:, None], COARSE_CHANGES))[self.segment]
        observed, expected = self.counts.observed, self.counts.expected
        scale = depth_scale(self.counts.expecting(usual)).astype(float)
        model = EventModel(
            offered - usual[:, None],
            np.log(offered / usual[:, None]),
            np.roll(self.windows.opens_contig, -1),
            *spared_stretches(states[self.segment], self.windows),
        )
        found, (log_terms, mean_terms) = best_events(observed, expected, scale, model, self.costs)
        events = PrivateEvents(found[0], found[1], found[2], found[3], support=log_terms - mean_terms)

        def by_cell(values: np.ndarray, of: PrivateEvents = events) -> np.ndarray:
            return np.bincount(of.cell, values, len(scale))

        # The depth is fitted again, given the events. An error in it would favour one profile by chance.
        fragments = observed.sum(1, dtype=float)
        total = np.einsum("cw,w->c", expected, usual, dtype=float) + by_cell(mean_terms) / scale
        score = np.einsum("cw,w->c", observed, np.log(usual), dtype=float) + xlogy(
            fragments, fragments / (total + TINY)
        )
        score += by_cell(log_terms - self.costs.of(events))

        changes, edges = events.changing, np.r_[self.windows.starts, len(self.windows.grid)]
        return Fit(score, by_cell(edges[changes.stop] - edges[changes.first], changes) / edges[-1], events)
