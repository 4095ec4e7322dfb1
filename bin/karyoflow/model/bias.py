"""Bias that cells share: how large it is at each scale, and its value in each bin."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import huber, xlogy

from karyoflow.genome.bins import Bins
from karyoflow.genome.segments import Segments
from karyoflow.model import noise
from karyoflow.model.coverage import TINY, Coverage, Sums
from karyoflow.model.expectation import rate
from karyoflow.model.thresholds import BROAD_BP, LEVEL_SD, MIN_BATCH_CELLS, SIGNIFICANT, WAVE_BP

WAVE_MARGIN = 2  # Neighbouring windows share part of a wave, so their steps understate its height and reach.
GC_WAVE_MARGIN = 3  # Uncorrected GC bias runs along whole bands.
MAX_BIAS = 2  # A bin that is off by a larger factor has another copy number.
HUBER = 1.5  # Beyond this many standard deviations, the tail of a bin's bias falls off exponentially.


def step_variance(counts: Sums, grid: Bins, width: int) -> float:
    """Half the relative variance of the step between windows of `width` bins, less counting noise."""
    windows, opens_contig = counts, grid.opens_contig
    if width > 1:
        starts = grid.windows(width)
        windows, opens_contig = counts.merge(starts), opens_contig[starts]
    dispersion = noise.window_dispersion(windows[None], opens_contig).item()
    return max(dispersion - 1, 0) / max(float(np.median(windows.observed)), 1)


@dataclass(frozen=True)
class BiasPrior:
    """The relative variance of the mean bias over stretches of the genome, by their length."""

    widths: np.ndarray  # (scales,) in bins, doubling from 1
    variances: np.ndarray  # (scales,)
    reach: int  # The longest waves stay as high over this many bins.

    @classmethod
    def measure(cls, counts: Sums, grid: Bins, gc_corrected: bool = True) -> Self:
        """From quasi-Poisson counts, (bins,).

        As in a Haar transform, the variance at a width is that at twice the width plus that between halves.
        """
        widths = 2 ** np.arange(round(np.log2(grid.bins_in(WAVE_BP / 2))) + 1)
        steps = np.array([step_variance(counts, grid, width) for width in widths])
        uncorrelated = steps[0] / widths[-1]
        margin = WAVE_MARGIN if gc_corrected else GC_WAVE_MARGIN
        longest = uncorrelated + margin * max(steps[-1] - uncorrelated * gc_corrected, 0)
        variances = longest + np.r_[np.cumsum(steps[-2::-1] / 2)[::-1], 0][-len(widths) :]
        return cls(widths, variances, WAVE_MARGIN * (widths[-1] if gc_corrected else grid.bins_in(BROAD_BP)))

    @classmethod
    def of_each(cls, groups: Sums, grid: Bins) -> list[Self]:
        """Each group's bias beyond the shared one. Cells with degraded or open chromatin have a lot."""
        contrasts = groups.expecting(rate(groups.total().ratio))
        return [cls.measure(contrasts[group], grid) for group in range(len(groups))]

    def variance(self, bins: np.ndarray | int) -> np.ndarray:
        """Of the mean bias over stretches of so many bins."""
        measured = np.exp(np.interp(np.log(bins), np.log(self.widths), np.log(self.variances + TINY)))
        return measured * np.minimum(1, self.reach / bins) + LEVEL_SD**2


def misfit(counts: Sums, variance: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """Minus the log-likelihood ratio of quasi-Poisson counts over so many bins, under a bias of `variance`.

    Near the expectation it is that of a negative binomial. Further out it follows Huber's loss, from the
    point at which bias with exponential tails in every bin is the likelier cause.
    """
    shape, observed, mean = 1 / variance, counts.observed, counts.expected + TINY
    half_deviance = xlogy(observed, observed / mean) - (observed + shape) * np.log(
        (observed + shape) / (mean + shape)
    )
    score = np.sqrt(2 * half_deviance.clip(0))
    return huber(HUBER * np.sqrt(bins * (1 + shape / mean)), score)


def shrunken_ratio(sums: Sums, variance: np.ndarray | float) -> np.ndarray:
    """The posterior mean of observed over expected, under a gamma prior of mean 1."""
    return (sums.observed + 1 / variance) / (sums.expected + 1 / variance)


def bias_within(groups: Sums, segments: Segments, prior: BiasPrior) -> np.ndarray:
    """Each bin's bias relative to its segment's, from all of `groups`, (groups, bins).

    A bin far beyond the prior, such as a collapsed repeat, widens its own.
    """
    total = groups.expecting(segments.spread(groups.merge(segments.starts).ratio)).total()
    surprise = (total.ratio - 1) ** 2 - SIGNIFICANT**2 / (total.expected + TINY)
    return shrunken_ratio(total, np.maximum(prior.variance(1), surprise))


def without_shared_bias(coverage: Coverage, reference: np.ndarray) -> Coverage:
    """Expect of every bin what the `reference` cells show in it."""
    pooled = coverage.by_group(np.where(reference, 0, -1))[0]
    per_cell = 1 + pooled.expected.mean() / reference.sum()
    # The prior weighs as much as half of the smallest batch, so that a few cells do not explain themselves.
    return coverage.reweighted(shrunken_ratio(pooled, 2 / (MIN_BATCH_CELLS * per_cell)))
