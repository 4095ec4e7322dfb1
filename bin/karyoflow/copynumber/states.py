"""One clone's integer states on the shared segments, called as a departure from its nearest relative."""

from typing import NamedTuple

import numpy as np
from numba import njit

from karyoflow.genome.segments import Segments
from karyoflow.model.bias import misfit
from karyoflow.model.coverage import Sums
from karyoflow.model.expectation import rate
from karyoflow.segment.costs import STEP_COST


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
                    # To pass over or resize one of the relative's steps needs no new place.
                    price = STEP_COST if step == 0 else STEP_COST / 2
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


class Relative(NamedTuple):
    """A profile that another may descend from. Both arrays are (segments,)."""

    states: np.ndarray
    levels: np.ndarray  # as measured


def call_states(
    counts: Sums, bias_variance: np.ndarray, relative: Relative, segments: Segments
) -> np.ndarray:
    """The states that best explain `counts`, expected per copy, with the fewest breakpoints of their own.

    To measure what the relative measures is to have its state, even between two whole numbers.
    """
    base = relative.states
    measured = np.rint(counts.ratio).clip(max=np.iinfo(np.int16).max)
    offered = np.unique(np.r_[0, measured, base - 1, base, base + 1].clip(0)).astype(int)
    cost = state_misfit(counts[:, None], offered, bias_variance[:, None], segments.lengths[:, None])
    like_relative = state_misfit(counts, relative.levels, bias_variance, segments.lengths)
    cost = np.where(offered == base[:, None], np.minimum(cost, like_relative[:, None]), cost)
    # An event pays for a contig's end as for a breakpoint.
    ends = segments.opens_contig.astype(int) + np.roll(segments.opens_contig, -1)
    cost += STEP_COST * ends[:, None] * (offered != base[:, None])
    return _cheapest_states(cost, offered, base.astype(int), segments.opens_contig)


def state_misfit(counts: Sums, states: np.ndarray, bias_variance: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """The `misfit` of counts expected per copy. Without DNA, any number up to the background fits."""
    mean = counts.expected.astype(float) * rate(states)
    observed = np.where(states == 0, np.maximum(counts.observed, mean), counts.observed)
    return misfit(Sums(observed, mean), bias_variance.astype(float), bins)
