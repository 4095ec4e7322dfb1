import pytest
from hypothesis import given
from hypothesis import strategies as st

import karyoflow
from karyoflow.readout.ordering import in_order
from karyotypes import karyotyped


@pytest.mark.parametrize(
    "ordered",
    [
        ["baseline", "12h", "day 2", "D10", "3 weeks", "6mo", "relapse", ""],
        ["Pre-treatment", "on-treatment", "Post-treatment"],
        ["-7", "0", "0,5", "1.25", "1.5", "10"],
        ["DMSO", "50 nM", "0.5 \N{MICRO SIGN}M", "2uM"],
        ["P2", "p9", "P10"],
        ["plate-1", "plate-2", "plate-10"],
        ["28/12/2023", "03/01/2024", "01/02/2024"],
        ["2023-12-28", "2024-01-03", "2024-01-10"],
    ],
)
def test_values_come_in_the_order_that_a_reader_expects(ordered):
    assert in_order(ordered[::-1] * 2) == ordered


@given(st.lists(st.text("dh 01.-/e²٣", max_size=6)))
def test_any_text_has_one_order(values):
    assert in_order(values) == in_order(values[::-1])
    assert sorted(in_order(values)) == sorted(set(values))


def test_the_shares_of_each_time_point_add_up():
    clones = ["A", "A", "A", "B", "B", "B", "", "B"]
    day, reason = ["d2"] * 4 + ["d10"] * 4, [""] * 7 + ["replicating"]
    result = karyotyped(
        [(clone, {}) for clone in clones], {"A": {}, "B": {"1": 1}}, day=day, qc_reason=reason
    )
    table = karyoflow.clone_shares(result, "day")
    assert table[["value", "cells", "left_out", "clone", "clone_cells"]].to_numpy().tolist() == [
        *(["d2", 4, 0, clone, cells] for clone, cells in (("A", 3), ("B", 1), ("", 0))),
        *(["d10", 3, 1, clone, cells] for clone, cells in (("A", 0), ("B", 2), ("", 1))),
    ]
    assert table.groupby("value")["share"].sum().tolist() == [1, 1]
    assert ((table["share_low"] <= table["share"]) & (table["share"] < table["share_high"])).all()


def test_the_picture_of_shares_has_a_bar_for_each_group_and_clone(planted_result):
    (ax,) = karyoflow.plot(planted_result.result, shares="library").axes
    assert [label.get_text() for label in ax.get_xticklabels()] == ["<i>plate 1\n(34)", "@plate 2\n(34)"]
    assert sorted(bar.get_height() * 34 / 100 for bar in ax.patches) == pytest.approx([6, 6, 11, 11, 17, 17])
    with pytest.raises(karyoflow.InputError, match="a picture of its own"):
        karyoflow.plot(planted_result.result, shares="library", clone="A")
