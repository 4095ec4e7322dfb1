"""The donor's normal genome, and the groups of cells that have it."""

import numpy as np

from karyoflow.qc.coverage import TINY, Sums
from karyoflow.qc.grid import Grid

FLAT_WITHIN = 0.2  # of the median level: under half of one copy in a diploid
MAX_UNEVEN_SHARE = 0.02  # of the autosomes; germline variants and artefacts stay below it
MIN_Y_LEVEL = 0.15  # of the autosomes'; reads mismapped to a woman's Y stay below it
SINGLE_X_LEVEL = 0.75


def weighted_median(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Along the last axis."""
    return np.quantile(
        values, 0.5, axis=-1, weights=np.broadcast_to(weights, values.shape) + TINY, method="inverted_cdf"
    )


def unevenness(segments: Sums, starts: np.ndarray, grid: Grid) -> np.ndarray:
    """The share of each group's autosomes that clearly leaves its median level."""
    lengths = grid.lengths(starts) * grid.autosomal[starts]
    flat = segments.expecting(weighted_median(segments.ratio, lengths)[:, None])
    departure = np.abs(flat.ratio - 1)
    uneven = (departure > FLAT_WITHIN) & (departure**2 * flat.expected > 9)
    return uneven @ lengths / lengths.sum()


def donor_sex(segments: Sums, starts: np.ndarray, grid: Grid) -> str:
    """Male if any group has a Y, or a flat one has a single X. A tumour alone may have lost either."""

    def level(chosen: np.ndarray) -> np.ndarray:
        return weighted_median(segments.ratio[:, chosen[starts]], grid.lengths(starts)[chosen[starts]])

    x, y = grid.on("X") & ~grid.autosomal, grid.on("Y") & ~grid.autosomal
    autosomes = level(grid.autosomal)
    if y.any() and (level(y) > MIN_Y_LEVEL * autosomes).any():
        return "male"
    flat = unevenness(segments, starts, grid) < MAX_UNEVEN_SHARE
    if not (x.any() and flat.any()):
        return "unknown"
    return "male" if (level(x) < SINGLE_X_LEVEL * autosomes)[flat].all() else "female"


def normal_states(sex: str, grid: Grid) -> np.ndarray:
    """Copies of each bin in a normal cell."""
    x, y = (1, 1) if sex == "male" else (2, 0)
    return np.select([grid.on("X"), grid.on("Y")], [x, y], 2)
