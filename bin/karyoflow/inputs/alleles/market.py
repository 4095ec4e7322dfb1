"""Sparse counts in the Matrix Market format, read piece by piece.

SciPy's reader holds a whole matrix at 16 bytes an entry, and cellsnp-lite writes hundreds of millions.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from numba import njit
from xopen import xopen

from karyoflow.errors import InputError
from karyoflow.store.reading import reading

PIECE_BYTES = 1 << 24
SHORTEST_LINE = len("1 1 1\n")
MAX_NUMBER = 2**31 - 1
ZERO, NINE, NEWLINE, SPACE, TAB, RETURN = b"09\n \t\r"


class Shape(NamedTuple):
    rows: int
    columns: int
    entries: int


def read_shape(path: Path) -> Shape:
    with reading(path), xopen(path, "rb", threads=0) as stream:
        return take_header(path, stream)


def take_header(path: Path, stream: IO[bytes]) -> Shape:
    banner = stream.readline(200).decode("utf_8_sig", "replace").casefold().split()
    sizes = next((line.split() for line in stream if line.strip() and not line.startswith(b"%")), [])
    is_sparse = banner[:3] == ["%%matrixmarket", "matrix", "coordinate"] and banner[-1] == "general"
    if not is_sparse or len(sizes) != len(Shape._fields) or not all(size.isdigit() for size in sizes):
        raise InputError(
            f"{path}: expected the line '%%MatrixMarket matrix coordinate integer general', and then the "
            "numbers of sites, cells and entries. Check that cellsnp-lite ran to its end."
        )
    return Shape(*map(int, sizes))


def read_entries(path: Path) -> Iterator[np.ndarray]:
    """Pieces of (3, entries): the row and the column, both from 0, and the count."""
    with reading(path), xopen(path, "rb", threads=0) as stream:
        shape, n_entries = take_header(path, stream), 0
        while piece := stream.read(PIECE_BYTES):
            text = b"".join((piece, stream.readline(), b"\n"))
            entries, fault = parse_lines(np.frombuffer(text, np.uint8), shape.rows, shape.columns)
            if fault >= 0:
                line = text[text.rfind(b"\n", 0, fault) + 1 : text.find(b"\n", fault)]
                raise InputError(
                    f"{path}: has the line {line[:60].decode(errors='replace').strip()!r}. Expected three "
                    f"whole numbers: one of {shape.rows:,} sites, one of {shape.columns:,} cells, and its "
                    "reads."
                )
            n_entries += entries.shape[1]
            yield entries
    if n_entries != shape.entries:
        raise InputError(
            f"{path}: has {n_entries:,} entries, and its header announces {shape.entries:,}. It may be "
            "truncated. Copy or make it again."
        )


@njit(cache=True, nogil=True)
def parse_lines(text: np.ndarray, n_rows: int, n_columns: int) -> tuple[np.ndarray, int]:
    """The entries of a text that ends in a line break, and a place in its first faulty line or else -1."""
    entries = np.empty((3, len(text) // SHORTEST_LINE + 1), np.int32)
    at = n = 0
    while at < len(text):
        row, at = parse_number(text, at)
        column, at = parse_number(text, at)
        count, at = parse_number(text, at)
        if text[at] != NEWLINE:
            further, at = parse_number(text, at)
            if further >= 0 or text[at] != NEWLINE:
                return entries[:, :n], at
        if 0 < row <= n_rows and 0 < column <= n_columns and count >= 0:
            entries[0, n], entries[1, n], entries[2, n] = row - 1, column - 1, count
            n += 1
        elif row >= 0:  # Otherwise the line is blank.
            return entries[:, :n], at
        at += 1
    return entries[:, :n], -1


@njit(inline="always")
def parse_number(text: np.ndarray, at: int) -> tuple[int, int]:
    """The digits after any blanks, or -1 if there are none, and the place that follows them."""
    byte = text[np.uint64(at)]
    while byte in (SPACE, TAB, RETURN):
        at += 1
        byte = text[np.uint64(at)]
    first, number = at, 0
    while ZERO <= byte <= NINE and number <= MAX_NUMBER:
        number = 10 * number + (byte - ZERO)
        at += 1
        byte = text[np.uint64(at)]
    return (min(number, MAX_NUMBER) if at > first else -1), at
