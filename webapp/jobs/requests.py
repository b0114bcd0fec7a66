"""Asking for work."""

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from webapp.jobs import broker
from webapp.jobs.live import publish
from webapp.jobs.models import QUEUES, Job, Kind, State


def request_job(project_id: int, kind: Kind, subject: int = 0) -> None:
    """Make sure that this work will start after now. It replaces an earlier failure."""
    same_work = Job.objects.filter(project_id=project_id, kind=kind, subject=subject)
    # The update holds the row, so the job cannot start before the caller's changes commit.
    if same_work.filter(state=State.WAITING).update(cause=""):
        return
    try:
        with transaction.atomic():
            same_work.filter(state=State.FAILED).delete()
            job = Job.objects.create(project_id=project_id, kind=kind, subject=subject)
            publish(project_id)
    except IntegrityError:  # someone asked at the same moment
        same_work.filter(state=State.WAITING).update(cause="")
        return
    transaction.on_commit(lambda: broker.send(job.pk, QUEUES[kind]))


def send_again(jobs: QuerySet[Job]) -> None:
    """Send those of the jobs that wait. A second message for one job does no harm."""
    for job in jobs.filter(state=State.WAITING).order_by("pk"):
        Job.objects.filter(pk=job.pk).update(touched_at=timezone.now())
        broker.send(job.pk, QUEUES[job.kind])
