"""Samples on which copy-number callers are known to go wrong."""

import numpy as np
import pytest

from tumours import TRUNK, Tumour, cells_of, clone_of


def test_noisy_diploid_cells_are_flagged_and_not_scaled_up(tmp_path):
    tumour = Tumour().add("flat", 40).add("speckled", 2, roughness=1.3)
    tumour.add("wavy", 2, distortion=np.repeat(tumour.rng.lognormal(0, 0.5, (2, 900)), 10, axis=1))
    result = tumour.call(tmp_path)
    assert list(result.obs["qc_reason"]) == [""] * 40 + ["uneven coverage"] * 4
    assert (result.obs["ploidy"] == 2).all()
    assert (result.layers["state"][:40] == 2).all()
    assert result.uns["events"].empty


EVEN = [("1", 0, 20, 2), ("2", 10, 30, 6), ("4", 0, 30, 2), ("5", 0, 12, 6)]


def test_a_clone_of_even_states_is_ambiguous(tmp_path):
    clone = clone_of(Tumour().add("even", 30, EVEN, base=4).call(tmp_path), "even")
    assert clone["ploidy_ambiguous"]
    assert clone["ploidy"] == pytest.approx(1.9, abs=0.05)


def test_a_given_ploidy_settles_it(tmp_path):
    tumour = Tumour().add("even", 30, EVEN, base=4, ploidy=4).add("undoubled", 20, EVEN, base=4, ploidy=2)
    result = tumour.call(tmp_path)
    assert not clone_of(result, "even")["ploidy_ambiguous"]
    assert (result.layers["state"][:30] == tumour.copies[0]).mean() > 0.999
    assert clone_of(result, "undoubled")["ploidy"] == pytest.approx(1.9, abs=0.05)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("even", [[], EVEN])
@pytest.mark.parametrize("chromosomes", ["123456", "123456789abcdefghijklm"])
def test_a_three_and_a_five_show_a_doubled_genome(chromosomes, even, seed, tmp_path):
    tumour = Tumour(seed, chromosomes, bin_size=100_000)
    tumour.add("doubled", 30, [*even, ("3", 0, 15, 3), ("6", 15, 30, 5)], base=4, depth=20)
    result = tumour.call(tmp_path)
    assert not clone_of(result, "doubled")["ploidy_ambiguous"]
    assert tumour.accuracy(result) > 0.995
    assert result.uns["tree"]["doubled"].sum() == 1


def test_normal_male_cells_have_one_x_one_y_and_no_event(tmp_path):
    tumour = Tumour(chromosomes="1234XY").add("male", 30, [("X", 0, 30, 1), ("Y", 0, 30, 1)])
    result = tumour.call(tmp_path)
    assert tumour.accuracy(result) == 1
    assert result.uns["call"]["sex"] == "male"
    assert result.obs["is_euploid"].all()
    assert result.uns["events"].empty


def test_a_y_that_the_tumour_has_lost_is_a_deletion(tmp_path):
    male = [("X", 0, 30, 1), ("Y", 0, 30, 1)]
    tumour = (
        Tumour(chromosomes="1234XY").add("normal", 8, male).add("trunk", 72, [*male, *TRUNK, ("Y", 0, 30, 0)])
    )
    result = tumour.call(tmp_path)
    assert not result.var["masked"].any()
    assert tumour.accuracy(result) > 0.999


def test_a_womans_y_is_not_a_deletion(tmp_path):
    result = Tumour(chromosomes="1234XY").add("female", 30, [("Y", 0, 30, 0)]).call(tmp_path)
    assert (result.layers["state"] == np.where(result.var["chr"] == "chrY", -1, 2)).all()
    assert result.uns["call"]["sex"] == "female"
    assert result.uns["events"].empty


def test_a_block_of_n_and_the_uncovered_bins_beside_it_have_no_call(tmp_path):
    tumour = Tumour()
    tumour.bins.gc[tumour.region("2", 10, 12)] = np.nan
    result = tumour.add("normal", 30, [("2", 12, 13.5, 0)]).call(tmp_path)
    hole = tumour.region("2", 10, 13.5)
    assert (result.layers["state"] == np.where(hole, -1, 2)).all()
    assert np.isnan(result.layers["copy"][:, hole]).all()


