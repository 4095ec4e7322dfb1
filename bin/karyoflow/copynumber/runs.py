"""The long runs of one level in a clone's profile, from which its ploidy is read."""

from typing import NamedTuple

import numpy as np

from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.expectation import rate
from karyoflow.model.thresholds import LEVEL_SD, WAVE_BP
from karyoflow.segment.breakpoints import min_event_bins
from karyoflow.segment.paths import fit_levels


class Runs(NamedTuple):
    """Arrays of (runs,)."""

    level: np.ndarray  # relative to the autosomes' mean
    variance: np.ndarray
    lengths: np.ndarray  # in bins
    relatives: np.ndarray  # (clones, runs) the states of other tumour clones


def long_runs(counts: Sums, bias_variance: np.ndarray, segments: Segments, relatives: np.ndarray) -> Runs:
    """From a clone's quasi-Poisson `counts` on `segments`. Short runs straddle breakpoints, or are waves."""
    counts = counts.expecting(segments.autosomal_mean(counts.ratio) + TINY)
    steady = counts.discounted(np.maximum(counts.ratio, 1) * (1 + bias_variance * counts.expected))
    first = segments.runs(fit_levels(steady, segments.opens_contig))
    lengths, runs = np.add.reduceat(segments.lengths, first), counts.merge(first)

    level = rate(runs.ratio)
    bias = segments.variance_of_mean(bias_variance, first) + LEVEL_SD**2
    variance = level / (runs.expected + TINY) + bias * np.maximum(level, 0.5) ** 2
    states = np.rint(np.add.reduceat(relatives * segments.lengths, first, axis=1) / lengths)

    shortest = max(2 * min_event_bins(segments.grid), segments.grid.bins_in(WAVE_BP / 2))
    long = lengths >= min(shortest, lengths.max())
    return Runs(runs.ratio[long], variance[long], lengths[long], states[:, long])
