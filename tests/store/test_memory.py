from io import BytesIO

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from karyoflow.store.memory import ColumnBlocks, take_bins


@given(st.integers(1, 200), st.permutations(range(9)), st.integers(1, 9))
def test_bins_are_taken_in_any_order_without_a_copy(cells, order, kept):
    counts = np.arange(cells * 9).reshape(cells, 9)
    expected = counts[:, order[:kept]]
    taken = take_bins(counts, np.array(order[:kept]))
    assert np.array_equal(taken, expected) and np.shares_memory(taken, counts)


@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from(["u1", "u2", "u4"])), min_size=1))
def test_blocks_of_any_type_and_layout_join_without_loss(kinds):
    rng, blocks = np.random.default_rng(0), ColumnBlocks(BytesIO())
    arrays = [rng.integers(np.iinfo(dtype).max, size=(bins, 3), dtype=dtype).T for bins, dtype in kinds]
    for array in arrays:
        blocks.append(array)
    assert np.array_equal(blocks.joined(), np.hstack(arrays))