def test_a_mappable_hole_is_a_deletion_even_without_normal_cells(tmp_path):
    tumour = Tumour().add("trunk", 30, [*TRUNK, ("3", 12, 13, 0)])
    tumour.mappability = 1.0
    assert (tumour.call(tmp_path).layers["state"][:, tumour.region("3", 12, 13)] == 0).all()


def test_a_few_diploid_cells_are_not_judged_against_the_aneuploid_majority(tmp_path):
    tumour = Tumour().add("trunk", 95, TRUNK).add("normal", 5)
    result = tumour.call(tmp_path)
    assert tumour.accuracy(result) > 0.999
    assert cells_of(result, "normal")["is_euploid"].all()


@pytest.mark.parametrize("copies", [40, 300])
@pytest.mark.parametrize(("events", "normal_cells"), [(TRUNK, 10), (TRUNK, 0), ([], 0), ([], 10)])
def test_a_high_amplification_is_kept_and_not_capped(copies, events, normal_cells, tmp_path):
    tumour = Tumour().add("amplified", 30, [*events, ("3", 10, 10.2, copies)]).add("normal", normal_cells)
    result = tumour.call(tmp_path)
    called = result.layers["state"][:30, tumour.region("3", 10, 10.2)]
    assert np.median(called, axis=0) == pytest.approx(copies, rel=0.12)
    assert len(result.uns["clones"]) == 1 + bool(normal_cells)
    assert tumour.accuracy(result) > 0.997


@pytest.mark.parametrize("bands", [1, 6])
def test_each_cell_keeps_its_own_ecdna_and_no_clone_appears(bands, tmp_path):
    tumour = Tumour().add("normal", 15)
    planted = np.sort(tumour.rng.integers(5, 101, 90))
    for copies in planted:
        tumour.add("trunk", 1, [*TRUNK, ("3", 10, 11, copies)])
    result = tumour.call(tmp_path, np.r_[np.zeros(15, int), 1 + np.arange(90) * bands // 90])
    assert len(result.uns["clones"]) == 2
    called = result.layers["state"][15:, tumour.region("3", 10, 11)].mean(1)
    assert called == pytest.approx(planted, rel=0.2, abs=1.5)


@pytest.mark.parametrize("copies", [1, 3])
def test_a_whole_chromosome_is_not_normalised_away(copies, tmp_path):
    tumour = Tumour()
    tumour.bins.gc[tumour.region("2", 0, 30)] += 0.08
    tumour.add("aneuploid", 30, [("2", 0, 30, copies)])
    assert tumour.accuracy(tumour.call(tmp_path)) == 1


def test_a_germline_variant_is_marked_and_is_no_event_of_the_tumour(tmp_path):
    variant = ("3", 10, 10.4, 1)
    result = Tumour().add("normal", 20, [variant]).add("trunk", 40, [*TRUNK, variant]).call(tmp_path)
    events = result.uns["events"]
    assert events.loc[events["in_all_cells"], "chr"].tolist() == ["chr3"]
    assert (~events["in_all_cells"]).sum() == len(TRUNK)
    assert cells_of(result, "normal")["is_euploid"].all()


@pytest.mark.parametrize(
    "karyotypes",
    [
        [{1: 3}, {2: 1}],
        [{1: 4, 2: 1}, {2: 1, 3: 1, 4: 3}, {1: 3, 5: 1, 6: 3}],
        [{1: 3, 2: 1}, {1: 3, 3: 1, 4: 3}, {5: 1, 6: 3}, {2: 1, 7: 3}],
    ],
)
def test_the_errors_of_a_few_cells_are_not_the_steps_of_a_higher_ploidy(karyotypes, tmp_path):
    embryo = Tumour(chromosomes=range(1, 21), bin_size=250_000)
    for copies in karyotypes:
        errors = [(chromosome, 0, 30, number) for chromosome, number in copies.items()]
        embryo.add("embryo", 1, errors, depth=200, roughness=0.03)
    result = embryo.call(tmp_path)
    assert result.obs["qc_pass"].all()
    assert embryo.accuracy(result) > 0.99
