"""Each cell's own profile: its clone's, with the events that only it has."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from karyoflow.copynumber.departures import changed
from karyoflow.copynumber.events import Event
from karyoflow.copynumber.merging import MIN_CHANGE
from karyoflow.genome.bins import Bins
from karyoflow.model.coverage import TINY, Sums
from karyoflow.segment.breakpoints import min_event_bins
from karyoflow.segment.departures import EVENT_COST, depth_scale
from karyoflow.segment.paths import Choices, rate

# The changes of copy number that are tried, from none to the loss of every copy. An event's is then measured.
CHANGES = np.array([0, -1, 1, -2, 2, -3, 3, -6, 5, 8, 13, 22, 40, 80, 200, -9999])
MIN_RELATIVE_CHANGE = 0.12  # the same for high copy numbers


@dataclass(frozen=True)
class CellProfile:
    starts: np.ndarray
    states: np.ndarray
    copies: np.ndarray  # the cell's own measurement of each segment
    events: list[Event]


class Template:
    """A clone's states on bins, ready to be compared with each of its cells."""

    def __init__(self, grid: Bins, states: np.ndarray, variable: np.ndarray) -> None:
        """`variable` marks the bins of amplicons in which each cell has a value of its own."""
        self.grid, self.states, self.variable = grid, states.astype(np.int32), variable
        self.rates = rate(states)
        height = np.maximum(states / max(np.median(states), 1), 1)
        self.dispersion = np.where(variable, np.inf, height).astype(np.float32)
        self.choices = Choices.of(
            rate(changed(np.arange(states.max() + 1)[:, None], CHANGES)), EVENT_COST * (CHANGES != 0)
        )
        self.starts = grid.runs(np.array([states, variable]))

    def private_events(self, cell: Sums) -> list[Event]:
        """The departures of quasi-Poisson counts, expected per copy, that outweigh their cost."""
        path, _ = self.choices.best_path(cell, self.states, self.grid.opens_contig)
        starts = self.grid.runs(path)
        events = []
        for first, length in zip(starts, self.grid.lengths(starts), strict=True):
            if path[first] == 0 or length < min_event_bins(self.grid):
                continue
            span = slice(first, first + length)
            here, base = cell[span], self.states[span]
            inherited = here.expected @ self.rates[span] / (here.expected.sum() + TINY)
            measured = float(here.total().ratio - inherited)
            if abs(measured) < max(MIN_CHANGE, MIN_RELATIVE_CHANGE * inherited):
                continue
            change = -int(base.max()) if CHANGES[path[first]] == CHANGES.min() else round(measured)
            new, old = rate(changed(base, change)), self.rates[span]
            odds = here.observed @ np.log(new / old) - here.expected @ (new - old)
            copy_number = int(np.median(changed(base, change)))
            events.append(Event(first, first + length, change, copy_number, float(expit(odds - EVENT_COST))))
        return events

    def call(self, cell: Sums, dispersion: float, own_events: bool) -> CellProfile:
        """The profile of one cell, (bins,). Without `own_events` it has the clone's states."""
        steady = cell.discounted(dispersion * self.dispersion)
        scale = depth_scale(steady.expecting(self.rates))
        events = self.private_events(steady.expecting(scale)) if own_events else []
        edges = [edge for event in events for edge in (event.first, event.last) if edge < len(self.grid)]
        starts = np.union1d(self.starts, np.array(edges, int))
        states = self.states[starts]
        for event in events:
            inside = (starts >= event.first) & (starts < event.last)
            states[inside] = changed(states[inside], event.change)

        scale = steady.merge(starts).expecting(rate(states)).total().ratio + TINY
        copies = cell.merge(starts).ratio / scale
        states = np.where(self.variable[starts], np.rint(copies), states)
        return CellProfile(starts, states.clip(max=np.iinfo(np.int16).max).astype(np.int16), copies, events)


def detection_limit_bp(
    per_copy: float, ploidy: float, cost: float, bias_variance: np.ndarray, grid: Bins
) -> float:
    """The shortest gain of one copy that would be found half of the time. NaN if none would.

    `per_copy` is the quasi-Poisson count of one copy in one bin, and `bias_variance` is by length in bins.
    """
    lengths = np.arange(1, len(bias_variance) + 1)
    level = max(round(ploidy), 1) + 0.5
    odds = 0.5 / (level / (per_copy * lengths + TINY) + level**2 * bias_variance)
    found = lengths[(odds >= cost) & (lengths >= min_event_bins(grid))]
    return float(found[0] * grid.bin_bp) if len(found) else np.nan
