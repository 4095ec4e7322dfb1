"""Reads by blocks of sites whose phase is known within each, and not between them."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from karyoflow.alleles.imbalance import PhasedReads
from karyoflow.alleles.votes import votes_within
from karyoflow.store.alleles import Genotype


class Blocks(NamedTuple):
    """Matrices of (cells, blocks): each unphased site, and then each window's phased sites together."""

    signed: sparse.csr_array  # the reads of the VCF's first haplotype, or else of REF, less the others
    reads: sparse.csr_array


@njit(cache=True, nogil=True)
def _sum_by_block(
    alleles: np.ndarray,
    spans: np.ndarray,
    cells: np.ndarray,
    edges: np.ndarray,
    genotype: np.ndarray,
    is_read: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two values of each entry of `Blocks`, its column, and each row's first entry.

    `genotype` and `is_read` are of the sites from the first of the `edges` to the last.
    """
    by_cell = [votes_within(alleles, spans, cell, edges[0], edges[-1]) for cell in cells]
    n_votes = sum([len(votes) for votes in by_cell])
    values, blocks = np.zeros((2, n_votes), np.float32), np.empty(n_votes, np.int32)
    rows, n_entries = np.zeros(len(cells) + 1, np.int32), 0
    for row, votes in enumerate(by_cell):
        window, phased_entry = 0, -1
        for allele in votes:
            site = (allele >> 1) - edges[0]
            while allele >= 2 * edges[window + 1]:
                window, phased_entry = window + 1, -1
            if not is_read[site]:
                continue
            is_phased = genotype[site] >= Genotype.REF_FIRST.value
            entry = phased_entry if is_phased and phased_entry >= 0 else n_entries
            n_entries += entry == n_entries
            phased_entry = entry if is_phased else phased_entry
            blocks[entry] = len(is_read) + window if is_phased else site
            values[0, entry] += 1 if (allele & 1) == (genotype[site] == Genotype.ALT_FIRST.value) else -1
            values[1, entry] += 1
        rows[row + 1] = n_entries
    return values[:, :n_entries], blocks[:n_entries], rows


def by_block(
    reads: PhasedReads, cells: np.ndarray, windows: slice, is_used: np.ndarray | None = None
) -> Blocks:
    """Of the heterozygous sites in a range of `windows`, or in those of them that `is_used` marks."""
    edges, votes = reads.edges[windows.start : windows.stop + 1], reads.votes
    sites = slice(edges[0], edges[-1])
    is_read = reads.is_heterozygous[sites] & (True if is_used is None else is_used.repeat(np.diff(edges)))
    values, blocks, rows = _sum_by_block(
        votes.alleles, votes.spans, cells, edges, votes.sites.genotype[sites], is_read
    )
    shape = len(cells), len(is_read) + len(edges) - 1
    return Blocks(*(sparse.csr_array((data, blocks, rows), shape) for data in values))
