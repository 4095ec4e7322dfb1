"""Long tables by cell and window, as scgenome and SIGNALS read them: HMMcopy's, and haplotype counts."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

from karyoflow.exports.text import inert
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import short_name
from karyoflow.readout.runs import Runs
from karyoflow.readout.sample import Sample
from karyoflow.readout.windows import Windows, ratio

HEADER = igzip.compress(b"chr,start,end,reads,gc,map,copy,state,cell_id\n", mtime=0)
HAPLOTYPES_HEADER = igzip.compress(b"chr,start,end,hap_label,allele_id,readcount,cell_id\n", mtime=0)
DECIMALS = 3


class HmmcopyTable:
    """Turns blocks of cells into gzip members, which make one CSV file when they follow its header in order.

    Of 12 million rows, most fields repeat, so each distinct value is formatted only once.
    """

    def __init__(self, sample: Sample, bin_size: int) -> None:
        self.grid = Windows(sample, bin_size if bin_size > sample.bin_size else 1)
        self.curve, self.strata = sample.expectation.curve, self.grid.strata(sample.expectation)
        tracks = {name: self.grid.mean(sample.var[name].to_numpy(float)) for name in ("gc", "map")}
        self.tracks = _csv_rows(pd.DataFrame(tracks).round(DECIMALS))
        self.places = _csv_rows(
            _as_hmmcopy_bins(self.grid.table, sample.bins, max(bin_size, sample.bin_size))
        )
        self.names = _csv_rows(sample.obs.index.map(inert).to_frame(), ending="\n")

    def encode(self, rows: slice, counts: np.ndarray, state: Runs) -> bytes:
        """The rows of the cells `rows`, from their counts, (cells, bins), and their calls."""
        reads, (median,) = self.grid.sum(counts), self.grid.quantiles(state, 0.5)
        copy = ratio(reads, self.curve[rows] @ self.strata).round(DECIMALS)
        called = median >= 0
        cell, window = np.nonzero(called)
        fields = [
            self.places.take(window),
            _formatted(reads[called]),
            self.tracks.take(window),
            _formatted(copy[called]),
            _formatted(median[called]),
            self.names[rows].take(cell),
        ]
        return _gzip_member(fields)

    def encode_haplotypes(self, rows: slice, reads_a: np.ndarray, reads_b: np.ndarray) -> bytes:
        """The same from the reads of each haplotype. A window is one haplotype block, and A is allele 0."""
        reads = np.stack([self.grid.sum(reads_a), self.grid.sum(reads_b)], axis=-1)
        cell, window, allele = covered = np.nonzero(reads)
        blocks = self.haplotype_blocks.take(2 * window + allele)
        return _gzip_member([blocks, _formatted(reads[covered]), self.names[rows].take(cell)])

    @cached_property
    def haplotype_blocks(self) -> pa.Array:
        """The first five fields, for each window's two alleles in turn."""
        places = enumerate(self.places.to_pylist())
        return pa.array(
            [f"{place},{label},{allele}" for label, place in places for allele in (0, 1)], pa.string()
        )


def _gzip_member(fields: list[pa.Array]) -> bytes:
    lines = pc.binary_join_element_wise(*fields, ",", null_handling="replace")
    text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0]
    return igzip.compress(text.as_buffer(), compresslevel=1, mtime=0)


def _as_hmmcopy_bins(windows: pd.DataFrame, bins: Bins, size: int) -> pd.DataFrame:
    """Contigs without `chr`, and windows of full `size` even at a contig's end, if they lie on such a grid.

    SIGNALS joins the table with its own bins, which are like that, and drops whatever does not match.
    """
    names = windows["chr"].cat.categories
    short = names.map(lambda name: bins.chromosome(name) if bins.assembly else short_name(name))
    table = windows.assign(chr=windows["chr"].cat.rename_categories(short if short.is_unique else names))
    first, last = (table["start"] - 1) // size, (table["end"] - 1) // size
    is_on_grid = (first == last).all() and not table.assign(start=first).duplicated(["chr", "start"]).any()
    return table.assign(start=first * size + 1, end=(first + 1) * size) if is_on_grid else table


def _csv_rows(table: pd.DataFrame, ending: str = "") -> pa.Array:
    rows = table.to_csv(header=False, index=False, lineterminator="\n").split("\n")[:-1]
    return pa.array([row + ending for row in rows], pa.string())


def _formatted(numbers: np.ndarray) -> pa.Array:
    encoded = pa.array(numbers, from_pandas=True).dictionary_encode()
    return encoded.dictionary.cast(pa.string()).take(encoded.indices)
