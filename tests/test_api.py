import subprocess
import sys

import anndata
import numpy as np
import pandas as pd
import pytest

import karyoflow
from karyoflow.simulate.counts import PlantedEvent, draw_bins, draw_counts, plant


def test_importing_the_package_loads_no_library():
    code = "import sys, karyoflow; print({'numpy', 'pandas', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_public_name_exists():
    assert all(callable(getattr(karyoflow, name)) for name in karyoflow.__all__)


def test_a_region_is_read_alone(planted_result):
    part = karyoflow.read_result(planted_result.result, region="chr1:500,001-700,000", layers=["state"])
    assert ("state" in part.layers, "copy" in part.layers) == (True, False)
    assert np.array_equal(part.X, planted_result.counts[:, 25:35])
    assert part.varm["clone_state"].tolist() == [[2, 40, 40]] * 10
    with pytest.raises(karyoflow.InputError, match="no layer 'states'"):
        karyoflow.read_result(planted_result.result, layers=["states"])


@pytest.mark.parametrize("table", ["segment_table", "event_table", "gene_table"])
def test_tables_are_the_same_from_a_file_and_from_memory(planted_result, table):
    make, path = getattr(karyoflow, table), planted_result.result
    pd.testing.assert_frame_equal(make(str(path)), make(anndata.read_h5ad(path)))


def test_a_subset_of_cells_can_be_plotted(planted_result):
    result = karyoflow.read_result(planted_result.result)
    figure = karyoflow.plot(result[result.obs["clone"] == "B"])
    labels = {text.get_text() for ax in figure.axes for text in ax.texts}
    assert "B (22)" in labels
    assert not any(label.startswith("A (") for label in labels)


def test_other_anndata_is_not_taken_for_a_result():
    with pytest.raises(karyoflow.InputError, match="Expected a result of karyoflow"):
        karyoflow.plot(anndata.AnnData(np.ones((2, 2))))


def test_a_later_format_is_refused(planted_result):
    result = karyoflow.read_result(planted_result.result, layers=[])
    result.uns["karyoflow"] |= {"format_version": 2, "version": "9.0"}
    with pytest.raises(karyoflow.InputError, match=r"Use karyoflow 9\.0"):
        karyoflow.segment_table(result)


def test_counts_in_and_a_result_out():
    rng = np.random.default_rng(0)
    bins = draw_bins({"chr1": 60_000_000, "chr2": 60_000_000}, 500_000, rng)
    copies = np.tile(plant(bins, [PlantedEvent("chr2", 0, 20_000_000, 3)]), (8, 1))
    obs = pd.DataFrame({"site": "liver"}, [f"cell{number}" for number in range(8)])
    var = bins.table()
    counts = anndata.AnnData(draw_counts(copies, bins, 200, rng), obs, var)
    result = karyoflow.analyse(counts, name="biopsy")
    assert np.array_equal(result.X, counts.X)
    assert (result.layers["state"] == copies).mean() > 0.95
    assert (result.uns["sample"], set(result.obs["site"])) == ("biopsy", {"liver"})
    assert list(counts.obs) == ["site"]
