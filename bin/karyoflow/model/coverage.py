"""Observed and expected fragments, summed over windows of bins or over groups of cells."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numba import njit
from scipy import sparse

from karyoflow.genome.bins import Bins
from karyoflow.model.expectation import GC_GRID, Expectation
from karyoflow.model.thresholds import MIN_CELLS
from karyoflow.store.chunks import BLOCK_CELLS

TINY = 1e-9
# A cell has a pile-up where it exceeds what its group predicts by this factor and this many fragments.
PILE_UP_FOLD, PILE_UP_FRAGMENTS = 4, 12
NO_SPANS = np.zeros((0, 3), int)


@dataclass(frozen=True)
class Sums:
    """Observed and expected fragments of one shape, usually (cells or groups, bins or windows)."""

    observed: np.ndarray
    expected: np.ndarray

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.observed[index], self.expected[index])

    def __len__(self) -> int:
        return len(self.observed)

    @property
    def ratio(self) -> np.ndarray:
        return self.observed / (self.expected + TINY)

    def total(self, axis: int = 0) -> Self:
        return type(self)(self.observed.sum(axis), self.expected.sum(axis))

    def merge(self, starts: np.ndarray) -> Self:
        """Sums over parts of the last axis."""
        return type(self)(*(np.add.reduceat(x, starts, axis=-1) for x in (self.observed, self.expected)))

    def expecting(self, factor: np.ndarray | float) -> Self:
        """The same observations, with `factor` times as many expected."""
        return type(self)(self.observed, self.expected * factor)

    def discounted(self, dispersion: np.ndarray | float) -> Self:
        """The Poisson counts that carry as much evidence as these do at variance = dispersion * mean."""
        return type(self)(self.observed / dispersion, self.expected / dispersion)

    def discount(self, dispersion: np.ndarray) -> Self:
        """As `discounted`, but in place."""
        for values in (self.observed, self.expected):
            values /= dispersion
        return self


@njit(cache=True, nogil=True)
def _add_by_label(counts: np.ndarray, labels: np.ndarray, totals: np.ndarray) -> None:
    """Label -1 lands in the last column. Neighbours mostly share a label, so a run is added at once."""
    for cell in range(len(counts)):
        label, run = labels[0], 0
        for index in range(len(labels)):
            if labels[index] != label:
                totals[cell, label] += run
                label, run = labels[index], 0
            run += counts[cell, index]
        totals[cell, label] += run


@njit(cache=True, nogil=True)
def _add_by_group(
    counts: np.ndarray,
    groups: np.ndarray,
    weights: np.ndarray,
    blanked: np.ndarray,
    totals: np.ndarray,
    highest: np.ndarray,
    deepest: np.ndarray,
) -> None:
    """Fill each group's weighted totals, its highest count in each bin, and the cell that has it."""
    for cell in range(len(counts)):
        if groups[cell] >= 0:
            row, weight, number = counts[cell], weights[cell], np.int32(cell)
            for _, first, stop in blanked[blanked[:, 0] == cell]:
                row = row.copy()
                row[first:stop] = 0
            total, high, owner = totals[groups[cell]], highest[groups[cell]], deepest[groups[cell]]
            for index in range(len(row)):
                total[index] += np.float32(row[index]) * weight
                owner[index] = number if row[index] > high[index] else owner[index]
                high[index] = max(row[index], high[index])


def sum_by_label(counts: np.ndarray, labels: np.ndarray, n_labels: int) -> np.ndarray:
    """(cells, bins) to (cells, labels). Bins labelled -1 are left out."""
    totals = np.zeros((len(counts), n_labels + 1), np.float32)
    _add_by_label(counts, np.asarray(labels, np.int64), totals)
    return totals[:, :-1]


