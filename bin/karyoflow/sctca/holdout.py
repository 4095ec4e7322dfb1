"""Entries hidden from every model, on which the models are compared where there is no truth."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import kl_div

from karyoflow.model.coverage import TINY, Coverage, Sums

HIDDEN_SHARE, MAX_HIDDEN = 0.04, 2_000_000
RUNNING_WIDTHS = 4 ** np.arange(1, 7)  # The running mean gets the best of these numbers of bins to each side.
COMPARED_CELLS = 200
MIN_LEVEL = 0.01  # No model is let off, or ruined, by predicting nothing.


def deviance(counts: Sums, level: np.ndarray) -> float:
    """The mean Poisson deviance of counts from their expectation at `level`."""
    return 2 * float(
        kl_div(counts.observed, counts.expected * np.maximum(level, MIN_LEVEL) + TINY).mean(dtype=float)
    )


@dataclass(frozen=True)
class Holdout:
    """Whole (cell, bin) entries. A share of a bin's reads would carry its noise, and reward memorising it."""

    cells: np.ndarray  # (entries,) sorted
    bins: np.ndarray
    counts: Sums

    @classmethod
    def hide(cls, coverage: Coverage, rng: np.random.Generator) -> tuple[Self, Coverage]:
        """Random entries, and the coverage without them. They are blanked in place in `coverage.counts`."""
        size, expectation = coverage.counts.size, coverage.expectation
        drawn = np.sort(rng.integers(size, size=min(int(np.ceil(HIDDEN_SHARE * size)), MAX_HIDDEN)))
        drawn = drawn[np.diff(drawn, prepend=-1) > 0]
        cells, bins = np.divmod(drawn, len(coverage.grid))
        expected = expectation.at(cells, bins)
        counts = Sums(coverage.counts[cells, bins].astype(np.float32), expected)
        coverage.counts[cells, bins] = 0
        hidden = sparse.csr_array((expected, (cells, bins)), shape=coverage.counts.shape)
        return cls(cells, bins, counts), replace(coverage, hidden=hidden)

    def by_token(self, token: np.ndarray, bias: np.ndarray, shape: tuple[int, int]) -> Sums:
        """Summed over each cell's tokens. `token` and `bias` are per bin."""
        place = (self.cells, token[self.bins])
        sums = (self.counts.observed, self.counts.expected * bias[self.bins].astype(np.float32))
        return Sums(*(sparse.coo_array((x, place), shape=shape).toarray() for x in sums))

    def running_means(self, visible: Coverage, cell: int, bins: np.ndarray) -> np.ndarray:
        """The level of the cell's visible bins around each of `bins`, within its contig: (widths, bins)."""
        expected = visible.expectation.dense(slice(cell, cell + 1))[0]
        expected[bins] = 0
        contig = visible.grid.contig
        low = np.maximum(bins - RUNNING_WIDTHS[:, None], np.searchsorted(contig, contig[bins]))
        high = np.minimum(bins + RUNNING_WIDTHS[:, None] + 1, np.searchsorted(contig, contig[bins], "right"))
        totals = (np.r_[0, x.cumsum(dtype=float)] for x in (visible.counts[cell], expected))
        return Sums(*(total[high] - total[low] + 1 for total in totals)).ratio

    def compare(self, visible: Coverage, level: np.ndarray) -> dict[str, float]:
        """The deviance of scTCA, whose `level` is given at each entry, and of two baselines."""
        chosen = self.cells % (len(visible) // COMPARED_CELLS + 1) == 0
        cells, bins, counts = self.cells[chosen], self.bins[chosen], self.counts[chosen]
        running = np.hstack(
            [self.running_means(visible, cell, bins[cells == cell]) for cell in np.unique(cells)]
        )
        return {
            "sctca": deviance(counts, level[chosen]),
            "running_mean": min(deviance(counts, means) for means in running),
            "all_cells": deviance(counts, visible.by_group(np.zeros(len(visible), int)).ratio[0, bins]),
        }
