import anndata
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import adjusted_rand_score

from karyoflow.cli import main

TYPES = np.repeat([0, 1, 2], [50, 30, 10])


def cluster(matrix, out, *arguments):
    return CliRunner().invoke(main, ["cluster", str(matrix), "--assay", "rna", "-o", str(out), *arguments])


def write(folder, levels):
    pd.DataFrame(levels.T).add_prefix("cell").to_csv(folder / "genes.csv")
    return folder / "genes.csv"


@pytest.fixture
def counts():
    rng = np.random.default_rng(0)
    levels = rng.lognormal(1, 1, 400) * rng.lognormal(0, 1, (3, 400))
    return rng.poisson(levels[TYPES] * rng.lognormal(0, 0.3, (len(TYPES), 1)))


def test_finds_the_types_and_gives_an_empty_cell_none(tmp_path, counts):
    counts[0] = 0
    assert cluster(write(tmp_path, counts), tmp_path / "out.h5ad").exit_code == 0
    result = anndata.read_h5ad(tmp_path / "out.h5ad")
    assert pd.isna(result.obs["clone"].iloc[0])
    assert list(result.obs["clone"][1:]) == ["ABC"[label] for label in TYPES[1:]]
    assert np.array_equal(result.X.toarray(), counts)


def test_a_given_number_is_followed_and_logged_values_are_pointed_out(tmp_path, counts):
    outcome = cluster(write(tmp_path, np.log1p(counts)), tmp_path / "out.h5ad", "--clones", "2")
    assert "looks log-transformed" in outcome.output
    assert list(anndata.read_h5ad(tmp_path / "out.h5ad").obs["clone"].cat.categories) == ["A", "B"]


@pytest.mark.parametrize(("value", "message"), [(0, "every value is 0"), (3, "No gene varies")])
def test_a_constant_matrix_is_refused(tmp_path, value, message):
    outcome = cluster(write(tmp_path, np.full((9, 20), value)), tmp_path / "out.h5ad")
    assert outcome.exit_code == 1
    assert message in outcome.output


def test_the_input_is_never_overwritten(tmp_path, counts):
    matrix = write(tmp_path, counts)
    before = matrix.read_bytes()
    assert cluster(matrix, matrix).exit_code == 1
    assert matrix.read_bytes() == before


@pytest.mark.parametrize(("name", "arguments"), [("pollen", ["--clones", "11"]), ("zeisel_subset", [])])
def test_published_cell_types(real_data, tmp_path, name, arguments):
    folder = real_data / "scrna" / name
    assert cluster(folder / "counts.tsv.gz", tmp_path / "out.h5ad", *arguments).exit_code == 0
    called = anndata.read_h5ad(tmp_path / "out.h5ad").obs["clone"]
    labels = pd.read_csv(folder / "labels.tsv", sep="\t", index_col="cell")["label"]
    assert adjusted_rand_score(labels[called.index], called) > 0.9
