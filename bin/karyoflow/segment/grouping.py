"""Groups of cells within a clone that share a departure from it."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.thresholds import LEVEL_SD, ROUNDS, SIGNIFICANT
from karyoflow.segment.costs import CLONE_COST
from karyoflow.segment.depth import depth_scale
from karyoflow.store.chunks import cell_blocks

CARRIER_SHARE = 0.05  # The scan is tuned to a minority, and sees a larger group all the better.
MAX_SCORE = 5.0  # One cell's event makes no clone, however many more standard errors it has.
MAX_GROUPS = 10  # Later rounds divide these further.
MAX_WARD_CELLS = 4000  # Ward's method takes 16 bytes for each pair of cells.
SCORED_AT_ONCE = 200_000  # So many scores stay in the processor's cache.
MIN_SEPARATION = 2.5  # Halving mere noise puts two centres 1.6 standard errors apart.


def interval_scores(cumulative: Sums, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Standard scores of the windows first..last-1 from running sums: (intervals, cells)."""
    observed = cumulative.observed[last] - cumulative.observed[first]
    expected = (cumulative.expected[last] - cumulative.expected[first]).clip(0)
    freeman_tukey = np.sqrt(observed.clip(0)) + np.sqrt(observed.clip(0) + 1) - 2 * np.sqrt(expected + 1 / 4)
    return freeman_tukey / np.sqrt(1 + (2 * LEVEL_SD) ** 2 * expected)


def carrier_odds(scores: np.ndarray) -> np.ndarray:
    """The log-likelihood ratio of each score, if a share of the cells is shifted by just that much."""
    return np.log1p(CARRIER_SHARE * np.expm1(np.minimum(scores**2, MAX_SCORE**2) / 2))


@cache
def chance_odds(n_cells: int) -> float:
    """The most that the carrier odds of one direction add up to in mere noise."""
    in_noise = carrier_odds(ndtri(np.arange(0.5, n_cells) / n_cells).clip(0))
    return in_noise.sum() + SIGNIFICANT * in_noise.std() * np.sqrt(n_cells)


def mixture_evidence(scores: np.ndarray) -> np.ndarray:
    """For each interval, the evidence that a few cells are shifted far, up or down, or many a little."""
    odds, n_cells = carrier_odds(scores), scores.shape[1]
    up = (odds * (scores > 0)).sum(1)
    variance = np.minimum(scores**2, SIGNIFICANT**2).mean(1).clip(1)
    many_shifted = n_cells / 2 * (variance - 1 - np.log(variance))
    return np.maximum(np.maximum(up, odds.sum(1) - up) - chance_odds(n_cells), many_shifted)


