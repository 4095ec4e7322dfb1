"""The cells' profiles with their haplotypes."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from karyoflow.alleles.cells import Base, call_haplotypes
from karyoflow.alleles.haplotypes import Haplotypes
from karyoflow.alleles.orientation import orient
from karyoflow.alleles.paths import FROM_ANCESTOR, FROM_NORMAL
from karyoflow.alleles.scores import CloneAlleles
from karyoflow.copynumber.allele_events import Departure
from karyoflow.copynumber.cells import CellProfile
from karyoflow.copynumber.loners import Loner
from karyoflow.genome.segments import Segments


def clone_base(alleles: CloneAlleles, clone: int) -> Base:
    clones = alleles.haplotypes
    flags = np.array([clones.is_called[clone], clones.is_oriented[clone]])
    starts = np.union1d(alleles.stretches.starts, clones.windows.starts[clones.windows.runs(flags)])
    return Base(clones.copies[clone], flags[0], flags[1], FROM_ANCESTOR, starts)


def normal_base(alleles: CloneAlleles, doubled: bool) -> Base:
    """For a cell that fits no clone, and has to show its heterozygosity itself."""
    everywhere = np.ones(len(alleles.haplotypes.windows), bool)
    copies = alleles.haplotypes.normal * (1 + doubled)
    return Base(copies, everywhere, everywhere, FROM_NORMAL, alleles.stretches.starts)


def with_haplotypes(profile: CellProfile, own: Haplotypes, before: np.ndarray) -> CellProfile:
    """`before` is what the cell departs from, on the windows of its `own` haplotypes."""
    segment_of_window = Segments(own.windows.grid, profile.starts).at(own.windows.starts)
    runs = own.windows.runs(np.vstack([own.called_a, segment_of_window]))
    starts, segment = own.windows.starts[runs], segment_of_window[runs]
    events = Departure(own.windows, before, own.copies[0], own).with_alleles(profile.events)
    return CellProfile(
        starts,
        profile.states[segment],
        profile.copies[segment],
        events,
        own.called_a[0, runs].astype(np.int16),
    )


def call_cell_alleles(
    profiles: dict[int, CellProfile],
    alleles: CloneAlleles,
    clone: np.ndarray,
    replicating: np.ndarray,
    loners: dict[int, Loner],
    threads: int,
) -> dict[int, CellProfile]:
    of_clones = [clone_base(alleles, one) for one in range(len(alleles.haplotypes.totals))]
    of_loners = [normal_base(alleles, doubled) for doubled in (False, True)]
    bases = {
        cell: of_loners[loners[cell].doubled] if cell in loners else of_clones[clone[cell]]
        for cell in profiles
    }

    def call(cell: int) -> Haplotypes:
        # A replicating cell may have copied one haplotype before the other, so its reads do not count.
        profile, dispersion = profiles[cell], np.inf if replicating[cell] else alleles.dispersions[cell]
        return call_haplotypes(alleles.reads, cell, profile.starts, profile.states, bases[cell], dispersion)

    def describe(cell: int) -> CellProfile:
        before = bases[cell].copies[:, alleles.haplotypes.windows.at(own[cell].windows.starts)]
        return with_haplotypes(profiles[cell], own[cell], before)

    by_clone = sorted(profiles, key=alleles.reads.labels.__getitem__)
    with ThreadPoolExecutor(threads) as pool:
        own = dict(zip(by_clone, pool.map(call, by_clone), strict=True))
    orient(own, alleles.reads)
    return {cell: describe(cell) for cell in profiles}
