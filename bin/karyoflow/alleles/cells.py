"""One cell's haplotypes, as a departure from its clone's."""

from typing import NamedTuple

import numpy as np
from numba import njit

from karyoflow.alleles.haplotypes import Haplotypes
from karyoflow.alleles.imbalance import PhasedReads, imbalance_of
from karyoflow.alleles.paths import best_path, bounded_costs, offered_copies
from karyoflow.genome.segments import Segments


class Base(NamedTuple):
    """What a cell departs from, on the clones' windows."""

    copies: np.ndarray  # (2, windows)
    is_called: np.ndarray  # (windows,) as in `Path`
    is_oriented: np.ndarray
    end_cost: float
    starts: np.ndarray  # the bins at which the cell's haplotypes may change without its total


@njit(cache=True, nogil=True, fastmath=True)
def _log_likelihoods(
    observed: np.ndarray,
    expected: np.ndarray,
    unswitched: np.ndarray,
    piece: np.ndarray,
    imbalance: np.ndarray,
) -> np.ndarray:
    """Of the `imbalance` of (pieces, options), from the sums on the windows that make up each `piece`."""
    fits = np.zeros(imbalance.shape)
    for window in np.flatnonzero(expected):
        here, intact = piece[window], unswitched[window]
        for option in range(imbalance.shape[1]):
            tried = imbalance[here, option]
            lean, misfit = tried * observed[window], tried**2 * expected[window] / 2
            if tried and intact:
                # Either haplotype may be the VCF's first. With a switch inside, the reads say nothing.
                either = np.logaddexp(lean, -lean) - misfit + np.log(intact / 2)
                fits[here, option] += np.logaddexp(either, np.log1p(-intact))
            else:
                fits[here, option] += lean - misfit
    return fits


def call_haplotypes(
    reads: PhasedReads, cell: int, starts: np.ndarray, states: np.ndarray, base: Base, is_replicating: bool
) -> Haplotypes:
    """From the cell's total `states` on the segments that begin at the bins `starts`.

    The reads of a replicating cell do not count, since one haplotype may be copied before the other.
    """
    windows = reads.haplotypes.windows
    pieces, fine = (
        Segments(windows.grid, np.union1d(bins, starts)) for bins in (base.starts, windows.starts)
    )
    totals = states[Segments(windows.grid, starts).at(pieces.starts)].astype(int)
    sums = reads.of_cell(cell, None if len(fine) == len(windows) else reads.votes.sites.edges(fine.starts))
    offered, unswitched = offered_copies(totals), reads.phasing.unswitched[windows.at(fine.starts)]
    imbalance = np.where(offered < 0, 0, imbalance_of(offered, totals[:, None]))
    fits = _log_likelihoods(
        sums.observed, sums.expected * (not is_replicating), unswitched, pieces.at(fine.starts), imbalance
    )
    costs = bounded_costs(np.where(offered < 0, -np.inf, fits), (1 + imbalance) / 2).astype(np.float32)

    window = windows.at(pieces.starts)
    path = best_path(costs, totals, base.copies[:, window], pieces.opens_contig, base.end_cost)
    normal = reads.haplotypes.normal[:, window]
    is_single = normal[1] == 0
    copies_a = np.where(is_single, totals, path.copies_a)
    is_called = (path.is_called & base.is_called[window]) | is_single | (totals < 2)
    is_oriented = (path.is_oriented & base.is_oriented[window]) | is_single | (2 * copies_a == totals)
    return Haplotypes(pieces, normal, *(x[None] for x in (totals, copies_a, is_called, is_oriented, costs)))
