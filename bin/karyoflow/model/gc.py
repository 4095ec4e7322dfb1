"""Each cell's response to GC content, fitted so that copy number is not mistaken for it."""

import numpy as np

from karyoflow.model.coverage import TINY, Coverage
from karyoflow.model.expectation import GC_GRID
from karyoflow.model.thresholds import ROUNDS, WAVE_BP

SAMPLE_DEGREE, CELL_DEGREE = 5, 3  # The sample's curve has reads to spare, and a cell only bends it.
COEFFICIENT_SD = 0.3  # This weak prior on a polynomial's terms keeps the curves of near-empty cells tame.
TAIL = 0.001  # A curve is held level over this share of the bins at each end of the GC range.
LOCAL_BINS = 20  # A window needs this many bins to span a range of GC content.
LEVEL_ROUNDS = 12  # Curves and levels explain much the same, and so part slowly.


def polynomials(exposure: np.ndarray, degree: int) -> np.ndarray:
    """Legendre polynomials over the GC range that `exposure`, (strata,), covers: (strata, degree + 1)."""
    low, high = GC_GRID[np.searchsorted(exposure.cumsum() / exposure.sum(), [TAIL, 1 - TAIL])]
    position = np.clip(2 * (GC_GRID - low) / max(high - low, TINY) - 1, -1, 1)
    return np.polynomial.legendre.legvander(position, degree)


def poisson_curves(observed: np.ndarray, exposure: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Smooth curves with observed ~ Poisson(exposure * curve). All three are (rows, strata)."""
    ridge = np.diag(np.r_[TINY, np.full(basis.shape[1] - 1, COEFFICIENT_SD**-2)])
    products = (basis[:, :, None] * basis[:, None, :]).reshape(len(basis), -1)
    terms = np.zeros((len(observed), basis.shape[1]))
    terms[:, 0] = np.log((observed.sum(1) + TINY) / (exposure.sum(1) + TINY))
    for _ in range(ROUNDS):
        fitted = exposure * np.exp(terms @ basis.T)
        curvature = (fitted @ products).reshape(-1, *ridge.shape) + ridge
        slope = (observed - fitted) @ basis - terms @ ridge
        terms += np.linalg.solve(curvature, slope[..., None])[..., 0].clip(-1, 1)
    return np.exp(terms @ basis.T)


def fit_curves(observed: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """Each cell's curve as a bend of the sample's, (cells, strata). `exposure` includes copy number."""
    depth = observed.sum(1, keepdims=True) / (exposure.sum(1, keepdims=True) + TINY)
    pooled = (exposure * depth).sum(0) + TINY * exposure.sum(0)
    shared = poisson_curves(observed.sum(0)[None], pooled[None], polynomials(pooled, SAMPLE_DEGREE))
    return shared * poisson_curves(observed, exposure * shared, polynomials(pooled, CELL_DEGREE))


def observed_by_stratum(coverage: Coverage, trusted: np.ndarray) -> np.ndarray:
    """Each cell's fragments in the `trusted` bins of each GC stratum."""
    strata = np.where(trusted, coverage.expectation.stratum.astype(int), -1)
    return coverage.observed_by_label(strata, len(GC_GRID)).astype(float)


def local_curves(coverage: Coverage, trusted: np.ndarray) -> np.ndarray:
    """GC curves, (cells, strata), for cells of unknown copy number.

    Every window of every cell has a level of its own, so only contrasts between nearby bins shape a
    curve, and the gain of a GC-rich chromosome does not.
    """
    grid = coverage.grid
    starts = grid.windows(max(LOCAL_BINS, grid.bins_in(WAVE_BP)))
    window = np.where(trusted, grid.labels(starts), -1)
    in_window = coverage.observed_by_label(window, len(starts))
    in_stratum = observed_by_stratum(coverage, trusted)
    exposure = coverage.exposure(window, len(starts), coverage.expectation.weight.mean(0)).astype(float)
    level = np.ones_like(in_window)
    for _ in range(LEVEL_ROUNDS):
        curves = fit_curves(in_stratum, level @ exposure + TINY * exposure.sum(0))
        curves *= ((in_stratum.sum(1) + TINY) / (curves @ exposure.sum(0)))[:, None]
        level = in_window / (curves @ exposure.T + TINY)
    return curves.astype(np.float32)
