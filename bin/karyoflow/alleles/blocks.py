"""Reads by blocks of sites whose phase is known within each, and not between them."""

import numpy as np
from scipy import sparse

from karyoflow.alleles.imbalance import PhasedReads
from karyoflow.store.alleles import Genotype


def signed_blocks(
    reads: PhasedReads, cells: np.ndarray, windows: slice, is_used: np.ndarray | bool = True
) -> sparse.csr_array:
    """Each cell's reads at the heterozygous sites of `windows`, +1 for REF and -1 for ALT: (cells, blocks).

    The phased sites of a window are one block, with the VCF's signs, and come last. Any other site is a block
    of its own. Each read is an entry, so a block may have several.
    """
    edges = reads.edges[windows.start : windows.stop + 1]
    sites = slice(edges[0], edges[-1])
    spans, here = reads.votes.spans(cells, sites), reads.votes.sites[sites]
    alleles = np.concatenate([reads.votes.alleles[a:b] for a, b in spans.T]) - 2 * sites.start
    window = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    block = np.where(here.is_phased, len(here) + window, np.arange(len(here)))
    is_read = (reads.phasing.heterozygous[sites] > 0.5) & np.broadcast_to(is_used, len(edges) - 1)[window]
    of_ref = np.where(here.genotype == Genotype.ALT_FIRST, -1, 1) * is_read
    values = np.outer(of_ref, [1, -1]).astype(np.float32).ravel()[alleles]
    rows = np.r_[0, (spans[1] - spans[0]).cumsum()]
    matrix = sparse.csr_array((values, block[alleles >> 1], rows), (len(cells), len(here) + len(edges) - 1))
    matrix.eliminate_zeros()
    return matrix
