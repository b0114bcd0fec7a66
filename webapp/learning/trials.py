"""Asking a version about texts that are not in the project."""

import threading
import time
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from webapp.jobs.models import Kind, State
from webapp.jobs.requests import request_job
from webapp.learning.guesses import Said
from webapp.learning.models import ModelVersion, Trial

MAX_TEXTS, MAX_CHARACTERS = 100, 10_000
KEPT_FOR = timedelta(hours=1)
_SECONDS_TO_WAIT, _SECONDS_BETWEEN_LOOKS = 3, 0.03
_waiters = threading.Semaphore(2)  # the other threads stay free for informants


def start(version: ModelVersion, texts: list[str]) -> Trial:
    """Wait a little for the answers, which is enough on a warm worker."""
    project = version.project
    with transaction.atomic():
        project.trials.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
        project.jobs.filter(kind=Kind.TRY).exclude(subject__in=project.trials.all()).delete()
        trial = project.trials.create(version=version, texts=texts)
        request_job(project.pk, Kind.TRY, trial.pk)
    if _waiters.acquire(blocking=False):
        try:
            _wait_for(trial)
        finally:
            _waiters.release()
    return trial


def _wait_for(trial: Trial) -> None:
    deadline = time.monotonic() + _SECONDS_TO_WAIT
    while trial.answers is None and time.monotonic() < deadline:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        trial.answers = Trial.objects.filter(pk=trial.pk).values_list("answers", flat=True).first()


def answers_of(trial: Trial) -> list[Said]:
    return [Said.by(trial.version, trial.project, row) for row in trial.answers or []]


def failure_of(trial: Trial) -> str:
    failed = trial.project.jobs.filter(kind=Kind.TRY, subject=trial.pk, state=State.FAILED)
    return failed.values_list("cause", flat=True).first() or ""
