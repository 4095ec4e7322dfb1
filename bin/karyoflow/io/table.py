"""Large tables of counts, streamed through Arrow's parser."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, csv
from xopen import xopen

from karyoflow.errors import InputError
from karyoflow.io.text import TableHeader, read_rows, reading

MAX_COUNT = 2**24 - 1  # whole numbers are exact in float32 up to here
BLOCK_BYTES = 1 << 21  # small enough to stay in the processor's cache
BLOCK_BYTES_PER_COLUMN = 1 << 12  # but long enough to outweigh the cost of visiting each column
BAD_VALUE = re.compile(r"column #(\d+): (?:Row #(\d+): )?.*invalid value '(.*)'", re.DOTALL)
RAW_COUNTS = "Give the reads per bin as plain whole numbers, before any normalisation."


def read_table(
    path: Path, header: TableHeader, text: Mapping[str, int], counted: Sequence[int]
) -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
    """Blocks of rows: the `text` columns by their roles, and the `counted` ones as (columns, rows)."""
    names = [header.names[place] for place in counted]
    for batch in parse(path, header, list(text.values()), counted):
        columns = [compute.utf8_trim_whitespace(column) for column in batch.columns[: len(text)]]
        table = pa.table(columns, names=list(text)).to_pandas(types_mapper=pd.ArrowDtype)
        values = np.empty((0, len(table)), np.float32)
        if counted:
            numeric = batch.select(range(len(text), batch.num_columns))
            values = numeric.to_tensor(null_to_nan=True, row_major=False).to_numpy().T
        if (unplaced := (table["chr"] == "").to_numpy(bool)).any():  # a spreadsheet's empty rows
            filled = ~unplaced | ~np.isnan(values).all(axis=0)
            table, values = table[filled], values[:, filled]
        yield table, as_counts(path, values, names, table)


def parse(
    path: Path, header: TableHeader, text: Sequence[int], counted: Sequence[int]
) -> Iterator[pa.RecordBatch]:
    """The chosen columns as strings and floats: R writes 100000 as 1e+05, and pandas 3 as 3.0."""
    first_row = next(islice(read_rows(path, header), 1), None)
    if first_row is None:
        raise InputError(f"{path}: no rows below the header. Expected one for each bin.")
    line, fields = first_row
    has_row_names = len(fields) == len(header.names) + 1 and fields[-1] != ""  # R names no such column
    n_columns = len(fields) if has_row_names or not any(fields[len(header.names) :]) else len(header.names)
    n_columns = max(n_columns, *(place + 1 for place in (*text, *counted)))
    labels = [str(place - has_row_names) for place in range(n_columns)]
    types = {str(place): pa.string() for place in text} | {str(place): pa.float32() for place in counted}
    settings = (
        csv.ReadOptions(
            use_threads=False,
            block_size=max(BLOCK_BYTES, BLOCK_BYTES_PER_COLUMN * n_columns),
            skip_rows=line - 1,
            column_names=labels,
        ),
        csv.ParseOptions(delimiter=header.delimiter, invalid_row_handler=skip_remarks),
        csv.ConvertOptions(column_types=types, include_columns=list(types)),
    )
    try:
        with (
            reading(path),
            xopen(path, "rb", threads=0) as stream,
            csv.open_csv(stream, *settings) as batches,
        ):
            yield from batches
    except pa.ArrowInvalid as error:
        if found := BAD_VALUE.search(str(error)):
            column = header.names[int(found[1]) - has_row_names]
            row = f", row {found[2]}" if found[2] else ""
            raise InputError(
                f"{path}{row}: {found[3][:40]!r} in {column!r} is no count. {RAW_COUNTS}"
            ) from error
        raise InputError(f"{path}: {error}. Every row needs one value for each column.") from error


def skip_remarks(row: csv.InvalidRow) -> str:
    return "skip" if not row.text.strip(" \t,;") or row.text.startswith("#") else "error"


def as_counts(
    path: Path, values: np.ndarray, cells: Sequence[str], bins: pd.DataFrame | pd.Index
) -> np.ndarray:
    """(cells, bins) `values` in the smallest unsigned type. `cells` and `bins` name an offending value."""
    with np.errstate(invalid="ignore"):
        counts = values.astype(np.min_scalar_type(int(np.fmin(values.max(initial=0), MAX_COUNT))))
    wrong = counts != values
    if wrong.any():
        cell, row = np.unravel_index(wrong.argmax(), wrong.shape)
        place = bins[row] if isinstance(bins, pd.Index) else " ".join(bins.iloc[row].filter(["chr", "start"]))
        value = "no value" if np.isnan(values[cell, row]) else f"{values[cell, row]:g}"
        raise InputError(f"{path}: not raw counts: {cells[cell]!r} has {value} at {place}. {RAW_COUNTS}")
    return counts
