"""Wells that the sheet marks as controls."""

import anndata
import numpy as np
import pandas as pd
import pytest

from karyoflow.api import analyse
from karyoflow.errors import InputError
from karyoflow.options import Options
from karyoflow.qc.controls import assess_with_controls, control_warnings
from karyoflow.readout.sample import Sample
from karyoflow.readout.verdict import judge, summary_line
from karyoflow.stages.plan import plan
from runs import bams, karyoflow, keep_steps_here, write_sheet
from tumours import TRUNK, Tumour

pytestmark = pytest.mark.usefixtures("brief_training")


def assert_cells_unchanged(whole, alone):
    part = whole[alone.obs_names]
    pd.testing.assert_frame_equal(part.obs.astype(object), alone.obs.astype(object), check_exact=True)
    pd.testing.assert_frame_equal(part.var, alone.var, check_exact=True)
    pd.testing.assert_frame_equal(part.uns["events"], alone.uns["events"], check_exact=True)
    assert part.uns["qc_thresholds"] == alone.uns["qc_thresholds"]
    for name, layer in alone.layers.items():
        np.testing.assert_array_equal(part.layers[name], layer, name)


def test_control_wells_change_no_cell_and_an_edit_repeats_only_its_sample(demo, tmp_path, monkeypatch):
    keep_steps_here(monkeypatch)
    cells, empty = bams(demo), demo.sheet.parent / "cells" / "cell_A01.bam"
    plate = [*cells[:12], empty, cells[12], cells[13]]
    sheet = pd.read_csv(write_sheet(tmp_path / "sheet.csv", alone=cells[:12], whole=plate))
    sheet.assign(Control=[""] * 24 + ["Negative", "negative", "bulk"]).to_csv(
        tmp_path / "sheet.csv", index=False
    )
    given = ["run", "--input", tmp_path / "sheet.csv", "--outdir", tmp_path / "out", "--fasta", demo.fasta]
    given += ["--snps", demo.sheet.parent / "snps.vcf.gz", "--until", "call", "--threads", 1]
    karyoflow(*given)
    whole, alone = (
        anndata.read_h5ad(tmp_path / "out" / name / f"{name}.h5ad") for name in ("whole", "alone")
    )
    assert_cells_unchanged(whole, alone)
    assert (whole[whole.obs["control"] != ""].layers["state"] == -1).all()
    assert "12 of 12 cells passed QC" in summary_line(Sample(whole))
    reason = judge(Sample(whole)).reason
    assert f"usual cell's fragments: '{cells[12].stem}'. Check" in reason
    assert reason.endswith("Not counted as cells: 1 bulk control and 2 negative controls.")

    table = tmp_path / "out" / "whole" / "whole.cells.tsv"
    assert "Copy it to another name" in karyoflow(*given, "--curated", table, status=1)
    curated = table.with_name("curated.tsv")
    pd.read_csv(table, sep="\t").assign(exclude=[True] + [False] * 14).to_csv(curated, sep="\t", index=False)
    printed = karyoflow(*given, "--curated", curated)
    assert [step in printed for step in ("cluster/whole: reused", "call/alone: reused")] == [True, True]
    assert "11 of 11 cells passed QC" in printed


def test_an_anndata_marks_its_controls_among_its_cells():
    tumour = Tumour(bin_size=200_000).add("negative", 20, depth=0.1).add("", 14, TRUNK, depth=30)
    tumour.add("bulk", 2, depth=3000).add("untreated", 4, TRUNK, depth=30)
    obs = pd.DataFrame({"control": tumour.group}).rename(index=str)
    counts = anndata.AnnData(np.array(tumour.counts), obs, tumour.bins.table()[["chr", "start", "end", "gc"]])
    whole = analyse(counts, Options(threads=1))
    assert_cells_unchanged(whole, analyse(counts[obs["control"].isin(["", "untreated"])], Options(threads=1)))
    assert "failed" not in judge(Sample(whole)).reason
    assert "a genome" not in judge(Sample(whole)).reason


@pytest.mark.parametrize("depth", [2, 200])
def test_a_negative_well_is_judged_by_the_cells_of_its_plate(depth):
    tumour = Tumour(bin_size=100_000).add("", 25, depth=depth, library="shallow")
    tumour.add("", 25, depth=20 * depth, library="deep")
    for library, share in [("shallow", 0.5), ("deep", 0.5), ("shallow", 0.02), ("shallow", 0.02)]:
        tumour.add("negative", 1, depth=share * depth, library=library)
    counts = np.array(tumour.counts)
    counts[-1, 500] = counts[0].sum()  # An amplicon of another experiment is no genome.
    obs = pd.DataFrame({"library": tumour.library, "control": tumour.group}).rename(index=str)
    assessed = assess_with_controls(counts, obs, tumour.bins, None, ())
    (warning,) = control_warnings(counts, assessed.obs, assessed.var)
    assert warning.startswith("1 of 4 negative controls holds a genome")
    assert ": '50'. Check" in warning


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["a,a.bam,,no", "a,b.bam,,yes"], "row 2: control is 'no', 'yes'. Give negative .* rename it"),
        (["a,a.bam,,", "b,b.bam,b,negative"], "sample b has only control wells"),
        (["a,a.bam,a,", "a,b.bam,b,bulk", "a,c.bam,b,negative"], "its lanes differ in control"),
    ],
)
def test_a_sheet_that_means_something_else_is_refused(tmp_path, rows, message):
    (tmp_path / "sheet.csv").write_text("\n".join(["sample,path,cell,control", *rows]))
    with pytest.raises(InputError, match=message):
        plan(tmp_path / "sheet.csv", tmp_path / "plan.json", Options(gc="gc.wig"), origin="/sheet.csv")


def test_a_control_without_a_plate_leaves_the_plates_as_libraries(tmp_path):
    (tmp_path / "sheet.csv").write_text(
        "sample,path,cell,plate,control\ns,a.bam,a,p1,\ns,b.bam,b,p2,\ns,c.bam,c,,bulk"
    )
    planned = plan(tmp_path / "sheet.csv", tmp_path / "plan.json", Options(gc="gc.wig"), origin="/sheet.csv")
    assert [source["library"] for source in planned["samples"][0]["sources"]] == ["p1", "p2", ""]
    assert [batch["files"] for batch in planned["batches"]] == [["/a.bam", "/b.bam"], ["/c.bam"]]


@pytest.mark.parametrize("depths", [(0,), (0, 0.01)])
def test_a_matrix_of_empty_wells_can_stand_beside_the_cells(tmp_path, depths):
    tumour = Tumour(bin_size=200_000).add("", 12, TRUNK, depth=30)
    bins, rng = tumour.bins.table()[["chr", "start", "end", "gc"]], np.random.default_rng(0)
    cells = {f"cell{number}": counts for number, counts in enumerate(tumour.counts)}
    wells = {f"well{number}": rng.poisson(depth, len(bins)) for number, depth in enumerate(depths)}
    for name, columns in {"cells": cells, "wells": wells}.items():
        bins.assign(**columns).to_csv(tmp_path / f"{name}.tsv", sep="\t", index=False)
    (tmp_path / "sheet.csv").write_text("sample,path,control\ns,wells.tsv,negative\ns,cells.tsv,\n")
    printed = karyoflow("run", "--input", tmp_path / "sheet.csv", "--outdir", tmp_path, "--until", "assemble")
    assert "12 of 12 cells passed QC" in printed
    obs = anndata.read_h5ad(tmp_path / "s" / "s.h5ad").obs
    assert obs.index[obs["qc_reason"] == "negative control"].tolist() == list(wells)
