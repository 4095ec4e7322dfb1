"""count: fragments per bin, and the fate of every read, for a batch of cells or a region of a library."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from karyoflow.counting.barcodes import Barcodes
from karyoflow.counting.counter import FragmentCounter, Fragments, contig_grid, mixed_barcodes
from karyoflow.counting.fates import COUNTED, DUPLICATE
from karyoflow.errors import InputError
from karyoflow.io.alignments import UNPLACED, open_records, read_header
from karyoflow.io.bins import Bins, read_bins
from karyoflow.io.contigs import some
from karyoflow.io.counts import CountsWriter, Summary, smallest, write_counts
from karyoflow.io.index import find_indexes
from karyoflow.io.plan import NO_TAG, Batch, local_files
from karyoflow.io.records import read_records
from karyoflow.options import Options

BLOCK_FRAGMENTS = 1_000_000  # of a barcoded library, sorted and written at once


def count(
    batch: Batch,
    bins: Path,
    out: Path,
    options: Options,
    *,
    staged: Sequence[Path] | None = None,
    indexes: Sequence[Path] = (),
) -> None:
    """Count one batch of the plan. `staged` and `indexes` are copies of its files, if it cannot see them."""
    genome, files = read_bins(bins), local_files(batch, staged)
    summary = Summary(batch["id"], genome.digest, batch["first_source"], tag=options.barcode_tag)
    with write_counts(out) as writer, TemporaryDirectory(dir=writer.folder) as scratch:
        if batch["region"] is None:
            cells = [[files[place] for place in lanes] for lanes in batch["lanes"]]
            counter = CellCounter(genome, options, Path(scratch))
            writer.add_summary(replace(summary, deduplicated=counter.count_cells(cells, writer)))
        else:
            found = find_indexes(batch["files"], None if staged is None else indexes)
            lanes = dict(zip(files, found, strict=True))
            count_region(lanes, batch["region"], genome, options, Path(scratch), writer, summary)


class CellCounter:
    """Counts files that hold one cell each, a cell on each thread."""

    def __init__(self, bins: Bins, options: Options, scratch: Path) -> None:
        self.bins, self.options, self.scratch = bins, options, scratch
        self.threads = 1  # for each cell
        self.placements: dict[int, np.ndarray] = {}  # by thread
        self.known_grid: tuple[dict[str, int], np.ndarray] | None = None

    def count_cells(self, cells: list[list[Path]], writer: CountsWriter) -> list[bool]:
        """Write the cells' counts, and say which were deduplicated."""
        problems: list[str] = []
        for path in chain.from_iterable(cells):
            try:
                self.grid(read_header(path).contigs, path)
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(*problems)
        self.threads = max(1, self.options.cpus // len(cells))
        pool = ThreadPoolExecutor(self.options.cpus)
        try:
            rows, tallies, deduplicated = zip(
                *pool.map(self.count_cell, range(len(cells)), cells), strict=True
            )
        finally:
            pool.shutdown(cancel_futures=True)
        placements = np.sum(list(self.placements.values()), axis=0)
        writer.add(counts=np.stack(rows), tallies=np.concatenate(tallies), placements=smallest(placements))
        return list(deduplicated)

    def count_cell(self, number: int, lanes: list[Path]) -> tuple[np.ndarray, np.ndarray, bool]:
        if (thread := threading.get_ident()) not in self.placements:
            self.placements[thread] = np.zeros((len(self.bins), 2), np.int64)
        scratch = self.scratch / str(number)
        counter = FragmentCounter(self.bins, self.options, self.placements[thread], scratch, None)
        counts, one = np.zeros(len(self.bins), np.int32), np.int32(1)
        for path in lanes:
            for _, bins in self.count_file(path, counter):
                np.add.at(counts, bins, one)
        for _, bins in counter.duplicates():
            np.subtract.at(counts, bins, one)
            counter.tallies[0, COUNTED] -= len(bins)
            counter.tallies[0, DUPLICATE] += len(bins)
        return smallest(counts), counter.tallies, not all(counter.marked)

    def count_file(self, path: Path, counter: FragmentCounter) -> Iterator[Fragments]:
        tag = self.options.barcode_tag
        with open_records(path, self.threads) as (header, runs):
            batches = read_records(runs, len(header.contigs))
            first = list(islice(batches, 1))
            if first and tag != NO_TAG and (barcodes := mixed_barcodes(first[0], tag)):
                raise InputError(
                    f"{path}: listed as one cell, but its reads have many {tag} barcodes ({some(barcodes)}). "
                    "To split it, give the file itself as --input, or in a samplesheet leave its cell empty "
                    f"and put a list or 'auto' under barcodes. If it is one cell, use --barcode-tag {NO_TAG}."
                )
            yield from counter.count_lane(chain(first, batches), self.grid(header.contigs, path))

    def grid(self, contigs: dict[str, int], path: Path) -> np.ndarray:
        """`contig_grid`, made anew only when the header changes."""
        known = self.known_grid
        if known is None or known[0] is not contigs:
            known = self.known_grid = contigs, contig_grid(self.bins, contigs, path)
        return known[1]


def count_region(
    lanes: dict[Path, Path | None],
    region: list[int],
    bins: Bins,
    options: Options,
    scratch: Path,
    writer: CountsWriter,
    summary: Summary,
) -> None:
    """Count every barcode in one region of a library. `lanes` maps its files to their indexes."""
    headers = {path: read_header(path) for path in lanes}
    grids = {path: contig_grid(bins, header.contigs, path) for path, header in headers.items()}
    barcodes = Barcodes(options.barcode_tag)
    counter = FragmentCounter(bins, options, np.zeros((len(bins), 2), np.int64), scratch / "spool", barcodes)
    is_indexed = all(lanes.values())
    number, n_regions = region

    def fragments() -> Iterator[Fragments]:
        for path, index in lanes.items():
            names = np.array([*headers[path].contigs, UNPLACED])
            contigs = names[contig_regions(grids[path], bins, n_regions if is_indexed else 1) == number]
            if not len(contigs):
                yield from counter.count_lane([], grids[path])
                continue
            with open_records(path, options.cpus, index if is_indexed else None, contigs.tolist()) as (
                _,
                runs,
            ):
                yield from counter.count_lane(read_records(runs, len(names) - 1), grids[path])

    for group, blocks in (("fragments", fragments()), ("duplicates", counter.duplicates())):
        for block in joined(blocks):
            writer.add_entries(group, *block)
    tallies = smallest(counter.tallies[: barcodes.count])
    writer.add(tallies=tallies, placements=smallest(counter.placements), **barcodes.arrays())
    listed = sorted({cell for header in headers.values() for cell in header.cells})
    writer.add_summary(replace(summary, marked=counter.marked, is_indexed=is_indexed, header_cells=listed))


def contig_regions(grid: np.ndarray, bins: Bins, n_regions: int) -> np.ndarray:
    """The region of each row of a `contig_grid`: runs of about equal length, the last with all unbinned.

    Regions end only between contigs, so no pair of duplicates is parted.
    """
    first_bin, length = grid.T
    middle = first_bin + length // bins.size // 2
    return np.where(length > 0, middle * n_regions // len(bins), n_regions - 1)


def joined(blocks: Iterable[Fragments]) -> Iterator[np.ndarray]:
    """Small blocks joined into (2, fragments) arrays of about BLOCK_FRAGMENTS."""
    held, n_held = [], 0
    for cells, bins in blocks:
        held.append(np.stack((cells, bins)))
        n_held += len(bins)
        if n_held >= BLOCK_FRAGMENTS:
            yield np.hstack(held)
            held, n_held = [], 0
    if n_held:
        yield np.hstack(held)
