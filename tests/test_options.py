from pathlib import Path

import numpy as np
import pytest

from karyoflow import InputError, Options
from matrices import MB, run, tiled, with_cells
from runs import karyoflow, write_sheet

TABLE = with_cells(tiled({"chr1": 60 * MB}))


@pytest.mark.parametrize(
    ("wrong", "advice"),
    [
        ({"clones": -3}, "clones is -3. Give a whole number from 1"),
        ({"clones": 2.5}, "whole number"),
        ({"clones": True}, "whole number"),
        ({"min_mapq": 300}, "from 0 to 255"),
        ({"seed": None}, "whole number"),
        ({"deduplicate": "no"}, "one of 'auto', 'off'"),
        ({"until": "calls"}, "'call'"),
        ({"contigs": ["chr1"]}, "a text"),
        ({"fasta": 3}, "a path"),
    ],
)
def test_python_refuses_what_the_command_line_would(wrong, advice):
    with pytest.raises(InputError, match=advice):
        Options(**wrong)


def test_other_types_of_a_right_value_are_converted():
    options = Options(fasta="genome.fa", clones=np.int64(3))
    assert (options.fasta, type(options.clones)) == (Path("genome.fa"), int)


@pytest.mark.parametrize("option", ["--bins", "--min-mapq=30", "--deduplicate=off", "--barcode-tag=XC"])
def test_an_option_for_reads_is_refused_with_a_matrix(option, tmp_path):
    given = [option, __file__] if option == "--bins" else [option]
    assert f"{option.partition('=')[0]} applies to reads" in run(TABLE, tmp_path, *given, status=1)


def test_sample_names_an_input_without_a_sheet(tmp_path):
    assert "P 1: warn" in run(TABLE, tmp_path, "--sample", "P 1")
    assert (tmp_path / "out" / "P 1" / "P 1.h5ad").exists()
    assert "cannot name a folder" in run(TABLE, tmp_path, "--sample", "../up", status=1)
    sheet = write_sheet(tmp_path / "sheet.csv", s=["m.tsv"])
    printed = karyoflow("run", "--input", sheet, "--outdir", tmp_path / "out", "--sample", "t", status=1)
    assert "the samplesheet names the samples" in printed


@pytest.mark.parametrize(
    "name", ["pipeline_info", "bins.npz", "MultiQC_report.html", "multiqc_sections", "superseded"]
)
def test_a_sample_cannot_have_an_outputs_name(name, tmp_path):
    assert f"cannot be named {name!r}" in run(TABLE, tmp_path, "--sample", name, status=1)
    assert not list((tmp_path / "out").glob("[!.]*"))
