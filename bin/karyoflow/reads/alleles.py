"""Counting the alleles of SNPs: once for each fragment and site, from the bases of both mates."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numba import njit

from karyoflow.genome.bins import Bins
from karyoflow.reads.bam.bases import AS_REFERENCE, bases_at_sites, fragment_names
from karyoflow.reads.bam.records import Records
from karyoflow.reads.duplicates import SCATTER, Spool, cells_and_bins
from karyoflow.reads.rule import EXCLUDED, IS_READ2
from karyoflow.store.counts import ALLELE_DUPLICATES, ALLELES
from karyoflow.store.sites import Sites

MIN_BASE_QUALITY = 20  # One such base in a hundred is wrong.
GIVES_NO_BASES = EXCLUDED & ~IS_READ2

# `key` is a hash of the fragment's name, cell and lane.
# Site s has the `column` 2s for its REF and 2s + 1 for its ALT.
OBSERVATION = np.dtype([("key", "i8"), ("column", "i4"), ("cell", "i4"), ("lane", "i4")])
IS_KEPT = -1  # With this column, an entry says that its fragment outlasted deduplication.
LANE_BITS = 16


class SiteIndex:
    """The sites, with where each bin's begin. All of a task's counters share it."""

    def __init__(self, sites: Sites, bins: Bins) -> None:
        self.sites, self.bin_size = sites, bins.size
        self.first_of_bin = sites.bin.searchsorted(np.arange(len(bins) + 1, dtype=sites.bin.dtype))


class AlleleCounter:
    """Collects what the reads of one cell or library show. Mates may lie anywhere in their lane."""

    def __init__(self, index: SiteIndex, min_mapq: int, scratch: Path) -> None:
        self.index, self.min_mapq = index, min_mapq
        self.spool = Spool(scratch, OBSERVATION)
        self.totals: Counter[str] = Counter()  # as in `TaskSummary.bases`

    def observe(self, records: Records, cells: np.ndarray, grid: np.ndarray, lane: int) -> None:
        sites, columns = self.index.sites, (records.contig, records.position, records.flag, records.mapq)
        lookup = grid, self.index.bin_size, self.index.first_of_bin, sites.position
        rows, first, stop = next_sites(*columns, self.min_mapq, *lookup)
        offsets, n_found, room = records.offset[rows], len(rows), -1
        while n_found > room:  # Long reads need a second pass, with more room.
            found = np.empty((3, room := n_found), np.int32)
            n_found = bases_at_sites(
                records.content, offsets, first, stop, sites.position, MIN_BASE_QUALITY, found
            )
        row, site, letter = found[:, :n_found]
        is_alt = letter == sites.alt[site]
        is_allele = is_alt | (letter == sites.ref[site]) | (letter == AS_REFERENCE)
        rows = rows[row[is_allele]]
        self.totals.update(alleles=len(rows), foreign=n_found - len(rows))
        self.add(names_of(records, rows, grid), cells[rows], lane, (2 * site + is_alt)[is_allele])

    def keep(self, fragments: np.ndarray) -> None:
        """Note fragments that outlasted deduplication."""
        self.add(fragments["name"], cells_and_bins(fragments)[0], fragments["lane"], IS_KEPT)

    def add(
        self, names: np.ndarray, cells: np.ndarray, lanes: np.ndarray | int, columns: np.ndarray | int
    ) -> None:
        entries = np.empty(len(names), OBSERVATION)
        entries["key"] = names + (cells.astype(np.int64) << LANE_BITS | lanes) * SCATTER.view(np.int64)
        entries["column"], entries["cell"], entries["lane"] = columns, cells, lanes
        self.spool.add(entries)

    def blocks(self, is_unmarked: np.ndarray) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """The cells and columns of all observations, and again of those to take back, each under its group.

        In the lanes of the mask `is_unmarked`, only the fragments that `keep` was given remain.
        """
        for entries in self.spool.partitions():
            is_mark = entries["column"] == IS_KEPT
            observed = once_each(entries.compress(~is_mark))
            yield ALLELES, observed["cell"], observed["column"]
            doubted = observed.compress(is_unmarked[observed["lane"]])
            dropped = doubted.compress(~is_among(doubted["key"], entries["key"][is_mark]))
            yield ALLELE_DUPLICATES, dropped["cell"], dropped["column"]


def names_of(records: Records, rows: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Contigs go by their first bins, so the names do not depend on the order of a header."""
    return fragment_names(records.content, records.offset[rows], grid[records.contig[rows], 0])


def once_each(observed: np.ndarray) -> np.ndarray:
    """One observation for each fragment and site, and none where its mates disagree."""
    keys = observed["key"] + observed["column"] // 2
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=keys[order[:1]] + 1))
    columns = observed["column"][order]
    agree = np.minimum.reduceat(columns, starts) == np.maximum.reduceat(columns, starts)
    return observed.take(order[starts[agree]])


def is_among(keys: np.ndarray, others: np.ndarray) -> np.ndarray:
    """As np.isin, whose stable sort takes several times as long."""
    others = np.sort(others)
    return others.searchsorted(keys, "right") > others.searchsorted(keys)


@njit(cache=True, nogil=True)
def next_sites(
    contig: np.ndarray,
    position: np.ndarray,
    flags: np.ndarray,
    mapq: np.ndarray,
    min_mapq: int,
    grid: np.ndarray,
    bin_size: int,
    first_of_bin: np.ndarray,
    site_positions: np.ndarray,
) -> np.ndarray:
    """(3, rows): each row whose bases count, its first site from POS on, and the end of its contig's sites.

    The first four arguments are columns of records, and `grid` is as for `apply_rule`.
    """
    found, n = np.empty((3, len(flags)), np.int32), 0
    for row in range(len(flags)):
        first_bin, length = grid[contig[row], 0], grid[contig[row], 1]
        if flags[row] & GIVES_NO_BASES or mapq[row] < min_mapq or not 0 <= position[row] < length:
            continue
        own_bin = first_bin + position[row] // bin_size
        site, last = first_of_bin[own_bin], first_of_bin[own_bin + 1]
        # This is a binary search. The record's position is 0-based, and the sites' are not.
        while site < last:
            middle = (site + last) >> 1
            site, last = (middle + 1, last) if site_positions[middle] <= position[row] else (site, middle)
        found[0, n], found[1, n], found[2, n] = (
            row,
            site,
            first_of_bin[first_bin + (length - 1) // bin_size + 1],
        )
        n += 1
    return found[:, :n]
