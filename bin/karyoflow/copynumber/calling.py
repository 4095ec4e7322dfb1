"""From counts and candidate clones to everything that is called in a sample."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from karyoflow.copynumber.assignment import Clones
from karyoflow.copynumber.cells import CellProfile, Template
from karyoflow.copynumber.evidence import Evidence
from karyoflow.copynumber.merging import Limits
from karyoflow.copynumber.ploidy import Scale
from karyoflow.copynumber.search import Search
from karyoflow.progress import track
from karyoflow.qc.coverage import Coverage, Sums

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


def call_loners(
    search: Search, clones: Clones, labels: np.ndarray, loners: np.ndarray
) -> dict[int, tuple[Template, Scale]]:
    """Segment and scale the cells that fit no clone, each as a clone of one beside the real ones."""
    called, grid = {}, search.evidence.grid
    variable = clones.profiles.segments.spread(clones.variable)
    for first in range(0, len(loners), LONERS_AT_ONCE):
        batch = loners[first : first + LONERS_AT_ONCE]
        groups = np.unique(np.r_[-1, labels], return_inverse=True)[1][1:] - 1
        groups[batch] = groups.max() + 1 + np.arange(len(batch))
        profiles = search.profile(groups)
        for cell in batch:
            states = profiles.segments.spread(profiles.states[groups[cell]])
            called[cell] = Template(grid, states, variable), profiles.scales[groups[cell]]
    return called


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
    A `doubtful` cell is rough, though not provably so, and fails if it also departs widely from its clone.
    """
    shaping = candidates >= 0
    search = Search(
        Evidence.measure(coverage, shaping), shaping, given_ploidy, Limits.of(shaping.sum(), wanted), threads
    )
    clones = search.run(candidates)
    profiles, grid = clones.profiles, coverage.grid
    doublet = shaping & (search.members(clones) < 0)
    damaged = shaping & ~doublet & doubtful & (clones.departed > MAX_DOUBTFUL_DEPARTURE)
    singlets = shaping & ~doublet & ~damaged
    members = np.where(singlets & clones.belongs, clones.best, -1)
    loners = call_loners(search, clones, members, np.flatnonzero(singlets & ~clones.belongs))

    variable = profiles.segments.spread(clones.variable)
    templates = [Template(grid, profiles.segments.spread(states), variable) for states in profiles.states]
    expectation = search.evidence.coverage.reweighted(profiles.bias).expectation

    def call_cell(cell: int) -> CellProfile:
        template = loners[cell][0] if cell in loners else templates[clones.best[cell]]
        counts = Sums(coverage.counts[cell].astype(np.float32), expectation.dense(slice(cell, cell + 1))[0])
        return template.call(
            counts, search.evidence.broad[cell], own_events=singlets[cell] and cell not in loners
        )

    called = np.flatnonzero(singlets | replicating)
    with ThreadPoolExecutor(threads) as pool:
        cells = dict(
            zip(called, track(pool.map(call_cell, called), "Calling cells", len(called)), strict=True)
        )
    clone = np.where(replicating, clones.best, members)
    return Calls(
        clones,
        search.evidence,
        clone,
        doublet,
        damaged,
        cells,
        {cell: scale for cell, (_, scale) in loners.items()},
    )
