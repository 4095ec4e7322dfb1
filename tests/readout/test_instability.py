import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import karyoflow
from karyoflow.readout.instability import measure_instability
from karyoflow.readout.intervals import rate_interval, share_interval
from karyoflow.readout.sample import Sample
from karyoflow.readout.verdict import judge
from karyotypes import human_bins, karyotyped, place
from planted_result import read

BINS = human_bins(size=5_000_000)
LINE = {"A": {"1": 1, "8q": 1}, "B": {"1": 1, "8q": 1, "4": -1}}


def errors(result, against="normal"):
    cells = measure_instability(Sample(result)).cells
    return cells[[f"chromosome_errors_vs_{against}", f"arm_errors_vs_{against}"]].to_numpy().tolist()


def rate(result, kind="any", against="normal", by=()):
    return karyoflow.error_rates(result, by).query("kind == @kind and against == @against")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [0, 0]),
        ({"7": 1, "18": -1}, [2, 0]),
        ({"5p": -1}, [0, 1]),
        ({"17p": -1, "17q": 1}, [0, 2]),
        ({"21q": 1}, [1, 0]),
        ({"21p": 1}, [0, 0]),
        ({"2q2": -1, "8q24": 30}, [0, 0]),
        ({"Y": -1, "X": 1}, [2, 0]),
        ({"times": 2}, [0, 0]),
        ({"times": 2, "3": -1}, [1, 0]),
    ],
)
def test_errors_of_a_male_cell(changes, expected):
    assert errors(karyotyped([("A", changes)], male=True)) == [expected]


def test_arms_have_their_median_and_only_the_measured_ones_a_column():
    result = karyotyped([("A", {"8q": 1, "8q24": 30, "21": -1, "9": 1})], male=True, masked=["9p", "3q2"])
    arms = karyoflow.arm_table(result).iloc[0]
    assert arms[arms != 2].to_dict() == {"8q": 3, "9q": 3, "21q": 1, "Xp": 1, "Xq": 1, "Y": 1}
    assert {"9p", "21p", "13p"}.isdisjoint(arms.index)
    # With half of chromosome 9 unseen, its gain is neither an arm's error nor a chromosome's.
    assert errors(result) == [[1, 1]]
    assert [rate(result, kind)["scored"].item() for kind in ("chromosome", "arm")] == [22, 32]


def test_without_centromeres_arm_errors_are_missing_and_not_zero():
    result = karyotyped([("A", {"5": 1, "2p": 1}), ("A", {})], genome="")
    assert karyoflow.arm_table(result)["chr5"].tolist() == [3, 2]
    assert rate(result, "chromosome")["rate"].item() == rate(result)["rate"].item() == 0.5
    assert rate(result, "arm")[["errors", "rate", "rate_high", "share"]].isna().all(axis=None)


def test_a_line_is_measured_against_each_reference():
    cells = [("A", {}), ("A", {"5p": 1}), ("A", {"times": 2}), ("B", {}), ("", {**LINE["B"], "9": 1})]
    result = karyotyped(cells, LINE)
    assert errors(result) == [[1, 1], [1, 2], [1, 1], [2, 1], [3, 1]]
    assert errors(result, "clone") == [[0, 0], [0, 1], [0, 0], [0, 0], [1, 0]]
    assert errors(result, "largest") == [[0, 0], [0, 1], [0, 0], [1, 0], [2, 0]]


def test_a_near_haploid_cell_has_losses():
    lost = {str(number): -1 for number in range(1, 19)}
    result = karyotyped([("A", {})], {"A": lost})
    assert errors(result) == [[18, 0]]
    assert set(karyoflow.driver_table([result])["change"]) == {"loss"}


