import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import karyoflow as package
from karyoflow.cli import COMMANDS
from runs import bams, karyoflow, write_sheet


def python(code):
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_THREADS")}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    return json.loads(printed.splitlines()[-1])


def test_help_loads_no_library_but_click():
    loaded = python(
        "import json, sys; from karyoflow.cli import main\n"
        "main(['--help'], standalone_mode=False); print(json.dumps(list(sys.modules)))"
    )
    assert not {"numpy", "pandas", "torch", "numba", "rich", "matplotlib", "multiqc"} & set(loaded)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    assert "Options:" in karyoflow(command, "--help")


@pytest.mark.parametrize(
    ("wrong", "advice"),
    [
        (["--binsize", "5000"], "--bin-size"),
        (["--bin-size", "20"], "x>=1000"),
        (["--until", "calls"], "'call'"),
        (["--genes", "absent.bed"], "'absent.bed' does not exist"),
    ],
)
def test_a_usage_error_exits_with_2_and_writes_nothing(wrong, advice, tmp_path):
    assert advice in karyoflow("run", "--input", tmp_path, "--outdir", tmp_path / "out", *wrong, status=2)
    assert not (tmp_path / "out").exists()


def test_a_fault_of_the_data_exits_with_1_or_goes_to_the_schedulers_file(tmp_path):
    sheet = write_sheet(tmp_path / "sheet.csv", tumour=["absent.bam"])
    command = ["plan", sheet, "--out", tmp_path / "plan.json"]
    assert "absent.bam does not exist" in karyoflow(*command, status=1)
    karyoflow("--failure-to", tmp_path / "failure.txt", *command)
    assert "absent.bam does not exist" in (tmp_path / "failure.txt").read_text()


def test_a_fault_of_the_machine_is_never_taken_for_one_of_the_data(demo, tmp_path):
    (tmp_path / "file").touch()
    command = ["plan", demo.sheet, "--out", tmp_path / "file" / "plan.json", "--fasta", demo.fasta]
    assert "Not a directory" in karyoflow("--failure-to", tmp_path / "failure.txt", *command, status=1)
    assert not (tmp_path / "failure.txt").exists()


@pytest.mark.parametrize("loaded_before", [False, True])
def test_threads_govern_torch_blas_and_numba(loaded_before):
    libraries = "import numba, numpy, scipy.linalg, threadpoolctl, torch\n"
    threads = python(
        libraries * loaded_before
        + "import json; from karyoflow.environment import Options, limit_threads\n"
        + "limit_threads(Options(threads=1))\n"
        + libraries
        + "pools = [pool['num_threads'] for pool in threadpoolctl.threadpool_info()]\n"
        + "print(json.dumps([torch.get_num_threads(), numba.get_num_threads(), *pools]))"
    )
    assert set(threads) == {1}


def test_a_read_only_package_runs_without_a_home(demo, tmp_path):
    folder = tmp_path / "bin"
    shutil.copytree(Path(package.__file__).parent, folder / "karyoflow", ignore=lambda *_: ["__pycache__"])
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    unprivileged = ["unshare", "--user"] if os.geteuid() == 0 else []  # root would write there regardless
    if unprivileged and subprocess.run([*unprivileged, "true"], check=False).returncode:
        pytest.skip("root cannot give up its privileges here")
    sheet = write_sheet(tmp_path / "sheet.csv", tumour=bams(demo)[:4])
    command = ["run", "--input", sheet, "--fasta", demo.fasta, "--outdir", tmp_path / "out"]
    run = subprocess.run(
        [*unprivileged, sys.executable, "-m", "karyoflow", "--quiet", *command],
        cwd=folder,
        env={"PATH": os.environ["PATH"], "HOME": str(folder)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert (tmp_path / "out" / "multiqc_report.html").exists()
    assert not list(folder.rglob("__pycache__"))
