"""Adding up reads by cell and site, from pieces in any order, in little more memory than the result."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np
from numba import njit
from scipy import sparse

# An entry is one integer, so that NumPy's vectorised sort orders it. From the highest bits down, it holds the
# cell within its block, the site, and the REF and ALT reads to add.
CELL_BITS, SITE_BITS, READ_BITS = 5, 28, 15
SITE_SHIFT, CELL_SHIFT = 2 * READ_BITS, 2 * READ_BITS + SITE_BITS
BLOCK_CELLS = 1 << CELL_BITS
NO_READS = 1 << (READ_BITS - 1)  # Reads are stored above or below this, since they can be taken back.
MAX_READS = 255  # A deeper site is scaled down to this, which keeps the ratio of its alleles.
MAX_THREADS = 4  # Each holds some 100 MB, and more would wait for the disk.


class NegativeReadsError(Exception):
    """More reads were taken from a cell and site than it had."""


class AlleleTally:
    """Entries wait in `folder`, in a file for each block of cells. Several threads may add them."""

    def __init__(self, folder: Path, cpus: int) -> None:
        self.folder, self.threads = folder, min(cpus, MAX_THREADS)
        self.lock = threading.Lock()

    def add(self, cells: np.ndarray, sites: np.ndarray, ref: np.ndarray, alt: np.ndarray) -> None:
        """Add reads, or take them back. An entry whose cell or site is -1 is left out."""
        entries, edges = pack(*(column.astype(np.int32, copy=False) for column in (cells, sites, ref, alt)))
        for block, (first, stop) in enumerate(pairwise(edges.tolist())):
            if stop > first:
                with self.lock, (self.folder / str(block)).open("ab") as file:
                    file.write(entries[first:stop].data)

    def total(self, n_cells: int, n_sites: int) -> tuple[sparse.csr_array, np.ndarray]:
        """The counts of `AlleleCounts` at the sites that have a read, and a mask of those sites."""
        is_covered = np.zeros(n_sites, bool)

        def add_up(block: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            path = self.folder / str(block)
            path.touch()
            entries = np.fromfile(path, np.int64)
            path.unlink()
            entries.sort()
            sizes, columns, reads, is_sound = merge(entries, is_covered)
            if not is_sound:
                raise NegativeReadsError
            return sizes, columns, reads

        sizes, columns, reads = [np.zeros(1, np.int64)], np.zeros(0, np.int32), np.zeros(0, np.uint8)
        with ThreadPoolExecutor(self.threads) as pool:
            for block_sizes, block_columns, block_reads in pool.map(
                add_up, range(-(-n_cells // BLOCK_CELLS))
            ):
                sizes.append(block_sizes)
                extend(columns, block_columns)
                extend(reads, block_reads)
        renumber(columns, (is_covered.cumsum() - 1).astype(np.int32))
        starts = np.concatenate(sizes)[: n_cells + 1].cumsum()
        starts = starts.astype(sparse.get_index_dtype(maxval=len(columns)))
        return sparse.csr_array((reads, columns, starts), (n_cells, 2 * int(is_covered.sum()))), is_covered


def extend(array: np.ndarray, more: np.ndarray) -> None:
    """Append in place. Joining all blocks at the end would hold them twice."""
    first = len(array)
    array.resize(first + len(more), refcheck=False)
    array[first:] = more


@njit(cache=True, nogil=True)
def pack(
    cells: np.ndarray, sites: np.ndarray, ref: np.ndarray, alt: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The entries grouped by block of cells, and the edges of the groups."""
    last_cell = max(cells) if len(cells) else 0
    edges = np.zeros(max(last_cell, 0) // BLOCK_CELLS + 2, np.int64)
    for row in range(len(cells)):
        if cells[row] >= 0 and sites[row] >= 0:
            edges[1 + (cells[row] >> CELL_BITS)] += 1
    edges = edges.cumsum()
    entries, free = np.empty(edges[-1], np.int64), edges.copy()
    for row in range(len(cells)):
        cell, site = np.int64(cells[row]), np.int64(sites[row])
        if cell >= 0 and site >= 0:
            ref_field = NO_READS + min(max(ref[row], 1 - NO_READS), NO_READS - 1)
            alt_field = NO_READS + min(max(alt[row], 1 - NO_READS), NO_READS - 1)
            where = (cell & (BLOCK_CELLS - 1)) << CELL_SHIFT | site << SITE_SHIFT
            entries[free[cell >> CELL_BITS]] = where | ref_field << READ_BITS | alt_field
            free[cell >> CELL_BITS] += 1
    return entries, edges


@njit(cache=True, nogil=True)
def merge(entries: np.ndarray, is_covered: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool]:
    """A block's sorted entries as sparse rows: each cell's number of values, their columns, and the values.

    The last result is false if a sum is negative. `is_covered` gains the sites that have a read.
    """
    sizes = np.zeros(BLOCK_CELLS, np.int64)
    columns, reads = np.empty(2 * len(entries) + 1, np.int32), np.empty(2 * len(entries) + 1, np.uint8)
    n = ref = alt = least = 0
    for row in range(len(entries)):
        entry = entries[row]
        ref += (entry >> READ_BITS) % (1 << READ_BITS) - NO_READS
        alt += entry % (1 << READ_BITS) - NO_READS
        if row + 1 < len(entries) and entries[row + 1] >> SITE_SHIFT == entry >> SITE_SHIFT:
            continue
        least, most = min(least, ref, alt), max(ref, alt)
        if most > MAX_READS:
            ref, alt = round(ref * MAX_READS / most), round(alt * MAX_READS / most)
        site, before = (entry >> SITE_SHIFT) % (1 << SITE_BITS), n
        # Both values are written, and a zero is then overwritten: no processor could predict a branch here.
        columns[n], reads[n] = 2 * site, ref
        n += ref > 0
        columns[n], reads[n] = 2 * site + 1, alt
        n += alt > 0
        sizes[entry >> CELL_SHIFT] += n - before
        if most > 0 and not is_covered[site]:
            is_covered[site] = True
        ref = alt = 0
    return sizes, columns[:n], reads[:n], least == 0


@njit(cache=True, nogil=True)
def renumber(columns: np.ndarray, new_site: np.ndarray) -> None:
    for at in range(len(columns)):
        columns[at] = 2 * new_site[columns[at] >> 1] + (columns[at] & 1)
