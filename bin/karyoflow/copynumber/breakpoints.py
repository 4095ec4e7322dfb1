"""Breakpoints at bin resolution, shared between groups of cells."""

import numpy as np

from karyoflow.copynumber.bias import BiasPrior
from karyoflow.copynumber.paths import fit_levels
from karyoflow.qc.coverage import TINY, Sums
from karyoflow.qc.grid import Grid

PROPOSAL_PENALTY = 6.0  # log-likelihood per step; liberal, since later tests can only remove breakpoints
MIN_STEP_SCORE = 3.5  # standard errors between neighbouring segments
CONTRAST_SD = 0.02  # groups of cells differ this much at equal copy number
MIN_EVENT_BP = 60_000


def min_event_bins(grid: Grid) -> int:
    """Anything shorter cannot be told from a pile-up of reads, unless other cells lack it."""
    return int(np.clip(grid.bins_in(MIN_EVENT_BP), 2, 3))


def steps_in_common(total: Sums, grid: Grid, prior: BiasPrior) -> np.ndarray:
    """Where the level of all cells together steps, through the bias that they share."""
    level = np.maximum(total.ratio, 1)
    dispersion = level + prior.variance(1) * total.expected * level
    starts = grid.runs(fit_levels(total.discounted(dispersion), grid.opens_contig, PROPOSAL_PENALTY))
    short = grid.lengths(starts) < min_event_bins(grid)
    return starts[~short | grid.opens_contig[starts]]


def steps_between_groups(groups: Sums, grid: Grid) -> list[np.ndarray]:
    """Where each group steps against all cells. Shared bias cancels in this ratio."""
    overall = groups.total().ratio + 0.01
    contrasts = groups.expecting(overall).discounted(np.maximum(overall, 1))
    return [
        grid.runs(fit_levels(contrasts[k], grid.opens_contig, PROPOSAL_PENALTY)) for k in range(len(groups))
    ]


def step_scores(segments: Sums, lengths: np.ndarray, prior: BiasPrior) -> np.ndarray:
    """The squared standard score of each step between segments, in the group that shows it best."""

    def scores(level: np.ndarray, variance: np.ndarray) -> np.ndarray:
        return np.diff(level) ** 2 / (variance[..., 1:] + variance[..., :-1])

    total = segments.total()
    root = np.sqrt(total.ratio)  # counting noise has the same size at every level of a square root
    common = scores(
        root, (np.maximum(total.ratio, 1) / (total.expected + TINY) + root**2 * prior.variance(lengths)) / 4
    )
    relative = segments.expecting(total.ratio + 0.01).discounted(np.maximum(total.ratio, 1))
    between = scores(np.sqrt(relative.ratio), (1 / (relative.expected + TINY) + CONTRAST_SD**2) / 4)
    return np.maximum(common, between.max(0))


def find_breakpoints(groups: Sums, grid: Grid, prior: BiasPrior) -> np.ndarray:
    """The starts of the segments within which no group changes level.

    `groups` holds Poisson-like counts, (groups, bins), each expected to equal its observed total.
    """
    proposals = [steps_in_common(groups.total(), grid, prior)]
    if len(groups) > 1:
        proposals += steps_between_groups(groups, grid)
    starts = np.unique(np.concatenate(proposals))
    segments = groups.merge(starts)
    while True:
        scores = np.r_[np.inf, step_scores(segments, grid.lengths(starts), prior)]
        scores[grid.opens_contig[starts]] = np.inf
        weakest = (scores < np.roll(scores, 1)) & (scores <= np.roll(scores, -1))
        kept = np.flatnonzero(~(weakest & (scores < MIN_STEP_SCORE**2)))
        if len(kept) == len(starts):
            return starts
        starts, segments = starts[kept], segments.merge(kept)
