"""Counting one region of a barcoded library."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from karyoflow.genome.bins import Bins
from karyoflow.options import Options
from karyoflow.reads.alleles import SiteIndex
from karyoflow.reads.bam.alignments import UNPLACED, open_records, read_header, trusted_index
from karyoflow.reads.bam.records import read_records
from karyoflow.reads.bam.reference import prepare_reference
from karyoflow.reads.barcodes import Barcodes
from karyoflow.reads.counter import FragmentCounter, Fragments, contig_grid, refuse_repeats
from karyoflow.store.counts import CountsWriter, TaskSummary, smallest

BLOCK_FRAGMENTS = 1_000_000  # of a barcoded library, sorted and written at once


def count_region(
    lanes: dict[Path, Path | None],
    region: list[int],
    bins: Bins,
    options: Options,
    scratch: Path,
    writer: CountsWriter,
    summary: TaskSummary,
    sites: SiteIndex | None,
) -> None:
    """Count every barcode in one region of a library. `lanes` maps its files to their indexes."""
    refuse_repeats(lanes)
    headers = {path: read_header(path) for path in lanes}
    grids = {path: contig_grid(bins, header.contigs, path) for path, header in headers.items()}
    barcodes = Barcodes(options.barcode_tag)
    counter = FragmentCounter(
        bins, options, np.zeros((len(bins), 2), np.int64), scratch / "spool", barcodes, sites
    )
    reference = prepare_reference(options.fasta, lanes, scratch) if sites else None
    is_indexed = all(lanes.values())
    number, n_regions = region

    def fragments() -> Iterator[Fragments]:
        for path, index in lanes.items():
            names = np.array([*headers[path].contigs, UNPLACED])
            contigs = names[contig_regions(grids[path], bins, n_regions if is_indexed else 1) == number]
            if not len(contigs):
                yield from counter.count_lane([], grids[path])
                continue
            trusted = trusted_index(path, index, scratch) if index and is_indexed else None
            with open_records(path, options.cpus, trusted, contigs.tolist(), reference) as (_, runs):
                yield from counter.count_lane(read_records(runs, len(names) - 1), grids[path])

    for group, blocks in (("fragments", fragments()), ("duplicates", counter.duplicates())):
        for block in joined(blocks):
            writer.add_entries(group, *block)
    summary = replace(summary, bases=counter.write_alleles(writer))
    tallies = smallest(counter.tallies[: barcodes.count])
    writer.add(tallies=tallies, placements=smallest(counter.placements), **barcodes.arrays())
    writer.add(copies=smallest(counter.copies.tallies(barcodes.count)))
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
