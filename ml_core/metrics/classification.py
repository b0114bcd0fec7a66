"""Scores for a classifier's answers."""

from dataclasses import dataclass

import numpy as np

_DRAWS = 2000


@dataclass(frozen=True)
class Estimate:
    """A score from 0 to 1, its 95% interval, and the number of items behind it."""

    value: float
    low: float
    high: float
    count: int


def confusion_matrix(true: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Return counts with a row for each true class and a column for each predicted one."""
    return np.bincount(true * classes + predicted, minlength=classes**2).reshape(classes, classes)


def macro_f1(confusion: np.ndarray) -> Estimate:
    """Return the mean F1 of the classes that occur, with a Bayesian interval.

    The interval comes from a Dirichlet posterior over the matrix.
    Unlike a plain bootstrap, it stays wide when a few items are all right.
    """
    occurs = confusion.sum(axis=0) + confusion.sum(axis=1) > 0
    # One imagined item for each true class, spread over its row: Jeffreys' prior for two classes.
    posterior = confusion + 1 / len(confusion)
    draws = np.random.default_rng(0).gamma(posterior, size=(_DRAWS, *confusion.shape))
    low, high = np.quantile(_mean_f1(draws, occurs), [0.025, 0.975])
    value = float(_mean_f1(confusion, occurs))
    return Estimate(value, min(float(low), value), max(float(high), value), int(confusion.sum()))


def _mean_f1(matrices: np.ndarray, occurs: np.ndarray) -> np.ndarray:
    hits = np.diagonal(matrices, axis1=-2, axis2=-1)
    mentions = matrices.sum(axis=-1) + matrices.sum(axis=-2)
    return (2 * hits[..., occurs] / mentions[..., occurs]).mean(axis=-1)
