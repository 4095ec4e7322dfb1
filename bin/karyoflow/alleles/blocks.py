"""Reads by blocks of sites whose phase is known within each, and not between them."""

import numpy as np
from scipy import sparse

from karyoflow.alleles import phase
from karyoflow.alleles.imbalance import PhasedReads


def signed_blocks(reads: PhasedReads, cells: np.ndarray, first: int, stop: int) -> sparse.csr_array:
    """Each cell's REF less ALT reads at the heterozygous sites of a range of windows: (cells, blocks).

    The phased sites of a window are one block, with the VCF's signs. Any other site is a block of its own.
    """
    sites = slice(reads.edges[first], reads.edges[stop])
    spans, here = reads.votes.spans(cells, sites), reads.votes.sites[sites]
    alleles = np.concatenate([reads.votes.alleles[a:b] for a, b in spans.T]) - 2 * sites.start
    window = np.repeat(np.arange(stop - first), np.diff(reads.edges[first : stop + 1]))
    block = np.where(here.is_phased, len(here) + window, np.arange(len(here)))
    weight = np.where(phase.REF_ON_A[here.genotype] < 0.5, -1, 1) * (reads.phasing.heterozygous[sites] > 0.5)
    values = (weight[alleles >> 1] * (1 - 2 * (alleles & 1))).astype(np.float32)
    rows = np.r_[0, (spans[1] - spans[0]).cumsum()]
    matrix = sparse.csr_array((values, block[alleles >> 1], rows), (len(cells), len(here) + stop - first))
    matrix.eliminate_zeros()
    return matrix
