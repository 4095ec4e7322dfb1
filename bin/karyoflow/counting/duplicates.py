"""Finding the duplicates that a file does not mark, in any record order and in bounded memory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

FRAGMENT = np.dtype([("key", np.uint64), ("bin", np.int32), ("lane", np.int32)])
CELL_SHIFT = 41  # a key is the cell, 40 bits for the 5' end's place in the genome, and the strand
HELD_FRAGMENTS = 2_000_000  # 32 MB, and a few times that to sort; more go to disk
PARTITION_BITS = 9  # four billion fragments leave 130 MB in each partition
SCATTER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio spreads near keys far apart


class Spool:
    """Fragments by cell, 5' end and strand. `folder` takes those that do not fit in memory."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.held: list[np.ndarray] = []
        self.n_held = 0

    def add(
        self, lane: int, cell: np.ndarray, end: np.ndarray, reverse: np.ndarray, bins: np.ndarray
    ) -> None:
        fragments = np.empty(len(bins), FRAGMENT)
        fragments["key"] = cell.astype(np.int64) << CELL_SHIFT | end << 1 | reverse
        fragments["bin"], fragments["lane"] = bins, lane
        self.held.append(fragments)
        self.n_held += len(fragments)
        if self.n_held >= HELD_FRAGMENTS:
            self.spill()

    def take_held(self) -> np.ndarray:
        fragments = np.frombuffer(b"".join(part.data for part in self.held), FRAGMENT)
        self.held, self.n_held = [], 0
        return fragments

    def spill(self) -> None:
        """Append the held fragments to files chosen by key, so that equal keys meet in one file."""
        fragments = self.take_held()
        partition = (fragments["key"] * SCATTER >> 64 - PARTITION_BITS).astype(np.uint16)
        edges = np.cumsum(np.bincount(partition))[:-1]
        self.folder.mkdir(exist_ok=True)
        for number, part in enumerate(np.split(fragments.take(np.argsort(partition, kind="stable")), edges)):
            with (self.folder / str(number)).open("ab") as file:
                file.write(part.data)

    def partitions(self) -> Iterator[np.ndarray]:
        if not self.folder.exists():
            yield self.take_held()
            return
        self.spill()
        for file in sorted(self.folder.iterdir()):
            yield np.fromfile(file, FRAGMENT)
            file.unlink()

    def duplicates(self, lanes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Blocks of the cells and bins of the fragments to drop, among the lanes of a boolean mask.

        Of equal fragments the leftmost stays, which no order of the records can change.
        """
        for fragments in self.partitions():
            chosen = lanes[fragments["lane"]]
            keys, bins = fragments["key"][chosen], fragments["bin"][chosen]
            order = np.argsort(keys)
            same = np.diff(keys[order]) == 0
            if same.any():
                shared = order[np.append(same, False) | np.append(False, same)]
                shared = shared[np.lexsort((bins[shared], keys[shared]))]
                dropped = shared[1:][np.diff(keys[shared]) == 0]
                yield (keys[dropped] >> CELL_SHIFT).astype(np.int32), bins[dropped]
