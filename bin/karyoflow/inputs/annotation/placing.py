"""The genes of a user's file, on a sample's chromosomes."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import match_contigs, some
from karyoflow.genome.genes import place_genes
from karyoflow.inputs.annotation.builds import check_driver_loci, check_regions
from karyoflow.inputs.annotation.genes import read_genes


def genes_on(bins: Bins, path: Path, header: Collection[str] = ()) -> pd.DataFrame:
    """The file's genes on the analysed contigs. Given the contigs of a `header`, some must be among them."""
    genes = read_genes(path).rename(columns={"name": "gene"})[["gene", "chr", "start", "end"]]
    named = genes["chr"].unique()
    if header and not match_contigs(named, header, bins.chromosome):
        raise InputError(f"{path}: its contigs ({some(named)}) match none of the input's ({some(header)}).")
    check_driver_loci(path, genes, bins)
    check_regions(path, genes, bins)
    return place_genes(genes, bins)
