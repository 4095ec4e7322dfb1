"""Pile-ups and dips in the repeats around centromeres, which every cell shows whatever its genome."""

import numpy as np

from karyoflow.genome.bins import Bins
from karyoflow.genome.genes import has_driver
from karyoflow.genome.segments import Segments
from karyoflow.model.coverage import TINY, Sums
from karyoflow.model.expectation import rate
from karyoflow.model.thresholds import AMPLIFIED

PLATEAU_BINS = 10  # Collapsed repeats are ragged, and keep one height over fewer bins.
REPEATS_BP = 5_000_000  # Satellites and segmental duplications reach this far from a centromere.


def near_repeats(bins: Bins) -> np.ndarray:
    """Whether each bin lies near a long gap."""
    near = np.zeros(len(bins), bool)
    for after in np.flatnonzero(bins.follows_gap):
        rows = bins.rows[bins.names[bins.contig[after]]]
        gap_start = 0 if bins.opens_contig[after] else bins.end[after - 1]
        near[rows] |= (bins.end[rows] > gap_start - REPEATS_BP) & (
            bins.start[rows] < bins.start[after] + REPEATS_BP
        )
    return near


def repeat_artefacts(
    states: np.ndarray, normal: np.ndarray, own: Sums, others: Sums, segments: Segments
) -> np.ndarray:
    """The segments of a flat group's events that lie near repeats, and that the `others` show too.

    An event with a cancer gene, such as EGFR beside its centromere, is never taken for one. Nor is a stretch
    with no reads at all, which the mask has already judged, nor an amplicon of even height.
    """
    departs = states != normal
    first = segments.runs(departs)
    stop = np.r_[first[1:], len(states)]
    bins, starts = segments.grid, segments.starts[first]
    is_near = np.add.reduceat(near_repeats(bins), starts) > bins.lengths(starts) / 2
    is_deleted = np.logical_and.reduceat(states == 0, first)
    is_plateau = (states > AMPLIFIED * normal) & (segments.lengths >= PLATEAU_BINS)
    candidates = departs[first] & is_near & ~is_deleted & ~np.logical_or.reduceat(is_plateau, first)
    if candidates.any():
        candidates &= ~has_driver(bins, starts)

    artefacts, contig = np.zeros(len(states), bool), segments.opens_contig.cumsum()
    for start, end in zip(first[candidates], stop[candidates], strict=True):
        flanks = [
            side for side in (start - 1, end) if 0 <= side < len(states) and contig[side] == contig[start]
        ]
        in_others = np.log((others[start:end].total().ratio + TINY) / (others.ratio[flanks] + TINY))
        in_own = np.log(rate(own[start:end].total().ratio) / rate(own.ratio[flanks]))
        artefacts[start:end] = (
            not others.observed.any() or (in_others * np.sign(in_own) > np.abs(in_own) / 2).any()
        )
    return artefacts
