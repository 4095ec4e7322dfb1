"""Building and rearranging a sample's counts, (cells, bins), which fit into memory once but not twice."""

import numpy as np
from isal import isal_zlib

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
    """Blocks of bins. They wait compressed, since the matrix takes all its memory with the first of them."""

    def __init__(self) -> None:
        self.blocks: list[tuple[bytes, np.dtype, tuple[int, ...]]] = []

    def append(self, block: np.ndarray) -> None:
        self.blocks.append((isal_zlib.compress(block.tobytes(), 0), block.dtype, block.shape))

    def joined(self) -> np.ndarray:
        packed, dtypes, shapes = zip(*self.blocks, strict=True)
        edges = np.cumsum([0, *(bins for _, bins in shapes)])
        matrix = np.empty((shapes[0][0], edges[-1]), np.result_type(np.uint16, *set(dtypes)))
        for index, block in enumerate(map(isal_zlib.decompress, packed)):
            matrix[:, edges[index] : edges[index + 1]] = np.ndarray(shapes[index], dtypes[index], block)
        return matrix


def take_bins(counts: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """`counts[:, bins]` for distinct `bins`, in the memory of `counts`, which are consumed."""
    if np.array_equal(bins, np.arange(counts.shape[1])):
        return counts
    taken = counts.reshape(-1)[: len(counts) * len(bins)].reshape(len(counts), len(bins))
    for rows in cell_blocks(len(counts)):
        taken[rows] = counts[rows].take(bins, axis=1)
    return taken
