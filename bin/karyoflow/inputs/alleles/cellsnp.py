"""The allele counts that cellsnp-lite wrote for the cells of a matrix."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import match_contigs, some
from karyoflow.inputs.alleles.folder import CellsnpFiles
from karyoflow.inputs.alleles.market import read_entries, read_shape
from karyoflow.inputs.alleles.placing import Placed, check_bases, is_foreign, read_snps
from karyoflow.inputs.alleles.tally import AlleleTally
from karyoflow.inputs.file_names import file_stem
from karyoflow.inputs.text import open_text
from karyoflow.progress import log
from karyoflow.store.sites import COLUMNS, Sites

MIN_SHARED_CELLS = 0.5  # Two droplet runs share a few barcodes by chance.
# A donor is heterozygous at a quarter of the common sites. Two builds share under 1%.
MIN_SHARED_SITES = 0.05


@dataclass(frozen=True)
class Cellsnp:
    """One folder, whose files agree in their sizes."""

    folder: str
    files: CellsnpFiles
    placed: Placed
    cells: list[str]


def open_cellsnp(folder: str, files: CellsnpFiles, bins: Bins, fasta: Path | None) -> Cellsnp:
    with open_text(files.cells) as text:
        cells = [name for line in text if (name := line.partition("\t")[0].strip().strip('"'))]
    if repeated := [name for name, times in Counter(cells).items() if times > 1]:
        raise InputError(f"{files.cells}: lists {some(repeated)} twice. Give each cell a name of its own.")
    placed = read_snps(files.sites, bins, fasta)
    for path in (files.depth, files.alt):
        shape = read_shape(path)
        if (shape.rows, shape.columns) != (placed.n_records, len(cells)):
            raise InputError(
                f"{path}: has {shape.rows:,} sites x {shape.columns:,} cells, but {files.sites.name} lists "
                f"{placed.n_records:,} sites and {files.cells.name} {len(cells):,} cells. Give the files of "
                "one run of cellsnp-lite, unchanged."
            )
    if files.other and seems_foreign(files.other, files.depth):
        check_bases(files.sites, sum_of(files.other), sum_of(files.depth), bins)
    return Cellsnp(folder, files, placed, cells)


def seems_foreign(other: Path, depth: Path) -> bool:
    """A first sign from the headers alone. In deep cells, sequencing errors give it too."""
    n_other = read_shape(other).entries
    return is_foreign(n_other, n_other + read_shape(depth).entries)


def sum_of(path: Path) -> int:
    sums: list[int] = []
    read_entries(path, lambda entries: sums.append(int(entries[-1].sum(dtype=np.int64))))
    return sum(sums)


def all_sites(folders: list[Cellsnp]) -> Sites:
    """The sites of any of the folders. Where they differ at a position, the first one's stands."""
    parts = [folder.placed.sites for folder in folders]
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in COLUMNS
    }
    joined = replace(parts[0], **columns)
    return joined.take(np.unique(joined.place, return_index=True)[1])


def match_sites(cellsnp: Cellsnp, sites: Sites, bins: Bins) -> tuple[np.ndarray, np.ndarray]:
    """For each row of the matrices, its place in `sites` or -1, and whether its REF is the ALT there.

    Without a genome, cellsnp-lite takes the commoner base for REF.
    """
    own, records, n_records = cellsnp.placed
    places = sites.place
    found = places.searchsorted(own.place).clip(max=len(sites) - 1)
    is_same = (sites.ref[found] == own.ref) & (sites.alt[found] == own.alt)
    is_swapped = (sites.ref[found] == own.alt) & (sites.alt[found] == own.ref)
    is_shared = (places[found] == own.place) & (is_same | is_swapped)
    by_contig = [np.bincount(bins.contig[each.bin], minlength=len(bins.names)) for each in (own, sites)]
    if is_shared.sum() <= MIN_SHARED_SITES * np.minimum(*by_contig).sum():
        raise InputError(
            f"{cellsnp.folder}: only {is_shared.sum():,} of its {len(own):,} sites are among the "
            f"{len(sites):,} of {sites.source}, so the two are of different genome builds or regions. Give "
            "the VCF that cellsnp-lite counted, or the donor's genotypes in the same build."
        )
    site_of, swapped = np.full(n_records, -1, np.int32), np.zeros(n_records, bool)
    site_of[records[is_shared]], swapped[records[is_shared]] = found[is_shared], is_swapped[is_shared]
    return site_of, swapped


def cell_key(name: str) -> str:
    """What the spellings of a cell share: a file's name is its cell's, and R turns ACGT-1 into ACGT.1."""
    return re.sub(r"\.1$", "", file_stem(unicodedata.normalize("NFC", name)).replace("-", "."))


def match_cells(cellsnp: Cellsnp, rows: dict[str, int]) -> np.ndarray:
    """For each column of the matrices, its cell's row among `rows`, or -1."""
    ours = match_contigs(cellsnp.cells, rows, cell_key)
    if len(ours) <= MIN_SHARED_CELLS * min(len(rows), len(cellsnp.cells)):
        raise InputError(
            f"{cellsnp.files.cells}: only {len(ours):,} of its {len(cellsnp.cells):,} cells "
            f"({some(cellsnp.cells, 2)}) are among the matrix's ({some(rows, 2)}). Give this matrix's "
            "folder, with the cells named alike."
        )
    if lacking := sorted(rows.keys() - ours.values()):
        log.warning(
            "%s lacks %s of the matrix's cells, which get no allele counts: %s.",
            cellsnp.folder,
            f"{len(lacking):,}",
            some(lacking),
        )
    return np.array([rows[ours[name]] if name in ours else -1 for name in cellsnp.cells], np.int32)


def add_cellsnp(tally: AlleleTally, cellsnp: Cellsnp, rows: dict[str, int], sites: Sites, bins: Bins) -> None:
    """Every read is first taken for REF. Those of ALT then move over."""
    row_of, (site_of, swapped) = match_cells(cellsnp, rows), match_sites(cellsnp, sites, bins)
    has_swaps = swapped.any()

    def add(records: np.ndarray, columns: np.ndarray, ref: np.ndarray, alt: np.ndarray) -> None:
        if has_swaps:
            ref, alt = np.where(swapped[records], [alt, ref], [ref, alt])
        tally.add(row_of.take(columns), site_of.take(records), ref, alt)

    def add_depth(entries: np.ndarray) -> None:
        records, columns, reads = entries
        add(records, columns, ref=reads, alt=np.zeros_like(reads))

    def move_to_alt(entries: np.ndarray) -> None:
        records, columns, reads = entries
        add(records, columns, ref=-reads, alt=reads)

    read_entries(cellsnp.files.depth, add_depth, tally.threads)
    read_entries(cellsnp.files.alt, move_to_alt, tally.threads)
