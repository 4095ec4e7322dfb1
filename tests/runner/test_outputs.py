"""No input is overwritten, no one else's file is touched, and no earlier output passes for a current one."""

import shutil

import anndata
import pytest

from karyoflow.runner import schedule
from matrices import MB, tiled, with_cells
from runs import bams, karyoflow, keep_steps_here, write_sheet

TABLE = with_cells(tiled({"chr1": 60 * MB, "chr2": 40 * MB}))


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".karyoflow" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    for name in "ab":
        TABLE.to_csv(folder / f"{name}.tsv", sep="\t", index=False)
    sheet = write_sheet(folder / "sheet.csv", a=[folder / "a.tsv"], b=[folder / "b.tsv"])
    with pytest.MonkeyPatch.context() as patch:
        keep_steps_here(patch)
        karyoflow("run", "--input", sheet, "--outdir", folder / "out")
    return folder


@pytest.fixture
def out(finished, tmp_path, monkeypatch):
    keep_steps_here(monkeypatch)
    return shutil.copytree(finished / "out", tmp_path / "out")


def rerun(out, sheet, *options, status=0):
    return karyoflow("run", "--input", sheet, "--outdir", out, *options, status=status)


def test_an_unchanged_rerun_leaves_everything_and_ends_with_the_verdicts(finished, out):
    before = snapshot(out)
    printed = rerun(out, finished / "sheet.csv")
    assert "running" not in printed
    assert snapshot(out) == before
    assert printed.splitlines()[-2:] == [f"{name}: pass. 8 of 8 cells passed QC, 1 clone." for name in "ab"]


@pytest.mark.parametrize("keeps_records", [True, False])
def test_a_sample_that_is_left_out_and_the_report_move_aside(finished, out, tmp_path, keeps_records):
    (out / "b" / "notes.txt").write_text("mine")
    before = snapshot(out)
    if not keeps_records:
        shutil.rmtree(out / ".karyoflow")
    sheet = write_sheet(tmp_path / "sheet.csv", a=[finished / "a.tsv"])
    assert "superseded" in rerun(out, sheet, "--until", "call")
    assert sorted(path.name for path in out.glob("[!.]*")) == ["a", "b", "superseded"]
    assert snapshot(out / "b") == {"notes.txt": b"mine"}
    (shelf,) = (out / "superseded").iterdir()
    assert snapshot(shelf) == {
        name: text for name, text in before.items() if name[:2] != "a/" and "notes" not in name
    }

    rerun(out, finished / "sheet.csv")
    assert snapshot(out).keys() == before.keys()


def test_a_sample_that_now_fails_keeps_its_earlier_result_aside(finished, out, tmp_path):
    before = snapshot(out / "b")
    empty = with_cells(TABLE.iloc[:, :4], depth=0.1)
    empty.to_csv(tmp_path / "b.tsv", sep="\t", index=False)
    sheet = write_sheet(tmp_path / "sheet.csv", a=[finished / "a.tsv"], b=[tmp_path / "b.tsv"])
    assert "Sample b failed: No cell" in rerun(out, sheet, status=1)
    assert snapshot(out / "b").keys() == {"b.h5ad", "b.cells.tsv", "b.explorer.html"}
    assert snapshot(next(out.glob("superseded/*/b"))) == before


def test_an_interrupted_rerun_leaves_nothing_old_in_place(finished, out, monkeypatch):
    def interrupted(step, *arguments, perform=schedule.perform):
        if step == "denoise":
            raise KeyboardInterrupt
        return perform(step, *arguments)

    before = snapshot(out)
    monkeypatch.setattr(schedule, "perform", interrupted)
    rerun(out, finished / "sheet.csv", "--seed", 1, status=1)
    assert {name.split("/", 2)[2]: text for name, text in snapshot(out).items()} == before


def test_an_edited_output_is_kept(finished, out):
    (out / "a" / "a.cells.tsv").write_text("my notes on each cell")
    rerun(out, finished / "sheet.csv", "--until", "call")
    assert (out / "a" / "a.cells.tsv").read_text().startswith("cell_id")
    assert [path.read_text() for path in out.glob("superseded/*/a/a.cells.tsv")] == ["my notes on each cell"]


@pytest.mark.parametrize(
    "name", ["multiqc_report.html", "cohort.drivers.tsv", "a/a.h5ad", "a/a.events.bed", "a"]
)
def test_someone_elses_file_under_an_outputs_name_stops_the_run(finished, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    printed = rerun(tmp_path, finished / "sheet.csv", status=1)
    assert f"{tmp_path / name} is not a whole output of karyoflow" in printed
    assert snapshot(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize(
    "command",
    [
        "run --input a/a.h5ad --outdir .",
        "run --input link.h5ad --outdir . --sample other",
        "run --input a/a.h5ad --outdir ../out --sample other",
        "run --input ../m.tsv --outdir . --blacklist b/b.events.bed",
        "export a/a.h5ad --out a",
        "denoise a/a.h5ad --out link.h5ad",
        "plan ../m.tsv --out ../m.tsv",
    ],
)
def test_an_input_is_never_replaced_or_moved(finished, out, monkeypatch, command):
    monkeypatch.chdir(out)
    shutil.copy(finished / "a.tsv", "../m.tsv")
    (out / "link.h5ad").symlink_to("a/a.h5ad")
    before = snapshot(out.parent)
    assert "is an input, and an output would take its place" in karyoflow(*command.split(), status=1)
    assert snapshot(out.parent) == before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("demo --outdir .", "input/genome.fa"),
        ("simulate --cells 5 --outdir .", "counts.tsv.gz"),
        ("report RESULT --out .", "multiqc_report.html"),
    ],
)
def test_other_commands_spare_other_files_too(finished, tmp_path, monkeypatch, command, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert name in karyoflow(*command.replace("RESULT", str(finished / "out/a/a.h5ad")).split(), status=1)
    assert snapshot(tmp_path) == {name: b"mine"}


def test_a_folders_own_bins_can_be_reused_but_not_changed(demo, tmp_path):
    sheet, out = write_sheet(tmp_path / "sheet.csv", s=bams(demo)[:2]), tmp_path / "out"
    rerun(out, sheet, "--fasta", demo.fasta, "--until", "bins")
    rerun(out, sheet, "--bins", out / "bins.npz", "--until", "assemble")
    assert anndata.read_h5ad(out / "s" / "s.h5ad").n_vars == len(demo.bins)
    assert "is an input" in rerun(out, sheet, "--bins", out / "bins.npz", "--blacklist", demo.genes, status=1)


def test_two_runs_of_one_sample_are_both_reported(finished, out, tmp_path):
    for run in ("run1", "run2"):
        shutil.copytree(out / "a", tmp_path / run / "a")
    results = [tmp_path / run / "a" / "a.h5ad" for run in ("run1", "run2", "run1")]
    karyoflow("report", *results, out / "b" / "b.h5ad", "--out", tmp_path / "both")
    page = (tmp_path / "both" / "multiqc_report.html").read_text()
    assert all(f'<option value="{label}">' in page for label in ("a (run1)", "a (run2)", "b"))
    assert "a (run2)\t" in (tmp_path / "both" / "cohort.error_rates.tsv").read_text()
    karyoflow("report", results[0], "--out", tmp_path / "both")
    assert not list((tmp_path / "both").glob("cohort.*"))
