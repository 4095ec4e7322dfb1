"""What the engine schedules, with stubs in place of the work."""

import os
from pathlib import Path

import pytest

from runs import write_sheet

PER_SAMPLE = ["ASSEMBLE", "CALL", "CLUSTER", "DENOISE", "EXPORT"]


@pytest.fixture
def cells(tmp_path):
    paths = [tmp_path / f"cell{number}.bam" for number in range(4)]
    for path in [*paths, tmp_path / "genome.fa"]:
        path.touch()
    write_sheet(tmp_path / "sheet.csv", tumour=paths)
    return paths


def stub_run(nextflow, *arguments, input="sheet.csv", status=0):
    return nextflow.run("-stub-run", "--input", input, "--fasta", "genome.fa", *arguments, status=status)


def configure(nextflow, text):
    (nextflow.folder / "nextflow.config").write_text(text)


def test_resume_repeats_only_what_changed(nextflow, cells, tmp_path):
    def repeated(*arguments):
        stub_run(nextflow, "-resume", "--batch_size", 2, *arguments)
        return [process for process in nextflow.executed if process not in ("PLAN", "REPORT")]

    nextflow.use_copy()
    everything = sorted(["BINS", "COUNT", "COUNT", *PER_SAMPLE])
    assert repeated() == everything
    write_sheet(tmp_path / "sheet.csv", tumour=cells[::-1])
    assert repeated() == []
    assert repeated("--clones", 3) == ["CALL", "CLUSTER", "EXPORT"]
    assert repeated("--bin_size", 50_000) == everything
    with (nextflow.pipeline / "bin" / "karyoflow" / "qc" / "assess.py").open("a") as source:
        source.write("# edited\n")
    assert repeated() == everything


def test_no_task_stages_thousands_of_files(nextflow, cells, tmp_path):
    (tmp_path / "plate").mkdir()
    for number in range(2_000):
        (tmp_path / "plate" / f"{number}.bam").touch()
    stub_run(nextflow, input="plate")
    staged = [
        sum(path.is_symlink() for path in Path(folder).rglob("*")) for folder in nextflow.tasks["workdir"]
    ]
    assert nextflow.executed.count("COUNT") == 20
    assert max(staged) == 101  # a batch and the bins


@pytest.mark.parametrize(
    ("wrong", "advice"),
    [
        (["--binsize", 5000], "Unknown parameter --binsize. Did you mean --bin_size?"),
        (["--clones", 0], "0 is not in the range x>=1"),
        (["--genes", "absent.bed"], "absent.bed does not exist"),
        (["--genes", "$HOME.bed"], "cannot stage $HOME.bed"),
        (["-profile", "apptainer"], "needs --container"),
    ],
)
def test_a_wrong_parameter_is_refused_before_any_work(nextflow, cells, wrong, advice):
    assert advice in stub_run(nextflow, *wrong, status=1)
    assert not list(nextflow.folder.glob("work/*/*/bins.npz"))


def test_missing_files_are_named_with_their_rows(nextflow, cells):
    cells[1].unlink()
    cells[3].unlink()
    printed = stub_run(nextflow, status=1)
    assert f"row 3: {cells[1]} does not exist" in printed
    assert f"row 5: {cells[3]} does not exist" in printed
    assert "BINS" not in nextflow.executed


def test_a_killed_task_gets_more_and_a_crash_costs_only_its_sample(nextflow, cells, tmp_path):
    write_sheet(tmp_path / "sheet.csv", killed=cells[:2], crashed=cells[2:])
    mishap = "meta.id == 'crashed' ? 'exit 1' : task.attempt == 1 ? 'exit 137' : 'true'"
    configure(nextflow, f"process {{ withName: DENOISE {{ beforeScript = {{ {mishap} }} }} }}")
    assert "Sample crashed failed: A task crashed" in stub_run(nextflow, status=1)

    tasks = nextflow.tasks.set_index("name")
    assert list(tasks.loc["CALL_CLONES:DENOISE (killed)", "time"]) == ["2h 2s", "4h 4s"]
    assert tasks.loc["CALL_CLONES:DENOISE (crashed)", "attempt"] == 1
    assert [nextflow.executed.count(process) for process in ("CALL", "EXPORT", "REPORT")] == [1, 2, 1]


def test_a_job_that_the_scheduler_refuses_ends_the_run_with_its_reason(
    nextflow, cells, tmp_path, monkeypatch
):
    (tmp_path / "sbatch").write_text('#!/bin/sh\necho "no such resource: $(grep -o gres=.* "$1")"; exit 1')
    (tmp_path / "sbatch").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    configure(nextflow, "process { withName: DENOISE { executor = 'slurm' } }")
    assert "no such resource: gres=gpu:1" in stub_run(nextflow, "-profile", "gpu", status=1)


def test_only_the_networks_get_a_gpu(nextflow, cells):
    record = 'beforeScript = { "echo ${task.containerOptions} > flags" }'
    configure(nextflow, f"process {{ {record} }}")
    stub_run(nextflow, "-profile", "gpu")
    flags = {task.process: Path(task.workdir, "flags").read_text() for task in nextflow.tasks.itertuples()}
    assert {process for process, text in flags.items() if text != "null\n"} == {"DENOISE", "CLUSTER"}
