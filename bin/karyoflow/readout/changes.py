"""Where the cells have gained or lost copies, against the normal karyotype or against a clone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from karyoflow.readout.sample import PASSED, Sample
from karyoflow.store.chunks import cell_blocks


def direction(state: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """1 where `state` is a whole copy or more above `reference`, -1 where it is as far below, and else 0."""
    return np.sign(np.trunc(state - reference)).astype(np.int8)


def median_by_length(values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The lower weighted median of each row of (cells, pieces)."""
    order = values.argsort(axis=1)
    middle = (2 * lengths[order].cumsum(axis=1) < lengths.sum()).sum(axis=1)
    cells = np.arange(len(values))
    return values[cells, order[cells, middle]]


@dataclass(frozen=True)
class Pieces:
    """Some cells' calls on the called stretches in which none of them, and no clone, has a breakpoint."""

    cells: np.ndarray  # row numbers in the sample
    first: np.ndarray  # (pieces,) the first bin of each
    called_bp: np.ndarray  # (pieces,)
    is_autosomal: np.ndarray  # (pieces,)
    state: np.ndarray  # (cells, pieces)
    normal: np.ndarray  # (pieces,)
    clones: np.ndarray  # (clones, pieces)

    def against_normal(self) -> np.ndarray:
        """The `direction` from each cell's baseline, which is defined as `Sample.baseline` is for a clone.

        A genome doubling is thus no gain.
        """
        return direction(self.state, self.normal * np.maximum(self._usual_ratio(self.normal), 1))

    def against_clone(self, clone: int) -> np.ndarray:
        """The `direction` from a clone, which is doubled or halved for a cell that mostly has that."""
        ratio = self._usual_ratio(self.clones[clone])
        return direction(self.state, self.clones[clone] * np.where(np.isin(ratio, (0.5, 2)), ratio, 1))

    def _usual_ratio(self, reference: np.ndarray) -> np.ndarray:
        """Each cell's median copies for one of the `reference`, over the autosomes, (cells, 1)."""
        ratios = self.state / np.maximum(reference, 1)
        return median_by_length(ratios, self.called_bp * (self.is_autosomal & (reference > 0)))[:, None]


def read_pieces(sample: Sample, cuts: np.ndarray | None = None) -> Iterator[Pieces]:
    """Of the cells that passed QC, a block at a time. A piece also begins at each of the bins `cuts`.

    The others have no calls of their own: a replicating cell has only its clone's.
    """
    called, is_passed = np.flatnonzero(sample.called_bp), sample.fate == PASSED
    shared = sample.runs_of(np.vstack([sample.var["normal_state"], sample.varm["clone_state"].T]))
    after_cuts = called.searchsorted([] if cuts is None else cuts)
    always_first = np.union1d(shared.first, called[after_cuts[after_cuts < len(called)]])
    before_bp = np.append(0, sample.called_bp.cumsum())
    for rows in cell_blocks(len(sample.obs)):
        if is_passed[rows].any() and len(called):
            runs = sample.cell_runs(rows)
            first = np.union1d(runs.first, always_first)
            references = shared.at(first)
            yield Pieces(
                rows.start + np.flatnonzero(is_passed[rows]),
                first,
                np.diff(before_bp[first], append=before_bp[-1]),
                sample.bins.autosomal[first],
                runs.at(first)[is_passed[rows]],
                references[0],
                references[1:],
            )


def clone_directions(sample: Sample) -> np.ndarray:
    """Each clone's `direction` from its baseline, (clones, bins), which is 0 where there is no call."""
    baselines = np.array([sample.baseline(clone) for clone in sample.clones])
    return direction(sample.varm["clone_state"].T, baselines) * (sample.called_bp > 0)


def in_all_cells(sample: Sample, is_changed: np.ndarray) -> np.ndarray:
    """The bins where every clone `is_changed`, (clones, bins), unless a panel shows that to be somatic."""
    events = sample.events
    on_trunk = (events["cell"] == "") & (events["cells"] == sample.uns["clones"]["cells"].sum())
    return is_changed.all(axis=0) & ~sample.bins.within(events[on_trunk & ~events["in_all_cells"]])
