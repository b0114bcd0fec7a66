"""The quick jobs beside the encoder: scoring what has just arrived, and texts typed by hand.

They use the active version's stored weights, so their time does not grow with the pool.
"""

from contextlib import suppress

import numpy as np

from ml_core.catalog.encoders import NO_ENCODER
from ml_core.classify.features import count_ngrams
from ml_core.classify.stored import StoredClassifier
from ml_core.errors import InputError
from webapp.jobs import attempts
from webapp.jobs.attempts import Attempt
from webapp.jobs.models import Job, Kind, State
from webapp.jobs.requests import request_job
from webapp.learning.guesses import state_of
from webapp.learning.models import Guess, ModelState, ModelVersion
from webapp.projects.models import ASKED
from webapp.triage.desk import ask_about_the_top
from workers import vectors
from workers.stored_models import PrunedVersionError, model_of

_MOST_ARRIVALS = 512  # the newest; bulk encoding and the refit see to a larger import
_TEXTS_AT_A_TIME = 64


def run_score(attempt: Attempt) -> None:
    try:
        _score_arrivals(attempt)
    finally:
        request_job(attempt.job.project_id, Kind.FIT)  # which can rank them by spelling alone


def _score_arrivals(attempt: Attempt) -> None:
    project = attempt.job.project
    state = state_of(project)
    if version := state.active:
        arrivals = project.items.filter(pk__gt=state.scored_to).order_by("-pk")
        newest = arrivals.values_list("pk", "text", "use")[:_MOST_ARRIVALS]
        rows = [(pk, text) for pk, text, use in newest if use in ASKED]
        with suppress(PrunedVersionError):  # a refit has overtaken this job, and another follows
            model = model_of(version)
            for start in range(0, len(rows), _TEXTS_AT_A_TIME):
                _score(attempt, version, model, dict(rows[start : start + _TEXTS_AT_A_TIME]))
    with attempt.saving():
        ModelState.objects.filter(project=project).update(scored_to=project.last_item_id)
        ask_about_the_top(project)


def _score(
    attempt: Attempt, version: ModelVersion, model: StoredClassifier, texts: dict[int, str]
) -> None:
    project, listed = attempt.job.project, list(texts.values())
    outcomes, encoded = _read(version, model, listed)
    guesses = [
        Guess(
            item_id=pk,
            project=project,
            chance=row[-1],
            probabilities=dict(zip(version.outcomes, row, strict=True)),
        )
        for pk, row in zip(texts, outcomes.tolist(), strict=True)
    ]
    is_kept = encoded is not None and version.encoder == project.encoder
    tokens = (
        vectors.encoder_named(version.encoder).count_unknown_tokens(listed) if is_kept else None
    )
    with attempt.saving():
        project.lock()
        Guess.objects.filter(item__in=texts).delete()
        Guess.objects.bulk_create(guesses)
        if encoded is not None and tokens:
            vectors.store(project, np.array(list(texts)), encoded, tokens)


def run_try(attempt: Attempt) -> None:
    trials = attempt.job.project.trials.filter(pk=attempt.job.subject, answers__isnull=True)
    for trial in trials:
        with attempt.saving():
            trials.update(texts=[])  # whatever comes of them
        if not trial.texts:
            raise InputError("Its texts are gone. Send them again.")
        outcomes, _ = _read(trial.version, model_of(trial.version), trial.texts)
        with attempt.saving():
            trials.update(answers=outcomes.tolist())


def _read(
    version: ModelVersion, model: StoredClassifier, texts: list[str]
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the probability of each outcome, and the texts' vectors if the version reads any."""
    encoded = None
    if version.encoder != NO_ENCODER:
        encoded = vectors.encoder_named(version.encoder).encode(texts)
    return model.outcomes(version.outcomes, count_ngrams(texts), encoded), encoded


_QUICK = {Kind.SCORE.value: run_score, Kind.TRY.value: run_try}


def give_way(worker: str) -> None:
    """Run the quick jobs that wait behind a long one, from the middle of it."""
    for job in Job.objects.filter(state=State.WAITING, kind__in=_QUICK).order_by("pk"):
        attempts.run(job.pk, worker, _QUICK[job.kind])
