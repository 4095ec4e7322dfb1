"""The partition that training starts from, and with it the number of clusters."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import cdist

WARD_CELLS = 2000  # Ward's method is quadratic, so it sees a sample; a group of 1% still has 20 cells in it
PIECES = 40  # A sample has far fewer clones or cell types.
FEWEST_CELLS = 3  # Fewer have no spread by which to judge a gap.
MIN_SEPARATION = 4.0  # Halves of one population are 2.7 (normal) to 3.5 (uniform) standard deviations apart.


def starting_labels(
    features: np.ndarray, clusters: int | None, resolution: float, rng: np.random.Generator
) -> np.ndarray:
    """A cluster for each row of `features`, numbered from 0.

    Ward's tree is cut too finely. The pieces are joined until `clusters` remain or, if that is None, until
    a gap separates every two.
    """
    fewest = clusters or 1
    sample = features[np.sort(rng.permutation(len(features))[: max(WARD_CELLS, fewest)])]
    pieces = ward_pieces(sample, fewest)
    groups = (
        join_until(pieces, clusters) if clusters else join_indistinct(pieces, resolution * radius(sample))
    )
    nearest = cdist(features, np.stack([group.mean(0) for group in groups])).argmin(1)
    return np.unique(nearest, return_inverse=True)[1]


def radius(cells: np.ndarray) -> float:
    """The root mean square distance of cells from their centre."""
    return float(np.sqrt(cells.var(0).sum()))


def ward_pieces(cells: np.ndarray, fewest: int) -> list[np.ndarray]:
    """Small groups of similar cells. Lone cells are left out, unless they are needed to reach `fewest`."""
    n_pieces = max(fewest, min(max(PIECES, 2 * fewest), len(cells) // FEWEST_CELLS))
    if n_pieces == 1:
        return [cells]
    labels = fcluster(ward(cells), n_pieces, "maxclust")
    pieces = [cells[labels == label] for label in np.unique(labels)]
    groups = [piece for piece in pieces if len(piece) > 1]
    return groups if len(groups) >= fewest else pieces


def join_until(pieces: list[np.ndarray], clusters: int) -> list[np.ndarray]:
    """Join pieces into `clusters` groups. If it can be helped, none is spent on a pair of stray cells."""
    for groups in joinings(pieces, joining_cost):
        if sum(len(group) >= FEWEST_CELLS for group in groups) == clusters or len(groups) <= clusters:
            break
    return sorted(groups, key=len)[-clusters:]


def join_indistinct(pieces: list[np.ndarray], min_distance: float) -> list[np.ndarray]:
    """Join pieces until every two groups are distinct."""
    n_cells = sum(map(len, pieces))

    def cost(first: np.ndarray, second: np.ndarray) -> float:
        return np.inf if are_distinct(first, second, min_distance, n_cells) else joining_cost(first, second)

    return min(joinings(pieces, cost), key=len)


def joinings(
    groups: list[np.ndarray], cost: Callable[[np.ndarray, np.ndarray], float]
) -> Iterator[list[np.ndarray]]:
    """`groups`, and what is left after each joining of the cheapest two, while any cost is finite."""
    left = dict(enumerate(groups))
    costs = {(a, b): cost(left[a], left[b]) for a, b in combinations(left, 2)}
    yield groups
    while min(costs.values(), default=np.inf) < np.inf:
        kept, joined = min(costs, key=costs.__getitem__)
        left[kept] = np.concatenate([left[kept], left.pop(joined)])
        costs = {
            (a, b): cost(left[a], left[b]) if kept in (a, b) else costs[a, b]
            for a, b in combinations(left, 2)
        }
        yield list(left.values())


def joining_cost(first: np.ndarray, second: np.ndarray) -> float:
    """Ward's cost with the root of its size factor: in full, it halves common groups to absorb rare ones."""
    return float(np.square(first.mean(0) - second.mean(0)).sum() / np.sqrt(1 / len(first) + 1 / len(second)))


def are_distinct(first: np.ndarray, second: np.ndarray, min_distance: float, n_cells: int) -> bool:
    """Whether two groups among `n_cells` are `min_distance` apart beyond chance, and across a gap."""
    distance = float(np.linalg.norm(first.mean(0) - second.mean(0)))
    return (
        min(len(first), len(second)) >= FEWEST_CELLS
        and distance > np.hypot(min_distance, chance_distance(first, second, n_cells))
        and separation(first, second) > MIN_SEPARATION
    )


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
