"""The donor's normal genome, and the groups of cells that have it."""

import numpy as np

from karyoflow.genome.bins import Bins
from karyoflow.genome.segments import Segments
from karyoflow.model.bias import BiasPrior
from karyoflow.model.coverage import TINY, Sums, weighted_median
from karyoflow.segment.paths import rate

FLAT_WITHIN = 0.2  # of the median level: under half of one copy in a diploid
MAX_UNEVEN_SHARE = 0.02  # of the autosomes; germline variants and artefacts stay below it
MIN_Y_LEVEL = 0.15  # of the autosomes'; reads mismapped to a woman's Y stay below it
SINGLE_X_LEVEL = 0.75


def centred(counts: Sums, segments: Segments) -> Sums:
    """(groups, segments) with each group's median autosomal ratio at 1."""
    return counts.expecting(weighted_median(counts.ratio, segments.autosomal_lengths)[:, None] + TINY)


def unevenness(counts: Sums, segments: Segments, prior: BiasPrior) -> np.ndarray:
    """The share of each group's autosomes that clearly leaves its median level."""
    counts = centred(counts, segments)
    departure = np.abs(counts.ratio - 1)
    bound = np.maximum(FLAT_WITHIN, 3 * np.sqrt(prior.wave + prior.per_bin / segments.lengths))
    return segments.autosomal_mean((departure > bound) & (departure**2 * counts.expected > 9))


def flattest(counts: Sums, uneven: np.ndarray) -> int | None:
    """The group that best shows the normal genome, if any does. A few cells are too easily flat."""
    depth = counts.observed.sum(1)
    flat = np.flatnonzero(uneven < MAX_UNEVEN_SHARE)
    if not len(flat):
        return None
    flat = flat[depth[flat] >= 0.1 * depth[flat].max()]
    return int(min(flat, key=lambda group: (uneven[group], -depth[group])))


def inborn(states: np.ndarray, normal: np.ndarray, own: Sums, others: Sums, segments: Segments) -> np.ndarray:
    """The segments of a flat group's events that the other cells show too: germline, or artefacts."""
    shared = np.zeros(len(states), bool)
    first, contig = segments.runs(states), segments.opens_contig.cumsum()
    contrast = np.log((others.ratio + 0.02) / (own.ratio + 0.02))
    for start, end in zip(first, [*first[1:], len(states)], strict=True):
        flanks = [s for s in (start - 1, end) if 0 <= s < len(states) and contig[s] == contig[start]]
        if flanks and states[start] != normal[start]:
            inside = np.average(contrast[start:end], weights=own.expected[start:end] + TINY)
            step = abs(np.log(rate(states[start]) / rate(normal[start])))
            shared[start:end] = np.abs(inside - contrast[flanks]).min() < step / 2
    return shared


def donor_sex(counts: Sums, segments: Segments, flat: np.ndarray) -> str:
    """Male if any group has a Y, or the flat ones have a single X. A tumour alone may have lost either."""
    grid, ratio = segments.grid, centred(counts, segments).ratio
    x, y = ((on & ~grid.autosomal)[segments.starts] * segments.lengths for on in (grid.on_x, grid.on_y))
    if y.any() and (weighted_median(ratio, y) > MIN_Y_LEVEL).any():
        return "male"
    if not (x.any() and flat.any()):
        return "unknown"
    return "male" if (weighted_median(ratio[flat], x) < SINGLE_X_LEVEL).all() else "female"


def normal_states(sex: str, grid: Bins) -> np.ndarray:
    """Copies of each bin in a normal cell."""
    x, y = (1, 1) if sex == "male" else (2, 0)
    return np.select([grid.on_x, grid.on_y], [x, y], 2)
