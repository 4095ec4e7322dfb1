"""What the engine schedules, with stubs in place of the work."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

from alignment_files import Read, write_reads
from allele_files import write_vcf
from karyoflow import __version__
from karyoflow.steps import STEPS
from runs import write_sheet

PER_SAMPLE = ["ASSEMBLE", "CALL", "CLUSTER", "DENOISE", "EXPORT"]
ALLELE_COUNTS, SNPS = 30_000_000, 1_000_000


def edit(nextflow, source):
    with (nextflow.pipeline / "bin" / "karyoflow" / source).open("a") as file:
        file.write("\n")


class TestAWholeRun:
    """The last test resumes the run that the others read."""

    @pytest.fixture(scope="class")
    @classmethod
    def given(cls, shared):
        return "--snps", write_vcf(shared.folder / "a.vcf", []), "--batch_size", 2

    @pytest.fixture(scope="class")
    @classmethod
    def told(cls, shared, given):
        sizes = f"echo 100 1000 {ALLELE_COUNTS} {SNPS} > shape.txt"
        site = f"process {{ withName: ASSEMBLE {{ afterScript = '{sizes}' }} }}"
        told = shared.directives("[task.container, task.memory.bytes].join(' ')", *given, site=site)
        return pd.DataFrame([text.split() for text in told.values()], list(told), ["image", "memory"])

    def test_every_step_runs_in_this_versions_image(self, told):
        assert set(told.index) == {step.upper() for step in STEPS}
        assert set(told["image"]) == {f"karyoflow:{__version__}"}

    def test_every_step_records_its_versions(self, shared, told):
        versions = yaml.safe_load((shared.results / "pipeline_info" / "versions.yml").read_text())
        assert list(versions.pop("Workflow")) == ["nextflow"]
        assert sorted(process.split(":")[-1] for process in versions) == sorted(told.index)
        assert {listed["karyoflow"] for listed in versions.values()} == {__version__}

    def test_a_step_asks_for_little_more_than_the_counts_take(self, told):
        memory = told["memory"].astype(int)
        assert memory["DENOISE"] == memory["CLUSTER"] == 3 * 2**30 + 2.5 * 100 * 1000

    def test_call_asks_for_the_memory_that_alleles_take(self, told):
        memory = told["memory"].astype(int)
        assert memory["CALL"] - memory["CLUSTER"] == 10 * ALLELE_COUNTS + 200 * SNPS

    def test_resume_repeats_only_what_changed(self, shared, given, told):
        def repeated(*arguments):
            shared.stub_run("-resume", "-c", "site.config", *given, *arguments)
            return [process for process in shared.executed if process not in ("PLAN", "REPORT")]

        everything = sorted(["BINS", "SNPS", "COUNT", "COUNT", *PER_SAMPLE])
        assert shared.executed == sorted([*everything, "PLAN", "REPORT"])
        write_sheet(shared.folder / "sheet.csv", tumour=sorted(shared.folder.glob("*.bam"), reverse=True))
        assert repeated() == []
        assert repeated("--clones", 3) == ["CALL", "CLUSTER", "EXPORT"]
        assert repeated("--bin_size", 50_000) == everything


def test_an_edit_repeats_only_the_steps_that_use_the_code(nextflow):
    def repeated():
        nextflow.run("-stub-run", "-profile", "test", "-resume")
        return nextflow.executed

    nextflow.use_copy()
    assert "SIMULATE" in repeated()
    edit(nextflow, "report/assets/report.css")
    assert repeated() == ["PLAN", "REPORT"]
    edit(nextflow, "copynumber/ploidy.py")
    assert repeated() == ["CALL", "EXPORT", "PLAN", "REPORT"]


@pytest.fixture
def plates(cells, tmp_path):
    """300 cells on two plates, of which one is linked. Another link leads back up."""
    for plate in ("plates/one", "elsewhere"):
        (tmp_path / plate).mkdir(parents=True)
        for number in range(150):
            (tmp_path / plate / f"{Path(plate).name}{number}.bam").touch()
    (tmp_path / "plates" / "two").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "plates" / "one" / "loop").symlink_to(tmp_path / "plates")
    return tmp_path / "plates"


def test_linked_plates_are_followed_and_no_task_stages_all_their_files(nextflow, plates):
    nextflow.stub_run(input=plates)
    staged = [
        sum(path.is_symlink() for path in Path(folder).rglob("*")) for folder in nextflow.tasks["workdir"]
    ]
    assert nextflow.executed.count("COUNT") == 3
    assert max(staged) == 101  # a batch and the bins


def test_a_file_that_has_two_paths_or_cannot_be_staged_is_refused(nextflow, cells, tmp_path):
    links = tmp_path / "links"
    links.mkdir()
    (links / "soft.bam").symlink_to(cells[0])
    (links / "hard.bam").hardlink_to(cells[1])
    (links / "[1].bam").touch()
    write_sheet(tmp_path / "sheet.csv", tumour=[*cells, *links.iterdir()])
    # A task in a container does not see the files that the sheet names.
    hidden = f"beforeScript = 'mv {links} {links}.hidden'; afterScript = 'mv {links}.hidden {links}'"
    printed = nextflow.stub_run(*nextflow.configure(f"process {{ {hidden} }}"), status=1)
    assert f"cannot stage {links}/[1].bam" in printed
    assert f"{cells[0]} and {links}/soft.bam are the same file" in printed
    assert f"{cells[1]} and {links}/hard.bam are the same file" in printed
    assert nextflow.executed == ["PLAN"]


def test_lists_of_barcodes_are_tried_before_anything_is_counted(nextflow, cells, tmp_path):
    for name, listed in {"empty": "", "other": "TTTT-1\n", "right": "ACGT-1\n"}.items():
        write_reads(tmp_path / f"{name}.bam", [Read("chr1", place, barcode="ACGT-1") for place in range(50)])
        (tmp_path / f"{name}.txt").write_text(listed)

    def run(*names, status):
        rows = "".join(f"{name},{name}.bam,{name}.txt\n" for name in names)
        (tmp_path / "sheet.csv").write_text(f"sample,path,barcodes\n{rows}")
        return nextflow.stub_run("--regions", 1, "--until", "count", status=status)

    printed = run("empty", "other", "right", status=1)
    assert f"row 2: {tmp_path}/empty.txt" in printed
    assert f"{tmp_path}/other.txt: the barcodes of {tmp_path}/other.bam" in printed
    assert nextflow.executed == ["CHECK_FILES", "PLAN"]
    run("right", status=0)
    assert nextflow.executed == ["BINS", "CHECK_FILES", "COUNT", "PLAN"]


def test_a_plate_that_is_lost_or_unreadable_is_refused(nextflow, plates, tmp_path):
    (tmp_path / "plates" / "three").symlink_to(tmp_path / "not mounted")
    assert "plates/three: is a link to something" in nextflow.stub_run(input="plates", status=1)
    (tmp_path / "plates" / "three").unlink()

    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root reads every folder, and setpriv is not there to give up that right")
        nextflow.prefix = ("setpriv", "--bounding-set=-dac_override,-dac_read_search")
    (tmp_path / "elsewhere").chmod(0o000)
    try:
        assert "plates/two: cannot be read" in nextflow.stub_run(input="plates", status=1)
    finally:
        (tmp_path / "elsewhere").chmod(0o700)


def test_a_killed_task_gets_more_and_a_crash_costs_only_its_sample(nextflow, cells, tmp_path):
    write_sheet(tmp_path / "sheet.csv", killed=cells[:2], crashed=cells[2:])
    mishap = "meta.id == 'crashed' ? 'exit 1' : task.attempt == 1 ? 'exit 137' : 'true'"
    site = nextflow.configure(f"process {{ withName: DENOISE {{ beforeScript = {{ {mishap} }} }} }}")
    printed = nextflow.stub_run(*site, status=1)
    assert "Sample crashed failed: A task crashed" in printed
    assert "killed: stub" in printed
    assert "crashed: stub" not in printed

    tasks = nextflow.tasks.set_index("name")
    assert list(tasks.loc["CALL_CLONES:DENOISE (killed)", "time"]) == ["2h 2s", "4h 4s"]
    assert tasks.loc["CALL_CLONES:DENOISE (crashed)", "attempt"] == 1
    assert [nextflow.executed.count(process) for process in ("CALL", "EXPORT", "REPORT")] == [1, 2, 1]


def test_a_job_that_the_scheduler_refuses_ends_the_run_with_its_reason(
    nextflow, cells, tmp_path, monkeypatch
):
    (tmp_path / "sbatch").write_text('#!/bin/sh\necho "no such resource: $(grep -e -A "$1")"; exit 1')
    (tmp_path / "sbatch").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    site = nextflow.configure("""
    process.clusterOptions = { "-A lab${task.attempt}" }
    process { withName: DENOISE { executor = 'slurm' } }
    """)
    printed = nextflow.stub_run(*site, "-profile", "gpu", status=1)
    assert "no such resource: #SBATCH -A lab1 --gres=gpu:1" in printed
