"""Count matrices of other tools: wide tables, scTCA's table, HMMcopy's long table and scgenome's AnnData."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import pandas as pd
import pyarrow as pa

from karyoflow.errors import InputError
from karyoflow.genome.bins import MAX_BINS, Bins
from karyoflow.genome.contigs import genome_order, some
from karyoflow.inputs.annotation.bins import as_fraction
from karyoflow.inputs.matrices.columns import (
    FEW_BINS,
    STEADY_SHARE,
    candidate_cells,
    cell_names,
    counted_cells,
)
from karyoflow.inputs.matrices.coordinates import coordinates, numbers
from karyoflow.inputs.matrices.header import BIN_COLUMNS, BIN_LABEL, is_anndata, matrix_header, roles
from karyoflow.inputs.matrices.table import as_counts, read_table
from karyoflow.inputs.regions import CONTIG_NAME
from karyoflow.inputs.text import CONTROL, TableHeader, column_key
from karyoflow.limits import check_size
from karyoflow.progress import log
from karyoflow.store.memory import ColumnBlocks, stack, take_bins
from karyoflow.store.reading import reading
from karyoflow.store.schema import CONTROL_REASONS

BIN_SIZE_LINE = re.compile(r"bin[ _]?size\W*(\d+)", re.IGNORECASE)
ONE_BASED_COLUMNS = {"seqnames", "geneid", "feature", "abspos"}  # Bioconductor and featureCounts have these.
STEADY_VALUES = 1_000  # fewer prove nothing
ANNDATA_CELLS = 256  # read at once
WIDE_BIN = 1.2  # A bin this much wider than usual shows whether reads grow with width.
FULLY_MAPPABLE = 0.05  # Of bins with equal mappable bases, this share is so narrow that all are mappable.


@dataclass(frozen=True)
class Matrix:
    cells: list[str]
    bins: Bins
    counts: np.ndarray  # (cells, bins), unsigned
    controls: list[str]  # negative, bulk, or empty for a cell


def read_matrix(path: Path, scratch: Path | None = None) -> Matrix:
    """Raw counts with their bins in genome order. A temporary file of their size may go in `scratch`."""
    if is_anndata(path):
        cells, table, counts = read_anndata(path)
        is_like_bed, controls = False, marked_controls(path)
    else:
        header = matrix_header(path)
        columns = roles(header.keys)
        is_long = {"cell", "reads", "start"} <= columns.keys()
        read = read_long if is_long else partial(read_wide, scratch=scratch)
        cells, table, counts = read(path, header, columns)
        controls = []
        is_like_bed = not is_long and ONE_BASED_COLUMNS.isdisjoint(header.keys)
    check_cells(path, cells)
    check_raw(path, counts)
    bins, order = as_bins(path, table, is_like_bed=is_like_bed)
    counts = take_bins(counts, order)
    return Matrix(cells, with_even_counts(path, bins, counts), counts, controls or [""] * len(cells))


def read_wide(
    path: Path, header: TableHeader, columns: dict[str, int], scratch: Path | None
) -> tuple[list[str], pd.DataFrame, np.ndarray]:
    """A row for each bin and a column for each cell."""
    text = {role: place for role, place in columns.items() if role in BIN_COLUMNS}
    places = candidate_cells(path, header)
    check_size(path, len(places), 1)
    with TemporaryFile(dir=scratch) as file:
        tables, blocks = [], ColumnBlocks(file)
        for table, block in read_table(path, header, text, places):
            tables.append(table)
            blocks.append(block)
            check_size(path, len(places), sum(map(len, tables)))
        pa.default_memory_pool().release_unused()  # The parser's buffers would take a gigabyte.
        counts = blocks.joined()
    table = pa.concat_tables(tables).to_pandas(types_mapper=pd.ArrowDtype)
    if "start" not in table and "end" not in table:
        table = with_positions(path, header, table)
    table = table.assign(**{role: numbers(path, table, role) for role in ("start", "end")})
    headings = [header.names[place] for place in places]
    kept = counted_cells(path, headings, counts, table["start"].to_numpy(), table["end"].to_numpy())
    cells = cell_names(path, header, [headings[column] for column in kept])
    return cells, table, counts if len(kept) == len(counts) else counts[kept]


def with_positions(path: Path, header: TableHeader, table: pd.DataFrame) -> pd.DataFrame:
    """`table` with a start and an end, from labels such as chr1:1-500 or from scTCA's order of rows."""
    found = BIN_SIZE_LINE.search("".join(header.preamble))
    if found and not BIN_LABEL.fullmatch(table["chr"].iloc[0]):
        start = table.groupby("chr").cumcount() * int(found[1])
        return table.assign(start=start, end=start + int(found[1]))
    parts = table["chr"].astype(str).str.extract(f"^{BIN_LABEL.pattern}$")
    if (unfit := parts["chr"].isna()).any():
        raise InputError(
            f"{path}: has no start and end columns, and {table['chr'][unfit].iloc[0]!r} is no label such as "
            "chr1:1-500000. Add the columns, or a line '#bin size = N'."
        )
    return table.assign(**parts)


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


