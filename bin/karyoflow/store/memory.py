"""Building and rearranging a sample's counts, (cells, bins), which fit into memory once but not twice."""

from itertools import pairwise
from typing import IO

import numpy as np

from karyoflow.store.chunks import cell_blocks


def stack(blocks: list[np.ndarray]) -> np.ndarray:
    """Join blocks of cells, emptying `blocks` on the way so that the counts are in memory only once."""
    dtype = np.result_type(np.uint16, *{block.dtype for block in blocks})
    if len(blocks) == 1:
        return blocks.pop().astype(dtype, copy=False)
    matrix, row = np.empty((sum(map(len, blocks)), blocks[0].shape[1]), dtype), 0
    while blocks:
        block = blocks.pop(0)
        matrix[row : row + len(block)] = block
        row += len(block)
    return matrix


class ColumnBlocks:
    """Blocks of bins. They wait in `file`, because the matrix takes all its memory with the first of them."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.cells = file, 0
        self.edges = [0]
        self.dtypes: set[np.dtype] = set()

    def append(self, block: np.ndarray) -> None:
        np.save(self.file, block)
        self.cells = len(block)
        self.edges.append(self.edges[-1] + block.shape[1])
        self.dtypes.add(block.dtype)

    def joined(self) -> np.ndarray:
        matrix = np.empty((self.cells, self.edges[-1]), np.result_type(np.uint16, *self.dtypes))
        self.file.seek(0)
        for first, stop in pairwise(self.edges):
            matrix[:, first:stop] = np.load(self.file)
        return matrix


def take_bins(counts: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """`counts[:, bins]` for distinct `bins`, in the memory of `counts`, which are consumed."""
    if np.array_equal(bins, np.arange(counts.shape[1])):
        return counts
    taken = counts.reshape(-1)[: len(counts) * len(bins)].reshape(len(counts), len(bins))
    for rows in cell_blocks(len(counts)):
        taken[rows] = counts[rows].take(bins, axis=1)
    return taken
