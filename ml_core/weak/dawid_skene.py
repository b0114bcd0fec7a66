"""Dawid and Skene (1979): each voter's confusion matrix and each item's class, by EM.

We add one imaginary vote to each row of each matrix, mostly right. Without it, someone with three
votes can pass for infallible, and one of their votes then rules a class out.
"""

from typing import NamedTuple

import numpy as np

_IMAGINARY_ACCURACY = 2 / 3
_MAX_ROUNDS = 100
_TOLERANCE = 1e-4


class Ballots(NamedTuple):
    """One entry for each vote. All three count from zero."""

    items: np.ndarray
    voters: np.ndarray
    labels: np.ndarray


class Skills(NamedTuple):
    prior: np.ndarray  # [classes]
    confusions: np.ndarray  # [voters, true class, given label]


def shares(ballots: Ballots, classes: int) -> np.ndarray:
    """Return the share of each item's votes that went to each class."""
    counts = np.zeros((ballots.items.max() + 1, classes))
    np.add.at(counts, (ballots.items, ballots.labels), 1)
    return counts / counts.sum(axis=1, keepdims=True)


def unknown_voter(classes: int) -> np.ndarray:
    """Return the confusion matrix of someone who has not voted yet."""
    wrong = (1 - _IMAGINARY_ACCURACY) / max(1, classes - 1)
    return np.where(np.eye(classes, dtype=bool), _IMAGINARY_ACCURACY, wrong)


def estimate(ballots: Ballots, classes: int, known: dict[int, int] | None = None) -> Skills:
    """`known` gives the class of any items that are settled already."""
    rows, columns = list(known or {}), list((known or {}).values())
    beliefs = shares(ballots, classes)
    for _ in range(_MAX_ROUNDS):
        beliefs[rows] = np.eye(classes)[columns]
        skills = _maximise(ballots, beliefs)
        earlier, beliefs = beliefs, posteriors(ballots, skills)
        if np.delete(abs(beliefs - earlier), rows, axis=0).max(initial=0) < _TOLERANCE:
            break
    return skills


def posteriors(ballots: Ballots, skills: Skills) -> np.ndarray:
    """The E step: return each item's distribution over the classes."""
    evidence = [
        np.bincount(ballots.items, of_class[ballots.voters, ballots.labels])
        for of_class in np.log(skills.confusions).swapaxes(0, 1)
    ]
    scores = np.column_stack(evidence) + np.log(skills.prior)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _maximise(ballots: Ballots, beliefs: np.ndarray) -> Skills:
    voters, classes = ballots.voters.max() + 1, beliefs.shape[1]
    cells = ballots.voters * classes + ballots.labels
    tallies = [np.bincount(cells, belief[ballots.items], voters * classes) for belief in beliefs.T]
    counts = np.reshape(tallies, (classes, voters, classes)).swapaxes(0, 1) + unknown_voter(classes)
    prior = beliefs.sum(axis=0) + 1
    return Skills(prior / prior.sum(), counts / counts.sum(axis=2, keepdims=True))
