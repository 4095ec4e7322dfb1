"""Groups of cells within a clone that differ in their haplotypes alone."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import takewhile

import numpy as np
from scipy import sparse
from scipy.linalg import eigh

from karyoflow.alleles.blocks import signed_blocks
from karyoflow.alleles.imbalance import PhasedReads
from karyoflow.alleles.scores import CloneAlleles
from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.thresholds import MIN_CELLS, SIGNIFICANT
from karyoflow.segment.grouping import nearest_centres, split_groups

REGION_BP = 40_000_000  # An arm is about this long.
COMPARED_CELLS = 128  # Every two of so many cells are compared. The others then join the group that they fit.
SHUFFLES = 2


def split_by_imbalance(alleles: CloneAlleles, labels: np.ndarray, threads: int) -> np.ndarray:
    """`labels` with new groups, from the cells' imbalance where some clone has given the phase."""
    cells, opens_contig = alleles.cells, alleles.stretches.opens_contig
    usual = np.array([cells[labels == label].total().ratio for label in range(labels.max() + 1)])
    departure = cells.observed - usual[labels] * cells.expected
    # Shifted by its variance, a departure looks like a Poisson count, which is what the scan takes.
    return split_groups(
        Sums(np.maximum(cells.expected + departure, 0), cells.expected),
        labels,
        opens_contig,
        MIN_CELLS,
        threads,
    )


def leading_contrast(signed: sparse.csr_array) -> tuple[float, np.ndarray]:
    """By how many standard errors the cells' first principal component exceeds noise, and its loadings.

    Two cells with the same imbalance agree at the sites that both cover, whatever the phase of those is.
    """
    n_cells, depth = signed.shape[0], np.diff(signed.indptr) + TINY
    overlap, is_pair = np.outer(depth, depth), ~np.eye(signed.shape[0], dtype=bool)
    agreement = (signed @ signed.T).toarray() * is_pair
    excess = (agreement - overlap * agreement.sum() / overlap[is_pair].sum()) * is_pair / np.sqrt(overlap)
    excess /= excess[is_pair].std() + TINY
    (value,), vector = eigh(excess, subset_by_index=[n_cells - 1] * 2)
    # Random signs show what noise alone gives. With few shared sites, that is more than a Gaussian's.
    signs = np.triu(np.random.default_rng(0).choice([-1, 1], (SHUFFLES, n_cells, n_cells)))
    by_chance = np.linalg.eigvalsh(excess * signs, UPLO="U")[:, -1].max()
    tracy_widom_spread = n_cells ** (-1 / 6)
    return (value - by_chance) / tracy_widom_spread, vector[:, 0] / np.sqrt(depth)


def split_by_agreement(reads: PhasedReads, labels: np.ndarray, threads: int) -> np.ndarray:
    """`labels` with a new group wherever a clone's cells fall into two, for which no phase is needed.

    A clone's pool has none where equal groups mirror each other. Cells that were not compared get -1.
    """
    windows = reads.haplotypes.windows
    regions = np.unique(windows.at(windows.grid.windows(windows.grid.bins_in(REGION_BP))))
    split = labels.copy()
    for label in np.flatnonzero(np.bincount(labels[labels >= 0]) >= 2 * MIN_CELLS):
        members = np.flatnonzero(labels == label)
        cells = members[np.argsort(-np.diff(reads.votes.starts)[members], kind="stable")[:COMPARED_CELLS]]
        with ThreadPoolExecutor(threads) as pool:
            blocks = partial(signed_blocks, reads, cells)
            contrasts = pool.map(leading_contrast, map(blocks, regions, [*regions[1:], len(windows)]))
            ranked = sorted(contrasts, key=lambda contrast: -contrast[0])
        groups = np.zeros(len(cells), int)
        for _, loadings in takewhile(lambda contrast: contrast[0] > SIGNIFICANT, ranked):
            minority = (nearest_centres(loadings[:, None], loadings > loadings.mean()) == 1) & (groups == 0)
            if minority.sum() >= MIN_CELLS:
                groups[minority] = groups.max() + 1
        if groups.any():
            split[members] = -1
            split[cells] = np.where(groups > 0, max(split.max(), labels.max()) + groups, label)
    return split
