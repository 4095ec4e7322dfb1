"""Minor copy numbers from the real allele counts and the published totals of OV2295, against the published.

    python benchmarks/published_alleles.py FOLDER [--shares 1,0.01]

The counts are by segment and phased within each, so every read is given a site of its own in its segment,
and every segment is a phase set. The clones are groups of the published totals.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, ward

from karyoflow.alleles.clones import Lineage
from karyoflow.alleles.model import AlleleModel, Totals
from karyoflow.alleles.scores import CloneAlleles
from karyoflow.alleles.votes import Votes
from karyoflow.copynumber.cell_alleles import call_cell_alleles
from karyoflow.copynumber.cells import CellProfile
from karyoflow.genome.bins import Bins
from karyoflow.genome.segments import Segments
from karyoflow.model.thresholds import MIN_BATCH_CELLS
from karyoflow.segment.grouping import renumbered
from karyoflow.store.alleles import AlleleCounts, Genotype

BIN_BP, SITES_PER_BIN = 100_000, 60
GROUPS = 16
PLACE = ["chrom", "start", "end"]


def tiled(places: pd.DataFrame) -> Segments:
    grid = Bins.tile(places.groupby("chrom", sort=False)["end"].max().to_dict(), BIN_BP)
    starts = (
        np.array([grid.rows[chrom].start for chrom in places["chrom"]]) + places["start"].to_numpy() // BIN_BP
    )
    return Segments(grid, np.where(places["chrom"].duplicated(), starts, starts - places["start"] // BIN_BP))


def scattered(reads: np.ndarray, segments: Segments, rng: np.random.Generator) -> AlleleCounts:
    """From (cells, segments, 2) reads of each haplotype."""
    home = np.arange(len(segments.grid)).repeat(SITES_PER_BIN)
    alt_first, n_sites = rng.integers(2, size=len(home)), segments.lengths * SITES_PER_BIN
    offset = np.arange(len(home)) % SITES_PER_BIN * (BIN_BP // SITES_PER_BIN)
    sites = pd.DataFrame({
        "position": segments.grid.start[home] + offset,
        "bin": home,
        "genotype": np.where(alt_first, Genotype.ALT_FIRST, Genotype.REF_FIRST),
        "phase_set": segments.at(home),
    })  # fmt: skip
    rows = []
    for own in reads:
        segment, haplotype = np.divmod(np.arange(own.size).repeat(own.ravel()), 2)
        site = segments.starts[segment] * SITES_PER_BIN + rng.integers(n_sites[segment])
        columns, counts = np.unique(2 * site + (alt_first[site] ^ haplotype), return_counts=True)
        rows.append(
            sparse.csr_array(
                (counts.astype(np.uint8), columns.astype(np.int32), [0, len(columns)]), (1, 2 * len(home))
            )
        )
    return AlleleCounts(sites, sparse.vstack(rows, format="csr"))


def clones_of(totals: np.ndarray, segments: Segments) -> Totals:
    """Ward's groups of the cells' totals, (cells, segments). Those of too small a group enter no pool."""
    groups = renumbered(fcluster(ward(totals * np.sqrt(segments.lengths)), GROUPS, "maxclust"))
    n_clones = np.sum(np.bincount(groups) >= MIN_BATCH_CELLS)
    states = np.array([np.median(totals[groups == clone], axis=0) for clone in range(n_clones)]).astype(int)
    relatives = [nearest(states[[k]], states[:k], segments)[0] for k in range(1, n_clones)]
    lineage = Lineage(list(range(n_clones)), relatives, segments.autosomal_mean(states[0]) > 3, False)
    return Totals(
        segments, states, np.full(len(segments), 2), np.where(groups < n_clones, groups, -1), [lineage]
    )


def nearest(totals: np.ndarray, clones: np.ndarray, segments: Segments) -> np.ndarray:
    return (np.abs(totals[:, None] - clones) @ segments.lengths).argmin(1)


def compare(folder: Path, share: float, chromosomes: list[str] | None = None) -> pd.DataFrame:
    """A row for each cell and segment, with the shares of its bins that have a call and that agree."""
    total, a = (pd.read_csv(folder / f"published_{name}.tsv.gz", sep="\t") for name in ("cn", "a"))
    is_chosen = total["chrom"].isin(chromosomes or total["chrom"])
    rows = total[is_chosen].melt(PLACE, var_name="cell", value_name="total")
    copies_a = a[is_chosen].melt(PLACE)["value"]
    rows["minor"] = np.minimum(copies_a, rows["total"] - copies_a)
    rows = rows.merge(pd.read_csv(folder / "alleles.tsv.gz", sep="\t"), how="left").fillna(0)
    segments, rng = tiled(total[is_chosen]), np.random.default_rng(0)
    totals, minor = (rows[name].to_numpy().reshape(-1, len(segments)) for name in ("total", "minor"))
    reads = rng.binomial(rows[["a_count", "b_count"]].to_numpy(int), share).reshape(*totals.shape, 2)

    clones = clones_of(totals, segments)
    clone = np.where(clones.labels < 0, nearest(totals, clones.states, segments), clones.labels)
    all_cells, all_bins = np.ones(len(totals), bool), np.ones(len(segments.grid), bool)
    votes = Votes.cast(scattered(reads, segments, rng), all_cells, all_bins)
    alleles = CloneAlleles.fit(AlleleModel.measure(votes, clones, threads=1), clones)
    profiles = {cell: CellProfile(segments.starts, states, states, []) for cell, states in enumerate(totals)}
    called, agrees = [], []
    for cell, profile in call_cell_alleles(profiles, alleles, clone, ~all_cells, {}, threads=1).items():
        ours = segments.grid.spread(
            np.minimum(profile.haplotype_a, profile.states - profile.haplotype_a), profile.starts
        )
        called.append(np.add.reduceat(ours >= 0, segments.starts) / segments.lengths)
        agrees.append(
            np.add.reduceat(ours == segments.spread(minor[cell]), segments.starts) / segments.lengths
        )
    sizes = pd.read_csv(folder / "rdr.tsv.gz", sep="\t", usecols=[*PLACE, "n_100kb"])
    return rows.assign(called=np.ravel(called), agrees=np.ravel(agrees)).merge(
        sizes.rename(columns={"n_100kb": "bins"})
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shares", default="1,0.01", help="of the reads that are kept")
    arguments = parser.parse_args()
    for share in map(float, arguments.shares.split(",")):
        rows = compare(arguments.folder, share)
        called, agrees = np.average(rows[["called", "agrees"]], axis=0, weights=rows["bins"])
        print(f"{share:.0%} of the reads: {called:.2%} of cells x genome is called, and {agrees:.2%} agrees.")


if __name__ == "__main__":
    main()
