"""Bins whose counts say nothing about copy number."""

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from karyoflow.qc.grid import FOCAL_BP, Grid

MIN_MAPPABILITY = 0.75  # of the genome's median, since tracks are made for different read lengths
GC_BELOW, GC_ABOVE = 0.15, 0.25  # further from the median lie gaps and satellites, and no curve holds
MIN_WIDTH = 0.1  # of a usual bin; the stub at the end of a contig
UNCOVERED = 0.15  # of the usual depth: far below one copy even in a tetraploid
TELLING_FRAGMENTS = 30  # this many must be expected before their absence means anything
NEAR_GAP_BP = 1_000_000  # the repeats that flank a centromere or telomere reach about this far


def bin_weights(var: pd.DataFrame) -> np.ndarray:
    """Each bin's share of a cell's fragments by width and mappability; 0 where the annotation rules it out."""
    width = (var["end"] - var["start"] + 1).to_numpy(float)
    weight = width / np.median(width)
    usable = ~var["masked"].to_numpy(bool) & (weight >= MIN_WIDTH)
    gc, mappability = var["gc"].to_numpy(float), var["map"].to_numpy(float)
    if (gc > 0).any():
        offset = gc - np.median(gc[gc > 0])
        usable &= (offset > -GC_BELOW) & (offset < GC_ABOVE)
    if (mappability > 0).any():
        usable &= mappability >= MIN_MAPPABILITY * np.median(mappability[mappability > 0])
        weight *= mappability
    return np.where(usable, weight, 0)


def uncovered(var: pd.DataFrame, weight: np.ndarray, pooled: np.ndarray, mapq_seen: bool) -> np.ndarray:
    """Bins that no cell covers and that cannot be trusted to be deleted. `pooled` is fragments per bin.

    A hole is left to be called as a homozygous deletion only where reads would have mapped: the
    mappability track says so, or the reads' MAPQ was seen and the hole is focal and away from any gap.
    """
    grid, usable = Grid.of(var), weight > 0
    density = pooled / np.where(usable, weight, np.inf)
    starts = np.flatnonzero(grid.opens_contig)
    by_contig = np.add.reduceat(pooled * usable, starts) / np.add.reduceat(weight, starts).clip(MIN_WIDTH)
    empty_contig = (by_contig <= UNCOVERED * np.average(by_contig, weights=by_contig + 1e-9))[grid.contig]
    sequenced = usable & ~empty_contig
    if not sequenced.any():
        return np.zeros(len(grid), bool)
    if var["map"].notna().any():
        return empty_contig

    usual = max(np.median(density[sequenced]), density[sequenced].mean() / 2)
    span = int(np.ceil(TELLING_FRAGMENTS / usual)) | 1
    centres = uniform_filter1d(density, span) < UNCOVERED * usual
    hole = maximum_filter1d(centres, span) | ~usable
    runs = grid.runs(hole)
    doubtful = grid.lengths(runs) * grid.bin_bp > FOCAL_BP
    near_gap = maximum_filter1d(~usable | grid.opens_contig, 2 * grid.bins_in(NEAR_GAP_BP) + 1)
    doubtful |= np.logical_or.reduceat(near_gap, runs) | (not mapq_seen)
    return empty_contig | (hole & grid.spread(doubtful, runs))
