"""Bias that all cells share: how large it is at each scale, and its value in each bin."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from karyoflow.qc import noise
from karyoflow.qc.coverage import TINY, Sums
from karyoflow.qc.grid import Grid

WAVE_BP = 2_000_000  # shared waves follow isochores and chromatin, and fade beyond this
MIN_SD = 0.01  # no stretch of the genome is known better without cells that measure it


@dataclass(frozen=True)
class BiasPrior:
    """The relative variance of the shared bias: a part of each bin's own, and a part that comes in waves."""

    per_bin: float
    wave: float
    wave_bins: int

    @classmethod
    def measure(cls, pooled: Sums, grid: Grid) -> Self:
        """From the steps between neighbours in all cells' Poisson-like counts, (bins,)."""

        def variance(width: int) -> float:
            starts = grid.windows(width)
            windows = pooled.merge(starts)
            steps = noise.log_steps(windows, grid.opens_contig[starts])
            total = np.median(steps**2) / noise.CHI2_MEDIAN / 2 if steps.size else 0
            return float(max(total - 1 / max(np.median(windows.observed), 1), 0))

        width = grid.bins_in(WAVE_BP)
        per_bin = variance(1)
        return cls(per_bin, max(variance(width) - per_bin / width, 0), width)

    def variance(self, bins: np.ndarray | int) -> np.ndarray:
        """Of the mean bias over stretches of so many bins."""
        return self.per_bin / bins + self.wave * np.minimum(1, self.wave_bins / bins) + MIN_SD**2


def shrunken_ratio(sums: Sums, variance: np.ndarray | float) -> np.ndarray:
    """The posterior mean of observed over expected, under a gamma prior of mean 1."""
    return (sums.observed + 1 / variance) / (sums.expected + 1 / variance)


def bin_bias(explained: Sums, prior: BiasPrior) -> np.ndarray:
    """Each bin's bias, given every group's counts and what its copy number predicts: (groups, bins).

    A bin far beyond the prior, such as a collapsed repeat, widens its own.
    """
    total = explained.total()
    surprise = (total.ratio - 1) ** 2 - 9 / (total.expected + TINY)
    return shrunken_ratio(total, np.maximum(prior.variance(1), surprise))
