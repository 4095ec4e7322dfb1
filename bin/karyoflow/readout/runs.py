"""Calls reduced to the few bins at which they change, so that a layer is read and scanned only once."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from karyoflow.genome.bins import changes


@dataclass(frozen=True)
class Runs:
    """Some rows of calls on the unmasked bins. A run continues across masked bins, but not across contigs."""

    first: np.ndarray  # (runs,) the bins at which any row changes or a contig begins
    values: np.ndarray  # (rows, runs)

    @classmethod
    def of(cls, calls: np.ndarray, masked: np.ndarray, contig: np.ndarray) -> Self:
        """From (rows, bins), with each bin's mask and the number of its contig."""
        first = changes(calls, (np.diff(contig, prepend=-1) != 0) | np.roll(masked, 1))
        first = first[~masked[first]]
        if not len(first):
            return cls(first, calls[:, first])
        # Every masked bin has interrupted the calls. A second search, among few bins, joins them up again.
        first = first[changes(calls[:, first], np.diff(contig[first], prepend=-1) != 0)]
        return cls(first, calls[:, first])

    def run_of(self, bins: np.ndarray) -> np.ndarray:
        return self.first.searchsorted(bins, "right") - 1

    def at(self, bins: np.ndarray) -> np.ndarray:
        """The calls of some unmasked bins, (rows, bins)."""
        return self.values[:, self.run_of(bins)]
