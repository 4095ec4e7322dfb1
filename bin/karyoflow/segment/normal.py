"""The donor's normal genome, and the groups of cells that have it."""

import numpy as np

from karyoflow.genome.bins import Bins
from karyoflow.genome.segments import Segments
from karyoflow.model.bias import BiasPrior
from karyoflow.model.coverage import TINY, Sums, weighted_median

FLAT_WITHIN = 0.2  # of the median level: under half of one copy in a diploid
MAX_UNEVEN_SHARE = 0.02  # of the autosomes; germline variants and artefacts stay below it
MIN_Y_LEVEL = 0.15  # of the autosomes'; reads mismapped to a woman's Y stay below it
SINGLE_X_LEVEL = 0.75  # This lies half way between one copy and two.
WITH_ONE_X = ", with one X"


def centred(counts: Sums, segments: Segments) -> Sums:
    """(groups, segments) with each group's median autosomal ratio at 1."""
    return counts.expecting(weighted_median(counts.ratio, segments.autosomal_lengths)[:, None] + TINY)


def unevenness(counts: Sums, segments: Segments, prior: BiasPrior) -> np.ndarray:
    """The share of each group's autosomes that clearly leaves its median level."""
    counts = centred(counts, segments)
    departure = np.abs(counts.ratio - 1)
    bound = np.maximum(FLAT_WITHIN, 3 * np.sqrt(prior.variance(np.minimum(segments.lengths, prior.reach))))
    return segments.autosomal_mean((departure > bound) & (departure**2 * counts.expected > 9))


def flattest(counts: Sums, uneven: np.ndarray) -> int | None:
    """The group that best shows the normal genome, if any does. A few cells are too easily flat."""
    depth = counts.observed.sum(1)
    flat = np.flatnonzero(uneven < MAX_UNEVEN_SHARE)
    if not len(flat):
        return None
    flat = flat[depth[flat] >= 0.1 * depth[flat].max()]
    return int(min(flat, key=lambda group: (uneven[group], -depth[group])))


def donor_sex(counts: Sums, segments: Segments, flat: np.ndarray) -> str:
    """Male if any group has a Y, or the flat ones have a single X.

    A tumour alone that has a single X may be a man's or a woman's, so no loss is claimed for it.
    """
    grid, ratio = segments.grid, centred(counts, segments).ratio
    x, y = ((on & ~grid.autosomal)[segments.starts] * segments.lengths for on in (grid.on_x, grid.on_y))
    if y.any() and (weighted_median(ratio, y) > MIN_Y_LEVEL).any():
        return "male"
    if not x.any():
        return "unknown"
    has_single_x = weighted_median(ratio, x) < SINGLE_X_LEVEL
    if flat.any():
        return "male" if has_single_x[flat].all() else "female"
    return "unknown" + WITH_ONE_X if has_single_x[counts.observed.sum(1).argmax()] else "unknown"


def normal_states(sex: str, grid: Bins) -> np.ndarray:
    """Copies of each bin in a normal cell."""
    x, y = {"male": (1, 1), "unknown" + WITH_ONE_X: (1, 0)}.get(sex, (2, 0))
    return np.select([grid.on_x, grid.on_y], [x, y], 2)
