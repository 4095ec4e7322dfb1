"""One clone's integer states on the shared segments, called as a departure from its nearest relative."""

import numpy as np
from numba import njit

from karyoflow.model.coverage import Sums
from karyoflow.segment.paths import rate

BREAKPOINT_COST = 7.0  # log-likelihood of a step that the relative does not have
UNDOING_COST = 3.0  # of passing over, or resizing, one of the relative's steps, whose place is already known
ALWAYS_OFFERED = 10  # states below this; higher ones only where some segment measures them


@njit(cache=True, nogil=True)
def _cheapest_states(
    cost: np.ndarray, offered: np.ndarray, base: np.ndarray, opens_contig: np.ndarray
) -> np.ndarray:
    n_segments, n_states = cost.shape
    came_from = np.zeros((n_segments, n_states), np.int64)
    total = np.zeros(n_states)
    for segment in range(n_segments):
        step = base[segment] - base[segment - 1]
        previous = total.copy()
        for new in range(n_states):
            total[new] = np.inf
            for old in range(n_states):
                if (
                    opens_contig[segment]
                    or offered[new] - offered[old] == step
                    or (step != 0 and offered[new] == base[segment] == 0)
                ):
                    price = 0.0
                else:
                    price = BREAKPOINT_COST if step == 0 else UNDOING_COST
                if previous[old] + price < total[new]:
                    total[new], came_from[segment, new] = previous[old] + price, old
            total[new] += cost[segment, new]

    states = np.empty(n_segments, np.int64)
    state = 0
    for candidate in range(n_states):
        state = candidate if total[candidate] < total[state] else state
    for segment in range(n_segments - 1, -1, -1):
        states[segment] = offered[state]
        state = came_from[segment, state]
    return states


def log_likelihood(segments: Sums, states: np.ndarray, bias_variance: np.ndarray) -> np.ndarray:
    """Of quasi-Poisson counts at `states`, with a gamma-distributed bias in each segment integrated out.

    `segments.expected` is per copy. Terms that do not depend on the states are dropped.
    """
    shape, mean = 1 / bias_variance, segments.expected * rate(states)
    return segments.observed * np.log(rate(states)) - (segments.observed + shape) * np.log1p(mean / shape)


def call_states(
    segments: Sums, bias_variance: np.ndarray, base: np.ndarray, opens_contig: np.ndarray
) -> np.ndarray:
    """The states that best explain `segments` with the fewest breakpoints beyond those of `base`."""
    measured = np.rint(segments.ratio).clip(max=np.iinfo(np.int16).max)
    offered = np.unique(np.r_[np.arange(ALWAYS_OFFERED), measured, base - 1, base, base + 1].clip(0)).astype(
        int
    )
    cost = -log_likelihood(segments[:, None], offered.astype(float), bias_variance[:, None].astype(float))
    ends = opens_contig.astype(int) + np.roll(opens_contig, -1)  # an event pays for these as for breakpoints
    cost += BREAKPOINT_COST * ends[:, None] * (offered != base[:, None])
    return _cheapest_states(cost, offered, base.astype(int), opens_contig)
