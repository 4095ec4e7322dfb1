"""The Viterbi path of each cell through private events."""

import numpy as np
from numba import njit

NEVER = -1e30  # This stands for the log of 0, which fast arithmetic cannot hold.


@njit(cache=True, nogil=True, fastmath=True)
def best_events(
    observed: np.ndarray,
    expected: np.ndarray,
    scale: np.ndarray,
    extra_rate: np.ndarray,
    log_ratio: np.ndarray,
    places: np.ndarray,
    opening: np.ndarray,
    closing: np.ndarray,
    change: np.ndarray,
    ends_contig: np.ndarray,
    spared_from: np.ndarray,
    spared_to: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The cells' best events, (4, events), and what each adds to the likelihood's two terms, (2, events).

    An event may leave out the windows `spared_from[window]:spared_to[window]`, as a whole.
    """
    n_cells, n_windows = observed.shape
    events, terms = [(0, 0, 0, 0)], [(0.0, 0.0)]  # The first entries only tell Numba the types.
    lead = np.empty(len(change))  # of the best path that is inside each kind of event
    began = np.zeros(len(change), np.int64)
    lead_before, began_before = lead.copy(), began.copy()  # the stretch that may be spared
    closed_option, closed_began = np.empty(n_windows, np.int64), np.empty(n_windows, np.int64)
    for cell in range(n_cells):
        outside = 0.0
        lead[:] = NEVER
        for window in range(n_windows):
            count, mean = observed[cell, window], expected[cell, window] * scale[cell]
            entering, best, leader = outside - opening[window], NEVER, 0
            if spared_from[window] == window:
                lead_before[:], began_before[:] = lead, began
            for option in range(len(change)):
                if entering - change[option] > lead[option]:
                    lead[option], began[option] = entering - change[option], window
                lead[option] += count * log_ratio[window, option] - mean * extra_rate[window, option]
                if lead[option] > best:
                    best, leader = lead[option], option
            closed_option[window] = -1
            leaving = best - closing[places[began[leader]], window + 1]
            if leaving > outside:
                outside = leaving
                closed_option[window], closed_began[window] = leader, began[leader]
            if spared_to[window] == window + 1:
                for option in range(len(change)):
                    if lead_before[option] > lead[option]:
                        lead[option], began[option] = lead_before[option], began_before[option]
            if ends_contig[window]:
                lead[:] = NEVER
        window = n_windows - 1
        while window >= 0:
            if closed_option[window] >= 0:
                first, option, log_term, mean_term = closed_began[window], closed_option[window], 0.0, 0.0
                gained, paid = 0.0, 0.0
                for inside in range(first, window + 1):
                    gained += observed[cell, inside] * log_ratio[inside, option]
                    paid += expected[cell, inside] * scale[cell] * extra_rate[inside, option]
                    may_spare = first < spared_from[inside] and spared_to[inside] <= window
                    if not may_spare or spared_to[inside] == inside + 1:
                        if gained > paid or not may_spare:
                            log_term, mean_term = log_term + gained, mean_term + paid
                        gained, paid = 0.0, 0.0
                events.append((cell, first, window + 1, option))
                terms.append((log_term, mean_term))
                window = first
            window -= 1
    return np.array(events)[1:].T, np.array(terms)[1:].T
