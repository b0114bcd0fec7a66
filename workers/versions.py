"""From a refit to a stored version, and from the active version to its guesses."""

import hashlib
import uuid
from collections import Counter
from contextlib import suppress

import numpy as np
from django.db.models import Q

from ml_core import runner
from ml_core.active.loop import Labels, Round
from ml_core.catalog.classification import ClassifierSettings
from ml_core.catalog.encoders import NO_ENCODER, PINNED_REVISIONS
from ml_core.classify.decisions import outcomes_of
from ml_core.classify.stored import StoredClassifier
from webapp.config import sql, storage
from webapp.learning import guesses
from webapp.learning.models import Guess, ModelVersion
from webapp.projects.models import Project
from webapp.triage.lists import MOST_GUESSED, handled
from workers.pool import Pool
from workers.stored_models import DamagedVersionError, model_of


def version_of(project: Project, pool: Pool, latest: Round) -> ModelVersion | None:
    """Return the version with these weights. A new one has its files, and no row yet."""
    if not latest.fit:
        return None
    label_set, linear = project.label_set, pool.loop.learner.standalone(latest.fit)
    encoder = project.encoder if len(linear.vector_weights) else NO_ENCODER
    weights = b"".join(part.tobytes() for part in (*vars(linear).values(), pool.idf))
    digest = hashlib.sha256(weights + f"{label_set} {encoder}".encode()).hexdigest()
    newest = project.versions.filter(origin="", is_withdrawn=False).order_by("number").last()
    if newest and newest.digest == digest and _is_whole(newest):
        return newest
    taught = [label_set.names[span.start] for span in latest.labels.values()]
    version = ModelVersion(
        project=project,
        folder=uuid.uuid4().hex,
        digest=digest,
        encoder=encoder,
        labels=vars(label_set),
        threshold=latest.threshold,
        label_count=len(taught),
        basis=pool.basis,
        source_count=pool.source_count,
        item_count=len(pool.asked.ids),
    )
    version.label_counts = Counter(version.outcomes[o] for o in outcomes_of(label_set, taught))
    version.held_out = held_out_answers(version, pool, latest.outcomes)
    order = label_set.names if label_set.ordered and project.own_labels else ()
    settings = ClassifierSettings(
        encoder=encoder, starter="starter" in pool.basis, order=list(order), seed=project.pk
    )
    stored = StoredClassifier(
        settings.model_dump(),
        PINNED_REVISIONS.get(encoder),
        label_set,
        list(label_set.names),
        latest.threshold,
        linear,
        pool.idf,
    )
    with storage.new_folder(version.stored) as folder:
        runner.save(stored, folder, "classifier", settings)
    return version


def _is_whole(version: ModelVersion) -> bool:
    with suppress(DamagedVersionError):
        return bool(model_of(version))
    return False


def held_out_answers(version: ModelVersion, pool: Pool, outcomes: np.ndarray) -> bytes:
    return guesses.packed(pool.asked.ids[pool.held_out], version.outcomes, outcomes[pool.held_out])


def outcomes_by(version: ModelVersion, pool: Pool) -> np.ndarray:
    model = model_of(version)
    return model.outcomes(version.outcomes, pool.asked.counts, pool.asked.vectors)


def head_of(project: Project, pool: Pool, labels: Labels, outcomes: np.ndarray) -> dict[int, float]:
    """Return the likeliest of the messages that nobody has judged or handled."""
    ids, chances = pool.asked.ids, outcomes[:, -1]
    is_open = ~np.isin(ids, list(handled(project)))
    is_open[np.fromiter(labels, dtype=int)] = False
    rows = np.flatnonzero(is_open)
    rows = rows[(-chances[rows]).argpartition(min(MOST_GUESSED, len(rows)) - 1)[:MOST_GUESSED]]
    return dict(zip(ids[rows].tolist(), chances[rows].tolist(), strict=True))


def replace_head(project: Project, pool: Pool, head: dict[int, float], encoder: str) -> None:
    """A newcomer keeps its own guess until a refit has had its vector."""
    ids, is_encoded = pool.asked.ids, pool.loop.learner.pool.encoded
    fresh = project.guesses.filter(probabilities__isnull=False).values_list("item", flat=True)
    newcomers = set(fresh)
    seen = np.isin(ids, list(newcomers)) & (is_encoded | (encoder == NO_ENCODER))
    kept = newcomers.difference(ids[seen].tolist())
    project.guesses.filter(Q(probabilities__isnull=True) | Q(item__in=newcomers - kept)).delete()
    rows = ((pk, project.pk, chance) for pk, chance in head.items() if pk not in kept)
    sql.insert(Guess, ("item_id", "project_id", "chance"), rows)
