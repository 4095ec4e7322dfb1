"""Parts: HDF5 files laid out like the result, each holding only what one stage adds.

Several parts read as one sample, in which later parts override earlier ones column by column and key by
key. The result file is itself a part.
"""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import h5py
import numpy as np
import pandas as pd
from anndata.io import read_elem, write_elem
from isal import isal_zlib
from numpy.typing import DTypeLike

from karyoflow.errors import InputError
from karyoflow.io.atomic import atomic
from karyoflow.io.hdf5 import create_hdf5

BLOCK_CELLS = 64  # a block of float32 at 155,000 bins is 40 MB
CHUNK_BINS = 8192  # a region of every cell is read without the rest of the genome


def cell_blocks(n_cells: int) -> list[slice]:
    """The blocks of rows in which matrices are written, and are best read."""
    return [slice(first, min(first + BLOCK_CELLS, n_cells)) for first in range(0, n_cells, BLOCK_CELLS)]


def matrix_key(name: str) -> str:
    return name if name == "X" else f"layers/{name}"


class Parts:
    """One sample, read from its parts. Matrices stay on disk until they are sliced."""

    def __init__(self, *paths: Path) -> None:
        with ExitStack() as stack:
            try:
                self._files = [stack.enter_context(h5py.File(path, locking=False)) for path in paths]
            except OSError as error:
                names = ", ".join(map(str, paths))
                raise InputError(f"{names}: expected files written by karyoflow. {error}") from error
            self._open = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def _each(self, slot: str) -> list[Any]:
        return [read_elem(file[slot]) for file in self._files if slot in file]

    def _table(self, slot: str) -> pd.DataFrame:
        tables = self._each(slot)
        columns = {name: table[name].array for table in tables for name in table}
        return pd.DataFrame(columns, index=tables[0].index)

    def _mapping(self, slot: str) -> dict[str, Any]:
        return {key: value for mapping in self._each(slot) for key, value in mapping.items()}

    @cached_property
    def obs(self) -> pd.DataFrame:
        return self._table("obs")

    @cached_property
    def var(self) -> pd.DataFrame:
        return self._table("var")

    @cached_property
    def obsm(self) -> dict[str, np.ndarray]:
        return self._mapping("obsm")

    @cached_property
    def varm(self) -> dict[str, np.ndarray]:
        return self._mapping("varm")

    @cached_property
    def uns(self) -> dict[str, Any]:
        return self._mapping("uns")

    @cached_property
    def layers(self) -> dict[str, h5py.Dataset]:
        """Name to (cells, bins) matrix on disk."""
        return {name: layer for file in self._files for name, layer in file.get("layers", {}).items()}

    @cached_property
    def X(self) -> h5py.Dataset:
        """Raw counts on disk, (cells, bins)."""
        return next(file["X"] for file in self._files if "X" in file)

    def counts(self, cells: np.ndarray, bins: np.ndarray) -> np.ndarray:
        """Raw counts of the cells and bins chosen by two boolean masks, as uint16 where they fit."""
        chosen = np.empty((cells.sum(), bins.sum()), np.uint16)
        for rows in cell_blocks(len(cells)):
            block = self.X[rows][cells[rows]].compress(bins, axis=1)
            if block.max(initial=0) > np.iinfo(chosen.dtype).max:
                chosen = chosen.astype(np.uint32)
            first = cells[: rows.start].sum()
            chosen[first : first + len(block)] = block
        return chosen


class PartWriter:
    """An open part."""

    def __init__(self, file: h5py.File, threads: int) -> None:
        self.file = file
        self.threads = threads

    def add(self, **slots: pd.DataFrame | Mapping[str, Any]) -> None:
        """Write any of `obs`, `var`, `obsm`, `varm` and `uns`."""
        for slot, content in slots.items():
            write_elem(self.file, slot, content)

    def add_matrix(
        self, name: str, shape: tuple[int, int], dtype: DTypeLike, blocks: Iterable[np.ndarray]
    ) -> None:
        """Write `X` or a layer from one array for each of `cell_blocks(shape[0])`.

        The chunks are ordinary shuffled gzip, made with ISA-L because HDF5's own filter is slow and serial.
        """
        height, width = min(BLOCK_CELLS, shape[0]), min(CHUNK_BINS, shape[1])
        dataset = self.file.create_dataset(
            matrix_key(name), shape, dtype, chunks=(height, width), compression="gzip", shuffle=True
        )
        dataset.attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})

        def compress(values: np.ndarray) -> bytes:
            chunk = np.zeros((height, width), dtype)
            chunk[: values.shape[0], : values.shape[1]] = values
            planes = np.ascontiguousarray(chunk.view(np.uint8).reshape(chunk.size, -1).T)
            return isal_zlib.compress(planes, 1)

        starts = range(0, shape[1], width)
        with ThreadPoolExecutor(self.threads) as pool:
            for rows, block in zip(cell_blocks(shape[0]), blocks, strict=True):
                chunks = pool.map(compress, [block[:, start : start + width] for start in starts])
                for start, chunk in zip(starts, chunks, strict=True):
                    dataset.id.write_direct_chunk((rows.start, start), chunk)


@contextmanager
def write_part(path: Path, threads: int = 1) -> Iterator[PartWriter]:
    """Open a part, which appears at `path` once it is complete."""
    with atomic(path) as draft, create_hdf5(draft) as file:
        yield PartWriter(file, threads)
