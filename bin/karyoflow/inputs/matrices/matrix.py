"""Count matrices of other tools: wide tables, scTCA's table, HMMcopy's long table and scgenome's AnnData."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from karyoflow.errors import InputError
from karyoflow.genome.bins import MAX_BINS, Bins
from karyoflow.genome.contigs import chosen_contigs, genome_order, some
from karyoflow.inputs.annotation.bins import as_fraction
from karyoflow.inputs.matrices.header import BIN_COLUMNS, is_anndata, matrix_header, roles
from karyoflow.inputs.matrices.table import as_counts, read_table
from karyoflow.inputs.text import CONTROL, MISSING, TableHeader
from karyoflow.limits import check_size
from karyoflow.store.reading import reading

BIN_SIZE_LINE = re.compile(r"bin[ _]?size\W*(\d+)", re.IGNORECASE)
# The characters that SAM allows, and not a spreadsheet's row of totals.
CONTIG_NAME = re.compile(r"(?!(?i:total|sum|mean|average)$)[\w!#$%&+./:;?@^|~-][\w!#$%&*+./:;=?@^|~-]*")
STEADY_SHARE = 0.9  # copy numbers repeat from bin to bin; counts above 0 do so a third of the time at most
STEADY_VALUES = 1_000  # fewer prove nothing
ANNDATA_CELLS = 256  # read at once


@dataclass(frozen=True)
class Matrix:
    cells: list[str]
    bins: Bins
    counts: np.ndarray  # (cells, bins), unsigned


def read_matrix(path: Path, contigs: str | None = None) -> Matrix:
    """Raw counts with their bins in genome order: all of them, or those of the comma-separated `contigs`."""
    if is_anndata(path):
        cells, table, counts = read_anndata(path)
    else:
        header = matrix_header(path)
        columns = roles(header.keys)
        read = read_long if {"cell", "reads", "start"} <= columns.keys() else read_wide
        cells, table, counts = read(path, header, columns)
    check_cells(path, cells)
    check_raw(path, counts)
    bins, order = as_bins(path, table, contigs)
    in_order = np.array_equal(order, np.arange(counts.shape[1]))
    return Matrix(cells, bins, counts if in_order else counts.take(order, axis=1))


def read_wide(
    path: Path, header: TableHeader, columns: dict[str, int]
) -> tuple[list[str], pd.DataFrame, np.ndarray]:
    """A row for each bin and a column for each cell."""
    text = {role: place for role, place in columns.items() if role in BIN_COLUMNS}
    places = [place for place, name in enumerate(header.names) if name and place not in text.values()]
    cells = [header.names[place] for place in places]
    if not cells:
        raise InputError(f"{path}: no cells. Expected a named column for each, after the bins' columns.")
    check_size(path, len(cells), 1)
    tables, blocks = [], []
    for table, block in read_table(path, header, text, places):
        tables.append(table)
        blocks.append(block)
        check_size(path, len(places), sum(map(len, tables)))
    table = pa.concat_tables(tables).to_pandas(types_mapper=pd.ArrowDtype)
    if "start" not in table:  # scTCA: a bin's position is its row within the contig
        found = BIN_SIZE_LINE.search("".join(header.preamble))
        if not found:
            raise InputError(f"{path}: has no start and end columns. Add them, or a line '#bin size = N'.")
        table["start"] = table.groupby("chr").cumcount() * int(found[1])
        table["end"] = table["start"] + int(found[1])
    return cells, table, np.concatenate(blocks, axis=1)


def read_long(
    path: Path, header: TableHeader, columns: dict[str, int]
) -> tuple[list[str], pd.DataFrame, np.ndarray]:
    """A row for each cell and bin."""
    text = {role: place for role, place in columns.items() if role != "reads"}
    cells: dict[str, int] = {}
    bins: dict[str, int] = {}
    tables, entries = [], []
    for rows, block in read_table(path, header, text, [columns["reads"]]):
        table, known = rows.to_pandas(types_mapper=pd.ArrowDtype), len(bins)
        cell, bin_ = number(table["cell"], cells), number(table["chr"] + ":" + table["start"], bins)
        numbers, first = np.unique(bin_, return_index=True)
        tables.append(table.iloc[first[numbers >= known]])
        entries.append((cell, bin_, block[0]))
        check_size(path, len(cells), len(bins))
    counts = np.zeros((len(cells), len(bins)), np.result_type(*{reads.dtype for *_, reads in entries}))
    given = np.zeros(counts.shape, bool)
    for cell, bin_, reads in entries:
        counts[cell, bin_], given[cell, bin_] = reads, True
    n_rows = sum(len(reads) for *_, reads in entries)
    if n_rows != counts.size or not given.all():
        short = np.array(list(cells))[~given.all(axis=1)]
        raise InputError(
            f"{path}: {n_rows:,} rows for {len(cells):,} cells and {len(bins):,} bins (cells that lack bins: "
            f"{some(short)}). Every cell needs every bin once; check that the file is whole."
        )
    return list(cells), pd.concat(tables, ignore_index=True), counts


def number(labels: pd.Series, numbers: dict[str, int]) -> np.ndarray:
    """Each label's number, adding new labels to `numbers` as they come."""
    codes, distinct = labels.factorize()
    return np.array([numbers.setdefault(label, len(numbers)) for label in distinct], np.int32)[codes]


