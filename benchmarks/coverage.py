"""How often the stated 95% intervals hold the true score, for models whose true score is known."""

import itertools
from collections.abc import Iterator

import numpy as np

from benchmarks import report
from ml_core.metrics.classification import confusion_matrix, gain, macro_f1, p_value, share

_URGENT_SHARES = (0.1, 0.3, 0.5)
_ACCURACIES = (0.65, 0.8, 0.95)
_SIZES = (15, 50, 270)  # the fewest that are scored, a usual number, and all that are set aside
_SAMPLES = 500
_REDRAWN = 0.3  # the share of items that a second model answers afresh


def population(urgent: float, accuracy: float, second_accuracy: float) -> np.ndarray:
    """Return the chance of each true class, first model's answer and second model's answer."""
    first, afresh = (np.array([[a, 1 - a], [1 - a, a]]) for a in (accuracy, second_accuracy))
    second = (1 - _REDRAWN) * np.eye(2) + _REDRAWN * afresh[:, None, :]
    return np.array([1 - urgent, urgent])[:, None, None] * first[:, :, None] * second


def true_f1(chances: np.ndarray) -> float:
    return float((2 * chances.diagonal() / (chances.sum(axis=0) + chances.sum(axis=1))).mean())


def samples(chances: np.ndarray, size: int, count: int) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield test sets that hold both classes, as the pages require."""
    random = np.random.default_rng(size)
    drawn = (random.choice(8, size, p=chances.ravel()) for _ in itertools.count())
    columns = (np.unravel_index(cells, chances.shape) for cells in drawn)
    return itertools.islice((c for c in columns if 0 < c[0].sum() < size), count)


def coverage(urgent: float, accuracy: float, size: int, count: int) -> np.ndarray:
    """Return how often the intervals of macro-F1, of the share missed and of a gain hold the
    truth, and how often the paired test finds a difference between equally good models."""
    better, equal = (population(urgent, accuracy, a) for a in ((1 + accuracy) / 2, accuracy))
    before, after = true_f1(better.sum(axis=2)), true_f1(better.sum(axis=1))
    found = []
    for (true, first, second), same in zip(
        samples(better, size, count), samples(equal, size, count), strict=True
    ):
        confusion = confusion_matrix(true, first, 2)
        pairs = [
            (macro_f1(confusion), before),
            (share(confusion[1, 0], confusion[1].sum()), 1 - accuracy),
            (gain(true, first, second, 2), after - before),
        ]
        is_alarm = p_value(same[0], same[1], same[2], 2) < 0.05
        found.append([*(e.low <= truth <= e.high for e, truth in pairs), is_alarm])
    return np.mean(found, axis=0)


def measure() -> Iterator[list[object]]:
    for size in _SIZES:
        settings = itertools.product(_URGENT_SHARES, _ACCURACIES)
        rates = 100 * np.array([coverage(*setting, size, _SAMPLES) for setting in settings])
        yield [size, *(f"{r.mean():.1f} ({r.min():.0f} to {r.max():.0f})" for r in rates.T)]


if __name__ == "__main__":
    titles = ["test messages", "macro-F1", "share missed", "gain", "false differences"]
    report.print_table(titles, measure())
