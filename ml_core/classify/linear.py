"""A linear model over vectors and n-grams, fitted as a correction to what is already believed.

The logits are `trust * prior + vectors @ V + ngrams @ N + bias`. Each part has a Gaussian prior
centred on "change nothing", so the first few labels nudge the model and cannot overturn it.
scikit-learn's linear models take no such offset, and no labels that span classes.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize

from ml_core.classify.features import NGRAM_BUCKETS, Features
from ml_core.classify.links import Link

_MAX_TEXTS_FOR_ROOT = 2500


@dataclass(frozen=True)
class Spread:
    """The standard deviation of each part's prior: how freely the labels may move it."""

    vectors: float
    ngrams: float
    bias: float = 3.0  # the one that a score's logits share
    cuts: float = 0.7  # each logit's own bias
    trust: float = 0.0


@dataclass(frozen=True)
class Linear:
    vector_weights: np.ndarray  # [dimensions, scores]
    ngram_weights: np.ndarray  # [buckets, scores]
    vector_bias: np.ndarray  # [scores]; centres the vectors, so only encoded texts get it
    bias: np.ndarray  # [logits]

    @classmethod
    def over_vectors(cls, weights: np.ndarray, centre: np.ndarray, bias: np.ndarray) -> "Linear":
        no_ngrams = np.zeros((NGRAM_BUCKETS, weights.shape[1]), dtype=np.float32)
        return cls(weights, no_ngrams, -centre @ weights, bias)

    def logits(self, features: Features) -> np.ndarray:
        scores = features.vectors @ self.vector_weights + features.ngrams @ self.ngram_weights
        return scores + features.encoded[:, None] * self.vector_bias + self.bias

    def __add__(self, other: "Linear") -> "Linear":
        return Linear(**{name: part + vars(other)[name] for name, part in vars(self).items()})

    def __mul__(self, factor: float) -> "Linear":
        return Linear(**{name: part * factor for name, part in vars(self).items()})


def fit_linear(
    features: Features,
    targets: np.ndarray,
    link: Link,
    spread: Spread,
    centre: np.ndarray,
    prior_logits: np.ndarray | None = None,
    start: np.ndarray | None = None,
) -> tuple[Linear, float]:
    """Return the most probable correction, and the trust that goes with it.

    `start` is what the bias is expected to be.
    """
    free = link.freedom
    spread = replace(spread, vectors=spread.vectors * free, ngrams=spread.ngrams * free)
    vectors = (features.vectors - centre) * features.encoded[:, None] * np.float32(spread.vectors)
    vectors = vectors[:, : len(centre) if spread.vectors else 0]
    ngrams, to_ngram_weights = _fewest_columns(features.ngrams, spread.ngrams, link.scores)
    if start is None:
        start = link.initial_logits() * (prior_logits is None)
    prior = np.zeros(targets.shape) if prior_logits is None else prior_logits
    # Parameters are in units of their spread, which makes the penalty a plain squared length.
    sizes = [size * link.scores for size in (vectors.shape[1], ngrams.shape[1], 1)] + [len(start)]
    ends = np.cumsum(sizes)

    def unpack(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        of_vectors, of_ngrams, shared, each, (trust,) = np.split(parameters, ends)
        return (
            of_vectors.reshape(-1, link.scores).astype(np.float32),
            of_ngrams.reshape(-1, link.scores).astype(np.float32),
            start + spread.bias * shared + spread.cuts * each,
            float(1 + spread.trust * trust),
        )

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        of_vectors, of_ngrams, bias, trust = unpack(parameters)
        logits = trust * prior + vectors @ of_vectors + ngrams @ of_ngrams + bias
        loss, by_logit = link.loss(logits, targets)
        by_score = by_logit.reshape(len(targets), link.scores, -1).sum(axis=2, dtype=np.float32)
        gradient = [
            (vectors.T @ by_score).ravel(),
            (ngrams.T @ by_score).ravel(),
            spread.bias * by_score.sum(axis=0),
            spread.cuts * by_logit.sum(axis=0),
            [spread.trust * (by_logit * prior).sum()],
        ]
        return loss + parameters @ parameters / 2, np.concatenate(gradient) + parameters

    best = np.zeros(ends[-1] + 1)
    if len(targets):
        options = {"maxiter": 200, "maxcor": 6, "ftol": 1e-6}
        best = minimize(objective, best, jac=True, method="L-BFGS-B", options=options).x
    of_vectors, of_ngrams, bias, trust = unpack(best)
    vector_weights = np.zeros((len(centre), link.scores), dtype=np.float32)
    vector_weights[: len(of_vectors)] = spread.vectors * of_vectors
    model = Linear.over_vectors(vector_weights, centre, bias)
    return replace(model, ngram_weights=to_ngram_weights(of_ngrams)), trust


def _fewest_columns(
    ngrams: sparse.csr_matrix, scale: float, scores: int
) -> tuple[sparse.csr_matrix | np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """Pose the same problem with fewer weights. Return its columns, and the way back to buckets."""
    if scale and scores > 1 and 0 < ngrams.shape[0] <= _MAX_TEXTS_FOR_ROOT:
        # Only the texts' inner products matter, and a root of those has one column for each text.
        products = (ngrams @ ngrams.T).toarray() + 1e-4 * np.eye(ngrams.shape[0])
        root = cholesky(products).astype(np.float32)
        return root.T * scale, lambda weights: ngrams.T @ solve_triangular(root, weights * scale)
    # A bucket that no training text has keeps a weight of zero.
    used = np.flatnonzero(np.bincount(ngrams.indices) * scale)
    kept = sparse.eye(NGRAM_BUCKETS, dtype=np.float32, format="csc")[:, used] * scale
    return ngrams[:, used] * np.float32(scale), kept.dot
