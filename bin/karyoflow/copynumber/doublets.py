"""Libraries made from two nuclei, whose profile is the sum of two clones'."""

from dataclasses import replace

import numpy as np
from scipy.special import xlogy

from karyoflow.alleles.scores import CloneAlleles
from karyoflow.copynumber.departures import CLOSE_FIT, WindowedCells
from karyoflow.copynumber.profiles import Profiles
from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.expectation import rate

MAX_LEFT_OVER = 0.3  # An ancestor half way between two clones leaves half of either's misfit, and a sum less.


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
    for clone in range(len(profiles)):
        parents = np.vstack([profiles.normal, profiles.states[sizes > sizes[clone]]])
        if len(parents) < 2:
            continue
        level, pairs = profiles.evidence[clone].ratio, pair_sums(parents)
        single, double = min(misfit(level, parents), key=np.sum), misfit(level, pairs).sum(1)
        # One event at half height proves nothing.
        is_explained = double.min() < MAX_LEFT_OVER * (single.sum() - single.max())
        # A clone may lie between two others by chance. It then has whole copies at the ploidy of one nucleus.
        one_nucleus = np.rint(pairs[double.argmin()] @ weight / profiles.ploidy[clone]) > 1
        whole_copies = misfit(level, profiles.states[[clone]]).sum() < double.min()
        summed[clone] = is_explained and not (one_nucleus and whole_copies)
    return summed


def deviance(counts: Sums, states: np.ndarray) -> np.ndarray:
    """Of quasi-Poisson (cells, segments) from each of (profiles, segments), at the cell's best depth."""
    observed, rates = counts.observed.astype(float), rate(states).astype(float)
    fragments = observed.sum(1, keepdims=True)
    fitted = observed @ np.log(rates).T + xlogy(fragments, fragments / (counts.expected @ rates.T + TINY))
    return 2 * (xlogy(observed, counts.ratio).sum(1, keepdims=True) - fitted)


def doublet_fits(
    cells: WindowedCells, profiles: Profiles, alleles: CloneAlleles | None, single_score: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's log odds of being two nuclei rather than one, and the ploidy of its likeliest two.

    A normal cell may be one of them, or the only one, even if the sample has no such clone.
    """
    singles = np.vstack([profiles.normal, profiles.states])
    pairs = pair_sums(singles)
    counts = cells.counts.merge(np.flatnonzero(np.diff(cells.segment, prepend=-1)))
    pair_misfit, single_misfit = (
        deviance(counts, states) - len(profiles.segments) for states in (pairs, singles)
    )
    normal_score, pair_scores = cells.fit(profiles.normal).score, np.zeros(pair_misfit.shape)
    if alleles:
        pair_misfit += alleles.excess_deviance(pair_sums(alleles.singles))
        single_misfit += alleles.excess_deviance(alleles.singles)
        normal_score += alleles.scores(alleles.singles[:1])[:, 0]
        pair_scores = alleles.scores(pair_sums(alleles.singles))
    best = pair_misfit.argmin(1)
    explained = pair_misfit.min(1) < MAX_LEFT_OVER * single_misfit.min(1)
    single_score, odds = np.maximum(single_score, normal_score), np.zeros(len(best))
    for pair in np.unique(best[explained]):
        rows = explained & (best == pair)
        fit = replace(cells, counts=cells.counts[rows]).fit(pairs[pair])
        odds[rows] = np.where(
            fit.departed < CLOSE_FIT, fit.score + pair_scores[rows, pair] - single_score[rows], 0
        )
    return odds.clip(0), profiles.segments.autosomal_mean(pairs)[best]
