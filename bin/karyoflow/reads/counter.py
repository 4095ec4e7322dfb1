"""Counting the lanes of one cell, or of one barcoded library."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.options import Options
from karyoflow.reads.alleles import AlleleCounter, SiteIndex, names_of
from karyoflow.reads.bam.records import REVERSE, Records
from karyoflow.reads.barcodes import Barcodes, grown
from karyoflow.reads.copies import CopyCounter
from karyoflow.reads.duplicates import FRAGMENT, NAMED_FRAGMENT, Spool, find_duplicates, fragment_key
from karyoflow.reads.fates import FATES
from karyoflow.reads.rule import apply_rule
from karyoflow.store.counts import CountsWriter
from karyoflow.store.reading import file_identity

CONTIG_MARGIN = 1 << 20  # clipping can put a 5' end outside its contig, and must not put it in the next
PROBED_READS = 200  # show whether a file is barcoded
ONE_CELL_SHARE = 0.8  # of them carry one barcode in a single cell's file, allowing for uncorrected errors

Fragments = tuple[np.ndarray, np.ndarray]  # the cell and the bin of each


class FragmentCounter:
    """Applies the counting rule lane by lane. Without `barcodes`, every read belongs to cell 0.

    Whether a lane marks duplicates is known only at its end. So every fragment is handed on at once, and
    `duplicates` names those to take back.
    """

    def __init__(
        self,
        bins: Bins,
        options: Options,
        placements: np.ndarray,
        scratch: Path,
        barcodes: Barcodes | None,
        sites: SiteIndex | None,
    ) -> None:
        self.bins, self.options, self.barcodes = bins, options, barcodes
        self.placements = placements  # (bins, 2): reads of good and of low MAPQ
        self.tallies = np.zeros((1, len(FATES)), np.uint32)
        self.marked: list[bool] = []  # by lane; true also when deduplication is off
        self.spool = Spool(scratch, NAMED_FRAGMENT if sites else FRAGMENT)
        self.copies = CopyCounter(bins.size, options.min_mapq, scratch.with_suffix(".copies"))
        self.alleles = (
            AlleleCounter(sites, options.min_mapq, scratch.with_suffix(".alleles")) if sites else None
        )

    def count_lane(self, batches: Iterable[Records], grid: np.ndarray) -> Iterator[Fragments]:
        """Blocks of a lane's fragments. `grid` comes from `contig_grid`."""
        lane = len(self.marked)
        self.marked.append(self.options.deduplicate == "off")
        for records in batches:
            cells = self.identify(records)
            columns = cells, records.contig, records.position, records.flag, records.mapq
            rule = grid, self.bins.size, self.options.min_mapq
            rows, bins, has_marks = apply_rule(*columns, *rule, self.tallies, self.placements)
            self.copies.observe(records, cells, grid)
            if self.alleles:
                self.alleles.observe(records, cells, grid, lane)
            cells = cells[rows]
            self.marked[lane] |= has_marks
            if not self.marked[lane]:
                fragments = self.describe(records, rows, cells, bins)
                if self.alleles:
                    fragments["name"] = names_of(records, rows, grid)
                self.spool.add(fragments)
            yield cells, bins

    def identify(self, records: Records) -> np.ndarray:
        if self.barcodes is None:
            return np.zeros(len(records.flag), np.int32)
        cells = self.barcodes.identify(records)
        self.tallies = grown(self.tallies, self.barcodes.count)
        return cells

    def describe(self, records: Records, rows: np.ndarray, cells: np.ndarray, bins: np.ndarray) -> np.ndarray:
        """The current lane's `rows` as a spool takes them, on one axis that runs through all contigs."""
        contig = self.bins.contig[bins].astype(np.int64)
        first_bin = bins - self.bins.start[bins] // self.bins.size
        origin = first_bin * self.bins.size + (2 * contig + 1) * CONTIG_MARGIN
        five_prime, left, size = records.ends(rows)
        last = self.bins.contig_lengths[contig] + CONTIG_MARGIN - 1
        reverse = records.flag[rows] & REVERSE != 0
        fragments = np.empty(len(rows), self.spool.dtype)
        fragments["key"] = fragment_key(cells, origin + five_prime.clip(-CONTIG_MARGIN, last), reverse)
        fragments["pair"] = fragment_key(cells, origin + left)
        fragments["size"] = np.where(size <= np.iinfo(FRAGMENT["size"]).max, size, 0)
        fragments["bin"], fragments["lane"] = bins, len(self.marked) - 1
        return fragments

    def duplicates(self) -> Iterator[Fragments]:
        """The duplicates within and between the lanes that marked none."""
        if not all(self.marked):
            keep = self.alleles.keep if self.alleles else None
            yield from find_duplicates(self.spool, ~np.array(self.marked), keep)

    def write_alleles(self, writer: CountsWriter, first_cell: int = 0) -> Counter[str]:
        """Write any allele counts and return their totals. Call this after `duplicates`."""
        if not self.alleles:
            return Counter()
        for group, cells, columns in self.alleles.blocks(~np.array(self.marked)):
            writer.add_alleles(group, first_cell + cells, columns)
        return self.alleles.totals


def refuse_repeats(paths: Iterable[Path]) -> None:
    """Stop if two of a task's files are one. A plan that was made without seeing the files cannot know."""
    seen: dict[Hashable, Path] = {}
    for path in paths:
        first = seen.setdefault(file_identity(path), path)
        if first != path:
            raise InputError(
                f"{path} is the same file as {first} ({path.resolve()}) and would count twice. "
                "Remove one, or the link."
            )


def contig_grid(bins: Bins, contigs: dict[str, int], source: object) -> np.ndarray:
    """The first bin and the length of each of a file's contigs, as `apply_rule` takes them."""
    places = {name: place for place, name in enumerate(contigs)}
    grid = np.zeros((len(contigs) + 1, 2), np.int64)
    for name, spelling in bins.spellings(contigs, source).items():
        grid[places[spelling]] = bins.rows[name].start, contigs[spelling]
    return grid


def mixed_barcodes(records: Records, tag: str) -> list[str]:
    """The barcodes of some of `records` if they are of more than one cell, or else nothing."""
    spans = records.tag(tag)
    spans = spans[spans[:, 1] > spans[:, 0]]
    probed = spans[:: max(1, len(spans) // PROBED_READS)].tolist()
    reads = Counter(records.content[start:stop].tobytes() for start, stop in probed)
    is_mixed = max(reads.values(), default=0) < ONE_CELL_SHARE * len(probed)
    return [barcode.decode(errors="replace") for barcode in reads] if is_mixed else []
