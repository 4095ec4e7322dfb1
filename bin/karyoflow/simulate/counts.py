"""From planted copy-number profiles to fragment counts."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from karyoflow.genome.bins import Bins

GC_MEAN, GC_SD = 0.41, 0.045  # These are about those of the human genome in bins of 20 kb.
ISOCHORE_BINS = 10  # GC content drifts over a few hundred kilobases
GC_SLOPE_SD = 0.08  # Cells differ by this much in log coverage per standard deviation of GC.
GC_CURVATURE = 0.03  # Coverage falls at both extremes of GC.


class PlantedEvent(NamedTuple):
    """The copy number of a chromosome after its first `start` bases, up to `end`."""

    chrom: str
    start: int
    end: int
    copies: int


def draw_bins(lengths: Mapping[str, int], bin_size: int, rng: np.random.Generator) -> Bins:
    """Tile chromosomes with bins whose GC content drifts."""
    bins = Bins.tile(lengths, bin_size)
    drift = gaussian_filter1d(rng.standard_normal(len(bins)), ISOCHORE_BINS)
    score = 0.8 * drift / drift.std() + 0.6 * rng.standard_normal(len(bins))
    return replace(bins, gc=GC_MEAN + GC_SD * score.clip(-3.5, 3.5))


def plant(bins: Bins, events: Iterable[PlantedEvent]) -> np.ndarray:
    """Copy number, (bins,), of a diploid genome after `events`. Later events overwrite earlier ones."""
    profile = np.full(len(bins), 2, np.int16)
    for chrom, start, end, copies in events:
        profile[(bins.names == chrom)[bins.contig] & (bins.start > start) & (bins.start <= end)] = copies
    return profile


def draw_counts(
    copies: np.ndarray,
    bins: Bins,
    depth: ArrayLike,
    rng: np.random.Generator,
    roughness: ArrayLike = 0.0,
) -> np.ndarray:
    """Poisson counts, (cells, bins), for `copies` of that shape, with a GC bias of each cell's own.

    `depth` is the mean count per bin and `roughness` the standard deviation of log-normal noise beyond
    counting noise; each is one number, or one per cell. Bins whose `gc` is NaN are gaps and stay empty.
    """
    gc_score = (bins.gc - GC_MEAN) / GC_SD
    slopes = rng.normal(GC_SLOPE_SD, GC_SLOPE_SD, (len(copies), 1))
    log_bias = slopes * gc_score - GC_CURVATURE * gc_score**2
    log_bias += np.reshape(roughness, (-1, 1)) * rng.standard_normal(copies.shape)
    rate = np.nan_to_num(copies * np.exp(log_bias) * bins.width)
    return rng.poisson(rate * np.reshape(depth, (-1, 1)) / rate.mean(axis=1, keepdims=True)).astype(np.int32)
