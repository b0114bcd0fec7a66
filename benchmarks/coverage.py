"""How often the stated 95% intervals hold the true score, for models whose true score is known."""

import itertools
from collections.abc import Iterator

import numpy as np

from benchmarks import report
from ml_core.metrics.classification import confusion_matrix, gain, macro_f1, p_value, share

_SKEWS = (1, 3, 9)  # how many times as common the first class is as the last
_ACCURACIES = (0.65, 0.8, 0.95)
# 15 test messages are the fewest that are scored, and 270 are all that are set aside.
_CASES = [(2, 15), (2, 50), (2, 270), (7, 15), (7, 50), (7, 270), (20, 50), (20, 270)]
_SAMPLES = 300
_REDRAWN = 0.3  # the share of items that a second model answers afresh


def population(shares: np.ndarray, accuracy: float, second_accuracy: float) -> np.ndarray:
    """Return the chance of each true class, first model's answer and second model's answer."""
    right = np.eye(len(shares))
    first, afresh = (
        np.where(right, a, (1 - a) / (len(shares) - 1)) for a in (accuracy, second_accuracy)
    )
    second = (1 - _REDRAWN) * right + _REDRAWN * afresh[:, None, :]
    return shares[:, None, None] * first[:, :, None] * second


def true_f1(chances: np.ndarray) -> float:
    return float((2 * chances.diagonal() / (chances.sum(axis=0) + chances.sum(axis=1))).mean())


def samples(chances: np.ndarray, size: int, count: int) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield test sets that hold the last class and another, as the pages require."""
    random, last = np.random.default_rng(size), len(chances) - 1
    drawn = (random.choice(chances.size, size, p=chances.ravel()) for _ in itertools.count())
    columns = (np.unravel_index(cells, chances.shape) for cells in drawn)
    return itertools.islice((c for c in columns if 0 < (c[0] == last).sum() < size), count)


def coverage(classes: int, skew: float, accuracy: float, size: int, count: int) -> np.ndarray:
    """Return how often the intervals of macro-F1, of the share missed and of a gain hold the
    truth, and how often the paired test finds a difference between equally good models."""
    shares = np.geomspace(skew, 1, classes)
    better, equal = (
        population(shares / shares.sum(), accuracy, a) for a in ((1 + accuracy) / 2, accuracy)
    )
    before, after = true_f1(better.sum(axis=2)), true_f1(better.sum(axis=1))
    found = []
    for (true, first, second), same in zip(
        samples(better, size, count), samples(equal, size, count), strict=True
    ):
        confusion = confusion_matrix(true, first, classes)
        pairs = [
            (macro_f1(confusion), before),
            (share(confusion[-1, :-1].sum(), confusion[-1].sum()), 1 - accuracy),
            (gain(true, first, second, classes), after - before),
        ]
        is_alarm = p_value(same[0], same[1], same[2], classes) < 0.05
        found.append([*(e.low <= truth <= e.high for e, truth in pairs), is_alarm])
    return np.mean(found, axis=0)


def measure() -> Iterator[list[object]]:
    for classes, size in _CASES:
        settings = itertools.product(_SKEWS, _ACCURACIES)
        count = _SAMPLES if classes < 10 else _SAMPLES // 3
        rates = 100 * np.array([coverage(classes, *setting, size, count) for setting in settings])
        yield [
            classes,
            size,
            *(f"{r.mean():.0f} ({r.min():.0f} to {r.max():.0f})" for r in rates.T),
        ]


if __name__ == "__main__":
    titles = ["labels", "test messages", "macro-F1", "share missed", "gain", "false differences"]
    report.print_table(titles, measure())
