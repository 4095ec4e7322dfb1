"""Which clones earn their place: those that explain their cells better than any other could."""

import numpy as np
from scipy.special import logsumexp

from karyoflow.copynumber.profiles import Profiles

CLONE_COST = 10.0  # log-likelihood of a further clone ...
BREAKPOINT_COST = 4.0  # ... and of each breakpoint that sets it apart, since its cells chose them


def mixture(scores: np.ndarray) -> tuple[np.ndarray, float]:
    """Each cell's posterior over clones with fitted shares, and the log-likelihood. Both from (cells, clones)."""
    best = scores.max(1, keepdims=True)
    likelihood, shares = np.exp(scores - best), np.full(scores.shape[1], 1 / scores.shape[1])
    for _ in range(20):
        posterior = likelihood * shares / (likelihood @ shares)[:, None]
        shares = posterior.mean(0) + 1e-9
    return posterior, float(logsumexp(scores, axis=1, b=shares).sum())


def differing_breakpoints(states: np.ndarray, opens_contig: np.ndarray) -> np.ndarray:
    """The number of steps in the difference of every two profiles: (clones, clones)."""
    difference = states[:, None] - states
    return np.where(opens_contig, difference != 0, np.diff(difference, prepend=0) != 0).sum(-1)


def supported_clones(
    scores: np.ndarray, profiles: Profiles, ignored: np.ndarray, min_cells: int, wanted: int | None
) -> np.ndarray:
    """The clones that remain when the unsupported are removed one by one, the smallest first.

    `scores` is (cells, clones). Differences in the `ignored` segments do not count. With `wanted`, removal
    goes on until no more than so many are left, and stops there unless clones are empty or alike.
    """
    apart = differing_breakpoints(profiles.states * ~ignored, profiles.opens_contig).astype(float)
    np.fill_diagonal(apart, np.inf)
    kept = np.arange(len(profiles))
    while len(kept) > 1:
        posterior, likelihood = mixture(scores[:, kept])
        sizes = np.bincount(posterior.argmax(1), minlength=len(kept))
        nearest = apart[np.ix_(kept, kept)].min(1)
        gain = np.array([likelihood - mixture(scores[:, kept[kept != clone]])[1] for clone in kept])
        surplus = gain - CLONE_COST - BREAKPOINT_COST * nearest
        if wanted and len(kept) <= wanted:
            failing = (sizes == 0) | (nearest == 0)
        else:
            failing = (surplus < 0) | (sizes < min_cells)
        if failing.any():
            kept = np.delete(kept, np.where(failing, sizes, np.inf).argmin())
        elif wanted and len(kept) > wanted:
            kept = np.delete(kept, surplus.argmin())
        else:
            break
    return kept
