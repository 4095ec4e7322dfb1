"""Libraries, pile-ups and chance make neither clones nor events."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from tumours import TRUNK, Tumour, cells_of


def waves(tumour, height, bins):
    smooth = gaussian_filter1d(tumour.rng.standard_normal(len(tumour.bins)), bins)
    return np.exp(height * smooth / smooth.std())


def assert_one_clean_clone(result, cells):
    assert result.uns["clones"]["cells"].tolist() == [cells]
    assert result.uns["events"].query("cell == ''").empty


def test_one_cells_pile_up_changes_no_other_cell(tmp_path):
    tumour = Tumour().add("normal", 20)
    tumour.counts[0][4000] = 762
    result = tumour.call(tmp_path)
    assert_one_clean_clone(result, 20)
    assert (result.layers["state"][1:] == 2).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_plate_with_waves_of_its_own_is_no_clone_and_is_not_replicating(seed, tmp_path):
    tumour = Tumour(seed).add("normal", 50, library="first")
    tumour.add("normal", 25, library="second", distortion=waves(tumour, 0.15, 10))
    assert_one_clean_clone(tumour.call(tmp_path), 75)


def test_a_plates_wave_on_a_shared_event_does_not_undo_it(tmp_path):
    events = [*TRUNK, ("3", 10, 11.5, 3)]
    tumour = Tumour().add("tumour", 60, events, library="first")
    distortion = np.where(tumour.region("3", 10, 11.5), 0.7, waves(tumour, 0.2, 20))
    result = tumour.add("tumour", 30, events, library="second", distortion=distortion).call(tmp_path)
    assert result.uns["clones"]["cells"].tolist() == [90]


def test_a_shallow_library_is_judged_among_its_own_cells(tmp_path):
    tumour = Tumour().add("normal", 40, depth=15, library="deep").add("normal", 20, depth=1, library="thin")
    assert_one_clean_clone(tumour.call(tmp_path), 60)


def test_a_library_that_holds_one_clone_keeps_its_events(tmp_path):
    tumour = Tumour().add("normal", 30, library="blood").add("tumour", 30, TRUNK, library="biopsy")
    assert tumour.accuracy(tumour.call(tmp_path)) > 0.999


def test_wells_with_ambient_dna_fail_and_set_no_threshold(tmp_path):
    result = Tumour().add("cell", 15, TRUNK, depth=10).add("empty", 80, depth=0.15).call(tmp_path)
    assert cells_of(result, "cell")["qc_pass"].all()
    assert set(cells_of(result, "empty")["qc_reason"]) == {"too few fragments"}


@pytest.mark.parametrize("seed", range(3))
def test_missegregations_that_recur_by_chance_are_no_clone(seed, tmp_path):
    chromosomes = "123456789abcdefghijklm"
    tumour = Tumour(seed, chromosomes, bin_size=500_000)
    germline = tumour.profile([(name, 10, 11, 1) for name in chromosomes[:4]]) / 2
    for errors in tumour.rng.poisson(1.5, 150):
        affected = tumour.rng.choice(list(chromosomes), errors, replace=False)
        events = [(name, 0, 30, tumour.rng.choice([1, 3])) for name in affected]
        tumour.add("embryo", 1, events, depth=100, distortion=germline)
    result = tumour.call(tmp_path)
    assert len(result.uns["clones"]) == 1
    assert tumour.accuracy(result) > 0.98


@pytest.mark.parametrize("knows_gc", [True, False])
@pytest.mark.parametrize("bin_size", [20_000, 200_000, 1_000_000])
def test_normal_cells_stay_one_clone_in_any_bins(bin_size, knows_gc, tmp_path):
    tumour = Tumour(length=60_000_000, bin_size=bin_size).add("normal", 40, depth=bin_size / 5000)
    if not knows_gc:
        tumour.bins.gc[:] = np.nan
    result = tumour.call(tmp_path)
    (cells,) = result.uns["clones"]["cells"]
    assert cells >= (40 if knows_gc else 36)  # A strong GC bias that cannot be corrected is uneven coverage.
    assert result.obs["is_euploid"].sum() == cells


def test_libraries_with_other_shares_of_normal_cells_agree_on_deletions_and_amplicons(tmp_path):
    events = [*TRUNK, ("3", 10, 12, 0), ("5", 10, 11, 16)]
    tumour = Tumour()
    for library, normal_cells in (("first", 12), ("second", 24)):
        bias = waves(tumour, 0.12, 25)
        tumour.add("normal", normal_cells, library=library, distortion=bias)
        tumour.add("tumour", 60 - normal_cells, events, library=library, distortion=bias)
    result = tumour.call(tmp_path)
    assert result.uns["clones"]["cells"].tolist() == [84, 36]
    assert tumour.accuracy(result) > 0.993
