"""Bins whose counts say nothing about copy number."""

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from karyoflow.qc.coverage import TINY, sum_by_label, weighted_median
from karyoflow.qc.grid import FOCAL_BP, Grid

MIN_MAPPABILITY = 0.75  # of the genome's median, since tracks are made for different read lengths
GC_BELOW, GC_ABOVE = 0.15, 0.25  # further from the median lie gaps and satellites, and no curve holds
MIN_WIDTH = 0.1  # of a usual bin; the stub at the end of a contig
UNCOVERED = 0.15  # of the usual depth: far below one copy even in a tetraploid
EMPTY_CONTIG = 0.2  # of the usual depth: under one copy in a tetraploid, over the reads mismapped to a Y
FEW_CELLS = 0.03
TELLING_FRAGMENTS = 30  # this many must be expected before their absence means anything
NEAR_GAP_BP = 1_000_000  # the repeats that flank a centromere or telomere reach about this far


def bin_weights(var: pd.DataFrame) -> np.ndarray:
    """Each bin's share of the fragments by width and mappability; 0 where the annotation rules it out."""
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


def contig_levels(counts: np.ndarray, grid: Grid, weight: np.ndarray) -> np.ndarray:
    """Each contig's depth against the usual one, in the few cells that have most of it.

    So a Y that the tumour has lost is still seen in the normal cells.
    """
    fragments = sum_by_label(counts, np.where(weight > 0, grid.contig, -1), len(grid.names))
    totals = fragments.sum(1)
    density = fragments[totals >= np.median(totals)] / np.bincount(grid.contig, weight).clip(MIN_WIDTH)
    usual = weighted_median(density, fragments.sum(0))[:, None]
    return np.quantile(density / (usual + TINY), 1 - FEW_CELLS, axis=0)


def uncovered(counts: np.ndarray, var: pd.DataFrame, weight: np.ndarray, mapq_seen: bool) -> np.ndarray:
    """Bins that no cell covers and that cannot be trusted to be deleted.

    A hole is left to be called as a homozygous deletion only where reads would have mapped: the
    mappability track says so, or the reads' MAPQ was seen and the hole is focal and away from any gap.
    """
    grid, usable = Grid.of(var), weight > 0
    empty_contig = (contig_levels(counts, grid, weight) < EMPTY_CONTIG)[grid.contig]
    sequenced = usable & ~empty_contig
    if var["map"].notna().any() or not sequenced.any():
        return empty_contig

    density = counts.sum(0, dtype=float) / np.where(usable, weight, np.inf)
    on_contig = pd.Series(density).where(sequenced).groupby(grid.contig).transform("mean").to_numpy()
    usual = max(np.median(density[sequenced]), density[sequenced].mean() / 2)
    span = int(np.ceil(TELLING_FRAGMENTS / usual)) | 1
    hole = maximum_filter1d(uniform_filter1d(density, span) < UNCOVERED * np.fmin(usual, on_contig), span)
    hole |= ~usable
    runs = grid.runs(hole)
    near_gap = maximum_filter1d(~usable | grid.opens_contig, 2 * grid.bins_in(NEAR_GAP_BP) + 1)
    doubtful = (grid.lengths(runs) * grid.bin_bp > FOCAL_BP) | np.logical_or.reduceat(near_gap, runs)
    return empty_contig | (hole & grid.spread(doubtful | (not mapq_seen), runs))
