"""The demo: a small invented tumour, as a genome, genes, one BAM per cell and a samplesheet."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from karyoflow.genome.bins import Bins
from karyoflow.simulate.counts import PlantedEvent, draw_bins, draw_counts, plant
from karyoflow.simulate.sequences import write_alignments, write_genome
from karyoflow.store.outdir import refuse_foreign

MB = 1_000_000
BIN_SIZE = 20_000
LENGTHS = {"chr1": 26 * MB, "chr2": 22 * MB, "chr3": 18 * MB, "chr4": 14 * MB, "chr5": 10 * MB}
GAP = PlantedEvent("chr1", 12 * MB, 13 * MB, 0)
DEPTH_RANGE = (2.5, 4.5)  # Depth is in fragments per bin.

AMPLIFICATION = PlantedEvent("chr3", 6_000_000, 6_400_000, 12)
DELETION = PlantedEvent("chr4", 9_000_000, 9_300_000, 0)
TRUNK = [PlantedEvent("chr1", 16 * MB, 26 * MB, 3), PlantedEvent("chr2", 0, 9 * MB, 1), AMPLIFICATION]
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

DRIVERS = {"ONCO1": AMPLIFICATION, "SUPP1": DELETION}
GENE_BASES = 100_000
GENE_SPACING = 1_500_000


@dataclass(frozen=True)
class Demo:
    """The demo's files and what was planted in them."""

    sheet: Path
    fasta: Path
    genes: Path
    bins: Bins  # with a GC content of NaN in the gap
    cells: pd.DataFrame  # by cell name: clone (a key of CLONES), failed
    copies: np.ndarray  # (cells, bins)
    counts: np.ndarray  # (cells, bins), the fragments that pass the counting rule


def write_demo(folder: Path, seed: int = 0) -> Demo:
    """Write the demo's input into `folder`, with the planted clones and events in `truth_*.tsv`."""
    rng = np.random.default_rng(seed)
    bins = draw_bins(LENGTHS, BIN_SIZE, rng)
    bins.gc[plant(bins, [GAP]) == 0] = np.nan
    plate = draw_plate(rng)
    profiles = {clone: plant(bins, events) for clone, events in CLONES.items()}
    copies = np.stack([profiles[clone] for clone in plate["clone"]])
    demo = Demo(
        sheet=folder / "samplesheet.csv",
        fasta=folder / "genome.fa",
        genes=folder / "genes.bed",
        bins=bins,
        cells=plate[["clone", "failed"]],
        copies=copies,
        counts=draw_counts(copies, bins, plate["depth"].to_numpy(), rng, plate["roughness"].to_numpy()),
    )

    marker = folder / "truth_cells.tsv"  # It is written first, and shows that the folder is the demo's.
    files = [demo.sheet, demo.fasta, demo.genes, *(folder / "cells" / f"{cell}.bam" for cell in plate.index)]
    refuse_foreign(files, ours=files if marker.exists() else [])
    (folder / "cells").mkdir(parents=True, exist_ok=True)
    demo.cells.to_csv(marker, sep="\t")
    write_genome(demo.fasta, bins, rng)
    gene_table().to_csv(demo.genes, sep="\t", header=False, index=False)
    sheet = pd.DataFrame({"sample": "demo", "path": "cells/" + plate.index + ".bam", "well": plate["well"]})
    for path, counts in zip(sheet["path"], demo.counts, strict=True):
        write_alignments(folder / path, bins, counts, rng)
    events = [{"clone": clone, **event._asdict()} for clone in CLONES for event in CLONES[clone]]
    pd.DataFrame(events).to_csv(folder / "truth_events.tsv", sep="\t", index=False)
    sheet.to_csv(demo.sheet, index=False)
    return demo


def draw_plate(rng: np.random.Generator) -> pd.DataFrame:
    """Cells in random order on a 96-well plate: `clone`, `failed`, `depth`, `roughness` and `well`."""
    good = [(clone, False, rng.uniform(*DEPTH_RANGE), 0.1) for clone in CELLS for _ in range(CELLS[clone])]
    failed = [("diploid", True, depth, roughness) for depth, roughness in FAILED]
    plate = pd.DataFrame(good + failed, columns=["clone", "failed", "depth", "roughness"])
    plate = plate.sample(frac=1, random_state=rng)
    plate["well"] = [f"{row}{column:02}" for row in "ABCDEFGH" for column in range(1, 13)][: len(plate)]
    return plate.set_axis(pd.Index("cell_" + plate["well"], name="cell"))


def gene_table() -> pd.DataFrame:
    """Invented genes as BED columns: one inside each focal event, and others at even intervals."""
    starts = [(chrom, start) for chrom in LENGTHS for start in range(MB, LENGTHS[chrom], GENE_SPACING)]
    genes = [(chrom, start, f"GENE{number}") for number, (chrom, start) in enumerate(starts, 1)]
    genes += [(event.chrom, event.start + GENE_BASES, name) for name, event in DRIVERS.items()]
    return pd.DataFrame([(chrom, start, start + GENE_BASES, name) for chrom, start, name in sorted(genes)])
