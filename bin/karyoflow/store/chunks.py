"""Matrices in HDF5 as ordinary shuffled gzip chunks, coded with ISA-L.

Any HDF5 reader opens them. HDF5's own filter takes two to three times as long to read them, and holds a
global lock.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from typing import Any

import h5py
import numpy as np
from isal import isal_zlib
from numpy.typing import DTypeLike

BLOCK_CELLS = 64  # A block of float32 at 155,000 bins is 40 MB.
MAX_READERS = 4  # Each holds several copies of a block, and more of them only wait for HDF5.
CHUNK_BINS = 8192  # A region of every cell is read without the rest of the genome.


def cell_blocks(n_cells: int) -> list[slice]:
    """The blocks of rows in which matrices are written, and are best read."""
    return [slice(first, min(first + BLOCK_CELLS, n_cells)) for first in range(0, n_cells, BLOCK_CELLS)]


def write_matrix(
    group: h5py.Group,
    name: str,
    shape: tuple[int, int],
    dtype: DTypeLike,
    blocks: Iterable[np.ndarray],
    threads: int,
) -> h5py.Dataset:
    """From one array for each of `cell_blocks(shape[0])`."""
    height, width = min(BLOCK_CELLS, shape[0]), min(CHUNK_BINS, shape[1])
    dataset = group.create_dataset(
        name, shape, dtype, chunks=(height, width), compression="gzip", shuffle=True
    )

    def compress(values: np.ndarray) -> bytes:
        chunk = np.zeros((height, width), dtype)
        chunk[: values.shape[0], : values.shape[1]] = values
        return isal_zlib.compress(np.ascontiguousarray(chunk.view(np.uint8).reshape(chunk.size, -1).T), 1)

    starts = range(0, shape[1], width)
    with ThreadPoolExecutor(threads) as pool:
        for rows, block in zip(cell_blocks(shape[0]), blocks, strict=True):
            chunks = pool.map(compress, [block[:, start : start + width] for start in starts])
            for start, chunk in zip(starts, chunks, strict=True):
                dataset.id.write_direct_chunk((rows.start, start), chunk)
    return dataset


@dataclass(frozen=True)
class StoredMatrix:
    """A (cells, bins) matrix on disk, indexed like its dataset."""

    dataset: h5py.Dataset

    @property
    def shape(self) -> tuple[int, int]:
        return self.dataset.shape

    def __getitem__(self, index: Any) -> np.ndarray:
        """Whole rows of chunks, over any slice of the bins, are decoded here. HDF5 reads the rest."""
        rows, bins = index if isinstance(index, tuple) else (index, slice(None))
        dataset = self.dataset
        ours = dataset.compression == "gzip" and dataset.shuffle and not dataset.fletcher32
        if not (ours and isinstance(rows, slice) and isinstance(bins, slice) and bins.step is None):
            return dataset[index]
        (height, width), (first, last, _) = dataset.chunks, bins.indices(self.shape[1])
        top, bottom, step = rows.indices(self.shape[0])
        if step != 1 or top % height or bottom <= top or last <= first:
            return dataset[index]

        values = np.empty((bottom - top, last - first), dataset.dtype)
        for row, start in product(range(top, bottom, height), range(first - first % width, last, width)):
            chunk = isal_zlib.decompress(dataset.id.read_direct_chunk((row, start))[1])
            place = values[row - top : row - top + height, max(start - first, 0) : start + width - first]
            planes = np.frombuffer(chunk, np.uint8).reshape(-1, height, width)
            planes = planes[:, : len(place), max(first - start, 0) : last - start]
            for byte, plane in enumerate(planes):
                place.view(np.uint8)[:, byte :: values.itemsize] = plane
        return values

    def select(self, cells: np.ndarray, bins: np.ndarray, threads: int = 1) -> np.ndarray:
        """The cells and bins chosen by two boolean masks."""
        chosen, columns = np.empty((cells.sum(), bins.sum()), self.dataset.dtype), np.flatnonzero(bins)

        def fill(rows: slice) -> None:
            first, block = cells[: rows.start].sum(), self[rows][cells[rows]]
            block.take(columns, axis=1, out=chosen[first : first + len(block)], mode="clip")  # unbuffered

        with ThreadPoolExecutor(min(threads, MAX_READERS)) as pool:
            list(pool.map(fill, cell_blocks(len(cells))))
        return chosen