def weighted_median(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    # `np.quantile` takes weights too, but loops over the rows in Python.
    order = values.argsort()
    below = np.take_along_axis(np.broadcast_to(weights, values.shape) + TINY, order, -1).cumsum(-1, float)
    middle = (below < below[..., -1:] / 2).sum(-1, keepdims=True)
    return np.take_along_axis(values, np.take_along_axis(order, middle, -1), -1).squeeze(-1)[()]


def membership(labels: np.ndarray, n_labels: int) -> sparse.csr_array:
    """(labels, items) matrix that sums the items of each label. Label -1 belongs nowhere."""
    items = np.flatnonzero(labels >= 0)
    ones = np.ones(len(items), np.float32)
    return sparse.csr_array((ones, (labels[items], items)), shape=(n_labels, len(labels)))


@dataclass(frozen=True)
class Coverage:
    """A sample's counts on readable bins, with what a flat genome would have yielded."""

    counts: np.ndarray  # (cells, bins)
    expectation: Expectation
    grid: Bins
    hidden: sparse.csr_array | None = None  # expected fragments of the entries that were blanked in `counts`

    def __len__(self) -> int:
        return len(self.counts)

    def of_cells(self, cells: np.ndarray) -> Self:
        hidden = None if self.hidden is None else self.hidden[cells]
        return type(self)(self.counts[cells], self.expectation.subset(cells), self.grid, hidden)

    def reweighted(self, bias: np.ndarray) -> Self:
        """The same counts, with each bin's expectation multiplied by `bias`."""
        hidden = None if self.hidden is None else sparse.csr_array(self.hidden * bias)
        return replace(self, expectation=self.expectation.reweighted(bias), hidden=hidden)

    def exposure(self, labels: np.ndarray, n_labels: int, weight: np.ndarray) -> np.ndarray:
        """The `weight` of the bins with each label, by GC stratum: (labels, strata)."""
        places = (labels + 1) * len(GC_GRID) + self.expectation.stratum
        totals = np.bincount(places, weight, (n_labels + 1) * len(GC_GRID))
        return totals.reshape(-1, len(GC_GRID))[1:].astype(np.float32)

    def observed_by_label(self, labels: np.ndarray, n_labels: int) -> np.ndarray:
        """Each cell's fragments in the bins with each label: (cells, labels)."""
        return sum_by_label(self.counts, labels, n_labels)

    def expected_by_label(self, labels: np.ndarray, n_labels: int) -> np.ndarray:
        """Each cell's expected fragments in the bins with each label: (cells, labels)."""
        expected = np.empty((len(self), n_labels), np.float32)
        for cells, weight in self.expectation.libraries():
            exposure = self.exposure(labels, n_labels, weight)
            used = exposure.any(axis=0)
            by_stratum = np.ascontiguousarray(exposure[:, used].T)
            for rows in np.array_split(np.flatnonzero(cells), -(-cells.sum() // BLOCK_CELLS)):
                expected[rows] = self.expectation.curve[rows][:, used] @ by_stratum
        if self.hidden is not None:
            hidden = (self.hidden @ membership(labels, n_labels).T).tocoo()
            expected[hidden.row, hidden.col] -= hidden.data
        return expected.clip(0, out=expected)

    def by_label(self, labels: np.ndarray, n_labels: int) -> Sums:
        return Sums(self.observed_by_label(labels, n_labels), self.expected_by_label(labels, n_labels))

    def by_window(self, starts: np.ndarray) -> Sums:
        """Each cell over each window: (cells, windows)."""
        return self.by_label(self.grid.labels(starts), len(starts))

    def by_group(
        self, groups: np.ndarray, weights: np.ndarray | None = None, blanked: np.ndarray = NO_SPANS
    ) -> Sums:
        """The pseudobulk of each group of cells: (groups, bins). Cells of group -1 are left out.

        Where one cell has a pile-up that the others of its group lack, it is left out of that bin.
        Each row of `blanked` has a cell, and the first bin and the stop of a stretch that it is left out of.
        """
        weights = np.ones(len(self), np.float32) if weights is None else weights.astype(np.float32)
        adder = sparse.csr_array(membership(groups, groups.max() + 1) * weights)
        shape, expectation = (adder.shape[0], len(self.grid)), self.expectation
        expected = np.zeros(shape, np.float32)
        for cells, weight in expectation.libraries():
            expected += (adder @ (expectation.curve * cells[:, None])).take(expectation.stratum, 1) * weight
        if self.hidden is not None:
            expected -= (adder @ self.hidden).toarray()
        for cell, first, stop in blanked:
            own_expectation = expectation.subset(slice(cell, cell + 1), slice(first, stop))
            expected[groups[cell], first:stop] -= own_expectation.dense()[0] * weights[cell]

        observed, highest = np.zeros(shape, np.float32), np.zeros(shape, self.counts.dtype)
        deepest = np.zeros(shape, np.int32)
        _add_by_group(self.counts, groups.astype(np.int64), weights, blanked, observed, highest, deepest)
        has_others = np.bincount(groups[groups >= 0]) >= MIN_CELLS
        group, bins = np.nonzero((highest > PILE_UP_FRAGMENTS) & has_others[:, None])
        cells = deepest[group, bins]
        own = Sums(highest[group, bins] * weights[cells], expectation.at(cells, bins) * weights[cells])
        others = Sums(observed[group, bins] - own.observed, expected[group, bins] - own.expected)
        predicted = own.expected * np.maximum(others.ratio, 1)
        piled = own.observed > PILE_UP_FOLD * predicted + PILE_UP_FRAGMENTS * weights[cells]
        observed[group[piled], bins[piled]] = others.observed[piled]
        expected[group[piled], bins[piled]] = others.expected[piled]
        return Sums(observed.clip(0), expected.clip(0))
