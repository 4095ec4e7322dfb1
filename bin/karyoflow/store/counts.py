"""What a counting task hands to `assemble`: an .npz file that is written and read piece by piece."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np

from karyoflow.errors import InputError
from karyoflow.store.atomic import atomic

CELL_BITS = 23  # An entry's key is its bin, then this many bits for its cell.
ALLELES, ALLELE_DUPLICATES = "alleles", "allele_duplicates"  # The second group is a part of the first.


@dataclass(frozen=True)
class TaskSummary:
    batch: str
    bins: str  # their digest
    first_source: int
    deduplicated: list[bool] = field(default_factory=list)  # for each cell of a batch of cells
    marked: list[bool] = field(default_factory=list)  # for each lane of a region: it marks duplicates
    is_indexed: bool = False  # if not, the first region holds the whole library
    header_cells: list[str] = field(default_factory=list)
    tag: str = ""
    sites: str = ""  # their digest, if alleles were counted
    bases: dict[str, int] = field(default_factory=dict)  # at the sites: of "alleles", or "foreign" to both


def smallest(values: np.ndarray) -> np.ndarray:
    """Non-negative integers in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))


class CountsWriter:
    def __init__(self, archive: ZipFile, folder: Path) -> None:
        self.archive = archive
        self.folder = folder  # for scratch files; it goes when the file is done
        self.blocks = 0
        self.lock = threading.Lock()

    def add(self, **arrays: np.ndarray) -> None:
        for name, array in arrays.items():
            with self.archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array)

    def add_summary(self, summary: TaskSummary) -> None:
        self.add(summary=np.frombuffer(json.dumps(vars(summary)).encode(), np.uint8))

    def add_entries(self, group: str, cells: np.ndarray, bins: np.ndarray) -> None:
        """Add one block of fragments to a sparse matrix."""
        keys, counts = np.unique(bins.astype(np.int64) << CELL_BITS | cells, return_counts=True)
        name = f"{group}/{self.blocks}"
        self.add(**{f"{name}/first": keys[:1], f"{name}/steps": smallest(np.diff(keys))})
        self.add(**{f"{name}/counts": smallest(counts)})
        self.blocks += 1

    def add_alleles(self, group: str, cells: np.ndarray, columns: np.ndarray) -> None:
        """Add a read for each cell and column of `AlleleCounts`. Several threads may call this."""
        if not len(cells):
            return
        keys, reads = np.unique(cells.astype(np.int64) << 32 | columns, return_counts=True)
        fields = {"cell": smallest(keys >> 32), "column": keys.astype(np.int32), "reads": smallest(reads)}
        entries = np.rec.fromarrays(list(fields.values()), [(name, fields[name].dtype) for name in fields])
        with self.lock:
            self.add(**{f"{group}/{self.blocks}": entries})
            self.blocks += 1


@contextmanager
def write_counts(path: Path) -> Iterator[CountsWriter]:
    with atomic(path) as draft, ZipFile(draft, "w") as archive:
        yield CountsWriter(archive, draft.parent)


class Counts:
    """One task's file. It is open only while it is read, because a sample may have thousands."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.summary = TaskSummary(**json.loads(self["summary"].tobytes()))

    @contextmanager
    def open(self) -> Iterator[np.lib.npyio.NpzFile]:
        try:
            with np.load(self.path) as stored:
                yield stored
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise InputError(f"{self.path}: not a whole output of count. Delete it and run again.") from error

    def __getitem__(self, name: str) -> np.ndarray:
        with self.open() as stored:
            return stored[name]

    def alleles(self, group: str) -> Iterator[np.ndarray]:
        """Blocks of entries with `cell`, `column` and `reads`."""
        with self.open() as stored:
            yield from (stored[member] for member in stored.files if member.startswith(f"{group}/"))

    def entries(self, group: str) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Blocks of cells, bins and counts. Within a block, no cell has a bin twice."""
        with self.open() as stored:
            for member in stored.files:
                name, _, array = member.rpartition("/")
                if name.startswith(f"{group}/") and array == "counts":
                    keys = np.concatenate(
                        [stored[f"{name}/first"], stored[f"{name}/steps"]], dtype=np.int64, casting="unsafe"
                    )
                    np.cumsum(keys, out=keys)
                    yield keys & (1 << CELL_BITS) - 1, keys >> CELL_BITS, stored[member]
