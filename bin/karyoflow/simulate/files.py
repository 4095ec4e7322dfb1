"""A simulated sample on disk: count matrices to run, and the truth to score the result against."""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from xopen import xopen

from karyoflow.errors import InputError
from karyoflow.simulate.truth import GOOD, Simulation, Truth
from karyoflow.store.atomic import atomic
from karyoflow.store.outdir import refuse_foreign

SAMPLE = "counts"
SHEET_FILE, TRUTH_FILE = "samplesheet.csv", "truth.npz"


def write_simulation(sample: Simulation, folder: Path) -> None:
    """Write a matrix for each library, a sheet that lists them, and the truth."""
    libraries, bins = np.unique(sample.library), sample.bins
    names = [f"library{library + 1}" for library in libraries] if len(libraries) > 1 else [SAMPLE]
    sheet = pd.DataFrame({"sample": SAMPLE, "library": names, "path": [f"{name}.tsv.gz" for name in names]})
    files = [folder / name for name in (TRUTH_FILE, SHEET_FILE, *sheet["path"])]
    refuse_foreign(files, ours=files if files[0].exists() else [])

    with atomic(folder / TRUTH_FILE) as draft:
        np.savez_compressed(draft, **sample.truth._asdict())
    columns = {"chrom": sample.truth.chrom, "start": bins.start - 1, "end": bins.end}
    if np.isfinite(bins.gc).any():
        columns |= {"gc": bins.gc.round(4), "mappability": bins.mappability.round(4)}
    for library, path in zip(libraries, sheet["path"], strict=True):
        rows = zip(sample.cells, sample.counts, sample.library == library, strict=True)
        table = pa.table(columns | {cell: counts for cell, counts, is_here in rows if is_here})
        with (
            atomic(folder / path) as draft,
            xopen(draft, "wb", compresslevel=1, threads=0, format="gz") as file,
        ):
            file.write("\t".join(table.column_names).encode() + b"\n")
            csv.write_csv(
                table, file, csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
            )
    with atomic(folder / SHEET_FILE) as draft:
        sheet.to_csv(draft, index=False)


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
