"""Put a sample's result file together, and write its tables and exports beside it."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from karyoflow.exports.formats import write_bed, write_medicc2, write_newick, write_seg
from karyoflow.exports.hmmcopy import HEADER, HmmcopyTable
from karyoflow.exports.text import write_table
from karyoflow.io.atomic import atomic
from karyoflow.io.chunks import cell_blocks
from karyoflow.io.contigs import match_contigs
from karyoflow.io.genes import read_genes
from karyoflow.io.parts import Parts
from karyoflow.io.result import write_result
from karyoflow.options import Options
from karyoflow.progress import track
from karyoflow.readout.grid import Grid
from karyoflow.readout.sample import Sample
from karyoflow.readout.tables import clone_segments, event_table, gene_table, segments
from karyoflow.readout.tree import clone_tree

EXPORTS = (
    *("cells.tsv", "clones.tsv", "segments.tsv", "events.tsv", "genes.tsv"),
    *("clones.seg", "cells.seg", "events.bed", "tree.newick", "medicc2.tsv", "hmmcopy.csv.gz"),
)
MAX_THREADS = 4  # each holds a block of cells, and more would only queue for the file


def export(parts: Sequence[Path], folder: Path, options: Options) -> None:
    """Write `folder/SAMPLE.h5ad`, the table of cells and, if the parts hold calls, every other export."""
    with Parts(*parts) as stored:
        sample = Sample(stored)
        if options.genes:
            stored.uns["genes"] = _genes_on(sample.chromosomes, options.genes)
        paths = {kind: folder / f"{sample.name}.{kind}" for kind in EXPORTS}
        for path in paths.values():  # an earlier run's tables must not pass for this result's
            path.unlink(missing_ok=True)
        write_result(stored, folder / f"{sample.name}.h5ad", options)
        write_table(sample.obs.reset_index(names="cell_id"), paths["cells.tsv"])
        if sample.has_calls:
            _export_clones(sample, paths)
            _export_cells(sample, paths, options)


def _genes_on(chromosomes: list[str], path: Path) -> pd.DataFrame:
    """The file's genes on these chromosomes, spelt like them and in their order."""
    genes = read_genes(path).rename(columns={"name": "gene"})
    spelling = match_contigs(genes["chr"].unique(), chromosomes)
    genes["chr"] = pd.Categorical(genes["chr"].map(spelling), chromosomes)
    placed = genes[["gene", "chr", "start", "end"]].dropna(subset="chr")
    return placed.sort_values(["chr", "start", "end", "gene"], ignore_index=True)


def _export_clones(sample: Sample, paths: dict[str, Path]) -> None:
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


def _export_cells(sample: Sample, paths: dict[str, Path], options: Options) -> None:
    """Both per-cell exports, from one pass over the counts and the calls."""
    bins, hmmcopy = Grid(sample.var), HmmcopyTable(sample, options.export_bin_size)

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
