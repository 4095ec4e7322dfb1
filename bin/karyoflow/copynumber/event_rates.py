"""Private events on windows, and how likely each kind is in this sample."""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple, Self

import numpy as np

from karyoflow.genome.segments import Segments
from karyoflow.model.thresholds import MIN_BATCH_CELLS, SIGNIFICANT

# These changes are enough to score a cell by. No change is an event where the clone is a mixture.
COARSE_CHANGES = np.array([0, -1, 1, -2, 2, 20, -9999])


class Place(IntEnum):
    """Where an event may begin or end. Missegregation makes the ends of chromosomes and arms far likelier."""

    ANYWHERE = 0
    BREAKPOINT = auto()
    CENTROMERE = auto()
    TELOMERE = auto()


def boundary_places(windows: Segments, segment: np.ndarray) -> np.ndarray:
    """The kind of place before each window, and after the last: (windows + 1,)."""
    kinds = [
        windows.opens_contig,
        windows.grid.follows_gap[windows.starts],
        np.diff(segment, prepend=-1) != 0,
    ]
    places = np.select(kinds, [Place.TELOMERE, Place.CENTROMERE, Place.BREAKPOINT], Place.ANYWHERE)
    return np.r_[places, Place.TELOMERE]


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
        changes = np.full(len(COARSE_CHANGES), 1 / len(COARSE_CHANGES))
        return cls(1, even, np.tile(even, (len(Place), 1)), changes)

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

    def costs(self, places: np.ndarray) -> EventCosts:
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
