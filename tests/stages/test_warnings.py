"""What the readers warn of reaches the verdict, which is all that an unattended run's user reads."""

import numpy as np
import pandas as pd
import pytest

from karyoflow import read_result
from runs import karyoflow


@pytest.fixture
def matrix():
    starts = np.arange(200) * 500_000
    bins = pd.DataFrame({"chr": "ctg1", "start": starts + 1, "end": starts + 500_000, "gc": 0.4})
    return bins.join(pd.DataFrame(np.random.default_rng(0).poisson(200, (200, 20))).add_prefix("cell"))


def stored_warnings(outdir, sample):
    return list(read_result(outdir / sample / f"{sample}.h5ad", layers=[]).uns["input"]["warnings"])


def test_a_dropped_column_concerns_its_sample_and_an_unread_worksheet_all(matrix, tmp_path):
    matrix.to_csv(tmp_path / "clean.csv", index=False)
    matrix.assign(ratio=0.37).to_csv(tmp_path / "extra.csv", index=False)
    with pd.ExcelWriter(tmp_path / "sheet.xlsx") as book:
        rows = pd.DataFrame({"sample": ["a", "b"], "path": ["clean.csv", "extra.csv"]})
        for name in ("run 1", "100% of run 2"):
            rows.to_excel(book, sheet_name=name, index=False)
    given = ["--input", tmp_path / "sheet.xlsx", "--until", "assemble"]
    printed = karyoflow("--quiet", "run", *given, "--outdir", tmp_path / "out")

    worksheet = "sheet.xlsx: only the worksheet 'run 1' is read, not '100% of run 2'."
    assert stored_warnings(tmp_path / "out", "a") == [worksheet]
    shared, own = stored_warnings(tmp_path / "out", "b")
    assert (shared, own.startswith("extra.csv: the column 'ratio'")) == (worksheet, True)
    assert f"b: warn. 20 of 20 cells passed QC. {worksheet} {own}" in printed
