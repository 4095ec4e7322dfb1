"""Which cells failed and which were replicating, judged by the depth and noise of their own library."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from karyoflow.genome.bins import Bins
from karyoflow.model import noise
from karyoflow.model.bias import without_shared_bias
from karyoflow.model.coverage import TINY, Coverage, Sums
from karyoflow.model.dispersion import cell_dispersions
from karyoflow.model.thresholds import SIGNIFICANT, WINDOW_BP
from karyoflow.qc.depth import depth_threshold
from karyoflow.qc.replication import replication_timing
from karyoflow.segment.libraries import library_bias
from karyoflow.store.schema import NOISY, REPLICATING, TOO_FEW

ROUGHNESS_FACTOR = 3  # A cell fails at this multiple of the roughness of its library's better cells.
# Less roughness never hides one copy, and more hides it even on a whole arm.
ROUGHNESS_RANGE = (0.08, 0.6)
REPLICATION_ROUGHNESS = 0.45  # A mix of single and doubled DNA adds 35% at most, and this allows for noise.
DISPERSION_FACTOR = 1.5  # So much more dispersion than a library's cells reach only thins the evidence.
MAX_FINE_BP = 200_000  # Larger bins hold whole waves.


@dataclass(frozen=True)
class CellQuality:
    metrics: pd.DataFrame  # one row per cell
    library_bias: np.ndarray  # (libraries, bins)


def by_library(
    statistic: Callable[[np.ndarray], float], values: np.ndarray, library: np.ndarray, judged: np.ndarray
) -> np.ndarray:
    """For each cell, a statistic of the `judged` cells of its library."""
    return np.array([statistic(values[judged & (library == k)]) for k in range(library.max() + 1)])[library]


def excess_variance(windows: Sums, opens_contig: np.ndarray, counting: np.ndarray) -> np.ndarray:
    """Each cell's relative variance between windows beyond `counting` dispersion, and its standard error."""
    excess = noise.window_dispersion(windows, opens_contig) - counting
    error = noise.VARIANCE_ERROR * counting / np.sqrt(len(opens_contig))
    return np.array([excess, error]) / (windows.expected.mean(1) + TINY)


def counting_dispersion(
    dispersion: np.ndarray, library: np.ndarray, judged: np.ndarray, bins: Bins
) -> np.ndarray:
    """The dispersion in single bins that each cell is excused: its own, unless that stands out.

    In large bins a cell's own dispersion holds its waves too, and the library's usual one is taken.
    """
    usual = by_library(np.median, dispersion, library, judged)
    departure = np.log(dispersion / usual)
    spread = by_library(np.median, np.abs(departure), library, judged) / noise.CHI2_MEDIAN**0.5
    stands_out = departure > np.log(DISPERSION_FACTOR) + SIGNIFICANT * spread
    return np.where(stands_out | (bins.bin_bp > MAX_FINE_BP), usual, dispersion)


def judge_cells(coverage: Coverage) -> CellQuality:
    """Measure every cell and give the reason why it fails, if it does."""
    bins, library = coverage.grid, coverage.expectation.library
    fragments, everyone = coverage.counts.sum(1, dtype=np.int64), np.ones(len(coverage), bool)
    min_fragments = by_library(
        lambda x: depth_threshold(x, len(bins) * bins.bin_bp), fragments, library, everyone
    )
    deep = fragments >= min_fragments
    judged = deep | (by_library(np.sum, deep, library, everyone) == 0)

    # The smoother half of each library shows the bias that its cells share.
    starts = bins.windows(bins.bins_in(WINDOW_BP))
    opens_contig, windows = bins.opens_contig[starts], coverage.by_window(starts)
    excess, _ = excess_variance(windows, opens_contig, np.ones(len(coverage)))
    smoother = judged & (excess <= by_library(np.median, excess, library, judged))
    bias = library_bias(coverage, smoother)
    unbiased = without_shared_bias(coverage.reweighted(bias), smoother)
    windows = replace(windows, expected=unbiased.expected_by_label(bins.labels(starts), len(starts)))

    dispersions = cell_dispersions(unbiased)
    counting = counting_dispersion(dispersions.fine, library, judged, bins)
    excess, error = excess_variance(windows, opens_contig, counting)
    roughness, at_least = np.sqrt(excess.clip(0)), np.sqrt((excess - SIGNIFICANT * error).clip(0))
    usual = by_library(lambda x: np.quantile(x, 0.25), roughness, library, judged)
    max_roughness = np.clip(ROUGHNESS_FACTOR * usual, *ROUGHNESS_RANGE)
    rough = deep & (at_least > max_roughness)

    # Larger bins average the replication domains out.
    could_replicate = deep & (excess - usual**2 < REPLICATION_ROUGHNESS**2) & (bins.bin_bp <= WINDOW_BP)
    timing = replication_timing(windows, bins, starts, judged, could_replicate & rough)
    # Cells of a small clone follow each other too, at their breakpoints, but are smooth between them.
    replicating = could_replicate & timing.follows & (excess > error)

    measured = {
        "mapd": noise.mapd(windows, opens_contig),
        "dispersion": dispersions.fine,
        "broad_dispersion": dispersions.broad,
        "roughness": roughness,
        "s_phase_score": timing.correlation,
    }
    metrics = {
        "fragments": fragments,
        **{name: np.where(deep, values, np.nan) for name, values in measured.items()},
        "min_fragments": min_fragments,
        "max_roughness": max_roughness,
        "qc_pass": deep & ~rough & ~replicating,
        "qc_reason": np.select([~deep, replicating, rough], [TOO_FEW, REPLICATING, NOISY], ""),
        "is_s_phase": replicating,
        "is_doublet": False,
    }
    return CellQuality(pd.DataFrame(metrics), bias)
