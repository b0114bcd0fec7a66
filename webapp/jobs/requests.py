"""Asking for work."""

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from webapp.config import sql
from webapp.jobs import broker
from webapp.jobs.live import publish
from webapp.jobs.models import QUEUES, Job, Kind, State


def request_job(project_id: int, kind: Kind, subject: int = 0) -> None:
    """Make sure that this work will start after now. It replaces an earlier failure."""
    if _hold_waiting(project_id, kind, subject):
        return
    same_work = Job.objects.filter(project_id=project_id, kind=kind, subject=subject)
    try:
        with transaction.atomic():
            same_work.filter(state=State.FAILED).delete()
            job = Job.objects.create(project_id=project_id, kind=kind, subject=subject)
            publish(project_id)
    except IntegrityError:  # someone asked at the same moment
        _hold_waiting(project_id, kind, subject)
        return
    transaction.on_commit(lambda: broker.send(job.pk, QUEUES[kind]))


def _hold_waiting(project_id: int, kind: Kind, subject: int) -> int:
    """Lock the job that already waits, so that it starts after the caller's changes commit."""
    return sql.execute(
        """UPDATE jobs_job SET cause = '' WHERE state = 'waiting'
           AND project_id = %(project)s AND kind = %(kind)s AND subject = %(subject)s""",
        project=project_id,
        kind=kind.value,
        subject=subject,
    )


def retry(jobs: QuerySet[Job]) -> None:
    """A second try at this finds nothing, because the first has replaced the failure."""
    for job in jobs.filter(state=State.FAILED):
        request_job(job.project_id, Kind(job.kind), job.subject)


def send_again(jobs: QuerySet[Job]) -> None:
    """Send those of the jobs that wait. A second message for one job does no harm."""
    for job in jobs.filter(state=State.WAITING).order_by("pk"):
        Job.objects.filter(pk=job.pk).update(touched_at=timezone.now())
        broker.send(job.pk, QUEUES[job.kind])
