"""Sparse counts in the Matrix Market format, read piece by piece.

SciPy's reader holds a whole matrix at 16 bytes an entry, and cellsnp-lite writes hundreds of millions.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from numba import njit
from xopen import xopen

from karyoflow.errors import InputError
from karyoflow.store.reading import reading

PIECE_BYTES = 1 << 24
SHORTEST_LINE = len("1 1 1\n")
MAX_DIGITS = 9  # So many fit in 32 bits.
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


def read_entries(path: Path, take: Callable[[np.ndarray], object], threads: int = 1) -> None:
    """Call `take` on pieces of (3, entries): the row and the column, both from 0, and the count.

    The pieces come in any order, on several threads.
    """
    with reading(path), xopen(path, "rb", threads=0) as stream:
        shape, turn = take_header(path, stream), threading.Lock()

        def work(_: int) -> int:
            n_entries = 0
            while True:
                with turn:
                    parts = stream.read(PIECE_BYTES), stream.readline()
                if not any(parts):
                    return n_entries
                entries = parse_piece(path, b"".join((*parts, b"\n")), shape)
                take(entries)
                n_entries += entries.shape[1]

        with ThreadPoolExecutor(threads) as pool:
            n_entries = sum(pool.map(work, range(threads)))
    if n_entries != shape.entries:
        raise InputError(
            f"{path}: has {n_entries:,} entries, and its header announces {shape.entries:,}. It may be "
            "truncated. Copy or make it again."
        )


def parse_piece(path: Path, text: bytes, shape: Shape) -> np.ndarray:
    entries, fault = parse_lines(np.frombuffer(text, np.uint8), shape.rows, shape.columns)
    if fault >= 0:
        line = text[text.rfind(b"\n", 0, fault) + 1 : text.find(b"\n", fault)]
        raise InputError(
            f"{path}: has the line {line[:60].decode(errors='replace').strip()!r}. Expected three whole "
            f"numbers: one of {shape.rows:,} sites, one of {shape.columns:,} cells, and its reads."
        )
    return entries


@njit(cache=True, nogil=True)
def parse_lines(text: np.ndarray, n_rows: int, n_columns: int) -> tuple[np.ndarray, int]:
    """The entries of a text that ends in a line break, and a place in its first faulty line or else -1.

    Unsigned indices spare numba its test for negative ones.
    """
    entries = np.empty((3, len(text) // SHORTEST_LINE + 1), np.int32)
    at = n = n_fields = row = column = count = 0
    while at < len(text):
        first, number, byte = at, 0, text[np.uint64(at)]
        while ZERO <= byte <= NINE:
            number, at = 10 * number + (byte - ZERO), at + 1
            byte = text[np.uint64(at)]
        if at > first:
            row, column, count, n_fields = column, count, number, n_fields + 1
        if at - first > MAX_DIGITS or (byte != NEWLINE and byte != TAB and byte != SPACE and byte != RETURN):
            return entries[:, :n], at
        if byte == NEWLINE and n_fields:
            if n_fields != len(entries) or not (0 < row <= n_rows and 0 < column <= n_columns):
                return entries[:, :n], at
            entries[0, n], entries[1, n], entries[2, n] = row - 1, column - 1, count
            n, n_fields = n + 1, 0
        at += 1
    return entries[:, :n], -1
