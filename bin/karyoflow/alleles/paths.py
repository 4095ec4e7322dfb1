"""The copies of haplotype A along a profile of totals: the fewest breakpoints of each haplotype that fit."""

from typing import NamedTuple

import numpy as np
from numba import njit

from karyoflow.segment.costs import STEP_COST

N_OPTIONS = 11  # Above ten copies, only a balance and a minor haplotype of up to four can be told apart.
MAX_EVIDENCE = 10.0  # One window may hold a cluster of wrong sites, and must not decide alone.
DISTINCT_SHARE = 0.15  # Bias and foreign reads blur the shares of a haplotype that lie closer than this.
MIN_MARGIN = np.log(99)  # There is a call where no other minor copy number has a chance of 1%.
MIRROR_MARGIN = np.log(19)  # To mistake A for B makes no false LOH, so a chance of 5% is borne.
TIE_BREAK = 1e-4


class Prior(NamedTuple):
    """What a departure from a relative costs, beside its breakpoints."""

    end: float  # for each haplotype that differs at the end of a contig
    regain: float  # at each end of a stretch that has a haplotype which the relative lost


# A tumour often loses the heterozygosity of a whole chromosome, so its absence needs evidence too.
FROM_NORMAL = Prior(end=0.5, regain=0.0)
FROM_SISTER = Prior(end=STEP_COST, regain=0.0)
FROM_ANCESTOR = Prior(end=STEP_COST, regain=STEP_COST)  # Only a cell that is in the wrong clone regains one.


class Path(NamedTuple):
    """Arrays of (windows,)."""

    copies_a: np.ndarray
    is_called: np.ndarray  # The minor copy number is beyond doubt.
    is_oriented: np.ndarray  # So is which haplotype has it.

    def trusting(self, relative: Path, alone: Path) -> Path:
        """With only the calls that rest on a `relative`'s call, or that the path found `alone` has too."""
        agrees = alone.copies_a == self.copies_a
        is_called = self.is_called & (relative.is_called | (agrees & alone.is_called))
        is_oriented = self.is_oriented & (relative.is_oriented | (agrees & alone.is_oriented))
        return Path(self.copies_a, is_called, is_oriented)


def offered_copies(totals: np.ndarray) -> np.ndarray:
    """The copies of A that are tried, (windows, options), with -1 after the last."""
    option, middle, total = np.arange(N_OPTIONS), N_OPTIONS // 2, totals[:, None]
    of_many = np.where(option < middle, option, total - option[::-1])
    of_many[:, middle] = totals // 2
    return np.where(total >= N_OPTIONS, of_many, np.where(option <= total, option, -1))


