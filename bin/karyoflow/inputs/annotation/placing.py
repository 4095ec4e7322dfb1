"""The genes of a user's file, on a sample's chromosomes."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from karyoflow.errors import InputError
from karyoflow.genome.contigs import match_contigs, some
from karyoflow.inputs.annotation.genes import read_genes


def check_genes(path: Path, contigs: Collection[str] = ()) -> None:
    """The genes are first used after calling, which is too late to learn that their file is wrong."""
    named = read_genes(path)["chr"].unique()
    if contigs and not match_contigs(named, contigs):
        raise InputError(f"{path}: its contigs ({some(named)}) match none of the input's ({some(contigs)}).")


def genes_on(chromosomes: list[str], path: Path) -> pd.DataFrame:
    """The file's genes on these chromosomes, spelt like them and in their order."""
    genes = read_genes(path).rename(columns={"name": "gene"})
    spelling = match_contigs(genes["chr"].unique(), chromosomes)
    genes["chr"] = pd.Categorical(genes["chr"].map(spelling), chromosomes)
    placed = genes[["gene", "chr", "start", "end"]].dropna(subset="chr")
    return placed.sort_values(["chr", "start", "end", "gene"], ignore_index=True)
