import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from karyoflow.scdasfk.start import separation, starting_labels


def start(features, clusters=None, resolution=0.0):
    return starting_labels(features, clusters, resolution, np.random.default_rng(0))


def on_a_line(positions, sizes, dimensions=10):
    """Groups with unit noise, whose centres differ in the first dimension only."""
    truth = np.repeat(np.arange(len(sizes)), sizes)
    features = np.random.default_rng(1).standard_normal((len(truth), dimensions))
    features[:, 0] += np.array(positions)[truth]
    return features, truth


@pytest.mark.parametrize("dimensions", [1, 10, 100])
@pytest.mark.parametrize("cells", [100, 500])
def test_noise_is_one_cluster(cells, dimensions):
    assert not start(on_a_line([0], [cells], dimensions)[0]).any()


def test_a_gradient_is_one_cluster():
    features, _ = on_a_line([0], [600])
    features[:, 0] *= 20
    assert not start(features).any()


def test_a_rare_group_survives_the_sampling_of_many_cells():
    features, truth = on_a_line([0, 200, 212], [4000, 5900, 100])
    assert adjusted_rand_score(truth, start(features)) > 0.999


def test_resolution_joins_groups_that_are_close_for_the_sample():
    features, truth = on_a_line([0, 100, 112], [100, 50, 50])
    assert adjusted_rand_score(truth, start(features)) == 1
    assert adjusted_rand_score(truth > 0, start(features, resolution=0.7)) == 1


def test_stray_cells_do_not_use_up_a_given_number():
    features, truth = on_a_line([0, 12, 200, -150], [100, 100, 1, 2])
    assert adjusted_rand_score(truth[:200], start(features, 2)[:200]) == 1


def test_separation_is_in_standard_deviations():
    features, _ = on_a_line([0, 6], [2000, 2000])
    assert separation(7 * features[:2000], 7 * features[2000:]) == pytest.approx(6, rel=0.03)


@given(st.integers(1, 60), st.integers(1, 60), st.integers(1, 4))
def test_any_possible_number_is_met(first, second, dimensions):
    clusters, cells = sorted([first, second])
    labels = start(on_a_line([0], [cells], dimensions)[0], clusters)
    assert set(labels) == set(range(clusters))
