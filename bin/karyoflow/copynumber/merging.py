"""Which clones earn their place: those that explain their cells better than any other could."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
from scipy.special import logsumexp

from karyoflow.copynumber.profiles import Profiles
from karyoflow.segment.breakpoints import min_event_bins

CLONE_COST = 10.0  # log-likelihood of a further clone ...
EVENT_COST = 8.0  # ... and of each event that sets it apart, since its own cells chose them
# Where all cells differ, a few will agree. So a small clone must stand apart by more than its cells do.
SMALL_CLONE, MIN_SEPARATION = 8, 2
MIN_CLONE_CELLS, MIN_CLONE_SHARE = 3, 0.005  # fewer cells keep what they share as private events


@dataclass(frozen=True)
class Limits:
    min_cells: int
    clones: int | None  # as many as were asked for: removal stops there unless clones are empty or alike

    @classmethod
    def of(cls, n_cells: int, clones: int | None) -> Self:
        return cls(max(MIN_CLONE_CELLS, int(MIN_CLONE_SHARE * n_cells)), clones)


def mixture(scores: np.ndarray) -> tuple[np.ndarray, float]:
    """The posterior of (cells, clones) under fitted shares of the clones, and the log-likelihood."""
    best = scores.max(1, keepdims=True)
    likelihood, shares = np.exp(scores - best), np.full(scores.shape[1], 1 / scores.shape[1])
    for _ in range(20):
        posterior = likelihood * shares / (likelihood @ shares)[:, None]
        shares = posterior.mean(0) + 1e-9
    return posterior, float(logsumexp(scores, axis=1, b=shares).sum())


def differences(profiles: Profiles, variable: np.ndarray) -> np.ndarray:
    """The number of events between every two profiles, and their share of the genome: (2, clones, clones).

    Variable amplicons do not count, nor does a bin or two, such as a lymphocyte's rearranged receptor.
    """
    segments = profiles.segments
    apart = np.full((2, len(profiles), len(profiles)), np.inf)
    for a, b in combinations(range(len(profiles)), 2):
        difference = (profiles.states[a] - profiles.states[b]) * ~variable
        first = segments.runs(difference)
        lengths = np.add.reduceat(segments.lengths, first)
        lengths = lengths[(difference[first] != 0) & (lengths >= min_event_bins(segments.grid))]
        apart[:, a, b] = apart[:, b, a] = len(lengths), lengths.sum() / len(segments.grid)
    return apart


def supported_clones(
    scores: np.ndarray, departed: np.ndarray, profiles: Profiles, variable: np.ndarray, limits: Limits
) -> np.ndarray:
    """The clones that remain when the unsupported are removed one by one, the smallest first.

    `scores`, and the share of the genome that private events cover in each, are (cells, clones).
    """
    events, distance = differences(profiles, variable)
    kept = np.arange(len(profiles))
    while len(kept) > 1:
        posterior, likelihood = mixture(scores[:, kept])
        best, pairs = kept[posterior.argmax(1)], np.ix_(kept, kept)
        sizes = np.array([np.sum(best == clone) for clone in kept])
        gain = np.array([likelihood - mixture(scores[:, kept[kept != clone]])[1] for clone in kept])
        surplus = gain - CLONE_COST - EVENT_COST * events[pairs].min(1)
        failing = (sizes == 0) | (events[pairs].min(1) == 0)
        if not failing.any() and len(kept) > (limits.clones or 0):
            scatter = np.array([np.median(departed[best == clone, clone]) for clone in kept])
            blurred = distance[pairs] < MIN_SEPARATION * np.minimum.outer(scatter, scatter)
            failing = (
                (surplus < 0) | (sizes < limits.min_cells) | (blurred.any(axis=1) & (sizes < SMALL_CLONE))
            )
        if failing.any():
            kept = np.delete(kept, np.where(failing, sizes, np.inf).argmin())
        elif limits.clones and len(kept) > limits.clones:
            kept = np.delete(kept, surplus.argmin())
        else:
            break
    return kept
