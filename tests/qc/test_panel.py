"""What a panel of normals does to the weights, the mask and the events of a sample without normal cells."""

import re
from dataclasses import replace

import anndata
import numpy as np
import pytest

from karyoflow.genome.genes import drivers_on
from karyoflow.store.schema import PANEL_ARTEFACT
from panels import MB, Assay, result, result_file, rough_bias, shared_events, waves
from runs import karyoflow

TRUNK = [("1", 0, 20, 3), ("2", 0, 10, 1)]
COMMON, DONORS_OWN, TOO_SHORT = ("3", 5, 5.5), ("3", 12, 12.5), ("3", 16, 16.02)
PILE_UP, SOMATIC = ("4", 5, 5.2), ("4", 12, 12.5)


def log_weight(result):
    return np.log(result.var["weight"].where(~result.var["masked"]) / result.var["annotated_weight"])


@pytest.fixture
def assay():
    return replace(Assay.draw(), rng=np.random.default_rng(2))


@pytest.fixture(scope="module")
def normals(tmp_path_factory):
    """Three donors with one pile-up. The first alone has variants."""
    assay, folder = Assay.draw(), tmp_path_factory.mktemp("normals")
    variants = [(*COMMON, 1), (*DONORS_OWN, 3), (*TOO_SHORT, 1)]
    return [
        result_file(assay.cells([(*PILE_UP, 12), *events]), folder / f"donor{number}")
        for number, events in enumerate([variants, [], []])
    ]


@pytest.fixture(scope="module")
def tumour():
    assay = replace(Assay.draw(), rng=np.random.default_rng(1))
    return assay.cells([*TRUNK, (*COMMON, 1), (*PILE_UP, 12), (*SOMATIC, 1)])


@pytest.fixture(scope="module")
def called(tumour, normals, tmp_path_factory):
    return result_file(tumour, tmp_path_factory.mktemp("called") / "tumour", normals=normals)


def test_the_weights_take_the_bias_and_no_donors_variant(assay, tumour, normals, tmp_path):
    assembled = result(tumour, tmp_path / "t", "assemble", normals=normals[0])
    error = log_weight(assembled) - np.log(assay.bias)
    assert error.std() < 0.65 * np.log(assay.bias).std()
    assert (assembled.var["annotated_weight"] == 1).all()
    for variant in (COMMON, DONORS_OWN, TOO_SHORT):
        assert abs(log_weight(assembled)[assay.region(*variant)].mean()) < 0.1


def test_an_event_is_somatic_unless_any_donor_has_it(assay, called):
    called = anndata.read_h5ad(called)
    assert shared_events(called, *COMMON)["in_all_cells"].tolist() == [True]
    assert shared_events(called, *SOMATIC)["in_all_cells"].tolist() == [False]
    assert called.uns["events"]["in_all_cells"].sum() == 1
    assert len(called.uns["events"]) == len(TRUNK) + 2
    levels = [
        called.var["panel_level"][assay.region(*place)].mean() for place in (COMMON, DONORS_OWN, SOMATIC)
    ]
    np.testing.assert_allclose(levels, [0.5, 1.5, 1], rtol=0.15)


def test_a_pile_up_is_masked_and_without_a_panel_it_is_an_event(assay, called, tumour, tmp_path):
    var = anndata.read_h5ad(called).var
    masked = var["mask_reason"] == PANEL_ARTEFACT
    np.testing.assert_array_equal(masked, assay.region(*PILE_UP))
    alone = result(tumour, tmp_path / "t")
    assert len(shared_events(alone, *PILE_UP)) == 1
    assert alone.uns["events"]["in_all_cells"].all()
    assert alone.var["panel_level"].isna().all()


def test_what_one_donor_of_two_has_is_no_artefact(assay, tumour, normals, tmp_path):
    clean = result_file(assay.cells(), tmp_path / "clean")
    assert not result(tumour, tmp_path / "t", "assemble", normals=[normals[1], clean]).var["masked"].any()


def test_it_takes_two_donors_without_reads_to_mask_a_bin(assay, tumour, tmp_path):
    donors = [assay.cells([(*SOMATIC, 0)]) for _ in range(2)]
    for donor in donors:
        donor.var["map"] = 1.0  # Without mappability, the hole would be masked in the donor's own run.
    first, second = (result_file(donor, tmp_path / f"n{k}") for k, donor in enumerate(donors))
    assert not result(tumour, tmp_path / "one", "assemble", normals=first).var["masked"].any()
    masked = result(tumour, tmp_path / "two", "assemble", normals=[first, second]).var["masked"]
    np.testing.assert_array_equal(masked, assay.region(*SOMATIC))


def test_a_panel_reveals_short_events(assay, normals, tmp_path):
    places = [(chrom, start, start + 0.1) for chrom in "1234" for start in (2, 8, 14, 18)]
    cells = assay.cells([(*place, 3) for place in places], n=200)
    calls = [result(cells, tmp_path / name, normals=given) for name, given in (("a", None), ("b", normals))]
    alone, helped = (sum(len(shared_events(called, *place)) for place in places) for called in calls)
    assert alone + 3 <= helped


def test_only_the_bias_that_the_sample_shares_is_used(assay, tumour, tmp_path):
    n_bins = len(assay.bins)
    unrelated = result_file(assay.cells(bias=rough_bias(assay.rng, n_bins)), tmp_path / "unrelated")
    assert log_weight(result(tumour, tmp_path / "a", "assemble", normals=unrelated)).std() < 0.015

    own_waves = 0.1 * waves(assay.rng, n_bins, 30)
    wavy = result_file(assay.cells(bias=assay.bias * np.exp(own_waves)), tmp_path / "wavy")
    applied = log_weight(result(tumour, tmp_path / "b", "assemble", normals=wavy))
    assert np.corrcoef(applied, np.log(assay.bias))[0, 1] > 0.7
    assert np.polyfit(own_waves, applied, 1)[0] < 0.2


