"""Large tables of counts, streamed through Arrow's parser."""

import codecs
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from karyoflow.errors import InputError
from karyoflow.inputs.text import CODE_FENCE, TableHeader, has_row_names, open_encoded, read_rows
from karyoflow.store.counts import smallest

MAX_COUNT = 2**32 - 1
BLOCK_BYTES = 1 << 21  # small enough to stay in the processor's cache
BLOCK_BYTES_PER_COLUMN = 1 << 12  # but long enough to outweigh the cost of visiting each column
NO_VALUE = ["", "NA"]
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?inf(inity)?|nan", re.ASCII | re.IGNORECASE)


def read_table(
    path: Path, header: TableHeader, text: Mapping[str, int], counted: Sequence[int]
) -> Iterator[tuple[pa.Table, np.ndarray]]:
    """Blocks of rows: the `text` columns by their roles, and the `counted` ones as (columns, rows)."""
    names = [header.names[place] for place in counted]
    for batch in parse(path, header, list(text.values()), counted):
        columns = [compute.utf8_trim_whitespace(batch.column(place)) for place in range(len(text))]
        table, numeric = (
            pa.table(columns, names=list(text)),
            batch.select(range(len(text), batch.num_columns)),
        )
        is_float = numeric.column(0).type == pa.float64()
        values = numeric.to_tensor(null_to_nan=is_float, row_major=False).to_numpy().T
        if is_float:  # only then can there be a spreadsheet's empty rows
            filled = (table["chr"].to_numpy() != "") | ~np.isnan(values).all(axis=0)
            table, values = table.filter(filled), values[:, filled]
        yield table, as_counts(path, values, partial(locate_value, names, table))


def locate_value(names: list[str], table: pa.Table, column: int, row: int) -> tuple[str, str]:
    (fields,) = table.slice(row, 1).to_pylist()
    return fields.get("cell", names[column]), f"{fields['chr']} {fields.get('start', '')}".strip()


def parse(
    path: Path, header: TableHeader, text: Sequence[int], counted: Sequence[int]
) -> Iterator[pa.RecordBatch]:
    """The chosen columns, as strings and then numbers.

    Small integers parse fastest. From the first block with anything else, such as R's 1e+05 or pandas' 3.0,
    the numbers are floats.
    """
    first_line, labels = layout(path, header, max(*text, *counted) + 1)
    block_size = max(BLOCK_BYTES, BLOCK_BYTES_PER_COLUMN * len(labels))
    rows = csv.ReadOptions(
        use_threads=False, block_size=block_size, skip_rows=first_line - 1, column_names=labels
    )
    fields = csv.ParseOptions(delimiter=header.delimiter, invalid_row_handler=skip_remarks)

    def batches(number: pa.DataType, nulls: list[str]) -> Iterator[pa.RecordBatch]:
        types = {str(place): pa.string() for place in text} | {str(place): number for place in counted}
        values = csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=nulls)
        with open_encoded(path) as (stream, encoding):
            rows.encoding = codecs.lookup(encoding).name  # Arrow knows its fast path by the name utf-8.
            yield from csv.open_csv(stream, rows, fields, values)

    blocks_done = rows_done = 0
    with suppress(pa.ArrowInvalid):
        for batch in batches(pa.uint16(), []):
            yield batch
            blocks_done, rows_done = blocks_done + 1, rows_done + len(batch)
        return
    try:
        yield from islice(batches(pa.float64(), NO_VALUE), blocks_done, None)
    except pa.ArrowInvalid as error:
        fault = first_fault(path, header, labels, counted, rows_done) or f": not a table of counts ({error})."
        raise InputError(f"{path}{fault}") from error


def first_fault(
    path: Path, header: TableHeader, labels: list[str], counted: Sequence[int], sound: int
) -> str:
    """The row that Arrow could not parse and what is wrong with it, sought after the `sound` rows."""
    for line, fields in islice(read_rows(path, header), sound, None):
        if len(fields) != len(labels):
            return f", row {line}: {len(fields)} values, not {len(labels)}. Give one for each column."
        values = fields[labels.index("0") :]
        for place in counted:
            if values[place] not in NO_VALUE and not NUMBER.fullmatch(values[place]):
                return (
                    f", row {line}: {values[place][:40]!r} in {header.names[place]!r} is no count. "
                    "Give plain whole numbers without separators, or remove the column if it is not a cell."
                )
    return ""


def layout(path: Path, header: TableHeader, n_needed: int) -> tuple[int, list[str]]:
    """The line of the first row, and for each of its fields the place of its name in the header."""
    line, fields = next(read_rows(path, header), (0, []))
    if not fields:
        raise InputError(f"{path}: no rows below the header. Expected one for each bin.")
    n_row_names = int(has_row_names(header, fields))
    fields = fields[n_row_names:]
    for place, (name, value) in enumerate(zip(header.names, fields, strict=False)):
        if place and value and not name:
            raise InputError(f"{path}: column {place + 1} has no name. Name its cell, or remove it.")
    n_fields = len(header.names) if any(fields[len(header.names) :]) else max(len(fields), n_needed)
    return line, [str(place) for place in range(-n_row_names, n_fields)]


def skip_remarks(row: csv.InvalidRow) -> str:
    return "skip" if not row.text.strip(" \t,;") or row.text.startswith(("#", CODE_FENCE)) else "error"


def as_counts(path: Path, values: np.ndarray, locate: Callable[[int, int], tuple[str, str]]) -> np.ndarray:
    """(cells, bins) `values` in the smallest unsigned type. `locate` names the cell and bin of a value."""
    if values.dtype == np.uint16:
        return smallest(values)
    highest = int(np.fmin(float(values.max(initial=0)), MAX_COUNT))
    with np.errstate(invalid="ignore"):
        counts = values.astype(np.min_scalar_type(highest))
    if (wrong := counts != values).any():
        column, row = map(int, np.unravel_index(wrong.argmax(), wrong.shape))
        cell, place = locate(column, row)
        value = "no value" if np.isnan(values[column, row]) else f"{values[column, row]:g}"
        raise InputError(
            f"{path}: not raw counts: {cell!r} has {value} at {place}. "
            "Give the reads per bin as whole numbers without separators, before any normalisation."
        )
    return counts
