"""A partition of the readable bins into stretches that cross no contig."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from karyoflow.genome.bins import Bins, changes

FOCAL_BP = 3_000_000  # This is the field's usual bound between focal and broad events.


@dataclass(frozen=True)
class Segments:
    grid: Bins
    starts: np.ndarray  # (segments,) the first bin of each

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def lengths(self) -> np.ndarray:
        """In bins."""
        return self.grid.lengths(self.starts)

    @property
    def lengths_bp(self) -> np.ndarray:
        return self.lengths * self.grid.bin_bp

    @cached_property
    def opens_contig(self) -> np.ndarray:
        return self.grid.opens_contig[self.starts]

    @cached_property
    def autosomal_lengths(self) -> np.ndarray:
        return self.lengths * self.grid.autosomal[self.starts]

    def autosomal_mean(self, values: np.ndarray) -> np.ndarray:
        """Of (..., segments), by length."""
        return values @ self.autosomal_lengths / self.autosomal_lengths.sum()

    def at(self, bins: np.ndarray) -> np.ndarray:
        """The segment that holds each of `bins`."""
        return np.searchsorted(self.starts, bins, side="right") - 1

    def cut_at(self, bins: np.ndarray) -> Segments:
        """With a segment beginning at each of the sorted `bins` as well."""
        new = bins[self.starts[self.at(bins)] != bins]
        return Segments(self.grid, np.insert(self.starts, self.at(new) + 1, new))

    def windows(self, span_bp: int) -> Segments:
        """Near-equal windows of about that length, which cross neither a breakpoint nor a long gap."""
        borders = np.union1d(self.starts, np.flatnonzero(self.grid.follows_gap))
        return Segments(self.grid, self.grid.windows(self.grid.bins_in(span_bp), within=borders))

    def spread(self, values: np.ndarray) -> np.ndarray:
        """(..., segments) to (..., bins)."""
        return np.repeat(values, self.lengths, axis=-1)

    def runs(self, values: np.ndarray) -> np.ndarray:
        """The segments at which `values`, (..., segments), change or a contig begins."""
        return changes(values, self.opens_contig)

    def stretches_bp(self, chosen: np.ndarray) -> np.ndarray:
        """The length of each run of `chosen` segments, (segments,), with 0 for each run of the others."""
        return np.add.reduceat(self.lengths_bp * chosen, self.runs(chosen))

    def variance_of_mean(self, variance: np.ndarray, runs: np.ndarray) -> np.ndarray:
        """Over each run of segments, given the variance of each."""
        total = np.add.reduceat(variance * self.lengths**2.0, runs, axis=-1)
        return total / np.add.reduceat(self.lengths, runs) ** 2.0
