"""How a linear model's outputs become class probabilities.

Unordered labels use a softmax. Ordered ones use cumulative logits (McCullagh 1980): one score
for a text, and a cut between each pair of neighbouring classes. A label that spans several
classes, such as `urgent`, says which side of the cuts at its ends a text lies on, and no more.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_softmax, softmax

from ml_core.data.labels import LabelSet

# Where the urgency cuts start, relative to the middle one. Two-level data never moves them apart.
_URGENCY_CUTS = (1.3, 0.0, -2.5)


@dataclass(frozen=True)
class Softmax:
    classes: int
    freedom = 2.0  # widens the priors: each class's weights see only a part of the labels

    @property
    def for_scoring(self) -> "_LeastSquares":
        """The link to fit scores under, when they are to be calibrated afterwards."""
        return _LeastSquares(self.classes)

    @property
    def scores(self) -> int:
        return self.classes

    def initial_logits(self) -> np.ndarray:
        return np.zeros(self.classes)

    def targets(self, spans: Sequence[range]) -> np.ndarray:
        return np.eye(self.classes)[[span.start for span in spans]]

    def loss(self, logits: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the summed loss, and its gradient by the logits."""
        logarithms = log_softmax(logits, axis=1)
        return -(targets * logarithms).sum(), np.exp(logarithms) - targets

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return softmax(logits, axis=1)

    def soft_targets(self, logits: np.ndarray) -> np.ndarray:
        return softmax(logits, axis=1)

    def hard_targets(self, logits: np.ndarray) -> np.ndarray:
        return np.eye(self.classes)[logits.argmax(axis=1)]


class _LeastSquares(Softmax):
    """Ridge regression on each class's indicator.

    It discounts the directions in which all texts vary, so its scores carry over to other
    languages better than a softmax's. They are not logits until they are calibrated.
    """

    usual_sharpening = 10.0  # what calibration tends to multiply the scores by
    _PRECISION = 0.3

    def loss(self, logits: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
        errors = logits - targets
        return self._PRECISION * (errors**2).sum() / 2, self._PRECISION * errors


@dataclass(frozen=True)
class Cumulative:
    start: tuple[float, ...]
    scores = 1
    freedom = 1.0
    usual_sharpening = 1.3

    @property
    def for_scoring(self) -> "Cumulative":
        return self

    def initial_logits(self) -> np.ndarray:
        return np.array(self.start)

    def targets(self, spans: Sequence[range]) -> np.ndarray:
        """Return 1 above a cut, 0 below it, and NaN where the label says nothing useful."""
        cuts = np.arange(1, len(self.start) + 1)
        low, high = (
            np.array([(span.start, span.stop) for span in spans]).reshape(-1, 2).T[..., None]
        )
        # Counting a wide label at far cuts would show each of them only one side.
        is_known = (high - low == 1) | (cuts == low) | (cuts == high)
        return np.where(is_known, low >= cuts, np.nan)

    def loss(self, logits: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
        losses = np.logaddexp(0, logits) - targets * logits
        return np.nansum(losses), np.nan_to_num(expit(logits) - targets)

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        # Cuts that cross give way to the middle one. For urgency, every label speaks to that.
        above, middle = expit(logits), (logits.shape[1] - 1) // 2
        above[:, middle:] = np.minimum.accumulate(above[:, middle:], axis=1)
        above[:, middle::-1] = np.maximum.accumulate(above[:, middle::-1], axis=1)
        return -np.diff(above, axis=1, prepend=1, append=0)

    def soft_targets(self, logits: np.ndarray) -> np.ndarray:
        return expit(logits)

    def hard_targets(self, logits: np.ndarray) -> np.ndarray:
        """Put as many texts above each cut as the model expects there, the highest first."""
        expected = expit(logits).sum(axis=0)
        texts_ahead = (-logits[:, 0]).argsort(kind="stable").argsort()
        return (texts_ahead[:, None] + 0.5 < expected).astype(float)


Link = Softmax | Cumulative


def link_for(labels: LabelSet) -> Link:
    classes = len(labels.names)
    if labels.is_urgency:
        return Cumulative(_URGENCY_CUTS)
    if labels.ordered or classes == 2:
        share_above = np.arange(classes - 1, 0, -1) / classes
        return Cumulative(tuple(np.log(share_above / (1 - share_above))))
    return Softmax(classes)
