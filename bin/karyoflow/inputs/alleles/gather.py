"""A sample's allele counts, gathered from its counting tasks or from the folders beside its matrices."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import some
from karyoflow.inputs.alleles.cellsnp import add_cellsnp, all_sites, open_cellsnp
from karyoflow.inputs.alleles.folder import Finder, find_files, in_place
from karyoflow.inputs.alleles.placing import read_snps
from karyoflow.inputs.alleles.tally import AlleleTally, NegativeReadsError
from karyoflow.inputs.gather import GatheredCells
from karyoflow.options import Options
from karyoflow.progress import log
from karyoflow.store.alleles import AlleleCounts
from karyoflow.store.plan import PlannedSample
from karyoflow.store.sites import Sites


def gather_cellsnp(
    sample: PlannedSample,
    cells: GatheredCells,
    bins: Bins,
    scratch: Path,
    options: Options,
    copies: Mapping[str, Path] | None,
) -> AlleleCounts:
    """`copies` are those of the sample's `allele_files` that exist, if this task cannot see them."""
    find: Finder = in_place if copies is None else copies.get
    rows = cells_by_folder(sample, cells)
    folders = [open_cellsnp(folder, find_files(folder, find), bins, options.fasta) for folder in rows]
    vcf = find(sample["snps"]) or Path(sample["snps"]) if "snps" in sample else options.snps
    sites = read_snps(vcf, bins, options.fasta).sites if vcf else all_sites(folders)
    tally = AlleleTally(scratch)
    for cellsnp in folders:
        add_cellsnp(tally, cellsnp, rows[cellsnp.folder], sites, bins, options.cpus)
    try:
        return conclude(tally, sites, cells, bins, options.cpus)
    except NegativeReadsError as error:
        raise InputError(
            f"{', '.join(rows)}: a cell has more reads of ALT (AD) than of both alleles (DP). Give the files "
            "of one run of cellsnp-lite, unchanged."
        ) from error


def cells_by_folder(sample: PlannedSample, cells: GatheredCells) -> dict[str, dict[str, int]]:
    """For each folder, the rows of its matrices' cells by their names."""
    rows: dict[str, dict[str, int]] = {}
    for row, (name, place) in enumerate(zip(cells.names, cells.sources, strict=True)):
        folder = sample["sources"][place].get("alleles")
        if folder and rows.setdefault(folder, {}).setdefault(name, row) != row:
            raise InputError(
                f"{folder}: stands beside two matrices that both have a cell {name!r}. Give each its own "
                "folder."
            )
    if n_without := len(cells.names) - sum(map(len, rows.values())):
        log.warning("%s cells get no allele counts, since their matrix has no alleles.", f"{n_without:,}")
    return rows


def conclude(
    tally: AlleleTally, sites: Sites, cells: GatheredCells, bins: Bins, threads: int
) -> AlleleCounts:
    """The sums at the sites that have a read. `cells` gains a note on them."""
    counts, is_covered = tally.total(len(cells.names), len(sites), threads)
    if not is_covered.any():
        contigs = bins.names[np.unique(bins.contig[sites.bin])]
        raise InputError(
            f"{sites.source}: no read of any cell covers one of its {len(sites):,} sites, which lie on "
            f"{some(contigs)}. Give SNPs of the regions that were sequenced, and reads with their bases."
        )
    covered = sites.take(is_covered)
    cells.notes += [sites.note, f"The cells have reads at {len(covered):,} of these sites."]
    table = {
        "chr": pd.Categorical.from_codes(bins.contig[covered.bin], bins.names.tolist()),
        **{name: getattr(covered, name) for name in ("position", "bin", "genotype", "phase_set")},
    }
    return AlleleCounts(pd.DataFrame(table), counts)


def allele_reads(alleles: AlleleCounts) -> np.ndarray:
    """Each cell's reads of either allele. SciPy's sum would first copy all counts into a wider type."""
    starts, reads = alleles.counts.indptr, alleles.counts.data
    return np.array([reads[first:stop].sum(dtype=np.int64) for first, stop in pairwise(starts)])


def gap_warnings(alleles: AlleleCounts, bins: Bins, is_masked: np.ndarray) -> list[str]:
    """Phasing programs write a file for each chromosome, and it is easy to give only one."""
    analysed = np.unique(bins.contig[~is_masked & bins.autosomal])
    lacking = bins.names[np.setdiff1d(analysed, bins.contig[alleles.sites["bin"]])]
    return [f"No read covers a SNP on {some(lacking)}, so alleles cannot be called there."] * bool(
        len(lacking)
    )
