"""Counting a batch of files that hold one cell each."""

import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import some
from karyoflow.options import Options
from karyoflow.reads.alleles import SiteIndex
from karyoflow.reads.bam.alignments import Fields, open_records, read_header
from karyoflow.reads.bam.records import Records, read_records
from karyoflow.reads.bam.reference import is_cram, prepare_reference
from karyoflow.reads.counter import FragmentCounter, Fragments, contig_grid, mixed_barcodes, refuse_repeats
from karyoflow.reads.fates import COUNTED, DUPLICATE
from karyoflow.store.counts import CountsWriter, TaskSummary, smallest
from karyoflow.store.plan import NO_TAG


class CellCounter:
    """Counts files that hold one cell each, a cell on each thread."""

    def __init__(self, bins: Bins, options: Options, scratch: Path, sites: SiteIndex | None) -> None:
        self.bins, self.options, self.scratch, self.sites = bins, options, scratch, sites
        self.reference: Path | None = None  # for the bases of CRAM files
        self.threads = 1  # for each cell
        self.placements: dict[int, np.ndarray] = {}  # by thread
        self.known_grid: tuple[dict[str, int], np.ndarray] | None = None

    def count_cells(self, cells: list[list[Path]], writer: CountsWriter, summary: TaskSummary) -> None:
        refuse_repeats(chain.from_iterable(cells))
        problems: list[str] = []
        for path in chain.from_iterable(cells):
            try:
                self.grid(read_header(path).contigs, path)
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(*problems)
        if self.sites:
            self.reference = prepare_reference(self.options.fasta, chain.from_iterable(cells), self.scratch)
        self.threads = max(1, self.options.cpus // len(cells))
        pool = ThreadPoolExecutor(self.options.cpus)
        try:
            rows, tallies, copies, deduplicated, bases = zip(
                *pool.map(partial(self.count_cell, writer), range(len(cells)), cells), strict=True
            )
        finally:
            pool.shutdown(cancel_futures=True)
        placements = np.sum(list(self.placements.values()), axis=0)
        writer.add(counts=np.stack(rows), tallies=np.concatenate(tallies), placements=smallest(placements))
        writer.add(copies=np.concatenate(copies))
        writer.add_summary(replace(summary, deduplicated=list(deduplicated), bases=sum(bases, Counter())))

    def count_cell(
        self, writer: CountsWriter, number: int, lanes: list[Path]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, bool, Counter[str]]:
        """A cell's counts, fates and copies, whether it was deduplicated, and the totals of its alleles."""
        if (thread := threading.get_ident()) not in self.placements:
            self.placements[thread] = np.zeros((len(self.bins), 2), np.int64)
        scratch = self.scratch / str(number)
        counter = FragmentCounter(self.bins, self.options, self.placements[thread], scratch, None, self.sites)
        counts, one = np.zeros(len(self.bins), np.int32), np.int32(1)
        for path in lanes:
            for _, bins in self.count_file(path, counter):
                np.add.at(counts, bins, one)
        for _, bins in counter.duplicates():
            np.subtract.at(counts, bins, one)
            counter.tallies[0, COUNTED] -= len(bins)
            counter.tallies[0, DUPLICATE] += len(bins)
        return (
            smallest(counts),
            counter.tallies,
            counter.copies.tallies(1),
            not all(counter.marked),
            counter.write_alleles(writer, number),
        )

    def count_file(self, path: Path, counter: FragmentCounter) -> Iterator[Fragments]:
        opened = open_records(path, self.threads, reference=self.reference, fields=Fields.PLACE)
        with opened as (header, runs):
            batches = read_records(runs, len(header.contigs))
            first = list(islice(batches, 1))
            if first and self.options.barcode_tag != NO_TAG:
                self.refuse_barcoded(path, first_with_tags(path) if is_cram(path) else first[0])
            yield from counter.count_lane(chain(first, batches), self.grid(header.contigs, path))

    def refuse_barcoded(self, path: Path, records: Records) -> None:
        tag = self.options.barcode_tag
        if barcodes := mixed_barcodes(records, tag):
            raise InputError(
                f"{path}: listed as one cell, but its reads have many {tag} barcodes ({some(barcodes)}). "
                "To split it, give the file itself as --input, or in a samplesheet leave its cell empty "
                f"and put a list or 'auto' under barcodes. If it is one cell, use --barcode-tag {NO_TAG}."
            )

    def grid(self, contigs: dict[str, int], path: Path) -> np.ndarray:
        """`contig_grid`, made anew only when the header changes."""
        known = self.known_grid
        if known is None or known[0] is not contigs:
            known = self.known_grid = contigs, contig_grid(self.bins, contigs, path)
        return known[1]


def first_with_tags(path: Path) -> Records:
    """The first records of a CRAM file, whose others are decoded without their tags."""
    with open_records(path) as (header, runs):
        return next(read_records(runs, len(header.contigs)))
