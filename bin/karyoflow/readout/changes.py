"""Where the cells have gained or lost copies, against the normal karyotype or against a clone."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.bins import changes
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
    if "state" not in sample.layers:
        raise InputError(
            f"This needs the layer 'state' of {sample.name}. Read it too, or give the file's path."
        )
    is_called, is_passed = sample.called_bp > 0, sample.fate == PASSED
    normal, clones = sample.var["normal_state"].to_numpy(), sample.varm["clone_state"].T
    is_cut = sample.bins.opens_contig | np.isin(np.arange(len(is_called)), [] if cuts is None else cuts)
    stretch, shared = is_cut.cumsum(), np.vstack([normal, clones])
    always_opens = is_cut.copy()
    always_opens[changes(np.vstack([is_called, shared]), is_cut)] = True
    for rows in cell_blocks(len(sample.obs)):
        if not (is_passed[rows].any() and is_called.any()):
            continue
        state = sample.layers["state"][rows]
        # Every masked bin interrupts the calls. The second search, among few bins, joins them up again.
        first = changes(state, always_opens)
        first = first[is_called[first]]
        state = state[:, first][is_passed[rows]]
        kept = changes(np.vstack([state, shared[:, first]]), np.diff(stretch[first], prepend=0) != 0)
        first = first[kept]
        yield Pieces(
            rows.start + np.flatnonzero(is_passed[rows]),
            first,
            np.add.reduceat(sample.called_bp, first),
            sample.bins.autosomal[first],
            state[:, kept],
            normal[first],
            clones[:, first],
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
