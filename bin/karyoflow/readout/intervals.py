"""Confidence intervals for few cells or many, also where none has the event. Cells count as independent."""

import numpy as np
from scipy.special import betaincinv, gammaincinv, ndtri, stdtrit

TAIL = 0.025  # The intervals are of 95%.


def share_interval(count: int, total: int) -> tuple[float, float]:
    """Clopper and Pearson's exact interval."""
    if not total:
        return np.nan, np.nan
    low = betaincinv(count, total - count + 1, TAIL) if count else 0.0
    high = betaincinv(count + 1, total - count, 1 - TAIL) if count < total else 1.0
    return float(low), float(high)


def rate_interval(counts: np.ndarray) -> tuple[float, float]:
    """For the mean of the cells' `counts`: the exact Poisson interval, widened as far as the cells differ.

    One bad division brings several errors, so errors are fewer independent observations than their number.
    That is divided by the dispersion, and Student's t allows for a dispersion that few cells have measured.
    """
    cells, total = len(counts), counts.sum()
    if not cells:
        return np.nan, np.nan
    dispersion = 1.0
    if total and cells > 1:
        uncertainty = (stdtrit(cells - 1, TAIL) / ndtri(TAIL)) ** 2
        dispersion = max(uncertainty * counts.var(ddof=1) / counts.mean(), 1)
    independent = total / dispersion
    low = gammaincinv(independent, TAIL) if total else 0.0
    high = gammaincinv(independent + 1, 1 - TAIL)
    return float(low * dispersion / cells), float(high * dispersion / cells)
