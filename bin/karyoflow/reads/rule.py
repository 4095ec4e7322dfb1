"""The counting rule: each record that `samtools view -q 20 -F 0xF84` keeps counts in the bin of its POS."""

import numpy as np
from numba import njit

from karyoflow.reads import fates

IS_UNMAPPED, IS_READ2, IS_QC_FAILED, IS_DUPLICATE = 0x4, 0x80, 0x200, 0x400
IS_SECONDARY = 0x100 | 0x800  # or supplementary
EXCLUDED = IS_UNMAPPED | IS_READ2 | IS_SECONDARY | IS_QC_FAILED | IS_DUPLICATE


@njit(cache=True, nogil=True)
def apply_rule(
    cell: np.ndarray,
    contig: np.ndarray,
    position: np.ndarray,
    flags: np.ndarray,
    mapq: np.ndarray,
    grid: np.ndarray,
    bin_size: int,
    min_mapq: int,
    tallies: np.ndarray,
    placements: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The rows that count, their bins, and whether any record is marked as a duplicate.

    The first five arguments are columns of records. `grid` (contigs + 1, 2) has the first bin and length of
    each contig, the length 0 if it is not binned, and a last such row for contig -1.
    Each record is added to `tallies` (cells, fates). `placements` (bins, 2) gains the records that count and
    those that would but for their MAPQ.
    """
    rows, bins = np.empty(len(flags), np.int32), np.empty(len(flags), np.int32)
    n_counted = seen_flags = 0
    for row in range(len(flags)):
        flag, is_ambiguous = flags[row], mapq[row] < min_mapq
        seen_flags |= flag
        on_bins = 0 <= position[row] < grid[contig[row], 1]
        if flag & IS_UNMAPPED:
            fate = fates.UNMAPPED
        elif flag & IS_SECONDARY:
            fate = fates.SECONDARY
        elif flag & IS_QC_FAILED:
            fate = fates.QC_FAILED
        elif is_ambiguous:
            fate = fates.LOW_MAPQ
        elif flag & IS_DUPLICATE:
            fate = fates.DUPLICATE
        elif flag & IS_READ2:
            fate = fates.SECOND_MATE
        else:
            fate = fates.COUNTED if on_bins else fates.OFF_BINS
        tallies[cell[row], fate] += 1
        if on_bins and not flag & EXCLUDED:
            rows[n_counted], bins[n_counted] = row, grid[contig[row], 0] + position[row] // bin_size
            placements[bins[n_counted], np.int64(is_ambiguous)] += 1
            n_counted += fate == fates.COUNTED
    return rows[:n_counted], bins[:n_counted], seen_flags & IS_DUPLICATE != 0
