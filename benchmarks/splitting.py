"""Time `karyoflow split` against samtools, as whole processes with equal threads.

    python benchmarks/splitting.py FOLDER [--records N]

The inputs are those of counting.py, and are made in FOLDER on first use.
"""

import argparse
import shlex
import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from counting import Bench

import karyoflow

CLONES = 4


class SplitBench(Bench):
    def compare(self) -> None:
        """Four clones from 100 per-cell files, and from one file of 1,000 cells."""
        files, barcoded = self.cell_files("cells", 100), self.barcoded_file()
        merges = [
            shlex.join(["samtools", "merge", "-@", str(self.threads), "--write-index", f"{clone}.bam"])
            + " " + shlex.join(map(str, files[clone::CLONES]))
            for clone in range(CLONES)
        ]  # fmt: skip
        peer = self.time("samtools merge", ["sh", "-c", " && ".join(merges)], files)
        print(f"  split / samtools {self.split_input(files[0].parent, files) / peer:.2f}")

        ours = self.split_input(barcoded, [barcoded])
        lists = shlex.join(str(self.folder / f"clone{clone}.txt") for clone in range(CLONES))
        view = f'samtools view -@ {self.threads} -D "CB:$list" --write-index -o "${{list##*/}}.bam" "$0"'
        command = ["sh", "-c", f"for list in {lists}; do {view} || exit; done", barcoded]
        peer = self.time("samtools view -D, for each clone", command, [barcoded])
        print(f"  split / samtools {ours / peer:.2f}")
        command = ["samtools", "split", "-@", self.threads, "--write-index", barcoded]
        self.time("samtools split, of one read group", command, [barcoded])

    def split_input(self, source: Path, files: list[Path]) -> float:
        """The reads are flat, so the cells are dealt into clones by turns."""
        counted, result = self.folder / f"{source.stem}_run", self.folder / f"{source.stem}.h5ad"
        if not result.exists():
            options = karyoflow.Options(gc=self.gc, bin_size=10**6, until="assemble")
            cells = anndata.read_h5ad(*karyoflow.run(source, counted, options).results.values())
            names = np.arange(CLONES).astype(str)
            cells.obs = cells.obs.assign(clone=np.resize(names, cells.n_obs), qc_pass=True)
            cells.uns["clones"] = pd.DataFrame({"clone": names})
            cells.write_h5ad(result)
        for clone, members in anndata.read_h5ad(result).obs.groupby("clone", observed=True):
            (self.folder / f"clone{clone}.txt").write_text("\n".join(members.index) + "\n")
        command = [sys.executable, "-m", "karyoflow", "split", result, "--input", source, "-o", self.out]
        return self.time(f"karyoflow split of {source.name}", [*command, "--threads", self.threads], files)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--records", type=int, default=10**7)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    SplitBench(arguments.folder.resolve(), arguments.records, arguments.threads, repeats=1).compare()


if __name__ == "__main__":
    main()
