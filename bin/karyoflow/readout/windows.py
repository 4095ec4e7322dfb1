"""Coarser bins: the columns of a picture, or the rows of an export."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from karyoflow.model.expectation import GC_GRID, Expectation
from karyoflow.readout.runs import Runs
from karyoflow.readout.sample import Sample


class Windows:
    """The unmasked bins in a `span` of a sample's, grouped into windows of `step` bases.

    A bin belongs to the window that it starts in, so a step of 1 keeps every bin apart. Windows with no
    unmasked bin are left out. Methods take values for every bin of the span. `cuts` marks further bins that
    open a window.
    """

    def __init__(
        self, sample: Sample, step: int = 1, span: slice = slice(None), cuts: np.ndarray | bool = False
    ) -> None:
        self.span, self.offset = span, span.start or 0
        contig, start, end = sample.bins.contig[span], sample.bins.start[span], sample.bins.end[span]
        self.n_bins = len(contig)
        opens = (np.diff(contig, prepend=-1) != 0) | (np.diff((start - 1) // step, prepend=-1) != 0) | cuts
        self.usable = np.flatnonzero(~sample.var["masked"].to_numpy()[span])
        kept, self.first, self.window, self.size = np.unique(
            opens.cumsum()[self.usable] - 1, return_index=True, return_inverse=True, return_counts=True
        )
        self.table = pd.DataFrame(
            {
                "chr": pd.Categorical.from_codes(contig[opens][kept], sample.chromosomes),
                "start": start[opens][kept],
                "end": end[np.roll(opens, -1)][kept],
            }
        )

    def sum(self, values: np.ndarray) -> np.ndarray:
        """(..., bins) to (..., windows)."""
        shape = (*values.shape[:-1], len(self.first))
        return np.reshape([self._adder @ row for row in values.reshape(-1, values.shape[-1])], shape)

    @cached_property
    def _adder(self) -> sparse.csr_array:
        """(windows, bins) of ones. Row by row, it sums in half the time of `np.add.reduceat`."""
        ones, edges = np.ones(len(self.usable), np.int64), np.append(self.first, len(self.usable))
        return sparse.csr_array((ones, self.usable, edges), shape=(len(self.first), self.n_bins))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """(..., bins) to (..., windows)."""
        return self.sum(values) / self.size

    def extreme(self, which: np.ufunc, values: np.ndarray) -> np.ndarray:
        """`np.minimum` or `np.maximum`, (..., bins) to (..., windows)."""
        return which.reduceat(values.take(self.usable, axis=-1), self.first, axis=-1)

    def quantiles(self, runs: Runs, *shares: float) -> list[np.ndarray]:
        """For each of `shares`, the lower quantile of the calls, (cells, windows). 0.5 gives the median.

        Only the windows in which a cell has a breakpoint are sorted.
        """
        bins = self.offset + self.usable
        run = runs.run_of(bins)
        opens = np.diff(run, prepend=-1) != 0
        opens[self.first] = False
        inner = np.flatnonzero(opens)
        cell, change = np.nonzero(runs.values[:, run[inner]] != runs.values[:, run[inner] - 1])
        window = self.window[inner[change]]
        offsets, size = np.arange(self.size.max(initial=1)), self.size[window, None]
        values = runs.values[cell[:, None], run[self.first[window, None] + np.minimum(offsets, size - 1)]]
        values[offsets >= size] = np.iinfo(values.dtype).max
        values.sort()
        found = [runs.values[:, run[self.first]] for _ in shares]
        for quantile, share in zip(found, shares, strict=True):
            rank = ((size - 1) * share).astype(int)
            quantile[cell, window] = np.take_along_axis(values, rank, axis=1)[:, 0]
        return found

    def strata(self, expectation: Expectation) -> np.ndarray:
        """(GC strata, windows) weights: the cells' curves times this are their expected counts."""
        inside = expectation.subset(bins=self.span).subset(bins=self.usable)
        weights = np.zeros((len(GC_GRID), len(self.first)), np.float32)
        np.add.at(weights, (inside.stratum, self.window), inside.weight[0])
        return weights


def ratio(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Counts over expected counts; NaN where none are expected."""
    return np.divide(counts, expected, out=np.full(counts.shape, np.nan, np.float32), where=expected > 0)