def shares_of(copies_a: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """NaN where there is no such option. Without any copy, stray reads come from both haplotypes."""
    return np.where(copies_a < 0, np.nan, np.where(totals > 0, copies_a / np.maximum(totals, 1), 0.5))


def bounded_costs(log_likelihood: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """How much worse each of (windows, options) is than the window's best, as far as one window can tell."""
    best = log_likelihood.argmax(1)[:, None]
    distance = np.abs(shares - np.take_along_axis(shares, best, 1)) / DISTINCT_SHARE
    bound = MAX_EVIDENCE * np.minimum(distance, 1) ** 2
    return np.fmin(np.take_along_axis(log_likelihood, best, 1) - log_likelihood, bound)


@njit(cache=True, nogil=True, inline="always")
def _step_cost(old: int, new: int, old_base: int, new_base: int) -> float:
    """Of one haplotype between two windows, where the relative that it departs from has the `base` copies."""
    if new - old == new_base - old_base or old == old_base == 0 or new == new_base == 0:
        return 0.0
    return STEP_COST if old_base == new_base else STEP_COST / 2


@njit(cache=True, nogil=True, inline="always")
def _regains(a: int, b: int, base_a: int, base_b: int) -> bool:
    """Whether there is a haplotype that the relative has lost, beside one that it has kept."""
    return (a > 0 and base_a == 0 and base_b > 0) or (b > 0 and base_b == 0 and base_a > 0)


@njit(cache=True, nogil=True)
def _cheapest_up_to(
    costs: np.ndarray,
    offered: np.ndarray,
    totals: np.ndarray,
    base: np.ndarray,
    opens_contig: np.ndarray,
    prior: Prior,
) -> tuple[np.ndarray, np.ndarray]:
    """The cost of the best path up to each of (windows, options), and where that path came from."""
    reached, came_from = np.full(costs.shape, np.inf), np.zeros(costs.shape, np.int8)
    for now in range(len(costs)):
        last = max(now - 1, 0)
        (old_a, new_a), (old_b, new_b) = (base[0, last], base[0, now]), (base[1, last], base[1, now])
        for new in range(min(totals[now] + 1, N_OPTIONS)):
            a = offered[now, new]
            b = totals[now] - a
            regains = _regains(a, b, new_a, new_b)
            entering = prior.end * ((a != new_a) + (b != new_b)) + prior.regain * regains
            if now == 0:
                reached[now, new] = entering
                continue
            for old in range(min(totals[last] + 1, N_OPTIONS)):
                was_a = offered[last, old]
                was_b = totals[last] - was_a
                regained = _regains(was_a, was_b, old_a, old_b)
                if opens_contig[now] or totals[last] == 0 or totals[now] == 0:
                    price = (
                        entering + prior.end * ((was_a != old_a) + (was_b != old_b)) + prior.regain * regained
                    )
                else:
                    price = _step_cost(was_a, a, old_a, new_a) + _step_cost(was_b, b, old_b, new_b)
                    price += prior.regain * (regains != regained)
                price += reached[last, old] + costs[last, old]
                if price < reached[now, new]:
                    reached[now, new], came_from[now, new] = price, old
    return reached, came_from


@njit(cache=True, nogil=True)
def _trace(
    through: np.ndarray, came_from: np.ndarray, offered: np.ndarray, totals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The best path's copies of A, and its margins over other minor copies and over its mirror image."""
    copies_a, margins = np.empty(len(totals), np.int16), np.full((2, len(totals)), np.inf)
    option = through[-1].argmin()
    for window in range(len(totals) - 1, -1, -1):
        a = copies_a[window] = offered[window, option]
        for other in range(min(totals[window] + 1, N_OPTIONS)):
            if offered[window, other] != a:
                rival = int(offered[window, other] == totals[window] - a)
                margins[rival, window] = min(
                    margins[rival, window], through[window, other] - through[window, option]
                )
        option = came_from[window, option]
    return copies_a, margins


def best_path(
    costs: np.ndarray,
    totals: np.ndarray,
    base: np.ndarray,
    opens_contig: np.ndarray,
    prior: Prior,
) -> Path:
    """The Viterbi path through the `costs` of the offered copies, as a departure from `base`, (2, windows).

    Where nothing else decides, heterozygosity is kept and A is the major haplotype.
    """
    totals, base = totals.astype(np.int32), base.astype(np.int32, order="C")
    offered = offered_copies(totals)
    copies_b = totals[:, None] - offered
    costs = costs + TIE_BREAK * (2 * (np.minimum(offered, copies_b) == 0) + (offered < copies_b))
    forwards, came_from = _cheapest_up_to(costs, offered, totals, base, opens_contig, prior)
    ends_contig = np.roll(opens_contig, -1)
    backwards, _ = _cheapest_up_to(
        costs[::-1].copy(),
        offered[::-1].copy(),
        totals[::-1].copy(),
        base[:, ::-1].copy(),
        ends_contig[::-1].copy(),
        prior,
    )
    copies_a, margins = _trace(forwards + costs + backwards[::-1], came_from, offered, totals)
    return Path(copies_a, margins[0] > MIN_MARGIN, margins[1] > MIRROR_MARGIN)


def normal_haplotypes(normal: np.ndarray, doubled: bool = False) -> np.ndarray:
    """(2, windows) from the copies of the normal genome. A single X or Y is haplotype A."""
    return np.array([normal - normal // 2, normal // 2]) * (1 + doubled)
