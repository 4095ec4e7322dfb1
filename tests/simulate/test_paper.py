import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from karyoflow.simulate.paper import draw_profiles, simulate_paper


@given(st.integers(1, 15), st.integers(1000, 30_000), st.integers(0, 1000))
def test_clones_differ_and_stay_near_diploid(n_clones, n_bins, seed):
    profiles, parent = draw_profiles(n_clones, n_bins, np.random.default_rng(seed))
    assert (parent < np.arange(n_clones + 1)).all()
    assert profiles.shape == (n_clones + 1, n_bins)
    assert len({profile.tobytes() for profile in profiles}) == n_clones + 1
    assert (profiles[0] == 2).all()
    assert 1 <= profiles.min() <= profiles.max() <= 10
    assert np.abs(profiles.mean(1) - 2).max() <= 0.2


def test_reads_have_the_papers_depth_and_dropout():
    sample = simulate_paper(200, 7, 3000, seed=0)
    assert np.bincount(sample.clone).min() >= 200 // 16
    assert sample.counts.mean() == pytest.approx(0.035 * 10_000 / 84, rel=0.03)
    assert (sample.counts == 0).mean() == pytest.approx(0.26, abs=0.03)
    gained, normal = (sample.counts[sample.copies == copies].mean() for copies in (3, 2))
    assert gained / normal == pytest.approx(1.5, rel=0.08)


def test_the_seed_decides():
    first, again, other = (simulate_paper(5, 2, 2000, seed).counts for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
