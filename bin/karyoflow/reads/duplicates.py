"""Finding the duplicates that a file does not mark, in any record order and in bounded memory."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

# `key` is a fragment's cell, 5' end and strand. `pair` and `size` say where both mates lie, if it has two.
FRAGMENT = np.dtype([("key", "i8"), ("pair", "i8"), ("bin", "i4"), ("size", "u2"), ("lane", "u2")])
# Where alleles are counted, a hash of the name ties the bases of both mates to their fragment.
NAMED_FRAGMENT = np.dtype([*FRAGMENT.descr, ("name", "i8")])
CELL_SHIFT = 41  # below it, 40 bits for the place in the genome and one for the strand
HELD_FRAGMENTS = 1_000_000  # 24 MB, and a few times that to sort; more go to disk
PARTITION_BITS = 9  # four billion fragments leave 190 MB in each partition
SCATTER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio spreads near keys far apart


def fragment_key(cell: np.ndarray, place: np.ndarray, reverse: np.ndarray | bool = False) -> np.ndarray:
    return cell.astype(np.int64) << CELL_SHIFT | place << 1 | reverse


class Spool:
    """Fragments, or other entries, to be compared by key. `folder` takes those that do not fit in memory."""

    def __init__(self, folder: Path, dtype: np.dtype, partition_bits: int | None = None) -> None:
        self.folder, self.dtype, self.partition_bits = folder, dtype, partition_bits or PARTITION_BITS
        self.held: list[np.ndarray] = []
        self.n_held = 0

    def add(self, fragments: np.ndarray) -> None:
        self.held.append(fragments)
        self.n_held += len(fragments)
        if self.n_held >= HELD_FRAGMENTS:
            self.spill()

    def take_held(self) -> np.ndarray:
        fragments = np.frombuffer(b"".join(part.data for part in self.held), self.dtype)
        self.held, self.n_held = [], 0
        return fragments

    def spill(self) -> None:
        """Append the held fragments to files chosen by key, so that equal keys meet in one file."""
        fragments = self.take_held()
        scattered = fragments["key"].view(np.uint64) * SCATTER
        scattered >>= 64 - self.partition_bits
        partition = scattered.astype(np.min_scalar_type(2**self.partition_bits - 1))  # One byte sorts faster.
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
            yield np.fromfile(file, self.dtype)
            file.unlink()


def find_duplicates(
    spool: Spool, lanes: np.ndarray, keep: Callable[[np.ndarray], None] | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of the cells and bins of the fragments to drop, among the lanes of a boolean mask.

    First go those that share a 5' end and strand. Then go pairs whose mates lie at the same two positions:
    copies of one molecule with read 1 at opposite ends. `keep` is given the fragments that remain.
    """
    pairs = Spool(spool.folder.with_suffix(".pairs"), spool.dtype)
    for partition in spool.partitions():
        fragments = partition.compress(lanes[partition["lane"]])
        dropped = repeats(fragments, ["key"])
        yield cells_and_bins(fragments.compress(dropped))
        kept = fragments.compress(~dropped & (fragments["size"] > 0))
        kept["key"] = kept["pair"]
        pairs.add(kept)
        if keep:
            keep(fragments.compress(~dropped & (fragments["size"] == 0)))
    for fragments in pairs.partitions():
        dropped = repeats(fragments, ["key", "size"])
        yield cells_and_bins(fragments.compress(dropped))
        if keep:
            keep(fragments.compress(~dropped))


def repeats(fragments: np.ndarray, fields: list[str]) -> np.ndarray:
    """A mask of all but the leftmost of the fragments that are equal in `fields`, whatever their order."""
    keys = fragments["key"].copy()
    order = np.argsort(keys)
    same = np.flatnonzero(np.diff(keys[order]) == 0)
    rows = order[np.union1d(same, same + 1)]  # few share a key, and only they need the slower sort
    shared = fragments.take(rows)
    ties = ["bin", "pair", "size", *(["name", "lane"] if fragments.dtype == NAMED_FRAGMENT else [])]
    order = np.lexsort([shared[field] for field in reversed([*fields, *ties])])
    is_repeat = np.all([np.diff(shared[field][order]) == 0 for field in fields], axis=0)
    mask = np.zeros(len(fragments), bool)
    mask[rows[order][1:][is_repeat]] = True
    return mask


def cells_and_bins(fragments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (fragments["key"] >> CELL_SHIFT).astype(np.int32), fragments["bin"]
