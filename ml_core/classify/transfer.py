"""What is believed about a pool of texts before any of them is labelled.

1. A teacher is fitted to the source's vectors, or is the starter model. Each language's vectors
   are centred on their own mean, which removes most of what tells languages apart (Libovický et
   al. 2020).
2. The teacher labels the pool, and a student learns those labels from character n-grams. It
   picks up spellings that the encoder cannot read, and can score texts not yet encoded.
3. The belief is the mean of the two.
"""

from dataclasses import dataclass

import numpy as np

from ml_core.classify.calibration import fit_calibrated
from ml_core.classify.features import Features
from ml_core.classify.linear import Linear, Spread, fit_linear
from ml_core.classify.links import Link
from ml_core.classify.starter import Starter

TEACHER = Spread(vectors=0.9, ngrams=0.0)
TEACHER_OVER_STARTER = Spread(vectors=0.7, ngrams=0.0, trust=0.3)
STUDENT = Spread(vectors=0.0, ngrams=1.0)
NGRAMS_ALONE = Spread(vectors=0.0, ngrams=1.0)
_RESCALING = Spread(vectors=0.0, ngrams=0.0, trust=1.0)
STUDENT_SHARE = 0.5
_MAX_STUDENT_TEXTS = 6000
# A small pool's mean says more about its few topics than about its language.
_TEXTS_TO_TRUST_A_MEAN = 30


@dataclass(frozen=True)
class Examples:
    features: Features
    targets: np.ndarray  # as the link makes them

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(self.features[rows], self.targets[rows])


@dataclass(frozen=True)
class Prior:
    model: Linear
    for_unencoded: Linear

    def logits(self, features: Features) -> np.ndarray:
        logits = self.model.logits(features)
        if features.encoded.all():
            return logits
        return np.where(features.encoded[:, None], logits, self.for_unencoded.logits(features))


def build_prior(
    pool: Features,
    usable: np.ndarray,
    link: Link,
    source: Examples | None,
    starter: Starter | None,
    seed: int,
) -> Prior | None:
    """Learn from the source and from the pool's `usable` rows. None if nothing is known."""
    random = np.random.default_rng(seed)
    rows = np.flatnonzero(usable & pool.encoded)
    sample = pool[np.sort(random.permutation(rows)[:_MAX_STUDENT_TEXTS])]
    encoded_source = source[np.flatnonzero(source.features.encoded)] if source else None
    teacher = _teacher(sample, link, encoded_source, starter) if pool.encoded.any() else None
    no_centre = np.zeros(pool.vectors.shape[1], dtype=np.float32)
    if teacher is None:
        if not source:
            return None
        model = fit_calibrated(source.features, source.targets, link, NGRAMS_ALONE, no_centre)
        return Prior(model, model)
    if not len(sample):
        return Prior(teacher, teacher)

    taught = teacher.logits(sample)
    texts, targets = sample, link.hard_targets(taught)
    if source:  # names and borrowed words carry over, and the source may be in the pool's language
        shared = source[random.permutation(len(source))[:_MAX_STUDENT_TEXTS]]
        texts, targets = texts + shared.features, np.concatenate([targets, shared.targets])
    student, _ = fit_linear(texts, targets, link, STUDENT, no_centre)
    mean = teacher * (1 - STUDENT_SHARE) + student * STUDENT_SHARE
    # Averaging with a timid student would undo the teacher's calibration.
    soft = link.soft_targets(taught)
    shift, scale = fit_linear(sample, soft, link, _RESCALING, no_centre, mean.logits(sample))
    return Prior(mean * scale + shift, student)


def _teacher(
    sample: Features, link: Link, source: Examples | None, starter: Starter | None
) -> Linear | None:
    if not source:
        return (
            starter.model_for(sample, _centre(sample, starter.centre(sample))) if starter else None
        )
    own_centre = source.features.centre()
    centre = _centre(sample, own_centre)
    if not starter:
        model = fit_calibrated(source.features, source.targets, link, TEACHER, own_centre)
        return Linear.over_vectors(model.vector_weights, centre, model.bias)
    belief = starter.model_for(source.features, own_centre)
    logits = belief.logits(source.features)
    correction, trust = fit_linear(
        source.features, source.targets, link, TEACHER_OVER_STARTER, own_centre, logits
    )
    model = belief * trust + correction
    return Linear.over_vectors(model.vector_weights, centre, model.bias)


def _centre(sample: Features, expected: np.ndarray) -> np.ndarray:
    weight = len(sample) / (len(sample) + _TEXTS_TO_TRUST_A_MEAN)
    return weight * sample.centre() + (1 - weight) * expected
