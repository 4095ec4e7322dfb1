"""The part of a panel's bias that a sample measurably shares."""

import numpy as np

from karyoflow.genome.bins import Bins
from karyoflow.model.bias import MAX_BIAS
from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.thresholds import SIGNIFICANT
from karyoflow.qc.panel.steps import Steps


def shared_bias(panel_bias: np.ndarray, sample: Sums, grid: Bins) -> np.ndarray:
    """The factor on each bin's weight, given the pooled counts of the `sample`. All are (bins,).

    Two assays may agree in single bins and not in their waves. So the panel's log bias is split by length,
    and each part is scaled by the slope of the sample's part on it, within the sample's own segments.
    """
    steps = Steps.find(sample, grid)
    levelled, log_bias = steps.levelled, np.log(panel_bias)
    own = np.minimum(levelled.ratio, MAX_BIAS) - 1
    # A deleted bin says nothing of bias, and an amplified one no more than any other.
    weight = np.minimum(levelled.expected, np.median(levelled.expected)) + TINY

    contigs, segments = np.flatnonzero(grid.opens_contig), steps.segments.starts
    shared = np.zeros(len(grid))
    for whole, predictor, response, width in zip(
        by_length(log_bias, np.ones(len(grid)), grid, contigs, steps.prior.widths),
        by_length(log_bias, weight, grid, segments, steps.prior.widths),
        by_length(own, weight, grid, segments, steps.prior.widths),
        steps.prior.widths,
        strict=True,
    ):
        shared += whole * measurable_slope(predictor, response, weight, len(grid) / (2 * width))
    return np.exp(np.where(contradicted(shared, own), 0, shared))


def by_length(
    values: np.ndarray, weight: np.ndarray, grid: Bins, parts: np.ndarray, widths: np.ndarray
) -> np.ndarray:
    """Split `values` into what varies at each of `widths`, which double: (widths, bins).

    As in a Haar transform, the rows add up to the values less their mean over each of `parts`.
    """

    def means(starts: np.ndarray) -> np.ndarray:
        return grid.spread(np.add.reduceat(values * weight, starts) / np.add.reduceat(weight, starts), starts)

    nested = [parts]
    for width in widths[::-1]:
        nested.append(grid.windows(width, within=nested[-1]))
    return np.diff([means(starts) for starts in nested], axis=0)[::-1]


def measurable_slope(predictor: np.ndarray, response: np.ndarray, weight: np.ndarray, points: float) -> float:
    """The slope of a regression on so many independent `points`, from 0 to 1, shrunk by its own error."""
    spread = weight @ predictor**2 + TINY
    slope = weight @ (predictor * response) / spread
    error_variance = weight @ (response - slope * predictor) ** 2 / spread / points
    return min(slope - error_variance / slope, 1) if slope > np.sqrt(error_variance) else 0


def contradicted(shared: np.ndarray, own: np.ndarray) -> np.ndarray:
    """The panel's outliers that the sample lacks, such as a donor's variants that are too short for a step.

    As weights, they would give the sample the opposite event.
    """
    is_outlier = np.abs(shared) > SIGNIFICANT * shared.std()
    departure = np.abs(own)
    departure_if_corrected = np.abs((1 + own) / np.exp(shared) - 1)
    return is_outlier & (departure_if_corrected > departure)
