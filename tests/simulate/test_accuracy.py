import numpy as np
import pandas as pd
import pytest

from karyoflow.simulate.accuracy import found_clones, state_figures, triplets_right
from karyoflow.simulate.calibration import calibration_errors, event_verdicts, verdicts
from karyoflow.simulate.truth import Truth

BINS = 1000


def truth_of(state, clone):
    cells, end = np.array([f"c{n}" for n in range(len(state))]), 20_000 * np.arange(1, BINS + 1)
    good, callable = np.full(len(state), "good"), np.ones(BINS, bool)
    return Truth(cells, np.array(clone), np.full(BINS, "chr1"), end, state, good, np.zeros(0, int), callable)


def test_focal_events_are_counted_as_found_missed_or_false():
    state, called = np.full((2, 1, BINS), 2)
    state[0, 100:110], state[0, 300:320], state[0, 500:800] = 3, 1, 3
    called[0, 102:111], called[0, 900:905], called[0, 500:800] = 4, 1, 3
    figures = state_figures(called, truth_of(state, [1]))
    assert figures == pytest.approx(
        {"states_right": 0.964, "ploidies_right": 1, "focal_f1": 0.5, "false_focal_per_cell": 1}
    )


def test_two_clones_called_as_one_are_not_found():
    assert found_clones(pd.Series(list("AAAABB")), np.array([1, 1, 2, 2, 3, 3])) == {3: "B"}


@pytest.mark.parametrize(("outgroup", "right"), [("C", 1), ("A", 0)])
def test_a_triplet_is_right_if_the_tree_joins_the_closer_two(outgroup, right):
    parents = {"top": "normal", "fork": "top"} | dict.fromkeys("ABC", "fork") | {outgroup: "top"}
    tree = pd.DataFrame(parents.items(), columns=["node", "parent"])
    assert triplets_right({1: "C", 2: "A", 3: "B"}, np.array([-1, 0, 1, 2]), tree) == right


def test_calls_are_judged_and_their_confidence_compared():
    state, called = np.full((2, 4, BINS), 2)
    state[:3, :100] = called[:, :100] = called[0, 500:600] = 3
    cells = pd.DataFrame(
        {"clone": "A", "clone_confidence": 1.0, "ploidy_confidence": 0.8}, truth_of(state, []).cell
    )
    events = pd.DataFrame(
        [("chr1", 1, 2_000_000, 1, "A", "", 1.0), ("chr1", 10_000_001, 12_000_000, 1, "", "c0", 0.6)],
        columns=["chr", "peak_start", "peak_end", "change", "clones", "cell", "confidence"],
    )
    judged = verdicts(events, cells, called, truth_of(state, [1, 1, 1, 0]))
    assert judged.query("call == 'event'")["right"].tolist() == [1, 0]
    assert calibration_errors(judged) == pytest.approx(
        {"event_calibration_error": 0.3, "clone_calibration_error": 0.25, "ploidy_calibration_error": 0.2}
    )


def test_a_copy_neutral_event_is_judged_by_its_minor_copies():
    state, haplotype_a = np.full((1, BINS), 2), np.ones((1, BINS), int)
    haplotype_a[0, :100] = 2
    truth = truth_of(state, [1])._replace(haplotype_a=haplotype_a)
    events = pd.DataFrame({"chr": "chr1", "peak_start": [1, 4_000_001], "peak_end": [2_000_000, 6_000_000]})
    events = events.assign(change=0, minor_copy_number=0, clones="A", cell="", confidence=1.0)
    judged = event_verdicts(events, pd.DataFrame({"clone": "A"}, truth.cell), state, truth)
    assert judged["right"].tolist() == [True, False]
