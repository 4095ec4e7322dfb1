"""The calls of the cells that have any, laid out over all cells and bins."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from karyoflow.alleles.imbalance import PhasedReads
from karyoflow.copynumber import tables
from karyoflow.copynumber.calling import Calls
from karyoflow.model.loading import scatter
from karyoflow.store.chunks import cell_blocks
from karyoflow.store.schema import DOUBLET, NO_CALL, NOISY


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


def read_layer(
    reads: PhasedReads, sign: int, deep: np.ndarray, readable: np.ndarray, threads: int
) -> Iterator[np.ndarray]:
    """Each cell's reads of haplotype A (`sign` 1) or B (-1) in every bin, a block of cells at a time."""
    cell_of_row, bin_of_site = (
        deep.cumsum() - 1,
        np.flatnonzero(readable)[reads.votes.sites.bin].astype(np.uint32),
    )
    count = partial(reads.count_into, sign=sign, bin_of_site=bin_of_site)
    with ThreadPoolExecutor(threads) as pool:
        for rows in cell_blocks(len(deep)):
            block = np.zeros((rows.stop - rows.start, len(readable)), np.uint16)
            list(pool.map(count, compress(block, deep[rows]), cell_of_row[rows][deep[rows]]))
            yield block


def layers(
    calls: Calls, deep: np.ndarray, readable: np.ndarray, threads: int
) -> Iterator[tuple[str, type, Iterator[np.ndarray]]]:
    """The name, the type and the blocks of each layer that `call` writes."""
    yield "state", np.int16, layer(calls, "states", np.int16(NO_CALL), deep, readable)
    yield "copy", np.float32, layer(calls, "copies", np.float32("nan"), deep, readable)
    if alleles := calls.clones.alleles:
        yield "haplotype_a", np.int16, layer(calls, "haplotype_a", np.int16(NO_CALL), deep, readable)
        yield "reads_a", np.uint16, read_layer(alleles.reads, 1, deep, readable, threads)
        yield "reads_b", np.uint16, read_layer(alleles.reads, -1, deep, readable, threads)
