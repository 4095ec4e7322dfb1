"""Subclones that show as a private event which more cells share than chance allows."""

import numpy as np

from karyoflow.copynumber.event_rates import COARSE_CHANGES, EventCosts, PrivateEvents
from karyoflow.model.thresholds import MIN_CELLS
from karyoflow.segment.costs import CLONE_COST

END_TOLERANCE = 0.1  # One cell places an event's ends within this share of its length, and one window.


def shared_events(events: PrivateEvents, costs: EventCosts, n_cells: int) -> list[np.ndarray]:
    """The cells that share each recurrent event among a clone's `n_cells`, the most telling event first."""
    sign, found = np.sign(COARSE_CHANGES[events.option]), []
    _, distinct = np.unique([events.first, events.stop, sign], axis=1, return_index=True)
    by_chance = n_cells * np.exp(-costs.of(events))
    for event in distinct:
        tolerance = 1 + END_TOLERANCE * (events.stop[event] - events.first[event])
        alike = (sign == sign[event]) & (np.abs(events.first - events.first[event]) <= tolerance)
        alike &= np.abs(events.stop - events.stop[event]) <= tolerance
        carriers, chance = alike.sum(), by_chance[alike].max()
        log_ratio = carriers * np.log(carriers / chance) - carriers + chance
        if carriers >= max(MIN_CELLS, chance) and log_ratio > CLONE_COST:
            found.append((log_ratio, events.cell[alike]))
    return [cells for _, cells in sorted(found, key=lambda scored: -scored[0])]


def split_by_events(events: PrivateEvents, costs: EventCosts, labels: np.ndarray) -> np.ndarray:
    """`labels`, with a new one for the cells of each recurrent event that no stronger one has taken."""
    split = labels.copy()
    for clone, size in enumerate(np.bincount(labels[labels >= 0]).tolist()):
        for carriers in shared_events(events.where(labels[events.cell] == clone), costs, size):
            free = carriers[split[carriers] == clone]
            if len(free) >= max(MIN_CELLS, len(carriers) / 2) and len(free) < np.sum(split == clone):
                split[free] = split.max() + 1
    return split
