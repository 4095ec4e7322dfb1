"""The long table of HMMcopy: one row for each cell and window, as scgenome and SIGNALS read it."""

import numpy as np
import pyarrow as pa
from isal import igzip
from pyarrow import csv

from karyoflow.exports.text import inert
from karyoflow.readout.grid import Grid, ratio
from karyoflow.readout.sample import Sample

DECIMALS = 3


class HmmcopyTable:
    """Turns blocks of cells into gzip members, which make one CSV file when they are written in order."""

    def __init__(self, sample: Sample, bin_size: int) -> None:
        self.sample = sample
        self.grid = Grid(sample.var, bin_size if bin_size > sample.bin_size else 1)
        self.strata = self.grid.strata(sample.expectation)
        self.places = pa.Table.from_pandas(self.grid.windows.astype({"chr": str}), preserve_index=False)
        self.tracks = {
            name: pa.array(self.grid.mean(sample.var[name].to_numpy(float)).round(DECIMALS), from_pandas=True)
            for name in ("gc", "map")
        }

    def encode(self, rows: slice, counts: np.ndarray, state: np.ndarray) -> bytes:
        """The rows of the cells `rows`, from their counts and calls, both (cells, bins)."""
        reads, median = self.grid.sum(counts), self.grid.median(state)
        copy = ratio(reads, self.sample.expectation.curve[rows] @ self.strata).round(DECIMALS)
        called = median >= 0
        cell, window = np.nonzero(called)
        places = self.places.take(window)
        table = pa.table(
            {
                **dict(zip(places.column_names, places.columns, strict=True)),
                "reads": reads[called],
                **{name: track.take(window) for name, track in self.tracks.items()},
                "copy": pa.array(copy[called], from_pandas=True),
                "state": median[called],
                "cell_id": pa.array([inert(name) for name in self.sample.obs.index[rows]]).take(cell),
            }
        )
        text = pa.BufferOutputStream()
        csv.write_csv(table, text, csv.WriteOptions(include_header=rows.start == 0))
        return igzip.compress(text.getvalue(), compresslevel=1, mtime=0)
