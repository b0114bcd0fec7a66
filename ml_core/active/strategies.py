"""Query strategies: which unlabelled texts to ask about, best first.

Those that compare texts with each other work on a shortlist, since the comparison is quadratic.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
from modAL.batch import ranked_batch
from modAL.density import information_density
from modAL.disagreement import KL_max_disagreement
from modAL.uncertainty import classifier_entropy, classifier_margin, classifier_uncertainty

from ml_core.classify.decisions import outcome_probabilities
from ml_core.classify.learner import Fit, Learner

SHORTLIST = 1000
_MAX_KNOWN = 1000
_COMMITTEE_SIZE = 5


@dataclass(frozen=True)
class Query:
    """What a strategy may look at. It answers with positions in `candidates`."""

    learner: Learner
    outcomes: np.ndarray  # [pool, outcomes]; the current model's probabilities
    candidates: np.ndarray  # rows of the pool
    labelled: np.ndarray  # rows of the pool, oldest first
    spans: Sequence[range]  # their labels
    pending: np.ndarray  # rows that someone is looking at now
    count: int
    random: np.random.Generator

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        """Stand in for a classifier, which is all that modAL's measures need."""
        return self.outcomes[rows]

    def best(self, scores: np.ndarray, count: int) -> np.ndarray:
        """Return the positions of the highest scores, ties broken at random."""
        jittered = -scores + 1e-9 * self.random.random(len(scores))
        top = np.argpartition(jittered, min(count, len(scores)) - 1)[:count]
        return top[jittered[top].argsort()]

    def points(self, shortlist: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Place the shortlist, and the latest texts already asked about, in one space."""
        known = np.concatenate([self.labelled, self.pending])[-_MAX_KNOWN:]
        points = self.learner.pool[np.concatenate([self.candidates[shortlist], known])].points()
        return points[: len(shortlist)], points[len(shortlist) :]


def random(query: Query) -> np.ndarray:
    return query.best(np.zeros(len(query.candidates)), query.count)


def entropy(query: Query) -> np.ndarray:
    return query.best(classifier_entropy(query, query.candidates), query.count)


def least_confidence(query: Query) -> np.ndarray:
    return query.best(classifier_uncertainty(query, query.candidates), query.count)


def margin(query: Query) -> np.ndarray:
    return query.best(-classifier_margin(query, query.candidates), query.count)


def density(query: Query) -> np.ndarray:
    """Uncertainty times mean similarity to the others (Settles and Craven 2008)."""
    uncertainty = classifier_entropy(query, query.candidates)
    shortlist = query.best(uncertainty, SHORTLIST)
    points, _ = query.points(shortlist)
    scores = uncertainty[shortlist] * information_density(points, "euclidean")
    return shortlist[query.best(scores, query.count)]


def ranked(query: Query) -> np.ndarray:
    """Ranked batch-mode sampling (Cardoso et al. 2017)."""
    uncertainty = classifier_uncertainty(query, query.candidates)
    shortlist = query.best(uncertainty, max(300, 2 * query.count))
    points, known = query.points(shortlist)
    learner = SimpleNamespace(on_transformed=False, X_training=known if len(known) else None)
    chosen, _ = ranked_batch(learner, points, uncertainty[shortlist], query.count, "euclidean", 2)
    return shortlist[list(dict.fromkeys(chosen))]  # from a cold start, modAL repeats its first


def committee(query: Query) -> np.ndarray:
    """Query by bagging (Abe and Mamitsuka 1998), on a member's largest KL divergence."""
    shortlist = query.best(classifier_entropy(query, query.candidates), 5 * SHORTLIST)
    size = len(query.labelled)
    bags = query.random.integers(max(size, 1), size=(_COMMITTEE_SIZE, size))
    fits = [query.learner.fit(query.labelled[bag], [query.spans[i] for i in bag]) for bag in bags]
    members = _Committee(query.learner, [fit for fit in fits if fit])
    if not size or len(members) < 2:
        return shortlist[: query.count]
    return shortlist[
        query.best(KL_max_disagreement(members, query.candidates[shortlist]), query.count)
    ]


@dataclass(frozen=True)
class _Committee:
    learner: Learner
    fits: list[Fit]

    def __len__(self) -> int:
        return len(self.fits)

    def __iter__(self) -> Iterator[Fit]:
        return iter(self.fits)

    def vote_proba(self, rows: np.ndarray) -> np.ndarray:
        votes = [self.learner.probabilities(fit, rows) for fit in self.fits]
        return np.stack([outcome_probabilities(self.learner.label_set, v) for v in votes], axis=1)


def auto(query: Query) -> np.ndarray:
    """Cover the doubtful part of the pool, after uncertainty herding (Bae et al. 2025).

    Each pick is the text most like many doubtful texts that nothing asked so far is like. Plain
    uncertainty seeks out garbled and one-off texts, whose labels teach little; these have no
    neighbours, so they gain nothing here.
    """
    doubt = 1 - classifier_margin(query, query.candidates) + 1e-6
    # Adding Gumbel noise to log weights draws a weighted sample without replacement.
    noise = query.random.gumbel(size=len(doubt))
    shortlist = query.best(2 * np.log(doubt) + noise, max(SHORTLIST, query.count))
    points, known = query.points(shortlist)
    likeness = np.maximum(points @ points.T, 0) ** 2
    covered = (points @ known.T).max(axis=1, initial=0) ** 2
    weights = doubt[shortlist].astype(np.float32)
    gains = np.maximum(likeness - covered, 0) @ weights
    chosen: list[int] = []
    for _ in range(min(query.count, len(shortlist))):
        chosen.append(int(gains.argmax()))
        # Only the texts that this pick covers better change anyone's gain.
        nearer = np.flatnonzero(likeness[chosen[-1]] > covered)
        before, after = covered[nearer, None], likeness[chosen[-1], nearer, None]
        gains -= weights[nearer] @ (np.clip(likeness[nearer], before, after) - before)
        gains[chosen[-1]] = -np.inf
        covered[nearer] = after[:, 0]
    return shortlist[chosen]


STRATEGY_FUNCTIONS: dict[str, Callable[[Query], np.ndarray]] = {
    "auto": auto,
    "random": random,
    "entropy": entropy,
    "least-confidence": least_confidence,
    "margin": margin,
    "density": density,
    "ranked-batch": ranked,
    "committee": committee,
}
