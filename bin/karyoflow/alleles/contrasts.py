"""The principal component of cells' reads in a region, which divides them without any phase."""

import numpy as np
from scipy import sparse
from scipy.linalg import eigh

from karyoflow.alleles.blocks import Blocks
from karyoflow.model.coverage import TINY
from karyoflow.model.thresholds import SIGNIFICANT
from karyoflow.segment.grouping import nearest_centres

MIN_AGREEMENT = 0.03  # Two reads agree by the square of the imbalance, which is 0.04 at three copies to two.
SHUFFLES = 2
CLEAR = SIGNIFICANT + 1  # Hundreds of regions are tried, and the eigenvalue's upper tail is long.


def first_component(signed: sparse.csr_array, depth: np.ndarray) -> tuple[float, np.ndarray]:
    """The eigenvalue and the vector of how much more than usual each two cells agree, in standard errors."""
    overlap, is_pair = np.outer(depth, depth), ~np.eye(len(depth), dtype=bool)
    agreement = (signed @ signed.T).toarray() * is_pair
    excess = (agreement - overlap * agreement.sum() / overlap[is_pair].sum()) * is_pair / np.sqrt(overlap)
    (value,), vector = eigh(excess, subset_by_index=[len(depth) - 1] * 2)
    # The noise is what the component leaves, since among few cells it makes up much of the spread itself.
    left_over = (np.sum(excess**2) - value**2) / is_pair.sum()
    squares = signed.power(2)
    with_random_signs = ((squares @ squares.T).toarray() / overlap)[is_pair].mean()
    return value / np.sqrt(max(left_over, with_random_signs) + TINY**2), vector[:, 0]


def agreement_gap(blocks: Blocks, minority: np.ndarray) -> float:
    """How much more two cells' reads of a block agree within either side than between the sides."""
    sides = np.array([minority, ~minority], np.float32)
    agreement, pairs = (
        sides @ ((rows @ rows.T).toarray() * ~np.eye(len(minority), dtype=bool)) @ sides.T for rows in blocks
    )
    by_sides = agreement / (pairs + TINY)
    return by_sides.diagonal().max() - by_sides[0, 1]


def leading_contrast(blocks: Blocks) -> tuple[float, np.ndarray]:
    """By how many standard errors the cells' first principal component exceeds noise, and its minority.

    Two cells with the same imbalance agree at the sites that both cover, whatever the phase of those is.
    """
    signed, reads = blocks
    n_cells, depth = reads.shape[0], reads.sum(axis=1) + TINY
    value, vector = first_component(signed, depth)
    # The largest eigenvalue of Gaussian noise lies at the edge of Marchenko and Pastur's distribution.
    n_blocks = np.count_nonzero(np.bincount(signed.indices)) + 1
    by_chance = 2 * np.sqrt(n_cells) + n_cells / np.sqrt(n_blocks)
    spread = n_cells ** (-1 / 6) * (1 + np.sqrt(n_cells / n_blocks)) ** (4 / 3)
    if value <= by_chance + CLEAR * spread:
        return 0, np.zeros(n_cells, bool)
    loadings = vector / np.sqrt(depth)
    minority = nearest_centres(loadings[:, None], loadings > loadings.mean()) == 1
    if agreement_gap(blocks, minority) < MIN_AGREEMENT:
        return 0, minority
    # With few shared sites, noise gives more. Random signs show how much.
    for signs in np.random.default_rng(0).choice([-1, 1], (SHUFFLES, signed.nnz)):
        shuffled = sparse.csr_array((signed.data * signs, signed.indices, signed.indptr), signed.shape)
        by_chance = max(by_chance, first_component(shuffled, depth)[0])
    return (value - by_chance) / spread, minority
