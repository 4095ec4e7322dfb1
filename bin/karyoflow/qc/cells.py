"""Which libraries failed and which cells were replicating, judged by the sample's own depth and noise."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from karyoflow.genome.bins import Bins
from karyoflow.model import noise
from karyoflow.model.bias import without_shared_bias
from karyoflow.model.coverage import TINY, Coverage, Sums
from karyoflow.store.schema import NOISY, REPLICATING, TOO_FEW

MIN_DEPTH_SHARE = 0.1  # of a typical cell; good libraries of one run span about tenfold
MIN_FRAGMENTS_PER_MB = 5  # below this not even the loss of a chromosome arm is certain
MIN_FRAGMENTS = 100

ROUGHNESS_BP = 1_000_000  # the size of replication domains, and of the waves of uneven amplification
ROUGHNESS_RANGE = (0.08, 0.3)  # less never hides one copy; more always does
ROUGHNESS_FACTOR = 3  # times the roughness of the sample's better cells
DISPERSION_FACTOR, DISPERSION_SPREADS = 1.8, 5  # a cell within either is thinner in evidence, not wrong
MAX_REPLICATION_ROUGHNESS = 0.45  # a mix of single and doubled DNA varies by 35% at most, plus noise
MIN_TIMING_CORRELATION = 0.25
STANDARD_ERRORS = 3
VARIANCE_ERROR = 2.5  # over the root of the number of windows: the relative error of their variance


@dataclass(frozen=True)
class CellQuality:
    metrics: pd.DataFrame  # one row per cell
    thresholds: dict[str, float]


def depth_threshold(fragments: np.ndarray, genome_bp: float) -> float:
    """The fewest fragments that a cell may have. Empty wells do not lower it, however many there are."""
    typical = np.median(fragments[fragments >= 0.05 * np.quantile(fragments, 0.95)])
    return float(max(MIN_DEPTH_SHARE * typical, MIN_FRAGMENTS_PER_MB * genome_bp / 1e6, MIN_FRAGMENTS))


def excess_variance(windows: Sums, opens_contig: np.ndarray, counting: np.ndarray) -> np.ndarray:
    """Each cell's relative variance between windows beyond `counting` dispersion, and its standard error."""
    excess = noise.window_dispersion(windows, opens_contig) - counting
    error = VARIANCE_ERROR * counting / np.sqrt(len(opens_contig))
    return np.array([excess, error]) / (windows.expected.mean(1) + TINY)


def counting_dispersion(dispersion: np.ndarray, judged: np.ndarray, grid: Bins) -> np.ndarray:
    """The dispersion in single bins that each cell is excused: its own, unless that stands out.

    In large bins a cell's own dispersion holds its waves too, and the sample's usual one is taken.
    """
    usual = np.median(dispersion[judged])
    spread = np.median(np.abs(np.log(dispersion[judged] / usual))) / noise.CHI2_MEDIAN**0.5
    speckled = np.log(dispersion / usual) > max(np.log(DISPERSION_FACTOR), DISPERSION_SPREADS * spread)
    return np.where(speckled | (grid.bin_bp > ROUGHNESS_BP / 5), usual, dispersion)


def timing_correlation(steps: np.ndarray, rough: np.ndarray, gc_steps: np.ndarray) -> np.ndarray:
    """How well each cell's ups and downs follow replication timing.

    Replicating cells resemble each other, since all copy the same regions first, and those regions are
    rich in GC. Failed libraries resemble nothing.
    """
    bound = STANDARD_ERRORS * np.abs(steps).sum(1, keepdims=True) / max(steps.shape[1], 1)
    steps = steps.clip(-bound, bound)  # breakpoints are not timing
    unit = steps / (np.linalg.norm(steps, axis=1, keepdims=True) + TINY)
    others = unit[rough].sum(0) - unit * rough[:, None]
    return np.maximum(noise.row_correlation(unit, others), noise.row_correlation(unit, gc_steps))


def judge_cells(coverage: Coverage, gc: np.ndarray) -> CellQuality:
    """Measure every cell and give the reason why it fails, if it does. `gc` is per bin."""
    grid = coverage.grid
    fragments = coverage.counts.sum(1, dtype=np.int64)
    min_fragments = depth_threshold(fragments, len(grid) * grid.bin_bp)
    deep = fragments >= min_fragments
    judged = deep if deep.any() else ~deep

    starts = grid.windows(grid.bins_in(ROUGHNESS_BP))
    opens_contig = grid.opens_contig[starts]
    windows = coverage.by_window(starts)
    excess, _ = excess_variance(windows, opens_contig, np.ones(len(coverage)))
    smoother_half = judged & (excess <= np.median(excess[judged]))
    coverage = without_shared_bias(coverage, smoother_half)
    windows = Sums(windows.observed, coverage.expected_by_label(grid.labels(starts), len(starts)))

    dispersion = noise.bin_dispersion(coverage)
    excess, error = excess_variance(windows, opens_contig, counting_dispersion(dispersion, judged, grid))
    roughness = np.sqrt(excess.clip(0))
    max_roughness = np.clip(ROUGHNESS_FACTOR * np.quantile(roughness[judged], 0.25), *ROUGHNESS_RANGE)
    at_least = np.sqrt((excess - STANDARD_ERRORS * error).clip(0))
    rough = deep & (at_least > max_roughness)

    plausible = deep & (at_least > max_roughness / 2) & (roughness < MAX_REPLICATION_ROUGHNESS)
    plausible &= grid.bin_bp <= ROUGHNESS_BP  # larger bins average the domains out
    regional_gc = np.add.reduceat(np.nan_to_num(gc), starts) / grid.lengths(starts)
    gc_steps = np.diff(regional_gc)[noise.neighbours(opens_contig)]
    timing = timing_correlation(noise.log_steps(windows, opens_contig), plausible & rough, gc_steps)
    replicating = plausible & (timing > max(MIN_TIMING_CORRELATION, STANDARD_ERRORS / len(starts) ** 0.5))

    metrics = {
        "fragments": fragments,
        "mapd": np.where(deep, noise.mapd(windows, opens_contig), np.nan),
        "dispersion": np.where(deep, dispersion, np.nan),
        "roughness": np.where(deep, roughness, np.nan),
        "s_phase_score": np.where(deep, timing, np.nan),
        "qc_pass": deep & ~rough & ~replicating,
        "qc_reason": np.select([~deep, replicating, rough], [TOO_FEW, REPLICATING, NOISY], ""),
        "is_s_phase": replicating,
        "is_doublet": False,
    }
    return CellQuality(pd.DataFrame(metrics), {"fragments": min_fragments, "roughness": float(max_roughness)})
