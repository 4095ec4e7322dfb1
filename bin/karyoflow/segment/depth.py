"""A cell's depth, where it may depart from the profile that it is compared with."""

import numpy as np

from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.thresholds import LEVEL_SD, SIGNIFICANT

CHUNKS = 32  # The median of this many stretches of the genome survives events in a third of it.


def depth_scale(cells: Sums) -> np.ndarray:
    """Observed over expected along the last axis, unmoved by events in a minority of the genome."""
    length = cells.observed.shape[-1]
    chunks = cells.merge(np.unique(np.arange(CHUNKS) * length // CHUNKS))
    usual = chunks.expecting(np.median(chunks.ratio, axis=-1, keepdims=True) + TINY)
    typical = np.abs(usual.ratio - 1) <= SIGNIFICANT * (LEVEL_SD + 1 / np.sqrt(usual.expected + TINY))
    weight = typical + TINY
    return (chunks.observed * weight).sum(-1) / ((chunks.expected * weight).sum(-1) + TINY) + TINY