def read_anndata(path: Path) -> tuple[list[str], pd.DataFrame, np.ndarray]:
    """Cells x bins in `X`, with the bins' coordinates in `var`."""
    import h5py
    from anndata.io import read_elem, sparse_dataset

    with reading(path), h5py.File(path, locking=False) as file:
        var = read_elem(file["var"]) if {"X", "obs", "var"} <= file.keys() else pd.DataFrame()
        columns = roles([name.casefold() for name in var])
        if not ({"chr", "start", "end"} <= columns.keys() and len(read_elem(file["obs"]))):
            raise InputError(f"{path}: expected AnnData with raw counts in X, and chr, start and end in var.")
        cells = [str(name) for name in read_elem(file["obs"]).index]
        check_size(path, len(cells), len(var))

        def locate(first: int, cell: int, row: int) -> tuple[str, str]:
            return cells[first + cell], var.index[row]

        is_dense = isinstance(file["X"], h5py.Dataset)
        stored = file["X"] if is_dense else sparse_dataset(file["X"])
        blocks = []
        for first in range(0, len(cells), ANNDATA_CELLS):
            rows = slice(first, min(first + ANNDATA_CELLS, len(cells)))
            values = stored[rows] if is_dense else stored[rows].toarray()
            blocks.append(as_counts(path, values, partial(locate, first)))
    table = pd.DataFrame({role: var.iloc[:, place] for role, place in columns.items()})
    return cells, table.astype({"chr": str}), np.concatenate(blocks)


def check_cells(path: Path, cells: list[str]) -> None:
    if repeated := [name for name, times in Counter(cells).items() if times > 1]:
        raise InputError(f"{path}: more than one cell is named {some(repeated)}. Give each its own name.")
    if unfit := [name for name in cells if not name or CONTROL.search(name)]:
        raise InputError(f"{path}: the cell name {some(unfit)} is empty or holds a control character.")


def check_raw(path: Path, counts: np.ndarray) -> None:
    """Refuse integer copy numbers, which are whole numbers like counts but have no noise."""
    sampled = counts[:: max(1, len(counts) // 20)]
    steady = (sampled[:, 1:] == sampled[:, :-1])[sampled[:, 1:] > 0]
    if len(steady) >= STEADY_VALUES and steady.mean() > STEADY_SHARE:
        raise InputError(
            f"{path}: not raw counts: {steady.mean():.0%} of the values equal their neighbour, as called "
            "copy numbers do. Give the reads per bin, before any normalisation."
        )


def as_bins(path: Path, table: pd.DataFrame, contigs: str | None) -> tuple[Bins, np.ndarray]:
    """The sorted bins, and the row of `table` that each came from."""
    if not 0 < len(table) <= MAX_BINS:
        raise InputError(f"{path}: has {len(table):,} bins. Expected from 1 to {MAX_BINS:,}.")
    present = table["chr"].unique().tolist()
    if unfit := [name for name in present if not CONTIG_NAME.fullmatch(name)]:
        raise InputError(f"{path}: {some(unfit)} cannot be a contig. Correct or remove these rows.")
    names = chosen_contigs(contigs, present, path) if contigs else genome_order(present)
    contig = pd.Index(names).get_indexer(table["chr"])
    values = {role: numbers(path, table, role) for role in ("start", "end", "gc", "map")}
    order = np.lexsort((values["start"], contig))[np.count_nonzero(contig < 0) :]
    contig = contig[order].astype(np.int32)
    start, end = coordinates(path, np.array(names)[contig], values["start"][order], values["end"][order])
    gc, mappability = (
        as_fraction(np.where(values[role] >= 0, values[role], np.nan)[order], f"{path}, column {role}")
        for role in ("gc", "map")
    )
    unknown_lengths, unlisted = np.zeros(len(names), int), np.zeros(len(order))
    return Bins(np.array(names), unknown_lengths, contig, start, end, gc, mappability, unlisted), order


def numbers(path: Path, table: Mapping[str, pd.Series], role: str) -> np.ndarray:
    """A column of the bins as floats, NaN where it is missing."""
    if role not in table:
        return np.full(len(table["chr"]), np.nan)
    column = table[role]
    if not pd.api.types.is_numeric_dtype(column):
        is_position = role in ("start", "end")  # a comma groups thousands there, and marks decimals elsewhere
        column = column.astype(pd.ArrowDtype(pa.string())).str.replace(
            ",", "" if is_position else ".", regex=False
        )
        column = column.mask(column.str.lower().isin(MISSING))
    try:
        return column.astype("double[pyarrow]").to_numpy(float, na_value=np.nan)
    except ValueError as error:
        raise InputError(f"{path}: column {role} must hold plain numbers. {error}") from error


def coordinates(
    path: Path, contig: np.ndarray, start: np.ndarray, end: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sorted bins as 1-based. They are taken as 0-based unless they start one base after the last ended."""
    gap = np.where(contig[1:] == contig[:-1], start[1:] - end[:-1], np.inf)
    is_one_based = (gap == 1).any() and not (gap == 0).any() and start.min() > 0
    faults = {
        "is not a span of whole bases": ~((start >= 0) & (start < end + is_one_based) & (end < 2**40))
        | (start != np.floor(start))
        | (end != np.floor(end)),
        "repeats or overlaps the bin before it": np.append(False, gap < 0),
    }
    for fault, rows in faults.items():
        if rows.any():
            row = rows.argmax()
            raise InputError(
                f"{path}: the bin {contig[row]}:{start[row]:.12g}-{end[row]:.12g} {fault} "
                f"({rows.sum():,} such bins). Correct or remove these rows."
            )
    return start.astype(np.int64) + (not is_one_based), end.astype(np.int64)
