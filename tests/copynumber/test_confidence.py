"""Confidences and stabilities say how far a call can be trusted."""

import pandas as pd
import pytest

from karyoflow.simulate.calibration import reliability
from tumours import TRUNK, Tumour, cells_of, clone_of


@pytest.fixture(scope="module")
def evaluations(tmp_path_factory):
    samples = {
        "plates": Tumour.simulated("plates", cells=150, trunk_events=(6, 4)),
        "sparse": Tumour.simulated("sparse", cells=400, trunk_events=(6, 4), private_events=1),
        "amplified": Tumour.simulated("amplified", trunk_events=(6, 4)),
    }
    return {name: sample.evaluation(tmp_path_factory.mktemp(name)) for name, sample in samples.items()}


def test_hard_samples_are_called_right(evaluations):
    for evaluation in evaluations.values():
        figures = evaluation.figures
        assert figures["cells_kept"] > 0.95 and figures["ploidies_right"] > 0.98
        assert figures["ari"] > 0.85 and figures["states_right"] > 0.98


def test_calls_are_right_about_as_often_as_they_claim(evaluations):
    table = reliability(pd.concat(evaluation.verdicts for evaluation in evaluations.values())).query(
        "calls >= 30"
    )
    assert set(table.index.get_level_values("call")) == {"event", "clone", "ploidy"}
    assert table["right"].tolist() == pytest.approx(table["confidence"].tolist(), abs=0.1)


def test_no_event_is_reported_that_is_more_likely_false(evaluations):
    for evaluation in evaluations.values():
        assert evaluation.verdicts.query("call == 'event'")["confidence"].min() > 0.5


def test_a_clone_that_barely_earns_its_place_is_less_stable(tmp_path):
    tumour = Tumour().add("trunk", 60, TRUNK).add("clear", 30, [*TRUNK, ("5", 0, 15, 1), ("6", 15, 30, 3)])
    result = tumour.add("slight", 3, [*TRUNK, ("3", 5, 20, 1)]).call(tmp_path)
    assert clone_of(result, "clear")["stability"] > 0.95
    assert 0.1 < clone_of(result, "slight")["stability"] < 0.85


def test_private_events_of_whole_copies_settle_a_near_diploid_ploidy(tmp_path):
    tumour = Tumour().add("tumour", 30, TRUNK)
    alone = clone_of(tumour.call(tmp_path), "tumour")
    for chromosome, copies in [("3", 1), ("3", 3), ("5", 1), ("6", 3)]:
        tumour.add("tumour", 1, [*TRUNK, (chromosome, 0, 30, copies)])
    settled = clone_of(tumour.call(tmp_path), "tumour")
    assert alone["ploidy_ambiguous"] and not settled["ploidy_ambiguous"]
    assert alone["ploidy_confidence"] < 0.95 < 0.99 < settled["ploidy_confidence"]


def test_a_cell_without_a_clone_does_not_own_the_germline_variants(tmp_path):
    variant = ("4", 25, 25.6, 1)
    alien = [("1", 15, 30, 1), ("2", 0, 10, 3), ("3", 0, 20, 1), ("5", 0, 15, 3), ("6", 10, 30, 1)]
    result = Tumour().add("normal", 30, [variant]).add("alien", 1, [*alien, variant]).call(tmp_path)
    assert cells_of(result, "alien")["clone"].isna().all()
    assert result.uns["events"].query("chr == 'chr4'")["cell"].tolist() == [""]
