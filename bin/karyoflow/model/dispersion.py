"""Each cell's variance over mean. Counts that are divided by it follow a Poisson likelihood."""

from typing import NamedTuple

import numpy as np

from karyoflow.model import noise
from karyoflow.model.bias import WAVE_MARGIN, without_shared_bias
from karyoflow.model.coverage import Coverage

WAVE_BP = 4_000_000  # A cell's own waves are as strong at this scale as at any.
MIN_WINDOWS = 100  # Fewer windows cannot measure them.


class Dispersions(NamedTuple):
    fine: np.ndarray  # (cells,) in single bins, which is what counts once cells are pooled
    broad: np.ndarray  # (cells,) over megabases, against which a cell's own events are judged


def cell_dispersions(coverage: Coverage, reference: np.ndarray) -> Dispersions:
    """`reference` marks the cells that show the sample's shared bias."""
    bins, unbiased = coverage.grid, without_shared_bias(coverage, reference)
    fine = np.maximum(noise.bin_dispersion(unbiased), 1)
    starts = bins.windows(max(1, min(bins.bins_in(WAVE_BP), len(bins) // MIN_WINDOWS)))
    per_window = noise.window_dispersion(unbiased.by_window(starts), bins.opens_contig[starts])
    broad = fine + WAVE_MARGIN * (per_window - fine).clip(0)
    return Dispersions(fine.astype(np.float32), broad.astype(np.float32))
