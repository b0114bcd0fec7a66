"""Finding texts so like a held-out one that training on them would leak its answer."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ml_core.classify.features import count_ngrams, inverse_frequencies, sketch, weigh

_COSINE = 0.8
_SKETCH_ERROR = 0.2  # over four standard deviations
_ROWS_PER_BLOCK = 5000


def leaks_among(texts: Sequence[str], held_out: Sequence[str]) -> np.ndarray:
    counts = count_ngrams([*texts, *held_out])
    ngrams = weigh(counts, inverse_frequencies(counts))
    return near_copies(ngrams[: len(texts)], ngrams[len(texts) :])


def near_copies(ngrams: sparse.csr_matrix, held_out: sparse.csr_matrix) -> np.ndarray:
    """Flag each row of `ngrams` that is nearly one of `held_out`. Rows have unit length."""
    flags = np.zeros(ngrams.shape[0], dtype=bool)
    if not held_out.shape[0]:
        return flags
    targets = sketch(held_out).T
    for start in range(0, len(flags), _ROWS_PER_BLOCK):
        block = ngrams[start : start + _ROWS_PER_BLOCK]
        # Dense sketches find the few suspects far sooner than a sparse product of all the rows.
        suspects = np.flatnonzero((sketch(block) @ targets).max(axis=1) > _COSINE - _SKETCH_ERROR)
        if len(suspects):
            flags[start + suspects] = (block[suspects] @ held_out.T).toarray().max(axis=1) > _COSINE
    return flags
