"""Sending every record of a sample to the file of its cell's group."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from karyoflow.progress import track
from karyoflow.reads.bam.alignments import Fields, open_records
from karyoflow.reads.bam.records import Records, read_records
from karyoflow.reads.bam.reference import prepare_reference
from karyoflow.reads.barcodes import barcode_codes
from karyoflow.reads.cells import barcode_hash
from karyoflow.reads.splitting.headers import SharedHeader
from karyoflow.reads.splitting.read_groups import ReadGroups
from karyoflow.reads.splitting.writer import Write, bam_writer, index_suffix

OPEN_OUTPUTS = 32  # A barcoded file is read once for so many groups. Each has a process of about 30 MB.
SORTING_BYTES = 1 << 31  # The open outputs share this, and sort the rest on disk.
LEAST_SORTING_BYTES = 1 << 24  # for each thread


@dataclass(frozen=True)
class CellFile:
    """A file, and whose reads it holds. Cells are numbers."""

    path: Path
    cell: int  # the cell of every read, apart from those with one of `barcodes`
    barcodes: dict[str, int]


class Splitter:
    """`cells` has a row for each cell: its `name`, its `group`, and about how many `reads` it has.

    One input is open at a time, so there may be any number of them.
    """

    def __init__(
        self,
        files: list[CellFile],
        cells: pd.DataFrame,
        tag: str,
        fasta: Path | None,
        scratch: Path,
        cpus: int,
    ) -> None:
        self.files, self.cells, self.tag, self.scratch, self.cpus = files, cells, tag, scratch, cpus
        self.header = SharedHeader([file.path for file in files])
        self.index_suffix = index_suffix(self.header.contigs)
        self.reference = prepare_reference(fasta, [file.path for file in files], scratch)
        self.read_groups = ReadGroups(cells["name"])
        self.group_of = cells["group"].to_numpy()
        self.written = np.zeros(len(cells), np.int64)  # records, by cell

    def draft(self, group: int, suffix: str = "") -> Path:
        return self.scratch / f"{group}.bam{suffix}"

    def split(self, samples: list[str]) -> None:
        """Write the `draft` of every group. `samples` has their names."""
        at_once = OPEN_OUTPUTS if any(file.barcodes for file in self.files) else 1
        for first in range(0, len(samples), at_once):
            groups = range(len(samples))[first : first + at_once]
            files = [file for file in self.files if file.barcodes or self.group_of[file.cell] in groups]
            with ExitStack() as outputs:
                writers = [self.open_output(group, samples[group], groups, outputs) for group in groups]
                for file in track(files, "split", len(files)):
                    for records, cells in self.read(file):
                        self.distribute(records, cells, groups, writers)

    def open_output(self, group: int, sample: str, open_groups: range, outputs: ExitStack) -> Write:
        """Start a group's file, with a share of the threads and the memory that follows its reads."""
        members = self.cells[self.group_of == group]
        open_reads = self.cells["reads"][np.isin(self.group_of, open_groups)].sum()
        share = members["reads"].sum() / max(open_reads, 1)
        threads = max(1, round(share * self.cpus))
        sorting_bytes = max(int(share * SORTING_BYTES), threads * LEAST_SORTING_BYTES)
        memory = None if self.header.is_sorted else sorting_bytes
        index = self.draft(group, self.index_suffix)
        write = outputs.enter_context(bam_writer(self.draft(group), index, threads, memory))
        write(self.header.for_cells(members["name"], sample))
        return write

    def read(self, file: CellFile) -> Iterator[tuple[Records, np.ndarray]]:
        """Batches of records with the cell of each."""
        known = pd.Index(np.array(list(map(barcode_hash, file.barcodes)), np.uint64))
        cells = np.array([*file.barcodes.values(), file.cell])  # An unknown barcode has the place -1.
        opened = open_records(file.path, self.cpus, reference=self.reference, fields=Fields.ALL)
        with opened as (header, runs):
            for records in read_records(runs, len(header.contigs)):
                if file.barcodes:
                    codes = barcode_codes(records.content, records.tag(self.tag))
                    yield records, cells[known.get_indexer(codes)]
                else:
                    yield records, np.full(len(records.flag), file.cell)

    def distribute(self, records: Records, cells: np.ndarray, groups: range, writers: list[Write]) -> None:
        """Write the records of the open `groups`, each in the order in which they came."""
        by_group = np.argsort(self.group_of[cells], kind="stable")
        firsts = self.group_of[cells[by_group]].searchsorted([*groups, groups.stop])
        rows = by_group[firsts[0] : firsts[-1]]
        content, edges = self.read_groups.relabelled(records, rows, cells[rows])
        for write, part in zip(writers, np.split(content, edges[firsts[1:] - firsts[0]]), strict=False):
            write(part.data)
        np.add.at(self.written, cells[rows], 1)
