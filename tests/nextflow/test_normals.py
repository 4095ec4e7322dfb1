"""`--normals` under Nextflow."""

import shutil

import anndata
import pandas as pd
import pytest

from panels import Assay, result_file
from runs import karyoflow


@pytest.fixture
def given(tmp_path):
    """Options for a matrix, beside three normals that are all named result.h5ad."""
    assay = Assay.draw(chromosomes="12")
    assay.cells([("1", 0, 10, 3)], n=20).write_h5ad(tmp_path / "m.h5ad")
    for name in ("n1", "n2", "the other"):
        result_file(assay.cells(n=20), tmp_path / name)
    return ["--input", tmp_path / "m.h5ad", "--until", "assemble"]


def test_files_of_one_name_give_the_same_weights_and_a_change_repeats_the_steps(nextflow, given, tmp_path):
    given += ["--normals", f"{tmp_path}/n?/result.h5ad,{tmp_path}/the other/result.h5ad"]
    karyoflow("run", *given, "--outdir", tmp_path / "local")
    nextflow.run(*given)
    ours, local = (anndata.read_h5ad(out / "m" / "m.h5ad") for out in (nextflow.results, tmp_path / "local"))
    pd.testing.assert_frame_equal(ours.var, local.var)
    assert ours.uns["panel"]["samples"].tolist() == ["n1", "n2", "the other"]
    assert ours.uns["karyoflow"]["parameters"]["normals"] == local.uns["karyoflow"]["parameters"]["normals"]

    other = result_file(Assay.draw(1, "12").cells(n=20), tmp_path / "new")
    shutil.copy(other, tmp_path / "n2")
    nextflow.run(*given, "-resume")
    assert anndata.read_h5ad(nextflow.results / "m" / "m.h5ad").uns["panel"]["samples"][1] == "new"


def test_a_file_that_would_be_removed_is_refused(nextflow, given, tmp_path):
    (earlier := nextflow.results / "n1").mkdir(parents=True)
    shutil.copy(tmp_path / "n1" / "result.h5ad", earlier / "n1.h5ad")
    (earlier / "n1.cells.tsv").touch()
    (tmp_path / "params.yml").write_text("normals: [n2/result.h5ad, results/n1/n1.h5ad]")
    assert "n1.h5ad is an input" in nextflow.run(*given, "-params-file", "params.yml", status=1)
