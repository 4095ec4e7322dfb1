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
    n_sites, n_windows = edges[-1] - edges[0], len(edges) - 1
    by_cell = [reads.votes.within(cell, slice(edges[0], edges[-1])) for cell in cells]
    site, is_alt = np.divmod(np.concatenate(by_cell), 2)
    genotype, window = reads.votes.sites.genotype[site], edges.searchsorted(site, side="right") - 1
    block = np.where(genotype >= Genotype.REF_FIRST, n_sites + window, site - edges[0])
    is_read = (reads.phasing.heterozygous[site] > 0.5) & np.broadcast_to(is_used, n_windows)[window]
    signs = np.where(is_alt == (genotype == Genotype.ALT_FIRST), 1, -1) * is_read
    rows = np.cumsum([0, *map(len, by_cell)])
    matrix = sparse.csr_array((signs.astype(np.float32), block, rows), (len(cells), n_sites + n_windows))
    matrix.eliminate_zeros()
    return matrix
