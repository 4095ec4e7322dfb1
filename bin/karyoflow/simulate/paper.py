"""The simulation of the scTCA paper (Yu et al. 2024): a clone tree on one chromosome, read with dropout."""

import numpy as np
from scipy.stats import truncnorm

from karyoflow.errors import KaryoflowError
from karyoflow.genome.bins import Bins
from karyoflow.simulate.truth import GOOD, Simulation

BIN_SIZE = 10_000
# In bins: 0.2 to 100 Mb in three ranges, with those between 1 and 20 Mb twice as likely as the others.
SEGMENT_LENGTHS = np.array([*range(20, 340, 40), *range(400, 2000, 200), *range(2000, 12_000, 2000)])
SEGMENT_ODDS = 1 + ((SEGMENT_LENGTHS > 100) & (SEGMENT_LENGTHS < 2000))
MIN_SEGMENTS = 11

MAX_COPIES = 10
EXTRA_EVENTS = 3  # A branch has one event and a Poisson number more.
EXTRA_COPIES = 1  # An event adds or removes one copy and a Poisson number more.
MAX_PLOIDY_SHIFT = 0.2  # Clones stay near diploid, and mostly at two copies.
BRANCH_ATTEMPTS = 1000
GENOME_ATTEMPTS = 1000

COVERAGE, COVERAGE_SD = 0.035, 0.005
READ_BASES = 84
EFFICIENCY_SD = 1 / 3  # Each cell's efficiency in each bin varies this much around 1.
DROPOUT_BETA = (2.78, 9.25)  # A cell loses 23% of its bins on average.


def simulate_paper(n_cells: int, n_clones: int, n_bins: int, seed: int) -> Simulation:
    """A sample of normal cells and `n_clones` tumour clones."""
    rng = np.random.default_rng(seed)
    profiles, parent = draw_profiles(n_clones, n_bins, rng)
    clone = draw_membership(n_cells, len(profiles), rng)
    return Simulation(
        bins=Bins.tile({"chr1": BIN_SIZE * n_bins}, BIN_SIZE),
        clone=clone,
        copies=profiles[clone],
        counts=np.stack([draw_reads(profiles[label], rng) for label in clone]),
        kind=np.full(n_cells, GOOD),
        library=np.zeros(n_cells, int),
        parent=parent,
        callable=np.ones(n_bins, bool),
    )


def draw_profiles(n_clones: int, n_bins: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Copy number, (1 + clones, bins), and each row's parent.

    The rows are the normal genome, a founder, and descendants of any earlier clone.
    """
    for _ in range(GENOME_ATTEMPTS):
        lengths = draw_segments(n_bins, rng)
        if len(lengths) < MIN_SEGMENTS:
            continue
        tree, parents = np.full((1, len(lengths)), 2), [-1, 0]
        while (child := draw_child(tree[parents[-1]], tree, lengths, rng)) is not None:
            tree = np.vstack([tree, child])
            if len(tree) > n_clones:
                return tree.repeat(lengths, axis=1).astype(np.int8), np.array(parents)
            parents.append(int(rng.integers(1, len(tree))))
    raise KaryoflowError(f"{n_clones} clones do not fit in {n_bins:,} bins. Raise --bins or lower --clones.")


def draw_segments(n_bins: int, rng: np.random.Generator) -> np.ndarray:
    """Lengths that add up to `n_bins`. The last segment takes what is too short for another."""
    lengths: list[int] = []
    while (odds := SEGMENT_ODDS * (n_bins - sum(lengths) >= SEGMENT_LENGTHS)).any():
        lengths.append(rng.choice(SEGMENT_LENGTHS, p=odds / odds.sum()))
    return np.array([*lengths[:-1], n_bins - sum(lengths[:-1])])


def draw_child(
    parent: np.ndarray, tree: np.ndarray, lengths: np.ndarray, rng: np.random.Generator
) -> np.ndarray | None:
    """Copies in each segment of a new clone of `tree`, (clones, segments); None if none is found."""
    for _ in range(BRANCH_ATTEMPTS):
        changed = rng.permutation(len(parent)) <= rng.poisson(EXTRA_EVENTS)
        steps = rng.choice([-1, 1], len(parent)) * (1 + rng.poisson(EXTRA_COPIES, len(parent)))
        child = parent + changed * steps
        if (
            np.all((child >= 1) & (child <= MAX_COPIES))
            and abs(np.average(child, weights=lengths) - 2) < MAX_PLOIDY_SHIFT
            and np.average(child == 2, weights=lengths) > 0.5
            and not (child == tree).all(axis=1).any()
        ):
            return child
    return None


def draw_membership(n_cells: int, n_populations: int, rng: np.random.Generator) -> np.ndarray:
    """Each cell's population. Half of the cells are dealt out evenly, the rest in random proportions."""
    dealt = n_cells // (2 * n_populations)
    shares = rng.uniform(size=n_populations)
    sizes = dealt + rng.multinomial(n_cells - dealt * n_populations, shares / shares.sum())
    return rng.permutation(np.arange(n_populations).repeat(sizes))


def draw_reads(copies: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One cell's reads in each bin."""
    scores = truncnorm.rvs(-3, 3, size=1 + len(copies), random_state=rng)
    reads = (COVERAGE + COVERAGE_SD * scores[0]) * len(copies) * BIN_SIZE / READ_BASES
    amplified = rng.uniform(size=len(copies)) > rng.beta(*DROPOUT_BETA)
    library = copies * amplified * (1 + EFFICIENCY_SD * scores[1:])
    return rng.multinomial(round(reads), library / library.sum()).astype(np.int32)