def dividing_intervals(members: Sums) -> np.ndarray:
    """The cells' standard scores, (cells, intervals), on the disjoint intervals that divide them most.

    `members`, (cells, windows), lie on one contig.
    """
    cumulative = Sums(
        *(np.pad(x.T.cumsum(0), ((1, 0), (0, 0))) for x in (members.observed, members.expected))
    )
    n_windows, found = members.observed.shape[1], []
    for width in (2**power for power in range(n_windows.bit_length())):
        first = np.arange(0, n_windows - width + 1, max(1, width // 2))
        blocks = np.array_split(first, -(-len(first) * len(members) // SCORED_AT_ONCE))
        evidence = np.concatenate(
            [mixture_evidence(interval_scores(cumulative, f, f + width)) for f in blocks]
        )
        is_dividing = evidence > CLONE_COST
        found += [(e, f, f + width) for e, f in zip(evidence[is_dividing], first[is_dividing], strict=True)]

    taken = np.zeros(n_windows, bool)
    chosen: list[tuple[int, int]] = []
    for _, start, end in sorted(found, reverse=True):
        if not taken[start:end].any():
            taken[start:end] = True
            chosen.append((start, end))
    return interval_scores(cumulative, *np.array(chosen, int).reshape(-1, 2).T).T


def ward_groups(scores: np.ndarray, at_most: int) -> np.ndarray:
    """Ward's groups of the rows of `scores`. Of very many, a part makes the groups and the rest join them."""
    sample = slice(None, None, -(-len(scores) // MAX_WARD_CELLS))
    groups = fcluster(ward(scores[sample]), at_most, "maxclust")
    return (
        groups if len(groups) == len(scores) else cdist(scores, centres_of(scores[sample], groups)).argmin(1)
    )


def centres_of(scores: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.array([scores[groups == name].mean(0) for name in np.unique(groups)])


def separated_groups(scores: np.ndarray, at_most: int, min_cells: int) -> np.ndarray:
    """Ward's groups of the rows of `scores`, joined until all are large enough and lie well apart.

    Group 0 is the largest.
    """
    groups = ward_groups(scores, at_most)
    while len(names := np.unique(groups)) > 1:
        centres, sizes = centres_of(scores, groups), np.bincount(groups)[names]
        distance = ((centres[:, None] - centres) ** 2).sum(-1) - scores.shape[1] * (
            1 / sizes + 1 / sizes[:, None]
        )
        np.fill_diagonal(distance, np.inf)
        if distance.min() > MIN_SEPARATION**2:
            distance[sizes >= min_cells] = np.inf
        if np.isinf(distance.min()):
            break
        a, b = np.unravel_index(distance.argmin(), distance.shape)
        groups[groups == names[b]] = names[a]
    return renumbered(groups)


def nearest_centres(scores: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A few rounds of k-means from `groups`. Ward's tree often cuts off only the far end of a group."""
    for _ in range(ROUNDS):
        groups = cdist(scores, centres_of(scores, groups)).argmin(1)
    return renumbered(groups)


def renumbered(labels: np.ndarray) -> np.ndarray:
    """Labels 0, 1, ... by falling size. -1 stays."""
    sizes = np.bincount(labels[labels >= 0])
    return np.r_[np.argsort(np.argsort(-sizes, kind="stable")), -1][labels]


def propose_split(cells: Sums, rows: np.ndarray, opens_contig: np.ndarray, min_cells: int) -> np.ndarray:
    """A group for each of a clone's `rows` of quasi-Poisson `cells`, (cells, windows). 0 is the largest.

    A large clone's counts are never copied whole.
    """
    contigs = [slice(*span) for span in pairwise([0, *np.flatnonzero(opens_contig[1:]) + 1, None])]
    level = np.concatenate([cells[rows, contig].total().ratio for contig in contigs]) + TINY
    depth = np.concatenate(
        [depth_scale(cells[rows[block]].expecting(level)) for block in cell_blocks(len(rows))]
    )
    depth = depth[:, None].astype(np.float32)
    scores = np.hstack(
        [dividing_intervals(cells[rows, contig].expecting(level[contig] * depth)) for contig in contigs]
    )
    if not scores.size:
        return np.zeros(len(rows), int)
    scores = scores.clip(-2 * MAX_SCORE, 2 * MAX_SCORE)
    return nearest_centres(scores, separated_groups(scores, MAX_GROUPS, min_cells))


def split_groups(
    cells: Sums, labels: np.ndarray, opens_contig: np.ndarray, min_cells: int, threads: int = 1
) -> np.ndarray:
    """`labels` with every group divided that some event seems to divide. The parts get new labels."""

    propose = partial(propose_split, cells, opens_contig=opens_contig, min_cells=min_cells)
    groups = (np.flatnonzero(labels == label) for label in range(labels.max() + 1))
    divisible, labels = [rows for rows in groups if len(rows) >= 2 * min_cells], labels.copy()
    with ThreadPoolExecutor(threads) as pool:
        for rows, parts in zip(divisible, pool.map(propose, divisible), strict=True):
            labels[rows] = np.where(parts > 0, labels.max() + parts, labels[rows])
    return labels
