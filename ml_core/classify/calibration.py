"""Fitting with heavy shrinkage, then restoring honest probabilities.

With few labels, a heavily shrunk model ranks texts best but is far too unsure of itself. So its
scores are rescaled to fit labels that it has not seen (Platt 1999), by cross-validation.
"""

import functools
import operator
from dataclasses import replace

import numpy as np

from ml_core.classify.features import Features
from ml_core.classify.linear import Linear, Spread, fit_linear
from ml_core.classify.links import Link

_FOLDS = 4
_RESCALING = Spread(vectors=0.0, ngrams=0.0, trust=0.5)
# A few unlucky labels must not flatten the ranking or turn it over.
_MIN_TRUST = 0.4


def fit_calibrated(
    features: Features, targets: np.ndarray, link: Link, spread: Spread, centre: np.ndarray
) -> Linear:
    """Return the mean of the folds' models, at the scale that their held-out texts support."""
    folds = min(_FOLDS, len(targets))
    fold_of = np.empty(len(targets), dtype=int)
    fold_of[np.lexsort(targets.T)] = np.arange(len(targets)) % folds  # classes spread evenly
    scoring = link.for_scoring
    models, held_out_scores = [], np.empty(targets.shape)
    for fold in range(folds):
        seen, unseen = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        model, _ = fit_linear(features[seen], targets[seen], scoring, spread, centre)
        # Only how texts differ is rescaled. How common each class is goes into the new bias.
        typical = model.logits(features).mean(axis=0)
        models.append(replace(model, bias=model.bias - typical) * scoring.usual_sharpening)
        held_out_scores[unseen] = models[-1].logits(features[unseen])
    start = link.initial_logits()
    shift, trust = fit_linear(features, targets, link, _RESCALING, centre, held_out_scores, start)
    return functools.reduce(operator.add, models) * (max(trust, _MIN_TRUST) / folds) + shift
