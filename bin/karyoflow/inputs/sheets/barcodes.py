"""Lists of the barcodes that are cells."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.inputs.text import (
    CONTROL,
    MISSING,
    TableHeader,
    column_key,
    find_header,
    first_line,
    has_row_names,
    possible_headers,
    read_rows,
)
from karyoflow.limits import check_size

BARCODE_COLUMNS = ("barcode", "barcodes", "cell_barcode", "cell_barcodes", "cb", "cell_id", "cell", "cells")
VECTOR_HEADINGS = (["x"], ["V1"], ["", "x"], ["", "V1"], ["", "0"])  # R and pandas write these above a list.
NO_CELL = "no_barcode"  # Cell Ranger's tables have this row for the reads that lack a barcode.
# Bases, with any prefix or suffix of a library. Runs of fewer than six of these letters occur in words.
SEQUENCE = re.compile(r"([\w.-]*[_:])?[ACGTN]{6,}([-._+][\w+-]+)?")
MOSTLY = 0.75  # Where this share of a list is sequences, its other entries are no barcodes.

Column = tuple[TableHeader, int]


def read_barcodes(path: Path) -> list[str]:
    """The barcodes of a plain list, or of the column of a table that holds them."""
    header, column = named_column(path) or sequence_column(path) or first_column(path)
    lines = {
        entry: line
        for entry, line in entries(path, header, column).items()
        if column_key(entry) not in ("", NO_CELL, *BARCODE_COLUMNS) and not entry.startswith("#")
    }
    is_of_sequences = are_sequences(lines)
    for entry in [entry for entry in lines if not SEQUENCE.fullmatch(entry)]:
        if is_of_sequences and entry.casefold() in MISSING:
            del lines[entry]
        elif is_of_sequences or CONTROL.search(entry):
            raise InputError(
                f"{path}, row {lines[entry]}: {entry[:60]!r} is no barcode. Correct or remove it."
            )
    if not lines:
        raise InputError(f"{path}: no barcodes. Give one a line, or a table with a 'barcode' column.")
    check_size(path, len(lines), 1)
    return sorted(lines)


def entries(path: Path, header: TableHeader, column: int) -> dict[str, int]:
    """The values of a column, each with its line."""
    typed = (("".join(fields[column : column + 1]), line) for line, fields in read_rows(path, header))
    return {unicodedata.normalize("NFC", value.strip("'")): line for value, line in typed}


def named_column(path: Path) -> Column | None:
    """The column that a header names. If it only numbers the cells, a column of sequences is preferred."""
    header = find_header(path, lambda keys: not keys.isdisjoint(BARCODE_COLUMNS))
    if header is None:
        return None
    column = next(header.keys.index(key) for key in BARCODE_COLUMNS if key in header.keys)
    if len(header.names) == 1:
        return lone_column(path, header)
    _, fields = next(read_rows(path, header), (0, []))
    column += has_row_names(header, fields)
    if header.delimiter == " " and not first_line(path).startswith('"'):
        return None  # The line is a title, or a name such as 'cell 1'. R quotes what it separates by spaces.
    has_names = any(entry and not entry.isdigit() for entry in entries(path, header, column))
    return (header, column) if has_names else sequence_column(path) or (header, column)


def sequence_column(path: Path) -> Column | None:
    """The column and the row where sequences begin, whatever stands above and beside them."""
    for row in possible_headers(path):
        for column, field in enumerate(row.names):
            if SEQUENCE.fullmatch(field.strip("'")):
                table = replace(row, is_written=False)
                return (table, column) if are_sequences(entries(path, table, column)) else None
    return None


def are_sequences(values: Iterable[str]) -> bool:
    found = [bool(SEQUENCE.fullmatch(value)) for value in values if value.casefold() not in MISSING]
    return any(found) and sum(found) >= MOSTLY * len(found)


def first_column(path: Path) -> Column:
    """A list of names of any kind, with or without the heading and the row numbers of R or pandas."""
    first_lines = [
        row for row in possible_headers(path) if not "".join(row.preamble).strip() and any(row.names)
    ]
    if heading := next((row for row in first_lines if row.names in VECTOR_HEADINGS), None):
        return (heading, 1) if len(heading.names) == 2 else lone_column(path, heading)
    delimiter = next(
        (row.delimiter for row in first_lines if len(row.names) > 1 and row.delimiter in ",;\t"), "\t"
    )
    return TableHeader([], delimiter, [], is_written=False), 0


def lone_column(path: Path, header: TableHeader) -> Column:
    """The column below a lone heading. R's write.table puts each row's number before it."""
    for row in possible_headers(path):
        if len(row.preamble) == len(header.preamble) + 1 and len(row.names) == 2 and row.names[0].isdigit():
            return replace(header, delimiter=row.delimiter), 1
    return header, 0
