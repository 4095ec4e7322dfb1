"""Nothing in the output folder is lost, and no earlier file passes for a current one."""

import re

import anndata
import numpy as np
import pytest

from runs import write_sheet

REPORT = {"multiqc_report.html", "multiqc_sections/karyoflow_samples_mqc.json"}
REPORT |= {"cohort.drivers.tsv", "multiqc_sections/karyoflow_frequencies_mqc.json"}
EARLIER = "An earlier output. As bins it has the array mappability.npy."
SHELF = "superseded/2020-01-01_12-00-00_1"
VERSIONS = "pipeline_info/versions.yml"


def result_of(sample, *more):
    return {f"{sample}/{sample}.{kind}" for kind in ("h5ad", "cells.tsv", "explorer.html", *more)}


def plant(folder, names, text):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    """Every file's text, apart from what Nextflow itself writes at each launch."""
    files = (path for path in folder.rglob("*") if path.is_file())
    kept = (path for path in files if path.name not in ("trace.txt", "timeline.html"))
    return {str(path.relative_to(folder)): path.read_text() for path in kept}


def holding(folder, text):
    """The files with this text, without the times in the names of folders."""
    return {re.sub(r"/\d[\d_-]+\d", "/TIME", name) for name, held in contents(folder).items() if held == text}


def aside(names):
    return {f"superseded/TIME/{name}" for name in names}


@pytest.fixture
def earlier(nextflow, cells):
    """The outputs of a run on two samples, among a user's own files."""
    names = {"bins.npz", *REPORT, *result_of("tumour"), *result_of("dropped", "events.tsv")}
    plant(nextflow.results, names, EARLIER)
    own = {
        "notes.txt",
        "tumour/tumour.notes.txt",
        "other/other.h5ad",
        "superseded/mine/bins.npz",
        "multiqc_sections/fastqc_mqc.json",
    }
    plant(nextflow.results, own, "own")
    yield names
    assert holding(nextflow.results, "own") == own


def test_a_result_that_is_replaced_only_in_part_is_kept_whole(nextflow, earlier):
    plant(nextflow.results, ["tumour/tumour.events.tsv"], EARLIER)
    nextflow.stub_run("--until", "assemble")
    left = earlier - {"bins.npz"} | {"tumour/tumour.events.tsv"}
    assert holding(nextflow.results, EARLIER) == aside(left)


def test_a_sample_that_now_fails_has_no_result(nextflow, earlier):
    site = nextflow.configure("process { withName: COUNT { beforeScript = 'exit 1' } }")
    nextflow.stub_run(*site, status=1)
    assert holding(nextflow.results, EARLIER) == aside(earlier - REPORT - {"bins.npz"})
    assert not (nextflow.results / "tumour" / "tumour.h5ad").exists()


def test_a_run_that_is_killed_loses_nothing_and_the_next_sets_aside_what_it_does_not_replace(
    nextflow, earlier
):
    nextflow.prefix = ("sh", "-c", 'ENGINE=$$ exec "$@"', "sh")
    site = nextflow.configure("process { withName: COUNT { beforeScript = 'kill -KILL $ENGINE' } }")
    nextflow.stub_run(*site, status=-9)
    assert holding(nextflow.results, EARLIER) == aside(earlier)

    printed = nextflow.stub_run()
    assert holding(nextflow.results, EARLIER) == aside(result_of("dropped", "events.tsv"))
    assert not (nextflow.results / "dropped").exists()
    assert [path.name for path in nextflow.results.glob("superseded/2*/*")] == ["dropped"]
    assert re.search("did not replace are in .*results/superseded: .*dropped", printed)


def test_a_run_with_missing_files_names_their_rows_and_moves_nothing(nextflow, earlier, cells):
    cells[1].unlink()
    cells[3].unlink()
    before = contents(nextflow.results)
    printed = nextflow.stub_run(status=1)
    assert f"row 3: {cells[1]} does not exist" in printed
    assert f"row 5: {cells[3]} does not exist" in printed
    assert "BINS" not in nextflow.executed
    assert contents(nextflow.results) == before


def test_a_resumed_run_restores_every_output_keeps_an_edit_and_prints_the_summary(nextflow, cells, tmp_path):
    write_sheet(tmp_path / "sheet.csv", one=cells[:2], two=cells[2:])
    nextflow.stub_run()
    before = contents(nextflow.results)
    assert set(before) == {"bins.npz", VERSIONS, *REPORT, *result_of("one"), *result_of("two")}

    plant(nextflow.results, ["one/one.cells.tsv"], "With my notes.")
    printed = nextflow.stub_run("-resume")
    assert nextflow.executed == []
    assert printed.strip().endswith("one: stub\ntwo: stub")
    assert holding(nextflow.results, "With my notes.") == {"superseded/TIME-edited/one/one.cells.tsv"}
    assert {
        name: text for name, text in contents(nextflow.results).items() if text != "With my notes."
    } == before


def test_files_in_the_way_are_all_named_and_never_touched(nextflow, cells, tmp_path):
    write_sheet(tmp_path / "sheet.csv", one=cells[:1], two=cells[1:2], three=cells[2:3], four=cells[3:])
    own = ["one/one.h5ad", "two/two.events.tsv", "three", "bins.npz", "multiqc_report.html", VERSIONS]
    own.append("cohort.drivers.tsv")
    plant(nextflow.results, own, "own")
    (nextflow.results / "four").mkdir()
    (nextflow.results / "four" / "four.h5ad").symlink_to("gone")
    printed = nextflow.stub_run(status=1)
    for name in [*own, "four/four.h5ad"]:
        assert f"{nextflow.results / name} is not a whole output" in printed
    assert contents(nextflow.results) == dict.fromkeys(own, "own")
    assert nextflow.executed == ["PLAN"]


def test_an_input_is_neither_replaced_nor_moved(nextflow, earlier, cells, tmp_path):
    names = [
        "dropped/dropped.h5ad",
        f"{SHELF}/one/one.h5ad",
        "tumour/tumour.h5ad",
        "one/one.genes.tsv",
        "bins.npz",
    ]
    plant(nextflow.results, names, EARLIER)
    moved, shelved, linked, genes, bins = inputs = [nextflow.results / name for name in names]
    (tmp_path / "link.h5ad").symlink_to(linked)
    write_sheet(tmp_path / "sheet.csv", one=[moved], two=[shelved], three=["link.h5ad"], tumour=cells)
    before = contents(nextflow.results)
    printed = nextflow.stub_run("--genes", genes, "--bins", bins, status=1)  # Its --fasta changes the bins.
    assert [path for path in inputs if f"{path} is an input" not in printed] == []
    assert contents(nextflow.results) == before
    assert nextflow.executed == ["PLAN"]


def test_a_matrix_is_not_replaced_by_its_own_result(nextflow, tmp_path):
    plant(nextflow.results, ["tumour/tumour.h5ad"], "")
    anndata.AnnData(np.ones((2, 2))).write_h5ad(nextflow.results / "tumour" / "tumour.h5ad")
    printed = nextflow.run("--input", "results/tumour/tumour.h5ad", status=1)
    assert "results/tumour/tumour.h5ad is an input" in printed
    assert anndata.read_h5ad(nextflow.results / "tumour" / "tumour.h5ad").shape == (2, 2)


def test_the_folders_own_bins_can_be_reused(nextflow, earlier):
    arguments = ["-stub-run", "--input", "sheet.csv", "--bins", "results/bins.npz", "-resume"]
    nextflow.run(*arguments)
    assert (nextflow.results / "bins.npz").read_text() == EARLIER
    nextflow.run(*arguments)
    assert nextflow.executed == []
