import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from karyoflow.stages.digests import PACKAGE, files_used_by
from karyoflow.steps import STEPS
from runs import bams, write_sheet


@pytest.mark.parametrize("step", STEPS)
def test_every_module_that_a_step_loads_is_in_its_digest(step):
    listing = f"import sys, karyoflow.stages.{step}\n"
    listing += (
        "for name, module in sys.modules.items(): name.startswith('karyoflow') and print(module.__file__)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).splitlines()
    assert set(map(Path, loaded)) <= files_used_by(step)


def test_the_package_imports_itself_only_in_the_way_that_the_digests_follow():
    for path in PACKAGE.rglob("*.py"):
        starts = tuple(line.strip() for line in path.read_text().splitlines())
        assert not [line for line in starts if line.startswith(("import karyoflow", "from ."))], path


@pytest.mark.parametrize(
    ("file", "steps"),
    [
        ("report/assets/report.css", {"report"}),
        ("reads/rule.py", {"count"}),
        ("qc/mask.py", {"assemble"}),
        ("sctca/network.py", {"denoise"}),
        ("copynumber/ploidy.py", {"call"}),
        ("segment/paths.py", {"assemble", "denoise", "call"}),
        ("options.py", set(STEPS)),
    ],
)
def test_a_file_belongs_to_the_steps_that_use_it(file, steps):
    assert {step for step in STEPS if PACKAGE / file in files_used_by(step)} == steps


def test_an_edit_repeats_the_steps_that_use_the_file_and_those_that_follow(demo, tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "karyoflow")
    sheet = write_sheet(tmp_path / "sheet.csv", tumour=bams(demo)[:3])

    def repeated_after_editing(file):
        with (tmp_path / "karyoflow" / file).open("a") as source:
            source.write("\n")
        command = [sys.executable, "-m", "karyoflow", "run", "--input", sheet, "--fasta", demo.fasta]
        command += ["--outdir", "out", "--until", "assemble"]
        settings = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": ""}, "text": True}
        log = subprocess.check_output(command, stderr=subprocess.STDOUT, **settings)
        ran = [step for step in ("assemble", "export") if f"{step}/tumour: running" in log]
        return ["count"] * ("count: 0 of 1 batches reused" in log) + ran

    assert repeated_after_editing("options.py") == ["count", "assemble", "export"]
    assert repeated_after_editing("report/assets/report.css") == []
    assert repeated_after_editing("qc/mask.py") == ["assemble", "export"]
    assert repeated_after_editing("reads/rule.py") == ["count", "assemble", "export"]
