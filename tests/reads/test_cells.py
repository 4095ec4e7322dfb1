import numpy as np
import pytest

from karyoflow.reads.cells import find_cells


@pytest.mark.parametrize(
    ("cells", "depth", "empty_mean"), [(1_000, 500_000, 100), (50, 2_000, 1), (4, 3_000, 2), (1, 10_000, 1)]
)
def test_cells_stand_out_among_a_million_empty_barcodes(cells, depth, empty_mean):
    rng = np.random.default_rng(0)
    fragments = np.append(
        depth * rng.lognormal(0, 0.5, cells), rng.geometric(1 / (1 + empty_mean), 10**6) - 1
    )
    assert np.flatnonzero(find_cells(fragments.astype(int))).tolist() == list(range(cells))


def test_a_few_clumps_do_not_hide_the_cells():
    fragments = np.array([400_000, 300_000] + [10_000] * 100 + [3] * 5_000)
    assert find_cells(fragments).sum() == 102


def test_poor_cells_of_a_file_without_empty_barcodes_are_left_to_qc():
    assert find_cells(np.array([10_000] * 40 + [10, 0])).all()


def test_no_fragments_make_no_cells():
    assert not find_cells(np.zeros(5, int)).any()
