"""How one cell departs from a clone's profile."""

from dataclasses import dataclass

import numpy as np

from karyoflow.genome.bins import changes
from karyoflow.model.coverage import TINY, Sums
from karyoflow.segment.departures import EVENT_COST, depth_scale
from karyoflow.segment.paths import Choices, rate

MAX_DEPARTURE, FEW_EVENTS = 0.25, 3  # a cell that needs more of both is not of the clone

COARSE_CHANGES = np.array([0, -1, 1, -2, 2, 20, -9999])  # enough to score a cell by


def changed(base: np.ndarray, change: np.ndarray | int) -> np.ndarray:
    """States after a change."""
    return np.maximum(base + change, 0)


@dataclass(frozen=True)
class Fit:
    """How well one profile explains each of some cells, once each may have events of its own."""

    score: np.ndarray  # (cells,) log-likelihood less the cost of those events
    departed: np.ndarray  # (cells,) the share of the genome that they cover
    events: np.ndarray  # (cells,)

    @property
    def belongs(self) -> np.ndarray:
        """Whether each cell can count as one of this profile's."""
        return (self.departed < MAX_DEPARTURE) | (self.events <= FEW_EVENTS)


@dataclass(frozen=True)
class WindowedCells:
    """Quasi-Poisson counts of cells on windows that divide the clones' segments."""

    counts: Sums  # (cells, windows)
    segment: np.ndarray  # (windows,)
    opens_contig: np.ndarray  # (windows,)

    def fit(self, states: np.ndarray, levels: np.ndarray | None = None) -> Fit:
        """Explain the cells by a profile, (segments,). Where `levels` differ from `states`, they hold."""
        usual = rate(states if levels is None else levels)
        offered = rate(changed(states[:, None], COARSE_CHANGES))
        choices = Choices.of(np.c_[usual, offered], np.r_[0, np.full(len(COARSE_CHANGES), EVENT_COST)])
        scale = depth_scale(self.counts.expecting(usual[self.segment]))
        score, departed, events = np.empty((3, len(scale)))
        for index in range(len(scale)):
            cell = self.counts[index].expecting(scale[index])
            path, score[index] = choices.best_path(cell, self.segment, self.opens_contig)
            departed[index] = cell.expected[path != 0].sum() / (cell.expected.sum() + TINY)
            events[index] = np.count_nonzero(path[changes(path, self.opens_contig)])
        return Fit(score + self.counts.observed.sum(1, dtype=float) * np.log(scale), departed, events)
