"""Asking for work."""

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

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
            Job.objects.create(project_id=project_id, kind=kind, subject=subject)
            publish(project_id)
    except IntegrityError:  # someone asked at the same moment
        _hold_waiting(project_id, kind, subject)
        return
    transaction.on_commit(lambda: broker.wake(QUEUES[kind]))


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


def wake_for(jobs: QuerySet[Job]) -> None:
    for kind in set(jobs.filter(state=State.WAITING).values_list("kind", flat=True)):
        broker.wake(QUEUES[kind])
