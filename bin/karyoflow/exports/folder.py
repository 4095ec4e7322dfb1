"""Every table and export of one sample."""

from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from karyoflow.exports.formats import write_bed, write_medicc2, write_newick, write_seg
from karyoflow.exports.hmmcopy import HEADER, HmmcopyTable
from karyoflow.exports.text import write_table
from karyoflow.options import Options
from karyoflow.progress import track
from karyoflow.readout.sample import Sample
from karyoflow.readout.tables import clone_segments, event_table, gene_table, segments
from karyoflow.readout.tree import clone_tree
from karyoflow.readout.windows import Windows
from karyoflow.store.atomic import atomic
from karyoflow.store.chunks import cell_blocks

MAX_THREADS = 4  # Each holds a block of cells, and more would only queue for the file.


def export_clones(sample: Sample, paths: dict[str, Path]) -> None:
    runs = clone_segments(sample)
    write_table(sample.uns["clones"], paths["clones.tsv"])
    write_table(runs, paths["segments.tsv"])
    write_table(event_table(sample), paths["events.tsv"])
    if not sample.genes.empty:
        write_table(gene_table(sample), paths["genes.tsv"])
    write_seg(runs, paths["clones.seg"])
    write_bed(sample.uns["events"], paths["events.bed"])
    write_newick(clone_tree(sample), paths["tree.newick"])
    write_medicc2(sample, paths["medicc2.tsv"])


def export_cells(sample: Sample, paths: dict[str, Path], options: Options) -> None:
    """Both per-cell exports, from one pass over the counts and the calls."""
    bins, hmmcopy = Windows(sample), HmmcopyTable(sample, options.export_bin_size)

    def convert(rows: slice) -> tuple[pd.DataFrame, bytes]:
        state = sample.layers["state"][rows]
        return segments(state, sample.obs.index[rows], bins), hmmcopy.encode(rows, sample.X[rows], state)

    blocks, runs = cell_blocks(len(sample.obs)), []
    pool = Parallel(min(options.cpus, MAX_THREADS), backend="threading", return_as="generator")
    with atomic(paths["hmmcopy.csv.gz"]) as draft, draft.open("wb") as file:
        file.write(HEADER)
        for block_runs, member in track(pool(map(delayed(convert), blocks)), "export", len(blocks)):
            runs.append(block_runs)
            file.write(member)
    write_seg(pd.concat(runs), paths["cells.seg"])