def marked_controls(path: Path) -> list[str]:
    """From `obs["control"]` of an AnnData, as in our own results. Other words there mean something else."""
    import h5py
    from anndata.io import read_elem

    with reading(path), h5py.File(path, locking=False) as file:
        marks = [str(mark).casefold() for mark in read_elem(file["obs"]).get("control", [])]
    return [mark if mark in CONTROL_REASONS else "" for mark in marks]


def read_anndata(path: Path) -> tuple[list[str], pd.DataFrame, np.ndarray]:
    """Cells x bins in `X`, with the bins' coordinates in `var`."""
    import h5py
    from anndata.io import read_elem, sparse_dataset

    with reading(path), h5py.File(path, locking=False) as file:
        var = read_elem(file["var"]) if {"X", "obs", "var"} <= file.keys() else pd.DataFrame()
        columns = roles([column_key(name) for name in var])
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
    return cells, table.astype({"chr": str}), stack(blocks)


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


def as_bins(path: Path, table: pd.DataFrame, *, is_like_bed: bool) -> tuple[Bins, np.ndarray]:
    """The sorted bins, and the row of `table` that each came from."""
    if not 0 < len(table) <= MAX_BINS:
        raise InputError(f"{path}: has {len(table):,} bins. Expected from 1 to {MAX_BINS:,}.")
    present = table["chr"].unique().tolist()
    if unfit := [name for name in present if not CONTIG_NAME.fullmatch(name)]:
        raise InputError(f"{path}: {some(unfit)} cannot be a contig. Correct or remove these rows.")
    names = genome_order(present)
    contig = pd.Index(names).get_indexer(table["chr"])
    values = {role: numbers(path, table, role) for role in ("start", "end", "width", "gc", "map")}
    order = np.lexsort((values["end"], values["start"], contig))
    contig = contig[order].astype(np.int32)
    values = {role: column[order] for role, column in values.items()}
    start, end = coordinates(path, np.array(names)[contig], values, usually_closed=not is_like_bed)
    gc, mappability = (
        as_fraction(np.where(values[role] >= 0, values[role], np.nan), f"{path}, column {role}")
        for role in ("gc", "map")
    )
    unknown_lengths, unlisted = np.zeros(len(names), int), np.zeros(len(order))
    return Bins(np.array(names), unknown_lengths, contig, start, end, gc, mappability, unlisted), order


def with_even_counts(path: Path, bins: Bins, counts: np.ndarray) -> Bins:
    """`bins`, with the mappability that their widths imply if they were drawn to hold equal counts.

    CopyKit, Ginkgo and varbin widen a bin until it has as many mappable bases as any other. Taken for
    fully mappable, a wide bin would lack reads and be called a loss.
    """
    usual = np.median(bins.width)
    is_wide = bins.width > WIDE_BIN * usual
    if not np.isnan(bins.mappability).all() or np.count_nonzero(is_wide) < FEW_BINS:
        return bins
    reads = counts.sum(axis=0)
    growth_by_width = np.median(bins.width[is_wide]) / usual
    if np.median(reads[is_wide]) >= np.sqrt(growth_by_width) * np.median(reads):  # This lies between the two.
        return bins
    log.info("%s: wide bins hold no more reads than others, so they are taken as less mappable.", path)
    return replace(bins, mappability=np.minimum(np.quantile(bins.width, FULLY_MAPPABLE) / bins.width, 1))
