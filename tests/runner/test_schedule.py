import re
import shutil
from functools import partial

import anndata
import numpy as np
import pysam
import pytest

from allele_files import write_vcf
from karyoflow.runner import schedule
from runs import bams, karyoflow, keep_steps_here, write_sheet


@pytest.fixture
def performed(monkeypatch):
    """The steps that run, but for `plan`, which always does. All stay in this process."""
    steps, perform = [], schedule.perform

    def recorded(step, *arguments, **keywords):
        steps.extend({step} - {"plan"})
        return perform(step, *arguments, **keywords)

    monkeypatch.setattr(schedule, "perform", recorded)
    keep_steps_here(monkeypatch)
    return steps


@pytest.fixture
def run(demo, tmp_path):
    sheet, outdir = tmp_path / "sheet.csv", tmp_path / "out"
    return partial(karyoflow, "run", "--input", sheet, "--outdir", outdir, "--fasta", demo.fasta)


def test_a_rerun_repeats_only_what_changed(demo, run, performed, tmp_path):
    def steps_after(cells, *options):
        performed.clear()
        write_sheet(tmp_path / "sheet.csv", tumour=cells)
        run("--until", "call", *options)
        return " ".join(performed)

    cells = bams(demo)[:6]
    assert steps_after(cells) == "bins count assemble denoise cluster call export"
    assert steps_after(cells[::-1]) == ""
    assert steps_after(cells, "--clones", 1) == "cluster call export"
    assert steps_after(cells, "--clones", 1, "--genes", demo.genes) == "bins export"
    assert steps_after(cells, "--bin-size", 50_000) == "bins count assemble denoise cluster call export"


def test_a_rerun_notices_a_changed_vcf_and_a_faulty_one_fails_its_sample_alone(
    demo, run, performed, tmp_path
):
    def steps_after(record, status=0):
        performed.clear()
        if record:
            write_vcf(tmp_path / "donor.vcf", [record], contigs={})
        run("--until", "count", status=status)
        return " ".join(performed)

    first, second = bams(demo)[:2]
    (tmp_path / "sheet.csv").write_text(f"sample,path,cell,snps\na,{first},c,donor.vcf\nb,{second},c,\n")
    assert steps_after("chr1 5 A G . GT 1/1", status=1) == "bins snps count"
    assert steps_after("chr1 5 A G . GT 0/1") == "snps count"
    assert steps_after(None) == ""
    assert steps_after("chr1 50 A G . GT 0/1") == "snps count"


@pytest.mark.parametrize(
    ("until", "steps", "files"),
    [
        ("bins", ["bins"], ["bins.npz"]),
        ("count", ["bins", "count"], ["bins.npz"]),
        ("assemble", ["bins", "count", "assemble", "export"], ["bins.npz", "tumour"]),
    ],
)
def test_until_stops_there(demo, run, performed, tmp_path, until, steps, files):
    write_sheet(tmp_path / "sheet.csv", tumour=bams(demo)[:3])
    run("--until", until)
    assert performed == steps
    assert sorted(path.name for path in (tmp_path / "out").glob("[!.]*")) == files


@pytest.mark.parametrize(("batch_size", "threads"), [(1, 1), (4, 8)])
def test_any_batch_size_and_number_of_cpus_give_the_planted_counts(
    demo, run, tmp_path, monkeypatch, batch_size, threads
):
    monkeypatch.setattr("karyoflow.cli.parameters.limit_threads", lambda _: None)  # it would outlast the test
    monkeypatch.setattr(schedule, "limit_threads", lambda _: None)
    write_sheet(tmp_path / "sheet.csv", tumour=bams(demo)[:7])
    run("--until", "assemble", "--batch-size", batch_size, "--threads", threads)
    result = anndata.read_h5ad(tmp_path / "out" / "tumour" / "tumour.h5ad")
    np.testing.assert_array_equal(result.X, demo.counts[demo.cells.index.get_indexer(result.obs_names)])


def test_bad_samples_cost_the_others_nothing_and_a_repair_repeats_only_its_work(
    demo, run, performed, tmp_path
):
    cells, cut = bams(demo), tmp_path / "cut.bam"
    cut.write_bytes(cells[0].read_bytes()[:20_000])
    empty = [tmp_path / "blank1.bam", tmp_path / "blank2.bam"]
    for blank in empty:
        pysam.view("-H", "-b", "-o", str(blank), str(cells[0]), catch_stdout=False)
    write_sheet(tmp_path / "sheet.csv", damaged=[cut, *cells[1:4]], empty=empty, good=cells[4:8])

    printed = run("--batch-size", 2, status=1)
    assert re.search(r"Sample damaged failed: .*cut\.bam: truncated", printed)
    assert "Sample empty failed" in printed
    assert "Traceback" not in printed
    results = {path.stem: anndata.read_h5ad(path) for path in (tmp_path / "out").glob("*/*.h5ad")}
    assert {name: "state" in result.layers for name, result in results.items()} == {
        "empty": False,
        "good": True,
    }
    assert "cut.bam" in (tmp_path / "out" / "multiqc_report.html").read_text()

    shutil.copy(cells[0], cut)
    write_sheet(tmp_path / "sheet.csv", damaged=[cut, *cells[1:4]], good=cells[4:8])
    performed.clear()
    run("--batch-size", 2, "--until", "assemble")
    assert (performed.count("count"), performed.count("assemble")) == (1, 1)
