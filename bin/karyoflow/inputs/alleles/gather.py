"""A sample's allele counts, gathered from its counting tasks or from the folders beside its matrices."""

from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import some
from karyoflow.inputs.alleles.cellsnp import add_cellsnp, all_sites, open_cellsnp
from karyoflow.inputs.alleles.folder import Finder, find_files, in_place
from karyoflow.inputs.alleles.placing import check_bases, read_snps
from karyoflow.inputs.alleles.tally import AlleleTally, NegativeReadsError
from karyoflow.inputs.gather import GatheredCells, PlacedTask
from karyoflow.options import Options
from karyoflow.progress import log
from karyoflow.store.alleles import AlleleCounts
from karyoflow.store.counts import ALLELE_DUPLICATES, ALLELES
from karyoflow.store.plan import PlannedSample
from karyoflow.store.sites import Sites, read_sites


def gather_counted(
    sample: PlannedSample,
    cells: GatheredCells,
    bins: Bins,
    sites_file: Path | None,
    scratch: Path,
    options: Options,
) -> AlleleCounts | None:
    """None if the reads were counted without SNPs."""
    sites = read_sites(sites_file, bins) if sites_file else None
    is_missing = not sites and ("snps" in sample or options.snps)
    if is_missing or any(
        task.counts.summary.sites != (sites.digest if sites else "") for task in cells.tasks
    ):
        raise InputError(
            f"Sample {sample['name']}: `count` and `assemble` must be given the same --sites, which "
            "`karyoflow snps` makes from the sample's VCF."
        )
    if not sites:
        return None
    bases: Counter[str] = sum((Counter(task.counts.summary.bases) for task in cells.tasks), Counter())
    check_bases(sites.source, bases["foreign"], bases["alleles"], bins)
    tally = AlleleTally(scratch, options.cpus)
    with ThreadPoolExecutor(tally.threads) as pool:
        list(pool.map(partial(add_task, tally), cells.tasks))
    return conclude(tally, sites, cells, bins)


def add_task(tally: AlleleTally, task: PlacedTask) -> None:
    signs = {ALLELES: 1} | ({ALLELE_DUPLICATES: -1} if task.drops_duplicates else {})
    for group, sign in signs.items():
        for entries in task.counts.alleles(group):
            columns, reads = entries["column"].copy(), sign * entries["reads"].astype(np.int32)
            alt = reads * (columns & 1)
            tally.add(task.rows.take(entries["cell"]), columns >> 1, reads - alt, alt)


def gather_cellsnp(
    sample: PlannedSample,
    cells: GatheredCells,
    bins: Bins,
    copies: Mapping[str, Path] | None,
    scratch: Path,
    options: Options,
) -> AlleleCounts | None:
    """`copies` are those of the sample's `allele_files` that exist, if this task cannot see them."""
    if "allele_files" not in sample:
        return None
    find: Finder = in_place if copies is None else copies.get
    rows = cells_by_folder(sample, cells)
    folders = [open_cellsnp(folder, find_files(folder, find), bins, options.fasta) for folder in rows]
    vcf = find(sample["snps"]) or Path(sample["snps"]) if "snps" in sample else options.snps
    sites = read_snps(vcf, bins, options.fasta).sites if vcf else all_sites(folders)
    tally = AlleleTally(scratch, options.cpus)
    for cellsnp in folders:
        add_cellsnp(tally, cellsnp, rows[cellsnp.folder], sites, bins)
    try:
        return conclude(tally, sites, cells, bins)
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
        if folder and not cells.controls[row] and rows.setdefault(folder, {}).setdefault(name, row) != row:
            raise InputError(
                f"{folder}: stands beside two matrices that both have a cell {name!r}. Give each its own "
                "folder."
            )
    if n_without := cells.controls.count("") - sum(map(len, rows.values())):
        log.warning("%s cells get no allele counts, since their matrix has no alleles.", f"{n_without:,}")
    return rows


def conclude(tally: AlleleTally, sites: Sites, cells: GatheredCells, bins: Bins) -> AlleleCounts:
    """The sums at the sites that have a read. `cells` gains a note on them."""
    counts, is_covered = tally.total(len(cells.names), len(sites))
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
