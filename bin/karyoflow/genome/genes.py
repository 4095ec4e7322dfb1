"""Genes on a sample's chromosomes."""

import numpy as np
import pandas as pd

from karyoflow.genome.bins import Bins
from karyoflow.genome.drivers import driver_genes


def place_genes(genes: pd.DataFrame, bins: Bins) -> pd.DataFrame:
    """The genes that lie on the contigs of `bins`, spelt like them and in their order."""
    contigs = pd.Categorical(genes["chr"].map(bins.match(genes["chr"].unique())), list(bins.rows))
    placed = genes.assign(chr=contigs).dropna(subset="chr")
    return placed.sort_values(["chr", "start", "end", "gene"], ignore_index=True)


def has_driver(bins: Bins, starts: np.ndarray) -> np.ndarray:
    """Whether each part of `bins` overlaps a built-in cancer gene."""
    return np.logical_or.reduceat(bins.within(drivers_on(bins)), starts)


def drivers_on(bins: Bins) -> pd.DataFrame:
    """`gene`, `chr`, `start`, `end` and `role` of the built-in cancer genes. Only hg19 and hg38 have any."""
    known = driver_genes()
    return place_genes(
        known.loc[known["assembly"] == bins.assembly, ["gene", "chr", "start", "end", "role"]], bins
    )
