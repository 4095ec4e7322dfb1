"""The partition that training starts from, and with it the number of clusters."""

from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import cut_tree, ward
from sklearn.metrics import pairwise_distances_argmin

WARD_CELLS = 2000  # Ward's method is quadratic, so it sees a sample; a group of 1% still has 20 cells in it
MOST_CLUSTERS = 40
FEWEST_CELLS = 3  # fewer have no spread by which to judge a gap
# Halves of one population are 2.7 (normal) to 3.5 (uniform) standard deviations apart.
MIN_SEPARATION = 4.0


def starting_labels(
    features: np.ndarray, clusters: int | None, resolution: float, rng: np.random.Generator
) -> np.ndarray:
    """A cluster for each row of `features`, numbered from 0.

    Without `clusters`, Ward's tree is cut too finely and the pieces that no gap separates are joined.
    """
    sample = features[np.sort(rng.permutation(len(features))[: max(WARD_CELLS, clusters or 0)])]
    pieces = clusters or max(1, min(MOST_CLUSTERS, len(sample) // FEWEST_CELLS))
    if pieces == 1:
        return np.zeros(len(features), int)
    labels = cut_tree(ward(sample), pieces).ravel()
    groups = [sample[labels == label] for label in range(pieces)]
    if clusters is None:
        groups = join_indistinct(groups, resolution * radius(sample))
    nearest = pairwise_distances_argmin(features, np.stack([group.mean(0) for group in groups]))
    return np.unique(nearest, return_inverse=True)[1]


def radius(cells: np.ndarray) -> float:
    """The root mean square distance of cells from their centre."""
    return float(np.sqrt(cells.var(0).sum()))


def join_indistinct(groups: list[np.ndarray], min_distance: float) -> list[np.ndarray]:
    """Join groups of cells, cheapest first by Ward's criterion, until all that remain are distinct."""
    n_cells = sum(map(len, groups))

    def cost(first: np.ndarray, second: np.ndarray) -> float:
        distance = np.linalg.norm(first.mean(0) - second.mean(0))
        distinct = (
            min(len(first), len(second)) >= FEWEST_CELLS
            and distance > max(min_distance, chance_distance(first, second, n_cells))
            and separation(first, second) > MIN_SEPARATION
        )
        return np.inf if distinct else float(distance**2 / (1 / len(first) + 1 / len(second)))

    left = dict(enumerate(groups))
    costs = {(a, b): cost(left[a], left[b]) for a, b in combinations(left, 2)}
    while costs and min(costs.values()) < np.inf:
        kept, joined = min(costs, key=costs.__getitem__)
        left[kept] = np.concatenate([left[kept], left.pop(joined)])
        costs = {
            (a, b): cost(left[a], left[b]) if kept in (a, b) else costs[a, b]
            for a, b in combinations(left, 2)
        }
    return list(left.values())


def chance_distance(first: np.ndarray, second: np.ndarray, n_cells: int) -> float:
    """How far apart the centres of two such groups can be when they are picked from `n_cells` of noise.

    One term is the error of the centres, the other the tail of a normal distribution from which the
    smaller group could have been picked.
    """
    sizes = np.array([len(first), len(second)])
    variance = (sizes @ [radius(first) ** 2, radius(second) ** 2]) / (sizes.sum() - 2)
    tail = 2 * np.log(n_cells / sizes.min()) / first.shape[1]
    return float(np.sqrt(variance) * (np.sqrt((1 / sizes).sum()) + np.sqrt(tail)))


def separation(first: np.ndarray, second: np.ndarray) -> float:
    """The distance between two groups in standard deviations along the line through their centres.

    Each cell is placed on a line drawn without it. Otherwise any two small groups in many dimensions
    would look far apart.
    """

    def reach(own: np.ndarray, other: np.ndarray) -> np.ndarray:
        lines = other.mean(0) - (own.sum(0) - own) / (len(own) - 1)
        return ((other.mean(0) - own) * lines).sum(1) / (np.linalg.norm(lines, axis=1) + 1e-12)

    reaches = reach(first, second), reach(second, first)
    variance = sum(len(side) * side.var() for side in reaches) / (len(first) + len(second) - 2)
    return float(np.concatenate(reaches).mean() / (np.sqrt(variance) + 1e-12))
