"""A simulated sample on disk: count matrices to run, and the truth to score the result against."""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from xopen import xopen

from karyoflow.errors import InputError
from karyoflow.simulate.folder import simulated_folder
from karyoflow.simulate.truth import GOOD, Simulation, Truth
from karyoflow.simulate.variants import PLAIN_TSV, write_cellsnp, write_vcf
from karyoflow.store.alleles import Genotype

SAMPLE = "counts"
SHEET_FILE, TRUTH_FILE, SNPS_FILE = "samplesheet.csv", "truth.npz", "snps.vcf.gz"


def write_simulation(sample: Simulation, folder: Path) -> None:
    """Write a matrix and any allele counts for each library, a sheet that lists them, and the truth."""
    libraries = np.unique(sample.library)
    names = [f"library{library + 1}" for library in libraries] if len(libraries) > 1 else [SAMPLE]
    sheet = pd.DataFrame({"sample": SAMPLE, "library": names, "path": [f"{name}.tsv.gz" for name in names]})
    with simulated_folder(folder) as drafts:
        truth = {name: array for name, array in sample.truth._asdict().items() if array is not None}
        np.savez_compressed(drafts / TRUTH_FILE, **truth)
        for library, path in zip(libraries, sheet["path"], strict=True):
            write_matrix(drafts / path, sample, sample.library == library)
        if alleles := sample.alleles:
            sheet["alleles"] = sheet["library"] + ".cellsnp"
            for library, path in zip(libraries, sheet["alleles"], strict=True):
                rows = np.flatnonzero(sample.library == library)
                write_cellsnp(drafts / path, alleles, np.array(sample.cells), rows, sample.bins)
            if (alleles.sites["genotype"] != Genotype.UNKNOWN).any():
                sheet["snps"] = SNPS_FILE
                write_vcf(drafts / SNPS_FILE, alleles.sites, sample.bins)
        sheet.to_csv(drafts / SHEET_FILE, index=False)


def write_matrix(path: Path, sample: Simulation, chosen: np.ndarray) -> None:
    """Write the counts of the cells that a mask chooses."""
    bins = sample.bins
    columns = {"chrom": sample.truth.chrom, "start": bins.start - 1, "end": bins.end}
    if np.isfinite(bins.gc).any():
        columns |= {"gc": bins.gc.round(4), "mappability": bins.mappability.round(4)}
    rows = zip(sample.cells, sample.counts, chosen, strict=True)
    table = pa.table(columns | {cell: counts for cell, counts, is_chosen in rows if is_chosen})
    with xopen(path, "wb", compresslevel=1, threads=0, format="gz") as file:
        file.write("\t".join(table.column_names).encode() + b"\n")
        csv.write_csv(table, file, PLAIN_TSV)


def read_truth(path: Path) -> Truth:
    """Unless the file says otherwise, every cell is good, every bin is callable, and there is no tree."""
    try:
        with np.load(path) as arrays:
            plain = {
                "kind": np.full(len(arrays["cell"]), GOOD),
                "parent": np.zeros(0, int),
                "callable": np.ones(len(arrays["end"]), bool),
            }
            return Truth(**plain | {name: arrays[name] for name in Truth._fields if name in arrays})
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise InputError(f"{path}: expected the {TRUTH_FILE} that `karyoflow simulate` writes.") from error
