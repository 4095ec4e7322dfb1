"""Coarser bins: the columns of a picture, or the rows of an export."""

import numpy as np
import pandas as pd

from karyoflow.model.expectation import GC_GRID, Expectation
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
        self.span = span
        contig, start, end = sample.bins.contig[span], sample.bins.start[span], sample.bins.end[span]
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
        return np.add.reduceat(values.take(self.usable, axis=-1), self.first, axis=-1)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """(..., bins) to (..., windows)."""
        return self.sum(values) / self.size

    def extreme(self, which: np.ufunc, values: np.ndarray) -> np.ndarray:
        """`np.minimum` or `np.maximum`, (..., bins) to (..., windows)."""
        return which.reduceat(values.take(self.usable, axis=-1), self.first, axis=-1)

    def median(self, state: np.ndarray) -> np.ndarray:
        """The lower median, (cells, bins) to (cells, windows). Only windows with a breakpoint are sorted."""
        state = state.take(self.usable, axis=1)
        median = state[:, self.first]
        changes = state[:, 1:] != state[:, :-1]
        changes[:, self.first[1:] - 1] = False
        cell, position = np.divmod(np.flatnonzero(changes), max(changes.shape[1], 1))
        cell, window = np.unique([cell, self.window[position]], axis=1)
        offsets, size = np.arange(self.size.max(initial=1)), self.size[window, None]
        values = state[cell[:, None], self.first[window, None] + np.minimum(offsets, size - 1)]
        values[offsets >= size] = np.iinfo(values.dtype).max
        median[cell, window] = np.take_along_axis(np.sort(values), (size - 1) // 2, axis=1)[:, 0]
        return median

    def strata(self, expectation: Expectation) -> np.ndarray:
        """(GC strata, windows) weights: the cells' curves times this are their expected counts."""
        inside = expectation.subset(bins=self.span).subset(bins=self.usable)
        weights = np.zeros((len(GC_GRID), len(self.first)), np.float32)
        np.add.at(weights, (inside.stratum, self.window), inside.weight[0])
        return weights


def ratio(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Counts over expected counts; NaN where none are expected."""
    return np.divide(counts, expected, out=np.full(counts.shape, np.nan, np.float32), where=expected > 0)
