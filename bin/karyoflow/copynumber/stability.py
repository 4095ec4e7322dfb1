"""How well each clone holds together when cells and their fragments are drawn again."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from karyoflow.copynumber.assignment import Clones, windowed_cells
from karyoflow.copynumber.merging import difference_costs, posterior, supported_clones, through_relatives
from karyoflow.copynumber.search import Search
from karyoflow.model.coverage import Sums, membership
from karyoflow.model.thresholds import BROAD_BP

RESAMPLES = 20  # So many give a stability to within about 0.1.


def best_overlaps(labels: np.ndarray, other: np.ndarray, n_clones: int) -> np.ndarray:
    """The Jaccard index of each clone of `labels` with its best match in `other`. 0 if it has no cell."""
    shared = (membership(labels, n_clones) @ membership(other, n_clones).T).toarray()
    either = shared.sum(1, keepdims=True) + shared.sum(0) - shared
    return (shared / either.clip(1)).max(1)


def clone_stability(search: Search, clones: Clones, labels: np.ndarray, seed: int) -> np.ndarray:
    """Each clone's mean overlap with the clones that remain after a bootstrap, as in Hennig's clusterboot.

    The profiles are kept. The cells are assigned to them again, and each has to earn its place again.
    """
    members, profiles = np.flatnonzero(labels >= 0), clones.profiles
    if len(profiles) == 1 or not len(members):
        return np.ones(len(profiles))
    windows, counts = search.evidence.on_windows(profiles, BROAD_BP)
    costs, private_costs = (
        difference_costs(profiles, clones.levels, clones.variable, clones.alleles, rate)
        for rate in (1, min(search.rates.per_cell, 1))
    )

    def overlaps(rng: np.random.Generator) -> np.ndarray:
        drawn = rng.choice(members, len(members))
        fragments = rng.poisson(counts.observed[drawn]).astype(np.float32)
        redrawn = Sums(fragments, counts.expected[drawn]).discounted(2)  # A second draw doubles the variance.
        cells = windowed_cells(redrawn, windows, profiles, clones.variable, search.rates)
        scores = np.array(
            [fit.score for fit in map(cells.fit, profiles.states, clones.levels, strict=True)]
        ).T
        scores += clones.alleles.redrawn(drawn, rng).scores() if clones.alleles else 0
        scores = through_relatives(scores, private_costs)
        kept = supported_clones(scores, costs, search.wanted)
        return best_overlaps(labels[drawn], kept[posterior(scores[:, kept]).argmax(1)], len(profiles))

    with ThreadPoolExecutor(search.threads) as pool:
        return np.mean(list(pool.map(overlaps, np.random.default_rng(seed).spawn(RESAMPLES))), axis=0)
