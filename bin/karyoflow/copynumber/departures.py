"""How each cell departs from a clone's profile, and how likely such private events are in this sample."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numba import njit
from scipy.special import xlogy

from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import TINY, Sums
from karyoflow.segment.departures import EVENT_COST, depth_scale
from karyoflow.segment.paths import rate

# A cell that needs events over more of its genome, and more of them, is not of the clone.
MAX_DEPARTURE, FEW_EVENTS = 0.25, 3
# These changes are enough to score a cell by. No change is an event where the clone is a mixture.
COARSE_CHANGES = np.array([0, -1, 1, -2, 2, 20, -9999])
MIN_RATE_CELLS = 20  # A smaller clone does not measure its own rate of events.

# Where an event may begin or end. Missegregation makes the ends of chromosomes and arms far likelier.
ANYWHERE, BREAKPOINT, CENTROMERE, TELOMERE = PLACES = range(4)


def changed(base: np.ndarray, change: np.ndarray | int) -> np.ndarray:
    """States after a change."""
    return np.maximum(base + change, 0)


def boundary_places(windows: Segments, segment: np.ndarray) -> np.ndarray:
    """The kind of place before each window, and after the last: (windows + 1,)."""
    kinds = [
        windows.opens_contig,
        windows.grid.follows_gap[windows.starts],
        np.diff(segment, prepend=-1) != 0,
    ]
    return np.r_[np.select(kinds, [TELOMERE, CENTROMERE, BREAKPOINT], ANYWHERE), TELOMERE]


class PrivateEvents(NamedTuple):
    """Arrays of (events,)."""

    cell: np.ndarray
    first: np.ndarray  # window
    stop: np.ndarray  # one past the final window
    option: np.ndarray  # place in COARSE_CHANGES
    support: np.ndarray  # log-likelihood ratio

    @property
    def clear(self) -> Self:
        """The events that would be called in their cell, and that change its state."""
        return self.where((self.support > EVENT_COST) & (COARSE_CHANGES[self.option] != 0))

    def where(self, chosen: np.ndarray) -> Self:
        return type(self)(*(column[chosen] for column in self))


@dataclass(frozen=True)
class EventRates:
    """How many private events a cell has, and their shares by the place of each end and by their change."""

    per_cell: float
    openings: np.ndarray  # (places,)
    closings: np.ndarray  # (places,)
    changes: np.ndarray  # (len(COARSE_CHANGES),)

    @classmethod
    def unknown(cls) -> Self:
        even = np.full(len(PLACES), 1 / len(PLACES))
        return cls(1, even, even, np.full(len(COARSE_CHANGES), 1 / len(COARSE_CHANGES)))

    @classmethod
    def measure(cls, events: PrivateEvents, places: np.ndarray, labels: np.ndarray) -> Self:
        """From the events of cells against their own clones. The least stable clone sets the rate."""

        def shares(kinds: np.ndarray, n_kinds: int) -> np.ndarray:
            return (np.bincount(kinds, minlength=n_kinds) + 1) / (len(kinds) + n_kinds)

        sizes = np.bincount(labels[labels >= 0])
        by_clone = np.bincount(labels[events.cell], minlength=len(sizes)) / sizes.clip(1)
        per_cell = by_clone[sizes >= MIN_RATE_CELLS].max(initial=(len(events.cell) + 1) / sizes.sum())
        ends = (shares(places[boundary], len(PLACES)) for boundary in (events.first, events.stop))
        return cls(float(per_cell), next(ends), next(ends), shares(events.option, len(COARSE_CHANGES)))

    def costs(self, places: np.ndarray) -> "EventCosts":
        """An event opens at any place of the genome, and closes at one on the same contig."""
        in_genome = np.bincount(places[:-1], minlength=len(PLACES)).clip(1)
        in_contig = np.maximum(in_genome / in_genome[TELOMERE], 1)
        opening = -np.log(np.minimum(self.per_cell * self.openings / in_genome, 1))
        return EventCosts(opening[places], -np.log(self.closings / in_contig)[places], -np.log(self.changes))


class EventCosts(NamedTuple):
    """The negative log prior of a private event is the sum of one of each."""

    opening: np.ndarray  # (windows + 1,)
    closing: np.ndarray  # (windows + 1,)
    change: np.ndarray  # (len(COARSE_CHANGES),)

    def of(self, events: PrivateEvents) -> np.ndarray:
        return self.opening[events.first] + self.closing[events.stop] + self.change[events.option]


@njit(cache=True, nogil=True, fastmath=True)
def _viterbi(
    observed: np.ndarray,
    expected: np.ndarray,
    scale: np.ndarray,
    extra_rate: np.ndarray,
    log_ratio: np.ndarray,
    opening: np.ndarray,
    closing: np.ndarray,
    change: np.ndarray,
    ends_contig: np.ndarray,
    may_stay: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The cells' best events, (4, events), and what each adds to the likelihood's two terms, (2, events)."""
    n_cells, n_windows = observed.shape
    events, terms = [(0, 0, 0, 0)], [(0.0, 0.0)]  # The first entries only tell Numba the types.
    lead = np.empty(len(change))  # of the best path that is inside each kind of event
    began = np.zeros(len(change), np.int64)
    closed_option, closed_began = np.empty(n_windows, np.int64), np.empty(n_windows, np.int64)
    for cell in range(n_cells):
        outside = 0.0
        lead[:] = -1e30
        for window in range(n_windows):
            count, mean = observed[cell, window], expected[cell, window] * scale[cell]
            entering, best, leader = outside - opening[window], -1e30, 0
            for option in range(len(change)):
                if entering - change[option] > lead[option]:
                    lead[option], began[option] = entering - change[option], window
                gain = count * log_ratio[window, option] - mean * extra_rate[window, option]
                lead[option] += max(gain, 0.0) if may_stay[window] else gain
                if lead[option] > best:
                    best, leader = lead[option], option
            closed_option[window] = -1
            if best - closing[window + 1] > outside:
                outside = best - closing[window + 1]
                closed_option[window], closed_began[window] = leader, began[leader]
            if ends_contig[window]:
                lead[:] = -1e30
        window = n_windows - 1
        while window >= 0:
            if closed_option[window] >= 0:
                first, option, log_term, mean_term = closed_began[window], closed_option[window], 0.0, 0.0
                for inside in range(first, window + 1):
                    gained = observed[cell, inside] * log_ratio[inside, option]
                    paid = expected[cell, inside] * scale[cell] * extra_rate[inside, option]
                    if gained > paid or not may_stay[inside]:
                        log_term, mean_term = log_term + gained, mean_term + paid
                events.append((cell, first, window + 1, option))
                terms.append((log_term, mean_term))
                window = first
            window -= 1
    return np.array(events)[1:].T, np.array(terms)[1:].T


@dataclass(frozen=True)
class Fit:
    """How well one profile explains each of some cells, once each may have events of its own."""

    score: np.ndarray  # (cells,) log-likelihood less the cost of those events
    departed: np.ndarray  # (cells,) the share of the genome that they cover
    events: PrivateEvents

    @property
    def belongs(self) -> np.ndarray:
        """Whether each cell can count as one of this profile's."""
        n_events = np.bincount(self.events.clear.cell, minlength=len(self.score))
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
        contrasts = offered - usual[:, None], np.log(offered / usual[:, None])
        # A focal variant lies on one haplotype, and a broad event of the other leaves it as it is.
        may_stay = np.bincount(self.segment)[self.segment] == 1
        ends_contig = np.roll(self.windows.opens_contig, -1)
        found, (log_terms, mean_terms) = _viterbi(
            observed, expected, scale, *contrasts, *self.costs, ends_contig, may_stay
        )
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

        clear, edges = events.clear, np.r_[self.windows.starts, len(self.windows.grid)]
        return Fit(score, by_cell(edges[clear.stop] - edges[clear.first], clear) / edges[-1], events)
