"""Running the pipeline in tests, and comparing what it leaves."""

import anndata
import numpy as np
import pandas as pd
from click.testing import CliRunner

from karyoflow.cli import main
from karyoflow.runner import schedule


def karyoflow(*arguments, status=0):
    """Run the command line in this process, and return all that it printed."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def keep_steps_here(monkeypatch):
    """Start no child for them. That saves imports, and lets a test watch them."""
    monkeypatch.setattr(schedule, "steps_for_child", lambda *_, **__: [])
    monkeypatch.setattr(schedule, "run_in_child", lambda job: job())


def write_sheet(path, **samples):
    rows = [(sample, str(file)) for sample, files in samples.items() for file in files]
    pd.DataFrame(rows, columns=["sample", "path"]).to_csv(path, index=False)
    return path


def bams(demo):
    """The demo's good cells."""
    cells = demo.cells.index[~demo.cells["failed"]]
    return [demo.sheet.parent / "cells" / f"{cell}.bam" for cell in cells]


def assert_same_calls(left, right):
    """Two result files have the same counts, QC, clones (names included), copy numbers and events."""
    left, right = anndata.read_h5ad(left), anndata.read_h5ad(right)
    np.testing.assert_array_equal(left.X, right.X)
    np.testing.assert_array_equal(left.layers["state"], right.layers["state"])
    verdicts = ["qc_pass", "qc_reason", "clone", "ploidy"]
    pd.testing.assert_frame_equal(left.obs[verdicts], right.obs[verdicts])
    pd.testing.assert_frame_equal(left.uns["events"], right.uns["events"], atol=1e-4)
