"""The fast loop: refit on the labels so far, score the pool, and choose what to ask next.

The workers and `simulate` both run this code and nothing else.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ml_core.active.strategies import STRATEGY_FUNCTIONS, Query
from ml_core.classify.decisions import best_threshold, outcome_probabilities
from ml_core.classify.features import Features
from ml_core.classify.learner import Fit, Learner
from ml_core.classify.starter import Starter
from ml_core.classify.transfer import Examples
from ml_core.data.labels import LabelSet

NO_ROWS = np.empty(0, dtype=int)

# The classes that each labelled row of the pool may belong to, oldest label first.
Labels = Mapping[int, range]


@dataclass(frozen=True)
class Round:
    """One refit."""

    labels: Labels  # those trained on
    fit: Fit | None  # None while there is nothing to learn from
    probabilities: np.ndarray  # [pool, classes]
    outcomes: np.ndarray  # [pool, outcomes]
    threshold: float


class Loop:
    """The loop over one pool. `withheld` rows are scored, but never learned from or chosen."""

    def __init__(
        self,
        label_set: LabelSet,
        pool: Features,
        source: Examples | None = None,
        starter: Starter | None = None,
        withheld: np.ndarray = NO_ROWS,
        seed: int = 0,
    ) -> None:
        self.label_set, self.seed = label_set, seed
        usable = np.ones(len(pool), dtype=bool)
        usable[withheld] = False
        self.learner = Learner(label_set, pool, source, starter, usable, seed)

    def refit(self, labels: Labels) -> Round:
        usable = {row: span for row, span in labels.items() if self.learner.usable[row]}
        fit = self.learner.fit(np.fromiter(usable, dtype=int), list(usable.values()))
        classes = len(self.label_set.names)
        if fit:
            probabilities = self.learner.probabilities(fit)
        else:
            probabilities = np.full((len(self.learner.pool), classes), 1 / classes)
        outcomes = outcome_probabilities(self.label_set, probabilities)
        return Round(usable, fit, probabilities, outcomes, best_threshold(outcomes))

    def choose(
        self,
        latest: Round,
        strategy: str,
        count: int,
        pending: np.ndarray = NO_ROWS,
        closed: np.ndarray = NO_ROWS,
    ) -> np.ndarray:
        """Return the rows to ask about, best first.

        `pending` rows are in informants' hands, and `closed` rows cannot be asked about.
        """
        labelled = np.fromiter(latest.labels, dtype=int)
        is_open = self.learner.usable.copy()
        is_open[np.concatenate([labelled, pending, closed])] = False
        candidates = np.flatnonzero(is_open)
        if len(candidates) <= 1:
            return candidates
        query = Query(
            self.learner,
            latest.outcomes,
            candidates,
            labelled,
            list(latest.labels.values()),
            pending,
            count,
            np.random.default_rng([self.seed, len(labelled)]),
        )
        return candidates[STRATEGY_FUNCTIONS[strategy](query)]
