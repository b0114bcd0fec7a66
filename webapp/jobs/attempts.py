"""Running a job: claiming it, reporting on it, and ending it."""

import errno
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import IntegrityError, InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from ml_core.errors import InputError
from webapp.jobs import turns
from webapp.jobs.live import publish
from webapp.jobs.models import Job, State
from webapp.jobs.recovery import recover
from webapp.jobs.requests import wake_for

_SECONDS_BETWEEN_REPORTS = 0.5

logger = logging.getLogger(__name__)


class SupersededError(Exception):
    """The job was cancelled, paused or given up for dead. Nothing more of this attempt counts."""


# No fault of the job's, so its handler must leave things ready for another attempt.
INTERRUPTIONS = (SupersededError, OperationalError, InterfaceError)


class Attempt:
    """One worker's try at one job."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.started_at = time.monotonic()
        self._reported_at = 0.0

    @property
    def row(self) -> QuerySet[Job]:
        """The job's row, for as long as this attempt is the current one."""
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=State.RUNNING)

    @contextmanager
    def saving(self, **progress: object) -> Iterator[None]:
        """Open a transaction for results. Every write of a handler goes inside one.

        The job's row is locked last. Whoever cancels it holds the project's lock by then, and
        the two would otherwise wait for each other.
        """
        with transaction.atomic():
            if not self.row.exists():
                raise SupersededError
            yield
            if not self.row.update(touched_at=Now(), **progress):
                raise SupersededError
            publish(self.job.project_id)

    def report(self, stage: str, done: int, total: int) -> None:
        if done == total or time.monotonic() - self._reported_at >= _SECONDS_BETWEEN_REPORTS:
            self._reported_at = time.monotonic()
            with self.saving(stage=stage[:200], done=done, total=total):
                pass


in_hand: set[Attempt] = set()  # by this process, whose heartbeat keeps only these alive


def claim(job_id: int, worker: str) -> Attempt | None:
    """Take a waiting job, unless it is taken or its project already runs one of its kind."""
    waiting = Job.objects.filter(pk=job_id, state=State.WAITING)
    try:
        with transaction.atomic():
            if not waiting.update(
                state=State.RUNNING, attempt=F("attempt") + 1, worker=worker, touched_at=Now()
            ):
                return None
            job = Job.objects.get(pk=job_id)
            turns.note_taken(job)
            return Attempt(job)
    except IntegrityError:
        return None


def cause_of(job: Job, error: Exception) -> str:
    """Return what to tell the lead. A fault of our own is logged too."""
    if isinstance(error, InputError):
        return str(error)
    logger.error("A job failed", exc_info=error, extra={"facts": _facts_of(job)})
    if os.strerror(errno.ENOSPC) in str(error):  # each library wraps it in an error of its own
        return "The server’s disk is full. Free some space, then try again."
    return f"{type(error).__name__}: {error}"[:1000]


def run(job_id: int, worker: str, handle: Callable[[Attempt], None]) -> bool:
    """Return False if it could not be claimed."""
    if not (attempt := claim(job_id, worker)):
        return False
    job = attempt.job
    in_hand.add(attempt)
    try:
        ending = _carry_out(attempt, handle)
    finally:
        in_hand.discard(attempt)
    seconds = round(time.monotonic() - attempt.started_at, 3)
    logger.info("A job ended", extra={"facts": _facts_of(job, ending=ending, seconds=seconds)})
    wake_for(Job.objects.filter(project=job.project_id, kind=job.kind))  # these had to wait for it
    return True


def _carry_out(attempt: Attempt, handle: Callable[[Attempt], None]) -> str:
    job = attempt.job
    try:
        handle(attempt)
        with transaction.atomic():
            if attempt.row.delete()[0]:
                job.same_work.filter(state=State.FAILED).delete()
                publish(job.project_id)
    except SupersededError:
        return "superseded"
    except INTERRUPTIONS as error:
        recover(attempt.row, f"could not use the database: {str(error).partition(chr(10))[0]}")
        return "interrupted"
    except Exception as error:
        if attempt.row.exists():  # or else the error came of being cancelled
            attempt.row.update(state=State.FAILED, cause=cause_of(job, error))
            publish(job.project_id)
        return "failed"
    return "done"


def _facts_of(job: Job, **more: object) -> dict[str, object]:
    return {"job": job.pk, "kind": job.kind, "project": job.project_id, **more}