def test_a_mans_x_is_normal_and_a_woman_measures_no_y(tmp_path):
    assay = Assay.draw(chromosomes="123XY")
    male = [("X", 0, 20, 1), ("Y", 0, 20, 1)]
    man = result_file(assay.cells(male), tmp_path / "man")
    woman = result_file(assay.cells([("Y", 0, 20, 0)]), tmp_path / "woman")
    tumour = assay.cells([*male, ("1", 0, 20, 3), ("Y", 5, 6, 2)])

    by_man, by_woman = (result(tumour, tmp_path / f"t{k}", normals=n) for k, n in enumerate([man, woman]))
    np.testing.assert_allclose(by_man.var.groupby("chr", observed=True)["panel_level"].mean(), 1, atol=0.06)
    assert shared_events(by_man, "Y", 5, 6)["in_all_cells"].tolist() == [False]
    np.testing.assert_array_equal(by_woman.var["panel_level"].isna(), by_woman.var["chr"] == "chrY")
    assert shared_events(by_woman, "Y", 5, 6)["in_all_cells"].tolist() == [True]


def test_aneuploid_and_failed_cells_stay_out(assay, tumour, tmp_path):
    mixed = anndata.read_h5ad(result_file(assay.cells(), tmp_path / "mixed"))
    mixed.X[:60, assay.region(*SOMATIC)] = 0
    mixed.obs.loc[mixed.obs_names[:30], "is_euploid"] = False
    mixed.obs.loc[mixed.obs_names[30:60], "qc_pass"] = False
    mixed.write_h5ad(tmp_path / "mixed.h5ad")
    assembled = result(tumour, tmp_path / "t", "assemble", normals=tmp_path / "mixed.h5ad")
    assert assembled.uns["panel"]["cells"].tolist() == [40]
    assert assembled.var["panel_level"][assay.region(*SOMATIC)].mean() == pytest.approx(1, abs=0.15)


def test_repeats_are_masked_but_a_driver_never_is(tmp_path):
    assay = Assay.draw(chromosomes=["12", "20"], length=30 * MB)
    kras = drivers_on(replace(assay.bins, assembly="hg38")).set_index("gene").loc["KRAS"]
    amplicon, repeat = ("12", kras["start"] / MB - 0.2, kras["end"] / MB + 0.2), ("20", 26, 26.2)
    panel = anndata.read_h5ad(result_file(assay.cells([(*amplicon, 20)]), tmp_path / "n", genome="hg38"))
    panel.var["mask_reason"] = np.where(assay.region(*repeat), "repeat", "")
    panel.write_h5ad(tmp_path / "n.h5ad")

    called = result(
        assay.cells([(*amplicon, 20)]), tmp_path / "t", genome="hg38", normals=tmp_path / "n.h5ad"
    )
    np.testing.assert_array_equal(called.var["masked"], assay.region(*repeat))
    assert shared_events(called, *amplicon)[["kind", "in_all_cells"]].to_numpy().tolist() == [
        ["amplification", True]
    ]


def test_a_finer_panel_with_other_contig_names_and_tracks_is_joined(assay, normals, tmp_path):
    cells = assay.cells(TRUNK)
    mappability = np.repeat(assay.rng.uniform(0.8, 1, len(assay.bins) // 5), 5)
    cells.var = cells.var.assign(chr=cells.var["chr"].str.removeprefix("chr"), map=mappability)
    coarse = result(cells, tmp_path / "t", "assemble", normals=normals[1:], bin_size=100_000)
    true_yield = assay.bias.reshape(-1, 5).mean(1)
    readable = ~coarse.var["masked"]
    assert np.log((coarse.var["weight"] / true_yield)[readable]).std() < 0.6 * np.log(true_yield).std()


def test_the_report_names_the_panel_and_what_it_lacks(called, tmp_path):
    karyoflow("report", called, "--out", tmp_path)
    page = (tmp_path / "multiqc_report.html").read_text()
    assert "300 euploid cells of donor0 (result.h5ad, 100 cells), donor1" in page
    carriers = re.findall(r">(all cells[^<]*)</(?:td|span)>", page)
    assert sorted(carriers) == ["all cells"] + ["all cells, not in normals"] * (len(TRUNK) + 1)


@pytest.mark.parametrize(("cells", "share"), [(1, 1), (3, 0.05)])
def test_a_shallow_panel_does_no_harm(cells, share, assay, tmp_path):
    shallow = assay.cells(n=cells)
    shallow.X = assay.rng.binomial(shallow.X, share)
    shallow.var["map"] = 1.0
    panel = result_file(shallow, tmp_path / "n")
    called = result(assay.cells([*TRUNK, (*SOMATIC, 1)]), tmp_path / "t", normals=panel)
    assert not called.var["masked"].any()
    assert len(called.uns["events"]) == len(TRUNK) + 1


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_sample_of_empty_wells_keeps_its_weights(assay, normals, tmp_path):
    wells = assay.cells(n=12)
    wells.X[:] = 0
    wells.X[:, 0] = 1
    assembled = result(wells, tmp_path / "t", "assemble", normals=normals)
    assert not assembled.obs["qc_pass"].any()
    assert (log_weight(assembled).dropna().abs() < 0.01).all()
