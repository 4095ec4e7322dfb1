"""Any number of cells, contigs and bins goes through denoise, cluster and call."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from karyoflow.sctca.settings import PRESETS
from tumours import Tumour


@settings(max_examples=25)
@given(
    cells=st.sampled_from([1, 2, 3, 7, 25]),
    chromosomes=st.sampled_from(["1", "X", "12", "1XY", "123456789"]),
    bins=st.sampled_from([1, 2, 3, 10, 150]),
    bin_size=st.sampled_from([10_000, 500_000, 5_000_000]),
    depth=st.sampled_from([0.5, 30, 1e5]),
    copies=st.sampled_from([0, 1, 3, 500]),
    with_gc=st.booleans(),
)
def test_every_passing_cell_is_called(
    tmp_path_factory, cells, chromosomes, bins, bin_size, depth, copies, with_gc
):
    assume(bins * len(chromosomes) > 1)  # the simulator needs two
    tumour = Tumour(0, chromosomes, bins * bin_size, bin_size).add("normal", cells // 3, depth=depth)
    tumour.add("changed", cells - cells // 3, [("1", 0, bins * bin_size / 3e6, copies)], depth=depth)
    if not with_gc:
        tumour.bins.gc[:] = np.nan
    folder = tmp_path_factory.mktemp("shape")
    assume(tumour.coverage(folder)[0].counts.size)
    with patch.dict(PRESETS, default=replace(PRESETS["default"], steps=2)):
        result = tumour.through_all_stages(folder)
    called = result[result.obs["qc_pass"], ~result.var["masked"]]
    assert called.shape[0] > 0
    assert (called.layers["state"] >= 0).all()
    assert np.isfinite(called.layers["copy"]).all()
    assert np.isfinite(called.layers["denoised"]).all()
    assert (called.obs["ploidy"] > 0).all()
    assert result.uns["clones"]["cells"].sum() == called.obs["clone"].notna().sum()
