"""Signs that a track, a blacklist or a list of genes is of another genome build than the input."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from karyoflow.errors import InputError
from karyoflow.genome.assemblies import load_assembly
from karyoflow.genome.bins import Bins
from karyoflow.genome.drivers import driver_genes
from karyoflow.genome.recognition import builds_differ, other_length, recognise_extents, recognise_lengths


class Extent(NamedTuple):
    """How far a file's intervals reach on one contig."""

    last_start: int
    end: int
    is_tiled: bool = False  # The intervals leave no gap, so they end where the contig does.


def check_lengths(path: Path, lengths: dict[str, int], bins: Bins) -> None:
    """Refuse a genome or a bigWig track whose contigs have other lengths, or end before their bins do."""
    for contig, name in bins.match(lengths).items():
        expected, last_bin = known_length(bins, contig, name), int(bins.start[bins.rows[name]][-1])
        if expected not in (0, lengths[contig]) or lengths[contig] < last_bin:
            evidence = other_length(contig, lengths[contig], expected or last_bin)
            raise InputError(builds_differ(path, evidence, recognise_lengths(lengths), bins.assembly))


def check_extents(path: Path, extents: dict[str, Extent], step: int, bins: Bins) -> None:
    """Refuse intervals of up to `step` bases that outrun a contig, or tile it and stop short of its bins."""
    last = {contig: (extent.last_start, extent.end) for contig, extent in extents.items()}
    is_tiled = any(extent.is_tiled for extent in extents.values())
    its_build = recognise_extents(last, step) if is_tiled else ""
    ours = bins.match(extents)
    for contig, extent in extents.items():
        length = known_length(bins, contig, ours.get(contig))
        last_bin = int(bins.start[bins.rows[ours[contig]]][-1]) if contig in ours else 0
        outruns = 0 < length < extent.last_start
        stops_short = extent.is_tiled and bool(length or its_build) and extent.end + step < last_bin
        if outruns or stops_short:
            evidence = other_length(contig, extent.end, length or last_bin)
            raise InputError(builds_differ(path, evidence, recognise_extents(last, step), bins.assembly))
    if its_build and bins.assembly not in ("", its_build):
        raise InputError(builds_differ(path, "its contigs end elsewhere", its_build, bins.assembly))


def known_length(bins: Bins, contig: str, our_name: str | None) -> int:
    """Of another file's contig, whether it is analysed or not. 0 if it is not known."""
    from_header = int(bins.contig_lengths[bins.names == our_name][0]) if our_name else 0
    return from_header or (load_assembly(bins.assembly).length(contig) if bins.assembly else 0)


def check_regions(path: Path, regions: pd.DataFrame, bins: Bins) -> None:
    """Refuse rows of `chr`, `start` and `end` that start beyond their contig's end."""
    furthest = regions.groupby("chr", sort=False)[["start", "end"]].max()
    check_extents(path, {contig: Extent(start, end) for contig, start, end in furthest.itertuples()}, 1, bins)


def check_driver_loci(path: Path, genes: pd.DataFrame, bins: Bins) -> None:
    """Even a short list shows its build, if it has some of the cancer genes whose places are known."""
    both = genes.merge(driver_genes(), on="gene", suffixes=("", "_known"))
    same_chromosome = both["chr"].map(bins.chromosome) == both["chr_known"].map(bins.chromosome)
    in_place = both[
        same_chromosome & (both["start"] <= both["end_known"]) & (both["end"] >= both["start_known"])
    ]
    loci = {assembly: set(found) for assembly, found in in_place.groupby("assembly")["gene"]}
    its_build = max(loci, key=lambda assembly: len(loci[assembly]), default="")
    ours = loci.get(bins.assembly, set())
    if its_build and bins.assembly in set(driver_genes()["assembly"]) and len(loci[its_build]) > len(ours):
        evidence = f"{min(loci[its_build] - ours)} lies elsewhere than in {bins.assembly}"
        raise InputError(builds_differ(path, evidence, its_build, bins.assembly))
