"""Noise measured between neighbouring windows, which nearly always share a copy number."""

import numpy as np
from scipy.special import chdtr, chdtri

from karyoflow.model.coverage import TINY, Coverage, Sums
from karyoflow.model.thresholds import ROUNDS
from karyoflow.store.chunks import cell_blocks

TRIM = 6.0  # Pairs whose squared score is larger straddle a breakpoint.
VARIANCE_ERROR = 2.5  # A robust variance of n values has a relative error of this over the root of n.
MAX_PAIRS = 4000  # So many measure a cell's dispersion to 3%.
# These are the median of a squared standard score, and its mean below `TRIM`.
CHI2_MEDIAN, TRIMMED_MEAN = chdtri(1, 0.5), chdtr(3, TRIM) / chdtr(1, TRIM)


def neighbours(opens_contig: np.ndarray) -> np.ndarray:
    """The windows whose right-hand neighbour lies on the same contig."""
    return np.flatnonzero(~opens_contig[1:])


def sampled_neighbours(opens_contig: np.ndarray) -> np.ndarray:
    left = neighbours(opens_contig)
    return left[:: len(left) // MAX_PAIRS + 1]


def contrasts(left: Sums, right: Sums) -> np.ndarray:
    """Standard scores of the split of each pair's fragments, whatever its level. NaN where it has none."""
    variance = left.expected * right.expected * (left.observed + right.observed)
    difference = left.observed * right.expected - right.observed * left.expected
    return difference / np.sqrt(np.where(variance > 0, variance, np.nan))


def typical_square(scores: np.ndarray) -> np.ndarray:
    """The variance of each row of `scores`, ignoring NaN and outliers. 1 for a row with no score."""
    squares = np.sort(np.c_[scores**2, np.full(len(scores), np.nan, scores.dtype)], axis=1)
    middle = np.isfinite(squares).sum(1) // 2
    variance = np.fmax(squares[np.arange(len(squares)), middle] / CHI2_MEDIAN, 1)
    for _ in range(ROUNDS):
        kept = squares < TRIM * np.maximum(variance, 1)[:, None]
        variance = (np.sum(squares, axis=1, where=kept) / TRIMMED_MEAN + 1) / (kept.sum(1) + 1)
    return variance


def window_dispersion(windows: Sums, opens_contig: np.ndarray) -> np.ndarray:
    """Variance over mean of each row's counts at the scale of its windows."""
    left = sampled_neighbours(opens_contig)
    blocks = (windows[rows] for rows in cell_blocks(len(windows)))
    return np.concatenate([typical_square(contrasts(block[:, left], block[:, left + 1])) for block in blocks])


def bin_dispersion(coverage: Coverage) -> np.ndarray:
    """Variance over mean of each cell's counts in single bins: 1 for Poisson, 2 if both mates count."""
    left = sampled_neighbours(coverage.grid.opens_contig)

    def counts(rows: slice, bins: np.ndarray) -> Sums:
        observed = coverage.counts[rows, bins].astype(np.float32)
        return Sums(observed, coverage.expectation.subset(rows, bins).dense())

    blocks = (contrasts(counts(rows, left), counts(rows, left + 1)) for rows in cell_blocks(len(coverage)))
    return np.concatenate([typical_square(scores) for scores in blocks])


def log_steps(windows: Sums, opens_contig: np.ndarray) -> np.ndarray:
    """The change in log level from each window to the next: (rows, pairs)."""
    left = neighbours(opens_contig)
    level = np.log((windows.observed + 0.5) / (windows.expected + 0.5))
    return level[..., left + 1] - level[..., left]


def mapd(windows: Sums, opens_contig: np.ndarray) -> np.ndarray:
    """Each cell's median absolute pairwise difference of log2 ratios."""
    if opens_contig[1:].all():
        return np.zeros(len(windows))
    blocks = (log_steps(windows[rows], opens_contig) for rows in cell_blocks(len(windows)))
    return np.concatenate([np.median(np.abs(steps), axis=1) for steps in blocks]) / np.log(2)


def row_correlation(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The cosine between the rows of two arrays of zero-mean values."""
    return (a * b).sum(-1) / np.sqrt((a * a).sum(-1) * (b * b).sum(-1) + TINY)
