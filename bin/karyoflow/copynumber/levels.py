"""Levels between whole copy numbers, which are bias if the cells agree on them and a subclone if not."""

import numpy as np

from karyoflow.copynumber.profiles import leaves_state
from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.expectation import rate
from karyoflow.segment.depth import depth_scale


def agree_on_level(cells: Sums, level: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Whether most `counted` cells of (cells, segments) fit `level` better than a mix of whole numbers."""

    def log_likelihood(copies: np.ndarray) -> np.ndarray:
        return cells.observed * np.log(rate(copies)) - cells.expected * rate(copies)

    lower, upper_share = np.floor(level), (level % 1).clip(TINY)
    mixed = np.logaddexp(
        np.log1p(-upper_share + TINY) + log_likelihood(lower), np.log(upper_share) + log_likelihood(lower + 1)
    )
    return 2 * ((log_likelihood(level) > mixed) & counted).sum(axis=0) > counted.sum(axis=0)


def typical_levels(cells: Sums, labels: np.ndarray, segment: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The `states` of (clones, segments), but the measured level where `cells` agree on another.

    Clones with one state share its level, so that only their events tell them apart.
    """
    own = states[labels]
    cells = cells.expecting(depth_scale(cells.expecting(rate(own)[:, segment]))[:, None])
    cells, levels = cells.merge(np.flatnonzero(np.diff(segment, prepend=-1))), states.astype(float)
    for state in np.unique(states):
        here = (own == state).any(axis=0)
        have, counts = own[:, here] == state, cells[:, here]
        pooled = counts.discounted(np.where(have, 1, np.inf)).total()
        is_agreed = leaves_state(pooled, state) & agree_on_level(counts, pooled.ratio, have)
        levels[:, here] = np.where(is_agreed & (states[:, here] == state), pooled.ratio, levels[:, here])
    return levels
