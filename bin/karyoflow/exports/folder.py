"""Every table and export of one sample."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from karyoflow.exports import medicc2
from karyoflow.exports.formats import write_bed, write_newick, write_seg
from karyoflow.exports.hmmcopy import HAPLOTYPES_HEADER, HEADER, HmmcopyTable
from karyoflow.exports.text import write_table
from karyoflow.options import Options
from karyoflow.progress import track
from karyoflow.readout.alleles import READ_LAYERS
from karyoflow.readout.groups import clone_shares
from karyoflow.readout.rates import error_rates
from karyoflow.readout.sample import Sample
from karyoflow.readout.tables import clone_segments, event_table, gene_table, segments
from karyoflow.readout.tree import clone_tree
from karyoflow.readout.windows import Windows
from karyoflow.store.atomic import atomic
from karyoflow.store.chunks import cell_blocks

MAX_THREADS = 4  # Each holds a block of cells, and more would only queue for the file.


def export_clones(sample: Sample, paths: dict[str, Path]) -> None:
    write_table(sample.uns["clones"], paths["clones.tsv"])
    write_table(clone_segments(sample), paths["segments.tsv"])
    write_table(event_table(sample), paths["events.tsv"])
    if not sample.genes.empty:
        write_table(gene_table(sample), paths["genes.tsv"])
    write_table(error_rates(sample), paths["error_rates.tsv"])
    write_table(clone_shares(sample), paths["clone_shares.tsv"])
    state = sample.runs_of(sample.varm["clone_state"].T)
    write_seg(segments(state, sample.clones, Windows(sample)), paths["clones.seg"])
    write_bed(sample.uns["events"], paths["events.bed"])
    write_newick(clone_tree(sample), paths["tree.newick"])
    medicc2.write_totals(sample, paths["medicc2.tsv"])
    if sample.has_alleles:
        medicc2.write_haplotypes(sample, paths["medicc2_alleles.tsv"])


def export_cells(sample: Sample, paths: dict[str, Path], options: Options) -> None:
    """The per-cell exports, from one pass over each matrix."""
    bins, hmmcopy = Windows(sample), HmmcopyTable(sample, options.export_bin_size)

    def convert(rows: slice) -> tuple[pd.DataFrame, bytes]:
        state = sample.cell_runs(rows)
        return segments(state, sample.obs.index[rows], bins), hmmcopy.encode(rows, sample.X[rows], state)

    def convert_haplotypes(rows: slice) -> bytes:
        return hmmcopy.encode_haplotypes(rows, *(sample.layers[name][rows] for name in READ_LAYERS))

    def by_block[Converted](task: Callable[[slice], Converted], label: str) -> Iterator[Converted]:
        blocks = cell_blocks(len(sample.obs))
        pool = Parallel(min(options.cpus, MAX_THREADS), backend="threading", return_as="generator")
        yield from track(pool(map(delayed(task), blocks)), label, len(blocks))

    runs = []
    with atomic(paths["hmmcopy.csv.gz"]) as draft, draft.open("wb") as file:
        file.write(HEADER)
        for block_runs, member in by_block(convert, "export"):
            runs.append(block_runs)
            file.write(member)
    write_seg(pd.concat(runs), paths["cells.seg"])
    if sample.has_alleles:
        with atomic(paths["haplotypes.csv.gz"]) as draft, draft.open("wb") as file:
            file.write(HAPLOTYPES_HEADER)
            file.writelines(by_block(convert_haplotypes, "export haplotypes"))
