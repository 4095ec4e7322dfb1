"""Pooled counts, divided into the steps that stand out and the small ups and downs between them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from karyoflow.genome.bins import Bins
from karyoflow.genome.segments import Segments
from karyoflow.model.bias import BiasPrior
from karyoflow.model.coverage import TINY, Sums, weighted_median
from karyoflow.segment.breakpoints import find_breakpoints
from karyoflow.segment.libraries import MIN_STEP_SCORE


@dataclass(frozen=True)
class Steps:
    segments: Segments
    prior: BiasPrior
    level: np.ndarray  # (bins,) of each bin's segment, with the median autosomal bin at 1
    counts: Sums  # (bins,) expected to lie at 1 wherever the level does

    @classmethod
    def find(cls, counts: Sums, grid: Bins) -> Self:
        """From the quasi-Poisson counts of one pool, (bins,).

        A step is one that no wave could make, or a less certain one that reaches another copy number.
        """
        counts = counts.expecting(counts.total().ratio + TINY)
        prior = BiasPrior.measure(counts, grid, gc_corrected=bool((grid.gc > 0).any()))
        certain = find_breakpoints(counts[None], grid, prior, [prior], MIN_STEP_SCORE)
        likely = cls.on(find_breakpoints(counts[None], grid, prior, [prior]), counts, prior)
        starts = np.union1d(certain.starts, grid.runs(np.rint(2 * likely.level)))
        return cls.on(Segments(grid, starts), counts, prior)

    @classmethod
    def on(cls, segments: Segments, counts: Sums, prior: BiasPrior) -> Self:
        levels = counts.merge(segments.starts).ratio
        usual = weighted_median(levels, segments.autosomal_lengths) + TINY
        return cls(segments, prior, segments.spread(levels / usual), counts.expecting(usual))

    @property
    def levelled(self) -> Sums:
        """The counts against the level of their own segment, which leaves only bias and noise."""
        return self.counts.expecting(self.level)


def some_bins(bins: Bins, chosen: np.ndarray) -> Bins:
    """The bins that a mask selects, as a grid of their own."""
    columns = ("contig", "start", "end", "gc", "mappability", "blacklisted")
    return replace(bins, missing=0, **{name: getattr(bins, name)[chosen] for name in columns})
