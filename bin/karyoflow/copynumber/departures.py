"""How each cell departs from a clone's profile, and how likely such private events are in this sample."""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple, Self

import numpy as np
from scipy.special import xlogy

from karyoflow.copynumber.event_paths import best_events
from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.expectation import rate
from karyoflow.model.thresholds import MIN_BATCH_CELLS, SIGNIFICANT
from karyoflow.segment.depth import depth_scale

# A cell that needs events over more of its genome, and more of them, is not of the clone.
MAX_DEPARTURE, FEW_EVENTS = 0.25, 3
CLOSE_FIT = 0.1  # A rough cell or a doublet must fit all but this share of the genome to be believed.
# These changes are enough to score a cell by. No change is an event where the clone is a mixture.
COARSE_CHANGES = np.array([0, -1, 1, -2, 2, 20, -9999])


class Place(IntEnum):
    """Where an event may begin or end. Missegregation makes the ends of chromosomes and arms far likelier."""

    ANYWHERE = 0
    BREAKPOINT = auto()
    CENTROMERE = auto()
    TELOMERE = auto()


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
    return np.r_[
        np.select(kinds, [Place.TELOMERE, Place.CENTROMERE, Place.BREAKPOINT], Place.ANYWHERE), Place.TELOMERE
    ]


def spared_stretches(states: np.ndarray, windows: Segments) -> tuple[np.ndarray, np.ndarray]:
    """The first window and the stop of the trough or single-window peak around each window, or else -1.

    Such an event lies on one haplotype, and a later, broader event of that haplotype leaves it as it is.
    """
    first = windows.runs(states)
    stop, level = np.r_[first[1:], len(states)], states[first]
    is_inner = ~windows.opens_contig[first] & ~np.roll(windows.opens_contig[first], -1)
    is_trough = (level < np.roll(level, 1)) & (level < np.roll(level, -1))
    is_spared = is_inner & (is_trough | (stop - first == 1))
    return np.where(is_spared, first, -1).repeat(stop - first), np.where(is_spared, stop, -1).repeat(
        stop - first
    )


class PrivateEvents(NamedTuple):
    """Arrays of (events,)."""

    cell: np.ndarray
    first: np.ndarray  # window
    stop: np.ndarray  # one past the final window
    option: np.ndarray  # place in COARSE_CHANGES
    support: np.ndarray  # log-likelihood ratio

    @property
    def changing(self) -> Self:
        """The events that change their cell's state."""
        return self.where(COARSE_CHANGES[self.option] != 0)

    def where(self, chosen: np.ndarray) -> Self:
        return type(self)(*(column[chosen] for column in self))


@dataclass(frozen=True)
class EventRates:
    """How many private events a cell has, and their shares by the place of each end and by their change."""

    per_cell: float
    openings: np.ndarray  # (places,)
    closings: np.ndarray  # (places, places) given the opening
    changes: np.ndarray  # (len(COARSE_CHANGES),)

    @classmethod
    def unknown(cls) -> Self:
        even = np.full(len(Place), 1 / len(Place))
        return cls(
            1, even, np.tile(even, (len(Place), 1)), np.full(len(COARSE_CHANGES), 1 / len(COARSE_CHANGES))
        )

    @classmethod
    def measure(cls, events: PrivateEvents, places: np.ndarray, labels: np.ndarray) -> Self:
        """From the events of cells against their own clones. The least stable clone sets the rate."""

        def shares(kinds: np.ndarray, n_kinds: int) -> np.ndarray:
            return (np.bincount(kinds, minlength=n_kinds) + 1) / (len(kinds) + n_kinds)

        sizes = np.bincount(labels[labels >= 0])
        by_clone = np.bincount(labels[events.cell], minlength=len(sizes))
        at_least = (by_clone - SIGNIFICANT * np.sqrt(by_clone)) / sizes.clip(1)
        per_cell = at_least[sizes >= MIN_BATCH_CELLS].max(initial=(len(events.cell) + 1) / sizes.sum())
        opened, closed = places[events.first], places[events.stop]
        closings = np.array([shares(closed[opened == place], len(Place)) for place in Place])
        return cls(
            float(per_cell), shares(opened, len(Place)), closings, shares(events.option, len(COARSE_CHANGES))
        )

    def costs(self, places: np.ndarray) -> "EventCosts":
        """An event opens at any place of the genome, and closes at one on the same contig."""
        in_genome = np.bincount(places[:-1], minlength=len(Place)).clip(1)
        in_contig = np.maximum(in_genome / in_genome[Place.TELOMERE], 1)
        opening = -np.log(np.minimum(self.per_cell * self.openings / in_genome, 1))
        return EventCosts(
            places, opening[places], -np.log(self.closings / in_contig)[:, places], -np.log(self.changes)
        )


class EventCosts(NamedTuple):
    """The negative log prior of a private event is the sum of one of each."""

    places: np.ndarray  # (windows + 1,)
    opening: np.ndarray  # (windows + 1,)
    closing: np.ndarray  # (places, windows + 1) by the kind of place at which it opened
    change: np.ndarray  # (len(COARSE_CHANGES),)

    def of(self, events: PrivateEvents) -> np.ndarray:
        return (
            self.opening[events.first]
            + self.closing[self.places[events.first], events.stop]
            + self.change[events.option]
        )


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
        contrasts = offered - usual[:, None], np.log(offered / usual[:, None])
        spared = spared_stretches(states[self.segment], self.windows)
        ends_contig = np.roll(self.windows.opens_contig, -1)
        found, (log_terms, mean_terms) = best_events(
            observed, expected, scale, *contrasts, *self.costs, ends_contig, *spared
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

        changes, edges = events.changing, np.r_[self.windows.starts, len(self.windows.grid)]
        return Fit(score, by_cell(edges[changes.stop] - edges[changes.first], changes) / edges[-1], events)
