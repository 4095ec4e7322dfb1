"""Each cell's copies of each arm, its fraction of the genome altered, and its errors."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from karyoflow.readout.arms import chromosome_arms
from karyoflow.readout.changes import Pieces, median_by_length, read_pieces
from karyoflow.readout.names import WHOLE
from karyoflow.readout.sample import Sample

REFERENCES = NORMAL, OWN_CLONE, LARGEST_CLONE = "normal", "clone", "largest"
KINDS = CHROMOSOME, ARM = "chromosome", "arm"
FRACTION_ALTERED = "fraction_altered"


def error_column(kind: str, against: str) -> str:
    return f"{kind}_errors_vs_{against}"


COLUMNS = [FRACTION_ALTERED, *(error_column(kind, against) for against, kind in product(REFERENCES, KINDS))]


class Instability(NamedTuple):
    """Both tables have a row for every cell, which is empty unless the cell passed QC."""

    arms: pd.DataFrame  # the median copy number of each arm that is measured
    cells: pd.DataFrame  # `COLUMNS`


def measure_instability(sample: Sample) -> Instability:
    """In one pass over the calls."""
    arms = chromosome_arms(sample)
    measured, scored = arms[arms["is_measured"]], arms[arms["is_scored"]]
    copies = np.full((len(sample.obs), len(measured)), np.nan)
    figures = np.full((len(sample.obs), len(COLUMNS)), np.nan)
    clone, largest = pd.Index(sample.clones).get_indexer(sample.clone), largest_clone(sample)
    for pieces in read_pieces(sample, arms["first"].to_numpy()):
        for arm, span in enumerate(_spans(pieces, measured)):
            copies[pieces.cells, arm] = median_by_length(pieces.state[:, span], pieces.called_bp[span])
        from_normal = pieces.against_normal()
        from_clones = np.array([pieces.against_clone(number) for number in range(len(sample.clones))])
        nearest = ((from_clones != 0) @ pieces.called_bp).argmin(axis=0)
        own = np.where(clone[pieces.cells] >= 0, clone[pieces.cells], nearest)
        directions = np.array([from_normal, from_clones[own, np.arange(len(own))], from_clones[largest]])
        altered = np.average(from_normal != 0, axis=1, weights=pieces.called_bp * (pieces.normal > 0))
        errors = _count_errors(directions, pieces, scored)
        figures[pieces.cells] = np.column_stack([altered, *errors.reshape(-1, len(altered))])
    return Instability(
        pd.DataFrame(copies, sample.obs.index, measured["arm"].tolist()).astype("Int64"),
        pd.DataFrame(figures, sample.obs.index, COLUMNS),
    )


def cell_instability(sample: Sample) -> pd.DataFrame:
    """`COLUMNS` as `export` stored them. Those of an older result are measured now."""
    return sample.obs[COLUMNS] if set(COLUMNS) <= set(sample.obs) else measure_instability(sample).cells


def largest_clone(sample: Sample) -> int:
    """Its place in `sample.clones`."""
    return int(sample.uns["clones"]["cells"].to_numpy().argmax())


def _spans(pieces: Pieces, arms: pd.DataFrame) -> list[slice]:
    """The pieces of each arm."""
    return list(
        map(
            slice,
            pieces.first.searchsorted(arms["first"]),
            pieces.first.searchsorted(arms["stop"]),
            strict=True,
        )
    )


def _count_errors(directions: np.ndarray, pieces: Pieces, arms: pd.DataFrame) -> np.ndarray:
    """From (references, cells, pieces) to (references, `KINDS`, cells). NaN where none could be seen.

    An arm has changed if nearly all of it is gained, or nearly all lost. A chromosome whose arms have all
    changed alike is one chromosome error. Any other arm that has changed is an arm error.
    """
    errors = np.full((len(directions), len(KINDS), directions.shape[1]), np.nan)
    if arms.empty:
        return errors
    changed = np.zeros((len(arms), *directions.shape[:2]), int)
    for (arm, span), sign in product(enumerate(_spans(pieces, arms)), (1, -1)):
        lengths = pieces.called_bp[span]
        changed[arm] += sign * ((directions[..., span] == sign) @ lengths >= WHOLE * lengths.sum())
    first_arm = np.flatnonzero(~arms["chr"].duplicated())
    arm_count = np.diff(first_arm, append=len(arms))[:, None, None]
    is_whole = np.abs(np.add.reduceat(changed, first_arm)) == arm_count
    errors[:, 0] = is_whole.sum(axis=0)
    if (arm_count > 1).any():
        errors[:, 1] = np.abs(changed).sum(axis=0) - (is_whole * arm_count).sum(axis=0)
    return errors
