"""Each cell's variance over mean. Counts that are divided by it follow a Poisson likelihood."""

from typing import NamedTuple

import numpy as np

from karyoflow.model import noise
from karyoflow.model.coverage import Coverage
from karyoflow.model.thresholds import WAVE_BP, WINDOW_BP

MIN_WINDOWS = 100  # Fewer windows cannot measure a cell's waves.


class Dispersions(NamedTuple):
    fine: np.ndarray  # (cells,) in single bins, which is what counts once cells are pooled
    broad: np.ndarray  # (cells,) over megabases, against which a cell's own events are judged


def cell_dispersions(unbiased: Coverage) -> Dispersions:
    """From counts whose expectation holds all the bias that cells share.

    Neighbouring windows share part of a long wave. What the dispersion gains from short windows to long ones
    is therefore taken to be gained once more beyond them.
    """
    bins, fine = unbiased.grid, noise.bin_dispersion(unbiased)

    def in_windows(width: int) -> np.ndarray:
        starts = bins.windows(max(1, width))
        return noise.window_dispersion(unbiased.by_window(starts), bins.opens_contig[starts])

    width, counting = min(bins.bins_in(WAVE_BP), len(bins) // MIN_WINDOWS), np.maximum(fine, 1)
    short = np.maximum(in_windows(width * WINDOW_BP // WAVE_BP), counting)
    long = np.maximum(in_windows(width), short)
    return Dispersions(fine.astype(np.float32), (2 * long - short).astype(np.float32))
