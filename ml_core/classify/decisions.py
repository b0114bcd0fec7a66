"""From probabilities to the answers that are scored.

Urgency is scored as urgent or not. With two outcomes, the line between them is drawn where
macro-F1 is expected to be best: at one half, a model of rare emergencies would flag none.
"""

from collections.abc import Sequence

import numpy as np

from ml_core.data.labels import BINARY_URGENCY, LabelSet, is_urgent

_LOWEST_THRESHOLD, _HIGHEST_THRESHOLD = 0.05, 0.95


def outcome_names(label_set: LabelSet) -> tuple[str, ...]:
    return BINARY_URGENCY if label_set.is_urgency else label_set.names


def outcomes_of(label_set: LabelSet, labels: Sequence[str]) -> np.ndarray:
    position = is_urgent if label_set.is_urgency else label_set.names.index
    return np.array([position(label) for label in labels], dtype=int)


def outcome_probabilities(label_set: LabelSet, probabilities: np.ndarray) -> np.ndarray:
    return probabilities.reshape(-1, 2, 2).sum(axis=2) if label_set.is_urgency else probabilities


def best_threshold(outcomes: np.ndarray) -> float:
    """Return the probability of the second outcome from which to answer with it.

    `outcomes` are calibrated probabilities for typical texts, taken here at their word.
    """
    if outcomes.shape[1] != 2 or len(outcomes) < 2:
        return 0.5
    chances = np.sort(outcomes[:, 1])[::-1]
    texts, positives = len(chances), chances.sum()
    flagged, caught = np.arange(1, texts), chances.cumsum()[:-1]
    cleared = texts - flagged - (positives - caught)
    expected = caught / (flagged + positives) + cleared / (2 * texts - flagged - positives)
    last = expected.argmax()
    return float(np.clip(chances[last : last + 2].mean(), _LOWEST_THRESHOLD, _HIGHEST_THRESHOLD))


def decide(outcomes: np.ndarray, threshold: float) -> np.ndarray:
    if outcomes.shape[1] == 2:
        return (outcomes[:, 1] >= threshold).astype(int)
    return outcomes.argmax(axis=1)


def priority(label_set: LabelSet, probabilities: np.ndarray) -> np.ndarray:
    """Score rows for the lead's list: the chance of the top label, plus that of being urgent."""
    top = probabilities[:, -1]
    return top + probabilities[:, 2:].sum(axis=1) if label_set.is_urgency else top
