"""Which haplotype a cell has gained or lost, where no clone is out of balance to say which is A.

The first such cell names the haplotypes, and the others are compared with the reads of those before them.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from karyoflow.alleles.blocks import by_block
from karyoflow.alleles.haplotypes import Haplotypes
from karyoflow.alleles.imbalance import PhasedReads, imbalance_of
from karyoflow.alleles.paths import MIRROR_MARGIN

RELIABLE = 0.9  # Errors, switches and homozygous sites take the rest from a read's or a block's certainty.


class Stretch(NamedTuple):
    """Where one cell has one imbalance, of unknown sign."""

    cell: int
    pieces: slice  # of its own `Haplotypes`
    windows: slice  # of the clones'
    imbalance: float  # as it was guessed


def open_stretches(cell: int, own: Haplotypes, reads: PhasedReads) -> list[Stretch]:
    is_open = own.is_called[0] & ~own.is_oriented[0]
    edges = np.r_[own.windows.runs(np.array([own.totals[0], own.copies_a[0], is_open])), len(is_open)]
    bins = np.r_[own.windows.starts, len(own.windows.grid)]
    imbalance, windows = imbalance_of(own.copies_a[0], own.totals[0]), reads.haplotypes.windows
    return [
        Stretch(cell, slice(a, b), slice(windows.at(bins[a]), windows.at(bins[b] - 1) + 1), imbalance[a])
        for a, b in pairwise(edges)
        if is_open[a]
    ]


def orient(cells: dict[int, Haplotypes], reads: PhasedReads) -> None:
    """Turn round the cells' stretches that need it. One that cannot be compared stays without a call."""
    clones, n_sites = reads.haplotypes, len(reads.votes.sites)
    is_named = (2 * clones.copies_a != clones.totals).any(axis=0)
    phase_odds = np.zeros(n_sites + len(is_named))  # of each block, that its first haplotype is A
    stretches = [stretch for cell, own in cells.items() for stretch in open_stretches(cell, own, reads)]
    stretches = [stretch for stretch in stretches if not is_named[stretch.windows].all()]
    stretches.sort(key=lambda one: -(one.imbalance**2) * (one.windows.stop - one.windows.start))
    for cell, pieces, windows, imbalance in stretches:
        signed, own = by_block(reads, np.array([cell]), windows).signed, cells[cell]
        first, stop = reads.edges[[windows.start, windows.stop]]
        of_window = signed.indices - (stop - first)
        blocks = np.where(of_window < 0, first + signed.indices, n_sites + windows.start + of_window)
        odds = 2 * np.arctanh(RELIABLE * imbalance) * signed.data
        agreement = 2 * np.arctanh(RELIABLE * np.tanh(odds / 2) * np.tanh(phase_odds[blocks] / 2)).sum()
        if agreement < -MIRROR_MARGIN:
            own.copies_a[0, pieces], odds = (own.totals - own.copies_a)[0, pieces], -odds
        if abs(agreement) > MIRROR_MARGIN:
            own.is_oriented[0, pieces] = True
        elif is_named[windows].mean() < 0.5:
            own.is_oriented[0, pieces] = ~is_named[clones.windows.at(own.windows.starts[pieces])]
        else:
            continue
        is_named[windows] = True
        phase_odds[blocks] += odds
