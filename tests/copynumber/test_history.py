"""Ploidy, doubling and the normal genome that a tumour started from."""

import numpy as np
import pytest

from tumours import TRUNK, Tumour, cells_of, clone_of

CHROMOSOMES = "123456789abcdefghijklm"


def genome(seed=0):
    return Tumour(seed, CHROMOSOMES, bin_size=200_000)


def whole(chromosomes, copies):
    return [(name, 0, 30, copies) for name in chromosomes]


def test_a_near_haploid_tumour_has_losses(tmp_path):
    tumour = genome().add("haploid", 30, whole(CHROMOSOMES[:17], 1), depth=40)
    result = tumour.call(tmp_path)
    assert tumour.accuracy(result) > 0.999
    assert set(result.uns["events"]["kind"]) == {"loss"}


def test_a_diploid_with_one_tetrasomy_stays_diploid(tmp_path):
    tumour = genome().add("tetrasomic", 30, whole("8", 4), depth=40)
    assert tumour.accuracy(tumour.call(tmp_path)) > 0.999


@pytest.mark.parametrize(("copies", "doublings"), [(3, 0), (4, 1)])
def test_sister_clones_have_one_history(copies, doublings, tmp_path):
    shared = whole("123456789ab", copies) + whole("cd", 3)
    tumour = (
        genome().add("one", 30, shared, depth=40).add("other", 30, shared + whole("efgh", copies), depth=40)
    )
    result = tumour.call(tmp_path)
    assert tumour.accuracy(result) > 0.999
    assert result.uns["tree"]["doubled"].sum() == doublings
    assert result.uns["events"]["chr"].value_counts()["chrc"] == 1


def test_a_pure_tumour_of_a_man_that_lost_its_y_has_no_loss_of_x(tmp_path):
    tumour = Tumour(chromosomes="1234XY").add("pure", 30, [*TRUNK, ("X", 0, 30, 1), ("Y", 0, 30, 0)])
    result = tumour.call(tmp_path)
    assert "chrX" not in set(result.uns["events"]["chr"])
    assert result.uns["call"]["sex"] == "unknown"


def test_a_cell_without_a_clone_borrows_the_ploidy_of_one_that_it_resembles(tmp_path):
    shared = whole("1234", 2) + whole("5678", 6)
    tumour = genome().add("clone", 30, shared + whole("9a", 3) + whole("bc", 5), base=4, depth=40)
    result = tumour.add("loner", 1, shared + whole("de", 2) + whole("fg", 6), base=4, depth=40).call(tmp_path)
    (loner,) = cells_of(result, "loner").itertuples()
    assert result.obs["clone"].isna().sum() == 1
    assert loner.ploidy == pytest.approx(4, abs=0.05)
    assert loner.ploidy_confidence < clone_of(result, "clone")["ploidy_confidence"]


def test_a_late_doubling_shows_in_the_single_copies_that_its_cells_gain_and_lose(tmp_path):
    even = whole("1234", 2) + whole("56", 6)
    tumour = genome().add("normal", 15, depth=40).add("founder", 20, even, base=4, depth=40)
    tumour.add("subclone", 15, even + whole("7", 3), base=4, depth=40)
    for chromosome in CHROMOSOMES[8:]:
        tumour.add("founder", 1, even + whole(chromosome, tumour.rng.choice([3, 5])), base=4, depth=40)
    result = tumour.call(tmp_path)
    assert tumour.accuracy(result) > 0.995
    assert len(result.uns["clones"]) == 3
    assert result.uns["tree"]["doubled"].sum() == 1


EVEN = whole("1234", 2) + whole("56", 6)
ODD = whole("7", 3) + whole("8", 5) + whole("9", 3)


@pytest.mark.parametrize("copies", [4, 2])
def test_a_founder_before_or_after_the_doubling_is_told_by_its_cells_own_events(copies, tmp_path):
    founder = [(*place, state * copies // 4) for *place, state in EVEN]
    tumour = genome().add("subclone", 40, EVEN + ODD, base=4, depth=40)
    tumour.add("founder", 6, founder, base=copies, depth=40)
    for chromosome in CHROMOSOMES[9:16]:
        own = whole(chromosome, copies + tumour.rng.choice([-1, 1]))
        tumour.add("founder", 1, founder + own, base=copies, depth=40)
    result = tumour.call(tmp_path)
    assert len(result.uns["clones"]) == 2
    assert clone_of(result, "founder")["cells"] == 13
    assert tumour.accuracy(result) > 0.995


def test_a_doubling_is_one_event_between_a_small_clone_and_its_relative(tmp_path):
    ancestor = whole("1234", 1) + whole("56", 3)
    tumour = genome().add("doubled", 40, EVEN + ODD, base=4, depth=40).add("ancestor", 6, ancestor, depth=40)
    assert clone_of(tumour.call(tmp_path), "ancestor")["cells"] == 6


def test_cells_with_long_waves_of_their_own_show_no_doubling(tmp_path):
    tumour = genome()
    waves = np.repeat(tumour.rng.lognormal(0, 0.07, (60, len(CHROMOSOMES))), 150, axis=1)
    result = tumour.add("wavy", 60, whole("12", 1) + whole("345", 3), depth=40, distortion=waves).call(
        tmp_path
    )
    assert result.obs["ploidy"].median() == pytest.approx(2.05, abs=0.05)
