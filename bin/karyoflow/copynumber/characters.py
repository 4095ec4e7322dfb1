"""The clones' breakpoints as the characters of a parsimony analysis."""

import numpy as np

from karyoflow.copynumber.doubling import DOUBLING_COST, doubled_clones
from karyoflow.copynumber.events import end_costs
from karyoflow.copynumber.profiles import Profiles

TIE_BREAK = 0.01  # What has this weight decides only between histories that are otherwise equally likely.


def breakpoint_ranges(
    before: np.ndarray, after: np.ndarray, normal: np.ndarray, is_free: np.ndarray
) -> np.ndarray:
    """The least and greatest value of each step in each genome: (genomes, 2, steps).

    A telomere or centromere counts every event that ends there. Any other place only has a step, or lacks it.
    Where a genome is down to one copy, a loss that others show may have gone with the other haplotype.
    """
    step = np.where(is_free, np.sign(after - before), after - before)
    usual = np.median(step, axis=0)
    is_hidden = is_free & (step == 0) & (after < normal)
    return np.stack([np.where(is_hidden, end(usual, 0), step) for end in (np.minimum, np.maximum)], axis=1)


def characters(profiles: Profiles, copies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ranges of the clones and then the normal genome, (clones + 1, 2, characters), and the weights.

    `copies` is (clones + 1, segments), in total or of one haplotype. Separate events often end at one
    telomere or centromere, and seldom at the same place elsewhere.
    """
    segments, doubled = profiles.segments, np.r_[doubled_clones(profiles), False][:, None]
    states = copies / (1 + doubled)
    contigs = np.flatnonzero(segments.opens_contig)
    after = np.insert(states, np.r_[contigs[1:], len(segments)], 0, axis=1)
    ends = end_costs(segments, segments.grid.bin_bp)
    ends = np.insert(ends, np.r_[contigs[1:], len(segments)], ends[0])
    ranges = breakpoint_ranges(np.roll(after, 1, axis=1), after, after[-1], is_free=ends > ends[0])
    ranges = np.dstack([ranges, doubled.repeat(2, axis=1)])
    weights = np.r_[ends, DOUBLING_COST * ends[0]]

    # An event that a subclone undid could as well be one that all others gained. In a faint copy of the
    # characters, normal genomes have the typical clone's, which draws the root to the middle of the tree.
    is_normal, faint = np.r_[profiles.euploid, True], ranges.copy()
    if not is_normal.all():
        faint[is_normal] = np.median(ranges[~is_normal], axis=0)
    return np.dstack([ranges, faint]), np.r_[weights, TIE_BREAK * weights]
