"""Noticing dead workers, and giving their jobs another try.

All times are the database's, since the clocks of several machines need not agree.
"""

from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from webapp.jobs.live import publish
from webapp.jobs.models import QUEUE_NAMES, Job, State, Worker
from webapp.jobs.requests import wake_for

HEARTBEAT = timedelta(seconds=5)
SILENCE = timedelta(seconds=30)
_MAX_DEATHS = 3  # in a row, with no checkpoint between: then the job is what kills them


def beat(worker: str, queue: str) -> None:
    if not Worker.objects.filter(name=worker).update(seen_at=Now()):
        Worker.objects.bulk_create([Worker(worker, queue, Now())], ignore_conflicts=True)


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=Now() - SILENCE)


def unserved_queues() -> set[str]:
    return set(QUEUE_NAMES) - set(live_workers().values_list("queue", flat=True))


def sweep() -> None:
    """Recover the jobs whose worker fell silent."""
    Worker.objects.filter(seen_at__lt=Now() - SILENCE).delete()
    recover(Job.objects.filter(touched_at__lt=Now() - SILENCE), death="stopped answering")


def forget_workers() -> None:
    """None can be alive, so their jobs need not wait for the sweep."""
    Worker.objects.all().delete()
    recover(Job.objects.all(), death=None)


def recover(jobs: QuerySet[Job], death: str | None) -> None:
    """Put running jobs back to wait. `death` says how the worker ended, unless it was told to."""
    for job in jobs.filter(state=State.RUNNING):
        row = jobs.filter(pk=job.pk, attempt=job.attempt, state=State.RUNNING)
        deaths = job.deaths + bool(death)
        if deaths >= _MAX_DEATHS:
            cause = f"It was cut short {deaths} times. Its last worker {death}."
            row.update(state=State.FAILED, cause=cause)
        else:
            afresh = {"deaths": deaths, "stage": "", "done": 0, "total": 0, "touched_at": Now()}
            try:
                with transaction.atomic():
                    row.update(state=State.WAITING, **afresh)
            except IntegrityError:  # the same work already waits, and takes over the count
                job.same_work.filter(state=State.WAITING).update(deaths=deaths)
                row.delete()
        wake_for(Job.objects.filter(project=job.project_id, kind=job.kind))
        publish(job.project_id)
