"""Time the loading of a gzipped table of 500 cells x 155,000 bins against `gzip -dc`, as whole processes.

    python benchmarks/matrix_loading.py TABLE.tsv.gz

The table is made if it does not exist.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from xopen import xopen

N_CELLS, N_BINS, CONTIG_BINS, BIN_SIZE = 500, 155_000, 5_000, 20_000
LOAD = "import sys, pathlib, karyoflow.inputs.matrices.matrix as m; m.read_matrix(pathlib.Path(sys.argv[1]))"


def write_table(path: Path) -> None:
    rng = np.random.default_rng(0)
    depth, words = rng.uniform(1, 5, N_CELLS), np.array([str(count) for count in range(100)], object)
    with xopen(path, "w", compresslevel=6, threads=0) as table:
        print(
            "chrom", "start", "end", "gc", *(f"cell{cell}" for cell in range(N_CELLS)), sep="\t", file=table
        )
        for row in range(N_BINS):
            contig, start = row // CONTIG_BINS + 1, row % CONTIG_BINS * BIN_SIZE
            counts = "\t".join(words[rng.poisson(depth)])
            table.write(f"chr{contig}\t{start}\t{start + BIN_SIZE}\t{rng.normal(0.41, 0.04):.4f}\t{counts}\n")


def seconds(*command: str | Path) -> float:
    """The CPU time of a command."""
    began = sum(os.times()[2:4])
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return sum(os.times()[2:4]) - began


if __name__ == "__main__":
    path = Path(sys.argv[1])
    if not path.exists():
        write_table(path)
    gzip = min(seconds("gzip", "-dc", path) for _ in range(3))
    loading = min(seconds(sys.executable, "-c", LOAD, path) for _ in range(3))
    print(f"CPU time: gzip -dc {gzip:.2f} s; read_matrix {loading:.2f} s; ratio {loading / gzip:.2f}")
