"""Groups of cells within a clone that differ in their haplotypes alone.

`private` has the cell, the first bin and the stop of each change of total copy number that a cell has on its
own. Those unbalance its alleles too, and are left out.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import takewhile

import numpy as np
from scipy import sparse
from scipy.linalg import eigh

from karyoflow.alleles.blocks import signed_blocks
from karyoflow.alleles.imbalance import imbalance_of
from karyoflow.alleles.paths import FROM_SISTER, best_path, bounded_costs, offered_copies
from karyoflow.alleles.scores import CloneAlleles
from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.thresholds import MIN_CELLS, SIGNIFICANT
from karyoflow.segment.grouping import nearest_centres, renumbered, split_groups

REGION_BP = 40_000_000  # An arm is about this long.
COMPARED_CELLS = 128  # Every two of so many cells are compared. The others then join the group that they fit.
SHUFFLES = 2
CLEAR = SIGNIFICANT + 1  # Hundreds of regions are tried, and the eigenvalue's upper tail is long.


def overlapped(private: np.ndarray, n_cells: int, segments: Segments) -> np.ndarray:
    """Whether each of (cells, segments) has a private event."""
    marked = np.zeros((n_cells, len(segments)), bool)
    for cell, first, last in zip(
        private[:, 0], segments.at(private[:, 1]), segments.at(private[:, 2] - 1), strict=True
    ):
        marked[cell, first : last + 1] = True
    return marked


def departs(group: Sums, rest: Sums, alleles: CloneAlleles, clone: int) -> bool:
    """Whether a group and the rest of its clone, on the stretches, are whole copies of a haplotype apart."""
    base = alleles.singles[1 + clone]
    totals, paths = base.sum(0), []
    offered = offered_copies(totals)
    imbalance = imbalance_of(offered, totals[:, None])
    for sums in (group[:, None], rest[:, None]):
        fits = np.where(offered < 0, -np.inf, imbalance * (sums.observed - imbalance * sums.expected / 2))
        costs = bounded_costs(fits, (1 + imbalance) / 2)
        paths.append(best_path(costs, totals, base, alleles.stretches.opens_contig, FROM_SISTER).copies_a)
    return not np.array_equal(paths[0], paths[1])


def split_by_imbalance(
    alleles: CloneAlleles, labels: np.ndarray, private: np.ndarray, threads: int
) -> np.ndarray:
    """`labels` with new groups, from the cells' imbalance where some clone has given the phase."""
    cells = alleles.cells.discounted(np.where(overlapped(private, len(labels), alleles.stretches), np.inf, 1))
    usual = np.array([cells[labels == label].total().ratio for label in range(labels.max() + 1)])
    departure = cells.observed - usual[labels] * cells.expected
    # Shifted by its variance, a departure looks like a Poisson count, which is what the scan takes.
    counts = Sums(np.maximum(cells.expected + departure, 0), cells.expected)
    split = split_groups(counts, labels, alleles.stretches.opens_contig, MIN_CELLS, threads)
    for group in range(labels.max() + 1, split.max() + 1):
        clone = labels[split == group][0]
        if not departs(cells[split == group].total(), cells[split == clone].total(), alleles, clone):
            split[split == group] = clone
    return renumbered(split)


def first_component(signed: sparse.csr_array, depth: np.ndarray) -> tuple[float, np.ndarray]:
    """The eigenvalue and the vector of how much more than usual each two cells agree, in standard errors."""
    overlap, is_pair = np.outer(depth, depth), ~np.eye(len(depth), dtype=bool)
    agreement = (signed @ signed.T).toarray() * is_pair
    excess = (agreement - overlap * agreement.sum() / overlap[is_pair].sum()) * is_pair / np.sqrt(overlap)
    (value,), vector = eigh(excess / (excess[is_pair].std() + TINY), subset_by_index=[len(depth) - 1] * 2)
    return value, vector[:, 0]


