"""Matrices with spare room, so that one new message does not copy a whole pool."""

import numpy as np
from scipy import sparse

_SPARE = 1.25  # untouched pages cost no memory


class GrowingArray:
    """Rows that were read before it grew stay valid."""

    def __init__(self, empty: np.ndarray) -> None:
        self.rows = self._room = empty

    def grow_to(self, length: int) -> None:
        """New rows are zeros."""
        if length > len(self._room):
            self._room = np.zeros((int(_SPARE * length), *self.rows.shape[1:]), self.rows.dtype)
            self._room[: len(self.rows)] = self.rows
        self.rows = self._room[:length]

    def append(self, rows: np.ndarray) -> None:
        start = len(self.rows)
        self.grow_to(start + len(rows))
        self.rows[start:] = rows


class GrowingSparse:
    def __init__(self, first: sparse.csr_matrix) -> None:
        self.rows = first
        self._parts = [GrowingArray(part) for part in (first.data, first.indices, first.indptr)]

    def append(self, rows: sparse.csr_matrix) -> None:
        ends = rows.indptr[1:].astype(np.int64) + self.rows.nnz
        if ends.max(initial=0) > np.iinfo(self.rows.indptr.dtype).max:
            raise MemoryError("The project holds more text than one worker can index.")
        for part, more in zip(self._parts, (rows.data, rows.indices, ends), strict=True):
            part.append(more)
        shape = self.rows.shape[0] + rows.shape[0], rows.shape[1]
        self.rows = sparse.csr_matrix(tuple(part.rows for part in self._parts), shape)
