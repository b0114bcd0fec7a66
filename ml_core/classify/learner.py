"""The model that the fast loop refits: a prior about a pool, corrected by the pool's labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml_core.classify.calibration import fit_calibrated
from ml_core.classify.features import Features
from ml_core.classify.linear import Linear, Spread, fit_linear
from ml_core.classify.links import link_for
from ml_core.classify.starter import Starter
from ml_core.classify.transfer import Examples, build_prior
from ml_core.data.labels import LabelSet

WITH_PRIOR = Spread(vectors=0.8, ngrams=0.7, bias=0.25, cuts=0.25, trust=0.3)
FROM_SCRATCH = Spread(vectors=0.9, ngrams=0.6)


@dataclass(frozen=True)
class Fit:
    correction: Linear
    trust: float


class Learner:
    """Holds what does not depend on the labels, so that each refit is quick.

    Only `usable` rows are learned from without labels; by default, all.
    """

    def __init__(
        self,
        label_set: LabelSet,
        pool: Features,
        source: Examples | None = None,
        starter: Starter | None = None,
        usable: np.ndarray | None = None,
        seed: int = 0,
    ) -> None:
        self.label_set, self.pool = label_set, pool
        self.link = link_for(label_set)
        self.usable = np.ones(len(pool), dtype=bool) if usable is None else usable
        self.prior = build_prior(pool, self.usable, self.link, source, starter, seed)
        self._prior_logits = self.prior.logits(pool) if self.prior else None
        self._centre = pool.centre()

    def move_to(self, pool: Features, usable: np.ndarray) -> None:
        """Go on with a pool that has grown a little. The prior and the centre stay as they are."""
        self.pool, self.usable = pool, usable
        self._prior_logits = self.prior.logits(pool) if self.prior else None

    def fit(self, rows: np.ndarray, spans: Sequence[range]) -> Fit | None:
        """Learn from labelled rows. None until there is a prior, or two different labels."""
        features, targets = self.pool[rows], self.link.targets(spans)
        if self._prior_logits is not None:
            logits = self._prior_logits[rows]
            return Fit(*fit_linear(features, targets, self.link, WITH_PRIOR, self._centre, logits))
        if len(set(spans)) < 2:
            return None
        return Fit(fit_calibrated(features, targets, self.link, FROM_SCRATCH, self._centre), 0.0)

    def probabilities(self, fit: Fit, rows: np.ndarray | None = None) -> np.ndarray:
        """Return a distribution over the classes for some rows of the pool, or for all."""
        logits = fit.correction.logits(self.pool if rows is None else self.pool[rows])
        if self._prior_logits is not None:
            logits += fit.trust * self._prior_logits[slice(None) if rows is None else rows]
        return self.link.probabilities(logits)

    def standalone(self, fit: Fit) -> Linear:
        """Fold the prior and the correction into one model, for texts outside the pool."""
        return self.prior.model * fit.trust + fit.correction if self.prior else fit.correction
