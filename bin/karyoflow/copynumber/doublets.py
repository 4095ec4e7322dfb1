"""Libraries made from two nuclei, whose profile is the sum of two clones'."""

from dataclasses import replace

import numpy as np
from scipy.special import xlogy

from karyoflow.copynumber.departures import WindowedCells
from karyoflow.copynumber.profiles import Profiles
from karyoflow.model.coverage import TINY, Sums
from karyoflow.segment.paths import rate

MIN_DOUBLET_SCORE = 25.0  # log odds; more than one private event could account for
MAX_DOUBLET_DEPARTURE = 0.1  # the sum must fit, not merely fit less badly
MAX_LEFT_OVER = 0.4  # of the best single clone's misfit beyond chance, for the same reason
MAX_DOUBLET_SHARE = 0.15  # of a sample's cells; a larger group is a clone, whatever it looks like
MAX_MISFIT = 0.2  # of the misfit of the best single clone; an ancestor half way between two leaves 0.5
MAX_ONE_EVENT = 0.8  # of that misfit in one segment; a single event at half height proves nothing
ONE_NUCLEUS = 0.75  # of the ploidy of two


def pair_sums(states: np.ndarray) -> np.ndarray:
    """The sum of every two rows."""
    first, second = np.triu_indices(len(states), 1)
    return states[first] + states[second]


def summed_clones(profiles: Profiles, sizes: np.ndarray) -> np.ndarray:
    """Whether each clone is really a heap of doublets of larger ones, or of one and a normal cell."""
    weight = profiles.segments.lengths / profiles.segments.lengths.sum()

    def misfit(level: np.ndarray, states: np.ndarray) -> np.ndarray:
        root, roots = np.sqrt(level / (level @ weight)), np.sqrt(states / (states @ weight)[:, None])
        return (roots - root) ** 2 * weight

    summed = np.zeros(len(profiles), bool)
    for clone in np.flatnonzero(sizes < MAX_DOUBLET_SHARE * sizes.sum()):
        parents = np.vstack([profiles.normal, profiles.states[sizes > sizes[clone]]])
        if len(parents) < 2:
            continue
        level, pairs = profiles.evidence[clone].ratio, pair_sums(parents)
        single, double = min(misfit(level, parents), key=np.sum), misfit(level, pairs).sum(1)
        several_events = single.max() < MAX_ONE_EVENT * single.sum()
        # A clone may lie between two others by chance. It then has whole copies at the ploidy of one nucleus.
        one_nucleus = profiles.ploidy[clone] < ONE_NUCLEUS * pairs[double.argmin()] @ weight
        whole_copies = misfit(level, profiles.states[[clone]]).sum() < double.min()
        summed[clone] = (
            several_events and double.min() < MAX_MISFIT * single.sum() and not (one_nucleus and whole_copies)
        )
    return summed


def deviance(counts: Sums, states: np.ndarray) -> np.ndarray:
    """Of quasi-Poisson (cells, segments) from each of (profiles, segments), at the cell's best depth."""
    observed, rates = counts.observed.astype(float), rate(states).astype(float)
    fragments = observed.sum(1, keepdims=True)
    fitted = observed @ np.log(rates).T + xlogy(fragments, fragments / (counts.expected @ rates.T + TINY))
    return 2 * (xlogy(observed, counts.ratio).sum(1, keepdims=True) - fitted)


def doublet_fits(
    cells: WindowedCells, profiles: Profiles, single_score: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's log odds of being two nuclei rather than one, and the ploidy of its likeliest two.

    A normal cell may be one of them, or the only one, even if the sample has no such clone.
    """
    singles = np.vstack([profiles.normal, profiles.states])
    pairs = pair_sums(singles)
    counts = cells.counts.merge(np.flatnonzero(np.diff(cells.segment, prepend=-1)))
    pair_misfit, single_misfit = deviance(counts, pairs), deviance(counts, singles).min(1)
    best = pair_misfit.argmin(1)
    explained = pair_misfit.min(1) - len(profiles.segments) < MAX_LEFT_OVER * (
        single_misfit - len(profiles.segments)
    )
    single_score, odds = np.maximum(single_score, cells.fit(profiles.normal).score), np.zeros(len(best))
    for pair in np.unique(best[explained]):
        rows = explained & (best == pair)
        fit = replace(cells, counts=cells.counts[rows]).fit(pairs[pair])
        odds[rows] = np.where(fit.departed < MAX_DOUBLET_DEPARTURE, fit.score - single_score[rows], 0)
    return odds.clip(0), profiles.segments.autosomal_mean(pairs)[best]
