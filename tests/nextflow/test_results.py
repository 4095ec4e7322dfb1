"""Real tasks on a real engine."""

import re
import shutil

import anndata
import numpy as np
import pysam

from panels import Assay
from runs import assert_same_calls, bams, karyoflow, write_sheet


def test_the_test_profile_calls_what_the_demo_calls_and_resumes(nextflow, demo_outdir):
    nextflow.run("-profile", "test", "--threads", 1)  # The demo has every CPU.
    results = [folder / "demo" / "demo.h5ad" for folder in (nextflow.results, demo_outdir)]
    assert_same_calls(*results)
    for layer in ("denoised", "copy"):
        np.testing.assert_array_equal(*(anndata.read_h5ad(result).layers[layer] for result in results))
    for folder in (".", "demo"):
        names = [{path.name for path in (out / folder).iterdir()} for out in (nextflow.results, demo_outdir)]
        assert names[0] - {"pipeline_info"} == names[1] - {"input", ".karyoflow"}
    versions = (nextflow.results / "pipeline_info" / "versions.yml").read_text()
    assert all(f"{name}: " in versions for name in ("karyoflow", "nextflow", "torch"))
    assert (nextflow.results / "pipeline_info" / "timeline.html").exists()

    printed = nextflow.run("-profile", "test", "--threads", 1, "-resume")
    assert nextflow.executed == []
    assert re.fullmatch(r"demo: .* cells.* clones.*", printed.strip().splitlines()[-1])
    assert not (nextflow.results / "superseded").exists()


def test_real_cells_get_the_same_calls_from_both_schedulers(nextflow, real_data, tmp_path):
    name = "strandseq_bm510_chr17"
    given = ["--input", real_data / "reads" / name, "--gc", real_data / "tracks" / "gc_hg38_10kb.wig.gz"]
    karyoflow("run", *given, "--outdir", tmp_path / "local")
    assert (tmp_path / "local" / "multiqc_report.html").exists()
    local = tmp_path / "local" / name / f"{name}.h5ad"

    result = anndata.read_h5ad(local)
    on_chr17 = (result.var["chr"] == "chr17").to_numpy()
    assert result.n_obs == 11
    assert (result.layers["state"][:, on_chr17] >= 0).mean() > 0.5
    for cell, counts in zip(result.obs_names, result.X[:, on_chr17], strict=True):
        (bam,) = given[1].glob(f"{cell}*.bam")
        records = pysam.view("-q", "20", "-F", "0xF84", str(bam), "chr17").splitlines()
        bins = [(int(record.split("\t")[3]) - 1) // 20_000 for record in records]
        np.testing.assert_array_equal(counts, np.bincount(bins, minlength=len(counts)))

    given += ["--batch_size", 6, "--until", "call"]
    nextflow.run(*given)
    assert_same_calls(nextflow.results / name / f"{name}.h5ad", local)

    curated = tmp_path / "curated.csv"
    cell = result.obs_names[result.obs["clone"].notna()][0]
    curated.write_text(f"cell_id,clone\n{cell},it's `$é`\n", encoding="utf-8")
    nextflow.run(*given, "-resume", "--curated", curated)
    assert nextflow.executed == ["CALL", "EXPORT", "PLAN"]
    assert anndata.read_h5ad(nextflow.results / name / f"{name}.h5ad").obs["clone"][cell] == "it's `$é`"


def test_odd_names_stay_text_and_a_bad_sample_costs_only_itself(nextflow, demo, tmp_path):
    cells, name = bams(demo), "007 é"
    plates = [tmp_path / "it's (plate) 1; `id`", tmp_path / "plate2"]
    for plate, cell in zip(plates, cells, strict=False):
        plate.mkdir()
        shutil.copy(cell, plate / "A01.bam")
    (tmp_path / "a cut.bam").write_bytes(cells[2].read_bytes()[:20_000])
    samples = {name: [f"{plate.name}/A01.bam" for plate in plates], "damaged": ["a cut.bam", cells[3]]}
    given = ["--input", write_sheet(tmp_path / "sheet.csv", **samples), "--fasta", demo.fasta]

    printed = nextflow.run(*given, "--until", "assemble", status=1)
    assert re.search(f"Sample damaged failed: {tmp_path}/a cut.bam: truncated", printed)
    result = anndata.read_h5ad(nextflow.results / name / f"{name}.h5ad")
    assert result.uns["sample"] == name
    np.testing.assert_array_equal(result.X, demo.counts[~demo.cells["failed"]][:2])

    shutil.copy(cells[2], tmp_path / "a cut.bam")
    nextflow.run(*given, "--until", "count", "-resume")
    assert nextflow.executed.count("COUNT") == 1


def test_a_gpu_that_cannot_be_used_stops_the_run_and_is_tried_again(nextflow, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    Assay.draw(chromosomes="12").cells(n=5).write_h5ad(tmp_path / "counts.h5ad")
    given = ["--input", "counts.h5ad", "--until", "denoise", "-profile", "gpu", "-resume"]
    assert "--device is cuda, but PyTorch" in nextflow.run(*given, status=1)
    assert "--device is cuda, but PyTorch" in nextflow.run(*given, status=1)
    assert nextflow.executed.count("DENOISE") == 1
