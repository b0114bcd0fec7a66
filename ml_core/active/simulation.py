"""Replaying the fast loop against known labels, to see what a labelling budget would buy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ml_core.active.loop import Loop, Round
from ml_core.catalog.encoders import DEFAULT_ENCODER
from ml_core.catalog.strategies import DEFAULT_STRATEGY
from ml_core.classify.decisions import outcome_probabilities
from ml_core.classify.featurizer import Featurizer, examples_of
from ml_core.classify.scoring import score
from ml_core.classify.starter import starter_for
from ml_core.data.labels import LabelSet
from ml_core.data.records import Record
from ml_core.progress import Progress, silent


@dataclass(frozen=True)
class Step:
    labels: int
    scores: dict[str, float]  # on the test records; empty while there is no model


class Simulation:
    """The pool's labels stand in for informants. The test records are only ever scored."""

    def __init__(
        self,
        pool: Sequence[Record],
        test: Sequence[Record],
        source: Sequence[Record] = (),
        encoder: str = DEFAULT_ENCODER,
        starter: bool = True,
        order: Sequence[str] = (),
        progress: Progress = silent,
    ) -> None:
        self.label_set = LabelSet.covering((r.label for r in (*pool, *source) if r.label), order)
        self.label_set.check(test, "the --test file, ")
        self._test_labels = [record.label for record in test if record.label]
        known = {row: record.label for row, record in enumerate(pool) if record.label}
        self._answers = dict(zip(known, self.label_set.spans(list(known.values())), strict=True))
        self._unanswerable = np.setdiff1d(np.arange(len(pool)), list(known))
        featurizer = Featurizer(encoder, progress=progress)
        self._pool = featurizer.fit([record.text for record in pool], progress)
        self._test = featurizer.transform([r.text for r in test if r.label], progress)
        self._source = examples_of([source], self.label_set, featurizer, progress)
        self._starter = starter_for(self.label_set, encoder) if starter else None

    def run(
        self, strategy: str = DEFAULT_STRATEGY, budget: int = 400, batch: int = 10, seed: int = 0
    ) -> Iterator[Step]:
        """Yield the score at no labels, and again after each batch."""
        loop = Loop(self.label_set, self._pool, self._source, self._starter, seed=seed)
        labels: dict[int, range] = {}
        while True:
            latest = loop.refit(labels)
            yield Step(len(labels), self._score(loop, latest))
            count = min(batch, min(budget, len(self._answers)) - len(labels))
            if count <= 0:
                return
            for row in loop.choose(latest, strategy, count, closed=self._unanswerable):
                labels[row] = self._answers[row]

    def _score(self, loop: Loop, latest: Round) -> dict[str, float]:
        if not latest.fit:
            return {}
        logits = loop.learner.standalone(latest.fit).logits(self._test)
        outcomes = outcome_probabilities(self.label_set, loop.learner.link.probabilities(logits))
        return score(self.label_set, self._test_labels, outcomes, latest.threshold)
