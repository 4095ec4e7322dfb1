import json

import anndata
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from karyoflow.cli import main
from karyoflow.simulate.denoising import calibrate, denoising_figures
from karyoflow.simulate.files import read_truth
from karyoflow.simulate.paper import simulate_paper


def karyoflow(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    assert karyoflow("simulate", "-o", folder, "--cells", 40, "--clones", 3, "--bins", 2000).exit_code == 0
    return folder


@pytest.fixture
def perfect(simulated):
    """A result that holds the truth, with its cells in another order and each on a scale of its own."""
    table, truth = pd.read_csv(simulated / "counts.tsv.gz", sep="\t"), read_truth(simulated / "truth.npz")
    return anndata.AnnData(
        table[truth.cell].to_numpy().T,
        obs=pd.DataFrame({"qc_pass": True, "clone": truth.clone.astype(str)}, index=truth.cell),
        var=pd.DataFrame({"chr": table["chrom"], "end": table["end"], "masked": False}).rename(index=str),
        layers={"denoised": truth.state / truth.state.mean(1, keepdims=True)},
        uns={"karyoflow": {"format_version": 1}},
    )[::-1].copy()


def scored(result, simulated, tmp_path):
    result.write_h5ad(tmp_path / "result.h5ad")
    return karyoflow("evaluate", tmp_path / "result.h5ad", simulated / "truth.npz")


def test_the_truth_scores_best_despite_failed_cells_and_masked_bins(perfect, simulated, tmp_path):
    perfect.obs["qc_pass"] = np.arange(40) >= 2
    perfect.var["masked"] = np.arange(2000) < 20
    perfect.layers["denoised"][:2] = perfect.layers["denoised"][:, :20] = np.nan
    figures = json.loads(scored(perfect, simulated, tmp_path).stdout)
    assert (figures["cells_kept"], figures["bins_kept"], figures["denoised_mae"]) == (0.95, 0.99, 0)
    assert figures["delta_silhouette"] > 0.9
    assert 0.7 < figures["delta_cv"] < 0.95
    assert 0.8 < figures["ari"] < 1


def test_only_the_stages_that_ran_are_scored(perfect, simulated, tmp_path):
    del perfect.layers["denoised"]
    figures = json.loads(scored(perfect, simulated, tmp_path).stdout)
    assert figures == dict.fromkeys(["cells_kept", "bins_kept", "ari", "nmi"], 1) | {
        f"clones_{kind}": 4 for kind in ("true", "called", "found")
    }


def test_another_samples_truth_is_refused(perfect, simulated, tmp_path):
    perfect.obs_names = "other_" + perfect.obs_names
    assert "40 cells and 0 bins have no truth" in scored(perfect, simulated, tmp_path).output


def test_a_file_that_is_no_truth_is_refused(simulated):
    counts = simulated / "counts.tsv.gz"
    assert "expected the truth.npz" in karyoflow("evaluate", counts, counts).output


@pytest.mark.filterwarnings("ignore:An input array is constant")
def test_raw_counts_gain_nothing():
    sample = simulate_paper(30, 2, 2000, seed=0)
    figures = denoising_figures(sample.counts, 4.0 * sample.counts, sample.copies, sample.clone)
    assert [figures[f"delta_{name}"] for name in ("spearman", "silhouette", "cv")] == pytest.approx([0, 0, 0])


def test_calibration_of_one_cell():
    copies, variation = calibrate(np.array([[5, 15, 10, 10, 20, 20]]), np.array([[2, 2, 2, 2, 3, 3]]))
    assert copies.tolist() == [[1, 3, 2, 2, 4, 4]]
    assert variation == pytest.approx((np.sqrt(12.5) / 10 + 0) / 2)
