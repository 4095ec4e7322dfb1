"""A simulated sample on disk: a count matrix to run, and the truth to score the result against."""

from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from karyoflow.errors import InputError
from karyoflow.simulate.paper import Simulation
from karyoflow.store.atomic import atomic
from karyoflow.store.outdir import refuse_foreign

COUNTS_FILE = "counts.tsv.gz"
TRUTH_FILE = "truth.npz"


class Truth(NamedTuple):
    """The arrays of a truth file."""

    cell: np.ndarray  # (cells,) names
    clone: np.ndarray  # (cells,)
    chrom: np.ndarray  # (bins,)
    end: np.ndarray  # (bins,)
    state: np.ndarray  # (cells, bins) copy number


def write_simulation(sample: Simulation, folder: Path) -> None:
    chrom = sample.bins.names[sample.bins.contig]
    bed = pd.DataFrame({"chrom": chrom, "start": sample.bins.start - 1, "end": sample.bins.end})
    table = bed.join(pd.DataFrame(sample.counts.T, columns=sample.cells))
    truth = Truth(
        np.array(sample.cells),
        sample.clone,
        chrom,
        sample.bins.end,
        sample.copies,
    )
    files = [folder / COUNTS_FILE, folder / TRUTH_FILE]
    refuse_foreign(files, ours=files if files[1].exists() else [])
    with atomic(folder / COUNTS_FILE) as counts_draft, atomic(folder / TRUTH_FILE) as truth_draft:
        table.to_csv(counts_draft, sep="\t", index=False, compression={"method": "gzip", "compresslevel": 1})
        np.savez_compressed(truth_draft, **truth._asdict())


def read_truth(path: Path) -> Truth:
    try:
        with np.load(path) as arrays:
            return Truth(*(arrays[name] for name in Truth._fields))
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise InputError(f"{path}: expected the {TRUTH_FILE} that `karyoflow simulate` writes.") from error
