"""How the model would have scored on today's test items with fewer of its labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ml_core.active.loop import Loop, Round
from ml_core.classify.decisions import decide, outcomes_of
from ml_core.metrics.classification import Estimate, confusion_matrix, gain, macro_f1

_MAX_POINTS = 8
_FIRST_STEP = 10


@dataclass(frozen=True)
class Curve:
    points: dict[int, Estimate]  # macro-F1, by the number of labels
    gain: Estimate | None  # of the last point over the one with half its labels, or just under


class LearningCurve:
    """Every point is scored on the same items, so the curve shows learning, not a changing test."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._withheld = np.flatnonzero(~loop.learner.usable)
        # Answers for the withheld rows, by a hash of the labels that they were learned from.
        self._answers: dict[int, np.ndarray | None] = {}

    def trace(self, latest: Round, test_rows: np.ndarray, test_labels: Sequence[str]) -> Curve:
        """Return macro-F1 after none, 10, 20, 40… and all of the labels, taken oldest first.

        The test rows must be among those withheld from the loop.
        """
        total = len(latest.labels)
        doublings = [_FIRST_STEP * 2**power for power in range(total.bit_length())]
        sizes = [0, *[size for size in doublings if size < total][2 - _MAX_POINTS :], total]
        true = outcomes_of(self._loop.label_set, test_labels)
        earlier, self._answers = self._answers, {}
        said = {}
        for size in sizes:
            labels = dict(islice(latest.labels.items(), size))
            key = hash(tuple(labels.items()))
            if key not in earlier:
                then = latest if size == total else self._loop.refit(labels)
                outcomes = then.outcomes[self._withheld]
                earlier[key] = decide(outcomes, then.threshold) if then.fit else None
            answers = self._answers[key] = earlier[key]
            if answers is not None:
                said[size] = answers[self._withheld.searchsorted(test_rows)]
        classes = latest.outcomes.shape[1]
        points = {size: macro_f1(confusion_matrix(true, said[size], classes)) for size in said}
        half = max((size for size in said if size <= total / 2 and size < total), default=None)
        if half is None or total not in said:
            return Curve(points, None)
        return Curve(points, gain(true, said[half], said[total], classes))
