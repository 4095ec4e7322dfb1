"""Each cell's response to GC content, fitted so that copy number is not mistaken for it."""

import numpy as np

from karyoflow.model.coverage import TINY, Coverage
from karyoflow.model.expectation import GC_GRID

SAMPLE_DEGREE, CELL_DEGREE = 5, 3  # the sample's curve has reads to spare; a cell only bends it
COEFFICIENT_SD = 0.3  # weak prior on a polynomial's terms, which keeps the curves of near-empty cells tame
TAIL = 0.001  # the share of bins at each end of the GC range over which a curve is held level
LOCAL_BP, LOCAL_BINS = 5_000_000, 20  # windows short enough to hold one copy number, long enough to span GC
ROUNDS = 12


def polynomials(exposure: np.ndarray, degree: int) -> np.ndarray:
    """Legendre polynomials over the GC range that `exposure`, (strata,), covers: (strata, degree + 1)."""
    low, high = GC_GRID[np.searchsorted(exposure.cumsum() / exposure.sum(), [TAIL, 1 - TAIL])]
    position = np.clip(2 * (GC_GRID - low) / max(high - low, TINY) - 1, -1, 1)
    return np.polynomial.legendre.legvander(position, degree)


def poisson_curves(observed: np.ndarray, exposure: np.ndarray, basis: np.ndarray, steps: int) -> np.ndarray:
    """Smooth curves with observed ~ Poisson(exposure * curve). All three are (rows, strata)."""
    ridge = np.diag(np.r_[TINY, np.full(basis.shape[1] - 1, COEFFICIENT_SD**-2)])
    products = (basis[:, :, None] * basis[:, None, :]).reshape(len(basis), -1)
    terms = np.zeros((len(observed), basis.shape[1]))
    terms[:, 0] = np.log((observed.sum(1) + TINY) / (exposure.sum(1) + TINY))
    for _ in range(steps):
        fitted = exposure * np.exp(terms @ basis.T)
        curvature = (fitted @ products).reshape(-1, *ridge.shape) + ridge
        slope = (observed - fitted) @ basis - terms @ ridge
        terms += np.linalg.solve(curvature, slope[..., None])[..., 0].clip(-1, 1)
    return np.exp(terms @ basis.T)


def fit_curves(observed: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """Each cell's curve as a bend of the sample's, (cells, strata). `exposure` includes copy number."""
    depth = observed.sum(1, keepdims=True) / (exposure.sum(1, keepdims=True) + TINY)
    pooled = (exposure * depth).sum(0) + TINY * exposure.sum(0)
    shared = poisson_curves(observed.sum(0)[None], pooled[None], polynomials(pooled, SAMPLE_DEGREE), 6)
    return shared * poisson_curves(observed, exposure * shared, polynomials(pooled, CELL_DEGREE), 4)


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
    starts = grid.windows(max(LOCAL_BINS, grid.bins_in(LOCAL_BP)))
    window = np.where(trusted, grid.labels(starts), -1)
    in_window = coverage.observed_by_label(window, len(starts))
    in_stratum = observed_by_stratum(coverage, trusted)
    exposure = coverage.exposure(window, len(starts), coverage.expectation.weight.mean(0)).astype(float)
    level = np.ones_like(in_window)
    for _ in range(ROUNDS):
        curves = fit_curves(in_stratum, level @ exposure + TINY * exposure.sum(0))
        curves *= ((in_stratum.sum(1) + TINY) / (curves @ exposure.sum(0)))[:, None]
        level = in_window / (curves @ exposure.T + TINY)
    return curves.astype(np.float32)
