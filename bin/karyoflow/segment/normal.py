"""The donor's normal genome, and the groups of cells that have it."""

from typing import NamedTuple

import numpy as np

from karyoflow.genome.bins import Bins
from karyoflow.genome.segments import Segments
from karyoflow.model.bias import BiasPrior
from karyoflow.model.coverage import TINY, Sums, weighted_median
from karyoflow.model.thresholds import NO_DNA, SIGNIFICANT

FLAT_WITHIN = 0.2  # One copy moves a tetraploid further from its median level.
MAX_UNEVEN_SHARE = 0.02  # Germline variants and artefacts cover less of the autosomes.


class Donor(NamedTuple):
    sex: str
    x_copies: int

    def normal_states(self, grid: Bins) -> np.ndarray:
        """Copies of each bin in a normal cell."""
        return np.select([grid.on_x, grid.on_y], [self.x_copies, int(self.sex == "male")], 2)


def centred(counts: Sums, segments: Segments) -> Sums:
    """(groups, segments) with each group's median autosomal ratio at 1."""
    return counts.expecting(weighted_median(counts.ratio, segments.autosomal_lengths)[:, None] + TINY)


def flat_groups(counts: Sums, segments: Segments, prior: BiasPrior) -> np.ndarray:
    """Whether next to nothing of each group's autosomes clearly leaves its median level."""
    counts = centred(counts, segments)
    departure = np.abs(counts.ratio - 1)
    waves = prior.variance(np.minimum(segments.lengths, prior.reach))
    error = np.sqrt(np.maximum(waves, 1 / (counts.expected + TINY)))
    is_uneven = departure > np.maximum(FLAT_WITHIN, SIGNIFICANT * error)
    return segments.autosomal_mean(is_uneven) < MAX_UNEVEN_SHARE


def deepest(counts: Sums, flat: np.ndarray) -> int | None:
    """The `flat` group that best shows the normal genome, if there is one."""
    return int(np.argmax(counts.observed.sum(1) * flat)) if flat.any() else None


def find_donor(counts: Sums, segments: Segments, flat: np.ndarray) -> Donor:
    """Male if any group has a Y, or the flat ones have a single X.

    A tumour alone that has a single X may be a man's or a woman's, so no loss is claimed for it.
    """
    grid, ratio = segments.grid, centred(counts, segments).ratio
    x, y = ((on & ~grid.autosomal)[segments.starts] * segments.lengths for on in (grid.on_x, grid.on_y))
    if y.any() and (weighted_median(ratio, y) > NO_DNA).any():
        return Donor("male", 1)
    if not x.any():
        return Donor("unknown", 2)
    has_single_x = np.rint(2 * weighted_median(ratio, x)) < 2
    if flat.any():
        return Donor("male", 1) if has_single_x[flat].all() else Donor("female", 2)
    return Donor("unknown", 1 if has_single_x[counts.observed.sum(1).argmax()] else 2)
