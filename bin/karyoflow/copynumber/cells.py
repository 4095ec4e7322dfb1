"""Each cell's own profile: its clone's, with the events that only it has."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from karyoflow.copynumber.amplicons import MIN_VARIATION
from karyoflow.copynumber.confidence import EventPrior
from karyoflow.copynumber.departures import changed
from karyoflow.copynumber.events import Event
from karyoflow.copynumber.merging import MIN_CHANGE
from karyoflow.genome.bins import Bins
from karyoflow.model.coverage import NO_SPANS, TINY, Sums
from karyoflow.model.expectation import rate
from karyoflow.segment.breakpoints import min_event_bins
from karyoflow.segment.costs import PRIVATE_COST
from karyoflow.segment.depth import depth_scale
from karyoflow.segment.paths import Choices

# The changes of copy number that are tried, from none to the loss of every copy. An event's is then measured.
CHANGES = np.array([0, -1, 1, -2, 2, -3, 3, -6, 5, 8, 13, 22, 40, 80, 200, -9999])


@dataclass(frozen=True)
class CellProfile:
    starts: np.ndarray
    states: np.ndarray
    copies: np.ndarray  # the cell's own measurement of each segment
    events: list[Event]
    haplotype_a: np.ndarray | None = None


def event_support(cell: Sums, before: np.ndarray, after: np.ndarray, dispersion: float) -> float:
    """The log-likelihood ratio of the copies `after` an event to those `before`, from quasi-Poisson counts.

    Dispersion that comes from uneven amplification grows with the count, as in a negative binomial. The
    ratio under that model is taken where it is the lesser.
    """
    quasi_poisson = cell.observed @ np.log(after / before) - cell.expected @ (after - before)
    means = np.array([cell.expected @ before, cell.expected @ after]) + TINY
    shape = means[0] * dispersion / max(dispersion - 1, TINY)
    # This is Anscombe's transform, under which a negative binomial has a variance of 1.
    observed, expected = (
        2 * np.sqrt(shape) * np.arcsinh(np.sqrt(x / shape)) for x in (cell.observed.sum(), means)
    )
    misfit_before, misfit_after = (observed - expected) ** 2 / 2
    return float(min(quasi_poisson, misfit_before - misfit_after))


class Template:
    """A clone's states on bins, ready to be compared with each of its cells."""

    def __init__(self, grid: Bins, states: np.ndarray, levels: np.ndarray, variable: np.ndarray) -> None:
        """`levels` are what the cells agree on. `variable` marks amplicons in which each has its own."""
        self.grid, self.states, self.variable = grid, states.astype(np.int32), variable
        self.rates, self.levels = rate(states), rate(levels)
        height = np.maximum(states / max(np.median(states), 1), 1)
        self.dispersion = np.where(variable, np.inf, height).astype(np.float32)
        self.choices = Choices.of(
            rate(changed(np.arange(states.max() + 1)[:, None], CHANGES)), PRIVATE_COST * (CHANGES != 0)
        )
        self.starts = grid.runs(np.array([states, variable]))

    def departures(self, cell: Sums, weak: np.ndarray) -> list[slice]:
        """Where quasi-Poisson counts, expected per copy, leave the clone's levels.

        The spans `weak` were found on windows. They count where the bins show nothing clearer.
        """
        unbiased = cell.expecting(self.levels / self.rates)
        path, _ = self.choices.best_path(unbiased, self.states, self.grid.opens_contig)
        edges = np.r_[self.grid.runs(path), len(path)]
        spans = [(first, last) for first, last in pairwise(edges) if path[first]]
        spans += [(first, last) for _, first, last in weak if not path[first:last].any()]
        return [slice(*span) for span in sorted(spans) if span[1] - span[0] >= min_event_bins(self.grid)]

    def measure(self, cell: Sums, span: slice, dispersion: float) -> Event | None:
        """The event in a span, unless the cell is off by too little there."""
        here, base = cell[span], self.states[span]
        inherited = here.expected @ self.rates[span] / (here.expected.sum() + TINY)
        measured = float(here.total().ratio - inherited)
        if abs(measured) < max(MIN_CHANGE, MIN_VARIATION * inherited):
            return None
        change = -int(base.max()) if here.total().ratio < 0.5 else round(measured)
        states = changed(base, change)
        support = event_support(here, self.levels[span], rate(states), dispersion)
        return Event(span.start, span.stop, change, int(np.median(states)), support)

    def call(
        self, cell: Sums, dispersion: float, prior: EventPrior | None = None, weak: np.ndarray = NO_SPANS
    ) -> CellProfile:
        """The profile of one cell, (bins,). It has private events only if they have a `prior`."""
        steady, events = cell.discounted(dispersion * self.dispersion), []
        if prior:
            per_copy = steady.expecting(depth_scale(steady.expecting(self.levels)))
            measured = (self.measure(per_copy, span, dispersion) for span in self.departures(per_copy, weak))
            events = [event for event in measured if event and prior.believes(event)]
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
