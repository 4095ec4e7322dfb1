"""The raw counts behind the calls, on the scale of copy number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from karyoflow.model.thresholds import AMPLIFIED
from karyoflow.readout.alleles import READ_LAYERS, balance, pooled_allele_reads
from karyoflow.readout.sample import Sample
from karyoflow.readout.windows import Windows, ratio
from karyoflow.store.chunks import cell_blocks


@dataclass(frozen=True)
class Profile:
    """A clone or a cell along the bins of a span."""

    label: str
    clone: str
    counts: np.ndarray  # (bins,) fragments
    per_copy: np.ndarray  # (bins,) fragments that one copy should yield
    state: np.ndarray  # (bins,) the calls; -1 where there is none
    cell: str = ""  # empty for a clone


@dataclass(frozen=True)
class AlleleProfile:
    """The haplotypes of a `Profile`."""

    reads: np.ndarray  # (2, bins) of A and B
    state: np.ndarray  # (bins,)
    haplotype_a: np.ndarray  # (bins,) the calls; -1 where there is none


def read_counts(sample: Sample, grid: Windows) -> tuple[np.ndarray, dict[str, Profile]]:
    """In one pass: each cell's measured copy number, (cells, windows), and each clone's pooled profile."""
    expectation = sample.expectation.subset(bins=grid.span)
    strata = grid.strata(sample.expectation)
    members = {clone: sample.members(clone) for clone in sample.clones}
    pooled = {clone: np.zeros(len(expectation.stratum), np.int64) for clone in members}
    measured = np.empty((len(sample.obs), len(grid.table)), np.float32)
    for rows in cell_blocks(len(sample.obs)):
        counts = sample.X[rows, grid.span]
        measured[rows] = ratio(grid.sum(counts), expectation.curve[rows] @ strata)
        for clone, cells in members.items():
            pooled[clone] += counts[cells[rows]].sum(axis=0, dtype=np.int64)
    profiles = {
        clone: Profile(
            f"Clone {clone}, {count_of(cells.sum(), 'cell')}",
            clone,
            pooled[clone],
            expectation.curve[cells].sum(axis=0)[expectation.stratum] * expectation.weight[0],
            sample.clone_state(clone)[grid.span],
        )
        for clone, cells in members.items()
    }
    return measured, profiles


def read_states(sample: Sample, grid: Windows) -> np.ndarray:
    """Each cell's call, (cells, windows): any amplification or deletion in a window, or else the median."""
    is_present = grid.extreme(np.minimum, sample.var["normal_state"].to_numpy()[grid.span]) > 0

    def calls(rows: slice) -> np.ndarray:
        lowest, median, highest = grid.quantiles(sample.cell_runs(rows), 0, 0.5, 1)
        striking = [is_amplified(highest, sample.ploidy[rows]), (lowest == 0) & is_present]
        return np.select(striking, [highest, lowest], median)

    return np.vstack([calls(rows) for rows in cell_blocks(len(sample.obs))])


def is_amplified(state: np.ndarray, ploidy: np.ndarray) -> np.ndarray:
    """For calls, (cells, any), and the cells' ploidies."""
    return state > AMPLIFIED * np.maximum(ploidy, 2)[:, None]


def read_balance(sample: Sample, grid: Windows) -> np.ndarray:
    """Each cell's `Balance` at the middle bin of each window, (cells, windows)."""
    middle = grid.usable[grid.first + grid.size // 2]
    state, haplotype_a = (
        np.vstack([sample.layers[name][rows, grid.span][:, middle] for rows in cell_blocks(len(sample.obs))])
        for name in ("state", "haplotype_a")
    )
    return balance(state, haplotype_a, sample.var["normal_state"].to_numpy()[grid.span][middle])


def read_denoised(sample: Sample, grid: Windows) -> np.ndarray:
    """scTCA's output times each cell's ploidy, (cells, windows)."""
    denoised = sample.layers["denoised"]
    means = np.vstack([grid.mean(denoised[rows, grid.span]) for rows in cell_blocks(len(sample.obs))])
    return means * sample.ploidy[:, None]


def read_cell(sample: Sample, name: str, span: slice) -> Profile:
    row = sample.obs.index.get_loc(name)
    counts = sample.X[row, span]
    clone = sample.clone[row]
    return Profile(
        f"Cell {name}, clone {clone}" if clone else f"Cell {name}",
        clone,
        counts,
        sample.expectation.subset(bins=span).dense(slice(row, row + 1))[0],
        sample.layers["state"][row, span] if sample.has_calls else np.full(len(counts), -1),
        name,
    )


def read_alleles(sample: Sample, profiles: Sequence[Profile], span: slice) -> list[AlleleProfile]:
    pooled = pooled_allele_reads(sample, span) if any(not profile.cell for profile in profiles) else {}

    def of(profile: Profile) -> AlleleProfile:
        if not profile.cell:
            return AlleleProfile(
                pooled[profile.clone], profile.state, sample.clone_haplotype_a(profile.clone)[span]
            )
        row = sample.obs.index.get_loc(profile.cell)
        reads = np.stack([sample.layers[name][row, span] for name in READ_LAYERS])
        return AlleleProfile(reads, profile.state, sample.layers["haplotype_a"][row, span])

    return list(map(of, profiles))


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