def leading_contrast(signed: sparse.csr_array) -> tuple[float, np.ndarray]:
    """By how many standard errors the cells' first principal component exceeds noise, and its loadings.

    Two cells with the same imbalance agree at the sites that both cover, whatever the phase of those is.
    """
    n_cells, depth = signed.shape[0], np.diff(signed.indptr) + TINY
    signed.sum_duplicates()
    value, vector = first_component(signed, depth)
    # The largest eigenvalue of Gaussian noise lies at the edge of Marchenko and Pastur's distribution.
    n_blocks = np.count_nonzero(np.bincount(signed.indices)) + 1
    by_chance = 2 * np.sqrt(n_cells) + n_cells / np.sqrt(n_blocks)
    spread = n_cells ** (-1 / 6) * (1 + np.sqrt(n_cells / n_blocks)) ** (4 / 3)
    if value > by_chance + CLEAR * spread:
        # With few shared sites, noise gives more. Random signs show how much.
        for signs in np.random.default_rng(0).choice([-1, 1], (SHUFFLES, signed.nnz)):
            shuffled = sparse.csr_array((signed.data * signs, signed.indices, signed.indptr), signed.shape)
            by_chance = max(by_chance, first_component(shuffled, depth)[0])
    return (value - by_chance) / spread, vector / np.sqrt(depth)


def minorities(contrasts: list[tuple[float, np.ndarray]], n_cells: int) -> np.ndarray:
    """A group for each cell. Each clear contrast in turn takes its smaller side out of group 0."""
    groups = np.zeros(n_cells, int)
    ranked = sorted(contrasts, key=lambda contrast: -contrast[0])
    for _, loadings in takewhile(lambda contrast: contrast[0] > CLEAR, ranked):
        minority = (nearest_centres(loadings[:, None], loadings > loadings.mean()) == 1) & (groups == 0)
        if minority.sum() >= MIN_CELLS:
            groups[minority] = groups.max() + 1
    return groups


def split_by_agreement(
    alleles: CloneAlleles, labels: np.ndarray, private: np.ndarray, threads: int
) -> np.ndarray:
    """`labels` with a new group wherever a clone's cells fall into two, for which no phase is needed.

    A clone's pool has none where equal groups mirror each other. Cells that were not compared get -1.
    """
    reads, stretches, grid = alleles.reads, alleles.stretches, alleles.stretches.grid
    first = np.unique(stretches.at(grid.windows(grid.bins_in(REGION_BP))))
    regions, windows = Segments(grid, stretches.starts[first]), reads.haplotypes.windows
    edges = np.r_[windows.at(regions.starts), len(windows)]
    has_event = overlapped(private, len(labels), regions)

    def contrast(cells: np.ndarray, is_balanced: np.ndarray, region: int) -> tuple[float, np.ndarray]:
        is_compared, loadings = ~has_event[cells, region], np.zeros(len(cells))
        here = slice(edges[region], edges[region + 1])
        if is_compared.sum() < 2 * MIN_CELLS or not is_balanced[here].any():
            return 0, loadings
        signed = signed_blocks(reads, cells[is_compared], here, is_balanced[here])
        score, loadings[is_compared] = leading_contrast(signed)
        loadings[~is_compared] = np.median(loadings[is_compared])
        return score, loadings

    split = labels.copy()
    for label in range(labels.max() + 1):
        members = np.flatnonzero(labels == label)
        cells = members[np.argsort(-np.diff(reads.votes.spans)[members, 0], kind="stable")[:COMPARED_CELLS]]
        # Where the pool is out of balance, all cells agree, and its phase tells them apart better.
        pooled = alleles.cells[cells].total()
        is_balanced = (pooled.observed**2 <= SIGNIFICANT**2 * pooled.expected)[stretches.at(windows.starts)]
        with ThreadPoolExecutor(threads) as pool:
            contrasts = list(pool.map(partial(contrast, cells, is_balanced), range(len(regions))))
        groups = minorities(contrasts, len(cells))
        if groups.any():
            split[members] = -1
            split[cells] = np.where(groups > 0, max(split.max(), labels.max()) + groups, label)
    return split