def test_only_cells_that_passed_count():
    reasons = ["", "", "replicating", "doublet", "uneven coverage", "bulk control", "excluded by curation"]
    result = karyotyped([("A", {})] + [("A", {"1": 1})] * 6, qc_reason=reasons)
    row = rate(result).iloc[0]
    assert row[["cells", "left_out", "errors", "rate", "affected"]].tolist() == [2, 3, 1, 0.5, 1]
    assert karyoflow.arm_table(result)["1p"].isna().tolist() == [False] * 2 + [True] * 5


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_pieces_give_what_every_bin_gives(seed):
    rng, var = np.random.default_rng(seed), BINS
    result = karyotyped([("A", {})] * 70, var=var)
    state, masked = result.layers["state"], rng.random(len(var)) < 0.2
    for cell, first in zip(rng.integers(70, size=40), rng.integers(len(var), size=40), strict=True):
        state[cell, first : first + rng.integers(30)] = rng.integers(5)
    result.var["masked"], state[:, masked], result.varm["clone_state"][masked] = masked, -1, -1
    measured, width = measure_instability(Sample(result)), (var["end"] - var["start"] + 1).to_numpy()
    weights = width * ~masked * ~place(var, "Y")
    altered = np.average(state != result.var["normal_state"].to_numpy(), axis=1, weights=weights)
    np.testing.assert_allclose(measured.cells["fraction_altered"], altered)
    arm = place(var, "2p") & ~masked
    assert measured.arms["2p"].tolist() == np.quantile(state[:, arm], 0.5, axis=1, method="lower").tolist()


def test_rates_by_two_columns_come_in_order_with_empty_groups_marked():
    cells = [("A", {"1": 1, "2": 1}), ("A", {}), ("A", {"3p": 1}), ("A", {}), ("A", {})]
    columns = {"drug": ["taxol"] * 3 + ["DMSO"] * 2, "dose": ["1 uM", "1 uM", "50 nM", "0", ""]}
    result = karyotyped(cells, qc_reason=[""] * 4 + ["doublet"], **columns)
    table = rate(result, by=["drug", "dose"])
    assert table["value"].tolist() == ["DMSO, 0", "DMSO, ", "taxol, 50 nM", "taxol, 1 uM"]
    np.testing.assert_array_equal(table["rate"], [0, np.nan, 1, 1])
    assert set(karyoflow.error_rates(result)["column"]) == {"", "drug"}
    with pytest.raises(karyoflow.InputError, match="No column 'Drug' in s"):
        karyoflow.error_rates(result, "Drug")


@given(st.integers(1, 500), st.floats(0, 1))
def test_intervals_are_the_exact_ones(cells, share):
    count = round(share * cells)
    assert share_interval(count, cells) == pytest.approx(stats.binomtest(count, cells).proportion_ci())
    low, high = rate_interval(np.arange(cells) < count)
    assert low <= np.nan_to_num(stats.chi2.ppf(0.025, 2 * count)) / 2 / cells + 1e-9
    assert high >= stats.chi2.ppf(0.975, 2 * count + 2) / 2 / cells - 1e-9


def test_errors_of_one_cell_say_less_than_those_of_many():
    assert rate_interval(np.zeros(100)) == pytest.approx((0, 0.0369), abs=1e-4)
    together, apart = rate_interval(np.r_[10, np.zeros(99)]), rate_interval(np.arange(100) < 10)
    assert together[0] < 0.01 < 0.04 < apart[0] < apart[1] < 0.2 < 0.5 < together[1]


def test_a_small_embryo_without_clones_is_no_warning_and_a_small_tumour_is():
    cells = [("A", {}), ("A", {"21": 1}), ("", {"1": 1, "2": -1, "3": 1, "4": 1}), ("", {"5": 1, "6": 1})]
    assert judge(Sample(karyotyped(cells))).status == "pass"
    assert judge(Sample(karyotyped(cells, {"A": {"16": 1}}))).status == "pass"
    tumour = {"A": dict.fromkeys("12345", 1)}
    assert judge(Sample(karyotyped(cells, tumour))).reason.startswith("With only 4 good cells")


def test_the_exported_tables_are_those_of_python(planted_result):
    arms = read(planted_result, "arms.tsv", dtype=str)
    assert arms.columns.tolist() == ["cell_id", "chr1", "chr2", "chrX"]
    assert arms["chr2"].tolist() == ["2"] * 34 + ["3"] * 34 + [""] * 2
    cells = read(planted_result, "cells.tsv", na_values="")
    assert cells["chromosome_errors_vs_normal"].sum() == 34
    for kind in ("error_rates", "clone_shares"):
        table = getattr(karyoflow, kind)(planted_result.result).select_dtypes("number").astype(float)
        written = read(planted_result, f"{kind}.tsv", na_values="")[table.columns].astype(float)
        pd.testing.assert_frame_equal(written, table)
