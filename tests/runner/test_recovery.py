"""One run is struck in every step in turn, and has to end like one that was left alone."""

import filecmp
import json
import signal
import subprocess
import sys
from pathlib import Path

import anndata
import numpy as np
import pytest

from karyoflow.steps import STEPS
from runs import assert_same_calls, bams, karyoflow, write_sheet

DISTURB = [sys.executable, Path(__file__).with_name("disturb.py")]


@pytest.fixture(scope="module")
def command(demo, tmp_path_factory):
    sheet = write_sheet(tmp_path_factory.mktemp("sheet") / "sheet.csv", tumour=bams(demo)[:16])
    return ["run", "--input", sheet, "--fasta", demo.fasta, "--snps", demo.snps, "--outdir"]


@pytest.fixture(scope="module")
def undisturbed(command, tmp_path_factory):
    outdir = tmp_path_factory.mktemp("undisturbed")
    karyoflow(*command, outdir)
    return outdir


@pytest.fixture
def small_disk(tmp_path):
    """A folder on a file system of 64 MB, and the prefix of a command that sees it."""
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = 'mount -t tmpfs -o size=64m disk "$0" && echo mounted && read _'
    holder = ["sh", "-c", 'exec unshare --map-root-user --mount sh -c "$0" "$1"', mount, disk]
    with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as namespace:
        if not namespace.stdout.readline():
            pytest.skip("this system lets no user mount a file system")
        yield disk, ["nsenter", f"--target={namespace.pid}", "--user", "--mount", "--preserve-credentials"]


def struck_in_each_step(command):
    """Each step, with the exit status and the output of a run that `disturb.py` strikes in it."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as runs:
        for step in STEPS:
            print(step, file=runs.stdin, flush=True)
            yield step, *json.loads(runs.stdout.readline())


def published(outdir):
    files = (path.relative_to(outdir) for path in outdir.rglob("*") if path.is_file())
    return {path for path in files if path.parts[0] != ".karyoflow"}


def assert_same_outputs(outdir, undisturbed):
    assert published(outdir) == published(undisturbed)
    assert not list(outdir.rglob("*.partial"))
    results = [folder / "tumour" / "tumour.h5ad" for folder in (outdir, undisturbed)]
    assert_same_calls(*results)
    np.testing.assert_array_equal(*(anndata.read_h5ad(result).layers["denoised"] for result in results))
    for table in undisturbed.glob("tumour/*.tsv"):
        assert filecmp.cmp(table, outdir / "tumour" / table.name, shallow=False), table.name


def test_a_run_killed_in_each_step_ends_like_an_undisturbed_one(command, undisturbed, tmp_path):
    for step, status, printed in struck_in_each_step([*DISTURB, "kill", *command, tmp_path]):
        assert status == -signal.SIGKILL, f"{step}: {printed}"
        assert (tmp_path / "tumour").exists() == (step == "report")
        assert not (tmp_path / "multiqc_report.html").exists()
    assert "call/tumour: reused" in karyoflow(*command, tmp_path)
    assert_same_outputs(tmp_path, undisturbed)


def test_a_run_whose_disk_fills_in_each_step_ends_like_an_undisturbed_one(
    command, undisturbed, small_disk, tmp_path
):
    disk, enter = small_disk
    for step, status, printed in struck_in_each_step([*enter, *DISTURB, "fill", *command, disk / "out"]):
        assert status == 1, f"{step}: {printed}"
        assert "No space left on device" in printed, f"{step}: {printed}"
        assert "Traceback" not in printed, f"{step}: {printed}"
        subprocess.run([*enter, "rm", disk / "filler"], check=True)
    subprocess.run([*enter, sys.executable, "-m", "karyoflow", *command, disk / "out"], check=True)
    subprocess.run([*enter, "cp", "-r", disk / "out", tmp_path], check=True)
    assert_same_outputs(tmp_path / "out", undisturbed)
