"""Groups of cells within a clone that differ in their haplotypes alone.

`private` has the cell, the first bin and the stop of each change of total copy number that a cell has on its
own. Those unbalance its alleles too, and are left out.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import takewhile

import numpy as np

from karyoflow.alleles.blocks import by_block
from karyoflow.alleles.contrasts import CLEAR, leading_contrast
from karyoflow.alleles.imbalance import imbalance_of
from karyoflow.alleles.paths import FROM_SISTER, best_path, bounded_costs, offered_copies
from karyoflow.alleles.scores import CloneAlleles
from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import Sums
from karyoflow.model.thresholds import MIN_CELLS, SIGNIFICANT
from karyoflow.segment.grouping import renumbered, split_groups

REGION_BP = 40_000_000  # An arm is about this long.
COMPARED_CELLS = 128  # Every two of so many cells are compared. The others then join the group that they fit.


def overlapped(private: np.ndarray, n_cells: int, segments: Segments) -> np.ndarray:
    """Whether each of (cells, segments) has a private event."""
    marked = np.zeros((n_cells, len(segments)), bool)
    for cell, first, last in zip(
        private[:, 0], segments.at(private[:, 1]), segments.at(private[:, 2] - 1), strict=True
    ):
        marked[cell, first : last + 1] = True
    return marked


def copies_of_a(group: Sums, alleles: CloneAlleles, clone: int) -> bytes:
    """The likeliest in some of a clone's cells, from their sums on the stretches, as a key to compare."""
    base, sums = alleles.singles[1 + clone], group[:, None]
    totals = base.sum(0)
    offered = offered_copies(totals)
    imbalance = imbalance_of(offered, totals[:, None])
    fits = np.where(offered < 0, -np.inf, imbalance * (sums.observed - imbalance * sums.expected / 2))
    costs = bounded_costs(fits, (1 + imbalance) / 2)
    return best_path(costs, totals, base, alleles.stretches.opens_contig, FROM_SISTER).copies_a.tobytes()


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
    # The parts of a clone stay apart only if they differ by whole copies of a haplotype.
    first_alike: dict[tuple[int, bytes], int] = {}
    for group in np.unique(split[split >= 0]):
        clone = labels[split == group][0]
        key = clone, copies_of_a(cells[split == group].total(), alleles, clone)
        split[split == group] = first_alike.setdefault(key, group)
    return renumbered(split)


def minorities(contrasts: list[tuple[float, np.ndarray]], n_cells: int) -> np.ndarray:
    """A group for each cell. Each clear contrast in turn takes its smaller side out of group 0."""
    groups = np.zeros(n_cells, int)
    ranked = sorted(contrasts, key=lambda contrast: -contrast[0])
    for _, side in takewhile(lambda contrast: contrast[0] > CLEAR, ranked):
        minority = side & (groups == 0)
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
        is_compared, minority = ~has_event[cells, region], np.zeros(len(cells), bool)
        here = slice(edges[region], edges[region + 1])
        if is_compared.sum() < 2 * MIN_CELLS or not is_balanced[here].any():
            return 0, minority
        blocks = by_block(reads, cells[is_compared], here, is_balanced[here])
        score, minority[is_compared] = leading_contrast(blocks)
        return score, minority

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
