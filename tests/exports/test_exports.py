"""Every export is read back and compared with the planted truth."""

import csv
import gzip
import os
import subprocess
import sys

import anndata
import numpy as np
import pandas as pd
import pytest
from Bio import Phylo

from karyoflow.exports.formats import write_newick
from karyoflow.exports.hmmcopy import HmmcopyTable
from karyoflow.exports.text import inert
from karyoflow.inputs.matrices.matrix import read_matrix
from karyoflow.options import Options
from karyoflow.readout.runs import Runs
from karyoflow.readout.sample import Sample
from karyoflow.readout.tree import Clade
from karyoflow.stages.export import export
from karyoflow.store.outputs import SAMPLE_FILES
from karyoflow.store.parts import Parts
from planted_result import EVENTS, ODD_NAMES, read, within

C_SEGMENTS = [
    ["chr1", 1, 500_000, 25, 2],
    ["chr1", 500_001, 700_000, 10, 40],
    ["chr1", 700_001, 3_000_000, 110, 2],  # across five masked bins
    ["chr1", 3_000_001, 3_100_000, 5, 0],
    ["chr1", 3_100_001, 4_000_000, 45, 2],
    ["chr2", 1, 3_010_000, 151, 3],
    ["chrX", 1, 2_000_000, 100, 1],
]


def test_the_result_is_anndata_with_everything(planted_result):
    result = anndata.read_h5ad(planted_result.result)
    assert list(result.obs_names) == planted_result.cells
    assert np.array_equal(result.X, planted_result.counts)
    assert np.array_equal(result.layers["state"], planted_result.state)
    assert result.uns["karyoflow"]["format_version"] == 1
    assert result.uns["genes"].iloc[0].tolist() == ["ONCO", "chr1", 550_001, 600_000]


def test_segments_of_clones(planted_result):
    table, seg = read(planted_result, "segments.tsv"), read(planted_result, "clones.seg", skiprows=1)
    assert table[table["clone"] == "C"].iloc[:, 1:].to_numpy().tolist() == C_SEGMENTS
    assert list(seg) == ["ID", "chrom", "loc.start", "loc.end", "num.mark", "seg.mean"]
    assert np.array_equal(seg, table)


def test_segments_of_cells_rebuild_the_state_layer(planted_result):
    var, names = planted_result.var, [inert(name) for name in planted_result.cells]
    rebuilt = np.full(planted_result.state.shape, -1)
    for name, *place, _, copies in read(planted_result, "cells.seg", skiprows=1).to_numpy():
        rebuilt[names.index(name), within(var, *place) & ~var["masked"]] = copies
    assert np.array_equal(rebuilt, planted_result.state)


def test_events_are_one_based_in_the_table_and_zero_based_in_bed(planted_result):
    table = read(planted_result, "events.tsv")
    pd.testing.assert_frame_equal(table[list(EVENTS)], EVENTS)
    assert table["genes"].tolist() == ["ONCO", "", "CUT", ""]
    assert read(planted_result, "events.bed", header=None).to_numpy().tolist() == [
        ["chr1", 500_000, 700_000, "E1|amplification|40|B,C", 1000, "."],
        ["chr1", 1_000_000, 1_600_000, "E4|loss|1|private", 800, "."],
        ["chr1", 3_000_000, 3_100_000, "E3|deletion|0|C", 900, "."],
        ["chr2", 0, 3_010_000, "E2|gain|3|B,C", 990, "."],
    ]


def test_genes(planted_result):
    assert read(planted_result, "genes.tsv", dtype=str).drop(
        columns=["band", "role"]
    ).to_numpy().tolist() == [
        ["ONCO", "chr1", "550001", "600000", "2", "40", "40", "B,C", "", "", "E1"],
        ["HIDDEN", "chr1", "2010001", "2020000", "", "", "", "", "", "", ""],
        ["BESIDE", "chr1", "2900001", "3000000", "2", "2", "2", "", "", "", ""],
        ["CUT", "chr1", "3090001", "3200000", "2", "2", "0", "", "C", "C", "E3"],
        ["'=GENE<b>", "chr2", "101", "200", "2", "3", "3", "B,C", "", "", ""],
        ["XLINKED", "chrX", "5001", "9000", "1", "1", "1", "", "", "", ""],
    ]


def test_medicc2_has_shared_segments_capped_copies_and_a_male_root(planted_result):
    table = read(planted_result, "medicc2.tsv")
    assert list(table) == ["sample_id", "chrom", "start", "end", "total_cn"]
    wide = table.set_index(["chrom", "start", "end", "sample_id"])["total_cn"].unstack()
    assert list(wide.index) == [(chrom, start - 1, end) for chrom, start, end, *_ in C_SEGMENTS]
    assert wide["C"].tolist() == [2, 8, 2, 0, 2, 3, 1]
    assert wide["diploid"].tolist() == wide["A"].tolist() == [2, 2, 2, 2, 2, 2, 1]


def test_newick(planted_result):
    tree = Phylo.read(planted_result.result.with_name("planted.tree.newick"), "newick")
    distances = {leaf.name: tree.distance("diploid", leaf) for leaf in tree.get_terminals()}
    assert distances == {"diploid": 0, "A": 0, "B": 2, "C": 3}
    assert tree.common_ancestor("B", "C").name == "internal_node1"


