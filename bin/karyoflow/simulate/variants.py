"""Simulated SNPs on disk: a VCF, and allele counts in the folder that cellsnp-lite writes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pysam
from pyarrow import csv
from scipy.io import mmwrite

from karyoflow.genome.bins import Bins
from karyoflow.store.alleles import AlleleCounts, Genotype

GENOTYPE_FIELDS = {Genotype.HETEROZYGOUS: "0/1", Genotype.REF_FIRST: "0|1", Genotype.ALT_FIRST: "1|0"}
PLAIN_TSV = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")


def write_vcf(path: Path, sites: pd.DataFrame, bins: Bins) -> None:
    """Write a bgzipped VCF, with a donor if `sites` has `genotype`. `ref` and `alt` default to C and T."""
    lengths = zip(bins.names, bins.contig_lengths, strict=True)
    lines = ["##fileformat=VCFv4.2", *(f"##contig=<ID={name},length={end}>" for name, end in lengths)]
    columns = {"#CHROM": sites["chr"], "POS": sites["position"], "ID": "."}
    columns |= {"REF": sites.get("ref", "C"), "ALT": sites.get("alt", "T")}
    columns |= {"QUAL": ".", "FILTER": "PASS", "INFO": "."}
    if "genotype" in sites:
        lines.append('##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">')
        columns |= {"FORMAT": "GT", "donor": sites["genotype"].map(GENOTYPE_FIELDS)}
    text = pa.BufferOutputStream()
    text.write("\n".join([*lines, "\t".join(columns), ""]).encode())
    csv.write_csv(pa.Table.from_pandas(pd.DataFrame(columns), preserve_index=False), text, PLAIN_TSV)
    with pysam.BGZFile(str(path), "wb", None) as file:
        file.write(text.getvalue().to_pybytes())


def write_cellsnp(
    folder: Path, alleles: AlleleCounts, cells: np.ndarray, rows: np.ndarray, bins: Bins
) -> None:
    """Write the `rows` of `cells`. The matrices are sites x cells: AD has the ALT reads, and DP all."""
    folder.mkdir()
    write_vcf(folder / "cellSNP.base.vcf.gz", alleles.sites.drop(columns="genotype"), bins)
    (folder / "cellSNP.samples.tsv").write_text("".join(f"{cell}\n" for cell in cells[rows]))
    by_allele = alleles.counts[rows].astype(np.int32).T.tocsr()
    ref, alt = by_allele[::2], by_allele[1::2]
    for tag, reads in (("AD", alt), ("DP", ref + alt)):
        mmwrite(folder / f"cellSNP.tag.{tag}.mtx", reads, symmetry="general")
