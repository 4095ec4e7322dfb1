"""The Viterbi path of each cell through private events."""

from typing import NamedTuple

import numpy as np
from numba import njit

from karyoflow.copynumber.event_rates import EventCosts

NEVER = -1e30  # This stands for the log of 0, which fast arithmetic cannot hold.
LANES = 32  # So many cells go through the windows side by side, in the processor's vector registers.


class EventModel(NamedTuple):
    """What each kind of event would change in each window of a profile, and where one may lie."""

    extra_rate: np.ndarray  # (windows, options) the event's rate less the profile's
    log_ratio: np.ndarray  # (windows, options) the log of their ratio
    ends_contig: np.ndarray  # (windows,)
    # An event may leave out the windows `spared_from[window]:spared_to[window]`, as a whole.
    spared_from: np.ndarray
    spared_to: np.ndarray


@njit(cache=True, nogil=True, fastmath=True)
def _closed_events(
    observed: np.ndarray,
    expected: np.ndarray,
    scale: np.ndarray,
    model: EventModel,
    costs: EventCosts,
    closed_option: np.ndarray,
    closed_began: np.ndarray,
) -> None:
    """The forward pass of up to `LANES` cells.

    Fills in, (windows, LANES), the option and the first window of the event that the best path closes at each
    window. The option is -1 where it closes none.
    """
    extra_rate, log_ratio, ends_contig, spared_from, spared_to = model
    places, opening, closing, change = costs
    lead = np.full((len(change), LANES), NEVER)  # of the best path that is inside each kind of event
    began = np.zeros((len(change), LANES), np.int64)
    lead_before, began_before = lead.copy(), began.copy()  # the stretch that may be spared
    count, mean, outside, best = np.zeros(LANES), np.zeros(LANES), np.zeros(LANES), np.zeros(LANES)
    for window in range(observed.shape[1]):
        for lane in range(len(observed)):
            count[lane], mean[lane] = observed[lane, window], expected[lane, window] * scale[lane]
        if spared_from[window] == window:
            lead_before, began_before = lead.copy(), began.copy()
        best[:] = NEVER
        for option in range(len(change)):
            cost, gain, price = opening[window], log_ratio[window, option], extra_rate[window, option]
            cost += change[option]
            for lane in range(len(count)):
                entering, inside, since = outside[lane] - cost, lead[option, lane], began[option, lane]
                began[option, lane] = window if entering > inside else since
                inside = max(entering, inside) + (count[lane] * gain - mean[lane] * price)
                lead[option, lane], best[lane] = inside, max(best[lane], inside)

        closed_option[window] = -1
        cheapest = min(closing[:, window + 1])
        for lane in range(len(observed)):
            if best[lane] - cheapest > outside[lane]:
                leader = 0
                while lead[leader, lane] < best[lane]:
                    leader += 1
                leaving = best[lane] - closing[places[began[leader, lane]], window + 1]
                if leaving > outside[lane]:
                    outside[lane] = leaving
                    closed_option[window, lane], closed_began[window, lane] = leader, began[leader, lane]

        if spared_to[window] == window + 1:
            for option in range(len(change)):
                for lane in range(len(observed)):
                    if lead_before[option, lane] > lead[option, lane]:
                        lead[option, lane] = lead_before[option, lane]
                        began[option, lane] = began_before[option, lane]
        if ends_contig[window]:
            lead[:] = NEVER


@njit(cache=True, nogil=True, fastmath=True)
def best_events(
    observed: np.ndarray,
    expected: np.ndarray,
    scale: np.ndarray,
    model: EventModel,
    costs: EventCosts,
) -> tuple[np.ndarray, np.ndarray]:
    """The cells' best events, (4, events), and what each adds to the likelihood's two terms, (2, events)."""
    extra_rate, log_ratio, _, spared_from, spared_to = model
    n_cells, n_windows = observed.shape
    events, terms = [(0, 0, 0, 0)], [(0.0, 0.0)]  # The first entries only tell Numba the types.
    closed_option = np.empty((n_windows, LANES), np.int8)
    closed_began = np.empty((n_windows, LANES), np.int32)
    for cell in range(n_cells):
        lane, cells = cell % LANES, slice(cell, cell + LANES)
        if lane == 0:
            _closed_events(
                observed[cells], expected[cells], scale[cells], model, costs, closed_option, closed_began
            )
        window = n_windows - 1
        while window >= 0:
            if closed_option[window, lane] >= 0:
                first, option = np.int64(closed_began[window, lane]), np.int64(closed_option[window, lane])
                log_term, mean_term, gained, paid = 0.0, 0.0, 0.0, 0.0
                for inside in range(first, window + 1):
                    gained += observed[cell, inside] * log_ratio[inside, option]
                    paid += expected[cell, inside] * scale[cell] * extra_rate[inside, option]
                    may_spare = first < spared_from[inside] and spared_to[inside] <= window
                    if not may_spare or spared_to[inside] == inside + 1:
                        if gained > paid or not may_spare:
                            log_term, mean_term = log_term + gained, mean_term + paid
                        gained, paid = 0.0, 0.0
                events.append((cell, int(first), window + 1, int(option)))
                terms.append((log_term, mean_term))
                window = first
            window -= 1
    return np.array(events)[1:].T, np.array(terms)[1:].T
