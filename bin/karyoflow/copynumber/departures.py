"""How one cell departs from a clone's profile."""

from dataclasses import dataclass

import numpy as np

from karyoflow.copynumber.paths import Choices, rate
from karyoflow.qc.coverage import TINY, Sums

EVENT_COST = 20.0  # log-likelihood of a private event; chance gives one to fewer than 1 cell in 1,000
CHUNKS = 32  # stretches of the genome whose typical level gives a cell's depth

# Changes of copy number on offer; the first is no change.
COARSE_CHANGES = np.array([0, -1, 1, -2, 2, 5, 20, -9999])
FINE_CHANGES = np.array([0, -1, 1, -2, 2, -3, 3, -6, 5, 8, 13, 22, 40, 80, 200, -9999])


def changed(base: np.ndarray, change: np.ndarray) -> np.ndarray:
    """States after a change. What is deleted stays deleted, unless it is all that changes."""
    return np.maximum(base + change, 0)


def departure_choices(max_state: int, changes: np.ndarray) -> Choices:
    return Choices.of(rate(changed(np.arange(max_state + 1)[:, None], changes)), EVENT_COST * (changes != 0))


def depth_scale(cells: Sums) -> np.ndarray:
    """Observed over expected along the last axis, unmoved by events in a minority of the genome."""
    length = cells.observed.shape[-1]
    chunks = cells.merge(np.unique(np.arange(CHUNKS) * length // CHUNKS))
    usual = chunks.expecting(np.median(chunks.ratio, axis=-1, keepdims=True) + TINY)
    typical = np.abs(usual.ratio - 1) <= 0.05 + 3 / np.sqrt(usual.expected + TINY)
    weight = typical + TINY
    return (chunks.observed * weight).sum(-1) / ((chunks.expected * weight).sum(-1) + TINY) + TINY


@dataclass(frozen=True)
class Fit:
    """How well one profile explains each of some cells, once each may have events of its own."""

    score: np.ndarray  # (cells,) log-likelihood less the cost of those events
    departed: np.ndarray  # (cells,) the share of the genome that they cover


def fit_cells(cells: Sums, states: np.ndarray, opens_contig: np.ndarray) -> Fit:
    """Explain Poisson-like `cells`, (cells, windows), by `states`, (windows,)."""
    choices = departure_choices(states.max(), COARSE_CHANGES)
    scale = depth_scale(cells.expecting(rate(states)))
    score, departed = np.empty(len(cells)), np.empty(len(cells))
    for index in range(len(cells)):
        cell = cells[index].expecting(scale[index])
        path, score[index] = choices.best_path(cell, states, opens_contig)
        departed[index] = cell.expected[path != 0].sum() / (cell.expected.sum() + TINY)
    return Fit(score + cells.observed.sum(1, dtype=float) * np.log(scale), departed)
