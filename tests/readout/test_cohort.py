import pandas as pd
import pytest

import karyoflow
from karyotypes import human_bins, karyotyped

MYC, TP53 = ("8", 127_700_000), ("17", 7_670_000)  # on hg38


@pytest.fixture(scope="module")
def cohort():
    """Samples that differ in size, sex, bins, spelling and assembly."""
    clones = {"A": {}, "B": {"8q": 1, "17p": -1}, "C": {"8q": 1, "8q24": 20, "17p": -1}}
    coarse, old = human_bins(size=2_000_000), human_bins("hg19", 250_000, prefix="")
    return [
        karyotyped([("A", {})] * 50 + [("B", {})] * 40 + [("C", {})] * 10, clones, name="large", var=coarse),
        karyotyped([("A", {})] * 2, {"A": {"times": 2, "8q": 1, "Y": -2}}, name="doubled", male=True),
        karyotyped([("A", {}), ("A", {"8": 1})], name="old", assembly="hg19", var=old, masked=["17p"]),
    ]


def window(table, chromosome, position):
    return table.query("chr == @chromosome and start <= @position <= end").iloc[0]


def test_every_sample_weighs_the_same_where_it_has_calls(cohort):
    table = karyoflow.frequency_table(cohort)
    assert set(table["genome"]) == {"hg38"}
    gain = window(table, *MYC)[["samples", "gain_share", "gain_samples", "gain_in_all_cells", "loss_share"]]
    assert gain.tolist() == pytest.approx([3, (0.5 + 1 + 0.5) / 3, 2, 1, 0], abs=1e-6)
    assert window(table, *TP53)[["samples", "loss_share", "loss_samples"]].tolist() == [2, 0.25, 1]
    assert window(table, "Y", 15_000_000)[["samples", "loss_share"]].tolist() == [1, 1]
    assert not table.query("chr in ('1', 'X')")[["gain_share", "loss_share"]].any(axis=None)
    pd.testing.assert_frame_equal(karyoflow.frequency_table(cohort[::-1]), table)


def test_a_band_of_hg19_lands_on_that_of_hg38(cohort):
    """17q12 lies at 31.8-38.1 Mb in hg19, and at 33.5-39.8 Mb in hg38."""
    old = karyotyped([("A", {"17q12": -1})], assembly="hg19", var=human_bins("hg19", 100_000))
    lost = karyoflow.frequency_table([cohort[1], old]).query("chr == '17' and loss_share > 0")
    assert lost["start"].tolist() == list(range(33_000_001, 40_000_000, 1_000_000))
    assert lost["loss_share"].tolist() == pytest.approx([0.25, *[0.5] * 5, 0.4], abs=0.03)


def test_other_genomes_get_an_axis_of_their_own(cohort):
    var = human_bins()
    short = var[var["end"] < 30_000_000]
    unknown = [karyotyped([("A", {})], var=bins, genome="") for bins in (var, short, var)]
    table = karyoflow.frequency_table([*cohort, *unknown])
    assert table.groupby("genome")["samples"].max().to_dict() == {"hg38": 3, "unknown": 2, "unknown 2": 1}
    figure = karyoflow.plot([*cohort, *unknown])
    assert [ax.get_title("left")[:9] for ax in figure.axes] == ["3 samples", "2 samples", "1 sample,"]
    with pytest.raises(karyoflow.InputError, match="Several results give one picture"):
        karyoflow.plot(cohort, gene="MYC")


def test_drivers_by_sample(cohort):
    table = karyoflow.driver_table(cohort)
    assert table.head(2).drop(columns="role").to_numpy().tolist() == [
        ["large", "MYC", "amplification", 23, "C", 0.1, False],
        ["doubled", "MYC", "gain", 5, "A", 1, True],
    ]
    assert table.query("gene == 'TP53'")[["sample", "change", "clones", "share"]].to_numpy().tolist() == [
        ["large", "loss", "B,C", 0.5],
        ["doubled", "none", "", 0],
    ]
    assert "EGFR" not in set(table["gene"])


def test_a_change_that_the_normals_lack_is_not_marked(cohort):
    result = cohort[1].copy()
    result.uns["events"].loc[0] = ["chr8", 45_000_001, 145_000_000, "A", "", 2, False]
    assert not karyoflow.driver_table([result]).query("gene == 'MYC'")["in_all_cells"].item()
    assert window(karyoflow.frequency_table([result]), *MYC)["gain_in_all_cells"] == 0


def test_without_built_in_drivers_the_amplified_and_deleted_genes_are_listed(planted_alleles):
    table = karyoflow.driver_table([planted_alleles.result] * 2)
    assert table[["gene", "change", "copy_number", "clones"]].to_numpy().tolist() == [
        ["CUT", "deletion", 0, "C"],
        ["ONCO", "amplification", 40, "B,C"],
    ]


def test_samples_of_one_name_are_told_apart(cohort):
    assert karyoflow.error_rates([cohort[1]] * 2)["sample"].unique().tolist() == [
        "doubled (1)",
        "doubled (2)",
    ]
