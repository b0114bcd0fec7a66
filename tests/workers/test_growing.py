import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from workers.growing import GrowingArray, GrowingSparse


@given(st.lists(st.integers(0, 30), min_size=1, max_size=8))
def test_growing_is_stacking(lengths):
    blocks = [sparse.random(n, 9, 0.3, "csr", random_state=n) for n in lengths]
    thin, dense = GrowingSparse(blocks[0]), GrowingArray(blocks[0].toarray())
    for block in blocks[1:]:
        thin.append(block)
        dense.append(block.toarray())
    whole = sparse.vstack(blocks).toarray()
    assert np.array_equal(thin.rows.toarray(), whole)
    assert np.array_equal(dense.rows, whole)


def test_a_few_rows_more_copy_nothing():
    block = sparse.random(100, 9, 0.5, "csr", random_state=0)
    matrix = GrowingSparse(block[:0])
    matrix.append(block)
    before = matrix.rows
    matrix.append(block[:5])
    assert np.shares_memory(before.data, matrix.rows.data)
    assert np.shares_memory(before.indices, matrix.rows.indices)
