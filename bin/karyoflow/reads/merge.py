"""Putting the counting tasks of a barcoded library together, for the barcodes that are cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.contigs import some
from karyoflow.limits import check_size
from karyoflow.reads.cells import barcode_hash, find_cells
from karyoflow.reads.complexity import COPY_TALLIES
from karyoflow.reads.fates import COUNTED, DUPLICATE, FATES
from karyoflow.reads.spelling import spelt_like
from karyoflow.store.counts import Counts

SAMPLED_BARCODES = 10_000  # So many of the busiest include cells of every droplet run in a file.


@dataclass(frozen=True)
class Library:
    """The cells of a barcoded library, and what became of its other reads."""

    cells: list[str]
    counts: np.ndarray  # (cells, bins)
    tallies: np.ndarray  # (cells, fates)
    copies: np.ndarray  # (cells, `COPY_TALLIES`)
    is_deduplicated: bool
    n_barcodes: int
    reads_without_barcode: int
    reads_in_other_barcodes: int
    note: str  # how the cells were chosen
    rows: list[np.ndarray]  # for each region, the row of each of its barcodes, or -1


def merge_regions(name: str, regions: Sequence[Counts], listed: list[str] | None, n_bins: int) -> Library:
    """Cells are those `listed`, or else those of the header, or else those that stand out by their reads."""
    if len({region.summary.is_indexed for region in regions}) > 1:
        raise InputError(f"{name}: its index came or went between counting tasks. Count all of it again.")
    hashes = [region["hashes"][1:] for region in regions]
    distinct, numbers = np.unique(np.concatenate(hashes), return_inverse=True)
    places = np.split(numbers, np.cumsum([len(part) for part in hashes])[:-1])  # in `distinct`, by region
    tallies, untagged = np.zeros((len(distinct), len(FATES)), np.int64), 0
    for region, place in zip(regions, places, strict=True):
        own = region["tallies"]
        tallies[place] += own[1:]
        untagged += int(own[0].sum())
    if not len(distinct):
        raise InputError(
            f"{name}: none of its {untagged:,} reads has a barcode in the tag {regions[0].summary.tag}. Name "
            "the right tag with --barcode-tag or, if the file is one cell, give it a cell in a samplesheet."
        )

    if listed:
        listed = spelt_like(listed, barcode_names(regions, places, busiest(tallies, SAMPLED_BARCODES)))
    cells, how = listed or regions[0].summary.header_cells, "listed" if listed else "listed in the header"
    if not cells:
        is_cell = find_cells(tallies[:, COUNTED])
        check_size(name, is_cell.sum(), n_bins)
        cells, how = barcode_names(regions, places, is_cell), "found from their read counts"
    check_size(name, len(cells), n_bins)
    codes = np.array([barcode_hash(cell) for cell in cells], np.uint64)
    found = np.searchsorted(distinct, codes).clip(max=len(distinct) - 1)
    has_reads = distinct[found] == codes
    if not has_reads.any():
        examples = barcode_names(regions, places, busiest(tallies, 1))
        raise InputError(
            f"{name}: none of its {len(distinct):,} barcodes (such as {some(examples)}) is among the cells "
            f"{how} ({some(cells)}). Check the list of barcodes, and that the reads are aligned."
        )

    row_of = np.full(len(distinct), -1, np.int32)
    row_of[found[has_reads]] = np.flatnonzero(has_reads)
    cell_tallies = tallies[found] * has_reads[:, None]
    other_reads = int(tallies.sum() - cell_tallies.sum())
    rows = [np.append(-1, row_of[place]) for place in places]
    counts, is_deduplicated = add_up(regions, rows, cell_tallies, n_bins)
    copies = np.zeros((len(cells), len(COPY_TALLIES)), np.int64)
    for region, own_rows in zip(regions, rows, strict=True):
        copies[own_rows[own_rows >= 0]] += region["copies"][own_rows >= 0]
    note = f"{name}: {len(cells):,} cells {how}, among {len(distinct):,} barcodes with reads."
    return Library(
        cells, counts, cell_tallies, copies, is_deduplicated, len(distinct), untagged, other_reads, note, rows
    )


def busiest(tallies: np.ndarray, n_barcodes: int) -> np.ndarray:
    """A mask of the barcodes with the most reads."""
    chosen = np.zeros(len(tallies), bool)
    chosen[np.argsort(tallies.sum(axis=1), kind="stable")[-n_barcodes:]] = True
    return chosen


def barcode_names(regions: Sequence[Counts], places: list[np.ndarray], chosen: np.ndarray) -> list[str]:
    """The sorted barcodes of a mask over the distinct hashes."""
    names = set()
    for region, place in zip(regions, places, strict=True):
        text, ends = region["text"].tobytes(), region["ends"]
        names |= {text[ends[number] : ends[number + 1]] for number in np.flatnonzero(chosen[place])}
    return sorted(name.decode(errors="replace") for name in names)


def marked_lanes(regions: Sequence[Counts]) -> list[bool]:
    return np.any([region.summary.marked for region in regions], axis=0).tolist()


def drop_duplicates(regions: Sequence[Counts]) -> list[bool]:
    """Whether each region's duplicates go. They stay if another region showed that their lanes mark them."""
    marked = marked_lanes(regions)
    return [region.summary.marked == marked for region in regions]


def add_up(
    regions: Sequence[Counts], rows: list[np.ndarray], tallies: np.ndarray, n_bins: int
) -> tuple[np.ndarray, bool]:
    """The (cells, bins) counts, and whether they were deduplicated. `tallies` gain the duplicates.

    `rows` has, for each region, the row of each of its barcodes, or -1.
    """
    counts = np.zeros(len(tallies) * n_bins, np.uint16)
    for region, row_of, drops in zip(regions, rows, drop_duplicates(regions), strict=True):
        signs = {"fragments": 1} | ({"duplicates": -1} if drops else {})
        for group, sign in signs.items():
            for barcodes, bins, fragments in region.entries(group):
                row = row_of[barcodes]
                kept = np.flatnonzero(row >= 0)
                row, fragments = row[kept], fragments[kept].astype(np.int64)
                entries = row * n_bins + bins[kept]
                totals = counts[entries] + sign * fragments
                if totals.max(initial=0) > np.iinfo(counts.dtype).max:
                    counts = counts.astype(np.uint32)
                counts[entries] = totals
                if sign < 0:
                    np.subtract.at(tallies[:, COUNTED], row, fragments)
                    np.add.at(tallies[:, DUPLICATE], row, fragments)
    return counts.reshape(len(tallies), n_bins), not all(marked_lanes(regions))
