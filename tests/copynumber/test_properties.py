from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from karyoflow.copynumber.events import intervals
from karyoflow.model.coverage import Sums
from karyoflow.segment.paths import Choices
from karyoflow.store.names import clone_names


@given(st.lists(st.tuples(st.integers(0, 30), st.booleans()), min_size=1, max_size=6), st.integers(0, 9))
def test_the_best_path_is_the_best_of_all_paths(steps, seed):
    counts, opens = np.array(steps).T
    opens = np.r_[True, opens[1:].astype(bool)]
    rates, entry = np.array([1, 0.3, 2.5]), np.random.default_rng(seed).uniform(0, 5, 3)

    def score(path):
        entered = opens | np.array([True, *(a != b for a, b in pairwise(path))])
        return (
            counts * np.log(rates[list(path)]) - 8 * rates[list(path)] - entry[list(path)] * entered
        ).sum()

    path, found = Choices.of(rates, entry).best_path(Sums(counts, np.full(len(counts), 8)), 0 * counts, opens)
    best = max(map(score, product(range(3), repeat=len(counts))))
    assert (found, score(path)) == pytest.approx((best, best), abs=1e-3)


@given(st.lists(st.tuples(st.integers(-2, 3), st.booleans(), st.integers(1, 50)), min_size=1, max_size=15))
def test_events_add_up_to_the_change_and_cross_no_contig(segments):
    change, opens, lengths = np.array(segments).T
    opens = np.r_[True, opens[1:].astype(bool)]
    total = np.zeros_like(change)
    for first, last, step in intervals(change, opens, lengths):
        total[first:last] += step
        assert step != 0
        assert not opens[first + 1 : last].any()
    assert (total == change).all()


def test_an_event_within_another_leaves_it_whole():
    found = intervals(np.array([0, 1, 9, 1, 0]), np.arange(5) == 0, np.array([50, 100, 5, 100, 50]))
    assert found == [(1, 4, 1), (2, 3, 8)]


def test_clone_names_go_on_after_z():
    assert clone_names(28)[24:] == ["Y", "Z", "AA", "AB"]
