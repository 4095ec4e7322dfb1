"""Parts: HDF5 files laid out like the result, each holding only what one stage adds.

Several parts read as one sample, in which later parts override earlier ones column by column and key by
key. The result file is itself a part.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import h5py
import numpy as np
import pandas as pd
from anndata import settings
from anndata.io import read_elem, write_elem
from numpy.typing import DTypeLike
from scipy import sparse

from karyoflow.errors import InputError
from karyoflow.store.alleles import COUNTS, SITES, AlleleCounts
from karyoflow.store.atomic import atomic
from karyoflow.store.chunks import StoredMatrix, write_matrix
from karyoflow.store.hdf5 import create_hdf5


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
        """Without the allele counts, which are large and have a reader of their own."""
        stored = {key: value for file in self._files for key, value in file.get(slot, {}).items()}
        return {key: read_elem(value) for key, value in stored.items() if key not in (COUNTS, SITES)}

    @cached_property
    def stored_alleles(self) -> dict[str, h5py.Group]:
        """The allele counts and their sites on disk, by their paths. Empty if the sample has no SNPs."""
        paths = (f"obsm/{COUNTS}", f"uns/{SITES}")
        return {path: file[path] for file in self._files for path in paths if path in file}

    def allele_sizes(self) -> tuple[int, int]:
        """The numbers of stored allele counts and of their sites, without reading either."""
        if not self.stored_alleles:
            return 0, 0
        counts, sites = self.stored_alleles.values()
        return len(counts["data"]), len(sites["position"])

    def allele_counts(self) -> AlleleCounts | None:
        """None if the sample has no SNPs."""
        if not self.stored_alleles:
            return None
        counts, sites = map(read_elem, self.stored_alleles.values())
        return AlleleCounts(sites, sparse.csr_array(counts))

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
    def layers(self) -> dict[str, StoredMatrix]:
        """Name to (cells, bins) matrix on disk."""
        return {
            name: StoredMatrix(layer)
            for file in self._files
            for name, layer in file.get("layers", {}).items()
        }

    @cached_property
    def X(self) -> StoredMatrix:
        """Raw counts on disk, (cells, bins)."""
        return next(StoredMatrix(file["X"]) for file in self._files if "X" in file)

    def counts(self, cells: np.ndarray, bins: np.ndarray, threads: int = 1) -> np.ndarray:
        """Raw counts of the cells and bins chosen by two boolean masks, as uint16 where they fit."""
        counts = self.X.select(cells, bins, threads)
        return counts.astype(np.result_type(np.uint16, np.min_scalar_type(counts.max(initial=0))), copy=False)


class PartWriter:
    """An open part."""

    def __init__(self, file: h5py.File, threads: int) -> None:
        self.file = file
        self.threads = threads

    def add(self, **slots: pd.DataFrame | Mapping[str, Any]) -> None:
        """Write any of `obs`, `var`, `obsm`, `varm` and `uns`."""
        for slot, content in slots.items():
            write_elem(self.file, slot, content)

    def add_allele_counts(self, alleles: AlleleCounts) -> None:
        """Call this after `add`, which replaces `obsm` and `uns`."""
        write_elem(self.file.require_group("obsm"), COUNTS, alleles.counts)
        write_elem(self.file.require_group("uns"), SITES, alleles.sites)

    def add_matrix(
        self, name: str, shape: tuple[int, int], dtype: DTypeLike, blocks: Iterable[np.ndarray]
    ) -> None:
        """Write `X` or a layer, from one array for each of `cell_blocks(shape[0])`."""
        key = name if name == "X" else f"layers/{name}"
        dataset = write_matrix(self.file, key, shape, dtype, blocks, self.threads)
        dataset.attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})


@contextmanager
def write_part(path: Path, threads: int = 1) -> Iterator[PartWriter]:
    """Open a part, which appears at `path` once it is complete."""
    # A column of text is one dataset in this format. By default it would be a group, with a mask.
    plain_text = settings.override(allow_write_nullable_strings=False)
    with plain_text, atomic(path) as draft, create_hdf5(draft) as file:
        yield PartWriter(file, threads)
