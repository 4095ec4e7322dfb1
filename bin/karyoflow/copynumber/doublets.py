"""Libraries made from two nuclei, whose profile is the sum of two clones'."""

import numpy as np

from karyoflow.copynumber.departures import fit_cells
from karyoflow.copynumber.paths import rate
from karyoflow.copynumber.profiles import Profiles
from karyoflow.qc.coverage import TINY, Sums

MIN_DOUBLET_SCORE = 25.0  # log odds; more than one private event could account for
MAX_DOUBLET_DEPARTURE = 0.1  # the sum must fit, not merely fit less badly
MAX_DOUBLET_SHARE = 0.15  # of a sample's cells; a larger group is a clone, whatever it looks like
MAX_MISFIT = 0.2  # of the misfit of the best single clone; an ancestor half way between two leaves 0.5


def pair_sums(states: np.ndarray) -> np.ndarray:
    """The sum of every two rows."""
    first, second = np.triu_indices(len(states), 1)
    return states[first] + states[second]


def summed_clones(profiles: Profiles, sizes: np.ndarray) -> np.ndarray:
    """Whether each clone is really a heap of doublets of larger ones, or of one and a normal cell."""
    weight = profiles.lengths / profiles.lengths.sum()

    def misfit(level: np.ndarray, states: np.ndarray) -> np.ndarray:
        root, roots = np.sqrt(level / (level @ weight)), np.sqrt(states / (states @ weight)[:, None])
        return (roots - root) ** 2 * weight

    summed = np.zeros(len(profiles), bool)
    for clone in np.flatnonzero(sizes < MAX_DOUBLET_SHARE * sizes.sum()):
        parents = np.vstack([profiles.normal, profiles.states[sizes > sizes[clone]]])
        if len(parents) > 1:
            level = profiles.evidence[clone].ratio
            single = min(misfit(level, parents), key=np.sum)
            several_events = single.max() < 0.8 * single.sum()
            summed[clone] = (
                several_events and misfit(level, pair_sums(parents)).sum(1).min() < MAX_MISFIT * single.sum()
            )
    return summed


def doublet_fits(
    cells: Sums, states: np.ndarray, single_score: np.ndarray, opens_contig: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's log odds of being two of the profiles in `states` rather than one, and that pair's states.

    `cells` is (cells, windows) and `states` is (profiles, windows). The pair is an index into `pair_sums`.
    """
    pairs = pair_sums(states)
    rates = rate(pairs).astype(float)
    plain = cells.observed @ np.log(rates).T - cells.observed.sum(1, dtype=float)[:, None] * np.log(
        cells.expected @ rates.T + TINY
    )
    best, odds = plain.argmax(1), np.zeros(len(cells))
    for pair in np.unique(best):
        rows = best == pair
        fit = fit_cells(cells[rows], pairs[pair], opens_contig)
        odds[rows] = np.where(fit.departed < MAX_DOUBLET_DEPARTURE, fit.score - single_score[rows], 0)
    return odds.clip(0), best
