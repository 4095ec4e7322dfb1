"""The calls of the cells that have any, laid out over all cells and bins."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from karyoflow.copynumber import tables
from karyoflow.copynumber.calling import Calls
from karyoflow.model.loading import scatter
from karyoflow.store.chunks import cell_blocks
from karyoflow.store.schema import DOUBLET, NOISY


def cell_columns(calls: Calls, obs: pd.DataFrame, deep: np.ndarray) -> pd.DataFrame:
    """The cell table's new columns, for every cell, with doublets now failing QC."""
    called = tables.cell_table(calls).set_axis(obs.index[deep])
    columns = called.reindex(obs.index)
    for name in ("is_euploid", "is_doublet", "private_events"):
        columns[name] = scatter(called[name].to_numpy(), deep, 0)
    damaged = scatter(calls.damaged, deep, False)
    columns["qc_pass"] = obs["qc_pass"] & ~columns["is_doublet"] & ~damaged
    columns["qc_reason"] = (
        obs["qc_reason"].astype(str).mask(columns["is_doublet"], DOUBLET).mask(damaged, NOISY)
    )
    return columns


def layer(
    calls: Calls, field: str, missing: np.generic, deep: np.ndarray, readable: np.ndarray
) -> Iterator[np.ndarray]:
    """One field of the cells' profiles on every bin, a block of cells at a time."""
    row_of, masked = np.where(deep, deep.cumsum() - 1, -1), np.flatnonzero(~readable)
    position = np.flatnonzero(readable)
    masked = np.r_[masked, position[calls.clones.profiles.artefacts]]
    for rows in cell_blocks(len(deep)):
        block = np.full((rows.stop - rows.start, len(readable)), missing)
        for values, row in zip(block, row_of[rows], strict=True):
            if profile := calls.cells.get(row):
                lengths = np.diff(position[profile.starts], append=len(readable))
                values[position[0] :] = np.repeat(getattr(profile, field), lengths)
                values[masked] = missing
        yield block
