import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from karyoflow.store.chunks import cell_blocks
from karyoflow.store.parts import Parts, write_part


@given(st.integers(1, 140), st.sampled_from([1, 500, 8192, 9000]), st.sampled_from(["u2", "i2", "u4", "f4"]))
def test_both_hdf5_and_we_read_back_our_chunks(tmp_path_factory, cells, bins, dtype):
    matrix = np.random.default_rng(cells).integers(0, 30_000, (cells, bins)).astype(dtype)
    path = tmp_path_factory.mktemp("part") / "part.h5"
    with write_part(path, threads=2) as part:
        part.add_matrix("X", matrix.shape, dtype, (matrix[rows] for rows in cell_blocks(cells)))
    with Parts(path) as sample:
        np.testing.assert_array_equal(sample.X.dataset[:], matrix)
        for rows in [*cell_blocks(cells), slice(0, 1), slice(None), slice(64, 135), slice(0, 9, 2), 0]:
            for span in (
                slice(None),
                slice(bins // 2, bins),
                slice(bins - 1, bins),
                slice(3, -3),
                slice(0, 0),
            ):
                np.testing.assert_array_equal(sample.X[rows, span], matrix[rows, span])


def test_counts_beyond_sixteen_bits_are_kept(tmp_path):
    matrix = np.ones((100, 3), np.uint32)
    matrix[90, 2] = 70_000
    with write_part(tmp_path / "part.h5") as part:
        part.add_matrix("X", matrix.shape, matrix.dtype, (matrix[rows] for rows in cell_blocks(100)))
    cells, bins = np.arange(100) % 3 == 0, np.array([True, False, True])
    with Parts(tmp_path / "part.h5") as sample:
        np.testing.assert_array_equal(sample.counts(cells, bins), matrix[cells][:, bins])


def test_later_parts_override_earlier_ones(tmp_path):
    for name, columns in (("a", {"kept": [1], "changed": [1]}), ("b", {"changed": [2]})):
        with write_part(tmp_path / name) as part:
            part.add(obs=pd.DataFrame(columns, index=["007"]), uns={name: 1, "last": name})
    with Parts(tmp_path / "a", tmp_path / "b") as sample:
        assert sample.obs.to_dict("index") == {"007": {"kept": 1, "changed": 2}}
        assert sample.uns == {"a": 1, "b": 1, "last": "b"}


def test_a_part_that_fails_leaves_nothing(tmp_path):
    with pytest.raises(ValueError, match="zip"), write_part(tmp_path / "part.h5") as part:
        part.add_matrix("X", (100, 2), "u2", [np.zeros((64, 2))])
    assert not list(tmp_path.iterdir())
