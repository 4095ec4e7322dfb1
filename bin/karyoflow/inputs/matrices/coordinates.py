"""The bins of a matrix, from coordinates in any convention."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from karyoflow.errors import InputError
from karyoflow.inputs.regions import GROUPED
from karyoflow.inputs.text import MISSING

ROUND = 100  # Bins of a fixed size start and end at multiples of this.
GAP_WIDTHS = 5  # A step of so many usual widths leads over a gap, not through one bin.


def numbers(path: Path, table: Mapping[str, pd.Series], role: str) -> np.ndarray:
    """A column of the bins as floats, NaN where it is missing."""
    if role not in table:
        return np.full(len(table["chr"]), np.nan)
    with suppress(ValueError):  # Nearly every table has plain numbers, which need no tidying.
        return table[role].astype("double[pyarrow]").to_numpy(float, na_value=np.nan)
    column = table[role].astype(pd.ArrowDtype(pa.string()))
    if role in ("gc", "map"):
        column = column.str.replace(",", ".", regex=False).str.rstrip("% ")
    else:
        column = column.mask(column.str.fullmatch(GROUPED), column.str.replace(r"\D", "", regex=True))
    column = column.mask(column.str.lower().isin(MISSING))
    try:
        return column.astype("double[pyarrow]").to_numpy(float, na_value=np.nan)
    except ValueError as error:
        raise InputError(
            f"{path}: column {role} must hold plain numbers, without units or thousands points. {error}"
        ) from error


def widths_between(contig: np.ndarray, edge: np.ndarray) -> np.ndarray:
    """The widths of sorted bins of which only one `edge` is given: each reaches to the next one's."""
    step = np.append(np.where(contig[1:] == contig[:-1], np.abs(np.diff(edge)), np.nan), np.nan)
    if np.isnan(step).all():
        return step
    usual = np.floor(np.nanmedian(step))
    is_grid = np.count_nonzero(step % usual == 0) == np.count_nonzero(~np.isnan(step))
    return np.where(step <= (usual if is_grid else GAP_WIDTHS * usual), step, usual)


def convention(
    contig: np.ndarray, start: np.ndarray, end: np.ndarray, width: np.ndarray, *, usually_closed: bool
) -> tuple[int, int]:
    """The number of a contig's first base, and 1 if a bin includes its `end` or else 0.

    Neighbours that touch show the latter. Where all bins have gaps between them, their stated `width` or
    their round size does, and failing that what the format usually has.
    """
    gap = (start[1:] - end[:-1])[contig[1:] == contig[:-1]]
    span = end - start
    evidence = [
        ((gap == 0).any(), 0),
        ((gap == 1).any(), 1),
        ((span == width).all(), 0),
        ((span + 1 == width).all(), 1),
        (mostly(span % ROUND == 0), 0),
        (mostly((span + 1) % ROUND == 0), 1),
    ]
    closed = next((answer for applies, answer in evidence if applies), int(usually_closed))
    if (start == 0).any() or mostly(start % ROUND == 0):
        return 0, closed
    return 1 if mostly(start % ROUND == 1) else closed, closed


def mostly(applies: np.ndarray) -> bool:
    return bool(2 * np.count_nonzero(applies) > len(applies))


def coordinates(
    path: Path, contig: np.ndarray, given: Mapping[str, np.ndarray], *, usually_closed: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Sorted bins as 1-based and inclusive. `given` has their `start`, `end` and `width`, or NaN."""
    start, end = given["start"], given["end"]
    with np.errstate(invalid="ignore"):  # Whatever is not a number is refused below.
        if np.isnan(end).all():
            end = start + widths_between(contig, start)
        elif np.isnan(start).all():
            start = np.maximum(end - widths_between(contig[::-1], end[::-1])[::-1], 0)
        origin, closed = convention(contig, start, end, given["width"], usually_closed=usually_closed)
    first, last = start + 1 - origin, end + closed - origin
    faults = {
        "is not a span of whole bases": ~((first >= 1) & (first <= last) & (last < 2**40))
        | (start != np.floor(start))
        | (end != np.floor(end)),
        "repeats or overlaps the bin before it": np.append(
            False, (contig[1:] == contig[:-1]) & (first[1:] <= last[:-1])
        ),
    }
    for fault, rows in faults.items():
        if rows.any():
            row = rows.argmax()
            raise InputError(
                f"{path}: the bin {contig[row]}:{start[row]:.12g}-{end[row]:.12g} {fault} "
                f"({rows.sum():,} such bins). Correct or remove these rows."
            )
    return first.astype(np.int64), last.astype(np.int64)
