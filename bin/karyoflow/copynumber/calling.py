"""From counts and candidate clones to everything that is called in a sample."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from karyoflow.alleles.model import AlleleModel
from karyoflow.alleles.votes import Votes
from karyoflow.copynumber.assignment import Clones
from karyoflow.copynumber.branches import History, trace_history
from karyoflow.copynumber.cell_alleles import call_cell_alleles
from karyoflow.copynumber.cells import CellProfile, Template
from karyoflow.copynumber.confidence import EventPrior
from karyoflow.copynumber.departures import CLOSE_FIT
from karyoflow.copynumber.evidence import Evidence
from karyoflow.copynumber.hidden_doubling import count_votes, hidden_doubling
from karyoflow.copynumber.loners import call_loners
from karyoflow.copynumber.ploidy import Scale
from karyoflow.copynumber.search import Search
from karyoflow.copynumber.stability import clone_stability
from karyoflow.model.coverage import Coverage, Sums
from karyoflow.model.dispersion import Dispersions
from karyoflow.options import Options
from karyoflow.progress import track
from karyoflow.store.names import clone_names


@dataclass(frozen=True)
class Grouping:
    """The clones, and what each cell is to them. The arrays are per cell."""

    search: Search
    clones: Clones
    names: list[str]
    members: np.ndarray  # the clone of each of the `singlets`, or -1
    singlets: np.ndarray  # sound cells, which are called with their private events
    replicating: np.ndarray
    doublet: np.ndarray
    damaged: np.ndarray


@dataclass(frozen=True)
class Calls:
    clones: Clones
    names: list[str]
    evidence: Evidence
    clone: np.ndarray  # (cells,) -1 where there is none
    doublet: np.ndarray  # (cells,)
    damaged: np.ndarray  # (cells,) doubtful, and unlike their clone
    cells: dict[int, CellProfile]  # of the cells that have one
    own_scale: dict[int, Scale]  # of the cells that fit no clone
    stability: np.ndarray  # (clones,)
    prior: EventPrior  # of private events
    history: History
    hidden_doubling: np.ndarray  # (clones,) the chance of twice the copies
    allele_model: AlleleModel | None

    @property
    def ploidy_confidence(self) -> np.ndarray:
        """Of each clone."""
        of_scale = np.array([scale.confidence for scale in self.clones.profiles.scales])
        return of_scale * (1 - self.hidden_doubling)


def group_cells(
    coverage: Coverage,
    noise: Dispersions,
    votes: Votes | None,
    candidates: np.ndarray,
    replicating: np.ndarray,
    doubtful: np.ndarray,
    given_ploidy: np.ndarray,
    options: Options,
) -> Grouping:
    """Find the clones. The arrays are per cell; a cell that failed QC is candidate -1.

    A `doubtful` cell is rough, if not provably: it shapes no clone, and fails if it departs
    widely from its own.
    """
    passed = candidates >= 0
    shaping = passed & ~doubtful if (passed & ~doubtful).any() else passed
    search = Search(Evidence(coverage, *noise), shaping, given_ploidy, options.clones, options.cpus)
    clones = search.run(candidates, votes)
    doublet = passed & clones.doublet & (search.members(clones) < 0)
    damaged = passed & ~shaping & ~doublet & (clones.departed > CLOSE_FIT)
    singlets = passed & ~doublet & ~damaged
    clones = clones.by_size(singlets & clones.belongs)
    members = np.where(singlets & clones.belongs, clones.best, -1)
    names = clone_names(len(clones))
    return Grouping(search, clones, names, members, singlets, replicating, doublet, damaged)


def call_cells(grouping: Grouping, options: Options) -> Calls:
    """Call every cell, and trace the clones' history.

    A replicating cell takes its likeliest clone's states. A doublet or a failed library gets none.
    """
    search, clones, members = grouping.search, grouping.clones, grouping.members
    singlets, replicating = grouping.singlets, grouping.replicating
    coverage, profiles, grid = search.evidence.coverage, clones.profiles, search.evidence.grid
    loners = call_loners(search, clones, members, np.flatnonzero(singlets & (members < 0)))

    variable = profiles.segments.spread(clones.variable)
    templates = [
        Template(grid, profiles.segments.spread(states), profiles.segments.spread(levels), variable)
        for states, levels in zip(profiles.states, clones.levels, strict=True)
    ]
    is_called = (~profiles.artefacts).astype(np.float32)
    expectation = search.evidence.coverage.expectation.reweighted(profiles.bias * is_called)

    spans = clones.event_spans[members[clones.events.cell] >= 0]
    prior = EventPrior.measure(spans[:, 2] - spans[:, 1], int(np.sum(members >= 0)), grid)

    def call_cell(cell: int) -> CellProfile:
        counts = Sums(coverage.counts[cell] * is_called, expectation.dense(slice(cell, cell + 1))[0])
        dispersion = search.evidence.broad[cell]
        if loner := loners.get(cell):
            events = list(filter(prior.believes, loner.events))
            return replace(loner.template.call(counts, dispersion), events=events)
        weak = clones.event_spans[clones.events.cell == cell]
        return templates[clones.best[cell]].call(counts, dispersion, prior if singlets[cell] else None, weak)

    called = np.flatnonzero(singlets | replicating).tolist()
    with ThreadPoolExecutor(options.cpus) as pool:
        cells = dict(zip(called, track(pool.map(call_cell, called), "Calling", len(called)), strict=True))
    clone = np.where(replicating, clones.best, members)
    if clones.alleles:
        cells = call_cell_alleles(cells, clones.alleles, clone, replicating, loners, options.cpus)
    own_scale = {cell: loner.scale for cell, loner in loners.items()}
    stability = clone_stability(search, clones, members, options.seed)
    history = trace_history(profiles, clones.alleles.haplotypes if clones.alleles else None)
    doubling = hidden_doubling(clones, count_votes(search.evidence, clones, members), history.events)
    return Calls(
        clones,
        grouping.names,
        search.evidence,
        clone,
        grouping.doublet,
        grouping.damaged,
        cells,
        own_scale,
        stability,
        prior,
        history,
        doubling,
        search.alleles,
    )
