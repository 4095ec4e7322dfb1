"""How many times each of a cell's molecules was read.

Copies are known by where they lie and not by their marks. So they are found between lanes that were marked
one by one, and in the same way whichever program marked them.
"""

from pathlib import Path

import numpy as np
from numba import njit

from karyoflow.reads.bam.records import REVERSE, Records, five_prime_end
from karyoflow.reads.complexity import COPY_TALLIES, DISTINCT, ODD, ONCE, READ, TWICE
from karyoflow.reads.duplicates import CELL_SHIFT, Spool
from karyoflow.reads.rule import EXCLUDED, IS_DUPLICATE, IS_READ2

MOLECULE = np.dtype([("key", "i8")])  # Its cell, 5' end and strand.
PARTITION_BITS = 6  # A billion fragments leave 125 MB in each partition.
PLACE_MASK = (1 << CELL_SHIFT - 1) - 1
IS_PROPER_PAIR = 0x2
IS_UNUSABLE = EXCLUDED & ~(IS_READ2 | IS_DUPLICATE)


class CopyCounter:
    """Collects the fragments of one cell or library, duplicates included, in any order."""

    def __init__(self, bin_size: int, min_mapq: int, scratch: Path) -> None:
        self.bin_size, self.min_mapq = bin_size, min_mapq
        self.spool = Spool(scratch, MOLECULE, PARTITION_BITS)

    def observe(self, records: Records, cells: np.ndarray, grid: np.ndarray) -> None:
        columns = records.offset, cells, records.contig, records.flag, records.mapq
        keys = molecule_keys(records.content, *columns, grid, self.bin_size, self.min_mapq)
        self.spool.add(keys.view(MOLECULE))

    def tallies(self, n_cells: int) -> np.ndarray:
        """`COPY_TALLIES` of each cell, (cells, tallies). This empties the counter."""
        tallies = np.zeros((n_cells, len(COPY_TALLIES)), np.uint32)
        for molecules in self.spool.partitions():
            tally_copies(np.sort(molecules["key"]), tallies)
        return tallies


@njit(cache=True, nogil=True)
def molecule_keys(
    content: np.ndarray,
    offset: np.ndarray,
    cell: np.ndarray,
    contig: np.ndarray,
    flags: np.ndarray,
    mapq: np.ndarray,
    grid: np.ndarray,
    bin_size: int,
    min_mapq: int,
) -> np.ndarray:
    """A key for each fragment on a binned contig, which its copies share.

    A proper pair is known by its forward mate, because copies may have read 1 at either end.
    """
    chosen, n_chosen = np.empty(len(flags), np.int32), 0
    # This loop has no branch, since mates come in no order that can be foreseen.
    for row in range(len(flags)):
        other_mate = REVERSE if flags[row] & IS_PROPER_PAIR else IS_READ2
        is_usable = flags[row] & (IS_UNUSABLE | other_mate) == 0
        chosen[n_chosen] = row
        n_chosen += is_usable & (mapq[row] >= min_mapq) & (grid[contig[row], 1] > 0)
    keys = np.empty(n_chosen, np.int64)
    for number in range(n_chosen):
        row = chosen[number]
        place = grid[contig[row], 0] * bin_size + five_prime_end(content, offset[row])
        is_reverse = flags[row] & REVERSE != 0
        keys[number] = np.int64(cell[row]) << CELL_SHIFT | (place & PLACE_MASK) << 1 | is_reverse
    return keys


@njit(cache=True, nogil=True)
def tally_copies(keys: np.ndarray, tallies: np.ndarray) -> None:
    """Add sorted keys to their cells' `tallies`."""
    first = 0
    for stop in range(1, len(keys) + 1):
        if stop == len(keys) or keys[stop] != keys[first]:
            cell, copies = keys[first] >> CELL_SHIFT, stop - first
            tallies[cell, READ] += copies
            tallies[cell, DISTINCT] += 1
            tallies[cell, ONCE] += copies == 1
            tallies[cell, TWICE] += copies == 2
            tallies[cell, ODD] += copies % 2
            first = stop
