"""Breakpoints at bin resolution, shared between groups of cells."""

import numpy as np

from karyoflow.genome.bins import Bins
from karyoflow.genome.segments import Segments
from karyoflow.model.bias import MAX_BIAS, BiasPrior
from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.expectation import rate
from karyoflow.options import READS_BIN_SIZE
from karyoflow.segment.costs import STEP_COST
from karyoflow.segment.paths import fit_levels

MIN_STEP_SCORE = np.sqrt(2 * STEP_COST)  # A step of this many standard errors pays its cost.
MIN_EVENT_BINS = 3  # Bias is heavy-tailed enough to move a bin or two by a whole copy.


def min_event_bins(grid: Bins) -> int:
    """A change of one copy over fewer bins cannot be told from bias."""
    return int(np.clip(grid.bins_in(MIN_EVENT_BINS * READS_BIN_SIZE), 2, MIN_EVENT_BINS))


def steps_in_common(total: Sums, grid: Bins, prior: BiasPrior) -> np.ndarray:
    """Where the level of all cells together steps, through the bias that they share."""
    level = np.maximum(total.ratio, 1)
    dispersion = level + prior.variance(1) * total.expected * level
    levels = fit_levels(total.discounted(dispersion), grid.opens_contig)
    starts = grid.runs(levels)
    # A bin or two are kept apart if they are amplified, or if they are lower than one lost copy explains.
    fold = levels[starts] / np.roll(levels[starts], 1)
    is_leap = (fold > MAX_BIAS) | (fold < 0.5 / MAX_BIAS)
    is_long = grid.lengths(starts) >= min_event_bins(grid)
    return starts[is_long | is_leap | grid.opens_contig[starts]]


def steps_between_groups(groups: Sums, grid: Bins) -> list[np.ndarray]:
    """Where each group steps against all cells. Shared bias cancels in this ratio."""
    overall = rate(groups.total().ratio)
    contrasts = groups.expecting(overall).discounted(np.maximum(overall, 1))
    return [grid.runs(fit_levels(contrasts[k], grid.opens_contig)) for k in range(len(groups))]


def step_scores(counts: Sums, shared_variance: np.ndarray, own_variance: np.ndarray) -> np.ndarray:
    """The squared standard score of each step between segments, in all groups together or in the best one."""

    def scores(sums: Sums, bias_variance: np.ndarray) -> np.ndarray:
        # Counting noise has the same size at every level of a square root.
        variance = 1 / (sums.expected + TINY) + sums.ratio * bias_variance
        return np.diff(2 * np.sqrt(sums.ratio)) ** 2 / (variance[..., 1:] + variance[..., :-1])

    overall = counts.total().ratio
    counts = counts.discounted(np.maximum(overall, 1))
    between = scores(counts.expecting(rate(overall)), own_variance).max(0)
    return np.maximum(scores(counts.total(), shared_variance), between)


def find_breakpoints(
    groups: Sums, grid: Bins, shared: BiasPrior, own: list[BiasPrior], min_score: float = MIN_STEP_SCORE
) -> Segments:
    """The segments within which no group changes level.

    `groups` holds quasi-Poisson counts, (groups, bins), each expected to equal its observed total.
    """
    proposals = [steps_in_common(groups.total(), grid, shared)]
    if len(groups) > 1:
        proposals += steps_between_groups(groups, grid)
    segments = Segments(grid, np.unique(np.concatenate(proposals)))
    counts = groups.merge(segments.starts)
    while True:
        own_variance = np.array([prior.variance(segments.lengths) for prior in own])
        scores = np.r_[np.inf, step_scores(counts, shared.variance(segments.lengths), own_variance)]
        scores[segments.opens_contig] = np.inf
        weakest = (scores < np.roll(scores, 1)) & (scores <= np.roll(scores, -1))
        kept = np.flatnonzero(~(weakest & (scores < min_score**2)))
        if len(kept) == len(segments):
            return segments
        segments, counts = Segments(grid, segments.starts[kept]), counts.merge(kept)


def segment_groups(
    groups: Sums, grid: Bins, gc_corrected: bool
) -> tuple[Sums, BiasPrior, list[BiasPrior], Segments]:
    """The groups, each expected to equal its total; their shared and own biases; and their segments."""
    groups = groups.expecting(groups.total(axis=1).ratio[:, None])
    shared, own = BiasPrior.measure(groups.total(), grid, gc_corrected), BiasPrior.of_each(groups, grid)
    return groups, shared, own, find_breakpoints(groups, grid, shared, own)
