"""One read for each cell and site. The reads of an amplified cell at one site are seldom independent."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from karyoflow.model.thresholds import SIGNIFICANT
from karyoflow.store.alleles import AlleleCounts, Genotype
from karyoflow.store.parts import Parts

MAX_DEPTH = 40  # Beyond so many reads of a site, its own mapping bias outweighs the counting noise.
DROPOUT = 0.2  # A cell's reads of a site disagree this much less often than two cells', only if amplified.


@dataclass(frozen=True)
class Sites:
    """SNPs in the order of the genome. Every array is (sites,)."""

    bin: np.ndarray  # on the caller's grid
    position: np.ndarray
    genotype: np.ndarray
    phase_set: np.ndarray

    def __len__(self) -> int:
        return len(self.bin)

    def __getitem__(self, index: slice | np.ndarray) -> Self:
        return type(self)(self.bin[index], self.position[index], self.genotype[index], self.phase_set[index])

    @property
    def is_phased(self) -> np.ndarray:
        return self.genotype >= Genotype.REF_FIRST

    def edges(self, starts: np.ndarray) -> np.ndarray:
        """The first site of each window that begins at the bins `starts`, and then the number of sites."""
        return np.r_[np.searchsorted(self.bin, starts), len(self)]


@njit(cache=True, nogil=True)
def _cast_votes(
    columns: np.ndarray,
    reads: np.ndarray,
    renumbered: np.ndarray,
    cell: int,
    repeats: np.ndarray,
) -> tuple[int, float]:
    """Turn one cell's `columns` into votes. Count its sites of several reads, and their discord."""
    n_votes, discord, entry = 0, 0.0, 0
    while entry < len(columns):
        column, here = columns[entry], np.int64(reads[entry])
        site, total = column >> 1, here
        entry += 1
        if entry < len(columns) and columns[entry] >> 1 == site:
            total += reads[entry]
            entry += 1
        if not total or renumbered[site] < 0:
            continue
        if total > 1:
            repeats[renumbered[site]] += 1
            discord += 2 * here * (total - here) / (total * (total - 1))
            column += (site + cell) % total >= here  # This draws a read, and the same one in every run.
        columns[n_votes] = 2 * renumbered[site] + (column & 1)
        n_votes += 1
    return n_votes, discord


@njit(cache=True, nogil=True)
def votes_within(alleles: np.ndarray, spans: np.ndarray, cell: int, first: int, stop: int) -> np.ndarray:
    """Those of a cell at a range of sites."""
    own = alleles[spans[cell, 0] : spans[cell, 1]]
    return own[np.searchsorted(own, 2 * first) : np.searchsorted(own, 2 * stop)]


@njit(cache=True, nogil=True)
def _pool_votes(
    alleles: np.ndarray, spans: np.ndarray, cells: np.ndarray, first: int, stop: int
) -> np.ndarray:
    pooled = np.zeros(2 * (stop - first), np.uint16)
    for cell in cells:
        for allele in votes_within(alleles, spans, cell, first, stop):
            pooled[np.uint32(allele - 2 * first)] += 1
    return pooled.reshape(-1, 2)


@dataclass(frozen=True)
class Votes:
    sites: Sites
    alleles: np.ndarray  # (votes,) twice the site, plus one for ALT; by cell, and then in the order of sites
    spans: np.ndarray  # (cells, 2) each cell's first vote and its stop
    repeats: np.ndarray  # (sites,) the cells that have several reads
    discord: float  # the sum over those of the chance that two of the reads disagree

    @classmethod
    def cast(cls, counts: AlleleCounts, cells: np.ndarray, bins: np.ndarray, threads: int = 1) -> Self:
        """Of the cells and bins that two masks choose. The votes overwrite `counts`, which are large."""
        table, matrix = counts.sites, counts.counts
        is_kept = bins[table["bin"].to_numpy()]
        columns = (table[name].to_numpy()[is_kept] for name in ("position", "genotype", "phase_set"))
        sites = Sites((bins.cumsum() - 1)[table["bin"].to_numpy()[is_kept]], *columns)
        renumbered = np.where(is_kept, is_kept.cumsum() - 1, -1).astype(np.int32)

        alleles, rows = matrix.indices, np.flatnonzero(cells)
        spans, discord = matrix.indptr[rows, None].repeat(2, axis=1), np.zeros(len(rows))

        def cast_share(share: int) -> np.ndarray:
            repeats = np.zeros(len(sites), np.int32)
            for cell in range(share, len(rows), threads):
                row = slice(*matrix.indptr[rows[cell] : rows[cell] + 2])
                n_votes, discord[cell] = _cast_votes(
                    alleles[row], matrix.data[row], renumbered, cell, repeats
                )
                spans[cell, 1] += n_votes
            return repeats

        with ThreadPoolExecutor(threads) as pool:
            repeats = np.sum(list(pool.map(cast_share, range(threads))), axis=0)
        return cls(sites, alleles, spans, repeats, discord.sum())

    def __len__(self) -> int:
        return len(self.spans)

    def of_cell(self, cell: int) -> np.ndarray:
        return self.alleles[self.spans[cell, 0] : self.spans[cell, 1]]

    def pooled(self, cells: np.ndarray, sites: slice) -> np.ndarray:
        """The votes of `cells` for REF and ALT: (sites, 2)."""
        return _pool_votes(self.alleles, self.spans, cells, sites.start, sites.stop)

    def shows_dropout(self, pooled: np.ndarray) -> bool:
        """Whether reads agree within a cell more than between the cells of the `pooled` votes."""
        between = discordance(pooled, self.repeats) * self.repeats.sum()
        return bool(self.discord < (1 - DROPOUT) * between - SIGNIFICANT * np.sqrt(between))


def discordance(pooled: np.ndarray, weights: np.ndarray) -> float:
    """The chance that two reads of a site disagree, averaged over the sites of (sites, 2)."""
    has_pair = pooled[:, 0] + pooled[:, 1] > 1
    ref, alt = pooled[has_pair].T.astype(float)
    by_site = 2 * ref * alt / ((ref + alt) * (ref + alt - 1))
    return float(by_site @ weights[has_pair] / max(weights[has_pair].sum(), 1))


def capped(reads: np.ndarray) -> np.ndarray:
    """(sites, 2) with deep sites scaled down to `MAX_DEPTH`, as uint8."""
    depth = reads[:, 0] + reads[:, 1]
    deep, result = np.flatnonzero(depth > MAX_DEPTH), reads.astype(np.uint8)
    result[deep] = np.rint(reads[deep] * (MAX_DEPTH / depth[deep, None]))
    return result


def load_votes(sample: Parts, cells: np.ndarray, threads: int) -> Votes | None:
    """Of the chosen cells on the bins that are not masked. None if the sample has no SNPs."""
    counts = sample.allele_counts()
    return Votes.cast(counts, cells, ~sample.var["masked"].to_numpy(bool), threads) if counts else None
