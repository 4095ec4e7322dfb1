"""The chance that an event is real: its likelihood ratio, times how common such events are in this sample."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from karyoflow.copynumber.events import Event
from karyoflow.genome.bins import Bins
from karyoflow.genome.segments import FOCAL_BP


@dataclass(frozen=True)
class EventPrior:
    """The events that one branch or one cell is expected to have."""

    grid: Bins
    focal: float
    broad: float

    @classmethod
    def measure(cls, lengths: np.ndarray, carriers: int, grid: Bins) -> Self:
        """From the `lengths` in bins of the events of so many branches, or so many cells."""
        n_focal = np.sum(lengths <= grid.bins_in(FOCAL_BP))
        return cls(grid, (n_focal + 1) / max(carriers, 1), (len(lengths) - n_focal + 1) / max(carriers, 1))

    def believes(self, event: Event) -> bool:
        """Whether it is more likely true than false."""
        return self.confidence(event) > 0.5

    def confidence(self, event: Event) -> float:
        length, focal_bins = event.last - event.first, self.grid.bins_in(FOCAL_BP)
        longest = len(self.grid) / self.grid.opens_contig.sum()
        expected, span = (
            (self.focal, focal_bins) if length <= focal_bins else (self.broad, longest / focal_bins)
        )
        # Noise has a try at a gain and at a loss in each stretch of this length, for each doubling of length.
        tries = 2 * len(self.grid) / length * max(np.log2(span), 1)
        return float(expit(event.support + np.log(expected / tries)))
