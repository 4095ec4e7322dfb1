"""Each cell's variance over mean. Counts that are divided by it follow a Poisson likelihood."""

from typing import NamedTuple

import numpy as np

from karyoflow.model import noise
from karyoflow.model.bias import WAVE_MARGIN
from karyoflow.model.coverage import Coverage

WAVE_BP = 4_000_000  # A cell's own waves are as strong at this scale as at any.
MIN_WINDOWS = 100  # Fewer windows cannot measure them.


class Dispersions(NamedTuple):
    fine: np.ndarray  # (cells,) in single bins, which is what counts once cells are pooled
    broad: np.ndarray  # (cells,) over megabases, against which a cell's own events are judged


def cell_dispersions(unbiased: Coverage) -> Dispersions:
    """From counts whose expectation holds all the bias that cells share."""
    bins, fine = unbiased.grid, noise.bin_dispersion(unbiased)
    starts = bins.windows(max(1, min(bins.bins_in(WAVE_BP), len(bins) // MIN_WINDOWS)))
    per_window = noise.window_dispersion(unbiased.by_window(starts), bins.opens_contig[starts])
    counting = np.maximum(fine, 1)
    broad = counting + WAVE_MARGIN * (per_window - counting).clip(0)
    return Dispersions(fine.astype(np.float32), broad.astype(np.float32))
