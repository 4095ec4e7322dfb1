"""Matrices in HDF5 as ordinary shuffled gzip chunks, coded with ISA-L.

Any HDF5 reader opens them. HDF5's own filter takes two to three times as long to read them, and holds a
global lock.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import h5py
import numpy as np
from isal import isal_zlib
from numpy.typing import DTypeLike

BLOCK_CELLS = 64  # A block of float32 at 155,000 bins is 40 MB.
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
        """One of `cell_blocks`, over any slice of the bins, is decoded here. HDF5 reads the rest."""
        rows, bins = index if isinstance(index, tuple) else (index, slice(None))
        dataset = self.dataset
        ours = dataset.compression == "gzip" and dataset.shuffle and not dataset.fletcher32
        if not (ours and isinstance(rows, slice) and isinstance(bins, slice) and bins.step is None):
            return dataset[index]
        (height, width), (first, last, _) = dataset.chunks, bins.indices(self.shape[1])
        top, bottom, step = rows.indices(self.shape[0])
        if step != 1 or top % height or not 0 < bottom - top <= height or last <= first:
            return dataset[index]

        starts = range(first - first % width, last, width)
        block = np.empty((height, len(starts), width), dataset.dtype)
        for place, start in enumerate(starts):
            chunk = isal_zlib.decompress(dataset.id.read_direct_chunk((top, start))[1])
            for byte, plane in enumerate(np.frombuffer(chunk, np.uint8).reshape(-1, height, width)):
                block.view(np.uint8)[:, place, byte :: block.itemsize] = plane
        return block.reshape(height, -1)[: bottom - top, first - starts[0] : last - starts[0]]
