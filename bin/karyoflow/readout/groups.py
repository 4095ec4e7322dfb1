"""A sample's cells in groups, by the columns of its sheet, and the clones' shares of each group."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from karyoflow.readout.intervals import share_interval
from karyoflow.readout.ordering import in_order
from karyoflow.readout.sample import CONTROL, EXCLUDED, PASSED, Sample
from karyoflow.store.schema import SCHEMA

MIN_MEAN_CELLS = 2  # A column whose groups are smaller names cells, as `well` does on one plate.
PLACES = ("well", "barcode")  # These name cells also where several plates repeat them.
SHARE_COLUMNS = [
    "column",
    "value",
    "cells",
    "left_out",
    "clone",
    "clone_cells",
    "share",
    "share_low",
    "share_high",
]


class Group(NamedTuple):
    column: str  # empty for all cells of the sample
    value: str
    cells: np.ndarray  # the row numbers of those that passed QC
    left_out: int  # by QC. Control wells and excluded cells are in no group


def sheet_columns(sample: Sample) -> list[str]:
    """The library and the sheet's own columns, as far as they put cells into groups."""

    def makes_groups(column: str) -> bool:
        values = _labels(sample, column)
        return (values != "").any() and len(set(values)) <= max(len(values) / MIN_MEAN_CELLS, 1)

    own = [name for name in sample.obs if name not in SCHEMA["obs"] and name.lower() not in PLACES]
    return [column for column in [*own, "library"] if makes_groups(column)]


def groups_by(sample: Sample, by: Sequence[str] | None) -> Iterator[Group]:
    """One group for each combination of the columns' values, in order. With no column, all cells are one.

    None gives all cells, and then the groups of each of `sheet_columns` in turn.
    """
    if by is None:
        for columns in [[], *([column] for column in sheet_columns(sample))]:
            yield from groups_by(sample, columns)
        return
    is_passed, cells = sample.fate == PASSED, np.flatnonzero(~np.isin(sample.fate, [CONTROL, EXCLUDED]))
    labels = [_labels(sample, column) for column in by]
    keys = [pd.Categorical(values[cells], in_order(values[cells])) for values in labels]
    groups = [rows.to_numpy() for _, rows in pd.Series(cells).groupby(keys, observed=True)] if by else [cells]
    for rows in groups:
        value = ", ".join(values[rows[0]] for values in labels)
        yield Group(", ".join(by), value, rows[is_passed[rows]], int((~is_passed[rows]).sum()))


def clone_shares(sample: Sample, by: Sequence[str] | None = None) -> pd.DataFrame:
    """A row for each group and clone. Cells that fit no clone have an empty name, so shares add up to 1."""
    clones, rows = sample.clones + [""] * bool(sample.members("").any()), []
    for group in groups_by(sample, by):
        total = len(group.cells)
        for clone in clones:
            count = int((sample.clone[group.cells] == clone).sum())
            share = count / total if total else np.nan
            about = group.column, group.value, total, group.left_out
            rows.append((*about, clone, count, share, *share_interval(count, total)))
    return pd.DataFrame(rows, columns=SHARE_COLUMNS)


def _labels(sample: Sample, column: str) -> np.ndarray:
    """Each cell's value as text, which is empty if it has none."""
    values = sample.column(column).astype(object)
    return values.where(values.notna(), "").to_numpy(str).astype(object)
