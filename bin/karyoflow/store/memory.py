"""Building and rearranging a sample's counts, (cells, bins), which fit into memory once but not twice."""

from itertools import pairwise

import numpy as np
from isal import isal_zlib

from karyoflow.store.chunks import cell_blocks

UNCOMPRESSED_COUNTS = 320_000_000  # Up to 2,000 cells at 20 kb, the memory is not worth the time.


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
    """Blocks of bins. Most of a large matrix waits compressed, as joining takes all its memory at once."""

    def __init__(self) -> None:
        self.blocks: list[np.ndarray | bytes] = []
        self.dtypes: list[np.dtype] = []
        self.edges, self.cells = [0], 0

    def append(self, block: np.ndarray) -> None:
        self.cells = len(block)
        self.edges.append(self.edges[-1] + block.shape[1])
        self.dtypes.append(block.dtype)
        is_early = self.cells * self.edges[-1] <= UNCOMPRESSED_COUNTS
        self.blocks.append(block if is_early else isal_zlib.compress(block.tobytes(), 0))

    def joined(self) -> np.ndarray:
        matrix = np.empty((self.cells, self.edges[-1]), np.result_type(np.uint16, *set(self.dtypes)))
        for block, dtype, (first, stop) in zip(self.blocks, self.dtypes, pairwise(self.edges), strict=True):
            values = np.frombuffer(isal_zlib.decompress(block), dtype) if isinstance(block, bytes) else block
            matrix[:, first:stop] = values.reshape(self.cells, stop - first)
        return matrix


def take_bins(counts: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """`counts[:, bins]` for distinct `bins`, in the memory of `counts`, which are consumed."""
    if np.array_equal(bins, np.arange(counts.shape[1])):
        return counts
    taken = counts.reshape(-1)[: len(counts) * len(bins)].reshape(len(counts), len(bins))
    for rows in cell_blocks(len(counts)):
        taken[rows] = counts[rows].take(bins, axis=1)
    return taken
