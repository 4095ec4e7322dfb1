import anndata
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from karyoflow.simulate.demo import AMPLIFICATION, DELETION, NEUTRAL_LOH


@pytest.fixture(scope="module")
def result(demo, demo_outdir):
    return anndata.read_h5ad(demo_outdir / "demo" / "demo.h5ad")[demo.cells.index]


def test_the_planted_clones_are_found(demo, result):
    good = ~demo.cells["failed"]
    assert result.obs["qc_pass"].equals(good)
    assert adjusted_rand_score(demo.cells["clone"][good], result.obs["clone"][good]) == 1


def test_copy_numbers_are_the_planted_ones(demo, result):
    called = result.layers["state"] >= 0
    assert called.mean() > 0.9
    assert (result.layers["state"] == demo.copies)[called].mean() > 0.99


@pytest.mark.parametrize(("planted", "kind"), [(AMPLIFICATION, "amplification"), (DELETION, "deletion")])
def test_the_focal_events_are_found(result, planted, kind):
    (event,) = result.uns["events"].query("kind == @kind").itertuples()
    assert (event.chr, event.focal) == (planted.chrom, True)
    np.testing.assert_allclose([event.start, event.end], [planted.start, planted.end], atol=20_001)
    assert event.copy_number == pytest.approx(planted.copies, abs=1)


def test_the_copy_neutral_loh_is_found(result):
    (event,) = result.uns["events"].query("kind == 'loh'").itertuples()
    assert (event.chr, event.copy_number, event.in_all_cells) == (NEUTRAL_LOH.chrom, 2, False)
    np.testing.assert_allclose([event.start, event.end], [NEUTRAL_LOH.start, NEUTRAL_LOH.end], atol=200_001)
