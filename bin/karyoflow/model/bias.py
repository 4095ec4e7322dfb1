"""Bias that cells share: how large it is at each scale, and its value in each bin."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from karyoflow.genome.bins import Bins
from karyoflow.genome.segments import Segments
from karyoflow.model import noise
from karyoflow.model.coverage import TINY, Coverage, Sums

WAVE_BP = 2_000_000  # waves follow chromatin domains, and fade beyond this
WAVE_MARGIN = 2  # neighbouring windows share part of a wave, so their steps understate its height and reach
GC_WAVE_BP, GC_WAVE_MARGIN = 20_000_000, 3  # uncorrected GC bias runs along whole bands
MIN_SD = 0.01  # no stretch of the genome is known better without cells that measure it


def step_variance(counts: Sums, grid: Bins, width: int) -> float:
    """The relative variance of (bins,) between neighbouring windows of `width` bins, less counting noise."""
    starts = grid.windows(width)
    windows = counts.merge(starts)
    steps = noise.log_steps(windows, grid.opens_contig[starts])
    total = np.median(steps**2) / noise.CHI2_MEDIAN / 2 if steps.size else 0
    return float(max(total - 1 / max(np.median(windows.observed), 1), 0))


@dataclass(frozen=True)
class BiasPrior:
    """The relative variance of a bias: a part of each bin's own, and a part that comes in waves."""

    per_bin: float
    wave: float
    wave_bins: int

    @classmethod
    def measure(cls, counts: Sums, grid: Bins, gc_corrected: bool = True) -> Self:
        """From quasi-Poisson counts, (bins,)."""
        width = grid.bins_in(WAVE_BP)
        per_bin, per_window = step_variance(counts, grid, 1), step_variance(counts, grid, width)
        if gc_corrected:
            return cls(per_bin, WAVE_MARGIN * max(per_window - per_bin / width, 0), WAVE_MARGIN * width)
        return cls(per_bin, GC_WAVE_MARGIN * per_window, grid.bins_in(GC_WAVE_BP))

    @classmethod
    def of_each(cls, groups: Sums, grid: Bins) -> list[Self]:
        """Each group's bias beyond the shared one. Cells with degraded or open chromatin have a lot."""
        contrasts = groups.expecting(groups.total().ratio + 0.01)
        return [cls.measure(contrasts[group], grid) for group in range(len(groups))]

    def variance(self, bins: np.ndarray | int) -> np.ndarray:
        """Of the mean bias over stretches of so many bins."""
        return self.per_bin / bins + self.wave * np.minimum(1, self.wave_bins / bins) + MIN_SD**2


def shrunken_ratio(sums: Sums, variance: np.ndarray | float) -> np.ndarray:
    """The posterior mean of observed over expected, under a gamma prior of mean 1."""
    return (sums.observed + 1 / variance) / (sums.expected + 1 / variance)


def bias_within(groups: Sums, segments: Segments, prior: BiasPrior) -> np.ndarray:
    """Each bin's bias relative to its segment's, from all of `groups`, (groups, bins).

    A bin far beyond the prior, such as a collapsed repeat, widens its own.
    """
    total = groups.expecting(segments.spread(groups.merge(segments.starts).ratio)).total()
    surprise = (total.ratio - 1) ** 2 - 9 / (total.expected + TINY)
    return shrunken_ratio(total, np.maximum(prior.variance(1), surprise))


def without_shared_bias(coverage: Coverage, reference: np.ndarray) -> Coverage:
    """Expect of every bin what the `reference` cells show in it."""
    pooled = coverage.by_group(np.where(reference, 0, -1))[0]
    prior = 10 * (1 + pooled.expected.mean() / reference.sum())  # a few cells must not explain themselves
    return coverage.reweighted((pooled.observed + prior / 2) / (pooled.expected + prior / 2))
