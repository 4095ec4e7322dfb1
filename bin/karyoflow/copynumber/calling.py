"""From counts and candidate clones to everything that is called in a sample."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from karyoflow.copynumber.assignment import Clones
from karyoflow.copynumber.cells import CellProfile, Template
from karyoflow.copynumber.events import Event
from karyoflow.copynumber.evidence import Evidence
from karyoflow.copynumber.merging import Limits
from karyoflow.copynumber.ploidy import Scale
from karyoflow.copynumber.search import Search
from karyoflow.copynumber.tree import Node, branch_events, leaf
from karyoflow.model.coverage import Coverage, Sums
from karyoflow.progress import track
from karyoflow.segment.grouping import renumbered

LONERS_AT_ONCE = 16
MAX_DOUBTFUL_DEPARTURE = 0.1  # of the genome; a torn nucleus loses whole chromosome territories


@dataclass(frozen=True)
class Calls:
    clones: Clones
    evidence: Evidence
    clone: np.ndarray  # (cells,) -1 where there is none
    doublet: np.ndarray  # (cells,)
    damaged: np.ndarray  # (cells,) doubtful, and unlike their clone
    cells: dict[int, CellProfile]  # of the cells that have one
    own_scale: dict[int, Scale]  # of the cells that fit no clone


@dataclass(frozen=True)
class Loner:
    """A cell that fits no clone."""

    template: Template
    scale: Scale
    events: list[Event]  # from the normal genome


def call_loners(search: Search, clones: Clones, labels: np.ndarray, cells: np.ndarray) -> dict[int, Loner]:
    """Segment and scale each of `cells` as a clone of one, beside the real clones that `labels` give."""
    loners, variable = {}, clones.profiles.segments.spread(clones.variable)
    for first in range(0, len(cells), LONERS_AT_ONCE):
        batch, groups = cells[first : first + LONERS_AT_ONCE], renumbered(labels)
        groups[batch] = groups.max() + 1 + np.arange(len(batch))
        profiles = search.profile(groups)
        for cell, group in zip(batch, groups[batch], strict=True):
            template = Template(
                search.evidence.grid, profiles.segments.spread(profiles.states[group]), variable
            )
            events = branch_events(Node(profiles.normal, False, []), leaf(profiles, group), profiles)
            loners[cell] = Loner(template, profiles.scales[group], events)
    return loners


def call_sample(
    coverage: Coverage,
    candidates: np.ndarray,
    replicating: np.ndarray,
    doubtful: np.ndarray,
    given_ploidy: np.ndarray,
    wanted: int | None = None,
    threads: int = 1,
) -> Calls:
    """Find the clones and call every cell. The arrays are per cell; a cell that failed QC is candidate -1.

    A replicating cell takes its likeliest clone's states. A doublet or a failed library gets none.
    A `doubtful` cell is rough, if not provably: it shapes no clone, and fails if it departs
    widely from its own.
    """
    passed = candidates >= 0
    shaping = passed & ~doubtful if (passed & ~doubtful).any() else passed
    limits = Limits.of(shaping.sum(), wanted)
    search = Search(Evidence.measure(coverage, shaping), shaping, given_ploidy, limits, threads)
    clones = search.run(candidates)
    doublet = passed & clones.doublet & (search.members(clones) < 0)
    damaged = passed & ~shaping & ~doublet & (clones.departed > MAX_DOUBTFUL_DEPARTURE)
    singlets = passed & ~doublet & ~damaged
    clones = clones.by_size(singlets & clones.belongs)
    profiles, grid = clones.profiles, coverage.grid
    members = np.where(singlets & clones.belongs, clones.best, -1)
    loners = call_loners(search, clones, members, np.flatnonzero(singlets & ~clones.belongs))

    variable = profiles.segments.spread(clones.variable)
    templates = [Template(grid, profiles.segments.spread(states), variable) for states in profiles.states]
    expectation = search.evidence.coverage.reweighted(profiles.bias).expectation

    def call_cell(cell: int) -> CellProfile:
        counts = Sums(coverage.counts[cell].astype(np.float32), expectation.dense(slice(cell, cell + 1))[0])
        dispersion = search.evidence.broad[cell]
        if loner := loners.get(cell):
            return replace(loner.template.call(counts, dispersion, own_events=False), events=loner.events)
        return templates[clones.best[cell]].call(counts, dispersion, own_events=singlets[cell])

    called = np.flatnonzero(singlets | replicating).tolist()
    with ThreadPoolExecutor(threads) as pool:
        cells = dict(zip(called, track(pool.map(call_cell, called), "Calling", len(called)), strict=True))
    clone = np.where(replicating, clones.best, members)
    own_scale = {cell: loner.scale for cell, loner in loners.items()}
    return Calls(clones, search.evidence, clone, doublet, damaged, cells, own_scale)
