"""Comparing a classifier's probabilities with known labels."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import roc_auc_score

from ml_core.classify.decisions import decide, outcome_names, outcomes_of
from ml_core.data.labels import LabelSet
from ml_core.metrics.classification import confusion_matrix, macro_f1


def score(
    label_set: LabelSet, labels: Sequence[str], outcomes: np.ndarray, threshold: float
) -> dict[str, float]:
    """Return macro-F1 with its 95% interval, accuracy and, for two outcomes, recall and AUC."""
    true = outcomes_of(label_set, labels)
    confusion = confusion_matrix(true, decide(outcomes, threshold), len(outcome_names(label_set)))
    estimate = macro_f1(confusion)
    scores = {
        "macro_f1": estimate.value,
        "macro_f1_low": estimate.low,
        "macro_f1_high": estimate.high,
        "accuracy": float(confusion.trace() / len(true)),
    }
    if len(confusion) == 2 and confusion.sum(axis=1).all():
        scores["recall"] = float(confusion[1, 1] / confusion[1].sum())
        scores["auc"] = float(roc_auc_score(true, outcomes[:, 1]))
    return {**scores, "count": estimate.count}
