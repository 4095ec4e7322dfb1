"""Clones, events and the tree, against planted truth."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from tumours import MB, TRUNK, Tumour, cells_of, clone_of

AMPLIFICATION, FOCAL_LOSSES = ("3", 10, 10.4, 14), [("5", 4, 5, 1), ("5", 20, 21.5, 1), ("6", 8, 9, 0)]
BRANCH, PRIVATE = ("6", 15, 30, 3), ("3", 18, 28, 1)


@pytest.fixture(scope="module")
def tumour():
    trunk = [*TRUNK, AMPLIFICATION]
    tumour = Tumour().add("normal", 30).add("trunk", 100, trunk).add("focal", 40, trunk + FOCAL_LOSSES)
    return tumour.add("rare", 4, [*trunk, BRANCH]).add("private", 1, [*trunk, PRIVATE])


@pytest.fixture(scope="module")
def result(tumour, tmp_path_factory):
    return tumour.call(tmp_path_factory.mktemp("clones"))


def test_rare_and_focal_clones_are_split_from_one_candidate(tumour, result):
    assert adjusted_rand_score(result.obs["group"].replace("private", "trunk"), result.obs["clone"]) == 1
    assert list(result.uns["clones"]["cells"]) == [101, 40, 30, 4]
    assert tumour.accuracy(result) > 0.999


def test_random_candidates_give_the_same_clones(tumour, result, tmp_path):
    again = tumour.call(tmp_path, np.random.default_rng(0).integers(12, size=len(tumour.group)))
    assert list(again.obs["clone"]) == list(result.obs["clone"])


def test_a_given_number_of_clones_is_kept_to(tumour, tmp_path):
    assert len(tumour.call(tmp_path, clones=2).uns["clones"]) == 2


def test_events_lie_on_their_branches(result):
    events = result.uns["events"]
    shared = events[events["cell"] == ""]
    found = {
        (e.chr[3:], round(e.start / MB, 1), round(e.end / MB, 1), e.copy_number): e.clones
        for e in shared.itertuples()
    }
    planted = (
        dict.fromkeys([*TRUNK, AMPLIFICATION], "A,B,D") | dict.fromkeys(FOCAL_LOSSES, "B") | {BRANCH: "D"}
    )
    assert found == planted
    assert (shared["confidence"] > 0.99).all()
    assert sorted(shared.loc[shared["focal"], "kind"]) == ["amplification", "deletion", "loss", "loss"]
    tree = result.uns["tree"].set_index("node")
    assert tree["parent"].to_dict() == {"normal": "", "C": "normal", "node1": "normal"} | dict.fromkeys(
        "ABD", "node1"
    )


def test_a_private_event_survives_pooling(result):
    (event,) = result.uns["events"].query("cell != ''").itertuples()
    assert (event.cell, event.chr, event.copy_number) == (cells_of(result, "private").index[0], "chr3", 1)
    assert (event.start / MB, event.end / MB) == pytest.approx(PRIVATE[1:3], abs=0.5)


def test_only_normal_cells_are_euploid(result):
    assert list(result.obs["is_euploid"]) == list(result.obs["group"] == "normal")


def test_copy_is_each_cells_own_measurement(result):
    error = result.layers["copy"] - result.layers["state"]
    assert 0.01 < np.abs(error).mean() < 0.1


def test_pooling_lowers_the_detection_limit(result):
    limits = [clone_of(result, group)["detection_limit_bp"] for group in ("trunk", "rare")]
    assert limits[0] < limits[1] < result.uns["call"]["cell_detection_limit_bp"] < 10 * MB


def test_doublets_fail_and_form_no_clone(tmp_path):
    summed = [(*event[:3], event[3] + 2) for event in TRUNK]
    tumour = Tumour(1).add("normal", 20).add("trunk", 60, TRUNK).add("doublet", 6, summed, base=4, depth=7)
    result = tumour.call(tmp_path, np.unique(tumour.group, return_inverse=True)[1])
    assert list(result.obs["is_doublet"]) == list(result.obs["group"] == "doublet")
    assert set(cells_of(result, "doublet")["qc_reason"]) == {"doublet"}
    assert len(result.uns["clones"]) == 2


def test_replicating_cells_fail_but_keep_their_clone(tmp_path):
    tumour = Tumour(2).add("normal", 20).add("trunk", 45, TRUNK)
    timing = np.repeat(tumour.rng.random(len(tumour.bins) // 50), 50)
    for progress in (0.3, 0.4, 0.5, 0.6, 0.7):
        tumour.add("replicating", 1, TRUNK, distortion=1 + (timing < progress))
    result = tumour.call(tmp_path)
    assert (
        list(result.obs["is_s_phase"])
        == list(~result.obs["qc_pass"])
        == list(result.obs["group"] == "replicating")
    )
    assert clone_of(result, "replicating")["clone"] == clone_of(result, "trunk")["clone"]
    assert list(result.uns["clones"]["s_phase_fraction"]) == [0.1, 0]


def test_a_cell_that_fits_no_clone_is_unassigned_and_called_alone(tmp_path):
    alien = [("1", 15, 30, 1), ("2", 0, 10, 3), ("3", 0, 20, 1), ("5", 0, 15, 3), ("6", 10, 30, 1)]
    tumour = Tumour(3).add("normal", 20).add("trunk", 30, TRUNK).add("alien", 1, alien)
    result = tumour.call(tmp_path)
    assert list(result.obs["clone"].isna()) == list(result.obs["group"] == "alien")
    assert (result.layers["state"][-1] == tumour.copies[-1]).mean() > 0.98


@pytest.mark.parametrize("cells", [1, 2, 5])
def test_a_handful_of_cells_is_called(cells, tmp_path):
    tumour = Tumour(4).add("trunk", cells, TRUNK)
    assert tumour.accuracy(tumour.call(tmp_path)) > 0.98


def test_a_clone_between_two_others_is_not_a_heap_of_doublets(tmp_path):
    tumour = Tumour(5)
    for cells, first, second in ((50, 3, 6), (12, 4, 8), (50, 6, 9)):
        tumour.add(str(first), cells, [*TRUNK, ("3", 5, 10, first), ("5", 5, 10, second)])
    result = tumour.call(tmp_path)
    assert list(result.uns["clones"]["cells"]) == [50, 50, 12]


def test_one_weak_event_divides_a_clone(tmp_path):
    tumour = Tumour(6).add("plain", 120, TRUNK).add("gained", 80, [*TRUNK, ("3", 10.1, 10.5, 3)])
    result = tumour.call(tmp_path)
    assert len(result.uns["clones"]) == 2
    assert adjusted_rand_score(result.obs["group"], result.obs["clone"]) > 0.7


@pytest.mark.parametrize("seed", range(2))
def test_a_chromosome_that_half_of_the_cells_lack_divides_them(seed, tmp_path):
    result = Tumour(seed).add("kept", 12, TRUNK).add("lost", 12, [*TRUNK, ("5", 0, 30, 1)]).call(tmp_path)
    assert adjusted_rand_score(result.obs["group"], result.obs["clone"]) == 1
