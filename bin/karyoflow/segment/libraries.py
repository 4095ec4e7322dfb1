"""The bias that the cells of one library share, beyond that of the whole sample."""

import numpy as np

from karyoflow.genome.bins import Bins
from karyoflow.genome.segments import Segments
from karyoflow.model.bias import BiasPrior, shrunken_ratio
from karyoflow.model.coverage import TINY, Coverage, Sums
from karyoflow.segment.breakpoints import find_breakpoints

MIN_STEP_SCORE = 6.0  # Nowhere in a genome do a library's own waves reach this many standard errors.


def library_bias(coverage: Coverage, cells: np.ndarray) -> np.ndarray:
    """Each library's ups and downs against the sample's, (libraries, bins), as its `cells` show them.

    Libraries may hold different clones. Steps that stand out from a library's waves are therefore left in.
    """
    expectation, bins = coverage.expectation, coverage.grid
    if len(expectation.weight) == 1:
        return np.ones(expectation.weight.shape, np.float32)
    return bias_between(coverage.by_group(np.where(cells, expectation.library, -1)), bins)


def bias_between(pooled: Sums, bins: Bins) -> np.ndarray:
    """The same from each library's pool, (libraries, bins)."""
    priors = BiasPrior.of_each(pooled, bins)
    contrasts = pooled.expecting(pooled.total().ratio + TINY)
    shared = BiasPrior.measure(contrasts.total(), bins)
    segments = find_breakpoints(contrasts, bins, shared, priors, MIN_STEP_SCORE)
    contrasts = contrasts.expecting(segments.spread(contrasts.merge(segments.starts).ratio))
    return np.array(
        [smoothed_ratio(contrasts[k], prior, segments) for k, prior in enumerate(priors)], np.float32
    )


def smoothed_ratio(counts: Sums, prior: BiasPrior, segments: Segments) -> np.ndarray:
    """Observed over expected in each bin, fitted from long stretches down and shrunk at each length."""
    bias, longer = np.ones(len(counts)), 0.0
    for width, variance in zip(prior.widths[::-1], prior.variances[::-1], strict=True):
        starts = segments.grid.windows(width, within=segments.starts)
        step = shrunken_ratio(counts.expecting(bias).merge(starts), variance - longer + TINY)
        bias, longer = bias * segments.grid.spread(step, starts), variance
    return bias
