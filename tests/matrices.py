"""Small count matrices on real assemblies, and runs on them."""

import anndata
import bioframe
import numpy as np
import pandas as pd

from runs import karyoflow

MB = 1_000_000


def chromosomes(assembly):
    return bioframe.assembly_info(assembly, units=["primary"]).chromsizes.to_dict()


def tiled(lengths, size=MB):
    rows = [
        (name, at, min(at + size, length))
        for name, length in lengths.items()
        for at in range(0, length, size)
    ]
    bins = pd.DataFrame(rows, columns=["chrom", "start", "end"])
    return bins.assign(gc=np.random.default_rng(0).normal(0.42, 0.02, len(bins)).round(3))


def with_cells(bins, *events, cells=8, depth=400):
    """Equal cells, with events of (contig, start, end, copies)."""
    copies = np.full(len(bins), 2.0)
    for contig, start, end, state in events:
        copies[(bins["chrom"] == contig) & bins["start"].between(start, end - 1)] = state
    rate = depth * copies / 2 * (bins["end"] - bins["start"]).to_numpy() / MB
    counts = np.random.default_rng(1).poisson(rate[:, None], (len(bins), cells))
    return bins.join(pd.DataFrame(counts, bins.index).add_prefix("cell"))


def run(table, folder, *options, until="assemble", status=0):
    """What a run on the table prints."""
    table.to_csv(folder / "m.tsv", sep="\t", index=False)
    given = ["--input", folder / "m.tsv", "--outdir", folder / "out", "--until", until]
    return karyoflow("run", *given, *options, status=status)


def result(table, folder, *options, until="assemble"):
    run(table, folder, *options, until=until)
    return anndata.read_h5ad(folder / "out" / "m" / "m.h5ad")
