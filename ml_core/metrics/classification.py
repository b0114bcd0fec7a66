"""Scores for a classifier's answers."""

from dataclasses import dataclass

import numpy as np

_DRAWS = 2000
_Z = 1.96


@dataclass(frozen=True)
class Estimate:
    """A score or a difference of scores, its 95% interval, and the number of items behind it."""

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
    confusion, classes = confusion[occurs][:, occurs], int(occurs.sum())
    # One imagined item for each class, half right and half wrong: Jeffreys' prior for two classes.
    posterior = confusion + np.where(np.eye(classes), 1 / 2, 1 / 2 / max(1, classes - 1))
    random = np.random.default_rng(0)
    draws = _mean_f1(random.gamma(posterior, size=(_DRAWS, classes, classes)))
    value = float(_mean_f1(confusion))
    low, high = np.quantile(draws, [0.025, 0.975])
    if classes > 2:
        # A class with few items tends to score too low, and the draws repeat that on top of it.
        bias = max(0, _mean_f1(posterior) - draws.mean())
        low, high = low + bias, min(1, high + bias + max(0, value - draws.mean()))
    return Estimate(value, min(float(low), value), max(float(high), value), int(confusion.sum()))


def share(hits: int, count: int) -> Estimate:
    """Return a proportion with Wilson's interval, which holds near 0 and 1 too."""
    middle = (hits + _Z**2 / 2) / (count + _Z**2)
    reach = _Z * np.sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
    value = hits / count
    return Estimate(
        value, np.clip(middle - reach, 0, value), np.clip(middle + reach, value, 1), count
    )


def gain(true: np.ndarray, before: np.ndarray, after: np.ndarray, classes: int) -> Estimate:
    """Return how much higher the macro-F1 of `after` is than that of `before`, on the same items.

    Each draw weighs an item alike for both, so the luck of the sample cancels out. As in
    `macro_f1`, each true class has an imagined item, spread over the pairs of answers.
    """
    cells, counts = _distinct(true, before, after)
    right, wrong = np.arange(classes), np.roll(np.arange(classes), 1)
    imagined = np.hstack(
        [[right, first, second] for first in (right, wrong) for second in (right, wrong)]
    )
    shapes = np.concatenate([counts, np.full(imagined.shape[1], 1 / 4)])
    draws = np.random.default_rng(0).gamma(shapes, size=(_DRAWS, len(shapes)))
    occurs = np.isin(right, cells)
    value = float(_difference(cells, counts, occurs))
    differences = _difference(np.hstack([cells, imagined]), draws, occurs)
    low, high = np.quantile(differences, [0.025, 0.975]).tolist()
    return Estimate(value, min(low, value), max(high, value), len(true))


def p_value(true: np.ndarray, before: np.ndarray, after: np.ndarray, classes: int) -> float:
    """Return how often swapping the two answers to items at random makes as large a difference
    in macro-F1: a paired, two-sided permutation test."""
    cells, counts = _distinct(true, before, after)
    occurs = np.isin(np.arange(classes), cells)
    swapped = np.random.default_rng(0).binomial(counts, 0.5, size=(_DRAWS, len(counts)))
    both_ways = np.hstack([cells, cells[[0, 2, 1]]])
    by_chance = _difference(both_ways, np.hstack([counts - swapped, swapped]), occurs)
    seen = abs(_difference(cells, counts, occurs)) - 1e-12
    return float((1 + (abs(by_chance) >= seen).sum()) / (1 + _DRAWS))


def _distinct(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.unique(np.stack(columns), axis=1, return_counts=True)


def _difference(cells: np.ndarray, weights: np.ndarray, occurs: np.ndarray) -> np.ndarray:
    # cells: [true, before, after] by kind of item; weights: [..., kinds]
    true, *answers = np.eye(len(occurs))[cells][..., occurs]
    before, after = (
        (2 * weights @ (true * said) / np.maximum(weights @ (true + said), 1e-12)).mean(axis=-1)
        for said in answers
    )
    return after - before


def _mean_f1(matrices: np.ndarray) -> np.ndarray:
    hits = np.diagonal(matrices, axis1=-2, axis2=-1)
    mentions = matrices.sum(axis=-1) + matrices.sum(axis=-2)
    return (2 * hits / np.maximum(mentions, 1e-12)).mean(axis=-1)
