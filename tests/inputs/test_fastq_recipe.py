"""The manual's way from FASTQ to BAM, run as it is written."""

import gzip
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from alignment_files import only_sample

RECIPES = Path(__file__).parents[2] / "docs/recipes.md"
COMPLEMENT = str.maketrans("ACGT", "TGCA")


@pytest.mark.skipif(not (shutil.which("bwa") and shutil.which("samtools")), reason="needs bwa and samtools")
def test_each_planted_fragment_counts_once_in_its_bin(tmp_path, monkeypatch):
    monkeypatch.setenv("REF_PATH", "/dev/null")
    rng = np.random.default_rng(0)
    genome = "".join(rng.choice(list("ACGT"), 20_000))
    (tmp_path / "genome.fa").write_text(f">chr1\n{genome}\n")
    (tmp_path / "fastq").mkdir()
    starts = {cell: rng.choice(19_000, 200, replace=False) for cell in ("A01", "well 2")}
    for cell, own in starts.items():
        fragments = [genome[start : start + 250 + start % 100] for start in [*own, *own[:50]]]
        mates = {"R1": fragments, "R2": [bases[::-1].translate(COMPLEMENT) for bases in fragments]}
        for mate, reads in mates.items():
            text = "".join(f"@r{n}\n{bases[:75]}\n+\n{'I' * 75}\n" for n, bases in enumerate(reads))
            (tmp_path / f"fastq/{cell}_{mate}.fastq.gz").write_bytes(gzip.compress(text.encode()))

    script = re.search(r"(?s)## From FASTQ.*?```sh\n(.*?)karyoflow run", RECIPES.read_text())[1]
    subprocess.run(["bash", "-c", script], cwd=tmp_path, check=True, capture_output=True)

    sample = only_sample(tmp_path / "cells", tmp_path, fasta=tmp_path / "genome.fa")
    for cell, own in starts.items():
        assert sample.counts.loc[cell].tolist() == np.bincount(own // 1_000, minlength=20).tolist()
    assert sample.obs["duplicate_rate"].tolist() == pytest.approx([0.2, 0.2])
    assert not sample.about["deduplicated_cells"]