@pytest.mark.parametrize("n_clones", [1, 2, 5])
def test_any_tree_has_the_shape_that_medicc2_asks_for(tmp_path, n_clones):
    clones = [Clade(name, events, False) for events, name in enumerate("ABCDE"[:n_clones], 1)]
    branches = [*clones[:2], Clade("node1", 10, False, clones[2:])] if n_clones > 2 else clones
    write_newick(Clade("normal", 0, False, branches), tmp_path / "tree")
    tree = Phylo.read(tmp_path / "tree", "newick")
    root, *ancestors = tree.get_nonterminals()
    assert root.name is None and root.clades[0].name == "diploid"
    assert all(len(node.clades) == 2 for node in (root, *ancestors))
    assert len({node.name for node in ancestors if "internal" in node.name}) == n_clones - 1
    assert [tree.distance(clone.name) for clone in clones] == [1, 2, 13, 14, 15][:n_clones]


def test_hmmcopy_is_on_the_coarse_grid_of_signals(planted_result):
    table, var = read(planted_result, "hmmcopy.csv.gz"), planted_result.var
    assert list(table) == ["chr", "start", "end", "reads", "gc", "map", "copy", "state", "cell_id"]
    assert table["chr"].unique().tolist() == ["1", "2", "X"]
    called = planted_result.cells[:-1]
    assert list(table["cell_id"].unique()) == [inert(name) for name in called]
    cell = table[table["cell_id"] == "cell67"]
    assert cell[["start", "end"]].to_numpy()[[0, 1, 14]].tolist() == [
        [1, 500_000],
        [500_001, 1_000_000],
        [3_000_001, 3_500_000],
    ]
    for window in cell.itertuples():
        bins = within(var, f"chr{window.chr}", window.start, window.end) & ~var["masked"]
        assert window.reads == planted_result.counts[67, bins].sum()
        assert window.state == np.median(planted_result.state[67, bins])
    assert table["copy"][table["chr"] == "X"].mean() == pytest.approx(1, abs=0.03)


def test_hmmcopy_at_full_resolution_can_be_read_as_input(planted_result, tmp_path):
    export(planted_result.parts, tmp_path, Options(export_bin_size=1))
    matrix, usable = read_matrix(tmp_path / "planted.hmmcopy.csv.gz"), ~planted_result.var["masked"]
    assert np.array_equal(matrix.counts, planted_result.counts[:-1, usable])
    assert np.array_equal(matrix.bins.start, planted_result.var["start"][usable])


def test_a_block_of_failed_cells_adds_no_rows(planted_result):
    with Parts(planted_result.result) as stored:
        sample, failed = Sample(stored), slice(69, 70)
        table = HmmcopyTable(sample, 500_000)
        calls = Runs.of(planted_result.state[failed], sample.var["masked"].to_numpy(), sample.bins.contig)
    member = table.encode(failed, planted_result.counts[failed], calls)
    assert gzip.decompress(member) == b""


def test_an_unfinished_result_replaces_all_of_an_earlier_one(planted_result, tmp_path):
    export(planted_result.parts, tmp_path, Options())
    export(planted_result.parts[:1], tmp_path, Options())
    assert {path.name for path in tmp_path.iterdir()} == {
        "planted.h5ad",
        "planted.cells.tsv",
        "planted.explorer.html",
    }


@pytest.mark.parametrize(
    "kind", [kind for kind in SAMPLE_FILES if kind not in ("h5ad", "explorer.html", "tree.newick")]
)
def test_no_field_is_a_formula(planted_alleles, kind):
    path, is_csv = planted_alleles.result.with_name(f"planted.{kind}"), "csv" in kind
    with (gzip.open if is_csv else open)(path, "rt", encoding="utf-8") as file:
        fields = {field for row in csv.reader(file, delimiter="," if is_csv else "\t") for field in row}
    signed = pd.Series([field for field in fields if field.startswith(tuple("=+-@"))], dtype=object)
    assert pd.to_numeric(signed, errors="coerce").notna().all()


def test_other_names_stay_as_typed(planted_result):
    cells = read(planted_result, "cells.tsv", dtype=str)
    assert cells["cell_id"][: len(ODD_NAMES)].tolist() == ["'=1+1", *ODD_NAMES[1:]]
    assert [inert(text) for text in ("-1", "+", "-2.5", " =A1", "-1+A1")] == [
        "-1",
        "+",
        "-2.5",
        "' =A1",
        "'-1+A1",
    ]


SCGENOME = """
import anndata, pandas, scgenome
from matplotlib import pyplot
result = anndata.read_h5ad("planted.h5ad")
scgenome.pl.plot_heatmap(
    result[result.obs["clone"].notna()], "state", palette="cn", obs_order_fields=["clone"], genome="grch38"
)
print(*pyplot.gca().images[0].get_array().shape[:2])
cells = pandas.read_csv("planted.cells.tsv", sep="\\t", keep_default_na=False)
reads = pandas.read_csv("planted.hmmcopy.csv.gz", keep_default_na=False)
coarse = scgenome.pp.convert_dlp_hmmcopy(cells, reads)
print(*coarse.shape, coarse["cell67", "2:1-500000"].layers["state"].item())
"""


def test_scgenome_plots_the_result_and_reads_the_hmmcopy_table(planted_result):
    """In its own process, without numba: importing it would compile UMAP for a minute."""
    environment = os.environ | {"MPLBACKEND": "agg", "NUMBA_DISABLE_JIT": "1"}
    command = [sys.executable, "-c", SCGENOME]
    printed = subprocess.check_output(command, cwd=planted_result.result.parent, env=environment, text=True)
    assert printed.splitlines() == [f"69 {len(planted_result.var)}", "69 19 3"]
