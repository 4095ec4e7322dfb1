"""Which clones earn their place: those that explain their cells better than private events could."""

from itertools import combinations

import numpy as np

from karyoflow.copynumber.profiles import Profiles
from karyoflow.segment.breakpoints import min_event_bins

# A clone has to gain the log of the number of clones that its cells could have been fitted with instead.
CLONE_COST = 8.0  # This leaves one chance in 3,000 at each of the search's many tries.
EVENT_COST = 5.0  # An event is a gain or a loss on one of some 70 arms and chromosomes.
BREAKPOINT_COST = 4.5  # Each end inside a contig is at one of some 100 places that cells tell apart.
MIN_CHANGE = 0.65  # Levels that differ by less of a copy differ by a wave.
MIN_CLONE_CELLS = 3  # Fewer cells keep what they share as private events.
MAX_CELL_EVIDENCE = 690.0  # log-likelihood; a smaller ratio of likelihoods would underflow


def fit_shares(likelihood: np.ndarray, shares: np.ndarray, rounds: int) -> tuple[np.ndarray, float]:
    """The clones' shares by expectation-maximisation from (cells, clones), and the log-likelihood."""
    for _ in range(rounds):
        shares = shares * ((1 / (likelihood @ shares)) @ likelihood) / len(likelihood) + 1e-9
    return shares, float(np.log(likelihood @ shares).sum())


def relative_likelihood(scores: np.ndarray) -> np.ndarray:
    return np.exp((scores - scores.max(1, keepdims=True)).clip(-MAX_CELL_EVIDENCE))


def posterior(scores: np.ndarray) -> np.ndarray:
    """Of (cells, clones), under fitted shares of the clones."""
    likelihood = relative_likelihood(scores)
    joint = likelihood * fit_shares(likelihood, np.ones(scores.shape[1]), 20)[0]
    return joint / joint.sum(1, keepdims=True)


def likelihood_gains(scores: np.ndarray) -> np.ndarray:
    """How much the mixture's log-likelihood would fall without each clone."""
    likelihood = relative_likelihood(scores)
    shares, with_all = fit_shares(likelihood, np.ones(scores.shape[1]), 20)
    without = (
        fit_shares(np.delete(likelihood, k, 1), np.delete(shares, k), 4)[1] for k in range(len(shares))
    )
    return with_all - np.fromiter(without, float)


def difference_costs(profiles: Profiles, levels: np.ndarray, variable: np.ndarray) -> np.ndarray:
    """The cost of the events between every two clones, (clones, clones). It is 0 if there are none.

    Variable amplicons do not count, nor does a bin or two.
    """
    segments = profiles.segments
    is_free = ~(segments.opens_contig | segments.grid.follows_gap[segments.starts])
    costs = np.full((len(profiles), len(profiles)), np.inf)
    for a, b in combinations(range(len(profiles)), 2):
        is_clear = ~variable & (np.abs(levels[a] - levels[b]) > MIN_CHANGE)
        difference = (profiles.states[a] - profiles.states[b]) * is_clear
        first = segments.runs(difference)
        is_event = (difference[first] != 0) & (
            np.add.reduceat(segments.lengths, first) >= min_event_bins(segments.grid)
        )
        free_ends = is_free[first].astype(int) + np.roll(is_free[first], -1)
        costs[a, b] = costs[b, a] = (EVENT_COST + BREAKPOINT_COST * free_ends[is_event]).sum()
    return costs


def supported_clones(
    scores: np.ndarray, profiles: Profiles, levels: np.ndarray, variable: np.ndarray, wanted: int | None
) -> np.ndarray:
    """The clones that remain of (cells, clones) when the unsupported are removed, the smallest first.

    A clone pays for the events that part it from its nearest, and then again or the `CLONE_COST`,
    since the two likest cells of any clone share some events by chance.
    Given the number `wanted`, removal stops there, unless clones are empty or alike.
    """
    costs, kept = difference_costs(profiles, levels, variable), np.arange(len(profiles))
    while len(kept) > 1:
        sizes = np.bincount(posterior(scores[:, kept]).argmax(1), minlength=len(kept))
        nearest = costs[np.ix_(kept, kept)].min(1).clip(max=MAX_CELL_EVIDENCE)
        if (is_void := (sizes == 0) | (nearest == 0)).any():
            kept = np.delete(kept, np.where(is_void, sizes, np.inf).argmin())
            continue
        surplus = likelihood_gains(scores[:, kept]) - nearest - np.maximum(nearest, CLONE_COST)
        is_weak = (surplus < 0) | (sizes < MIN_CLONE_CELLS)
        if len(kept) <= (wanted or 0) or not (wanted or is_weak.any()):
            break
        kept = np.delete(
            kept, np.where(is_weak, sizes, np.inf).argmin() if is_weak.any() else surplus.argmin()
        )
    return kept
