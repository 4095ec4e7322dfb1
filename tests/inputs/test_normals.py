"""`--normals` as a user gives it: its spellings, its faults and a resumed run."""

import shutil
from pathlib import Path

import anndata
import numpy as np
import pytest

import karyoflow as package
from panels import MB, Assay, result_file
from runs import bams, karyoflow, write_sheet

FORMAT_1 = Path(__file__).parents[1] / "data" / "format1" / "demo.h5ad"


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A tumour's matrix, and results of all kinds. Each result is NAME/result.h5ad."""
    assay, folder = Assay.draw(chromosomes="12"), tmp_path_factory.mktemp("desk")
    tumour = assay.cells([("1", 0, 10, 3)], n=20)
    tumour.write_h5ad(folder / "m.h5ad")
    result_file(tumour, folder / "aneuploid")
    result_file(assay.cells(n=20), folder / "early", "assemble")
    given = {"n1": {}, "n2": {}, "coarse": {"bin_size": 100_000}}
    for name, options in (given | {genome: {"genome": genome} for genome in ("hg19", "hg38")}).items():
        result_file(assay.cells(n=20), folder / name, **options)
    shifted = assay.cells(n=20)
    shifted.var[["start", "end"]] += 5_000
    result_file(shifted, folder / "shifted")
    result_file(Assay.draw(chromosomes="89").cells(n=20), folder / "elsewhere")
    (folder / "text.tsv").write_text("chr\tstart\tend\n")
    (folder / "cut.h5ad").write_bytes((folder / "n1" / "result.h5ad").read_bytes()[:50_000])
    return folder


@pytest.fixture
def run(desk, tmp_path, monkeypatch):
    monkeypatch.chdir(desk)
    given = ["run", "--input", "m.h5ad", "--outdir", tmp_path, "--until", "assemble"]
    return lambda *options, status=0: karyoflow(*given, *options, status=status)


@pytest.mark.parametrize(
    "given",
    [
        ["--normals", "n1/result.h5ad,n2/result.h5ad"],
        ["--normals", "n1/result.h5ad", "--normals", "n2/result.h5ad"],
        ["--normals", "n?/result.h5ad"],
    ],
)
def test_several_files(given, run, tmp_path):
    run(*given)
    uns = anndata.read_h5ad(tmp_path / "m" / "m.h5ad").uns
    assert uns["panel"]["samples"].tolist() == ["n1", "n2"]
    assert uns["karyoflow"]["parameters"]["normals"] == "result.h5ad,result.h5ad"


def test_python_takes_a_list_and_a_name_with_a_comma(desk, tmp_path):
    odd = shutil.copy(desk / "n2" / "result.h5ad", tmp_path / "a, [b].h5ad")
    options = package.Options(normals=[desk / "n1" / "result.h5ad", str(odd)], until="assemble")
    result = package.analyse(anndata.read_h5ad(desk / "m.h5ad"), options)
    assert result.uns["panel"]["files"].tolist() == ["result.h5ad", odd.name]
    with pytest.raises(package.InputError, match="a list of paths"):
        package.Options(normals=[result])


@pytest.mark.parametrize(
    ("normals", "cause"),
    [
        ("none.h5ad", "none.h5ad: does not exist"),
        ("none/*.h5ad", "no file matches 'none/*.h5ad'"),
        ("text.tsv", "text.tsv: is not a result"),
        ("m.h5ad", "m.h5ad: is not a result"),
        ("n1", "n1: is not a result"),
        ("cut.h5ad", "cut.h5ad: cannot be read"),
        ("early/result.h5ad", "stopped before `call`"),
        ("aneuploid/result.h5ad", "has no euploid cell among the 20"),
        ("n1/result.h5ad,n?/result.h5ad", "would count twice"),
        ("hg*/result.h5ad", "is of hg38, and hg19/result.h5ad of hg19"),
    ],
)
def test_a_bad_file_stops_the_run_before_any_work(normals, cause, run):
    printed = run("--normals", normals, status=1)
    assert cause in printed
    assert "running" not in printed


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("hg19", "is of hg19, and the input of hg38"),
        ("coarse", "its bins of 100,000 bases cannot be joined into the input's of 20,000"),
        ("shifted", "cannot be joined"),
        ("elsewhere", "has none of the input's contigs"),
    ],
)
def test_a_panel_that_does_not_fit_a_matrix(name, cause, run):
    assert cause in run("--normals", f"{name}/result.h5ad", "--genome", "hg38", status=1)


def test_a_panel_that_does_not_fit_reads_is_refused_before_counting(demo, tmp_path):
    given = ["--input", demo.sheet, "--fasta", demo.fasta, "--outdir", tmp_path, "--normals", FORMAT_1]
    assert "cannot be joined" in karyoflow("run", *given, status=1)
    assert not (tmp_path / ".karyoflow" / "count").exists()


def test_a_panel_of_other_contig_lengths_is_refused(demo, tmp_path):
    longer = result_file(Assay.draw(chromosomes="12", length=40 * MB).cells(n=20), tmp_path / "n")
    given = [bams(demo)[0], "--fasta", demo.fasta, "--normals", longer, "-o", tmp_path / "bins.npz"]
    assert "the genome builds differ" in karyoflow("bins", *given, status=1)


def test_a_result_of_the_first_release_serves(demo, tmp_path):
    sheet = write_sheet(tmp_path / "sheet.csv", t=bams(demo)[:3])
    options = package.Options(fasta=demo.fasta, bin_size=200_000, normals=FORMAT_1, until="assemble")
    result = anndata.read_h5ad(package.run(sheet, tmp_path / "out", options).results["t"])
    assert result.uns["panel"]["cells"].tolist() == [16]
    np.testing.assert_allclose(
        result.var["panel_level"][~result.var["masked"]].quantile([0.1, 0.9]), 1, atol=0.15
    )


def test_a_changed_file_repeats_the_steps(run, desk, tmp_path):
    panel = shutil.copy(desk / "n1" / "result.h5ad", tmp_path / "panel.h5ad")
    run("--normals", panel)
    assert "assemble/m: reused" in run("--normals", panel)
    shutil.copy(desk / "n2" / "result.h5ad", panel)
    run("--normals", panel)
    assert anndata.read_h5ad(tmp_path / "m" / "m.h5ad").uns["panel"]["samples"].tolist() == ["n2"]


@pytest.mark.parametrize("place", ["n1/n1", "superseded/2020-01-01_00-00-00_1/m/m"])
def test_a_file_that_the_run_would_remove_is_refused(place, run, desk, tmp_path):
    panel = tmp_path / f"{place}.h5ad"
    panel.parent.mkdir(parents=True)
    shutil.copy(desk / "n1" / "result.h5ad", panel)
    panel.with_suffix(".cells.tsv").touch()
    assert "is an input, and an output would take its place" in run("--normals", panel, status=1)
    assert panel.exists()
