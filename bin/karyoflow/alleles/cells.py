"""One cell's haplotypes, as a departure from its clone's."""

from typing import NamedTuple

import numpy as np
from numba import njit

from karyoflow.alleles.haplotypes import Haplotypes
from karyoflow.alleles.imbalance import PhasedReads, imbalance_of
from karyoflow.alleles.kernels import CERTAIN
from karyoflow.alleles.paths import (
    Prior,
    best_path,
    bounded_costs,
    offered_copies,
)
from karyoflow.genome.segments import Segments

OWN_READS = 0.97  # The rest may be of another cell, or of sites whose phase is wrong.
MAX_READS = 150  # The product over so many in a window stays within the range of a float.


class Base(NamedTuple):
    """What a cell departs from, on the clones' windows."""

    copies: np.ndarray  # (2, windows)
    is_called: np.ndarray  # (windows,) as in `Path`
    is_oriented: np.ndarray
    prior: Prior
    starts: np.ndarray  # the bins at which the cell's haplotypes may change without its total


@njit(cache=True, nogil=True, fastmath=True)
def _log_likelihoods(
    alleles: np.ndarray,
    certainties: np.ndarray,
    edges: np.ndarray,
    unswitched: np.ndarray,
    piece: np.ndarray,
    imbalance: np.ndarray,
) -> np.ndarray:
    """Of the `imbalance` of (pieces, options) against none, from the windows that make up each `piece`."""
    fits, stop = np.zeros(imbalance.shape), 0
    leans = np.empty(len(alleles))
    for window in range(len(piece)):
        first = stop
        while stop < len(alleles) and alleles[stop] < 2 * edges[window + 1]:
            leans[stop] = certainties[alleles[stop], 0] * (OWN_READS / CERTAIN)
            stop += 1
        here, intact = piece[window], unswitched[window]
        for option in range(imbalance.shape[1] if stop > first else 0):
            tried, straight, switched = imbalance[here, option], 1.0, 1.0
            if not tried:
                continue
            for vote in range(first, min(stop, first + MAX_READS)):
                straight *= 1 + tried * leans[vote]
                switched *= 1 - tried * leans[vote]
            if intact:
                # Either haplotype may be the VCF's first. With a switch inside, the reads say nothing.
                straight = intact * (straight + switched) / 2 + 1 - intact
            fits[here, option] += np.log(straight)
    return fits


def call_haplotypes(
    reads: PhasedReads, cell: int, starts: np.ndarray, states: np.ndarray, base: Base, dispersion: float
) -> Haplotypes:
    """From the cell's total `states` on the segments that begin at the bins `starts`."""
    windows = reads.haplotypes.windows
    pieces, fine = Segments(windows.grid, base.starts).cut_at(starts), windows.cut_at(starts)
    totals = states[Segments(windows.grid, starts).at(pieces.starts)].astype(int)
    edges = reads.edges if len(fine) == len(windows) else reads.votes.sites.edges(fine.starts)
    offered, unswitched = offered_copies(totals), reads.phasing.unswitched[windows.at(fine.starts)]
    imbalance = np.where(offered < 0, 0, imbalance_of(offered, totals[:, None]))
    alleles = reads.votes.of_cell(cell)
    fits = _log_likelihoods(
        alleles, reads.certainties(cell), edges, unswitched, pieces.at(fine.starts), imbalance
    )
    fits /= dispersion
    costs = bounded_costs(np.where(offered < 0, -np.inf, fits), (1 + imbalance) / 2).astype(np.float32)

    window = windows.at(pieces.starts)
    path = best_path(costs, totals, base.copies[:, window], pieces.opens_contig, base.prior)
    normal = reads.haplotypes.normal[:, window]
    is_single = normal[1] == 0
    copies_a = np.where(is_single, totals, path.copies_a)
    is_called = (path.is_called & base.is_called[window]) | is_single | (totals < 2)
    is_oriented = (path.is_oriented & base.is_oriented[window]) | is_single | (2 * copies_a == totals)
    return Haplotypes(pieces, normal, *(x[None] for x in (totals, copies_a, is_called, is_oriented, costs)))
