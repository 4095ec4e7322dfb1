import numpy as np
import pytest

from karyoflow.errors import KaryoflowError
from karyoflow.model.loading import passing_cells
from karyoflow.model.noise import bin_dispersion
from karyoflow.store.parts import Parts
from tumours import TRUNK, Tumour


def assessed(tumour, folder):
    with Parts(tumour.assemble(folder)) as sample:
        return sample.obs


def test_the_gc_model_leaves_only_copy_number(tmp_path):
    tumour = Tumour()
    tumour.bins.gc[tumour.region("1", 0, 12)] += 0.06  # a gain that looks like GC bias
    coverage, _ = tumour.add("trunk", 20, TRUNK, depth=20).coverage(tmp_path)
    terciles = np.digitize(tumour.bins.gc, [0.39, 0.43])
    copies = tumour.copies[0]
    for state in (1, 2, 3):
        level = coverage.by_label(np.where(copies == state, terciles, -1), 3).total().ratio
        assert level * copies.mean() == pytest.approx(state, rel=0.04)


@pytest.mark.parametrize("depth", [0.3, 4, 200])
def test_dispersion_is_one_for_poisson_counts_and_two_if_both_mates_count(depth, tmp_path):
    tumour = Tumour()
    tumour.bias[:] = 1
    tumour.add("trunk", 10, TRUNK, depth=depth, roughness=0)
    assert np.median(bin_dispersion(tumour.coverage(tmp_path)[0])) == pytest.approx(1, rel=0.12)
    tumour.counts = [2 * row for row in tumour.counts]
    assert np.median(bin_dispersion(tumour.coverage(tmp_path)[0])) == pytest.approx(2, rel=0.12)


@pytest.mark.parametrize("depth", [0.5, 50])
def test_empty_wells_fail_even_when_they_are_the_majority(depth, tmp_path):
    tumour = (
        Tumour()
        .add("good", 10, TRUNK, depth=depth)
        .add("empty", 30, depth=depth / 50)
        .add("zero", 1, depth=0)
    )
    assert list(assessed(tumour, tmp_path)["qc_reason"]) == [""] * 10 + ["too few fragments"] * 31


def test_a_rearranged_minority_is_not_noise(tmp_path):
    events = [(chrom, start, start + 6, copies) for chrom in "123456" for start, copies in ((0, 1), (12, 4))]
    assert assessed(Tumour().add("normal", 40).add("rearranged", 4, events), tmp_path)["qc_pass"].all()


@pytest.mark.parametrize("depth", [0, 0.01])
def test_a_sample_without_a_passing_cell_says_why(depth, tmp_path):
    with (
        Parts(Tumour().add("empty", 5, depth=depth).assemble(tmp_path)) as sample,
        pytest.raises(KaryoflowError, match=r"No cell of 5 passes QC: 5 with too few fragments.* 540 are"),
    ):
        passing_cells(sample)


@pytest.mark.parametrize("seed", range(5))
def test_one_rough_cell_does_not_make_its_small_clone_replicate(seed, tmp_path):
    events = [(name, 5, 12, 3) for name in "123"] + [(name, 18, 24, 1) for name in "123"]
    tumour = Tumour(seed, "123").add("tumour", 55, events).add("normal", 14).add("rough", 1, roughness=0.7)
    assert not assessed(tumour, tmp_path)["is_s_phase"].any()
