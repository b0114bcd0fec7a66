"""What the linear models see of a text: its encoder vector and its character n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from ml_core.data.text import clean, words

NGRAM_BUCKETS = 2**17
_TEXTS_PER_CHUNK = 20_000
_SKETCH_WIDTH = 512
_hasher = HashingVectorizer(
    analyzer="char_wb",
    ngram_range=(2, 4),
    n_features=NGRAM_BUCKETS,
    norm=None,
    alternate_sign=False,
    dtype=np.float32,
)


@dataclass(frozen=True)
class Features:
    """A row for each text. Texts that are not encoded yet have a vector of zeros."""

    ngrams: sparse.csr_matrix  # [texts, buckets], TF-IDF at unit length
    vectors: np.ndarray  # [texts, dimensions]; no dimensions without an encoder
    encoded: np.ndarray  # [texts], bool

    @classmethod
    def of(cls, ngrams: sparse.csr_matrix, vectors: np.ndarray | None) -> "Features":
        if vectors is None:
            vectors = np.zeros((ngrams.shape[0], 0))
        return cls(ngrams, vectors.astype(np.float32, copy=False), np.any(vectors, axis=1))

    def __len__(self) -> int:
        return len(self.encoded)

    def __getitem__(self, rows: np.ndarray | slice) -> "Features":
        return Features(self.ngrams[rows], self.vectors[rows], self.encoded[rows])

    def __add__(self, other: "Features") -> "Features":
        ngrams = sparse.vstack([self.ngrams, other.ngrams], format="csr")
        return Features.of(ngrams, np.concatenate([self.vectors, other.vectors]))

    def centre(self) -> np.ndarray:
        return self.vectors.sum(axis=0) / np.float32(max(1, self.encoded.sum()))

    def points(self) -> np.ndarray:
        """Return dense unit rows whose distances say how alike the texts are."""
        if self.encoded.all():
            return normalize(self.vectors - self.centre())
        return sketch(self.ngrams)


def count_ngrams(texts: Sequence[str]) -> sparse.csr_matrix:
    """Return the damped count of each hashed n-gram in each text."""
    starts = range(0, len(texts), _TEXTS_PER_CHUNK)
    chunks = [_count_chunk(texts[start : start + _TEXTS_PER_CHUNK]) for start in starts]
    nothing = sparse.csr_matrix((0, NGRAM_BUCKETS), dtype=np.float32)
    return sparse.vstack([nothing, *chunks], format="csr")


def _count_chunk(texts: Sequence[str]) -> sparse.csr_matrix:
    # N-grams never cross a word's edge, so each distinct word is cut up once.
    vocabulary: dict[str, int] = {"": 0}
    word_ids: list[int] = []
    ends = [0]
    for text in texts:
        found = words(clean(text).casefold())
        word_ids += [vocabulary.setdefault(word, len(vocabulary)) for word in found]
        ends.append(len(word_ids))
    layout = (np.ones(len(word_ids), dtype=np.float32), np.array(word_ids, dtype=np.int32), ends)
    word_counts = sparse.csr_matrix(layout, shape=(len(texts), len(vocabulary)))
    counts = word_counts @ _hasher.transform(vocabulary)
    counts.data = 1 + np.log(counts.data)
    return counts


def inverse_frequencies(counts: sparse.csr_matrix) -> np.ndarray:
    texts_with = np.bincount(counts.indices, minlength=NGRAM_BUCKETS)
    return (1 + np.log((1 + counts.shape[0]) / (1 + texts_with))).astype(np.float32)


def weigh(counts: sparse.csr_matrix, weights: np.ndarray) -> sparse.csr_matrix:
    layout = (counts.data * weights[counts.indices], counts.indices, counts.indptr)
    weighed = sparse.csr_matrix(layout, shape=counts.shape)
    return normalize(weighed, copy=False) if weighed.nnz else weighed


def sketch(ngrams: sparse.csr_matrix) -> np.ndarray:
    """Fold n-grams into short dense rows with about the same cosines (Charikar et al. 2002)."""
    signs = 1 - 2 * (ngrams.indices // _SKETCH_WIDTH % 2).astype(np.float32)
    layout = (ngrams.data * signs, ngrams.indices % _SKETCH_WIDTH, ngrams.indptr)
    return normalize(sparse.csr_matrix(layout, shape=(ngrams.shape[0], _SKETCH_WIDTH)).toarray())
