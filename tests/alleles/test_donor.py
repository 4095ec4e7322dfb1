import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from karyoflow.alleles.donor import ANOTHER_DONOR, genotype_problem

SITES = 40_000
ARM = np.arange(SITES) * 10 // SITES


def votes(alt_share, depth, clones, seed):
    rng = np.random.default_rng(seed)
    return rng.poisson(depth * np.c_[1 - alt_share, alt_share], (clones, SITES, 2)).astype(np.uint16)


@given(st.floats(0.02, 1), st.integers(1, 4), st.sets(st.integers(0, 9), min_size=1, max_size=4))
@example(0.18, 1, {1, 4, 7})
def test_loh_is_not_taken_for_another_donor_at_any_depth(depth, clones, lost_arms):
    alt_share = np.where(np.isin(ARM, list(lost_arms)), np.arange(SITES) % 2, 0.5)
    assert genotype_problem(votes(alt_share, depth, clones, 0), 0.5) == ""


def test_another_donor_shows_in_all_cells_when_no_clone_is_deep_enough():
    alt_share = np.random.default_rng(0).choice([0, 0.5, 1], SITES, p=[0.4, 0.4, 0.2])
    assert genotype_problem(votes(alt_share, 0.1, 8, 1), 0.4) == ANOTHER_DONOR
