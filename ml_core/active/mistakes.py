"""Labels that the model finds hard to believe, even after training on them.

The fast model is shrunk too hard to memorise a label. Judging each by cross-validation found no
more planted mistakes on dev data for the same number of doubts, and trebled the cost of a refit.
"""

import numpy as np

from ml_core.active.loop import Round
from ml_core.classify.decisions import outcome_probabilities
from ml_core.data.labels import LabelSet

_UNLIKELY = 0.3


def likely_mistakes(label_set: LabelSet, latest: Round) -> dict[int, int]:
    """Return the doubted rows, the most doubted first, each with the model's own outcome."""
    rows = np.fromiter(latest.labels, dtype=int)
    classes = np.eye(len(label_set.names))[[span.start for span in latest.labels.values()]]
    given, believed = outcome_probabilities(label_set, classes), latest.outcomes[rows]
    # With many classes every label is unlikely, so it is weighed against its best rival alone.
    own, rival = (believed * given).sum(axis=1), (believed * (1 - given)).max(axis=1)
    chances = own / (own + rival)
    doubted = chances.argsort(kind="stable")[: (chances < _UNLIKELY).sum()]
    return dict(zip(rows[doubted].tolist(), believed[doubted].argmax(axis=1).tolist(), strict=True))
