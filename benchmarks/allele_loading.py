"""Time `assemble` and `export` on a matrix with cellsnp-lite's folder, and without it.

    python benchmarks/allele_loading.py FOLDER [--cells 2000]

The inputs are made in FOLDER on first use: 151,050 bins, and 2 million sites of which a cell covers 75,000.
"""

import argparse
import sys
from pathlib import Path

import anndata
import numpy as np
import pyarrow as pa
from counting import BIN_SIZE, Bench
from pyarrow import csv
from synthetic_reads import CHROMOSOMES, snp_positions, write_vcf

from karyoflow.genome.bins import Bins
from karyoflow.simulate.variants import PLAIN_TSV

COVERED_SITES = 75_000
SITES_AT_ONCE = 50_000
SIZES_WIDTH = 40  # The line of a matrix's sizes is filled in last.


def write_matrix(path: Path, cells: list[str], rng: np.random.Generator) -> None:
    bins = Bins.tile(CHROMOSOMES, BIN_SIZE).table().assign(gc=0.41, map=1.0)
    counts = anndata.AnnData(np.stack([rng.poisson(5, len(bins)).astype(np.uint8) for _ in cells]), var=bins)
    counts.obs_names = cells
    counts.write_h5ad(path)


def write_matrices(folder: Path, n_cells: int, rng: np.random.Generator) -> None:
    """Both are in the order of the sites, as cellsnp-lite writes them."""
    n_sites = sum(len(snp_positions(contig)) for contig in range(len(CHROMOSOMES)))
    banner = b"%%MatrixMarket matrix coordinate integer general\n%\n"
    files = {tag: (folder / f"cellSNP.tag.{tag}.mtx").open("wb") for tag in ("DP", "AD")}
    n_entries = dict.fromkeys(files, 0)
    for file in files.values():
        file.write(banner + b" " * SIZES_WIDTH + b"\n")
    for first in range(0, n_sites, SITES_AT_ONCE):
        size = min(SITES_AT_ONCE, n_sites - first) * n_cells
        draws = rng.integers(size, size=size * COVERED_SITES // n_sites)
        places, depth = np.unique(draws, return_counts=True)
        for tag, reads in (("DP", depth), ("AD", rng.binomial(depth, 0.5))):
            site, cell = np.divmod(places[reads > 0], n_cells)
            columns = {"site": first + site + 1, "cell": cell + 1, "reads": reads[reads > 0]}
            csv.write_csv(pa.table(columns), files[tag], PLAIN_TSV)
            n_entries[tag] += len(site)
    for tag, file in files.items():
        file.seek(len(banner))
        file.write(f"{n_sites}\t{n_cells}\t{n_entries[tag]}".encode())
        file.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cells", type=int, default=2000)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    bench = Bench(folder := arguments.folder.resolve(), 0, arguments.threads, repeats=1)
    matrix, cellsnp, sheet = folder / "counts.h5ad", folder / "cellsnp", folder / "sheet.csv"
    if not sheet.exists():
        rng, cells = np.random.default_rng(0), [f"cell{number}" for number in range(arguments.cells)]
        cellsnp.mkdir(exist_ok=True)
        write_matrix(matrix, cells, rng)
        write_matrices(cellsnp, len(cells), rng)
        write_vcf(cellsnp / "cellSNP.base.vcf")
        (cellsnp / "cellSNP.samples.tsv").write_text("\n".join(cells))
        sheet.write_text("sample,path,alleles\ncounts,counts.h5ad,cellsnp\n")
    command = [sys.executable, "-m", "karyoflow", "run", "--outdir", bench.out, "--until", "assemble"]
    for label, source in (("without alleles", matrix), ("with alleles", sheet)):
        bench.time(
            label, [*command, "--threads", arguments.threads, "--input", source], [matrix, *cellsnp.iterdir()]
        )


if __name__ == "__main__":
    main()
