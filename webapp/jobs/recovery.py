"""Noticing dead workers, and giving their jobs another try."""

from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from webapp.jobs.live import publish
from webapp.jobs.models import QUEUES, Job, State, Worker
from webapp.jobs.requests import send_again

HEARTBEAT = timedelta(seconds=5)
SILENCE = timedelta(seconds=30)
_MAX_DEATHS = 2  # a job that kills two workers would kill a third


def beat(worker: str, queue: str) -> None:
    now = timezone.now()
    Worker.objects.update_or_create(name=worker, defaults={"queue": queue, "seen_at": now})
    Job.objects.filter(worker=worker, state=State.RUNNING).update(touched_at=now)


def unserved_queues() -> set[str]:
    alive = Worker.objects.filter(seen_at__gt=timezone.now() - SILENCE)
    return set(QUEUES.values()) - set(alive.values_list("queue", flat=True))


def sweep() -> None:
    """Recover jobs whose worker fell silent, and those whose message was lost."""
    cutoff = timezone.now() - SILENCE
    Worker.objects.filter(seen_at__lt=cutoff).delete()
    silent = Job.objects.filter(touched_at__lt=cutoff)
    recover(silent, death="stopped answering")
    send_again(silent)


def recover(jobs: QuerySet[Job], death: str | None) -> None:
    """Put running jobs back to wait. `death` says how the worker ended, unless it was told to."""
    for job in jobs.filter(state=State.RUNNING):
        row = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=State.RUNNING)
        deaths = job.deaths + bool(death)
        if deaths >= _MAX_DEATHS:
            cause = f"Its worker died twice while running it. The last one {death}."
            row.update(state=State.FAILED, cause=cause)
        else:
            try:
                with transaction.atomic():
                    row.update(state=State.WAITING, deaths=deaths, stage="", done=0, total=0)
            except IntegrityError:  # the same work already waits, and takes over the count
                same_work = Job.objects.filter(project=job.project_id, kind=job.kind)
                same_work.filter(subject=job.subject).update(deaths=deaths)
                row.delete()
        send_again(Job.objects.filter(project=job.project_id, kind=job.kind))
        publish(job.project_id)
