"""Files that earlier releases wrote open whole."""

import json
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import karyoflow as package
from runs import karyoflow

FORMAT_1 = Path(__file__).parent / "data" / "format1"
RESULT = FORMAT_1 / "demo.h5ad"


def test_every_slot_is_read():
    ours, stored = package.read_result(RESULT), anndata.read_h5ad(RESULT)
    assert stored.uns["karyoflow"]["format_version"] == 1
    np.testing.assert_array_equal(ours.X, stored.X)
    pd.testing.assert_frame_equal(ours.obs, stored.obs)
    pd.testing.assert_frame_equal(ours.var, stored.var)
    for slot in ("layers", "obsm", "varm"):
        np.testing.assert_equal(dict(getattr(ours, slot)), dict(getattr(stored, slot)))
    assert ours.uns.keys() == stored.uns.keys()
    for key, value in stored.uns.items():
        same = pd.testing.assert_frame_equal if isinstance(value, pd.DataFrame) else np.testing.assert_equal
        same(ours.uns[key], value)


def encodings(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda name, item: found.update({name: item.attrs.get("encoding-type")}))
    return found


def test_a_new_result_stores_its_matrices_and_tables_as_the_release_did(demo_outdir):
    old, new = encodings(RESULT), encodings(demo_outdir / "demo" / "demo.h5ad")
    shared = {name for name in old.keys() & new.keys() if not name.startswith(("uns/input", "uns/karyoflow"))}
    assert {"obs/cell_id", "var/_index", "uns/events/kind"} <= shared
    assert {name: new[name] for name in shared} == {name: old[name] for name in shared}


@pytest.mark.parametrize("kind", ["segment", "event", "gene"])
def test_its_tables_hold_what_the_release_exported(kind):
    exported = pd.read_csv(FORMAT_1 / f"demo.{kind}s.tsv", sep="\t", keep_default_na=False, dtype=str)
    table = getattr(package, f"{kind}_table")(RESULT)[exported.columns]
    text = table.to_csv(index=False, float_format="%.8g")
    assert text == exported.to_csv(index=False)


def test_it_is_reported(tmp_path):
    karyoflow("report", RESULT, "--out", tmp_path)
    page = (tmp_path / "multiqc_report.html").read_text()
    assert "69 of 72 cells passed QC and form 4 clones" in page
    assert "ONCO1" in page


@pytest.mark.parametrize(
    "choice", [[], ["--gene", "SUPP1"], ["--region", "chr3:4M-8M"], ["--clone", "A", "--cell", "cell_A02"]]
)
def test_it_is_plotted(choice, tmp_path):
    karyoflow("plot", RESULT, "--out", tmp_path / "plot.png", *choice)
    assert np.asarray(Image.open(tmp_path / "plot.png")).std() > 10


def test_its_bins_serve_a_new_run(demo, tmp_path):
    given = ["--input", demo.sheet, "--bins", FORMAT_1 / "bins.npz", "--until", "assemble"]
    karyoflow("run", *given, "--outdir", tmp_path)
    new, stored = anndata.read_h5ad(tmp_path / "demo" / "demo.h5ad"), anndata.read_h5ad(RESULT)
    np.testing.assert_array_equal(new.X, stored.X)
    columns = ["chr", "start", "end", "gc", "masked"]
    pd.testing.assert_frame_equal(new.var[columns], stored.var[columns])


def test_it_is_evaluated(tmp_path):
    result = package.read_result(RESULT)
    cells = {"cell": result.obs_names.to_numpy(str), "clone": pd.factorize(result.obs["clone"])[0].clip(0)}
    bins = {"chrom": result.var["chr"].to_numpy(str), "end": result.var["end"].to_numpy()}
    np.savez(tmp_path / "truth.npz", **cells, **bins, state=result.layers["state"].clip(0))
    figures = json.loads(karyoflow("evaluate", RESULT, tmp_path / "truth.npz"))
    assert figures["states_right"] == 1 and figures["event_calibration_error"] < 0.1
