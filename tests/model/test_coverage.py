import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from karyoflow.genome.bins import Bins
from karyoflow.model.coverage import Coverage
from karyoflow.model.expectation import GC_GRID, Expectation

contig_sizes = st.lists(st.integers(1, 40), min_size=1, max_size=5)


def grid_of(sizes):
    return Bins.tile({str(name): 100 * size for name, size in enumerate(sizes)}, 100)


@given(contig_sizes, st.integers(1, 50))
def test_windows_cross_no_contig_and_are_near_their_width(sizes, width):
    grid = grid_of(sizes)
    starts = grid.windows(width)
    assert set(np.flatnonzero(grid.opens_contig)) <= set(starts)
    assert 1 <= grid.lengths(starts).min() <= grid.lengths(starts).max() <= 1.5 * width


@given(contig_sizes, st.integers(1, 9), st.integers(0, 99))
def test_sums_equal_those_of_the_dense_matrices(sizes, width, seed):
    grid, rng = grid_of(sizes), np.random.default_rng(seed)
    expectation = Expectation(
        1e5 + rng.random((70, len(GC_GRID)), "f") * 1e5,
        rng.integers(60, 120, len(grid), np.uint8),
        1 + rng.random((2, len(grid)), "f"),
        rng.integers(0, 2, 70),
    )
    coverage = Coverage(rng.integers(30_000, 60_000, (70, len(grid)), np.uint16), expectation, grid)
    starts, groups = grid.windows(width), rng.integers(-1, 3, 70)
    for side, dense in (("observed", coverage.counts.astype(float)), ("expected", expectation.dense())):
        by_window, by_group = (
            getattr(coverage.by_window(starts), side),
            getattr(coverage.by_group(groups), side),
        )
        np.testing.assert_allclose(by_window, np.add.reduceat(dense, starts, axis=1), rtol=1e-4)
        np.testing.assert_allclose(by_group, [dense[groups == k].sum(0) for k in range(3)], rtol=1e-4)
