"""What it takes for one cell to depart from a profile."""

import numpy as np

from karyoflow.model.coverage import TINY, Sums

EVENT_COST = 20.0  # log-likelihood of a private event; chance gives one to fewer than 1 cell in 1,000
CHUNKS = 32  # stretches of the genome whose typical level gives a cell's depth


def depth_scale(cells: Sums) -> np.ndarray:
    """Observed over expected along the last axis, unmoved by events in a minority of the genome."""
    length = cells.observed.shape[-1]
    chunks = cells.merge(np.unique(np.arange(CHUNKS) * length // CHUNKS))
    usual = chunks.expecting(np.median(chunks.ratio, axis=-1, keepdims=True) + TINY)
    typical = np.abs(usual.ratio - 1) <= 0.05 + 3 / np.sqrt(usual.expected + TINY)
    weight = typical + TINY
    return (chunks.observed * weight).sum(-1) / ((chunks.expected * weight).sum(-1) + TINY) + TINY
