"""The best piecewise-constant explanation of a row of counts, by the Viterbi algorithm."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from karyoflow.model.coverage import Sums
from karyoflow.segment.costs import STEP_COST

# A ratio is fitted to within 7% between a quarter and four, and more coarsely from nothing to 500.
LEVELS = np.r_[0.02, 0.08, 0.16, 1.07 ** np.arange(-21, 21), 4.2 * 1.2 ** np.arange(27)]
UNREACHABLE = np.float32(1e30)  # Fast arithmetic cannot hold infinity.


@njit(cache=True, nogil=True, fastmath=True)
def _viterbi(
    observed: np.ndarray,
    expected: np.ndarray,
    base: np.ndarray,
    rates: np.ndarray,
    log_rates: np.ndarray,
    entry: np.ndarray,
    opens_contig: np.ndarray,
) -> tuple[np.ndarray, float]:
    n_steps, n_options = len(observed), len(entry)
    lag = np.zeros(n_options, np.float32)  # how far each option's best path is behind the leader
    began = np.zeros(n_options, np.int32)
    leader, leader_began = np.empty(n_steps, np.int32), np.empty(n_steps, np.int32)
    score, best = 0.0, np.uint32(0)  # Unsigned indices spare Numba a check, which would keep it from SIMD.
    for step in range(n_steps):
        x, e, row = observed[step], expected[step], np.uint32(base[step])
        least = e * rates[row, best] - x * log_rates[row, best]  # if the leader stays ahead
        if opens_contig[step]:
            lag[:], least = UNREACHABLE, least + entry[best]
        is_overtaken = False
        for option in range(n_options):
            behind, since = lag[option], began[option]
            began[option] = np.int32(step) if entry[option] < behind else since
            behind = min(entry[option], behind) + (
                e * rates[row, option] - x * log_rates[row, option] - least
            )
            lag[option] = behind
            is_overtaken |= behind < np.float32(0)
        if is_overtaken:
            best = np.uint32(lag.argmin())
            lead = lag[best]
            least += lead
            for option in range(n_options):
                lag[option] -= lead
        score -= least
        leader[step], leader_began[step] = best, began[best]

    path = np.empty(n_steps, np.int32)
    end = n_steps
    while end > 0:
        first, option = leader_began[end - 1], leader[end - 1]
        for step in range(first, end):
            path[step] = option
        end = first
    return path, score


@dataclass(frozen=True)
class Choices:
    """The options open to a path, and the log-likelihood that it pays to enter each."""

    rates: np.ndarray  # (base states, options) float32
    log_rates: np.ndarray
    entry: np.ndarray  # (options,) float32

    @classmethod
    def of(cls, rates: np.ndarray, entry: np.ndarray) -> Self:
        rates = np.atleast_2d(rates).astype(np.float32)
        return cls(rates, np.log(rates), entry.astype(np.float32))

    def best_path(self, row: Sums, base: np.ndarray, opens_contig: np.ndarray) -> tuple[np.ndarray, float]:
        """The option taken at each step, and its Poisson log-likelihood less the entries paid.

        At a step the mean count is `row.expected * rates[base, option]`.
        """
        observed, expected = (np.ascontiguousarray(x, np.float32) for x in (row.observed, row.expected))
        base = np.ascontiguousarray(base, np.int32)
        return _viterbi(observed, expected, base, self.rates, self.log_rates, self.entry, opens_contig)


def fit_levels(row: Sums, opens_contig: np.ndarray) -> np.ndarray:
    """The piecewise-constant ratio of observed to expected, to the nearest of `LEVELS`."""
    choices = Choices.of(LEVELS, np.full(len(LEVELS), STEP_COST))
    return LEVELS[choices.best_path(row, np.zeros(len(opens_contig), np.int32), opens_contig)[0]]
