"""Running a job: claiming it, reporting on it, and ending it."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from ml_core.errors import InputError
from webapp.jobs.live import publish
from webapp.jobs.models import Job, State
from webapp.jobs.requests import send_again

_SECONDS_BETWEEN_REPORTS = 0.5

logger = logging.getLogger(__name__)


class SupersededError(Exception):
    """The job was given up for dead, so nothing more from this attempt may count."""


class Attempt:
    """One worker's try at one job."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._reported_at = 0.0

    @property
    def row(self) -> QuerySet[Job]:
        """The job's row, for as long as this attempt is the current one."""
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=State.RUNNING)

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Open a transaction for results. Every write of a handler goes inside one."""
        with transaction.atomic():
            if not self.row.update(touched_at=timezone.now()):
                raise SupersededError
            yield
            publish(self.job.project_id)

    def report(self, stage: str, done: int, total: int) -> None:
        if done == total or time.monotonic() - self._reported_at >= _SECONDS_BETWEEN_REPORTS:
            self._reported_at = time.monotonic()
            with self.saving():
                self.row.update(stage=stage, done=done, total=total)


def claim(job_id: int, worker: str) -> Attempt | None:
    """Take a waiting job, unless it is taken or its project already runs one of its kind."""
    waiting = Job.objects.filter(pk=job_id, state=State.WAITING)
    try:
        with transaction.atomic():
            claimed = waiting.update(
                state=State.RUNNING,
                attempt=F("attempt") + 1,
                worker=worker,
                touched_at=timezone.now(),
            )
            return Attempt(Job.objects.get(pk=job_id)) if claimed else None
    except IntegrityError:
        return None


def cause_of(job: Job, error: Exception) -> str:
    """Return what to tell the lead. A fault of our own is logged too."""
    if isinstance(error, InputError):
        return str(error)
    logger.error("Job %s (%s) failed", job.pk, job.kind, exc_info=error)
    return f"{type(error).__name__}: {error}"[:1000]


def run(job_id: int, worker: str, handle: Callable[[Attempt], None]) -> None:
    attempt = claim(job_id, worker)
    if not attempt:
        return
    job = attempt.job
    siblings = Job.objects.filter(project_id=job.project_id, kind=job.kind)
    try:
        handle(attempt)
        with attempt.saving():
            attempt.row.delete()
            siblings.filter(subject=job.subject, state=State.FAILED).delete()
    except SupersededError:
        return
    except Exception as error:
        attempt.row.update(state=State.FAILED, cause=cause_of(job, error))
    publish(job.project_id)
    send_again(siblings)  # another worker may have turned one away while this one ran
