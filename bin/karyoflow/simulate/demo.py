"""The demo: a small invented tumour, as a genome, genes, SNPs, one BAM per cell and a samplesheet."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from karyoflow.genome.bins import Bins
from karyoflow.simulate.counts import PlantedEvent, draw_bins, draw_counts, plant
from karyoflow.simulate.folder import simulated_folder
from karyoflow.simulate.sequences import Haplotypes, write_alignments, write_genome
from karyoflow.simulate.snps import Donor
from karyoflow.simulate.variants import write_vcf

MB = 1_000_000
BIN_SIZE = 20_000
LENGTHS = {"chr1": 26 * MB, "chr2": 22 * MB, "chr3": 18 * MB, "chr4": 14 * MB, "chr5": 10 * MB}
GAP = PlantedEvent("chr1", 12 * MB, 13 * MB, 0)
DEPTH_RANGE = (2.5, 4.5)  # Depth is in fragments per bin.
SWITCH_BP = 3 * MB  # This is the mean distance between switch errors in the genotypes.

AMPLIFICATION = PlantedEvent("chr3", 6_000_000, 6_400_000, 12)
DELETION = PlantedEvent("chr4", 9_000_000, 9_300_000, 0)
NEUTRAL_LOH = PlantedEvent("chr1", 0, 8 * MB, 2)
TRUNK = [
    PlantedEvent("chr1", 16 * MB, 26 * MB, 3),
    PlantedEvent("chr2", 0, 9 * MB, 1),
    AMPLIFICATION,
    NEUTRAL_LOH,
]
CLONES = {
    "diploid": [],
    "founder": TRUNK,
    "gained": [*TRUNK, PlantedEvent("chr5", 0, 10 * MB, 4), PlantedEvent("chr3", 11 * MB, 18 * MB, 3)],
    "deleted": [
        *TRUNK,
        PlantedEvent("chr4", 5 * MB, 14 * MB, 1),
        PlantedEvent("chr2", 15 * MB, 22 * MB, 3),
        DELETION,
    ],
}
CELLS = {"diploid": 16, "founder": 22, "gained": 18, "deleted": 13}
# Depth and roughness of the libraries that fail: two nearly empty wells and an uneven amplification.
FAILED = [(0.01, 0.0), (0.04, 0.0), (3.0, 1.0)]

DRIVERS = {"ONCO1": AMPLIFICATION, "SUPP1": DELETION, "SUPP2": NEUTRAL_LOH._replace(start=3 * MB)}
GENE_BASES = 100_000
GENE_SPACING = 1_500_000


@dataclass(frozen=True)
class Demo:
    """The demo's files and what was planted in them."""

    sheet: Path
    fasta: Path
    genes: Path
    snps: Path
    bins: Bins  # with a GC content of NaN in the gap
    cells: pd.DataFrame  # by cell name: clone (a key of CLONES), failed
    copies: np.ndarray  # (cells, bins)
    haplotype_a: np.ndarray  # (cells, bins)
    counts: np.ndarray  # (cells, bins), the fragments that pass the counting rule


def write_demo(folder: Path, seed: int = 0, threads: int = 1) -> Demo:
    """Write the demo's input into `folder`, with the planted clones and events in `truth_*.tsv`."""
    rng = np.random.default_rng(seed)
    bins = draw_bins(LENGTHS, BIN_SIZE, rng)
    bins.gc[plant(bins, [GAP]) == 0] = np.nan
    plate = draw_plate(rng)
    profiles = {clone: plant(bins, events) for clone, events in CLONES.items()}
    copies = np.stack([profiles[clone] for clone in plate["clone"]])
    # Haplotype A is the one that is gained, and B the one that is lost.
    in_loh = plant(bins, [NEUTRAL_LOH._replace(copies=0)]) == 0
    haplotype_b = (copies >= 2) & ~np.outer(plate["clone"] != "diploid", in_loh)
    demo = Demo(
        sheet=folder / "samplesheet.csv",
        fasta=folder / "genome.fa",
        genes=folder / "genes.bed",
        snps=folder / "snps.vcf.gz",
        bins=bins,
        cells=plate[["clone", "failed"]],
        copies=copies,
        haplotype_a=copies - haplotype_b,
        counts=draw_counts(copies, bins, plate["depth"].to_numpy(), rng, plate["roughness"].to_numpy()),
    )
    with simulated_folder(folder) as drafts:
        write_input(drafts, demo, plate["well"], rng, threads)
        write_truth(drafts, demo)
    return demo


def write_input(folder: Path, demo: Demo, wells: pd.Series, rng: np.random.Generator, threads: int) -> None:
    reference = write_genome(folder / demo.fasta.name, demo.bins, rng)
    haplotypes = Haplotypes.of(Donor.draw(demo.bins, "phased", SWITCH_BP, rng), reference)
    write_vcf(folder / demo.snps.name, haplotypes.sites, demo.bins)
    gene_table().to_csv(folder / demo.genes.name, sep="\t", header=False, index=False)
    sheet = pd.DataFrame({"sample": "demo", "path": "cells/" + wells.index + ".bam", "well": wells})
    sheet.to_csv(folder / demo.sheet.name, index=False)
    (folder / "cells").mkdir()
    shares_b = 1 - demo.haplotype_a / np.maximum(demo.copies, 1)

    def write_cell(cell: int, own_rng: np.random.Generator) -> None:
        path = folder / sheet["path"].iloc[cell]
        write_alignments(path, demo.bins, demo.counts[cell], haplotypes, shares_b[cell], own_rng)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(write_cell, range(len(sheet)), rng.spawn(len(sheet))))


def write_truth(folder: Path, demo: Demo) -> None:
    demo.cells.to_csv(folder / "truth_cells.tsv", sep="\t")
    events = [
        {"clone": clone, **event._asdict(), "loh": event == NEUTRAL_LOH or event.copies == 1}
        for clone in CLONES
        for event in CLONES[clone]
    ]
    pd.DataFrame(events).to_csv(folder / "truth_events.tsv", sep="\t", index=False)


def draw_plate(rng: np.random.Generator) -> pd.DataFrame:
    """Cells in random order on a 96-well plate: `clone`, `failed`, `depth`, `roughness` and `well`."""
    good = [(clone, False, rng.uniform(*DEPTH_RANGE), 0.1) for clone in CELLS for _ in range(CELLS[clone])]
    failed = [("diploid", True, depth, roughness) for depth, roughness in FAILED]
    plate = pd.DataFrame(good + failed, columns=["clone", "failed", "depth", "roughness"])
    plate = plate.sample(frac=1, random_state=rng)
    plate["well"] = [f"{row}{column:02}" for row in "ABCDEFGH" for column in range(1, 13)][: len(plate)]
    return plate.set_axis(pd.Index("cell_" + plate["well"], name="cell"))


def gene_table() -> pd.DataFrame:
    """Invented genes as BED columns: one in each focal event and the LOH, and others at even intervals."""
    starts = [(chrom, start) for chrom in LENGTHS for start in range(MB, LENGTHS[chrom], GENE_SPACING)]
    genes = [(chrom, start, f"GENE{number}") for number, (chrom, start) in enumerate(starts, 1)]
    genes += [(event.chrom, event.start + GENE_BASES, name) for name, event in DRIVERS.items()]
    return pd.DataFrame([(chrom, start, start + GENE_BASES, name) for chrom, start, name in sorted(genes)])
